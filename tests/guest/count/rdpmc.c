// SPDX-License-Identifier: GPL-2.0
/* A bare RDPMC reads the calling thread's own count, and only where it is allowed. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "counting.h"

#define YIELD_INSTRUCTIONS	4
#define SPIN_LOOPS		1000

static struct rawpmu_counter_set set;
static struct rawpmu_reader reader;
static uint64_t rates[RAWPMU_MAX_COUNTS];
static pthread_barrier_t together;

static struct rawpmu *count_self(void)
{
	struct rawpmu *pmu = open_context();

	if (!set.nr_counts)
		set = instructions_and_fast();
	succeeds(rawpmu_count_self(pmu, &set, 0, &reader));
	return pmu;
}

/* A thread must find its counts on both CPUs, so a hybrid has its small cores' counters. */
static void take_every_counter(void)
{
	static const uint64_t fixed_rates[] = { 1, CYCLES_RATE, 5, 32, 4, 6, 9 };
	const uint64_t events[] = {
		INSTRUCTIONS, unlisted_event(1), cycles_event(), unlisted_event(2)
	};
	const uint64_t event_rates[] = { 1, UNLISTED_RATE, CYCLES_RATE, FAST_RATE };
	const struct core_facts *cores = counter_facts()->cores;

	for (int i = 0; i < __builtin_popcount(cores[0].general & cores[1].general); i++)
		rates[add_general(&set, events[i % 4])] = event_rates[i % 4];
	for (size_t i = 0; i < ARRAY_SIZE(fixed_rates); i++) {
		if (cores[0].fixed & cores[1].fixed & 1 << i)
			rates[add_event(&set, (i + 1) << 8, USER)] = fixed_rates[i];
	}
}

/* Each round is a spin, then a yield. */
static void work(uint64_t rounds)
{
	__asm__ __volatile__("1: mov %1, %%edx\n"
			     "2: dec %%edx; jnz 2b\n"
			     "mov %2, %%eax; syscall\n"
			     "dec %0; jnz 1b"
			     : "+r"(rounds) : "i"(SPIN_LOOPS), "i"(SYS_sched_yield)
			     : "rax", "rcx", "rdx", "r11", "cc");
}

static void read_around_work(uint64_t rounds, uint64_t *deltas)
{
	uint64_t before[RAWPMU_MAX_COUNTS], after[RAWPMU_MAX_COUNTS];
	unsigned int nr_counts = reader.nr_counts;

	pin_to_cpu(0);
	pthread_barrier_wait(&together);
	rawpmu_rdpmc_all(&reader, nr_counts, before);
	work(rounds);
	pin_to_cpu(1);
	work(rounds);
	pin_to_cpu(0);
	work(rounds);
	rawpmu_rdpmc_all(&reader, nr_counts, after);
	for (unsigned int i = 0; i < nr_counts; i++)
		deltas[i] = rawpmu_delta(&reader, before[i], after[i]);
}

static void check_own_counts(uint64_t rounds)
{
	void (*volatile measure)(uint64_t rounds, uint64_t *deltas) = read_around_work;
	uint64_t shortest[RAWPMU_MAX_COUNTS] = {}, longer[RAWPMU_MAX_COUNTS] = {};

	measure(1, shortest);
	measure(1 + rounds, longer);
	for (unsigned int i = 0; i < reader.nr_counts; i++)
		assert_int_equal(longer[i] - shortest[i],
				 3 * rounds * (1 + 2 * SPIN_LOOPS + YIELD_INSTRUCTIONS) * rates[i]);
}

/* The two threads can miss each other on both CPUs, so they go on until they have met. */
static void *check_across_switches(void *rounds)
{
	static atomic_int nr_switched;
	bool switched = false;
	struct rusage usage;

	for (int tries = 0; nr_switched < 2; tries++) {
		require(tries < 50, "the threads never took turns on a CPU");
		check_own_counts((uintptr_t)rounds);
		must(getrusage(RUSAGE_THREAD, &usage));
		if (!switched && usage.ru_nivcsw > 20L * (tries + 1)) {
			switched = true;
			nr_switched++;
		}
		pthread_barrier_wait(&together);
	}
	return NULL;
}

static void every_counter_in_two_threads(void)
{
	struct rawpmu *pmu;
	pthread_t other;

	take_every_counter();
	pmu = count_self();
	pthread_barrier_init(&together, NULL, 2);
	assert_int_equal(pthread_create(&other, NULL, check_across_switches, (void *)150), 0);
	check_across_switches((void *)200);
	pthread_join(other, NULL);
	read_counts(pmu, RAWPMU_SCOPE_ALL);

	add_general(&set, INSTRUCTIONS);
	refused(rawpmu_count_self(open_context(), &set, 0, &reader), ENOSPC);
}

static void rdpmc_agrees_with_the_total(void)
{
	struct rawpmu *pmu = count_self();
	uint64_t before, total;

	spin(100000);
	usleep(1000);
	before = rawpmu_rdpmc(&reader, 0);
	total = read_counts(pmu, RAWPMU_SCOPE_SELF).values[0];
	assert_true(before > 200000);
	assert_in_range(total, before, rawpmu_rdpmc(&reader, 0));
}

static void read_expecting_a_fault(void)
{
	signal(SIGSEGV, SIG_DFL);
	must(setrlimit(RLIMIT_CORE, &(struct rlimit){}));
	rawpmu_rdpmc(&reader, 0);
}

