// SPDX-License-Identifier: GPL-2.0
/* A seccomp tracer stops a vsyscall before its return, which then cannot be recorded. */
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "tracing.h"

#define VSYSCALL_TIME	((long (*)(void *))0xffffffffff600400)

static void call_under_seccomp(void)
{
	filter_syscall(SYS_time, SECCOMP_RET_TRACE);
	must(trace_me(NULL));
	raise(SIGSTOP);
	/* Twice, so that the second has been bound and adds few branches. */
	syscall(SYS_getppid);
	VSYSCALL_TIME(NULL);
	syscall(SYS_getppid);
}

static void go_on_from_stop(pid_t pid, int expected)
{
	int status;

	must(waitpid(pid, &status, 0));
	assert_int_equal(status >> 8, expected);
	must(ptrace(PTRACE_SETOPTIONS, pid, NULL, (long)PTRACE_O_TRACESECCOMP));
	must(ptrace(PTRACE_CONT, pid, NULL, NULL));
}

static void the_missed_return_is_a_gap(void)
{
	struct tracer tracer = {};
	pid_t pid;

	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	pid = start_traced_child(&tracer, call_under_seccomp, 0);
	go_on_from_stop(pid, SIGSTOP);
	go_on_from_stop(pid, SIGTRAP | PTRACE_EVENT_SECCOMP << 8);
	expect_exit(pid, 0);

	assert_false(skip_to_record(&tracer, RAWPMU_RECORD_ENTER)->flags & RAWPMU_FLAG_GAP);
	assert_true(skip_to_record(&tracer, RAWPMU_RECORD_ENTER)->flags & RAWPMU_FLAG_GAP);
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		isolated_test(the_missed_return_is_a_gap),
	};

	return run_cases(cases, argc, argv);
}
