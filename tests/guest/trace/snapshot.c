// SPDX-License-Identifier: GPL-2.0
/* Histories on demand: of oneself, and of threads that run, sleep or are stopped. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "tracing.h"

static struct tracer tracer = { .config.flags = RAWPMU_TRACE_NO_RING };
static struct rawpmu_snapshot snapshot;

extern const char after_own_hops[];

static void of_oneself_ends_in_the_caller(void)
{
	int result;

	start_tracer(&tracer);
	refused(rawpmu_snapshot_self(tracer.pmu, &snapshot), ENODATA);
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	__asm__ __volatile__(THE_HOPS "after_own_hops:" : : : "memory");
	result = rawpmu_snapshot_self(tracer.pmu, &snapshot);
	succeeds(result);
	assert_int_equal(snapshot.record.type, RAWPMU_RECORD_SNAPSHOT);
	assert_int_equal(snapshot.record.tid, gettid());
	expect_hops(&snapshot.record, 0, after_own_hops);
}

static int *started;

static void circle_on_cpu1(void)
{
	pin_to_cpu(1);
	hop_forever(started);
}

static void of_a_thread_running_on_another_cpu(void)
{
	uint64_t previous = 0;
	int moves = 0;
	pid_t pid;

	started = shared_memory(sizeof(*started));
	pin_to_cpu(0);
	start_tracer(&tracer);
	pid = start_traced_child(&tracer, circle_on_cpu1, 0);
	wait_until(*started && !rawpmu_snapshot(tracer.pmu, pid, &snapshot) &&
		   is_in_circle(&snapshot.record));
	/* A saved history would never move. */
	for (int i = 0; i < 200 || moves < 20; i++) {
		succeeds(rawpmu_snapshot(tracer.pmu, pid, &snapshot));
		require(is_in_circle(&snapshot.record), "snapshot %d is broken: %u, flags %#x", i,
			snapshot.record.nr_branches, snapshot.record.flags);
		moves += snapshot.branches[0].from != previous;
		previous = snapshot.branches[0].from;
	}
}

static void of_a_sleeper_from_any_context(void)
{
	struct rawpmu *bystander = open_context();
	pid_t pid;

	start_tracer(&tracer);
	pid = start_traced_child(&tracer, sleep_after_hops, 0);
	wait_until(is_in_syscall(pid, SYS_pause));
	succeeds(rawpmu_snapshot(bystander, pid, &snapshot));
	assert_int_equal(snapshot.record.tid, pid);
	expect_syscall_hops(&snapshot.record);

	succeeds(rawpmu_detach(tracer.pmu));
	refused(rawpmu_snapshot(bystander, pid, &snapshot), ENODATA);
	must(kill(pid, SIGKILL));
	expect_killed(pid, SIGKILL);
	refused(rawpmu_snapshot(bystander, pid, &snapshot), ESRCH);
}

static int run_to_next_stop(pid_t pid)
{
	int status;

	must(ptrace(PTRACE_SYSCALL, pid, NULL, NULL));
	must(waitpid(pid, &status, 0));
	return status;
}

static void expect_snapshot_of(const struct rawpmu_record *record, int type)
{
	assert_non_null(record);
	assert_int_equal(record->type, type);
	assert_int_equal(snapshot.record.nr_branches, record->nr_branches);
	assert_memory_equal(snapshot.branches, rawpmu_branches(record),
			    record->nr_branches * sizeof(*snapshot.branches));
}

/* step_known() also shows that snapshots leave the records' "fresh" alone. */
static void at_a_ptrace_stop_equals_the_record(void)
{
	struct known_trace trace = { .prepare = trace_me, .reaped = true };
	int status;

	start_known(&trace, "small");
	must(waitpid(trace.pid, &status, 0));
	assert_int_equal(step_known(&trace)->type, RAWPMU_RECORD_EXEC);
	assert_int_equal(step_known(&trace)->type, RAWPMU_RECORD_EXIT);
	for (;;) {
		assert_true(WIFSTOPPED(run_to_next_stop(trace.pid)));
		succeeds(rawpmu_snapshot(trace.tracer.pmu, trace.pid, &snapshot));
		status = run_to_next_stop(trace.pid);
		expect_snapshot_of(step_known(&trace), RAWPMU_RECORD_ENTER);
		if (!WIFSTOPPED(status))
			break;
		succeeds(rawpmu_snapshot(trace.tracer.pmu, trace.pid, &snapshot));
		expect_snapshot_of(step_known(&trace), RAWPMU_RECORD_EXIT);
	}
	finish_known(&trace);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(of_oneself_ends_in_the_caller),
		isolated_test(of_a_thread_running_on_another_cpu),
		isolated_test(of_a_sleeper_from_any_context),
		isolated_test(at_a_ptrace_stop_equals_the_record),
	};

	return run_cases(cases, argc, argv);
}
