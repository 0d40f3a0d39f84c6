// SPDX-License-Identifier: GPL-2.0
/* The storm's targets, and the tracers that check their histories. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "counting.h"
#include "storm.h"

#define KNOWN		"small"
#define FAMILY_CALLS	6
#define MAX_FOLLOWED	64

static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The witness is a known program, traced from end to end. */
void trace_the_witness(void)
{
	struct known_trace trace = { .rules.gaps = true, .may_freeze = getenv("SLEEP") };
	struct rawpmu *pin = open_in_storm();
	long start = now_ms();

	if (!pin)
		return;
	trace.tracer.config.ring_size = RAWPMU_MIN_RING_SIZE << pick(6);
	start_known(&trace, KNOWN);
	rawpmu_close(pin);
	storm->witness = trace.pid;
	while (step_known(&trace))
		;
	storm->witness = 0;
	finish_known(&trace);
	storm->pace_ms = now_ms() - start;
	storm->goals[EXACT_RUN] += trace.verifier.gaps < trace.verifier.entries;
	storm->goals[FLAGGED_RECORD] += trace.verifier.gaps > 0;
}

static bool ends_at(const struct rawpmu_snapshot *snapshot, const struct known_branch *newest)
{
	for (unsigned int i = 0; i < snapshot->record.nr_branches; i++, newest--)
		if (snapshot->branches[i].from != newest->from ||
		    snapshot->branches[i].to != newest->to)
			return false;
	return true;
}

void snapshot_the_witness(void)
{
	const struct known_run *run = known_expectation(KNOWN);
	struct rawpmu *pmu = open_in_storm();
	struct rawpmu_snapshot snapshot;

	for (int i = 0; pmu && i < 10 && !storm->lull; i++, nap(100)) {
		pid_t family = storm->family, witness = storm->witness;
		size_t end;

		if (family)
			happened(rawpmu_snapshot(pmu, family, &snapshot), ESRCH, ENODATA);
		if (!witness || !happened(rawpmu_snapshot(pmu, witness, &snapshot), ESRCH, ENODATA))
			continue;
		end = snapshot.record.nr_branches;
		if (!end)
			continue;
		while (!ends_at(&snapshot, &run->branches[end - 1]))
			require(++end <= run->nr_branches, "a snapshot is no run of the program");
		storm->goals[EXACT_SNAPSHOT]++;
	}
	rawpmu_close(pmu);
}

/* The family makes threads and children, and ends by exit, exec or SIGKILL. */
static void hop(void)
{
	hop_syscall(SYS_getppid, 0, 0, 0);
}

static void *live(void *unused)
{
	for (int i = 0; i < FAMILY_CALLS; i++) {
		hop();
		if (pick(6))
			nap(100);
		else
			expect_exit(start_child(hop), 0);
	}
	return unused;
}

static void *live_and_end_all(void *program)
{
	live(NULL);
	if (is_wanted(SAW_SECOND_THREADS_EXEC) || pick(3))
		must(execl(program, KNOWN, NULL));
	_exit(0);
}

static void be_a_family(void)
{
	char *program = built("tests/fixtures/known/" KNOWN);
	pthread_t thread;

	nap(100);
	assert_int_equal(pthread_create(&thread, NULL, live, NULL), 0);
	for (int i = 0; i < 10 && storm->attached != getpid(); i++)
		nap(200);
	assert_int_equal(pthread_create(&thread, NULL, live_and_end_all, program), 0);
	/* The first thread may go before the others. */
	if (pick(2))
		syscall(SYS_exit, 0);
	for (;;)
		live(NULL);
}

void raise_a_family(void)
{
	run_killable(be_a_family, &storm->family);
}

/* The threads that have made a record and not yet their last. */
struct followed {
	uint32_t tids[MAX_FOLLOWED];
	unsigned int count;
	bool lost;
};

/* Returns whether it is the thread's first record. */
static bool follow(struct followed *followed, const struct rawpmu_record *record)
{
	bool execed = record->type == RAWPMU_RECORD_EXEC;
	uint32_t tid = execed ? record->exec.old_tid : record->tid;
	unsigned int i = 0;
	bool first;

	while (i < followed->count && followed->tids[i] != tid)
		i++;
	first = i == followed->count;
	followed->count += first;
	require(followed->count < MAX_FOLLOWED, "too many threads have no end record");
	followed->tids[i] = record->tid;
	if (record->type == RAWPMU_RECORD_END)
		followed->tids[i] = followed->tids[--followed->count];
	return first;
}

