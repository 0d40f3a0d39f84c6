// SPDX-License-Identifier: GPL-2.0
/* However counting ends, the registers are as they were, and perf and the watchdog run. */
#include <linux/perf_event.h>
#include <rawpmu-msr.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "counting.h"

#define WATCHDOG	"/proc/sys/kernel/nmi_watchdog"
#define THRESHOLD	"/proc/sys/kernel/watchdog_thresh"

static struct {
	atomic_int counting, done, toggles;
} *shared;

static struct counter_controls before;
static bool per_cpu;

/* With a claim of our own, only the counters can change a register. */
static struct rawpmu *start(void)
{
	struct rawpmu *keeper = open_context();

	shared = shared_memory(sizeof(*shared));
	succeeds(rawpmu_claim(keeper));
	read_counter_controls(&before);
	return keeper;
}

static void count_and_spin(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	const struct core_facts *core = &counter_facts()->cores[1];
	struct rawpmu *pmu = open_context();
	struct rawpmu_reader reader;

	if (core->offcore[0]) {
		succeeds(rawpmu_set_add(&set, core->offcore[0], 0x10001, USER));
		set.counters[2].core_type = core->type;
	}
	pin_to_cpu(1);
	succeeds(per_cpu ? rawpmu_count_cpus(pmu, &set, 0, NULL, 0) :
			   rawpmu_count_self(pmu, &set, 0, &reader));
	shared->counting = 1;
	while (!shared->done)
		spin(1000);
}

static pid_t start_counting_child(void)
{
	pid_t child;

	shared->counting = 0;
	shared->done = 0;
	pin_to_cpu(0);
	child = start_child(count_and_spin);
	wait_until(shared->counting);
	return child;
}

static void after_an_exit_or_sigkill(void)
{
	start();
	for (int round = 0; round < 4; round++) {
		pid_t child;

		per_cpu = round % 2;
		child = start_counting_child();
		wait_until(counter_controls_differ(&before));
		if (round < 2) {
			shared->done = 1;
			expect_exit(child, 0);
		} else {
			must(kill(child, SIGKILL));
			expect_killed(child, SIGKILL);
		}
		expect_counter_controls(&before);
		assert_int_equal(peek_msr(1, counter_address(0)), 0);
	}
}

static long nmis_of_cpu0(void)
{
	FILE *file = fopen("/proc/interrupts", "re");
	char line[256];
	long count = -1;

	assert_non_null(file);
	while (fgets(line, sizeof(line), file)) {
		if (strstr(line, "NMI:"))
			count = strtol(strchr(line, ':') + 1, NULL, 10);
	}
	fclose(file);
	must(count);
	return count;
}

static int open_perf_event(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_kernel = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static void perf_and_the_watchdog_come_back(void)
{
	uint64_t count = 0;
	pid_t child;
	long nmis;
	int event;

	write_text(THRESHOLD, "1");
	assert_int_equal(read_number(WATCHDOG), 1);
	shared = shared_memory(sizeof(*shared));
	per_cpu = true;
	child = start_counting_child();
	assert_int_equal(read_number(WATCHDOG), 0);
	must(kill(child, SIGKILL));
	expect_killed(child, SIGKILL);

	event = open_perf_event();
	must(event);
	spin(1000000);
	must(read(event, &count, sizeof(count)));
	assert_in_range(count, 2000000, 2010000);
	close(event);

	/* Its period is in cycles, which only a busy CPU spends. */
	nmis = nmis_of_cpu0();
	wait_until((spin(50000000), nmis_of_cpu0() > nmis));
}

static int restore_threshold(void **state)
{
	write_text(THRESHOLD, "10");
	return 0;
}

static void toggle_cpu1(void)
{
	while (shared->toggles < 3) {
		set_cpu1_online(false);
		usleep(20000);
		set_cpu1_online(true);
		usleep(100000);
		shared->toggles++;
	}
}

static void exact_through_hotplug(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *threads = open_context(), *cpus = open_context();
	struct rawpmu_counts counts;
	uint64_t runs = 0, earlier;
	pid_t toggler;

	start();
	/* Coming online resets a CPU, so compare with one that has. */
	set_cpu1_online(false);
	set_cpu1_online(true);
	read_counter_controls(&before);

	set_cpu1_online(false);
	succeeds(rawpmu_count_threads(threads, &set, 0));
	succeeds(rawpmu_count_cpus(cpus, &set, 0, NULL, 0));
	set_cpu1_online(true);
	toggler = start_child(toggle_cpu1);
	for (; shared->toggles < 3; runs++)
		run_known(threads, "small");
	expect_exit(toggler, 0);
	assert_int_equal(read_counts(threads, RAWPMU_SCOPE_ALL).values[0],
			 runs * known_expectation("small")->total.instructions);

	earlier = read_counts(cpus, 1).values[0];
	pin_to_cpu(1);
	spin(1000000);
	counts = read_counts(cpus, 1);
	expect_in_step(&counts);
	assert_true(counts.values[0] > earlier + 2000000);

	/* What an offline CPU counted stays, and it comes back clean. */
	pin_to_cpu(0);
	set_cpu1_online(false);
	assert_true(read_counts(cpus, 1).values[0] >= counts.values[0]);
	rawpmu_close(threads);
	rawpmu_close(cpus);
	set_cpu1_online(true);
	expect_counter_controls(&before);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(after_an_exit_or_sigkill),
		isolated_test_teardown(exact_through_hotplug, bring_cpu1_back),
		isolated_test_teardown(perf_and_the_watchdog_come_back, restore_threshold),
	};

	return run_cases(cases, argc, argv);
}
