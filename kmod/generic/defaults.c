// SPDX-License-Identifier: GPL-2.0
/* The functions of arch.h that have nothing to do on arm64 and powerpc. */
#include "arch.h"

u64 rawpmu_arch_units_controlled_by(u64 units)
{
	return 0;
}

void rawpmu_arch_recorder_exit(void)
{
}

enum rawpmu_readout rawpmu_arch_recorder_readout(void)
{
	return RAWPMU_READOUT_MSR;
}

bool rawpmu_arch_syscall_maps_vdso(const struct rawpmu_syscall *syscall)
{
	return false;
}

bool rawpmu_arch_syscall_resumes_in_place(const struct pt_regs *regs)
{
	return true;
}

/* No write of an event can fault, and scheduling has checked its bits. */
int rawpmu_arch_counters_try(const struct rawpmu_schedule *schedule,
			     struct rawpmu_mismatch *refused)
{
	return 0;
}

/*
 * Whenever perf opens an event, it may take away user mode's right to read counters, and
 * the reader would get SIGILL. So the library always asks the module, and gets whole totals.
 */
void rawpmu_arch_schedule_rdpmc(const struct rawpmu_schedule *schedules,
				struct rawpmu_count_config *config)
{
	config->rdpmc_mask = U64_MAX;
}

void rawpmu_arch_rdpmc_allow(void)
{
}

void rawpmu_arch_rdpmc_forbid(void)
{
}

const char *rawpmu_arch_free_find(enum rawpmu_free_running which, struct rawpmu_free_register *reg)
{
	return "only x86 has that free-running counter";
}

int rawpmu_arch_free_read(const struct rawpmu_free_register *reg, u64 *value)
{
	return -ENODEV;
}

const struct cpumask *rawpmu_arch_energy_cpus(enum rawpmu_free_running which, unsigned int cpu)
{
	return cpumask_of(cpu);
}