static void read_after_closing(void)
{
	struct rawpmu *pmu = count_self();

	rawpmu_rdpmc(&reader, 0);
	rawpmu_close(pmu);
	read_expecting_a_fault();
}

static void the_permission_ends_with_the_context(void)
{
	expect_killed(start_child(read_after_closing), SIGSEGV);
}

static atomic_int step;

/* It makes no syscall, so only an interrupt can give or take the permission. */
static void *read_at_each_step(void *has_read)
{
	pin_to_cpu(1);
	step = 1;
	while (step < 2)
		spin(1);
	rawpmu_rdpmc(&reader, 0);
	*(bool *)has_read = true;
	step = 3;
	while (step < 4)
		spin(1);
	rawpmu_rdpmc(&reader, 0);
	return NULL;
}

static bool *sibling_has_read;

static void attach_and_close_beside_a_sibling(void)
{
	struct rawpmu *pmu;
	pthread_t sibling;

	signal(SIGSEGV, SIG_DFL);
	must(setrlimit(RLIMIT_CORE, &(struct rlimit){}));
	pin_to_cpu(0);
	assert_int_equal(pthread_create(&sibling, NULL, read_at_each_step, sibling_has_read), 0);
	wait_until(step == 1);
	pmu = count_self();
	succeeds(rawpmu_attach(pmu, 0, RAWPMU_ATTACH_PROCESS));
	step = 2;
	wait_until(step == 3);
	rawpmu_close(pmu);
	step = 4;
	pthread_join(sibling, NULL);
}

static void a_running_thread_gains_and_loses_it(void)
{
	sibling_has_read = shared_memory(sizeof(*sibling_has_read));
	expect_killed(start_child(attach_and_close_beside_a_sibling), SIGSEGV);
	assert_true(*sibling_has_read);
}

static void read_after_detaching(void)
{
	struct rawpmu *pmu = count_self();

	rawpmu_rdpmc(&reader, 0);
	succeeds(rawpmu_detach(pmu));
	read_expecting_a_fault();
}

/* Unlike a close it does not sleep, so no change of address space clears the bit for us. */
static void a_detach_ends_it(void)
{
	for (int i = 0; i < 3; i++)
		expect_killed(start_child(read_after_detaching), SIGSEGV);
}

static void nothing(void *unused)
{
}

static void measure_then_read(void)
{
	struct rawpmu_measurement results[2];

	refused(rawpmu_measure(&reader, nothing, NULL, 1, results), EPERM);
	read_expecting_a_fault();
}

static void a_child_does_not_keep_it(void)
{
	pin_to_cpu(0);
	count_self();
	expect_killed(start_child(measure_then_read), SIGSEGV);
	rawpmu_rdpmc(&reader, 0);
}

static void exec_with_the_context_open(void)
{
	must(dup(count_self()->fd));
	must(execl("/proc/self/exe", "rdpmc", "--read", NULL));
}

static void an_exec_ends_it(void)
{
	expect_killed(start_child(exec_with_the_context_open), SIGSEGV);
}

/* Linux patches its text from another address space, and so recomputes CR4.PCE. */
static void it_outlasts_text_patching(void)
{
	count_self();
	for (int i = 0; i < 4; i++) {
		write_text("/sys/kernel/tracing/events/sched/sched_process_wait/enable",
			   i % 2 ? "0" : "1");
		rawpmu_rdpmc(&reader, 0);
	}
}

__attribute__((__naked__)) static void empty(void *unused)
{
	__asm__("ret");
}

__attribute__((__naked__)) static void hundred_nops(void *unused)
{
	__asm__(".rept 100; nop; .endr; ret");
}

/* Of every three calls, one is short and one is long. */
static void uneven(void *calls)
{
	spin(1 + 500 * ((*(unsigned int *)calls)++ % 3));
}

static void short_functions_measure_exactly(void)
{
	struct rawpmu_measurement results[3];
	unsigned int calls = 0;

	add_event(&set, INSTRUCTIONS, USER);
	add_event(&set, cycles_event(), USER);
	add_taken_branches(&set);
	count_self();

	succeeds(rawpmu_measure(&reader, empty, NULL, 101, results));
	for (int i = 0; i < 3; i++)
		assert_int_equal(results[i].minimum | results[i].median, 0);

	succeeds(rawpmu_measure(&reader, hundred_nops, NULL, 101, results));
	assert_int_equal(results[0].minimum, 100);
	assert_int_equal(results[0].median, 100);
	assert_int_equal(results[1].median, 100 * CYCLES_RATE);
	assert_int_equal(results[2].median, 0);

	succeeds(rawpmu_measure(&reader, uneven, &calls, 99, results));
	assert_int_equal(calls, 99);
	assert_int_equal(results[0].median - results[0].minimum, 2 * 500);
	refused(rawpmu_measure(&reader, empty, NULL, 0, results), EINVAL);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(every_counter_in_two_threads),
		isolated_test(rdpmc_agrees_with_the_total),
		isolated_test(the_permission_ends_with_the_context),
		isolated_test(a_running_thread_gains_and_loses_it),
		isolated_test(a_detach_ends_it),
		isolated_test(a_child_does_not_keep_it),
		isolated_test(an_exec_ends_it),
		isolated_test(it_outlasts_text_patching),
		isolated_test(short_functions_measure_exactly),
	};

	if (argc > 1 && !strcmp(argv[1], "--read")) {
		read_expecting_a_fault();
		return 0;
	}
	return run_cases(cases, argc, argv);
}
