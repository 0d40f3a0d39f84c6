// SPDX-License-Identifier: GPL-2.0
/* Counts of threads and of CPUs are exactly what was executed. */
#include <sched.h>

#include "counting.h"

#define CMASK(n)	((uint64_t)(n) << 24)
#define EDGE		(1 << 18)
#define INVERT		(1 << 23)

static void a_known_program(void)
{
	const struct known_run *known = known_expectation("known");
	struct rawpmu_counter_set set = {};
	struct rawpmu_counts counts;

	add_event(&set, INSTRUCTIONS, USER);
	add_general(&set, INSTRUCTIONS);
	add_taken_branches(&set);
	add_event(&set, cycles_event(), USER);
	counts = count_known(&set, 0, "known");

	assert_int_equal(counts.nr_counts, 4);
	assert_int_equal(counts.values[0], known->total.instructions);
	assert_int_equal(counts.values[1], known->total.instructions);
	/* AMD's event takes in far branches. */
	assert_int_equal(counts.values[2],
			 known->total.taken + (is_amd() ? known->nr_syscalls : 0));
	assert_int_equal(counts.values[3], known->total.instructions * CYCLES_RATE);
	assert_true(counts.time_ns > 0);
	assert_int_equal(counts.running_ns[2], counts.time_ns);
}

static void cmask_invert_and_edge(void)
{
	const struct known_counts *total = &known_expectation("small")->total;
	struct rawpmu_counter_set set = {};
	struct rawpmu_counts counts;

	add_event(&set, cycles_event() | CMASK(CYCLES_RATE), USER);
	add_event(&set, cycles_event() | CMASK(CYCLES_RATE + 1), USER);
	add_event(&set, cycles_event() | CMASK(CYCLES_RATE + 1) | INVERT, USER);
	add_event(&set, cycles_event() | CMASK(1) | EDGE, USER);
	counts = count_known(&set, 0, "small");

	assert_int_equal(counts.values[0], total->instructions);
	assert_int_equal(counts.values[1], 0);
	assert_int_equal(counts.values[2], total->instructions);
	assert_int_equal(counts.values[3], total->taken);
}

static void user_and_kernel_add_up(void)
{
	bool start_together = counter_facts()->version >= 2;
	const struct known_run *known = known_expectation("small");
	struct rawpmu_counter_set set = {};
	struct rawpmu_counts counts;

	add_event(&set, INSTRUCTIONS, USER);
	add_event(&set, INSTRUCTIONS, KERNEL);
	add_event(&set, INSTRUCTIONS, USER | KERNEL);
	counts = count_known(&set, 0, "small");

	assert_int_equal(counts.values[0], known->total.instructions);
	assert_true(counts.values[1] > 100 * known->nr_syscalls);
	if (start_together)
		assert_int_equal(counts.values[2], counts.values[0] + counts.values[1]);
	else
		assert_in_range(counts.values[2], counts.values[1] * 9 / 10,
				counts.values[1] * 11 / 10);
}

/* Waiting for an exec is inherited, so each child counts just its known program. */
static void children_are_included(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *pmu = open_context();
	struct rawpmu_counts counts;
	uint64_t by_cpu = 0;

	succeeds(rawpmu_count_threads(pmu, &set, 0));
	succeeds(rawpmu_attach(pmu, 0, RAWPMU_ATTACH_ON_EXEC));
	run_known(NULL, "small");
	run_known(NULL, "int80");
	run_known(NULL, "small");

	counts = read_counts(pmu, RAWPMU_SCOPE_ALL);
	assert_int_equal(counts.values[0], 2 * known_expectation("small")->total.instructions +
			 known_expectation("int80")->total.instructions);
	expect_in_step(&counts);
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++)
		by_cpu += read_counts(pmu, cpu).values[0];
	assert_int_equal(by_cpu, counts.values[0]);
	assert_int_equal(read_counts(pmu, RAWPMU_SCOPE_SELF).values[0], 0);
}

static void two_contexts_count_one_thread(void)
{
	uint64_t instructions = known_expectation("small")->total.instructions;
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *outer = open_context(), *inner = open_context();

	succeeds(rawpmu_count_threads(outer, &set, 0));
	succeeds(rawpmu_count_threads(inner, &set, 0));
	succeeds(rawpmu_attach(outer, 0, RAWPMU_ATTACH_ON_EXEC));
	run_known(inner, "small");
	assert_int_equal(read_counts(outer, RAWPMU_SCOPE_ALL).values[1], instructions * FAST_RATE);
	assert_int_equal(read_counts(inner, RAWPMU_SCOPE_ALL).values[1], instructions * FAST_RATE);
}

