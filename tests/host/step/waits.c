// SPDX-License-Identifier: GPL-2.0
/* Calls that Linux never restarts fail with EINTR only when they would without stepping. */
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#include "stepping.h"

#define TIMEOUT_MS	100
#define ROUNDS		50

static int channel[2];

/* The timeout's register is the program's, and must come back as it was. */
static long wait_in_epoll(long timeout_ms)
{
	struct epoll_event event = { .events = EPOLLIN };
	long epoll = epoll_create1(0), result = SYS_epoll_wait, after;

	must(epoll_ctl((int)epoll, EPOLL_CTL_ADD, channel[0], &event));
	__asm__ __volatile__("mov %5, %%r10; syscall; mov %%r10, %1"
			     : "+a"(result), "=r"(after)
			     : "D"(epoll), "S"(&event), "d"(1), "r"(timeout_ms)
			     : "rcx", "r10", "r11", "memory");
	assert_int_equal(after, timeout_ms);
	return result;
}

static void wait_for_a_byte(void)
{
	assert_int_equal(wait_in_epoll(PATIENCE_SECONDS * 1000L), 1);
}

static void attaching_and_detaching_interrupt_nothing(void)
{
	pid_t pid;

	must(pipe(channel));
	pid = start_attachable_child(wait_for_a_byte);
	wait_until(is_in_syscall(pid, SYS_epoll_wait));
	open_stepper();
	succeeds(rawpmu_step_attach(stepper, pid));
	assert_int_equal(expect_stepped(RAWPMU_RECORD_ENTER)->syscall.nr, SYS_epoll_wait);
	wait_until(is_asleep(pid));
	succeeds(rawpmu_step_detach(stepper));
	expect_stepped(RAWPMU_RECORD_END);
	wait_until(is_asleep(pid));
	must(write(channel[1], "", 1));
	expect_exit(pid, 0);
}

static int64_t now_ms(void)
{
	struct timespec now;

	must(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now));
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void start_timer(void (*action)(int))
{
	signal(SIGALRM, action);
	must(setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 20000 }, { 0, 20000 } }, NULL));
}

/* A wait that started afresh at each signal would never end. */
static void time_out_among_ignored_signals(void)
{
	const struct timespec timeout = { .tv_nsec = TIMEOUT_MS * 1000000L };
	int64_t start = now_ms();
	sigset_t none;

	start_timer(SIG_IGN);
	assert_int_equal(wait_in_epoll(TIMEOUT_MS), 0);
	sigemptyset(&none);
	assert_int_equal(sigtimedwait(&none, NULL, &timeout), -1);
	assert_int_equal(errno, EAGAIN);
	assert_true(now_ms() - start >= 2L * TIMEOUT_MS);
}

static void an_ignored_signal_changes_no_timeout(void)
{
	must(pipe(channel));
	expect_undisturbed(time_out_among_ignored_signals);
}

static void wake(int signo)
{
}

static void be_interrupted(void)
{
	start_timer(wake);
	assert_int_equal(wait_in_epoll(-1), -EINTR);
}

static void a_handler_still_interrupts(void)
{
	must(pipe(channel));
	expect_undisturbed(be_interrupted);
}

static void wait_to_be_stopped(void)
{
	assert_int_equal(wait_in_epoll(-1), -EINTR);
}

/* signal(7) has this among the calls that fail after a stop. */
static void a_stop_still_interrupts(void)
{
	pid_t pid;

	must(pipe(channel));
	pid = start_stepped_child(wait_to_be_stopped);
	wait_until(is_in_syscall(pid, SYS_epoll_wait) && is_asleep(pid));
	must(kill(pid, SIGSTOP));
	must(waitpid(pid, NULL, WUNTRACED));
	must(kill(pid, SIGCONT));
	finish_stepping(pid);
}

/* Each signal wakes the first thread, but that is the last to run, so this one takes it. */
static void *send_and_take(void *unused)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	for (int i = 0; i < ROUNDS; i++) {
		usleep(2000);
		must(kill(getpid(), SIGWINCH));
		pthread_sigmask(i % 2 ? SIG_UNBLOCK : SIG_BLOCK, &set, NULL);
		usleep(2000);
		must(write(channel[1], "", 1));
	}
	return unused;
}

static void wait_beside_a_sender(void)
{
	pthread_t thread;
	char byte;

	assert_int_equal(pthread_create(&thread, NULL, send_and_take, NULL), 0);
	must(sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}));
	for (int i = 0; i < ROUNDS; i++) {
		wait_for_a_byte();
		must(read(channel[0], &byte, 1));
	}
}

static void an_ignored_signal_that_another_thread_takes_interrupts_nothing(void)
{
	must(pipe(channel));
	pin_to_cpu(sched_getcpu());
	choose_marks();
	expect_undisturbed(wait_beside_a_sender);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(attaching_and_detaching_interrupt_nothing),
		isolated_test(an_ignored_signal_changes_no_timeout),
		isolated_test(a_handler_still_interrupts),
		isolated_test(a_stop_still_interrupts),
		isolated_test(an_ignored_signal_that_another_thread_takes_interrupts_nothing),
	};

	return run_cases(cases, argc, argv);
}
