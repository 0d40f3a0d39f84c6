// SPDX-License-Identifier: GPL-2.0
/* Checks of branch histories. Unlike counts, these must be exact. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "array-size.h"
#include "selftest/walk.h"

#define WALKS		16
#define SLOW_WALKS	4
#define STEPS		160	/* instructions: the whole path, and a few around it */
#define COIN_SNAPSHOTS	64
#define RING_SIZE	(64 << 10)

#define FORMAT_MASK	0x3f
#define FIRST_FORMAT	3	/* of the legacy ones that rawpmu drives */
#define LAST_FORMAT	7

/* The module hides a recorder that fails its test at load. That is a failure, not an absence. */
static void check_presence(const struct check_env *env)
{
	unsigned int format = env->capabilities & FORMAT_MASK;
	bool reported = read_cpuid(CPUID_FEATURES).edx & CPUID_FEATURES_EDX_ARCH_LBR ||
			read_cpuid(CPUID_AMD_PERFMON).eax & CPUID_AMD_PERFMON_EAX_LBR ||
			(format >= FIRST_FORMAT && format <= LAST_FORMAT);
	const char *reason = env->caps->no_recorder_reason;

	if (env->caps->recorder != RAWPMU_RECORDER_NONE)
		conclude(PASSED, "%u deep", env->caps->depth);
	if (!reported)
		conclude(NOT_APPLICABLE, "%s", reason);
	/* The module does not try a model whose depth it must be told with lbr_depth. */
	conclude(strstr(reason, "lbr_depth") ? NOT_VERIFIED : FAILED, "the CPU claims one, but %s",
		 reason);
}

static void walk_often(struct walk *walk, unsigned int times)
{
	walk_start(walk);
	while (times--)
		walk_once(walk);
	walk_finish(walk);
}

/* The path is longer than any stack, so a wrong depth or format shows, as do far branches. */
static void check_history(const struct check_env *env)
{
	walk_often(&(struct walk){ .env = env, .label = "branches" }, WALKS);
}

