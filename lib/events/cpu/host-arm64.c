// SPDX-License-Identifier: LGPL-2.1-or-later
/* Identifies an arm64 machine, by the core that we run on. */
#include "events/cpu/host.h"

int cpu_identify_host(struct cpu *cpu)
{
	uint64_t midr;

	/* The kernel emulates this read. */
	__asm__ __volatile__("mrs %0, midr_el1" : "=r"(midr));
	cpu_name_arm64(cpu, midr);
	cpu->is_host = true;
	return 0;
}

int64_t host_tsc_hz(void)
{
	return 0;
}
