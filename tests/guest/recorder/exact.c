// SPDX-License-Identifier: GPL-2.0
/* The known programs get their exact histories, whatever else the machine does. */
#include <stdlib.h>

#include "tracing.h"

static void depth_is_the_one_perf_found(void)
{
	struct rawpmu_caps *caps = rawpmu_get_caps();

	assert_non_null(caps);
	assert_int_equal(caps->depth, hardware_depth());
	free(caps);
}

/* Both runs equal one expectation, and so each other. */
static void twice_across_sleeps_and_migrations(void)
{
	for (int i = 0; i < 2; i++) {
		struct known_trace trace = {};

		trace_known(&trace, "known");
		assert_true(trace.verifier.entries >= 1000);
		assert_true(trace.migrations >= 40);
	}
}

static int next_cpu;

static void run_foreign_branches(void)
{
	int started;

	pin_to_cpu(next_cpu);
	hop_forever(&started);
}

static void preempted_by_busy_processes(void)
{
	struct tracer rivals = { .config.flags = RAWPMU_TRACE_NO_RING };
	long preemptions = 0;

	/* One of the two has the recorder running, too. */
	start_tracer(&rivals);
	start_traced_child(&rivals, run_foreign_branches, 0);
	next_cpu = 1;
	start_child(run_foreign_branches);
	/* A faster host fits fewer time slices into a run. */
	for (int runs = 0; preemptions < 100; runs++) {
		struct known_trace trace = {};

		require(runs < 30, "only %ld preemptions", preemptions);
		trace_known(&trace, "spin");
		/* The program yields about ten times; the rest were forced on it. */
		preemptions += trace.usage.ru_nivcsw - 10;
	}
}

static void trace_other(void)
{
	trace_known(&(struct known_trace){ .tracer.config.ring_size = 8192 }, "other");
}

static void two_tracers_at_once(void)
{
	struct known_trace trace = { .tracer.config.ring_size = 8192 };
	pid_t second;

	known_expectation("known");
	known_expectation("other");
	second = start_child(trace_other);
	trace_known(&trace, "known");
	expect_exit(second, 0);
}

/* While the reader naps, the target waits for it and both CPUs are idle. */
static void through_idle(void)
{
	struct known_trace trace = { .tracer.config.ring_size = RAWPMU_MIN_RING_SIZE };

	start_known(&trace, "small");
	for (int i = 0; step_known(&trace); i++)
		if (i % 8 == 0)
			usleep(20000);
	finish_known(&trace);
}

static void program_of_32_bits(void)
{
	trace_known(&(struct known_trace){}, "i386");
}

static void int80_in_a_64_bit_program(void)
{
	trace_known(&(struct known_trace){}, "int80");
}

/* i386 call 20 is getpid and 39 is mkdir; x86-64 call 20 is writev. */
static void chosen_syscalls_of_both_abis(void)
{
	struct known_trace trace = { .rules.syscalls = "getpid,close" };
	struct rawpmu_trace_config *config = &trace.tracer.config;

	succeeds(rawpmu_choose_syscall(config, RAWPMU_ABI_X86_64, SYS_getpid));
	succeeds(rawpmu_choose_syscall(config, RAWPMU_ABI_X86_64, SYS_close));
	succeeds(rawpmu_choose_syscall(config, RAWPMU_ABI_I386, 20));
	succeeds(rawpmu_choose_syscall(config, RAWPMU_ABI_I386, 6));
	trace_known(&trace, "int80");
	assert_true(trace.verifier.entries > 20);
}

static void shorter_depths(void)
{
	static const unsigned int depths[] = { 1, 5, 15 };

	for (size_t i = 0; i < ARRAY_SIZE(depths); i++)
		trace_known(&(struct known_trace){ .tracer.config.depth = depths[i],
						   .rules.depth = depths[i] }, "small");
}

static void timing_only_on_request(void)
{
	struct known_trace with = { .tracer.config.flags = RAWPMU_TRACE_TIMING }, without = {};
	const int verdicts = RAWPMU_TIMING_PREDICTED | RAWPMU_TIMING_MISPREDICTED;
	const struct rawpmu_record *record;

	start_known(&with, "small");
	while ((record = step_known(&with))) {
		for (unsigned int i = 0; i < record->nr_branches; i++) {
			assert_non_null(rawpmu_timings(record));
			assert_int_equal(__builtin_popcount(rawpmu_timings(record)[i].flags &
							    verdicts), 1);
		}
	}
	finish_known(&with);

	start_known(&without, "small");
	while ((record = step_known(&without)))
		assert_null(rawpmu_timings(record));
	finish_known(&without);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(depth_is_the_one_perf_found),
		isolated_test(twice_across_sleeps_and_migrations),
		isolated_test(preempted_by_busy_processes),
		isolated_test(two_tracers_at_once),
		isolated_test(through_idle),
		isolated_test_if(IS_X86, program_of_32_bits),
		isolated_test_if(IS_X86, int80_in_a_64_bit_program),
		isolated_test_if(IS_X86, chosen_syscalls_of_both_abis),
		isolated_test(shorter_depths),
		isolated_test(timing_only_on_request),
	};

	return run_cases(cases, argc, argv);
}