static void check_filters(const struct check_env *env)
{
	static const struct {
		const char *name;
		uint32_t filter;
	} filters[] = {
		{ "cond", RAWPMU_BRANCH_COND },
		{ "jump", RAWPMU_BRANCH_JUMP },
		{ "ind_jmp", RAWPMU_BRANCH_IND_JUMP },
		{ "call", RAWPMU_BRANCH_CALL },
		{ "ind_call", RAWPMU_BRANCH_IND_CALL },
		{ "any_ret", RAWPMU_BRANCH_RETURN },
		{ "any_call", RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		struct walk walk = {
			.env = env,
			.label = filters[i].name,
			.config.filter = filters[i].filter,
		};

		/* A recorder that can take the two kinds of call apart has shown enough. */
		if (env->caps->nr_filter_choices ? rawpmu_caps_have_filter(env->caps, filters[i].filter) :
						   __builtin_popcount(filters[i].filter) == 1)
			walk_often(&walk, WALKS);
	}
}

/*
 * The module marks the recorder's stack at each record. With a record after every
 * @legs legs, each must find the marker of the one before.
 */
static void find_markers(const struct check_env *env, unsigned int legs)
{
	struct walk walk = {
		.env = env,
		.label = "branches",
		.config = { .flags = RAWPMU_TRACE_NO_EXIT, .ring_size = RING_SIZE },
	};
	const unsigned int nr_markers = WALKS * ((NR_LEGS - 1) / legs - 1);
	unsigned int found = 0;

	must(rawpmu_choose_syscall(&walk.config, RAWPMU_ABI_NATIVE, SYS_getppid));
	for (unsigned int leg = 0; leg < NR_LEGS; leg++)
		walk.ends[leg].nr = (leg + 1) % legs ? SYS_getpid : SYS_getppid;
	walk_start(&walk);
	for (int i = 0; i < WALKS; i++) {
		walk_once(&walk);
		for (unsigned int leg = legs - 1; leg < NR_LEGS - 1; leg += legs) {
			const struct rawpmu_record *record;

			if (rawpmu_read(walk.pmu, &record, 0) != 1)
				conclude(FAILED, "a syscall has no record");
			walk_compare(&walk, record, leg);
			if (leg < legs || record->flags & RAWPMU_FLAG_OVERRUN)
				continue;
			if (record->fresh != legs * BRANCHES_IN_LEG)
				conclude(FAILED, "%u new branches, NOT %u", record->fresh,
					 legs * BRANCHES_IN_LEG);
			found++;
		}
	}
	walk_finish(&walk);
	/* On AMD, wrong-path entries can push the marker out. */
	expect_between("markers found", found,
		       env->caps->recorder == RAWPMU_RECORDER_AMD_V2 ? nr_markers / 2 : nr_markers,
		       nr_markers);
}

/* One leg is few enough branches for the module to read them singly. */
static void check_marker(const struct check_env *env)
{
	find_markers(env, 1);
}

/* Two legs are too many for that, and the whole path fills the stack. */
static void check_xsaves(const struct check_env *env)
{
	struct rawpmu_caps *caps;

	if (env->caps->readout == RAWPMU_READOUT_MSR)
		conclude(NOT_APPLICABLE, "entries are read singly");
	find_markers(env, 2);
	walk_often(&(struct walk){ .env = env, .label = "a full stack" }, WALKS);

	/* Only now, since the module may have put this CPU's trial off until its first use. */
	caps = rawpmu_get_caps();
	if (!caps)
		conclude(FAILED, "%s", rawpmu_error());
	if (caps->readout == RAWPMU_READOUT_XSAVES_FAILED)
		conclude(FAILED, "it failed the module's trial, so entries are read singly");
	free(caps);
}

static struct leg_end sleep_for(const struct timespec *time)
{
	return (struct leg_end){ .nr = SYS_nanosleep, .args = { (long)time } };
}

static struct leg_end move_to(const struct cpu_mask *cpus)
{
	return (struct leg_end){
		.nr = SYS_sched_setaffinity, .args = { 0, sizeof(*cpus), (long)cpus }
	};
}

static const struct timespec short_sleep = { .tv_nsec = 100000 };

/* Long enough for another process to get to run. */
static const struct timespec medium_sleep = { .tv_nsec = 2000000 };

/* Long enough for the deep idle states that wipe the stack. */
static const struct timespec long_sleep = { .tv_nsec = 20000000 };

static void check_sleep(const struct check_env *env)
{
	struct walk walk = { .env = env, .label = "branches" };

	for (unsigned int leg = 0; leg < NR_LEGS; leg++)
		walk.ends[leg] = sleep_for(leg == NR_LEGS - 2 ? &long_sleep : &short_sleep);
	walk_often(&walk, SLOW_WALKS);
}

/* Whenever we sleep, another traced process fills this CPU's stack, and idle never wipes it. */
static void walk_with_neighbour(struct walk *walk)
{
	pid_t pid, parent = getpid();
	int ready[2];
	char byte;

	pid = pipe(ready) ? -1 : fork();
	if (pid < 0)
		conclude(FAILED, "cannot start a neighbour: %m");
	if (!pid) {
		end_with_parent(parent);
		walk_start(&(struct walk){ .env = walk->env });
		if (write(ready[1], "", 1) == 1)
			known_loop(ULONG_MAX);
		_exit(1);
	}
	close(ready[1]);
	if (read(ready[0], &byte, 1) != 1)
		conclude(FAILED, "the neighbour did not start");

	for (unsigned int leg = 0; leg < NR_LEGS; leg++)
		walk->ends[leg] = sleep_for(&medium_sleep);
	walk_often(walk, SLOW_WALKS);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

static void check_neighbour(const struct check_env *env)
{
	walk_with_neighbour(&(struct walk){ .env = env, .label = "branches" });
}

static void check_migration(const struct check_env *env)
{
	struct walk walk = { .env = env, .label = "branches" };
	struct cpu_mask cpus[2];

	if (env->core->other_cpu < 0)
		conclude(NOT_VERIFIED, "there is only one CPU to run on");
	cpus[0] = only_cpu(env->core->first_cpu);
	cpus[1] = only_cpu(env->core->other_cpu);
	for (unsigned int leg = 0; leg < NR_LEGS; leg++)
		walk.ends[leg] = move_to(&cpus[leg % 2]);
	walk_often(&walk, SLOW_WALKS);
}

/* Only this mode writes real entries back, and on Architectural LBR wipes by writing the depth. */
static void check_call_stack(const struct check_env *env)
{
	struct walk walk = {
		.env = env,
		.label = "open calls",
		.config.filter = RAWPMU_BRANCH_CALL_STACK,
		.ends = { [1] = sleep_for(&short_sleep), [3] = sleep_for(&long_sleep) },
	};

	if (!(env->caps->filters & RAWPMU_BRANCH_CALL_STACK))
		conclude(NOT_APPLICABLE, "this recorder has no such mode");
	if (env->caps->claim & RAWPMU_CLAIM_STATE_ADVISORY)
		conclude(NOT_APPLICABLE, "the module refuses it where perf ignores the claim");
	walk_often(&walk, SLOW_WALKS);
	walk_with_neighbour(&(struct walk){
		.env = env,
		.label = "with a neighbour",
		.config.filter = RAWPMU_BRANCH_CALL_STACK,
	});
}

static _Noreturn void walk_under_ptrace(const struct check_env *env)
{
	struct walk walk = { .env = env, .label = "branches" };

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
		conclude(NOT_VERIFIED, "ptrace is refused: %m");
	walk_start(&walk);
	breakpoint();
	walk_once(&walk);
	walk_finish(&walk);
	_exit(0);
}

/* A debug trap turns Intel's recorders off. What it does to AMD's is not documented. */
static void check_debug_traps(const struct check_env *env)
{
	pid_t pid = fork();
	int status;

	if (pid < 0)
		conclude(FAILED, "cannot fork: %m");
	if (!pid)
		walk_under_ptrace(env);
	for (int stops = 0;; stops++) {
		if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
			conclude(FAILED, "cannot wait: %m");
		if (!status)
			return;
		if (!WIFSTOPPED(status) || WSTOPSIG(status) == SIGSEGV ||
		    ptrace(stops < STEPS ? PTRACE_SINGLESTEP : PTRACE_CONT, pid, NULL, NULL))
			conclude(FAILED, "the stepped process has wait status %#x", status);
	}
}

static struct walk timed_walk(const struct check_env *env)
{
	return (struct walk){
		.env = env, .label = "branches", .config.flags = RAWPMU_TRACE_TIMING
	};
}

static unsigned int count_flagged(const struct rawpmu_record *record, unsigned int flags)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);
	unsigned int count = 0;

	for (unsigned int i = 0; timings && i < record->nr_branches; i++)
		count += !!(timings[i].flags & flags);
	return count;
}

