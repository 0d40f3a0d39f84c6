/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Identifies the CPU that a catalog is for. */
#ifndef RAWPMU_EVENTS_CPU_IDENTIFY_H
#define RAWPMU_EVENTS_CPU_IDENTIFY_H

#include "events/cpu/cpu.h"

/* id is one of perf's CPU ids, an x86 model's name, or NULL for this machine. */
int cpu_identify(struct cpu *cpu, const char *id);

#endif
