// SPDX-License-Identifier: GPL-2.0
/* rawpmu_measure() of an event that only the type of CPU 0 has. */
#include <sched.h>

#include "counting.h"

static struct rawpmu_measurement results[2];
static struct rawpmu_reader reader;

/* Count 0 runs on CPU 0 alone, and count 1 everywhere. */
static void count_from(int cpu)
{
	struct rawpmu_counter_set set = {};

	add_event(&set, INSTRUCTIONS, USER);
	set.counters[0].core_type = counter_facts()->cores[0].type;
	add_event(&set, INSTRUCTIONS, USER);
	pin_to_cpu(cpu);
	succeeds(rawpmu_count_self(open_context(), &set, 0, &reader));
}

__attribute__((__naked__)) static void hundred_nops(void *unused)
{
	__asm__(".rept 100; nop; .endr; ret");
}

static void it_counts_only_where_it_runs(void)
{
	count_from(1);
	succeeds(rawpmu_measure(&reader, hundred_nops, NULL, 11, results));
	assert_int_equal(results[0].minimum, RAWPMU_NOT_COUNTED);
	assert_int_equal(results[0].median, RAWPMU_NOT_COUNTED);
	assert_int_equal(results[1].median, 100);

	pin_to_cpu(0);
	succeeds(rawpmu_measure(&reader, hundred_nops, NULL, 11, results));
	assert_int_equal(results[0].minimum, 100);
	assert_int_equal(results[0].median, 100);
}

/* Most calls are on the CPU where it starts. */
static void move_in_call_8(void *calls)
{
	if (++*(unsigned int *)calls == 8)
		pin_to_cpu(!sched_getcpu());
	spin(1000);
}

static void calls_on_other_cores_are_left_out(void)
{
	count_from(0);
	for (int cpu = 0; cpu < 2; cpu++) {
		unsigned int calls = 0;

		pin_to_cpu(cpu);
		succeeds(rawpmu_measure(&reader, move_in_call_8, &calls, 11, results));
		assert_int_equal(calls, 11);
		assert_in_range(results[1].minimum, 2000, 2050);
		assert_int_equal(results[0].minimum, results[1].minimum);
		assert_int_equal(results[0].median, results[1].minimum);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(it_counts_only_where_it_runs),
		isolated_test(calls_on_other_cores_are_left_out),
	};

	return run_cases(cases, argc, argv);
}
