/* SPDX-License-Identifier: GPL-2.0 */
/* Counting through librawpmu, and what the emulated chips should count. */
#ifndef SUPPORT_COUNTING_H
#define SUPPORT_COUNTING_H

#include <rawpmu-count.h>

#include "msr-device.h"
#include "tracing.h"

#define USER		RAWPMU_COUNTER_USER
#define KERNEL		RAWPMU_COUNTER_KERNEL
#define INSTRUCTIONS	(IS_X86 ? 0xc0 : IS_POWER ? 0x02 : 0x08)

/* What the emulator's invented events count for each instruction; see docs/pmu-model.md. */
#define CYCLES_RATE	8
#define UNLISTED_RATE	13
#define FAST_RATE	(1ULL << 18)

#define MAX_CORE_KINDS	3

/* One CPU of the guest, from the vendors' manuals and event tables. */
struct core_facts {
	unsigned int type, general, fixed;
	uint64_t taken;			/* the event for taken branches */
	uint16_t offcore[2];		/* the events that read each register */
	uint16_t frontend;		/* one that reads that register; 0 if it is absent */
	uint32_t events_listed, events_present;
};

struct counter_facts {
	const char *model;		/* as given to tests/vm/run */
	unsigned int version;
	struct core_facts cores[MAX_CORE_KINDS];
};

const struct counter_facts *counter_facts(void);

/* How many kinds of core the chip has. The first CPUs are one of each kind. */
int nr_core_kinds(void);

/* The emulator's events 0xee: unit mask 1 has UNLISTED_RATE, and 2 FAST_RATE. */
uint64_t unlisted_event(unsigned int umask);
uint64_t cycles_event(void);

/* These add to @set, and return the index at which the new count is read. */
unsigned int add_event(struct rawpmu_counter_set *set, uint64_t config, unsigned int flags);
unsigned int add_general(struct rawpmu_counter_set *set, uint64_t config);
unsigned int add_taken_branches(struct rawpmu_counter_set *set);

/* Two user-mode events: instructions, and one that grows FAST_RATE times as fast. */
struct rawpmu_counter_set instructions_and_fast(void);
void expect_in_step(const struct rawpmu_counts *counts);

/* Fails the test if a count is flagged as disturbed or partial. */
struct rawpmu_counts read_counts(struct rawpmu *pmu, int scope);

/* Runs a known program to its end; pmu may be NULL. */
void run_known(struct rawpmu *pmu, const char *name);
struct rawpmu_counts count_known(const struct rawpmu_counter_set *set, unsigned int flags,
				 const char *name);

/* Executes 2 * loops instructions and a constant few. */
void spin(uint64_t loops);

uint32_t selector_address(unsigned int counter);
uint32_t counter_address(unsigned int counter);

#define COUNTER_CONTROLS	17

/* Every selector, shared control and extra register. */
struct counter_controls {
	uint64_t value[GUEST_CPUS][COUNTER_CONTROLS];
};

void read_counter_controls(struct counter_controls *controls);
bool counter_controls_differ(const struct counter_controls *before);
void expect_counter_controls(const struct counter_controls *before);

void expect_error_text(const char *words);

#endif
