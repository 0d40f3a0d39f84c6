// SPDX-License-Identifier: LGPL-2.1-or-later
/* Identifies a Power machine. */
#include "events/cpu/host.h"

int cpu_identify_host(struct cpu *cpu)
{
	uint64_t pvr;

	/* The kernel emulates this read. */
	__asm__ __volatile__("mfpvr %0" : "=r"(pvr));
	cpu_name_power(cpu, pvr);
	cpu->is_host = true;
	return 0;
}

int64_t host_tsc_hz(void)
{
	return 0;
}
