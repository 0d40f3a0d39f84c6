// SPDX-License-Identifier: GPL-2.0
/* Starting, attaching, detaching and reading, and what is refused. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "stepping.h"

#define WORKERS	3
#define MARKS	1500

static struct {
	atomic_long rounds[WORKERS];
	atomic_int next_worker;
	atomic_bool finish;
	cpu_set_t cpus;
} *shared;

/* Checks at the end that nothing of the tracer's has stayed behind. */
static void *work(void *unused)
{
	atomic_long *rounds = &shared->rounds[shared->next_worker++];
	cpu_set_t cpus;
	sigset_t mask;

	while (!shared->finish)
		++*rounds;
	must(sched_getaffinity(0, sizeof(cpus), &cpus));
	assert_true(CPU_EQUAL(&cpus, &shared->cpus));
	must(sigprocmask(SIG_BLOCK, NULL, &mask));
	assert_true(sigismember(&mask, SIGTRAP));
	return unused;
}

static void run_workers(void)
{
	pthread_t threads[WORKERS];
	sigset_t all;

	sigfillset(&all);
	must(sigprocmask(SIG_BLOCK, &all, NULL));
	for (int i = 0; i < WORKERS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, work, NULL), 0);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
}

static void await_progress(long rounds)
{
	for (int i = 0; i < WORKERS; i++) {
		long before = shared->rounds[i];

		wait_until(shared->rounds[i] > before + rounds);
	}
}

static pid_t start_workers(void)
{
	pid_t pid;

	shared = shared_memory(sizeof(*shared));
	must(sched_getaffinity(0, sizeof(shared->cpus), &shared->cpus));
	pid = start_attachable_child(run_workers);
	await_progress(0);
	return pid;
}

static void finish_workers(pid_t pid)
{
	/* More than stepping would get through. */
	await_progress(5000000);
	shared->finish = true;
	expect_exit(pid, 0);
}

static void attach_to(pid_t pid)
{
	open_stepper();
	succeeds(rawpmu_step_attach(stepper, pid));
	await_progress(50);
}

static void detaching_leaves_every_thread_running(void)
{
	pid_t pid = start_workers();

	choose_marks();
	for (int i = 0; i < 10; i++) {
		attach_to(pid);
		succeeds(rawpmu_step_detach(stepper));
		for (int thread = 0; thread <= WORKERS; thread++)
			assert_int_equal(expect_stepped(RAWPMU_RECORD_END)->end.reason,
					 RAWPMU_END_DETACHED);
		assert_null(next_stepped());
	}
	finish_workers(pid);
}

static void a_stopped_process_stays_stopped(void)
{
	pid_t pid = start_workers();

	attach_to(pid);
	must(kill(pid, SIGSTOP));
	must(waitpid(pid, NULL, WUNTRACED));
	rawpmu_step_close(stepper);
	wait_until(task_state(pid) == 'T');
	must(kill(pid, SIGCONT));
	finish_workers(pid);
}

static pid_t victim;

static void attach_and_die(void)
{
	setpgid(0, 0);
	attach_to(victim);
	kill(0, SIGKILL);
}

static void a_killed_caller_leaves_the_program_running(void)
{
	victim = start_workers();
	expect_killed(start_child(attach_and_die), SIGKILL);
	finish_workers(victim);
}

static void *do_nothing(void *unused)
{
	return unused;
}

static void *beget(void *unused)
{
	pthread_t next;

	pthread_detach(pthread_self());
	if (shared->finish) {
		hop_syscall(SYS_mark, 0, 0, 0);
		_exit(0);
	}
	assert_int_equal(pthread_create(&next, NULL, do_nothing, NULL), 0);
	pthread_join(next, NULL);
	assert_int_equal(pthread_create(&next, NULL, beget, NULL), 0);
	return unused;
}

static void start_dynasty(void)
{
	beget(NULL);
	pause();
}

static void threads_being_created_are_attached(void)
{
	choose_marks();
	for (int i = 0; i < 10; i++) {
		pid_t pid;

		shared = shared_memory(sizeof(*shared));
		pid = start_attachable_child(start_dynasty);
		open_stepper();
		succeeds(rawpmu_step_attach(stepper, pid));
		skip_to_stepped(RAWPMU_RECORD_FORK);
		shared->finish = true;
		expect_stepped_hops(skip_to_stepped(RAWPMU_RECORD_ENTER), 0, hop_syscall_at);
		finish_stepping(pid);
	}
}

static void mark_often(void)
{
	for (int i = 0; i < MARKS; i++)
		syscall(SYS_mark);
}

