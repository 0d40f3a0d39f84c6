// SPDX-License-Identifier: GPL-2.0
/* Signals get their records, and reach a stepped program as they would any other. */
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/wait.h>

#include "stepping.h"

#define UNMAPPED	0x4141414141UL
#define KERNEL_HALF	0xffff888000001000UL
#define ERESTARTSYS	512

static void (*crash)(uintptr_t to);
static uintptr_t target;
static atomic_int handled;
static int channel[2];

static void crash_now(void)
{
	crash(target);
}

static void expect_crash(void (*how)(uintptr_t), const char *from, uintptr_t to)
{
	const struct rawpmu_record *record;
	pid_t pid;

	crash = how;
	target = to;
	pid = start_stepped_child(crash_now);

	record = skip_to_stepped(RAWPMU_RECORD_SIGNAL);
	assert_int_equal(record->signal.signo, SIGSEGV);
	assert_int_equal(record->signal.code, SEGV_MAPERR);
	assert_int_equal(record->signal.addr, to);
	assert_int_equal(record->ip, to);
	expect_stepped_hops(record, 1, from);
	assert_int_equal(rawpmu_branches(record)[0].from, (uintptr_t)from);
	assert_int_equal(rawpmu_branches(record)[0].to, to);

	expect_end(expect_stepped(RAWPMU_RECORD_END), pid, RAWPMU_END_KILLED, SIGSEGV);
	expect_killed(pid, SIGSEGV);
}

static void a_crash_shows_the_bad_branch(void)
{
	const uintptr_t targets[] = { 0, UNMAPPED, KERNEL_HALF };

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		expect_crash(hop_jump, hop_jump_from, targets[i]);
		expect_crash(hop_return, hop_return_from, targets[i]);
	}
}

static void count(int signo)
{
	handled++;
}

/* A handler that marks before it takes any branch. */
static __attribute__((__naked__)) void mark_at_once(int signo)
{
	__asm__("mov %0, %%eax; syscall; ret" :: "i"(SYS_mark));
}

static void signal_oneself(void)
{
	signal(SIGUSR1, mark_at_once);
	signal(SIGUSR2, SIG_IGN);
	raise(SIGUSR2);
	raise(SIGCHLD);
	hop_syscall(SYS_kill, getpid(), SIGUSR1, 0);
	raise(SIGTERM);
}

static void only_handlers_and_cores_get_records(void)
{
	const struct rawpmu_record *record;
	pid_t pid;

	choose_marks();
	pid = start_stepped_child(signal_oneself);
	record = expect_stepped(RAWPMU_RECORD_SIGNAL);
	assert_int_equal(record->signal.signo, SIGUSR1);
	assert_int_equal(record->signal.code, SI_USER);
	assert_int_equal(record->signal.addr, 0);
	assert_int_equal(record->ip, (uintptr_t)after_hop_syscall);
	expect_stepped_hops(record, 0, hop_syscall_at);

	/* Entering a handler is no branch. */
	record = expect_stepped(RAWPMU_RECORD_ENTER);
	assert_int_equal(record->fresh, 0);
	expect_stepped_hops(record, 0, hop_syscall_at);
	expect_end(expect_stepped(RAWPMU_RECORD_END), pid, RAWPMU_END_KILLED, SIGTERM);
}

static void read_a_byte(void)
{
	char byte;

	signal(SIGUSR1, count);
	assert_int_equal(hop_syscall(SYS_read, channel[0], (long)&byte, 1), 1);
}

static pid_t start_reader(void)
{
	const struct rawpmu_record *record;
	pid_t pid;

	must(pipe(channel));
	pid = start_stepped_child(read_a_byte);
	do {
		record = skip_to_stepped(RAWPMU_RECORD_ENTER);
	} while (record->ip != (uintptr_t)after_hop_syscall);
	wait_until(is_asleep(pid));
	return pid;
}

static void finish_reader(pid_t pid)
{
	const struct rawpmu_record *record;

	do {
		record = skip_to_stepped(RAWPMU_RECORD_ENTER);
	} while (record->syscall.nr != SYS_read);
	assert_int_equal(record->ip, (uintptr_t)after_hop_syscall);
	assert_int_equal(record->fresh, 0);
	must(write(channel[1], "", 1));
	assert_int_equal(expect_stepped(RAWPMU_RECORD_EXIT)->syscall.ret, 1);
	assert_int_equal(finish_stepping(pid), 0);
}

static void a_restarted_syscall_is_entered_again(void)
{
	pid_t pid = start_reader();

	must(kill(pid, SIGUSR1));
	assert_int_equal(expect_stepped(RAWPMU_RECORD_EXIT)->syscall.ret, -ERESTARTSYS);
	expect_stepped_hops(expect_stepped(RAWPMU_RECORD_SIGNAL), 0, hop_syscall_at);
	finish_reader(pid);
}

