// SPDX-License-Identifier: GPL-2.0
/* A cgroup's tracer gets all that threads do inside it, however they came, and nothing else. */
#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <x86intrin.h>

#include "cgroups.h"

#define METER_MSR_READS		0x1000
#define METER_MSR_WRITES	0x1001
/* More than the module holds ready for threads that come in. */
#define CROWD			100

static struct tracer tracer;

/* A child spins on this, so that it makes no syscall while it is moved. */
static volatile struct {
	int step, reached;
} *shared;

static void await_step(int step)
{
	shared->reached = step;
	while (shared->step < step)
		_mm_pause();
}

static void reach_step(int step)
{
	wait_until(shared->reached >= step);
}

static void share(void)
{
	shared = shared_memory(sizeof(*shared));
}

/* Detaches, and compares the marks of the whole trace with @expected. */
static void expect_marks(struct tracer *of, const char *expected)
{
	const struct rawpmu_record *record;
	char marks[256] = "";

	succeeds(rawpmu_detach(of->pmu));
	while ((record = next_record(of))) {
		if (mark_of(record))
			snprintf(strchr(marks, '\0'), sizeof(marks) - strlen(marks), "%s;",
				 mark_of(record));
	}
	assert_string_equal(marks, expected);
}

static void mark_at_step_1(void)
{
	await_step(1);
	mark("first");
}

static void mark_inside(void)
{
	mark("inside");
}

static void mark_outside(void)
{
	mark("outside");
}

static void threads_that_are_there_or_below(void)
{
	pid_t child;

	share();
	close(open_cgroup("top"));
	child = start_child_in("top/below", mark_at_step_1);
	reach_step(1);
	trace_marks_in(&tracer, "top");
	expect_exit(start_child_in("topmost", mark_outside), 0);
	shared->step = 1;
	expect_exit(child, 0);
	expect_marks(&tracer, "first;");
}

static void an_empty_cgroup_is_no_end(void)
{
	const struct rawpmu_record *record;

	trace_marks_in(&tracer, "unit");
	expect_exit(start_child_in("unit", mark_inside), 0);
	skip_to_record(&tracer, RAWPMU_RECORD_END);
	refused(rawpmu_read(tracer.pmu, &record, 10), EAGAIN);

	/* As at a service's restart. */
	wait_until(!rmdir(cgroup_file("unit", "")));
	expect_exit(start_child_in("unit", mark_inside), 0);
	expect_marks(&tracer, "inside;");
}

static void mark_around_moves(void)
{
	mark("before");
	await_step(1);
	mark("first");
	await_step(2);
	mark("secret");
	await_step(3);
	mark("again");
}

static void moved_in_and_out_by_another(void)
{
	const struct rawpmu_record *record;
	bool has_own_code = false;
	pid_t child;

	share();
	tracer.config.flags = RAWPMU_TRACE_MAPS;
	trace_marks_in(&tracer, "moves");
	child = start_child(mark_around_moves);
	reach_step(1);
	move_to_cgroup("moves", child);
	shared->step = 1;
	reach_step(2);
	move_to_cgroup("", child);

	/* No names can be trusted until the mappings have been described. */
	record = next_record(&tracer);
	assert_string_equal(mark_of(record), "first");
	assert_true(record->flags & RAWPMU_FLAG_MAP_PENDING);
	while ((record = next_record(&tracer))->type == RAWPMU_RECORD_MAP)
		has_own_code |= record->map.flags & RAWPMU_MAP_FILE &&
				record->map.start <= (uintptr_t)mark && (uintptr_t)mark < record->map.end;
	assert_true(has_own_code);
	/* The child has made no syscall since it was moved out. */
	expect_end(record, child, RAWPMU_END_DETACHED, 0);

	shared->step = 2;
	reach_step(3);
	move_to_cgroup("moves", child);
	shared->step = 3;
	expect_exit(child, 0);
	expect_marks(&tracer, "again;");
}

static void move_self(void)
{
	move_to_cgroup("self", 0);
	mark("in");
	expect_exit(start_child(mark_inside), 0);
	expect_exit(start_child_in("", mark_outside), 0);
	move_to_cgroup("", 0);
	mark("secret");
	expect_exit(start_child(mark_outside), 0);
}

static void moving_oneself_and_being_born_outside(void)
{
	trace_marks_in(&tracer, "self");
	expect_exit(start_child(move_self), 0);
	expect_marks(&tracer, "in;inside;");
}

static void crash_at_step_1(void)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	await_step(1);
	__builtin_trap();
}

static void a_crash_before_any_syscall(void)
{
	pid_t child;

	share();
	trace_marks_in(&tracer, "crash");
	child = start_child(crash_at_step_1);
	reach_step(1);
	move_to_cgroup("crash", child);
	shared->step = 1;
	assert_int_equal(expect_record(&tracer, RAWPMU_RECORD_SIGNAL)->signal.signo, SIGILL);
	expect_end(next_record(&tracer), child, RAWPMU_END_KILLED, SIGILL);
}

