/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Identifies the machine that we run on. Each architecture has its own host-*.c. */
#ifndef RAWPMU_EVENTS_CPU_HOST_H
#define RAWPMU_EVENTS_CPU_HOST_H

#include "events/cpu/cpu.h"

int cpu_identify_host(struct cpu *cpu);

/* 0 if the CPU does not say, or has no TSC. */
int64_t host_tsc_hz(void);

#endif
