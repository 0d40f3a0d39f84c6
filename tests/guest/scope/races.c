// SPDX-License-Identifier: GPL-2.0
/* Tasks move, fork, exec and exit while they are being attached, traced and let go, $ROUNDS times. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "cgroups.h"
#include "stress/seeded.h"
#include "untouched.h"

#define CGROUP		"races"
#define MOVES		4	/* in and out again, in each round */
#define THREADS		2
#define GENERATIONS	12

/* The pushed process is outside at step 0, is being moved at 1 and 3, and is inside at 2. */
static struct {
	_Atomic int step, seen[THREADS];
	_Atomic int inside_marks, busy_movers, nr_born;
	_Atomic pid_t born[GENERATIONS];
} *shared;

static void mark_inside(void)
{
	shared->inside_marks++;
	mark("inside");
}

static void exec_known(void)
{
	const char *path = built("tests/fixtures/known/small");

	must(execl(path, path, NULL));
}

static void mark_inside_and_exec(void)
{
	mark_inside();
	exec_known();
}

static void mark_outside(void)
{
	mark("outside");
}

static void move_self(void)
{
	for (int i = 0; i < MOVES; i++) {
		pid_t born_in = start_child_in(CGROUP, mark_inside_and_exec), forked, born_out;

		move_to_cgroup(CGROUP, 0);
		mark_inside();
		forked = start_child(mark_inside_and_exec);
		born_out = start_child_in("", mark_outside);
		move_to_cgroup("", 0);
		mark_outside();
		expect_exit(born_in, 0);
		expect_exit(forked, 0);
		expect_exit(born_out, 0);
	}
	shared->busy_movers--;
}

static void *mark_by_step(void *seen)
{
	for (;;) {
		int step = shared->step;

		if (step % 2)
			mark("either");
		else if (step % 4)
			mark_inside();
		else
			mark_outside();
		*(_Atomic int *)seen = step;
		usleep(any_below(3000));
	}
	return NULL;
}

static void be_pushed(void)
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, mark_by_step, &shared->seen[1]), 0);
	mark_by_step(&shared->seen[0]);
}

static void next_step(void)
{
	shared->step++;
	wait_until(shared->seen[0] == shared->step && shared->seen[1] == shared->step);
}

static void push_another(void)
{
	pid_t pushed = start_child(be_pushed);

	for (int i = 0; i < 2 * MOVES; i++) {
		/* A short-lived process, so that moves meet its exec and its exit. */
		pid_t brief = start_child(exec_known);

		move_to_cgroup(CGROUP, brief);
		next_step();
		move_to_cgroup(i % 2 ? "" : CGROUP, pushed);
		next_step();
		expect_exit(brief, 0);
	}
	must(kill(pushed, SIGKILL));
	expect_killed(pushed, SIGKILL);
	shared->busy_movers--;
}

static void start_movers(void)
{
	shared = shared_memory(sizeof(*shared));
	close(open_cgroup(CGROUP));
	shared->busy_movers = 2;
	start_child(move_self);
	start_child(push_another);
}

static void reap_movers(void)
{
	for (int status; wait(&status) > 0;)
		assert_int_equal(status, 0);
}

/* Counts the marks from inside, until a read gives none. */
static int read_marks(struct tracer *tracer, int timeout_ms)
{
	const struct rawpmu_record *record;
	int inside = 0;

	while (rawpmu_read(tracer->pmu, &record, timeout_ms) > 0) {
		const char *text = mark_of(record) ?: "";

		assert_int_not_equal(record->type, RAWPMU_RECORD_LOST);
		assert_string_not_equal(text, "outside");
		inside += !strcmp(text, "inside");
	}
	return inside;
}

static void all_from_inside_and_none_from_outside(void)
{
	for (unsigned long round = number_from("ROUNDS", 1); round; round--) {
		/* So small that threads also wait for the reader. */
		struct tracer tracer = { .config = { .flags = RAWPMU_TRACE_MAPS, .ring_size = 4096 } };
		int inside = 0;

		alarm(PATIENCE_SECONDS);
		trace_marks_in(&tracer, CGROUP);
		start_movers();
		while (shared->busy_movers)
			inside += read_marks(&tracer, 20);
		succeeds(rawpmu_detach(tracer.pmu));
		inside += read_marks(&tracer, -1);
		reap_movers();
		assert_int_equal(inside, shared->inside_marks);
		rawpmu_close(tracer.pmu);
	}
}

static void tracers_come_and_go(void)
{
	struct machine_state before;

	read_machine_state(&before);
	for (unsigned long round = number_from("ROUNDS", 1); round; round--) {
		alarm(PATIENCE_SECONDS);
		start_movers();
		while (shared->busy_movers) {
			struct tracer cgroup = { .config = { .flags = RAWPMU_TRACE_MAPS, .ring_size = 4096 } };
			struct tracer machine = cgroup;

			trace_marks_in(&cgroup, CGROUP);
			trace_marks_in(&machine, NULL);
			usleep(any_below(100000));
			if (one_in(2))
				succeeds(rawpmu_detach(cgroup.pmu));
			rawpmu_close(cgroup.pmu);
			rawpmu_close(machine.pmu);
		}
		reap_movers();
	}
	expect_machine_state(&before);
}

static void beget(void)
{
	int generation = shared->nr_born;

	shared->born[generation] = getpid();
	shared->nr_born++;
	usleep(any_below(3000));
	if (generation + 1 < GENERATIONS)
		start_child(beget);
	pause();
}

static void a_tree_grows_while_it_is_attached(void)
{
	struct anchor anchor = drop_anchor();

	for (unsigned long round = 3 * number_from("ROUNDS", 1); round; round--) {
		struct tracer tracer = { .config.flags = RAWPMU_TRACE_NO_RING };
		int head_start = 1 + (int)any_below(GENERATIONS / 2);
		struct rawpmu_snapshot snapshot;

		alarm(PATIENCE_SECONDS);
		shared = shared_memory(sizeof(*shared));
		start_child(beget);
		start_tracer(&tracer);
		while (shared->nr_born < head_start)
			sched_yield();
		succeeds(rawpmu_attach_tree(tracer.pmu, shared->born[0]));
		wait_until(shared->nr_born == GENERATIONS);
		for (int i = 0; i < GENERATIONS; i++)
			succeeds(rawpmu_snapshot(tracer.pmu, shared->born[i], &snapshot));
		for (int i = 0; i < GENERATIONS; i++)
			must(kill(shared->born[i], SIGKILL));
		rawpmu_close(tracer.pmu);
	}
	raise_anchor(anchor);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(all_from_inside_and_none_from_outside),
		isolated_test(tracers_come_and_go),
		isolated_test(a_tree_grows_while_it_is_attached),
	};

	return run_cases(cases, argc, argv);
}