/* Where an entry keeps its flags and cycles depends on a format that the CPU reports. */
static void check_entry_format(const struct check_env *env)
{
	unsigned int predicted = 0, timed = 0, transactional = 0;
	struct walk walk = timed_walk(env);
	const struct rawpmu_record *record = &walk.snapshot.record;

	if (!env->caps->timing)
		conclude(NOT_APPLICABLE, "entries hold only addresses");
	walk_start(&walk);
	for (int i = 0; i < WALKS; i++) {
		const struct rawpmu_timing *timings;

		walk_once(&walk);
		predicted += count_flagged(record, RAWPMU_TIMING_PREDICTED);
		transactional += count_flagged(record, RAWPMU_TIMING_IN_TX | RAWPMU_TIMING_ABORT);
		timings = rawpmu_timings(record);
		for (unsigned int age = 0; timings && age < record->nr_branches; age++)
			timed += !!timings[age].cycles;
	}
	walk_finish(&walk);

	expect_between("in a transaction", transactional, 0, 0);
	if (env->caps->timing & RAWPMU_TIMING_CAP_MISPREDICT)
		expect_between("predicted", predicted, WALKS, INT64_MAX);
	if (env->caps->timing & RAWPMU_TIMING_CAP_CYCLES)
		expect_between("with cycles", timed, WALKS, INT64_MAX);
}

/* A third of flip_coins()'s taken branches are random, and half of those are mispredicted. */
static void check_mispredict_flag(const struct check_env *env)
{
	struct walk walk = timed_walk(env);
	unsigned int missed = 0, seen = 0;

	if (!(env->caps->timing & RAWPMU_TIMING_CAP_MISPREDICT))
		conclude(NOT_APPLICABLE, "entries have no such flag");
	walk_start(&walk);
	for (int i = 0; i < COIN_SNAPSHOTS; i++) {
		flip_coins(RAWPMU_MAX_DEPTH);
		must(rawpmu_snapshot_self(walk.pmu, &walk.snapshot));
		missed += count_flagged(&walk.snapshot.record, RAWPMU_TIMING_MISPREDICTED);
		seen += walk.snapshot.record.nr_branches;
	}
	expect_between("in 100 entries", seen ? missed * 100 / seen : 0, 3, 60);
}

const struct check history_checks[] = {
	{ "recorder", 0, check_presence },
	{ "history", NEEDS_RECORDER, check_history },
	{ "filters", NEEDS_RECORDER, check_filters },
	{ "marker", NEEDS_RECORDER, check_marker },
	{ "xsaves", NEEDS_RECORDER, check_xsaves },
	{ "sleep", NEEDS_RECORDER, check_sleep },
	{ "neighbour", NEEDS_RECORDER, check_neighbour },
	{ "migration", NEEDS_RECORDER, check_migration },
	{ "call-stack", NEEDS_RECORDER, check_call_stack },
	{ "debug-traps", NEEDS_RECORDER, check_debug_traps },
	{ "entry-format", NEEDS_RECORDER, check_entry_format },
	{ "mispredict-flag", NEEDS_RECORDER | NEEDS_SILICON, check_mispredict_flag },
	{}
};