static void *move_own_thread(void *unused)
{
	write_text(cgroup_file("domain/threaded", "cgroup.threads"), "0");
	mark("thread");
	return NULL;
}

static void move_second_thread(void)
{
	pthread_t thread;

	move_to_cgroup("domain", 0);
	assert_int_equal(pthread_create(&thread, NULL, move_own_thread, NULL), 0);
	pthread_join(thread, NULL);
	mark("leader");
}

static void one_thread_of_a_process(void)
{
	close(open_cgroup("domain"));
	trace_marks_in(&tracer, "domain/threaded");
	write_text(cgroup_file("domain/threaded", "cgroup.type"), "threaded");
	expect_exit(start_child(move_second_thread), 0);
	expect_marks(&tracer, "thread;");
}

static int gate[2];

static void *mark_after_gate(void *unused)
{
	char byte;

	must(read(gate[0], &byte, 1));
	mark("crowd");
	return NULL;
}

static void start_crowd(void)
{
	pthread_t threads[CROWD];

	close(gate[1]);
	for (int i = 0; i < CROWD; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, mark_after_gate, NULL), 0);
	shared->reached = 1;
	for (int i = 0; i < CROWD; i++)
		pthread_join(threads[i], NULL);
}

static void many_threads_at_once(void)
{
	const struct rawpmu_record *record;
	int marks = 0, ends = 0;
	pid_t child;

	share();
	must(pipe(gate));
	child = start_child(start_crowd);
	trace_marks_in(&tracer, "crowd");
	reach_step(1);
	move_to_cgroup("crowd", child);
	close(gate[1]);
	expect_exit(child, 0);
	succeeds(rawpmu_detach(tracer.pmu));
	while ((record = next_record(&tracer))) {
		marks += !!mark_of(record);
		ends += record->type == RAWPMU_RECORD_END;
	}
	assert_int_equal(marks, CROWD);
	assert_int_equal(ends, CROWD + 1);
}

/* Of a recorded syscall and a context switch. The least, since an NMI can add to any one try. */
static uint64_t msr_accesses(void)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		uint64_t before = __rdpmc(METER_MSR_READS) + __rdpmc(METER_MSR_WRITES), count;

		mark("meter");
		usleep(2000);
		count = __rdpmc(METER_MSR_READS) + __rdpmc(METER_MSR_WRITES) - before;
		least = count < least ? count : least;
	}
	return least;
}

static void meter_around_moves(void)
{
	pin_to_cpu(1);
	assert_int_equal(msr_accesses(), 0);
	move_to_cgroup("meter", 0);
	assert_int_not_equal(msr_accesses(), 0);
	move_to_cgroup("", 0);
	assert_int_equal(msr_accesses(), 0);
}

static void sleep_for_good(void)
{
	pause();
}

static void no_msr_access_outside(void)
{
	pid_t sleeper = start_child_in("meter", sleep_for_good);

	wait_until(is_in_syscall(sleeper, SYS_pause));
	trace_marks_in(&tracer, "meter");
	expect_exit(start_child(meter_around_moves), 0);
}

static void mark_three_times(void)
{
	await_step(1);
	mark("first");
	mark("second");
	await_step(2);
	mark("third");
}

static void a_thread_that_another_tracer_has(void)
{
	struct tracer other = {};
	pid_t child;

	share();
	trace_marks_in(&tracer, "busy");
	child = start_child(mark_three_times);
	start_tracer(&other);
	succeeds(rawpmu_attach(other.pmu, child, 0));
	move_to_cgroup("busy", child);
	shared->step = 1;
	reach_step(2);
	assert_int_equal(rawpmu_get_busy(tracer.pmu), 1);

	succeeds(rawpmu_detach(other.pmu));
	shared->step = 2;
	expect_exit(child, 0);
	expect_marks(&tracer, "third;");
	assert_int_equal(rawpmu_get_busy(tracer.pmu), 1);
}

static void trace_self_then_move(void)
{
	struct tracer own = {};

	set_effective_caps(~CAP(SYS_PTRACE));
	choose_entries(&own, SYS_getppid);
	start_tracer(&own);
	succeeds(rawpmu_attach(own.pmu, 0, 0));
	move_to_cgroup("hiding", 0);
	mark("found");
	expect_end(next_record(&own), getpid(), RAWPMU_END_DISPLACED, 0);
}

static void tracing_oneself_hides_nothing(void)
{
	trace_marks_in(&tracer, "hiding");
	expect_exit(start_child(trace_self_then_move), 0);
	expect_marks(&tracer, "found;");
}

static void go_from_left_to_right(void)
{
	mark("left");
	move_to_cgroup("right", 0);
	mark("right");
}

