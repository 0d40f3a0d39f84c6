// SPDX-License-Identifier: GPL-2.0
/* Where a family's way of passing arguments and errors could mislead the module. */
#include <elf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "tracing.h"

#define FIRST_ARGUMENT	(IS_POWER ? 3 : 0)

static struct tracer tracer;

static void close_under_ptrace(void)
{
	must(ptrace(PTRACE_TRACEME, 0, NULL, NULL));
	kill(getpid(), SIGSTOP);
	hop_syscall(SYS_close, 1111, 0, 0);
}

/* The kernel keeps a copy of it from before the stop. */
static void a_debugger_changes_the_first_argument(void)
{
	unsigned long registers[64];
	struct iovec all = { registers, sizeof(registers) };
	pid_t pid = start_child(close_under_ptrace);
	int status;

	must(waitpid(pid, &status, 0));
	choose_entries(&tracer, SYS_close);
	start_tracer(&tracer);
	succeeds(rawpmu_attach(tracer.pmu, pid, 0));
	must(ptrace(PTRACE_SYSCALL, pid, NULL, NULL));
	must(waitpid(pid, &status, 0));
	must(ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &all));
	assert_int_equal(registers[FIRST_ARGUMENT], 1111);
	registers[FIRST_ARGUMENT] = 2222;
	must(ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &all));
	must(ptrace(PTRACE_DETACH, pid, NULL, NULL));
	assert_int_equal(skip_to_record(&tracer, RAWPMU_RECORD_ENTER)->syscall.args[0], 2222);
	expect_exit(pid, 0);
}

static void end_at_the_third(int signo)
{
	static int count;

	if (++count == 3)
		_exit(0);
}

/* Nobody answers, so the call returns only if it is not started again. */
static void wait_for_a_listener(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(code), code };
	struct itimerval often = { { 0, 200000 }, { 0, 200000 } };

	must(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program));
	must(sigaction(SIGALRM, &(struct sigaction){ .sa_handler = end_at_the_third }, NULL));
	must(setitimer(ITIMER_REAL, &often, NULL));
	require(false, "it returned %ld", hop_syscall(SYS_getppid, 0, 0, 0));
}

/* The flag is only for threads that are traced from their start. */
static void wait_in_a_child(void)
{
	expect_exit(start_child(wait_for_a_listener), 0);
}

static void an_interrupted_wait_starts_again(void)
{
	tracer.config.flags = RAWPMU_TRACE_RESTART;
	start_tracer(&tracer);
	expect_exit(start_traced_child(&tracer, wait_in_a_child, 0), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_debugger_changes_the_first_argument),
		isolated_test(an_interrupted_wait_starts_again),
	};

	return run_cases(cases, argc, argv);
}
