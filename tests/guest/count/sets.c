// SPDX-License-Identifier: GPL-2.0
/* Sets that take turns, counting a cgroup, and free-running counters. */
#include <rawpmu-msr.h>

#include "cgroups.h"
#include "counting.h"

#define LOOPS		1000000ULL
/* What the calls around a spin() add in user mode. */
#define SLACK		20000
#define FREE_RUNNING	(RAWPMU_COUNTER_FREE_RUNNING | USER | KERNEL)

static struct rawpmu_counter_set set_of(uint64_t config, unsigned int flags)
{
	struct rawpmu_counter_set set = {};

	add_event(&set, config, flags);
	return set;
}

static uint64_t first_count(struct rawpmu *pmu, unsigned int set)
{
	struct rawpmu_counts counts;

	must(rawpmu_count_read_set(pmu, set, RAWPMU_SCOPE_ALL, &counts));
	require(!counts.disturbed, "set %u is disturbed", set);
	return counts.values[0];
}

static void expect_spins(uint64_t instructions, unsigned int spins)
{
	require(instructions >= 2 * LOOPS * spins && instructions < 2 * LOOPS * spins + SLACK,
		"%lu instructions in %u spins", instructions, spins);
}

static void only_the_selected_set_counts(void)
{
	struct rawpmu_counter_set first = {}, second = {};
	struct rawpmu *pmu = rawpmu_open();
	struct counter_controls before;

	/* Each takes four counters, which is all that some cores have. */
	for (int i = 0; i < 4; i++) {
		add_general(&first, INSTRUCTIONS);
		add_general(&second, unlisted_event(1));
	}
	must(rawpmu_claim(pmu));
	read_counter_controls(&before);
	must(rawpmu_count_threads(pmu, &first, 0));
	assert_int_equal(rawpmu_count_add_set(pmu, &second), 1);
	must(rawpmu_attach(pmu, 0, 0));
	for (int turn = 0; turn < 5; turn++) {
		pin_to_cpu(turn / 2 % 2);
		must(rawpmu_count_select(pmu, turn % 2));
		spin(LOOPS);
	}
	expect_spins(first_count(pmu, 0), 3);
	expect_spins(first_count(pmu, 1) / UNLISTED_RATE, 2);
	must(rawpmu_detach(pmu));
	expect_counter_controls(&before);
	rawpmu_close(pmu);
}

#define expect_cause(call, error, words) \
	do { \
		refused(call, error); \
		expect_error_text(words); \
	} while (0)

static void a_refused_set_changes_nothing(void)
{
	struct rawpmu_counter_set set = set_of(INSTRUCTIONS, USER), many = {};
	struct rawpmu *pmu = rawpmu_open();

	for (int i = 0; i < 12; i++)
		add_general(&many, unlisted_event(1));
	expect_cause(rawpmu_count_add_set(pmu, &set), ENODATA, "counts nothing");
	must(rawpmu_count_threads(pmu, &set, 0));
	expect_cause(rawpmu_count_add_set(pmu, &many), ENOSPC, "fit on the counters");
	expect_cause(rawpmu_count_select(pmu, 1), EINVAL, "no set 1");
	for (int i = 1; i < RAWPMU_MAX_SETS; i++)
		assert_int_equal(rawpmu_count_add_set(pmu, &set), i);
	expect_cause(rawpmu_count_add_set(pmu, &set), EINVAL, "at most 64 sets");
	must(rawpmu_attach(pmu, 0, 0));
	expect_cause(rawpmu_count_add_set(pmu, &set), EINVAL, "before attaching");
	spin(LOOPS);
	expect_spins(first_count(pmu, 0), 1);
	rawpmu_close(pmu);
}

static void spin_once(void)
{
	spin(LOOPS);
}

static void a_cgroup_counts_from_each_move(void)
{
	struct rawpmu_counter_set set = set_of(INSTRUCTIONS, USER);
	int fd = open_cgroup("counted");
	struct rawpmu *pmu = rawpmu_open();
	uint64_t before;

	close(open_cgroup("counted/below"));
	expect_cause(rawpmu_count_cgroup(pmu, &set, 0, NULL, 0, pmu->fd), EBADF, "cgroup2");
	must(rawpmu_count_cgroup(pmu, &set, 0, NULL, 0, fd));
	close(fd);
	spin(LOOPS);
	assert_int_equal(first_count(pmu, 0), 0);

	move_to_cgroup("counted", 0);
	spin(LOOPS);
	move_to_cgroup("", 0);
	spin(LOOPS);
	before = first_count(pmu, 0);
	expect_spins(before, 1);
	expect_exit(start_child_in("counted/below", spin_once), 0);
	expect_spins(first_count(pmu, 0) - before, 1);

	must(rmdir(cgroup_file("counted/below", "")));
	must(rmdir(cgroup_file("counted", "")));
	first_count(pmu, 0);
	rawpmu_close(pmu);
}

/* On the emulator, APERF counts as cycles do. The two start and stop a little apart. */
static void aperf_follows_its_thread(void)
{
	struct rawpmu_counter_set set = set_of(cycles_event(), USER | KERNEL);
	struct rawpmu *pmu = rawpmu_open();
	struct rawpmu_counts counts;

	add_event(&set, RAWPMU_FREE_APERF, FREE_RUNNING);
	must(rawpmu_count_threads(pmu, &set, 0));
	must(rawpmu_attach(pmu, 0, 0));
	for (int i = 0; i < 4; i++) {
		pin_to_cpu(i % 2);
		spin(10 * LOOPS);
		usleep(20000);
	}
	counts = read_counts(pmu, RAWPMU_SCOPE_ALL);
	require(counts.values[1] >= counts.values[0] &&
		counts.values[1] < counts.values[0] + counts.values[0] / 50,
		"APERF is %llu in %llu cycles", counts.values[1], counts.values[0]);
	rawpmu_close(pmu);
}

static uint64_t read_tsc(void)
{
	uint32_t low, high;

	__asm__ __volatile__("rdtsc" : "=a"(low), "=d"(high));
	return (uint64_t)high << 32 | low;
}

static void free_running_counters_take_no_claim(void)
{
	struct rawpmu_counter_set tsc = set_of(RAWPMU_FREE_TSC, FREE_RUNNING);
	struct rawpmu_counter_set energy = set_of(RAWPMU_FREE_ENERGY_PKG, FREE_RUNNING);
	struct rawpmu *pmu = rawpmu_open();
	uint64_t began = read_tsc(), ticks;

	expect_cause(rawpmu_count_threads(pmu, &energy, 0), EINVAL, "whole CPUs");
	expect_cause(rawpmu_count_threads(pmu, &tsc, RAWPMU_COUNT_RDPMC), EINVAL, "RDPMC");
	must(rawpmu_count_threads(pmu, &tsc, 0));
	must(rawpmu_attach(pmu, 0, 0));
	assert_int_equal(read_number("/proc/sys/kernel/nmi_watchdog"), 1);
	spin(LOOPS);
	ticks = first_count(pmu, 0);
	require(ticks && ticks < read_tsc() - began, "%lu ticks", ticks);
	rawpmu_close(pmu);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(only_the_selected_set_counts),
		isolated_test(a_refused_set_changes_nothing),
		isolated_test(a_cgroup_counts_from_each_move),
		isolated_test(aperf_follows_its_thread),
		isolated_test(free_running_counters_take_no_claim),
	};

	return run_cases(cases, argc, argv);
}
