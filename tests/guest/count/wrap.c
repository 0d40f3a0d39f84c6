// SPDX-License-Identifier: GPL-2.0
/* Totals survive a 48-bit wrap, even in a thread that never leaves its CPU. */
#include <sched.h>

#include "counting.h"

#define RT_BUDGET	"/proc/sys/kernel/sched_rt_runtime_us"
#define FAIR_SERVER	"/sys/kernel/debug/sched/fair_server/cpu1/runtime"
#define WRAP		(1ULL << 48)

/* A wrap and an eighth. */
#define LOOPS		(WRAP / FAST_RATE / 2 * 9 / 8)

static void let_fifo_starve_others(bool starve)
{
	/* The fair server replaced the real-time budget. */
	if (access(FAIR_SERVER, F_OK))
		write_text(RT_BUDGET, starve ? "-1" : "950000");
	else
		write_text(FAIR_SERVER, starve ? "0" : "50000000");
}

static int restore_scheduler(void **state)
{
	let_fifo_starve_others(false);
	return 0;
}

static long switches(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

static void a_thread_and_its_cpu_wrap(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *thread = open_context(), *cpus = open_context();
	struct rawpmu_counts counts;
	struct rawpmu_reader reader;
	long switches_before;

	let_fifo_starve_others(true);
	pin_to_cpu(1);
	succeeds(rawpmu_count_cpus(cpus, &set, 0, NULL, 0));
	succeeds(rawpmu_count_self(thread, &set, 0, &reader));
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 99 }));
	spin(1);
	switches_before = switches();
	spin(LOOPS);
	assert_int_equal(switches(), switches_before);
	must(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){}));

	counts = read_counts(thread, RAWPMU_SCOPE_SELF);
	expect_in_step(&counts);
	assert_in_range(counts.values[1], 2 * LOOPS * FAST_RATE, 2 * WRAP);
	assert_in_range(rawpmu_delta(&reader, counts.values[1], rawpmu_rdpmc(&reader, 1)), 1,
			100000 * FAST_RATE);
	counts = read_counts(cpus, 1);
	expect_in_step(&counts);
	assert_true(counts.values[1] > WRAP);

	/* perf's AMD driver would warn of a stray overflow. The status came with version 2. */
	rawpmu_close(thread);
	rawpmu_close(cpus);
	if (counter_facts()->version >= 2)
		assert_int_equal(peek_msr(1, is_amd() ? 0xc0000300 : 0x38e) & 0xff, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test_teardown(a_thread_and_its_cpu_wrap, restore_scheduler),
	};

	return run_cases(cases, argc, argv);
}
