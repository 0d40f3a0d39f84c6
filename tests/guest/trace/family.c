// SPDX-License-Identifier: GPL-2.0
/* Children, threads, exec, attaching and detaching. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "tracing.h"

#define SPAWNERS	4
#define SPAWNED_MAX	100	/* by each */

static struct tracer tracer;

static void fork_after_hops(void)
{
	pid_t child = (pid_t)hop_syscall(SYS_fork, 0, 0, 0);

	if (!child)
		hop_syscall(SYS_exit_group, 3, 0, 0);
	expect_exit(child, 3);
}

static void a_child_starts_with_its_creators_history(void)
{
	const struct rawpmu_record *record;
	pid_t parent, child;

	start_tracer(&tracer);
	parent = start_traced_child(&tracer, fork_after_hops, 0);
	record = skip_to_record(&tracer, RAWPMU_RECORD_FORK);
	assert_int_equal(record->tid, parent);
	assert_int_equal(record->fork.flags, 0);
	expect_syscall_hops(record);
	child = (pid_t)record->fork.child;

	do {
		record = skip_to_record(&tracer, RAWPMU_RECORD_EXIT);
	} while (record->tid != (uint32_t)child);
	assert_int_equal(record->pid, child);
	assert_int_equal(record->syscall.nr, SYS_fork);
	assert_int_equal(record->syscall.ret, 0);
	assert_int_equal(record->ip, (uintptr_t)after_hop_syscall);
	expect_syscall_hops(record);

	expect_end(skip_to_record(&tracer, RAWPMU_RECORD_END), child, RAWPMU_END_EXIT, 3);
	expect_end(skip_to_record(&tracer, RAWPMU_RECORD_END), parent, RAWPMU_END_EXIT, 0);
	assert_null(next_record(&tracer));
}

static void children_can_be_left_out(void)
{
	const struct rawpmu_record *record;
	int forks = 0;
	pid_t parent;

	start_tracer(&tracer);
	parent = start_traced_child(&tracer, fork_after_hops, RAWPMU_ATTACH_NO_FOLLOW);
	while ((record = next_record(&tracer))) {
		assert_int_equal(record->tid, parent);
		if (record->type == RAWPMU_RECORD_FORK) {
			assert_int_equal(record->fork.flags, RAWPMU_FORK_UNTRACED);
			forks++;
		}
	}
	assert_int_equal(forks, 1);
}

static void *exec_small(void *unused)
{
	must(execl(built("tests/fixtures/known/small"), "small", NULL));
	return unused;
}

static void exec_in_a_thread(void)
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, exec_small, NULL), 0);
	pause();
}

static void exec_by_a_second_thread_clears_the_history(void)
{
	struct known_trace trace = { .run = known_expectation("small") };
	struct known_rules rules = {
		.stack = hardware_depth(), .wrong_path = is_amd(), .two_slots = IS_POWER
	};
	const struct rawpmu_record *record;
	uint32_t thread;

	start_tracer(&trace.tracer);
	trace.pid = start_traced_child(&trace.tracer, exec_in_a_thread, 0);
	record = skip_to_record(&trace.tracer, RAWPMU_RECORD_FORK);
	assert_int_equal(record->fork.flags, RAWPMU_FORK_THREAD);
	thread = record->fork.child;

	record = skip_to_record(&trace.tracer, RAWPMU_RECORD_EXEC);
	assert_int_equal(record->tid, trace.pid);
	assert_int_equal(record->exec.old_tid, thread);
	assert_string_equal(record->exec.comm, "small");
	assert_int_equal(record->nr_branches, 0);

	assert_true(known_start(&trace.verifier, trace.run, &rules));
	assert_true(known_verify(&trace.verifier, &(struct known_record){ .type = KNOWN_EXEC }));
	finish_known(&trace);
}

static void outlive_the_parent(void)
{
	pid_t parent = getpid();

	if (fork())
		return;
	wait_until(kill(parent, 0));
	hop_syscall(SYS_getppid, 0, 0, 0);
}

static void the_stream_ends_with_the_last_descendant(void)
{
	pid_t parent;

	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	parent = start_traced_child(&tracer, outlive_the_parent, 0);
	expect_record(&tracer, RAWPMU_RECORD_FORK);
	expect_end(expect_record(&tracer, RAWPMU_RECORD_END), parent, RAWPMU_END_EXIT, 0);
	expect_exit(parent, 0);
	expect_syscall_hops(expect_record(&tracer, RAWPMU_RECORD_ENTER));
	expect_record(&tracer, RAWPMU_RECORD_END);
	assert_null(next_record(&tracer));
}

static struct {
	atomic_int created, attached, released;
} *shared;

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static atomic_int chains_running = SPAWNERS, reported;

/* Each thread creates the next, so one that is missed takes its whole line with it. */
static void *chain(void *argument)
{
	/* Two more are created after the attach. */
	long left = shared->attached && (long)argument > 2 ? 2 : (long)argument - 1;
	pthread_attr_t small_stack;
	pthread_t next;

	pthread_attr_init(&small_stack);
	pthread_attr_setstacksize(&small_stack, 65536);
	shared->created++;
	if (left)
		assert_int_equal(pthread_create(&next, &small_stack, chain, (void *)left), 0);
	else
		chains_running--;
	pthread_rwlock_rdlock(&gate);
	hop_syscall(SYS_getppid, 0, 0, 0);
	reported++;
	return NULL;
}