static void from_one_tracer_to_another(void)
{
	struct tracer left = {};

	trace_marks_in(&tracer, "right");
	trace_marks_in(&left, "left");
	expect_exit(start_child_in("left", go_from_left_to_right), 0);
	expect_marks(&left, "left;");
	expect_marks(&tracer, "right;");
	assert_int_equal(rawpmu_get_busy(tracer.pmu), 0);
}

static void the_tracer_is_left_out(void)
{
	trace_marks_in(&tracer, "own");
	move_to_cgroup("own", 0);
	mark("tracer");
	expect_exit(start_child(mark_inside), 0);
	expect_marks(&tracer, "inside;");
}

static void the_whole_machine(void)
{
	pid_t child;

	share();
	child = start_child(mark_at_step_1);
	trace_marks_in(&tracer, NULL);
	mark("tracer");
	shared->step = 1;
	expect_exit(child, 0);
	expect_exit(start_child_in("any", mark_inside), 0);
	expect_marks(&tracer, "first;inside;");
}

static void trace_own_namespace(void)
{
	trace_marks_in(&tracer, NULL);
	await_step(1);
	expect_exit(start_child(mark_inside), 0);
	expect_marks(&tracer, "inside;");
}

static void only_the_readers_pid_namespace(void)
{
	pid_t child;

	share();
	must(unshare(CLONE_NEWPID));
	child = start_child(trace_own_namespace);
	reach_step(1);
	mark("secret");
	shared->step = 1;
	expect_exit(child, 0);
}

static void dump_core(void)
{
	__builtin_trap();
}

static void a_program_that_the_kernel_starts(void)
{
	const struct rawpmu_record *record;
	char *pattern;
	pid_t helper;

	/* The guest's root is mounted over the kernel's, which only ".." leads out of. */
	must(asprintf(&pattern, "|/..%s", built("tests/fixtures/known/small")));
	write_text("/proc/sys/kernel/core_pattern", pattern);
	tracer.config.flags = RAWPMU_TRACE_DROP | RAWPMU_TRACE_ARGS;
	start_tracer(&tracer);
	succeeds(rawpmu_attach_all(tracer.pmu));
	must(waitpid(start_child(dump_core), NULL, 0));
	write_text("/proc/sys/kernel/core_pattern", "core");

	do {
		record = skip_to_record(&tracer, RAWPMU_RECORD_EXEC);
	} while (strcmp(record->exec.comm, "small") != 0);
	/* It was in no syscall, so it leaves none. */
	for (helper = (pid_t)record->tid; (pid_t)(record = next_record(&tracer))->tid != helper;)
		;
	assert_int_equal(record->type, RAWPMU_RECORD_ENTER);
}

static void refusals(void)
{
	int fd = open_cgroup("refused");
	struct rawpmu *bare = open_context();

	refused(rawpmu_attach_cgroup(bare, fd), EINVAL);
	start_tracer(&tracer);
	refused(rawpmu_attach_all(tracer.pmu), EINVAL);
	refused(rawpmu_attach_cgroup(tracer.pmu, open("/proc", O_RDONLY)), EBADF);

	set_effective_caps(~CAP(SYS_PTRACE));
	refused(rawpmu_attach_cgroup(tracer.pmu, fd), EPERM);
	refused(rawpmu_attach_all(tracer.pmu), EPERM);
	refused(rawpmu_attach_tree(tracer.pmu, 0), EPERM);
	set_effective_caps(UINT64_MAX);

	succeeds(rawpmu_attach_cgroup(tracer.pmu, fd));
	refused(rawpmu_attach_cgroup(tracer.pmu, fd), EINVAL);
	refused(rawpmu_attach(tracer.pmu, 0, 0), EINVAL);

	/* Whoever opened the context needs the capability too. */
	become_user(CAP(DAC_OVERRIDE) | CAP(SYS_PTRACE));
	set_effective_caps(CAP(DAC_OVERRIDE));
	tracer = (struct tracer){ .config.ring_size = RAWPMU_MIN_RING_SIZE };
	start_tracer(&tracer);
	set_effective_caps(CAP(SYS_PTRACE));
	refused(rawpmu_attach_cgroup(tracer.pmu, fd), EPERM);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(threads_that_are_there_or_below),
		isolated_test(an_empty_cgroup_is_no_end),
		isolated_test(moved_in_and_out_by_another),
		isolated_test(moving_oneself_and_being_born_outside),
		isolated_test(a_crash_before_any_syscall),
		isolated_test(one_thread_of_a_process),
		isolated_test(many_threads_at_once),
		isolated_test(no_msr_access_outside),
		isolated_test(a_thread_that_another_tracer_has),
		isolated_test(tracing_oneself_hides_nothing),
		isolated_test(from_one_tracer_to_another),
		isolated_test(the_tracer_is_left_out),
		isolated_test(the_whole_machine),
		isolated_test(only_the_readers_pid_namespace),
		isolated_test(a_program_that_the_kernel_starts),
		isolated_test(refusals),
	};

	return run_cases(cases, argc, argv);
}
