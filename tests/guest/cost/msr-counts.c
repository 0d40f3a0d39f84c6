// SPDX-License-Identifier: GPL-2.0
/*
 * Tracing makes exactly the MSR accesses and XSAVES that its design needs, by the
 * emulator's meters. docs/architecture.md has the steps from which the counts here follow.
 */
#include <stdlib.h>
#include <time.h>
#include <x86intrin.h>

#include "../../../tools/bench/calls.h"
#include "chips.h"
#include "msr-device.h"
#include "tracing.h"

#define TRIES			15
#define LBR_SELECT		0x1c8
#define FREEZE_LBRS_ON_PMI	(1 << 11)	/* in DEBUGCTL, the first control register */
#define FEW			7	/* new branches, which are read singly even with XSAVES */

#define METER_MSR_READS		0x1000
#define METER_MSR_WRITES	0x1001
#define METER_LBR_SAVES		0x1003

struct accesses {
	unsigned int reads, writes, saves;
};

/* What differs between recorders. */
static struct {
	unsigned int controls;		/* registers with the enable bit, filter and freeze bit */
	unsigned int top;		/* 1 if a register indexes the newest entry */
	unsigned int filter;		/* 1 if the filter has a register of its own */
	unsigned int info;		/* 1 if timing has */
	unsigned int hand_back;		/* writes that make perf restore its own entries */
	bool xsaves;
} recorder;

static void describe_recorder(void)
{
	struct rawpmu_caps *caps = rawpmu_get_caps();
	bool legacy;

	require(caps, "%s", rawpmu_error());
	legacy = caps->recorder == RAWPMU_RECORDER_INTEL_LEGACY;
	recorder.controls = is_amd() ? 3 : 2;
	recorder.top = legacy;
	recorder.filter = legacy || is_amd();
	recorder.info = !is_amd() && hardware_depth() == 32;
	recorder.hand_back = is_amd() ? 0 : legacy ? 2 : 1;
	recorder.xsaves = has_xsaves() &&
			  !strstr(getenv("RAWPMU_VM_CPU_FULL") ?: "", "fault=xsaves");
	free(caps);
}

static int by_total(const void *a, const void *b)
{
	const struct accesses *left = a, *right = b;

	return (int)(left->reads + left->writes) - (int)(right->reads + right->writes);
}

/* The median, since a preemption or an NMI can disturb any one call. */
static struct accesses accesses_of(struct call call)
{
	struct accesses found[TRIES];
	struct call calls[TRIES];

	for (int i = 0; i < TRIES; i++)
		calls[i] = call;
	make_counted_calls(calls, TRIES);
	for (int i = 0; i < TRIES; i++)
		found[i] = (struct accesses){
			.reads = calls[i].after.msr_reads - calls[i].before.msr_reads,
			.writes = calls[i].after.msr_writes - calls[i].before.msr_writes,
		};
	qsort(found, TRIES, sizeof(*found), by_total);
	return found[TRIES / 2];
}

static void expect_accesses(struct call call, unsigned int reads, unsigned int writes)
{
	struct accesses found = accesses_of(call);

	require(found.reads == reads && found.writes == writes,
		"syscall %ld after %u branches: %u reads and %u writes, expected %u and %u",
		call.nr, call.hops, found.reads, found.writes, reads, writes);
}

static struct call getppid_after(unsigned int hops)
{
	return (struct call){ .nr = SYS_getppid, .hops = hops };
}

static struct call sleep_after(unsigned int hops)
{
	static const struct timespec nap = { .tv_nsec = 30000000 };

	return (struct call){ .nr = SYS_nanosleep, .arg = &nap, .hops = hops };
}

/* docs/pmu-model.md says which branches an AMD erratum entry precedes. */
static unsigned int entries_of(unsigned int hops)
{
	unsigned int entries = hops;

	for (unsigned int i = 0; is_amd() && i < hops; i++)
		entries += hop_of(&counted_calls_code, i).from % 4096 % 23 == 0;
	return entries;
}

/*
 * The controls and the top, then FROM and TO as far as the marker. With XSAVES, the FROM
 * of the newest entry and of the one that is FEW older say whether to go on that way.
 */
static unsigned int reads_to_drain(unsigned int entries)
{
	if (recorder.xsaves && entries > FEW)
		return recorder.controls + 2;
	if (recorder.xsaves && entries)
		return recorder.controls + 2 * (entries + 1) + (entries < FEW);
	return recorder.controls + recorder.top +
	       2 * (entries < hardware_depth() ? entries + 1 : hardware_depth());
}

/* The ring holds every record that a case makes. */
static void trace_self(struct tracer *tracer)
{
	pin_to_cpu(1);
	tracer->config.ring_size = 4 << 20;
	start_tracer(tracer);
	succeeds(rawpmu_attach(tracer->pmu, 0, RAWPMU_ATTACH_NO_FOLLOW));
}

static void entry_and_exit_follow_the_new_branches(void)
{
	trace_self(&(struct tracer){});
	for (unsigned int hops = 0; hops <= MAX_HOPS; hops++) {
		unsigned int reads = reads_to_drain(entries_of(hops)), writes = hops > 0;

		assert_true(reads + writes <= 2 * entries_of(hops) + 6);
		expect_accesses(getppid_after(hops), reads, writes);
	}
}