/* A history that began at the attach or after a gap is short, but never wrong. */
static void check_hops(const struct rawpmu_record *record, bool may_be_short)
{
	const struct rawpmu_branch *branch = rawpmu_branches(record);
	uint64_t to = (uintptr_t)hop_syscall_at;

	for (unsigned int i = 0; i < record->nr_branches; i++, to -= HOP_BYTES)
		require(branch[i].from == to - HOP_BYTES && branch[i].to == to,
			"branch %u of the hops is %#llx>%#llx", i, branch[i].from, branch[i].to);
	if (may_be_short || record->flags & RAWPMU_FLAG_GAP)
		return;
	expect_syscall_hops(record);
	storm->goals[EXACT_HOPS]++;
}

static void check_record(struct followed *followed, const struct rawpmu_record *record)
{
	bool first;

	followed->lost |= record->type == RAWPMU_RECORD_LOST;
	if (followed->lost || record->type == RAWPMU_RECORD_MAP)
		return;
	first = follow(followed, record);

	switch (record->type) {
	case RAWPMU_RECORD_ENTER:
		if (record->ip == (uintptr_t)after_hop_syscall)
			check_hops(record, first);
		break;
	case RAWPMU_RECORD_FORK:
		assert_false(record->fork.flags & RAWPMU_FORK_UNTRACED);
		storm->goals[SAW_FORK]++;
		break;
	case RAWPMU_RECORD_EXEC:
		assert_int_equal(record->nr_branches, 0);
		storm->goals[SAW_SECOND_THREADS_EXEC] += record->exec.old_tid != record->tid;
		break;
	case RAWPMU_RECORD_END:
		storm->goals[SAW_EXIT] += record->end.reason == RAWPMU_END_EXIT;
		storm->goals[SAW_KILL] += record->end.reason == RAWPMU_END_KILLED;
		break;
	}
}

static bool set_up(struct tracer *tracer)
{
	static const unsigned int extras[] = {
		0, 0, RAWPMU_TRACE_DROP, RAWPMU_TRACE_MAPS, RAWPMU_TRACE_TIMING,
		RAWPMU_TRACE_EXCLUSIVE,
	};
	struct rawpmu_counter_set set = instructions_and_fast();

	tracer->config = (struct rawpmu_trace_config){
		.size = sizeof(tracer->config),
		.flags = extras[pick(ARRAY_SIZE(extras))],
		.ring_size = RAWPMU_MIN_RING_SIZE << pick(3),
	};
	succeeds(rawpmu_choose_syscall(&tracer->config, RAWPMU_ABI_X86_64, SYS_getppid));
	if (!pick(6))
		happened(rawpmu_count_threads(tracer->pmu, &set, 0), EBUSY);
	return happened(rawpmu_trace(tracer->pmu, &tracer->config), EBUSY);
}

static void *detach_soon(void *pmu)
{
	nap(300);
	succeeds(rawpmu_detach(pmu));
	return NULL;
}

enum ending { CLOSE_EARLY, DETACH, READ_ALL };

static enum ending choose_ending(void)
{
	if (is_wanted(DETACHED) && pick(2))
		return DETACH;
	if (is_wanted(CLOSED) && pick(2))
		return CLOSE_EARLY;
	return pick(2) ? READ_ALL : pick(READ_ALL);
}

static void attach_and_read(struct tracer *tracer, pid_t family)
{
	bool attached = happened(rawpmu_attach(tracer->pmu, family, RAWPMU_ATTACH_PROCESS),
				 ESRCH, EBUSY);
	enum ending ending = choose_ending();
	unsigned int left = ending == CLOSE_EARLY ? pick(10) : UINT32_MAX;
	const struct rawpmu_record *record = NULL;
	struct followed followed = {};
	pthread_t detacher;

	if (!attached)
		return;
	storm->attached = family;
	if (ending == DETACH)
		assert_int_equal(pthread_create(&detacher, NULL, detach_soon, tracer->pmu), 0);
	for (; left && (record = next_record(tracer)); left--)
		check_record(&followed, record);
	if (ending == DETACH)
		pthread_join(detacher, NULL);

	require(!followed.lost || tracer->config.flags & RAWPMU_TRACE_DROP, "records were lost");
	require(!left || followed.lost || !followed.count, "thread %u has no end record",
		followed.tids[0]);
	storm->goals[DETACHED] += ending == DETACH;
	storm->goals[CLOSED] += !left;
}

static void be_a_tracer(void)
{
	struct tracer tracer = { .pmu = open_in_storm() };
	pid_t family;

	if (!tracer.pmu || !set_up(&tracer))
		return;
	family = storm->family;
	if (family)
		attach_and_read(&tracer, family);
	/* Otherwise the exit closes it. */
	if (pick(2))
		rawpmu_close(tracer.pmu);
}

void trace_the_family(void)
{
	storm->goals[TRACER_KILLED] += run_killable(be_a_tracer, &storm->tracers[pick(TRACERS)]);
	nap(400);
}
