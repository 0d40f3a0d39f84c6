// SPDX-License-Identifier: GPL-2.0
/* A debug exception switches Intel's recorder off. Histories stay exact all the same. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "tracing.h"

#define DR7_EXECUTE	0x00001
#define DR7_ACCESS	0x30001
#define INT3		0xcc
#define STRIDE		23	/* branches from one breakpoint to the next */

/* The default ring holds the whole run, so the records are read afterwards. */
static struct known_trace trace = { .prepare = trace_me, .reaped = true };

static void start_stopped(void)
{
	start_known(&trace, "small");
	must(waitpid(trace.pid, NULL, 0));
}

/* Returns false when the program has exited instead of trapping. */
static bool resume(int request)
{
	int status;

	must(ptrace(request, trace.pid, NULL, NULL));
	must(waitpid(trace.pid, &status, 0));
	require(!status || (WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP), "status %#x",
		status);
	return status;
}

static void poke_user(size_t offset, uint64_t value)
{
	must(ptrace(PTRACE_POKEUSER, trace.pid, offset, value));
}

static void set_debug_register(uint64_t address, uint64_t control)
{
	poke_user(offsetof(struct user, u_debugreg[0]), address);
	poke_user(offsetof(struct user, u_debugreg[7]), control);
}

static int count_traps(void)
{
	int traps = 0;

	while (resume(PTRACE_CONT))
		traps++;
	return traps;
}

/* Breaks at a branch and steps over it, as gdb does. */
static void software_breakpoints(void)
{
	start_stopped();
	for (size_t i = 0; i < trace.run->nr_branches; i += STRIDE) {
		uint64_t address = trace.run->branches[i].from;
		long word = ptrace(PTRACE_PEEKTEXT, trace.pid, address, NULL);

		must(ptrace(PTRACE_POKETEXT, trace.pid, address, (word & ~0xffL) | INT3));
		assert_true(resume(PTRACE_CONT));
		must(ptrace(PTRACE_POKETEXT, trace.pid, address, word));
		poke_user(offsetof(struct user, regs.rip), address);
		assert_true(resume(PTRACE_SINGLESTEP));
	}
	assert_int_equal(count_traps(), 0);
	finish_known(&trace);
}

static void hardware_breakpoints(void)
{
	start_stopped();
	for (size_t i = 0; i < trace.run->nr_branches; i += STRIDE) {
		set_debug_register(trace.run->branches[i].from, DR7_EXECUTE);
		assert_true(resume(PTRACE_CONT));
	}
	set_debug_register(0, 0);
	assert_int_equal(count_traps(), 0);
	finish_known(&trace);
}

/* A word that calls write and returns read. */
static uint64_t stack_word(void)
{
	return ptrace(PTRACE_PEEKUSER, trace.pid, offsetof(struct user, regs.rsp), NULL) - 32;
}

/* A word that only the kernel reads, inside nanosleep. */
static uint64_t word_of_a_syscall(void)
{
	const struct known_syscall *call = trace.run->syscalls;

	while (call->nr != SYS_nanosleep)
		call++;
	return call->args[0];
}

static void watchpoint(void)
{
	start_stopped();
	set_debug_register(stack_word(), DR7_ACCESS);
	assert_true(count_traps() > 3);
	finish_known(&trace);
}

static void watchpoint_hit_inside_a_syscall(void)
{
	start_stopped();
	set_debug_register(word_of_a_syscall(), DR7_ACCESS);
	count_traps();
	finish_known(&trace);
}

/* perf's watchpoints only count: no signal, no stop and no context switch follows a hit. */
static void count_accesses(uint64_t (*address)(void))
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.bp_type = HW_BREAKPOINT_RW,
		.bp_len = HW_BREAKPOINT_LEN_1,
	};
	uint64_t hits;
	int fd;

	start_stopped();
	attr.bp_addr = address();
	fd = (int)syscall(SYS_perf_event_open, &attr, trace.pid, -1, -1, 0);
	must(fd);
	assert_int_equal(count_traps(), 0);
	must(read(fd, &hits, sizeof(hits)));
	assert_true(hits > 1);
	finish_known(&trace);
}

/* The kernel tells no module of these hits, so the loss can only be flagged. */
static void perf_watchpoint(void)
{
	trace.rules.gaps = true;
	count_accesses(stack_word);
}

static void perf_watchpoint_hit_inside_a_syscall(void)
{
	count_accesses(word_of_a_syscall);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(software_breakpoints),
		isolated_test(hardware_breakpoints),
		isolated_test(watchpoint),
		isolated_test(watchpoint_hit_inside_a_syscall),
		isolated_test(perf_watchpoint),
		isolated_test(perf_watchpoint_hit_inside_a_syscall),
	};

	return run_cases(cases, argc, argv);
}
