// SPDX-License-Identifier: GPL-2.0
/*
 * From Sandy Bridge to Haswell, events 0xD0 to 0xD3 leak into the other thread's
 * counter of the same number. CPUs 0 and 1 must be the two threads of one core.
 */
#include <sched.h>

#include "counting.h"

#define LOADS		0x1d1
#define LOADS_RATE	7
#define USER_ENABLED	0x410000

static struct rawpmu_counter_set instructions_and(uint64_t config)
{
	struct rawpmu_counter_set set = {};

	add_event(&set, INSTRUCTIONS, USER);
	add_event(&set, config, USER);
	return set;
}

static int count_cpu(struct rawpmu *pmu, struct rawpmu_counter_set set, unsigned int flags, int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	return rawpmu_count_cpus(pmu, &set, flags, &cpus, sizeof(cpus));
}

static void spin_on_both(void)
{
	for (int cpu = 0; cpu < 2; cpu++) {
		pin_to_cpu(cpu);
		spin(100000);
	}
}

static void they_are_refused(void)
{
	struct rawpmu *pmu = open_context();

	for (uint64_t event = 0xcf; event <= 0xd4; event++) {
		struct rawpmu_counter_set set = instructions_and(0x100 | event);

		if (event == 0xcf || event == 0xd4) {
			succeeds(rawpmu_count_threads(pmu, &set, RAWPMU_COUNT_TRY));
			continue;
		}
		refused(rawpmu_count_threads(pmu, &set, 0), EOPNOTSUPP);
		expect_error_text("with SMT");
		refused(count_cpu(pmu, set, 0, 1), EOPNOTSUPP);
	}
}

/* The erratum itself, on a counter that the module knows nothing of. */
static void unchecked_they_leak(void)
{
	struct rawpmu *pmu = open_context();
	struct rawpmu_counts counts;

	succeeds(count_cpu(pmu, instructions_and(LOADS), RAWPMU_COUNT_UNCHECKED, 0));
	poke_msr(1, 0x38f, peek_msr(1, 0x38f) | 1);
	poke_msr(1, selector_address(0), USER_ENABLED | INSTRUCTIONS);
	spin_on_both();
	poke_msr(1, selector_address(0), 0);
	counts = read_counts(pmu, 0);
	assert_true(counts.values[1] <= counts.values[0] * LOADS_RATE - 200000);
}

static void expect_no_other_context_to_suffer(bool victim_first)
{
	struct rawpmu_counter_set loads = instructions_and(LOADS);
	struct rawpmu *victim = open_context(), *pmu = open_context();
	struct rawpmu_counts counts;

	if (!victim_first)
		succeeds(count_cpu(pmu, loads, RAWPMU_COUNT_UNCHECKED, 0));
	succeeds(count_cpu(victim, instructions_and(unlisted_event(1)), 0, 1));
	if (victim_first)
		succeeds(count_cpu(pmu, loads, RAWPMU_COUNT_UNCHECKED, 0));
	spin_on_both();
	counts = read_counts(victim, 1);
	assert_true(counts.values[0] > 200000);
	assert_int_equal(counts.values[1], counts.values[0] * UNLISTED_RATE);
	rawpmu_close(victim);
	rawpmu_close(pmu);
}

static void but_not_into_another_context(void)
{
	expect_no_other_context_to_suffer(false);
	expect_no_other_context_to_suffer(true);
}

static void nor_into_one_on_a_thread_that_was_offline(void)
{
	struct rawpmu *victim = open_context(), *pmu = open_context();
	struct rawpmu_counts counts;

	set_cpu1_online(false);
	succeeds(count_cpu(pmu, instructions_and(LOADS), RAWPMU_COUNT_UNCHECKED, 0));
	set_cpu1_online(true);
	succeeds(count_cpu(victim, instructions_and(unlisted_event(1)), 0, 1));
	spin_on_both();
	counts = read_counts(victim, 1);
	assert_true(counts.values[0] > 200000);
	assert_int_equal(counts.values[1], counts.values[0] * UNLISTED_RATE);
}

static void they_count_until_the_other_thread_comes_online(void)
{
	struct rawpmu *victim = open_context(), *pmu = open_context();
	struct rawpmu_counts counts;

	succeeds(count_cpu(victim, instructions_and(unlisted_event(1)), 0, 1));
	set_cpu1_online(false);
	succeeds(count_cpu(pmu, instructions_and(LOADS), 0, 0));
	spin(100000);
	counts = read_counts(pmu, 0);
	assert_true(counts.values[0] > 200000);
	assert_int_equal(counts.values[1], counts.values[0] * LOADS_RATE);

	set_cpu1_online(true);
	spin_on_both();
	counts = read_counts(victim, 1);
	assert_int_equal(counts.values[1], counts.values[0] * UNLISTED_RATE);
	succeeds(rawpmu_count_read(pmu, 0, &counts));
	assert_true(counts.disturbed & 0x2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(they_are_refused),
		isolated_test(unchecked_they_leak),
		isolated_test(but_not_into_another_context),
		isolated_test_teardown(nor_into_one_on_a_thread_that_was_offline, bring_cpu1_back),
		isolated_test_teardown(they_count_until_the_other_thread_comes_online,
				       bring_cpu1_back),
	};

	return run_cases(cases, argc, argv);
}
