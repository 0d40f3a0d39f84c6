/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the doctor knows of a machine, as one JSON object. Diagnoses read
 * nothing else, so a saved copy gives the same ones anywhere.
 */
#ifndef DOCTOR_FACTS_H
#define DOCTOR_FACTS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/x86-cpuid.h"

#define PERF_PMUS	"/sys/bus/event_source/devices/"
#define FILE_RELEASE	"/proc/sys/kernel/osrelease"
#define FILE_PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define FILE_WATCHDOG	"/proc/sys/kernel/nmi_watchdog"
#define FILE_NO_MODULES	"/proc/sys/kernel/modules_disabled"
#define FILE_LOCKDOWN	"/sys/kernel/security/lockdown"
#define FILE_SIGNED	"/sys/module/module/parameters/sig_enforce"
#define FILE_HYPERVISOR	"/sys/hypervisor/type"
#define FILE_SPE	PERF_PMUS "arm_spe_0/type"

enum cpuid_register { EAX, EBX, ECX, EDX };

json_t *gather_facts(void);

/* Dies unless the file holds facts. */
json_t *load_facts(const char *path);

/* What is missing reads as zero, NULL or false. */
uint32_t fact_cpuid(const json_t *facts, uint32_t leaf, enum cpuid_register reg);
const char *fact_file(const json_t *facts, const char *path);
const char *fact_text(const json_t *facts, const char *key);
long fact_number(const json_t *facts, const char *key);
bool fact_is(const json_t *facts, const char *key);
bool fact_capable(const json_t *facts, int capability);

bool is_x86(const json_t *facts);
bool is_intel(const json_t *facts);

/* A file of perf's core PMU, or on a hybrid that of its P cores. */
const char *fact_core_file(const json_t *facts, const char *name);

/* Whether perf has a driver for the core's counters. */
bool fact_perf_driver(const json_t *facts);

#endif
