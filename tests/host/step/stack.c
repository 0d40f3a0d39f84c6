// SPDX-License-Identifier: GPL-2.0
/* call_stack shows the calls that are open, and is flagged unless it shows them all. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "stepping.h"

#define GAP	RAWPMU_FLAG_GAP
#define OVERRUN	RAWPMU_FLAG_OVERRUN

/* Each is really called, at its own address. The barrier keeps a last call from being a jump. */
#define FUNCTION	static __attribute__((__noinline__, __used__)) void
#define barrier()	__asm__ __volatile__("" ::: "memory")
#define call(function)	do { void (*volatile to)(void) = function; to(); barrier(); } while (0)

static inline __attribute__((__always_inline__)) long plain_syscall(long nr, long a, long b)
{
	__asm__ __volatile__("syscall" : "+a"(nr) : "D"(a), "S"(b) : "rcx", "r11", "memory");
	return nr;
}

#define mark()	plain_syscall(SYS_mark, 0, 0)

typedef void (*function)(void);

static function scenario;
static unsigned int nr_base_calls;

static void *run_scenario(void *unused)
{
	mark();
	call(scenario);
	mark();
	return unused;
}

/* A new thread's stack is known from its start. */
static void run_in_thread(void)
{
	pthread_t thread;

	mark();
	assert_int_equal(pthread_create(&thread, NULL, run_scenario, NULL), 0);
	pthread_join(thread, NULL);
}

static const struct rawpmu_record *next_mark(void)
{
	return skip_to_stepped(RAWPMU_RECORD_ENTER);
}

static pid_t start(function body)
{
	const struct rawpmu_record *record;
	pid_t pid;

	scenario = body;
	choose_marks();
	stepper_config.filter = RAWPMU_BRANCH_CALL_STACK;
	pid = start_stepped_child(run_in_thread);
	/* The first thread has calls from before the attach. */
	assert_int_equal(next_mark()->flags, GAP);

	/* The C library calls one function of its own, and that one ours. */
	record = next_mark();
	assert_int_equal(record->flags, 0);
	assert_in_range(record->nr_branches, 1, 3);
	assert_int_equal(rawpmu_branches(record)[0].to, (uintptr_t)run_scenario);
	nr_base_calls = record->nr_branches;
	return pid;
}

/* The next mark has these calls, newest first. With no flag, the thread's first ones follow. */
#define expect_calls(flags, ...) \
	expect_call_list(flags, (function[]){ __VA_ARGS__, NULL })

static void expect_call_list(unsigned int flags, const function *functions)
{
	const struct rawpmu_record *record = next_mark();
	unsigned int count = 0;

	assert_int_equal(record->flags, flags);
	for (; functions[count]; count++) {
		assert_true(count < record->nr_branches);
		assert_int_equal(rawpmu_branches(record)[count].to, (uintptr_t)functions[count]);
	}
	assert_int_equal(record->nr_branches, count + (flags ? 0 : nr_base_calls));
}

/* Whatever happened, the stack is whole once the scenario has returned. */
static void finish(pid_t pid)
{
	expect_calls(0, NULL);
	finish_stepping(pid);
}

FUNCTION leaf(void)
{
	mark();
}

FUNCTION unpaired(void)
{
	/* A call that only reads its address; a return that only jumps. */
	__asm__ __volatile__("lea -128(%%rsp), %%rsp; call 1f; 1: mov %0, %%eax; syscall; pop %%rax;"
			     "lea 2f(%%rip), %%rax; push %%rax; ret; 2: lea 128(%%rsp), %%rsp"
			     :: "i"(SYS_mark) : "rax", "rcx", "r11", "memory");
	call(leaf);
}

static void calls_and_returns_need_not_pair_up(void)
{
	pid_t pid = start(unpaired);

	expect_calls(0, unpaired);
	expect_calls(0, leaf, unpaired);
	finish(pid);
}

static int levels;

FUNCTION recurse(void)
{
	if (levels--)
		call(recurse);
	else
		mark();
}

FUNCTION go_deep(void)
{
	call(recurse);
	call(leaf);
}