static void create_threads(void)
{
	pthread_t thread;

	pthread_rwlock_wrlock(&gate);
	for (int i = 0; i < SPAWNERS; i++)
		assert_int_equal(pthread_create(&thread, NULL, chain, (void *)SPAWNED_MAX), 0);
	wait_until(shared->attached && !chains_running);
	pthread_rwlock_unlock(&gate);
	wait_until(reported == shared->created);
}

/* Returns how many threads were created after the attach. */
static int attach_during_creation(int after)
{
	struct tracer late = {};
	const struct rawpmu_record *record;
	int calls = 0, forks = 0, ends = 0;
	pid_t pid;

	shared = shared_memory(sizeof(*shared));
	choose_entries(&late, SYS_getppid);
	start_tracer(&late);
	pid = start_child(create_threads);
	while (shared->created < after)
		usleep(200);
	succeeds(rawpmu_attach(late.pmu, pid, RAWPMU_ATTACH_PROCESS));
	shared->attached = 1;

	while ((record = next_record(&late))) {
		assert_int_equal(record->pid, pid);
		forks += record->type == RAWPMU_RECORD_FORK;
		ends += record->type == RAWPMU_RECORD_END;
		if (record->type == RAWPMU_RECORD_ENTER) {
			expect_syscall_hops(record);
			calls++;
		}
	}
	assert_int_equal(calls, shared->created);
	assert_int_equal(ends, calls + 1);
	expect_exit(pid, 0);
	rawpmu_close(late.pmu);
	return forks;
}

static void attach_gets_threads_being_created(void)
{
	int raced = 0;

	/* The first attach is slow, as it installs the probes. */
	tracer.config.flags = RAWPMU_TRACE_NO_RING;
	start_tracer(&tracer);
	start_traced_child(&tracer, sleep_after_hops, 0);
	for (int round = 0; raced < 3; round++) {
		require(round < 12, "the attach hardly ever met a creation");
		raced += attach_during_creation(5 + 10 * (round % 4)) > 0;
	}
}

static void call_until_released(void)
{
	while (!shared->released) {
		hop_syscall(SYS_getppid, 0, 0, 0);
		usleep(2000);
	}
}

static void detach_leaves_it_running_and_free(void)
{
	struct tracer second = {};
	pid_t pid;

	shared = shared_memory(sizeof(*shared));
	choose_entries(&tracer, SYS_getppid);
	choose_entries(&second, SYS_getppid);
	start_tracer(&tracer);
	start_tracer(&second);
	pid = start_traced_child(&tracer, call_until_released, 0);
	expect_syscall_hops(expect_record(&tracer, RAWPMU_RECORD_ENTER));
	refused(rawpmu_attach(second.pmu, pid, 0), EBUSY);

	succeeds(rawpmu_detach(tracer.pmu));
	expect_end(skip_to_record(&tracer, RAWPMU_RECORD_END), pid, RAWPMU_END_DETACHED, 0);
	assert_null(next_record(&tracer));

	succeeds(rawpmu_attach(second.pmu, pid, 0));
	/* The attach may have come in the middle of the hops. */
	expect_record(&second, RAWPMU_RECORD_ENTER);
	expect_syscall_hops(expect_record(&second, RAWPMU_RECORD_ENTER));
	shared->released = 1;
	expect_exit(pid, 0);
}

static pid_t outsider;

static void trace_as_init(void)
{
	const struct rawpmu_record *record;

	assert_int_equal(getpid(), 1);
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	refused(rawpmu_attach(tracer.pmu, outsider, 0), ESRCH);
	assert_int_equal(start_traced_child(&tracer, fork_after_hops, 0), 2);
	record = expect_record(&tracer, RAWPMU_RECORD_FORK);
	assert_int_equal(record->pid, 2);
	assert_int_equal(record->tid, 2);
	assert_int_equal(record->fork.child, 3);
	expect_end(next_record(&tracer), 3, RAWPMU_END_EXIT, 3);
	expect_end(next_record(&tracer), 2, RAWPMU_END_EXIT, 0);
}

static void ids_inside_a_pid_namespace(void)
{
	outsider = getpid();
	must(unshare(CLONE_NEWPID));
	expect_exit(start_child(trace_as_init), 0);
}

static void do_nothing(void)
{
}

static void fork_into_a_namespace(void)
{
	must(unshare(CLONE_NEWPID));
	shared->created = start_child(do_nothing);
	expect_exit(shared->created, 0);
}

static void ids_from_outside_a_pid_namespace(void)
{
	shared = shared_memory(sizeof(*shared));
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	expect_exit(start_traced_child(&tracer, fork_into_a_namespace, 0), 0);
	assert_int_equal(expect_record(&tracer, RAWPMU_RECORD_FORK)->fork.child, shared->created);
	expect_end(next_record(&tracer), shared->created, RAWPMU_END_EXIT, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_child_starts_with_its_creators_history),
		isolated_test(children_can_be_left_out),
		isolated_test(exec_by_a_second_thread_clears_the_history),
		isolated_test(the_stream_ends_with_the_last_descendant),
		isolated_test(attach_gets_threads_being_created),
		isolated_test(detach_leaves_it_running_and_free),
		isolated_test(ids_inside_a_pid_namespace),
		isolated_test(ids_from_outside_a_pid_namespace),
	};

	return run_cases(cases, argc, argv);
}
