// SPDX-License-Identifier: GPL-2.0
/* A reader that stalls loses nothing, and those who wait for it are not stuck. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tracing.h"

#define THREADS_MAX	500
#define RING_SCALE	(IS_POWER ? 16 : 1)	/* a ring has at least a page */
#define CALLS		(200 * RING_SCALE)	/* far more than the smallest ring holds */
#define CGROUP		"/sys/fs/cgroup/lossless"

static struct {
	atomic_int tid[THREADS_MAX], begun[THREADS_MAX];
	atomic_int ready, go;
} *shared;

static int nr_threads = 1, nr_calls = CALLS;
static int received[THREADS_MAX];
static pthread_barrier_t all_created;
static struct tracer tracer = { .config.ring_size = RAWPMU_MIN_RING_SIZE };

static void *make_calls(void *argument)
{
	long thread = (long)argument;

	if (nr_threads > 1)
		pthread_barrier_wait(&all_created);
	shared->tid[thread] = gettid();
	for (int call = 0; call < nr_calls; call++) {
		shared->begun[thread]++;
		hop_syscall(SYS_getppid, thread, call, 0);
	}
	return NULL;
}

static void run_threads(void)
{
	pthread_t threads[THREADS_MAX] = {};
	pthread_attr_t small_stack;

	pthread_attr_init(&small_stack);
	pthread_attr_setstacksize(&small_stack, 65536);
	pthread_barrier_init(&all_created, NULL, nr_threads);
	for (long i = 1; i < nr_threads; i++)
		assert_int_equal(pthread_create(&threads[i], &small_stack, make_calls, (void *)i),
				 0);
	wait_until(shared->go);
	make_calls(NULL);
	for (int i = 1; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
}

static void start(unsigned int flags)
{
	if (!shared)
		shared = shared_memory(sizeof(*shared));
	tracer.config.flags = flags;
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
}

/* Returns when every thread waits for us. */
static pid_t stall_threads(void)
{
	pid_t pid = start_traced_child(&tracer, run_threads, 0);

	for (int i = 1; i < nr_threads; i++)
		expect_record(&tracer, RAWPMU_RECORD_FORK);
	shared->go = 1;
	for (int i = 0; i < nr_threads; i++) {
		wait_until(shared->begun[i] && is_asleep(shared->tid[i]));
		assert_true(shared->begun[i] < nr_calls);
	}
	return pid;
}

static void take_call(const struct rawpmu_record *record)
{
	uint64_t thread = record->syscall.args[0];

	assert_int_equal(record->type, RAWPMU_RECORD_ENTER);
	assert_in_range(thread, 0, nr_threads - 1);
	assert_int_equal(record->tid, shared->tid[thread]);
	assert_int_equal(record->syscall.args[1], received[thread]++);
	expect_syscall_hops(record);
}

static void take_all(int reason, int status)
{
	const struct rawpmu_record *record;
	int ends = 0;

	while ((record = next_record(&tracer))) {
		if (record->type == RAWPMU_RECORD_END) {
			expect_end(record, (pid_t)record->tid, reason, status);
			ends++;
		} else {
			take_call(record);
		}
	}
	assert_int_equal(ends, nr_threads);
	for (int i = 0; i < nr_threads; i++)
		assert_int_equal(received[i], shared->begun[i]);
}

static void use_many_threads(void)
{
	nr_threads = THREADS_MAX / RING_SCALE;
	nr_calls = 13 * RING_SCALE;	/* more than the ring and a slot hold, even of 16 branches */
}

static void one_thread_waits(void)
{
	pid_t pid;

	start(0);
	pid = stall_threads();
	take_all(RAWPMU_END_EXIT, 0);
	assert_int_equal(received[nr_threads - 1], nr_calls);
	expect_exit(pid, 0);
}

static void many_threads_wait(void)
{
	use_many_threads();
	one_thread_waits();
}

static void one_thread_is_killed_waiting(void)
{
	pid_t pid;

	start(0);
	pid = stall_threads();
	must(kill(pid, SIGKILL));
	expect_killed(pid, SIGKILL);
	take_all(RAWPMU_END_KILLED, SIGKILL);
}

static void many_threads_are_killed_waiting(void)
{
	use_many_threads();
	one_thread_is_killed_waiting();
}

static void detach_ends_the_wait(void)
{
	pid_t pid;
	int begun;

	start(0);
	pid = stall_threads();
	begun = shared->begun[0];
	succeeds(rawpmu_detach(tracer.pmu));
	expect_exit(pid, 0);
	shared->begun[0] = begun;
	take_all(RAWPMU_END_DETACHED, 0);
}

static void a_waiting_thread_can_be_frozen(void)
{
	pid_t pid;

	if (access("/sys/power/pm_test", W_OK))
		skip_because("this kernel has no suspend test");
	start(0);
	pid = stall_threads();
	write_text("/sys/power/pm_test", "freezer");
	write_text("/sys/power/state", "freeze");
	write_text("/sys/power/pm_test", "none");
	take_all(RAWPMU_END_EXIT, 0);
	expect_exit(pid, 0);
}

static bool cgroup_is_frozen(void)
{
	FILE *events = fopen(CGROUP "/cgroup.events", "re");
	int frozen;

	assert_non_null(events);
	assert_int_equal(fscanf(events, "populated %*d frozen %d", &frozen), 1);
	fclose(events);
	return frozen;
}

/* The reader may be frozen first. Each thaw lets the thread make one more call. */
static void a_waiting_threads_cgroup_freezes(void)
{
	char text[16];
	pid_t pid;

	start(0);
	pid = stall_threads();
	must(mkdir(CGROUP, 0700));
	snprintf(text, sizeof(text), "%d", pid);
	write_text(CGROUP "/cgroup.procs", text);
	for (int i = 0; i < 5; i++) {
		int begun = shared->begun[0];

		write_text(CGROUP "/cgroup.freeze", "1");
		wait_until(cgroup_is_frozen());
		write_text(CGROUP "/cgroup.freeze", "0");
		wait_until(shared->begun[0] == begun + 1 && is_asleep(pid));
	}
	take_all(RAWPMU_END_EXIT, 0);
	assert_int_equal(received[0], CALLS);
	expect_exit(pid, 0);
	must(rmdir(CGROUP));
}

static void trace_a_sleeper_and_run(void)
{
	struct tracer inner = {};

	start_tracer(&inner);
	succeeds(rawpmu_attach(inner.pmu, start_child(sleep_after_hops), 0));
	run_threads();
}

/* Its own threads may be waiting for it, and ours among them. So it gets further, but not far. */
static void a_tracer_gets_spare_slots(void)
{
	/* As many as fill the ring, even with 16 branches, and one slot. */
	const int ordinary_calls = RAWPMU_MIN_RING_SIZE / (112 + 16 * 16) + 1;
	pid_t pid;

	start(0);
	pid = start_traced_child(&tracer, trace_a_sleeper_and_run, RAWPMU_ATTACH_NO_FOLLOW);
	expect_record(&tracer, RAWPMU_RECORD_FORK);
	shared->go = 1;
	wait_until(shared->begun[0] && task_state(pid) == 'S');
	assert_in_range(shared->begun[0], ordinary_calls + 20, CALLS - 1);
	take_all(RAWPMU_END_EXIT, 0);
	assert_int_equal(received[0], CALLS);
}

static void wait_for_full_ring(void)
{
	shared->ready++;
	while (shared->go != 2)
		usleep(10000);
}

static void block(void)
{
	wait_for_full_ring();
	sleep_after_hops();
}

static void leave(void)
{
	wait_for_full_ring();
	hop_syscall(SYS_exit_group, 7, 0, 0);
}

static void records_of_the_blocked_and_the_dead_arrive(void)
{
	bool blocked = false, left = false, ended = false;
	pid_t blocker, leaver;

	choose_entries(&tracer, SYS_pause);
	choose_entries(&tracer, SYS_exit_group);
	start(0);
	blocker = start_traced_child(&tracer, block, 0);
	leaver = start_traced_child(&tracer, leave, 0);
	wait_until(shared->ready == 2);
	stall_threads();
	shared->go = 2;
	wait_until(is_in_syscall(blocker, SYS_pause));
	expect_exit(leaver, 7);

	while (!blocked || !ended) {
		const struct rawpmu_record *record = next_record(&tracer);

		assert_non_null(record);
		if (record->tid == (uint32_t)blocker) {
			assert_int_equal(record->syscall.nr, SYS_pause);
			expect_syscall_hops(record);
			blocked = true;
		} else if (record->tid == (uint32_t)leaver && !left) {
			assert_int_equal(record->syscall.nr, SYS_exit_group);
			expect_syscall_hops(record);
			left = true;
		} else if (record->tid == (uint32_t)leaver) {
			expect_end(record, leaver, RAWPMU_END_EXIT, 7);
			expect_syscall_hops(record);
			ended = true;
		}
	}
	assert_true(is_in_syscall(blocker, SYS_pause));
}

static void ignore(int signo)
{
}

/* The signal is pending by the time that the parent leaves its syscall. */
static void fork_into_a_signal(void)
{
	signal(SIGUSR1, ignore);
	wait_for_full_ring();
	if (!hop_syscall(SYS_clone, CLONE_VFORK, 0, 0)) {
		kill(getppid(), SIGUSR1);
		shared->ready++;
	}
	_exit(0);
}

static void the_most_records_between_two_waits_arrive(void)
{
	static const int types[] = {
		RAWPMU_RECORD_ENTER, RAWPMU_RECORD_FORK, RAWPMU_RECORD_EXIT, RAWPMU_RECORD_SIGNAL
	};
	pid_t pid;

	shared = shared_memory(sizeof(*shared));
	succeeds(rawpmu_choose_syscall(&tracer.config, RAWPMU_ABI_NATIVE, SYS_getppid));
	succeeds(rawpmu_choose_syscall(&tracer.config, RAWPMU_ABI_NATIVE, SYS_clone));
	start_tracer(&tracer);
	pid = start_traced_child(&tracer, fork_into_a_signal, RAWPMU_ATTACH_NO_FOLLOW);
	wait_until(shared->ready == 1);
	stall_threads();
	shared->go = 2;
	/* It is in state D until its child has gone. */
	wait_until(shared->ready == 2 && task_state(pid) == 'I');

	for (size_t i = 0; i < ARRAY_SIZE(types);) {
		const struct rawpmu_record *record = next_record(&tracer);

		assert_non_null(record);
		assert_int_not_equal(record->type, RAWPMU_RECORD_LOST);
		if (record->tid != (uint32_t)pid)
			continue;
		assert_int_equal(record->type, types[i++]);
		expect_syscall_hops(record);
	}
}

/* Every call is either there or counted, at its place. Returns how many were lost. */
static uint64_t take_calls_and_losses(void)
{
	const struct rawpmu_record *record;
	uint64_t lost = 0;
	int ends = 0;

	while ((record = next_record(&tracer))) {
		if (record->type == RAWPMU_RECORD_LOST) {
			lost += record->lost.count;
			received[0] += (int)record->lost.count;
		} else if (record->type == RAWPMU_RECORD_END) {
			ends++;
		} else {
			take_call(record);
		}
	}
	assert_int_equal(received[0] + ends, nr_calls + 1);
	return lost;
}

static void dropping_counts_each_loss(void)
{
	start(RAWPMU_TRACE_DROP);
	shared->go = 1;
	expect_exit(start_traced_child(&tracer, run_threads, 0), 0);
	assert_true(take_calls_and_losses() > CALLS / 2);
}

static void the_opener_never_waits(void)
{
	start(0);
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	make_calls(NULL);
	succeeds(rawpmu_detach(tracer.pmu));
	take_calls_and_losses();
}

static void nothing_waits_without_a_ring(void)
{
	tracer.config.ring_size = 0;
	start(RAWPMU_TRACE_NO_RING);
	shared->go = 1;
	expect_exit(start_traced_child(&tracer, run_threads, 0), 0);
}

static void stall_and_leave_an_heir(void)
{
	start(0);
	stall_threads();
	start_child(sleep_after_hops);
}

static void waiting_ends_with_the_opener(void)
{
	shared = shared_memory(sizeof(*shared));
	expect_exit(start_child(stall_and_leave_an_heir), 0);
	wait_until(shared->begun[0] == CALLS);
}

static bool ring_is_mapped(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	bool found = false;
	char line[512];

	assert_non_null(maps);
	while (fgets(line, sizeof(line), maps))
		found |= !!strstr(line, RAWPMU_DEVICE);
	fclose(maps);
	return found;
}

static void expect_no_ring(void)
{
	assert_false(ring_is_mapped());
}

static void the_ring_is_not_copied_at_fork(void)
{
	start(0);
	assert_true(ring_is_mapped());
	expect_exit(start_child(expect_no_ring), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(one_thread_waits),
		isolated_test(many_threads_wait),
		isolated_test(one_thread_is_killed_waiting),
		isolated_test(many_threads_are_killed_waiting),
		isolated_test(detach_ends_the_wait),
		isolated_test(a_waiting_thread_can_be_frozen),
		isolated_test(a_waiting_threads_cgroup_freezes),
		isolated_test(a_tracer_gets_spare_slots),
		isolated_test(records_of_the_blocked_and_the_dead_arrive),
		isolated_test(the_most_records_between_two_waits_arrive),
		isolated_test(dropping_counts_each_loss),
		isolated_test(the_opener_never_waits),
		isolated_test(nothing_waits_without_a_ring),
		isolated_test(waiting_ends_with_the_opener),
		isolated_test(the_ring_is_not_copied_at_fork),
	};

	return run_cases(cases, argc, argv);
}
