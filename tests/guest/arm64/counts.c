// SPDX-License-Identifier: GPL-2.0
/* Counts of user-mode instructions are exact, and perf has the PMU back afterwards. */
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>

#include "counting.h"

#define LOOPS		20000000
#define FEW_LOOPS	1000
#define USER_ACCESS	"/proc/sys/kernel/perf_user_access"
#define PERF_USER_READS	2

static struct rawpmu_counter_set set;

static void known_programs(void)
{
	static const char *const names[] = { "small", "known", "spin" };

	set = instructions_and_fast();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_int_equal(count_known(&set, 0, names[i]).values[0],
				 known_expectation(names[i])->total.instructions);
}

/* The loop's two instructions, and a constant few for the reads. */
static __attribute__((noinline)) uint64_t count_spin(const struct rawpmu_reader *reader, uint64_t loops)
{
	uint64_t before = rawpmu_rdpmc(reader, 0);

	spin(loops);
	return (rawpmu_rdpmc(reader, 0) - before) & reader->mask;
}

static void expect_exact_spin(const struct rawpmu_reader *reader, uint64_t loops)
{
	uint64_t least;

	/* The first call binds the library's functions. */
	count_spin(reader, 1);
	least = count_spin(reader, 1);
	assert_int_equal(count_spin(reader, loops + 1) - least, 2 * loops);
}

static struct rawpmu_reader reader;
static pthread_barrier_t together;

static void *spin_and_check(void *loops)
{
	struct rusage before, after;

	pthread_barrier_wait(&together);
	must(getrusage(RUSAGE_THREAD, &before));
	expect_exact_spin(&reader, (uintptr_t)loops);
	must(getrusage(RUSAGE_THREAD, &after));
	require(after.ru_nivcsw - before.ru_nivcsw >= 3, "only %ld preemptions",
		after.ru_nivcsw - before.ru_nivcsw);
	return NULL;
}

static void two_threads_across_preemption(void)
{
	pthread_t threads[2];

	set = instructions_and_fast();
	succeeds(rawpmu_count_self(open_context(), &set, 0, &reader));
	pthread_barrier_init(&together, NULL, ARRAY_SIZE(threads));
	for (uintptr_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, spin_and_check, (void *)(LOOPS + 12345 * i)), 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

/* The counters have 32 bits. */
static void past_a_wrap(void)
{
	set = instructions_and_fast();
	succeeds(rawpmu_count_self(open_context(), &set, 0, &reader));
	expect_exact_spin(&reader, (1ULL << 31) + 1000);
}

static void a_whole_cpu(void)
{
	struct rawpmu *pmu = open_context();
	uint64_t before, counted;

	set = instructions_and_fast();
	succeeds(rawpmu_count_cpus(pmu, &set, 0, NULL, 0));
	before = read_counts(pmu, RAWPMU_SCOPE_ALL).values[0];
	run_known(NULL, "spin");
	counted = read_counts(pmu, RAWPMU_SCOPE_ALL).values[0] - before;
	/* The rest is this process's fork and wait. */
	assert_in_range(counted - known_expectation("spin")->total.instructions, 1, 100000);
}

static int open_perf_event(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE, .size = sizeof(attr), .config = PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_kernel = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	must(fd);
	return fd;
}

static __attribute__((noinline)) uint64_t perf_count_spin(int fd, uint64_t loops)
{
	uint64_t before, after;

	must(read(fd, &before, sizeof(before)));
	spin(loops);
	must(read(fd, &after, sizeof(after)));
	return after - before;
}

static void expect_perf_counts(int fd)
{
	perf_count_spin(fd, 1);
	assert_int_equal(perf_count_spin(fd, FEW_LOOPS + 1) - perf_count_spin(fd, 1), 2 * FEW_LOOPS);
}

/* Each start of a perf event takes user mode's access to the counters away. */
static void reads_go_on_when_perf_opens_an_event(void)
{
	struct rawpmu *pmu = open_context();
	int fd;

	set = instructions_and_fast();
	succeeds(rawpmu_count_self(pmu, &set, 0, &reader));
	fd = open_perf_event();
	usleep(20000);
	expect_exact_spin(&reader, FEW_LOOPS);
	read_counts(pmu, RAWPMU_SCOPE_SELF);
	assert_int_equal(perf_count_spin(fd, FEW_LOOPS), 0);
	rawpmu_close(pmu);
	usleep(20000);
	expect_perf_counts(fd);
}

static int forbid_user_access(void **state)
{
	write_text(USER_ACCESS, "0");
	return 0;
}

/* Even an event that waits makes perf zero our counters, if user mode may read it. */
static void a_counter_that_perf_zeroes_is_flagged(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE, .size = sizeof(attr), .config = PERF_COUNT_HW_INSTRUCTIONS,
		.config1 = PERF_USER_READS,
	};
	struct rawpmu *pmu = open_context();
	struct rawpmu_counts counts;

	write_text(USER_ACCESS, "1");
	set = instructions_and_fast();
	succeeds(rawpmu_count_cpus(pmu, &set, 0, NULL, 0));
	must(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
	usleep(20000);
	succeeds(rawpmu_count_read(pmu, RAWPMU_SCOPE_ALL, &counts));
	assert_int_equal(counts.disturbed, 1);
}

static int *is_counting;

static void count_until_killed(void)
{
	succeeds(rawpmu_count_cpus(open_context(), &set, 0, NULL, 0));
	hop_forever(is_counting);
}

static void perf_counts_again_after_sigkill(void)
{
	pid_t pid;
	int fd = open_perf_event();

	expect_perf_counts(fd);
	close(fd);
	set = instructions_and_fast();
	is_counting = shared_memory(sizeof(*is_counting));
	pid = start_child(count_until_killed);
	wait_until(*is_counting);
	must(kill(pid, SIGKILL));
	expect_killed(pid, SIGKILL);
	expect_perf_counts(open_perf_event());
}

static void refused_while_perf_counts(void)
{
	int fd = open_perf_event();

	set = instructions_and_fast();
	refused(rawpmu_count_threads(open_context(), &set, 0), EBUSY);
	expect_perf_counts(fd);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(known_programs),
		isolated_test(two_threads_across_preemption),
		isolated_test(past_a_wrap),
		isolated_test(a_whole_cpu),
		isolated_test(reads_go_on_when_perf_opens_an_event),
		isolated_test_teardown(a_counter_that_perf_zeroes_is_flagged, forbid_user_access),
		isolated_test(perf_counts_again_after_sigkill),
		isolated_test(refused_while_perf_counts),
	};

	return run_cases(cases, argc, argv);
}
