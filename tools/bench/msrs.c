// SPDX-License-Identifier: GPL-2.0
/* Reading 64 MSRs of the CPU that asks, which spares the msr device 64 IPIs. */
#include <rawpmu-msr.h>

#include "monitor.h"

#define REGISTERS	64

static struct rawpmu_msr_op ops[REGISTERS];
static uint64_t values[REGISTERS];
static struct rawpmu *pmu;
static int device;

/* The first that have a name and exist here; again from the start if there are too few. */
static void choose_registers(void)
{
	uint32_t address = 0;
	int found = 0;

	while (found < REGISTERS) {
		address = rawpmu_msr_next_named(address);
		if (!address && !found)
			errx(1, "the msr device can read no register");
		if (address && pread(device, values, sizeof(*values), address) > 0)
			ops[found++].address = address;
	}
}

static void read_device(void)
{
	for (int i = 0; i < REGISTERS; i++)
		if (pread(device, &values[i], sizeof(*values), ops[i].address) < 0)
			err(1, "MSR %#x", ops[i].address);
}

static void read_batch(void)
{
	static const uint32_t cpu = WORK_CPU;

	MUST_PMU(rawpmu_msr_batch(pmu, &cpu, 1, ops, REGISTERS, values, 0));
}

void bench_msrs(void)
{
	double ours, theirs;

	pin_to_cpu(WORK_CPU);
	device = open_msr_device();
	pmu = open_context();
	choose_registers();
	theirs = cost_of_function(read_device);
	ours = cost_of_function(read_batch);
	print_row("Reading 64 MSRs in a batch", "1/15 of the msr device's",
		  judge_counts(ours * 15 <= theirs), "%s %s, 1/%.1f of the device's %s",
		  number(ours), work_unit(), theirs / ours, number(theirs));
}
