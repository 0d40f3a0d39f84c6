// SPDX-License-Identifier: GPL-2.0
/* Counts go on rightly after a suspend to RAM. suspend.sh runs it. */
#include "counting.h"

#define LOOPS	100000

static void counts_survive_suspend(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *thread = open_context(), *cpus = open_context();
	struct rawpmu_counts before[GUEST_CPUS], after;
	struct rawpmu_reader reader;
	uint64_t own;

	succeeds(rawpmu_count_cpus(cpus, &set, 0, NULL, 0));
	succeeds(rawpmu_count_self(thread, &set, 0, &reader));
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		pin_to_cpu(cpu);
		spin(LOOPS);
		before[cpu] = read_counts(cpus, cpu);
	}
	own = rawpmu_rdpmc(&reader, 0);

	write_text("/sys/power/mem_sleep", "deep");
	write_text("/sys/class/rtc/rtc0/wakealarm", "+8");
	write_text("/sys/power/state", "mem");
	assert_int_equal(read_number("/sys/power/suspend_stats/success"), 1);

	assert_in_range(rawpmu_delta(&reader, own, rawpmu_rdpmc(&reader, 0)), 1, LOOPS);
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		pin_to_cpu(cpu);
		spin(LOOPS);
		after = read_counts(cpus, cpu);
		expect_in_step(&after);
		assert_true(after.values[0] > before[cpu].values[0] + 2 * LOOPS);
	}
	after = read_counts(thread, RAWPMU_SCOPE_SELF);
	expect_in_step(&after);
	assert_in_range(after.values[0] - own, 4 * LOOPS, 5 * LOOPS);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test(counts_survive_suspend) };

	return run_cases(cases, argc, argv);
}
