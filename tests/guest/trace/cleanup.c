// SPDX-License-Identifier: GPL-2.0
/* However tracing ends, its target runs on and the registers are as they were. */
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>

#include "tracing.h"

static struct {
	atomic_int target, started, toggles, done;
} *shared;

static struct control_registers before;
static unsigned int filter;

static void start(void)
{
	shared = shared_memory(sizeof(*shared));
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	read_control_registers(&before);
}

static void after_a_normal_end(void)
{
	start();
	trace_known(&(struct known_trace){}, "small");
	expect_control_registers(&before);
}

static void circle_on_cpu1(void)
{
	pin_to_cpu(1);
	hop_forever((int *)&shared->started);
}

static void trace_a_runner(void)
{
	struct tracer tracer = { .config.filter = filter };

	start_tracer(&tracer);
	shared->target = start_traced_child(&tracer, circle_on_cpu1, 0);
	pause();
}

static void tracer_killed_while_its_target_runs(void)
{
	pid_t tracer;

	start();
	pin_to_cpu(0);
	tracer = start_child(trace_a_runner);
	wait_until(shared->started && shared->target && control_registers_differ(&before));
	must(kill(tracer, SIGKILL));
	expect_killed(tracer, SIGKILL);
	expect_control_registers(&before);
	assert_int_equal(task_state(shared->target), 'R');
}

static void kernel_tracer_killed(void)
{
	filter = RAWPMU_BRANCH_KERNEL;
	tracer_killed_while_its_target_runs();
}

static void stall_a_known_program(void)
{
	struct known_trace trace = { .tracer.config.ring_size = RAWPMU_MIN_RING_SIZE };

	start_known(&trace, "small");
	while (trace.verifier.entries < 20)
		step_known(&trace);
	shared->target = trace.pid;
	pause();
}

static void tracer_killed_while_its_target_waits(void)
{
	pid_t tracer;

	start();
	tracer = start_child(stall_a_known_program);
	wait_until(shared->target && is_asleep(shared->target));
	must(kill(tracer, SIGKILL));
	expect_killed(tracer, SIGKILL);
	expect_exit(shared->target, 0);
	expect_control_registers(&before);
}

static void toggle_cpu1(void)
{
	while (!shared->done) {
		set_cpu1_online(false);
		usleep(20000);
		set_cpu1_online(true);
		usleep(100000);
		shared->toggles++;
	}
}

static void exact_and_clean_through_hotplug(void)
{
	unsigned int migrations = 0;
	pid_t toggler;

	/* A CPU that starts has lost what perf left behind, so compare with such a one. */
	set_cpu1_online(false);
	set_cpu1_online(true);
	start();
	known_expectation("known");
	toggler = start_child(toggle_cpu1);
	while (shared->toggles < 3 || !migrations) {
		struct known_trace trace = {};

		trace_known(&trace, "known");
		migrations += trace.migrations;
	}
	shared->done = 1;
	expect_exit(toggler, 0);
	expect_control_registers(&before);
}

static void exact_on_a_cpu_that_came_later(void)
{
	struct known_trace trace = { .tracer.config.ring_size = RAWPMU_MIN_RING_SIZE };

	set_cpu1_online(false);
	start_known(&trace, "small");
	set_cpu1_online(true);
	finish_known(&trace);
	assert_true(trace.migrations > 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(after_a_normal_end),
		isolated_test(tracer_killed_while_its_target_runs),
		isolated_test(kernel_tracer_killed),
		isolated_test(tracer_killed_while_its_target_waits),
		isolated_test_teardown(exact_and_clean_through_hotplug, bring_cpu1_back),
		isolated_test_teardown(exact_on_a_cpu_that_came_later, bring_cpu1_back),
	};

	return run_cases(cases, argc, argv);
}
