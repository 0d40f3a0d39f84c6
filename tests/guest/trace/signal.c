// SPDX-License-Identifier: GPL-2.0
/* A signal's record shows the branches that led to it. */
#include <signal.h>

#include "tracing.h"

#define UNMAPPED	0x4141414140UL
#define NON_CANONICAL	0x4141414141414141UL

static struct tracer tracer;
static void (*crash)(uintptr_t to);
static uintptr_t target;

static void crash_now(void)
{
	must(setrlimit(RLIMIT_CORE, &(struct rlimit){}));
	crash(target);
}

static const struct rawpmu_record *trace_crash(void (*how)(uintptr_t), uintptr_t to)
{
	const struct rawpmu_record *record;

	crash = how;
	target = to;
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	start_traced_child(&tracer, crash_now, 0);

	record = expect_record(&tracer, RAWPMU_RECORD_SIGNAL);
	assert_int_equal(record->signal.signo, SIGSEGV);
	return record;
}

static void expect_crash(void (*how)(uintptr_t), const char *from, uintptr_t to)
{
	const struct rawpmu_record *record = trace_crash(how, to);
	pid_t pid = (pid_t)record->pid;

	assert_int_equal(record->signal.code, SEGV_MAPERR);
	assert_int_equal(record->signal.addr, to);
	assert_int_equal(record->ip, to);
	expect_hops(record, 1, from);
	assert_int_equal(rawpmu_branches(record)[0].from, (uintptr_t)from);
	assert_int_equal(rawpmu_branches(record)[0].to, to);

	expect_end(expect_record(&tracer, RAWPMU_RECORD_END), pid, RAWPMU_END_KILLED, SIGSEGV);
	expect_killed(pid, SIGSEGV);
}

static void jump_through_null(void)
{
	expect_crash(hop_jump, hop_jump_from, 0);
}

static void jump_through_a_corrupt_pointer(void)
{
	expect_crash(hop_jump, hop_jump_from, UNMAPPED);
}

static void return_through_a_corrupt_stack(void)
{
	expect_crash(hop_return, hop_return_from, UNMAPPED);
}

/* The branch does not complete, so the fault is at the function that made it. */
static void expect_fault_at_branch(void (*how)(uintptr_t), const char *from)
{
	const struct rawpmu_record *record = trace_crash(how, NON_CANONICAL);

	assert_int_equal(record->signal.code, SI_KERNEL);
	assert_int_equal(record->ip, (uintptr_t)from);
	expect_hops(record, 0, from);
}

static void jump_to_a_non_canonical_address(void)
{
	expect_fault_at_branch(hop_jump, hop_jump_from);
}

static void return_to_a_non_canonical_address(void)
{
	expect_fault_at_branch(hop_return, hop_return_from);
}

static void handler(int signo)
{
	hop_syscall(SYS_getppid, signo, 0, 0);	/* NOLINT(bugprone-signal-handler) */
}

static void signal_oneself(void)
{
	signal(SIGUSR1, handler);
	signal(SIGUSR2, SIG_IGN);
	raise(SIGUSR2);
	hop_syscall(SYS_kill, getpid(), SIGUSR1, 0);
}

static void a_handled_signal_comes_before_its_handler(void)
{
	const struct rawpmu_record *record;
	pid_t pid;

	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	pid = start_traced_child(&tracer, signal_oneself, 0);

	record = expect_record(&tracer, RAWPMU_RECORD_SIGNAL);
	assert_int_equal(record->signal.signo, SIGUSR1);
	assert_int_equal(record->signal.code, SI_USER);
	assert_int_equal(record->signal.addr, 0);
	assert_int_equal(record->ip, (uintptr_t)after_hop_syscall);
	expect_syscall_hops(record);
	expect_syscall_hops(expect_record(&tracer, RAWPMU_RECORD_ENTER));
	expect_end(expect_record(&tracer, RAWPMU_RECORD_END), pid, RAWPMU_END_EXIT, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(jump_through_null),
		isolated_test(jump_through_a_corrupt_pointer),
		isolated_test(return_through_a_corrupt_stack),
		isolated_test_if(IS_X86, jump_to_a_non_canonical_address),
		isolated_test_if(IS_X86, return_to_a_non_canonical_address),
		isolated_test(a_handled_signal_comes_before_its_handler),
	};

	return run_cases(cases, argc, argv);
}
