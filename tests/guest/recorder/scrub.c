// SPDX-License-Identifier: GPL-2.0
/*
 * What must never reach a history: a kernel address that the hardware's filter let
 * through, or an earlier user's branches. Both are planted, in an Intel recorder.
 */
#include <fcntl.h>

#include "counting.h"

#define LBR_SELECT	0x1c8
#define LBR_TOS		0x1c9
#define PERF_CALL_STACK	0x3c5
#define LBR_FROM	0x680
#define LBR_TO		0x6c0
#define ARCH_LBR_FROM	0x1500
#define ARCH_LBR_TO	0x1600
#define IN_KERNEL	0xffffffff81000000
#define IN_USER		0x400000

/* The kernel in FROM, in TO, and in neither. */
static const struct rawpmu_branch planted[] = {
	{ IN_KERNEL, IN_USER }, { IN_USER, IN_KERNEL }, { IN_USER, IN_USER + 1 },
};

/* Planting makes no indirect call, so it leaves the entries alone. */
static struct tracer tracer = {
	.config = { .flags = RAWPMU_TRACE_NO_RING, .filter = RAWPMU_BRANCH_IND_CALL }
};

static int msrs;
static bool legacy;

static void start(void)
{
	msrs = open("/dev/cpu/0/msr", O_WRONLY);
	must(msrs);
	pin_to_cpu(0);
	start_tracer(&tracer);
}

static void plant(void)
{
	const uint32_t from_msr = legacy ? LBR_FROM : ARCH_LBR_FROM;
	const uint32_t to_msr = legacy ? LBR_TO : ARCH_LBR_TO;

	for (unsigned int i = 0; i < hardware_depth(); i++) {
		const struct rawpmu_branch *branch = &planted[i % ARRAY_SIZE(planted)];

		must(pwrite(msrs, &branch->from, sizeof(branch->from), from_msr + i));
		must(pwrite(msrs, &branch->to, sizeof(branch->to), to_msr + i));
	}
}

static unsigned int count_planted(void)
{
	struct rawpmu_snapshot snapshot;
	unsigned int seen = 0;

	succeeds(rawpmu_snapshot_self(tracer.pmu, &snapshot));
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
	start();
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	/* A switch in between hides some. The harmless ones show that the rest were read. */
	wait_until((plant(), count_planted() >= 2));
}

static void stay_busy(void)
{
	hop_forever(&(int){ 0 });
}

static void older_entries_are_never_read(void)
{
	start();
	/* An attach sleeps, and an idle CPU would lose its entries anyway. */
	start_child(stay_busy);
	for (int i = 0; i < 5; i++) {
		plant();
		succeeds(rawpmu_attach(tracer.pmu, 0, 0));
		require(!count_planted(), "the history has branches from before the attach");
		succeeds(rawpmu_detach(tracer.pmu));
	}
}

/* Idle has reset TOS, so any entry may be the one where perf looks for a zero FROM. */
static void nothing_passes_for_the_call_stack_of_perf(void)
{
	uint64_t filter = peek_msr(0, LBR_SELECT);

	tracer.config.filter = RAWPMU_BRANCH_ANY;
	start();
	/* It keeps the CPU from idle, which would empty the entries too. */
	start_child(stay_busy);
	poke_msr(0, LBR_SELECT, PERF_CALL_STACK);
	poke_msr(0, LBR_TOS, 0);
	succeeds(rawpmu_attach(tracer.pmu, 0, RAWPMU_ATTACH_NO_FOLLOW));
	hop_syscall(SYS_getppid, 0, 0, 0);
	succeeds(rawpmu_detach(tracer.pmu));
	poke_msr(0, LBR_SELECT, filter);
	for (unsigned int i = 0; i < hardware_depth(); i++)
		assert_int_equal(peek_msr(0, LBR_FROM + i), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(planted_kernel_addresses_are_dropped),
		isolated_test(older_entries_are_never_read),
	};
	const struct CMUnitTest legacy_cases[] = {
		isolated_test(nothing_passes_for_the_call_stack_of_perf),
	};

	legacy = peek_msr(0, LBR_FROM) != UINT64_MAX;
	return run_cases(cases, argc, argv) | (legacy && run_cases(legacy_cases, argc, argv));
}