static void an_ignored_signal_interrupts_nothing(void)
{
	const struct rawpmu_record *record;
	pid_t pid = start_reader();

	must(kill(pid, SIGWINCH));
	refused(rawpmu_step_read(stepper, &record, 100), EAGAIN);
	must(write(channel[1], "", 1));
	record = expect_stepped(RAWPMU_RECORD_EXIT);
	assert_int_equal(record->syscall.nr, SYS_read);
	assert_int_equal(record->syscall.ret, 1);
	assert_int_equal(finish_stepping(pid), 0);
}

/* The path from the syscall's exit leads back to where it starts. */
static void kill_in_a_loop(void)
{
	__asm__ __volatile__("1: mov %0, %%eax; syscall; jmp 1b"
			     :: "i"(SYS_kill), "D"(getpid()), "S"(SIGQUIT) : "rax", "rcx", "r11");
}

static void a_signal_has_no_branch_that_is_yet_to_come(void)
{
	signal(SIGQUIT, SIG_DFL);
	start_stepped_child(kill_in_a_loop);
	assert_int_equal(skip_to_stepped(RAWPMU_RECORD_SIGNAL)->fresh, 0);
}

static void job_control_stops_and_continues(void)
{
	const struct rawpmu_record *record;
	pid_t pid = start_reader();
	int status;

	must(kill(pid, SIGSTOP));
	must(waitpid(pid, &status, WUNTRACED));
	assert_int_equal(status, W_STOPCODE(SIGSTOP));
	expect_stepped(RAWPMU_RECORD_EXIT);
	refused(rawpmu_step_read(stepper, &record, 100), EAGAIN);
	must(kill(pid, SIGCONT));
	finish_reader(pid);
}

static void mask_trap(int how)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTRAP);
	must(sigprocmask(how, &set, NULL));
}

static void note_sender(int signo, siginfo_t *info, void *context)
{
	handled += info->si_code == SI_USER && info->si_pid == getpid();
}

static void use_sigtrap(void)
{
	sigset_t set;

	/* It is blocked in its own handler, which must survive that. */
	signal(SIGTRAP, count);
	__asm__ __volatile__("int3; int3; .byte 0xcd, 3" ::: "memory");
	raise(SIGTRAP);
	assert_int_equal(handled, 4);

	must(sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = note_sender,
						     .sa_flags = SA_SIGINFO }, NULL));
	mask_trap(SIG_BLOCK);
	must(kill(getpid(), SIGTRAP));
	must(sigpending(&set));
	assert_true(sigismember(&set, SIGTRAP));
	assert_int_equal(handled, 4);
	mask_trap(SIG_UNBLOCK);
	assert_int_equal(handled, 5);

	signal(SIGTRAP, SIG_IGN);
	raise(SIGTRAP);
}

static void sigtrap_is_the_programs_own(void)
{
	expect_undisturbed(use_sigtrap);
}

static void step_oneself(void)
{
	signal(SIGTRAP, count);
	/* A trap follows each of the six instructions after the first popf. */
	__asm__ __volatile__("lea -128(%%rsp), %%rsp; pushf; orl $0x100, (%%rsp); popf;"
			     "nop; jmp 1f; 1: nop; pushf; andl $~0x100, (%%rsp); popf;"
			     "lea 128(%%rsp), %%rsp" ::: "memory", "cc");
	assert_int_equal(handled, 6);
}

static void the_program_can_use_the_trap_flag(void)
{
	expect_undisturbed(step_oneself);
}

static void wait_with_another_mask(void)
{
	struct epoll_event event;
	sigset_t all, none, after;

	signal(SIGUSR1, count);
	sigfillset(&all);
	sigemptyset(&none);
	must(sigprocmask(SIG_SETMASK, &all, NULL));
	raise(SIGUSR1);
	assert_int_equal(sigsuspend(&none), -1);
	raise(SIGUSR1);
	assert_int_equal(epoll_pwait(epoll_create1(0), &event, 1, -1, &none), -1);
	assert_int_equal(handled, 2);
	must(sigprocmask(SIG_SETMASK, NULL, &after));
	assert_true(sigismember(&after, SIGUSR1) && sigismember(&after, SIGTRAP));
}

static void temporary_masks_work(void)
{
	expect_undisturbed(wait_with_another_mask);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_crash_shows_the_bad_branch),
		isolated_test(only_handlers_and_cores_get_records),
		isolated_test(a_restarted_syscall_is_entered_again),
		isolated_test(an_ignored_signal_interrupts_nothing),
		isolated_test(a_signal_has_no_branch_that_is_yet_to_come),
		isolated_test(job_control_stops_and_continues),
		isolated_test(sigtrap_is_the_programs_own),
		isolated_test(the_program_can_use_the_trap_flag),
		isolated_test(temporary_masks_work),
	};

	return run_cases(cases, argc, argv);
}
