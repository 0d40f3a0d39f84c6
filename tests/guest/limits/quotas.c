// SPDX-License-Identifier: GPL-2.0
/*
 * The limits of docs/security.md, as users with no privilege but the device meet
 * them. Each is filled and emptied $ROUNDS times, so that a lost refund shows.
 */
#include <linux/capability.h>
#include <linux/rawpmu_count.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "pmu-state.h"

/* From the document, not from the headers. */
#define USER_CONTEXTS	256
#define ALL_CONTEXTS	2048
#define USER_THREADS	8192
#define LARGEST_RING	(64 << 20)
#define LONGEST_BATCH	256
#define MOST_EVENTS	64

#define OTHER_UID	(TEST_UID + 1)
#define CROWD		64

static int rounds;

/* With root as the saved id, one process can take turns at being several users. */
static void act_as(uid_t uid)
{
	must(setresuid(0, 0, 0));
	must(setresuid(uid, uid, 0));
	if (uid)
		set_effective_caps(CAP(DAC_OVERRIDE));
	alarm(PATIENCE_SECONDS);
}

static void open_contexts(struct rawpmu **pmus, int count)
{
	while (count--)
		*pmus++ = open_context();
}

static void close_contexts(struct rawpmu **pmus, int count)
{
	while (count--)
		rawpmu_close(*pmus++);
}

static void expect_no_more_contexts(void)
{
	refused(rawpmu_open() ? 0 : -1, EUSERS);
	expect_cause("too many open contexts");
}

static void contexts_of_a_user(void)
{
	struct rawpmu *pmus[USER_CONTEXTS];

	for (int round = 0; round < rounds; round++) {
		act_as(TEST_UID);
		open_contexts(pmus, USER_CONTEXTS);
		expect_no_more_contexts();
		act_as(OTHER_UID);
		rawpmu_close(open_context());
		close_contexts(pmus, USER_CONTEXTS);
	}
}

static void open_under_another_id(void)
{
	must(unshare(CLONE_NEWUSER));
	raise(SIGSTOP);
	must(setresuid(1, 1, 0));
	set_effective_caps(CAP(DAC_OVERRIDE));
	expect_no_more_contexts();
}

/* As newuidmap would give it. Root is mapped as well, since it owns the device. */
static void a_subordinate_id_is_the_same_user(void)
{
	struct rawpmu *pmus[USER_CONTEXTS];
	char path[64];
	pid_t child;

	act_as(TEST_UID);
	open_contexts(pmus, USER_CONTEXTS);
	child = start_child(open_under_another_id);
	must(waitpid(child, NULL, WUNTRACED));
	act_as(0);
	snprintf(path, sizeof(path), "/proc/%d/uid_map", child);
	write_text(path, "0 0 1\n1 100000 1");
	snprintf(path, sizeof(path), "/proc/%d/gid_map", child);
	write_text(path, "0 0 1");
	must(kill(child, SIGCONT));
	expect_exit(child, 0);
}

static void contexts_of_the_machine(void)
{
	static struct rawpmu *pmus[ALL_CONTEXTS];

	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2 * ALL_CONTEXTS, 2 * ALL_CONTEXTS }));
	for (int i = 0; i < ALL_CONTEXTS; i += USER_CONTEXTS) {
		act_as(OTHER_UID + i);
		open_contexts(pmus + i, USER_CONTEXTS);
	}
	act_as(TEST_UID);
	expect_no_more_contexts();
	act_as(0);
	rawpmu_close(open_context());
	act_as(TEST_UID);
	rawpmu_close(pmus[0]);
	open_context();
}

static int ask_for_ring(struct rawpmu *pmu, uint32_t size)
{
	return rawpmu_trace(pmu, &(struct rawpmu_trace_config){
		.size = sizeof(struct rawpmu_trace_config), .ring_size = size
	});
}

/* A ring costs its size and one page. */
static void rings_count_as_locked_memory(void)
{
	const rlim_t ring = 64 << 10, limit = 2 * (ring + getpagesize());
	struct rawpmu *pmus[3];

	must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ limit, limit }));
	for (int round = 0; round < 2 * rounds; round++) {
		act_as(TEST_UID);
		open_contexts(pmus, 3);
		refused(ask_for_ring(pmus[0], LARGEST_RING), ENOMEM);
		succeeds(ask_for_ring(pmus[0], ring));
		succeeds(ask_for_ring(pmus[1], ring));
		refused(ask_for_ring(pmus[2], RAWPMU_MIN_RING_SIZE), ENOMEM);
		expect_cause("ulimit -l");
		act_as(OTHER_UID);
		succeeds(ask_for_ring(pmus[2], ring));
		close_contexts(pmus, 3);
	}
}

