// SPDX-License-Identifier: GPL-2.0
/* The known programs on Power's recorder, beyond what guest/recorder shows on every CPU. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tracing.h"

#define CALLS	(RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL)
#define ROUNDS	1000

static void pages_have_64_kib(void)
{
	assert_int_equal(getpagesize(), 65536);
}

/* Sixteen branches always fit, so every history must be whole. */
static void whole_at_half_the_depth(void)
{
	struct known_trace trace = { .tracer.config.depth = 16, .rules.depth = 16 };

	trace_known(&trace, "known");
	assert_true(trace.verifier.entries >= 1000);
	assert_int_equal(trace.verifier.shorter, 0);
}

static void with_a_stalled_reader(void)
{
	struct known_trace trace = { .tracer.config.ring_size = RAWPMU_MIN_RING_SIZE };

	start_known(&trace, "known");
	for (int i = 0; step_known(&trace); i++) {
		/* Several times as long as the whole program takes when it is not held up. */
		if (i % 1000 == 1 && trace.verifier.entries < 800) {
			sleep(2);
			assert_true(is_asleep(trace.pid));
		}
	}
	finish_known(&trace);
	assert_true(trace.verifier.entries >= 1000);
}

static pid_t victim;
static atomic_int *stops;

static void stop_and_continue(void)
{
	for (unsigned int round = 0; !kill(victim, SIGSTOP); round++) {
		usleep(200);
		*stops += task_state(victim) == 'T';
		kill(victim, SIGCONT);
		usleep(100 * (round % 20));
	}
}

static void across_stop_signals(void)
{
	stops = shared_memory(sizeof(*stops));
	for (int runs = 0; *stops < 50; runs++) {
		struct known_trace trace = { .may_freeze = true };
		pid_t sender;

		require(runs < 30, "only %d stops", *stops);
		start_known(&trace, "known");
		victim = trace.pid;
		sender = start_child(stop_and_continue);
		while (step_known(&trace))
			;
		must(kill(sender, SIGKILL));
		expect_killed(sender, SIGKILL);
		kill(victim, SIGCONT);
		finish_known(&trace);
	}
}

static void handler(int signo)
{
	hop_syscall(SYS_getppid, signo, 0, 0);	/* NOLINT(bugprone-signal-handler) */
}

static void signal_oneself(void)
{
	pid_t self = getpid();

	signal(SIGUSR1, handler);
	for (int i = 0; i < ROUNDS; i++)
		hop_syscall(SYS_kill, self, SIGUSR1, 0);
}

static void across_handlers(void)
{
	struct tracer tracer = {};
	pid_t pid;

	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	pid = start_traced_child(&tracer, signal_oneself, 0);
	for (int i = 0; i < ROUNDS; i++) {
		expect_syscall_hops(expect_record(&tracer, RAWPMU_RECORD_SIGNAL));
		expect_syscall_hops(expect_record(&tracer, RAWPMU_RECORD_ENTER));
	}
	expect_end(next_record(&tracer), pid, RAWPMU_END_EXIT, 0);
}

static void its_filters(void)
{
	trace_known(&(struct known_trace){ .tracer.config.filter = CALLS, .rules.filter = "any_call" },
		    "known");
	trace_known(&(struct known_trace){ .tracer.config.filter = RAWPMU_BRANCH_COND,
					   .rules.filter = "cond" }, "known");
}

static atomic_int *toggles;

static void toggle_cpu1(void)
{
	for (; *toggles < 6; ++*toggles) {
		set_cpu1_online(*toggles % 2);
		usleep(20000);
	}
}

static void through_hotplug(void)
{
	pid_t toggler;

	toggles = shared_memory(sizeof(*toggles));
	toggler = start_child(toggle_cpu1);
	while (*toggles < 6)
		trace_known(&(struct known_trace){}, "small");
	expect_exit(toggler, 0);
}

/* User mode may read these two. */
static uint64_t controls_of(int cpu)
{
	uint64_t mmcr0, mmcra;

	pin_to_cpu(cpu);
	__asm__ __volatile__("mfspr %0, 779; mfspr %1, 770" : "=r"(mmcr0), "=r"(mmcra));
	return mmcr0 << 32 ^ mmcra;
}

static uint64_t before;
static int *started;

static void trace_until_killed(void)
{
	struct tracer tracer = { .config.flags = RAWPMU_TRACE_NO_RING };

	start_tracer(&tracer);
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	assert_int_not_equal(controls_of(1), before);
	hop_forever(started);
}

static void registers_are_put_back_after_sigkill(void)
{
	pid_t pid;

	started = shared_memory(sizeof(*started));
	before = controls_of(1);
	pin_to_cpu(0);
	pid = start_child(trace_until_killed);
	wait_until(*started);
	must(kill(pid, SIGKILL));
	expect_killed(pid, SIGKILL);
	assert_int_equal(controls_of(1), before);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(pages_have_64_kib),
		isolated_test(whole_at_half_the_depth),
		isolated_test(with_a_stalled_reader),
		isolated_test(across_stop_signals),
		isolated_test(across_handlers),
		isolated_test(its_filters),
		isolated_test_teardown(through_hotplug, bring_cpu1_back),
		isolated_test(registers_are_put_back_after_sigkill),
	};

	return run_cases(cases, argc, argv);
}