static void threads_take_turns_on_the_same_counters(void)
{
	const struct core_facts *cores = counter_facts()->cores;
	struct rawpmu *first = open_context(), *second = open_context();
	uint32_t general = cores[0].general & cores[1].general;
	struct rawpmu_counter_set set = {};
	pid_t pid;

	/* An unlisted core uses the later counters only where the caller names them. */
	for (int i = 0; i < __builtin_popcount(general); i++)
		set.counters[add_event(&set, unlisted_event(1), USER)].general = general;
	succeeds(rawpmu_count_threads(first, &set, 0));
	succeeds(rawpmu_count_threads(second, &set, 0));
	pid = rawpmu_spawn(first, (char *[]){ built("tests/fixtures/known/known"), NULL }, NULL, NULL);
	run_known(second, "other");
	expect_exit(pid, 0);

	for (unsigned int i = 0; i < set.nr_counts; i++) {
		assert_int_equal(read_counts(first, RAWPMU_SCOPE_ALL).values[i],
				 known_expectation("known")->total.instructions * UNLISTED_RATE);
		assert_int_equal(read_counts(second, RAWPMU_SCOPE_ALL).values[i],
				 known_expectation("other")->total.instructions * UNLISTED_RATE);
	}
	succeeds(rawpmu_attach(first, 0, 0));
	refused(rawpmu_attach(second, 0, 0), EBUSY);
	expect_error_text("already counted");
}

static void one_cpu_counts_what_runs_there(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *pmu = open_context();
	const uint64_t loops = 5000000;
	struct rawpmu_counts counts;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(1, &cpus);
	pin_to_cpu(0);
	succeeds(rawpmu_count_cpus(pmu, &set, 0, &cpus, sizeof(cpus)));
	spin(4 * loops);
	pin_to_cpu(1);
	spin(loops);

	counts = read_counts(pmu, RAWPMU_SCOPE_ALL);
	expect_in_step(&counts);
	assert_in_range(counts.values[0], 2 * loops, 4 * loops);
	refused(rawpmu_count_read(pmu, 0, &counts), ENXIO);

	/* Threads are placed around what a CPU counts, and are no less exact. */
	pin_to_cpu(0);
	counts = count_known(&set, 0, "small");
	assert_int_equal(counts.values[0], known_expectation("small")->total.instructions);
	expect_in_step(&counts);
	counts = read_counts(pmu, 1);
	expect_in_step(&counts);
}

static void yield_for_ever(void)
{
	pin_to_cpu(1);
	for (;;)
		sched_yield();
}

/* Each switch on the other CPU adds to the totals that are being read. */
static void a_read_has_all_counts_from_one_instant(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *pmu = open_context();

	pin_to_cpu(0);
	succeeds(rawpmu_count_threads(pmu, &set, 0));
	for (int i = 0; i < 2; i++)
		succeeds(rawpmu_attach(pmu, start_child(yield_for_ever), 0));
	wait_until(read_counts(pmu, 1).values[0] > 0);
	for (int i = 0; i < 1000; i++) {
		struct rawpmu_counts counts = read_counts(pmu, 1);

		expect_in_step(&counts);
	}
}

static void an_event_of_one_core_type_counts_only_there(void)
{
	const uint64_t loops = 100000;
	struct rawpmu_counter_set set = {};
	struct rawpmu *pmu = open_context();
	struct rawpmu_reader reader;
	uint64_t on_cpu0, on_cpu1;

	add_general(&set, INSTRUCTIONS);
	set.counters[0].core_type = 0x20;
	pin_to_cpu(0);
	if (!counter_facts()->cores[1].type) {
		refused(rawpmu_count_self(pmu, &set, 0, &reader), ENODEV);
		return;
	}
	succeeds(rawpmu_count_self(pmu, &set, 0, &reader));
	spin(loops);
	assert_int_equal(rawpmu_rdpmc(&reader, 0), 0);
	assert_int_equal(read_counts(pmu, RAWPMU_SCOPE_SELF).running_ns[0], 0);
	pin_to_cpu(1);
	spin(loops);
	on_cpu1 = rawpmu_rdpmc(&reader, 0);
	pin_to_cpu(0);
	on_cpu0 = rawpmu_rdpmc(&reader, 0);
	spin(loops);

	assert_in_range(on_cpu1, 2 * loops, 3 * loops);
	assert_in_range(on_cpu0, on_cpu1, on_cpu1 + loops);
	assert_int_equal(rawpmu_rdpmc(&reader, 0), on_cpu0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_known_program),
		isolated_test(cmask_invert_and_edge),
		isolated_test(user_and_kernel_add_up),
		isolated_test(children_are_included),
		isolated_test(two_contexts_count_one_thread),
		isolated_test(threads_take_turns_on_the_same_counters),
		isolated_test(one_cpu_counts_what_runs_there),
		isolated_test(a_read_has_all_counts_from_one_instant),
		isolated_test(an_event_of_one_core_type_counts_only_there),
	};

	return run_cases(cases, argc, argv);
}