static void a_deep_stack_is_whole_again_once_it_unwinds(void)
{
	const struct rawpmu_record *record;
	pid_t pid;

	levels = 100;
	pid = start(go_deep);
	record = next_mark();
	assert_int_equal(record->flags, OVERRUN);
	assert_int_equal(record->nr_branches, RAWPMU_MAX_DEPTH);
	expect_calls(0, leaf, go_deep);
	finish(pid);
}

static void forgotten_calls_leave_a_gap(void)
{
	levels = 1100;
	start(go_deep);
	assert_int_equal(next_mark()->flags, OVERRUN);
	expect_calls(GAP, leaf);
}

static sigjmp_buf landing;

FUNCTION jump_out(void)
{
	siglongjmp(landing, 1);
}

FUNCTION on_the_way(void)
{
	call(jump_out);
}

FUNCTION use_longjmp(void)
{
	if (!sigsetjmp(landing, 0))
		call(on_the_way);
	mark();
	call(leaf);
}

static void longjmp_ends_calls(void)
{
	pid_t pid = start(use_longjmp);

	expect_calls(0, use_longjmp);
	expect_calls(0, leaf, use_longjmp);
	finish(pid);
}

static void handler(int signo)
{
	call(leaf);
}

FUNCTION take_signals(void)
{
	/* It lies above the calls that the handler interrupts. */
	char other_stack[1 << 16];

	must(sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof(other_stack) }, NULL));
	for (int i = 0; i < 2; i++) {
		must(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler,
							     .sa_flags = i ? SA_ONSTACK : 0 }, NULL));
		plain_syscall(SYS_tkill, gettid(), SIGUSR1);
		mark();
	}
	must(sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL));
}

static void a_handler_leaves_the_stack_whole(void)
{
	pid_t pid = start(take_signals);

	for (int i = 0; i < 2; i++) {
		expect_calls(0, leaf, take_signals);
		expect_calls(0, take_signals);
	}
	finish(pid);
}

static ucontext_t first, second;
static char *second_stack;
#define SECOND_STACK_SIZE	(1 << 16)

FUNCTION coroutine(void)
{
	for (;;) {
		call(leaf);
		swapcontext(&second, &first);
	}
}

FUNCTION switch_contexts(void)
{
	char own[SECOND_STACK_SIZE];

	must(getcontext(&second));
	second.uc_stack = (stack_t){ .ss_sp = second_stack ?: own, .ss_size = SECOND_STACK_SIZE };
	makecontext(&second, coroutine, 0);
	for (int i = 0; i < 2; i++) {
		swapcontext(&first, &second);
		mark();
	}
}

static void another_stack_shows_only_its_own_calls(void)
{
	static char elsewhere[SECOND_STACK_SIZE];
	char *const stacks[] = { elsewhere, NULL };

	for (size_t i = 0; i < ARRAY_SIZE(stacks); i++) {
		pid_t pid;

		second_stack = stacks[i];
		pid = start(switch_contexts);
		for (int round = 0; round < 2; round++) {
			expect_calls(GAP, leaf);
			expect_calls(0, switch_contexts);
		}
		finish(pid);
	}
}

FUNCTION hide_return_address(void)
{
	volatile uintptr_t *slot = (uintptr_t *)__builtin_frame_address(0) + 1;

	*slot = ~*slot;
	call(leaf);
	*slot = ~*slot;
}

static void a_call_that_is_not_on_the_stack_is_cut(void)
{
	pid_t pid = start(hide_return_address);

	expect_calls(GAP, leaf);
	finish(pid);
}

FUNCTION fork_a_child(void)
{
	if (!fork()) {
		call(leaf);
		_exit(0);
	}
	must(wait(NULL));
}

static void a_child_keeps_its_parents_calls(void)
{
	pid_t pid = start(fork_a_child);

	expect_calls(0, leaf, fork_a_child);
	finish(pid);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(calls_and_returns_need_not_pair_up),
		isolated_test(a_deep_stack_is_whole_again_once_it_unwinds),
		isolated_test(forgotten_calls_leave_a_gap),
		isolated_test(longjmp_ends_calls),
		isolated_test(a_handler_leaves_the_stack_whole),
		isolated_test(another_stack_shows_only_its_own_calls),
		isolated_test(a_call_that_is_not_on_the_stack_is_cut),
		isolated_test(a_child_keeps_its_parents_calls),
	};

	return run_cases(cases, argc, argv);
}