static void a_slow_reader_loses_nothing(void)
{
	pid_t pid;

	choose_marks();
	pid = start_stepped_child(mark_often);
	usleep(300000);
	for (int i = 0; i < MARKS; i++)
		expect_stepped(RAWPMU_RECORD_ENTER);
	expect_end(expect_stepped(RAWPMU_RECORD_END), pid, RAWPMU_END_EXIT, 0);
}

static void dropped_records_are_counted(void)
{
	const struct rawpmu_record *record;
	uint64_t kept = 0, lost = 0;

	choose_marks();
	stepper_config.flags |= RAWPMU_TRACE_DROP;
	expect_exit(start_stepped_child(mark_often), 0);
	while ((record = next_stepped())) {
		if (record->type == RAWPMU_RECORD_LOST)
			lost += record->lost.count;
		else
			kept++;
	}
	assert_true(lost);
	assert_int_equal(kept + lost, MARKS + 1);
}

static void sleep_for_ever(void)
{
	pause();
}

static void wake(int signo)
{
}

static void reading_times_out_and_is_interrupted(void)
{
	const struct rawpmu_record *record;

	choose_marks();
	start_stepped_child(sleep_for_ever);
	refused(rawpmu_step_read(stepper, &record, 10), EAGAIN);
	signal(SIGALRM, wake);
	ualarm(10000, 10000);
	refused(rawpmu_step_read(stepper, &record, PATIENCE_SECONDS * 500), EINTR);
}

static int fail_to_prepare(void *unused)
{
	errno = EDOM;
	return -1;
}

static void a_command_that_cannot_start_says_why(void)
{
	char *missing[2] = { "/nonexistent/command" }, *present[2] = { "true" };

	open_stepper();
	assert_int_equal(rawpmu_step_spawn(stepper, missing, NULL, NULL), RAWPMU_EXEC_FAILED);
	assert_int_equal(errno, ENOENT);
	assert_null(next_stepped());
	refused(rawpmu_step_spawn(stepper, present, fail_to_prepare, NULL), EDOM);
	assert_null(next_stepped());

	succeeds(rawpmu_step_spawn(stepper, present, NULL, NULL));
	assert_non_null(next_stepped());
	refused(rawpmu_step_spawn(stepper, present, NULL, NULL), EINVAL);
}

static void attaching_is_refused_with_a_cause(void)
{
	pid_t pid = start_attachable_child(sleep_for_ever);

	open_stepper();
	refused(rawpmu_step_attach(stepper, getpid()), EINVAL);
	refused(rawpmu_step_attach(stepper, INT32_MAX), ESRCH);
	must(ptrace(PTRACE_SEIZE, pid, NULL, NULL));
	refused(rawpmu_step_attach(stepper, pid), EBUSY);
	succeeds(rawpmu_step_attach(stepper, start_attachable_child(sleep_for_ever)));
}

static void expect_refused(struct rawpmu_trace_config config, int error, const char *word)
{
	config.size = sizeof(config);
	assert_null(rawpmu_step_open(&config));
	assert_int_equal(errno, error);
	require(strstr(rawpmu_error(), word), "\"%s\" lacks \"%s\"", rawpmu_error(), word);
}

#define CONFIG(...) ((struct rawpmu_trace_config){ __VA_ARGS__ })

static void what_needs_hardware_is_refused_by_name(void)
{
	expect_refused(CONFIG(.filter = RAWPMU_BRANCH_KERNEL), EOPNOTSUPP, "kernel");
	expect_refused(CONFIG(.flags = RAWPMU_TRACE_TIMING), EOPNOTSUPP, "timing");
	expect_refused(CONFIG(.flags = RAWPMU_TRACE_EXCLUSIVE), EOPNOTSUPP, "exclusive");
	expect_refused(CONFIG(.flags = RAWPMU_TRACE_NO_RING), EOPNOTSUPP, "snapshots");
	expect_refused(CONFIG(.depth = RAWPMU_MAX_DEPTH + 1), EINVAL, "depth");
	expect_refused(CONFIG(.filter = RAWPMU_BRANCH_CALL_STACK | RAWPMU_BRANCH_COND), EINVAL,
		       "call_stack");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(detaching_leaves_every_thread_running),
		isolated_test(a_stopped_process_stays_stopped),
		isolated_test(a_killed_caller_leaves_the_program_running),
		isolated_test(threads_being_created_are_attached),
		isolated_test(a_slow_reader_loses_nothing),
		isolated_test(dropped_records_are_counted),
		isolated_test(reading_times_out_and_is_interrupted),
		isolated_test(a_command_that_cannot_start_says_why),
		isolated_test(attaching_is_refused_with_a_cause),
		isolated_test(what_needs_hardware_is_refused_by_name),
	};

	return run_cases(cases, argc, argv);
}
