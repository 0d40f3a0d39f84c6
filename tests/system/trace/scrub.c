// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel address that the hardware's filter lets through never reaches a
 * history. The emulated filter is right, so they are planted, in a legacy recorder.
 */
#include "counting.h"

#define LBR_FROM	0x680
#define LBR_TO		0x6c0
#define IN_KERNEL	0xffffffff81000000
#define IN_USER		0x400000

/* The kernel in FROM, in TO, and in neither. */
static const struct rawpmu_branch planted[] = {
	{ IN_KERNEL, IN_USER }, { IN_USER, IN_KERNEL }, { IN_USER, IN_USER + 1 },
};

static unsigned int plant_and_count(struct rawpmu *pmu)
{
	struct rawpmu_snapshot snapshot;
	unsigned int seen = 0;

	for (unsigned int i = 0; i < hardware_depth(); i++) {
		write_msr(0, LBR_FROM + i, planted[i % ARRAY_SIZE(planted)].from);
		write_msr(0, LBR_TO + i, planted[i % ARRAY_SIZE(planted)].to);
	}
	succeeds(rawpmu_snapshot_self(pmu, &snapshot));
	for (unsigned int i = 0; i < snapshot.record.nr_branches; i++) {
		const struct rawpmu_branch *branch = &snapshot.branches[i];

		require(!((branch->from | branch->to) >> 63), "a kernel address: %#llx>%#llx",
			branch->from, branch->to);
		seen += branch->from == IN_USER;
	}
	return seen;
}

static void planted_kernel_addresses_are_dropped(void)
{
	/* Planting makes no indirect call, so it leaves the entries alone. */
	struct tracer tracer = {
		.config = { .flags = RAWPMU_TRACE_NO_RING, .filter = RAWPMU_BRANCH_IND_CALL }
	};

	pin_to_cpu(0);
	start_tracer(&tracer);
	succeeds(rawpmu_attach(tracer.pmu, 0, RAWPMU_ATTACH_NO_FOLLOW));
	/* A switch in between hides some. The harmless ones show that the rest were read. */
	wait_until(plant_and_count(tracer.pmu) >= 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test(planted_kernel_addresses_are_dropped) };

	return run_cases(cases, argc, argv);
}
