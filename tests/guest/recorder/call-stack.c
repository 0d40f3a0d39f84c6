// SPDX-License-Identifier: GPL-2.0
/* A call stack shows no call that has ended, and without a flag it shows every open one. */
#include <pthread.h>
#include <signal.h>
#include <ucontext.h>

#include "tracing.h"

#define LABEL(name)	".globl " #name "\n" #name ": "

/* nest() makes @depth calls, the last to the function. A report says where nest() is. */
__asm__(".pushsection .text\n"
	LABEL(nest) "sub $8, %rsp; dec %edi; jz 1f\n"
	"call nest; jmp 2f\n"
	"1: call *%rsi\n"
	"2: add $8, %rsp; ret\n"
	LABEL(report) "lea nest(%rip), %rdi; mov $110, %eax; syscall; ret\n"
	LABEL(report_pc) "call 1f; 1: pop %rax; jmp report\n"
	LABEL(report_below_a_hole) "sub $0x10008, %rsp; call report; add $0x10008, %rsp; ret\n"
	".popsection");

void nest(int depth, void (*function)(void));
void report(void);
void report_pc(void);
void report_below_a_hole(void);

static struct tracer tracer = { .config.filter = RAWPMU_BRANCH_CALL_STACK };

/* Each scenario runs in a program of its own, so that tracing sees its first call. */
static void nothing(void)
{
}

static void plain(void)
{
	nest(3, report);
}

static void zero_length_call(void)
{
	nest(3, report_pc);
}

static void large_frame(void)
{
	nest(3, report_below_a_hole);
}

static void overflow(void)
{
	nest(40, report);
	plain();
}

static jmp_buf back;

static void jump_back(void)
{
	longjmp(back, 1);
}

static void long_jump(void)
{
	if (!setjmp(back))
		nest(5, jump_back);
	plain();
}

static ucontext_t first, second;

static void switch_back(void)
{
	swapcontext(&second, &first);
}

static void coroutine(void)
{
	nest(5, switch_back);
}

static void context_switch(void)
{
	static char stack[1 << 16];

	getcontext(&second);
	second.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	makecontext(&second, coroutine, 0);
	swapcontext(&first, &second);
	plain();
}

static void handler(int signo)
{
	nest(2, nothing);	/* NOLINT(bugprone-signal-handler) */
}

static void take_signals_then_report(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	raise(SIGUSR1);
	report();
}

static void signals(void)
{
	nest(3, take_signals_then_report);
}

static void *thread_main(void *unused)
{
	plain();
	return unused;
}

static void start_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, thread_main, NULL);
	pthread_join(thread, NULL);
}

static void new_thread(void)
{
	nest(5, start_thread);
}

static void fork_then_report(void)
{
	expect_exit(start_child(report), 0);
}

static void child(void)
{
	nest(3, fork_then_report);
}

static void (*const scenarios[])(void) = {
	plain, zero_length_call, large_frame, overflow, long_jump, context_switch, signals, new_thread,
	child,
};

static void start(void (*scenario)(void))
{
	char index[2] = "0";
	char *argv[4] = { "/proc/self/exe", "--scenario", index, NULL };

	while (scenarios[*index - '0'] != scenario)
		++*index;
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	succeeds(rawpmu_spawn(tracer.pmu, argv, NULL, NULL));
}

static const struct rawpmu_record *expect_stack(int type, unsigned int nested, unsigned int flags)
{
	const struct rawpmu_record *record = skip_to_record(&tracer, type);
	static uint64_t nest_at;
	unsigned int found = 0;

	if (type == RAWPMU_RECORD_ENTER)
		nest_at = record->syscall.args[0];
	for (unsigned int i = 0; i < record->nr_branches; i++) {
		const struct rawpmu_branch *call = &rawpmu_branches(record)[i];

		require(call->to != call->from + 5, "a zero-length call at %#llx", call->from);
		found += call->from - nest_at < (uintptr_t)report - (uintptr_t)nest;
	}
	assert_int_equal(record->flags, flags);
	assert_int_equal(found, nested);
	return record;
}

#define WHOLE(scenario) \
	static void scenario##_is_whole(void) \
	{ \
		start(scenario); \
		expect_stack(RAWPMU_RECORD_ENTER, 3, 0); \
	}

WHOLE(zero_length_call)
WHOLE(large_frame)
WHOLE(signals)
WHOLE(new_thread)
WHOLE(child)

static void the_last_record_is_whole(void)
{
	start(plain);
	expect_stack(RAWPMU_RECORD_ENTER, 3, 0);
	require(expect_stack(RAWPMU_RECORD_END, 0, 0)->nr_branches, "no call leads to the exit");
}

static void an_overflow_leaves_a_gap(void)
{
	start(overflow);
	expect_stack(RAWPMU_RECORD_ENTER, hardware_depth(), RAWPMU_FLAG_OVERRUN);
	expect_stack(RAWPMU_RECORD_ENTER, 3, RAWPMU_FLAG_GAP);
}

static void calls_that_longjmp_ended_are_cut(void)
{
	start(long_jump);
	expect_stack(RAWPMU_RECORD_ENTER, 3, RAWPMU_FLAG_GAP);
}

static void calls_on_another_stack_are_cut(void)
{
	start(context_switch);
	expect_stack(RAWPMU_RECORD_ENTER, 3, RAWPMU_FLAG_GAP);
}

static void calls_before_an_attach_are_a_gap(void)
{
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	start_traced_child(&tracer, plain, 0);
	expect_stack(RAWPMU_RECORD_ENTER, 3, RAWPMU_FLAG_GAP);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(zero_length_call_is_whole),
		isolated_test(large_frame_is_whole),
		isolated_test(signals_is_whole),
		isolated_test(new_thread_is_whole),
		isolated_test(child_is_whole),
		isolated_test(the_last_record_is_whole),
		isolated_test(an_overflow_leaves_a_gap),
		isolated_test(calls_that_longjmp_ended_are_cut),
		isolated_test(calls_on_another_stack_are_cut),
		isolated_test(calls_before_an_attach_are_a_gap),
	};

	if (argc == 3) {
		scenarios[*argv[2] - '0']();
		return 0;
	}
	return run_cases(cases, argc, argv);
}