/* The median for a syscall after @rounds of a tight loop, when the one before had @earlier. */
static struct accesses accesses_after_loop(unsigned long earlier, unsigned long rounds)
{
	volatile unsigned long lengths[] = { earlier, rounds };
	struct accesses found[2][TRIES];

	for (unsigned int i = 0; i < 2 * TRIES; i++) {
		struct accesses before = {
			__rdpmc(METER_MSR_READS), __rdpmc(METER_MSR_WRITES), __rdpmc(METER_LBR_SAVES)
		};
		unsigned long left = lengths[i % 2], nr = SYS_getppid;

		asm volatile("1: loop 1b; syscall" : "+c"(left), "+a"(nr) : : "r11", "memory");
		found[i % 2][i / 2] = (struct accesses){
			__rdpmc(METER_MSR_READS) - before.reads,
			__rdpmc(METER_MSR_WRITES) - before.writes,
			__rdpmc(METER_LBR_SAVES) - before.saves,
		};
	}
	qsort(found[1], TRIES, sizeof(**found), by_total);
	return found[1][TRIES / 2];
}

/* @looks is how many reads the module spends on choosing XSAVES. */
static void expect_full_stack(struct accesses found, unsigned int looks)
{
	assert_int_equal(found.reads, recorder.xsaves ? recorder.controls + looks :
							reads_to_drain(MAX_HOPS));
	assert_int_equal(found.writes, 1);
	assert_int_equal(found.saves, recorder.xsaves);
	assert_true(!recorder.xsaves || found.reads + found.writes <= 6);
}

static void only_many_branches_take_an_xsaves(void)
{
	trace_self(&(struct tracer){});
	expect_full_stack(accesses_after_loop(MAX_HOPS, MAX_HOPS), 0);
	/* The worst case: the loop's branch is in the history, so the stack seems to have moved. */
	expect_full_stack(accesses_after_loop(3, MAX_HOPS), 3);
	assert_int_equal(accesses_after_loop(3, 3).saves, 0);
}

static void a_short_history_reads_no_more_than_it_keeps(void)
{
	trace_self(&(struct tracer){ .config.depth = 3 });
	expect_accesses(getppid_after(8), recorder.controls + recorder.top + 2 * 3, 1);
}

static void timing_takes_at_most_one_more_read_for_each(void)
{
	trace_self(&(struct tracer){ .config.flags = RAWPMU_TRACE_TIMING });
	expect_accesses(getppid_after(4), reads_to_drain(4) + 4 * recorder.info, 1);
	if (recorder.xsaves)
		expect_full_stack(accesses_after_loop(MAX_HOPS, MAX_HOPS), 0);
}

static void trace_another_syscall(void)
{
	struct tracer tracer = { .config.flags = RAWPMU_TRACE_MAPS };

	succeeds(rawpmu_choose_syscall(&tracer.config, RAWPMU_ABI_X86_64, SYS_execve));
	trace_self(&tracer);
}

static void a_syscall_that_is_not_chosen_takes_none(void)
{
	trace_another_syscall();
	expect_accesses(getppid_after(4), 0, 0);
	expect_accesses(getppid_after(MAX_HOPS), 0, 0);
}

static void a_switch_out_and_in(void)
{
	/* Out: off, the filter back, and the hand-back. In: the marker, the filter, and on. */
	unsigned int writes = 1 + recorder.filter + recorder.hand_back + 2 + recorder.filter + 1;
	unsigned int reads_in = recorder.controls + recorder.top;
	struct control_registers registers;

	/* After perf's call stacks the hand-back can be longer. scrub.c has that case. */
	if (recorder.top)
		poke_msr(1, LBR_SELECT, 0);
	/* perf's freeze bit, where an earlier test left it, is taken off and put back. */
	read_control_registers(&registers);
	if (registers.value[1][0] & FREEZE_LBRS_ON_PMI)
		writes += 2;
	assert_true(reads_to_drain(0) + reads_in + writes <= 18);
	trace_another_syscall();
	expect_accesses(sleep_after(0), reads_to_drain(0) + reads_in, writes);
}

static void expect_none(void)
{
	pin_to_cpu(1);
	expect_accesses(getppid_after(4), 0, 0);
	expect_accesses(sleep_after(4), 0, 0);
}

static void an_untraced_process_takes_none(void)
{
	struct tracer tracer = {};

	/* The traced one waits on the other CPU. */
	trace_self(&tracer);
	pin_to_cpu(0);
	expect_exit(start_child(expect_none), 0);
}

static void a_closed_context_takes_none(void)
{
	struct tracer tracer = {};

	trace_self(&tracer);
	rawpmu_close(tracer.pmu);
	expect_none();
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(entry_and_exit_follow_the_new_branches),
		isolated_test(only_many_branches_take_an_xsaves),
		isolated_test(a_short_history_reads_no_more_than_it_keeps),
		isolated_test(timing_takes_at_most_one_more_read_for_each),
		isolated_test(a_syscall_that_is_not_chosen_takes_none),
		isolated_test(a_switch_out_and_in),
		isolated_test(an_untraced_process_takes_none),
		isolated_test(a_closed_context_takes_none),
	};

	describe_recorder();
	return run_cases(cases, argc, argv);
}