/* The arrays do not exist, so these errors show that nothing was read or set up. */
static void oversized_requests_are_refused_unread(void)
{
	struct rawpmu_count_config count = { .size = sizeof(count), .nr_counters = MOST_EVENTS };
	struct rawpmu *pmu = open_context();
	const uint32_t cpu = 0;

	refused(ask_for_ring(pmu, 2 * LARGEST_RING), EINVAL);
	refused(rawpmu_msr_batch(pmu, &cpu, 1, NULL, LONGEST_BATCH, NULL, 0), EFAULT);
	refused(rawpmu_msr_batch(pmu, &cpu, 1, NULL, LONGEST_BATCH + 1, NULL, 0), EINVAL);
	refused(rawpmu_msr_batch(pmu, &cpu, 1, NULL, UINT32_MAX, NULL, 0), EINVAL);
	refused(rawpmu_msr_batch(pmu, NULL, UINT32_MAX, NULL, 1, NULL, 0), EINVAL);
	refused(ioctl(pmu->fd, RAWPMU_IOC_COUNT, &count), EFAULT);
	count.nr_counters++;
	refused(ioctl(pmu->fd, RAWPMU_IOC_COUNT, &count), EINVAL);
}

/* It records no syscall, so each attach and detach makes one small record. */
static struct tracer hoarder;
static atomic_int *attaches;

static void *stand_by(void *unused)
{
	pause();
	return unused;
}

static void attach_until_refused(unsigned int flags, int threads)
{
	while (!rawpmu_attach(hoarder.pmu, 0, flags)) {
		succeeds(rawpmu_detach(hoarder.pmu));
		*attaches += threads;
		require(*attaches < USER_THREADS + 2 * CROWD, "there is no limit on threads");
	}
	assert_int_equal(errno, EUSERS);
	expect_cause("8192 threads");
}

static void hoard_ended_threads(void)
{
	pthread_t thread;

	for (int i = 1; i < CROWD; i++)
		assert_int_equal(pthread_create(&thread, NULL, stand_by, NULL), 0);
	attach_until_refused(RAWPMU_ATTACH_PROCESS, CROWD);
	attach_until_refused(0, 1);
}

static void do_nothing(void)
{
}

/* Of a caller that @tracer follows. */
static uint32_t flags_of_a_fork(struct tracer *tracer)
{
	expect_exit(start_child(do_nothing), 0);
	return skip_to_record(tracer, RAWPMU_RECORD_FORK)->fork.flags;
}

static void start_quiet_tracer(struct tracer *tracer, uint32_t ring_size)
{
	*tracer = (struct tracer){
		.config = { .flags = RAWPMU_TRACE_CHOSEN, .depth = 1, .ring_size = ring_size }
	};
	start_tracer(tracer);
}

static void fill_the_limit_on_threads(void)
{
	const size_t smallest = sizeof(struct rawpmu_record);
	const size_t largest = smallest + sizeof(struct rawpmu_branch);
	struct tracer second;

	*attaches = 0;
	start_quiet_tracer(&hoarder, RAWPMU_MIN_RING_SIZE);
	expect_exit(start_child(hoard_ended_threads), 0);
	assert_in_range(*attaches, USER_THREADS + RAWPMU_MIN_RING_SIZE / largest,
			USER_THREADS + RAWPMU_MIN_RING_SIZE / smallest);

	start_quiet_tracer(&second, 0);
	refused(rawpmu_attach(second.pmu, 0, 0), EUSERS);
	rawpmu_close(second.pmu);
	act_as(OTHER_UID);
	start_quiet_tracer(&second, 0);
	succeeds(rawpmu_attach(second.pmu, 0, 0));
	rawpmu_close(second.pmu);
	act_as(TEST_UID);
}

/* Polling moves waiting records into the room that reading has made. */
static void make_room_for_one_thread(struct tracer *tracer)
{
	struct pollfd ring = { .fd = hoarder.pmu->fd, .events = POLLIN };

	while (rawpmu_attach(tracer->pmu, 0, 0)) {
		assert_int_equal(errno, EUSERS);
		expect_record(&hoarder, RAWPMU_RECORD_END);
		must(poll(&ring, 1, 0));
	}
}

static void threads_of_a_user(void)
{
	struct tracer tracer;

	attaches = shared_memory(sizeof(*attaches));
	act_as(TEST_UID);
	/* It keeps the user's account open from round to round. */
	start_quiet_tracer(&tracer, 0);
	for (int round = 0; round < rounds; round++) {
		fill_the_limit_on_threads();
		make_room_for_one_thread(&tracer);
		assert_int_equal(flags_of_a_fork(&tracer),
				 RAWPMU_FORK_UNTRACED | RAWPMU_FORK_AT_LIMIT);

		while (next_record(&hoarder))
			;
		assert_int_equal(hoarder.next_seq, *attaches);
		assert_int_equal(flags_of_a_fork(&tracer), 0);
		succeeds(rawpmu_detach(tracer.pmu));
		rawpmu_close(hoarder.pmu);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(contexts_of_a_user),
		isolated_test(a_subordinate_id_is_the_same_user),
		isolated_test(contexts_of_the_machine),
		isolated_test(rings_count_as_locked_memory),
		isolated_test(oversized_requests_are_refused_unread),
		isolated_test(threads_of_a_user),
	};

	rounds = (int)strtol(getenv("ROUNDS") ?: "1", NULL, 10);
	require(rounds > 0, "$ROUNDS is no positive number");
	return run_cases(cases, argc, argv);
}
