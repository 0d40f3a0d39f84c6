// SPDX-License-Identifier: GPL-2.0
/* An ignored SIGTRAP stays ignored, although each of the tracer's traps resets it. */
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "stepping.h"

static struct {
	atomic_long rounds;
	atomic_bool finish;
} *shared;
static int channel[2];

static void ignore_trap(void)
{
	struct sigaction action = { .sa_handler = SIG_IGN, .sa_flags = SA_RESTART };

	sigaddset(&action.sa_mask, SIGUSR1);
	must(sigaction(SIGTRAP, &action, NULL));
}

static void check_ignored(void)
{
	struct sigaction action;

	must(sigaction(SIGTRAP, NULL, &action));
	assert_ptr_equal(action.sa_handler, SIG_IGN);
	assert_true(action.sa_flags & SA_RESTART);
	assert_true(sigismember(&action.sa_mask, SIGUSR1));
	raise(SIGTRAP);
}

static void *spin(void *unused)
{
	while (!shared->finish)
		shared->rounds++;
	return unused;
}

static void read_back(void)
{
	ignore_trap();
	check_ignored();
	expect_exit(start_child(check_ignored), 0);
	assert_ptr_equal(signal(SIGTRAP, SIG_DFL), SIG_IGN);
	assert_ptr_equal(signal(SIGTRAP, SIG_DFL), SIG_DFL);
}

static void read_back_beside_a_thread(void)
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, spin, NULL), 0);
	read_back();
	shared->finish = true;
	pthread_join(thread, NULL);
}

static void it_reads_back_as_ignored(void)
{
	shared = shared_memory(sizeof(*shared));
	expect_undisturbed(read_back);
	assert_int_equal(finish_stepping(start_stepped_child(read_back_beside_a_thread)), 0);
}

/* ptrace never sees this child, so its action is the kernel's own. */
static void make_untraced_child(void)
{
	pid_t child;

	ignore_trap();
	child = (pid_t)syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0);
	if (!child) {
		check_ignored();
		_exit(0);
	}
	expect_exit(child, 0);
}

static void an_untraced_child_inherits_it(void)
{
	expect_undisturbed(make_untraced_child);
}

static void *sleep_in_read(void *unused)
{
	char byte;

	assert_int_equal(read(channel[0], &byte, 1), 1);
	return unused;
}

static void spin_and_sleep(void)
{
	pthread_t threads[2];

	ignore_trap();
	assert_int_equal(pthread_create(&threads[0], NULL, sleep_in_read, NULL), 0);
	assert_int_equal(pthread_create(&threads[1], NULL, spin, NULL), 0);
	while (!shared->finish)
		getuid();
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	check_ignored();
}

static void await_progress(void)
{
	long before = shared->rounds;

	wait_until(shared->rounds > before + 50);
}

static void it_outlasts_a_detach(void)
{
	pid_t pid;

	shared = shared_memory(sizeof(*shared));
	must(pipe(channel));
	pid = start_attachable_child(spin_and_sleep);
	await_progress();
	choose_marks();
	for (int i = 0; i < 10; i++) {
		open_stepper();
		succeeds(rawpmu_step_attach(stepper, pid));
		await_progress();
		if (i % 2) {
			must(kill(pid, SIGSTOP));
			must(waitpid(pid, NULL, WUNTRACED));
		}
		succeeds(rawpmu_step_detach(stepper));
		while (next_stepped())
			;
		if (i % 2)
			wait_until(task_state(pid) == 'T');
		must(kill(pid, SIGCONT));
		must(kill(pid, SIGTRAP));
	}
	shared->finish = true;
	must(write(channel[1], "", 1));
	expect_exit(pid, 0);
}

/* The code cache traps before each "loop". */
static void *trap_until_finished(void *unused)
{
	while (!shared->finish)
		__asm__ __volatile__("mov $1, %%ecx; loop ." ::: "rcx");
	return unused;
}

static void ignore_beside_threads(void)
{
	pthread_t threads[3];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, trap_until_finished, NULL), 0);
	for (int i = 0; i < 3000; i++)
		ignore_trap();
	shared->finish = true;
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

static void ignoring_it_discards_no_other_threads_trap(void)
{
	shared = shared_memory(sizeof(*shared));
	finish_stepping(start_stepped_child(ignore_beside_threads));
}

static void break_while_ignoring(void)
{
	ignore_trap();
	__asm__ __volatile__("int3");
}

static void a_breakpoint_still_kills(void)
{
	pid_t pid = start_stepped_child(break_while_ignoring);

	assert_int_equal(skip_to_stepped(RAWPMU_RECORD_SIGNAL)->signal.signo, SIGTRAP);
	expect_killed(pid, SIGTRAP);
}

static void forbid_sigaction(void)
{
	ignore_trap();
	must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	filter_syscall(SYS_rt_sigaction, SECCOMP_RET_KILL_PROCESS);
	raise(SIGTRAP);
}

static void a_seccomp_filter_sees_no_call_of_the_tracers(void)
{
	expect_undisturbed(forbid_sigaction);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(it_reads_back_as_ignored),
		isolated_test(an_untraced_child_inherits_it),
		isolated_test(it_outlasts_a_detach),
		isolated_test(ignoring_it_discards_no_other_threads_trap),
		isolated_test(a_breakpoint_still_kills),
		isolated_test(a_seccomp_filter_sees_no_call_of_the_tracers),
	};

	return run_cases(cases, argc, argv);
}
