// SPDX-License-Identifier: GPL-2.0
/* Runs a known path under tracing, and compares the history with it. */
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>

#include "platform.h"
#include "selftest/walk.h"

#define PLACE_SIZE	32
/* Open since tracing began, unless inlined: walk_once() and nest_calls(). */
#define OUTER_CALLS	2

static const uint32_t leg_kinds[BRANCHES_IN_LEG] = {
	RAWPMU_BRANCH_COND, RAWPMU_BRANCH_JUMP, RAWPMU_BRANCH_IND_JUMP,
	RAWPMU_BRANCH_CALL, RAWPMU_BRANCH_RETURN, RAWPMU_BRANCH_IND_CALL, RAWPMU_BRANCH_RETURN,
};

static bool nests(const struct walk *walk)
{
	return walk->config.filter & RAWPMU_BRANCH_CALL_STACK;
}

void walk_start(struct walk *walk)
{
	walk->pmu = open_context();
	walk->config.size = sizeof(walk->config);
	if (!walk->config.ring_size)
		walk->config.flags |= RAWPMU_TRACE_NO_RING;
	must(rawpmu_trace(walk->pmu, &walk->config));
	must(rawpmu_attach(walk->pmu, 0, RAWPMU_ATTACH_NO_FOLLOW));

	for (unsigned int leg = 0; leg < NR_LEGS; leg++)
		walk->ends[leg].nr = walk->ends[leg].nr ?: SYS_getppid;
	walk->request = (struct rawpmu_snapshot_request){
		.size = sizeof(walk->request),
		.record = (uintptr_t)&walk->snapshot,
		.record_size = sizeof(walk->snapshot),
	};
	walk->ends[NR_LEGS - 1] = (struct leg_end){
		.nr = SYS_ioctl,
		.args = { walk->pmu->fd, RAWPMU_IOC_SNAPSHOT, (long)&walk->request },
	};
	walk->shortest = UINT_MAX;
}

/* The branches that the filter lets through up to the end of a leg, newest first. */
static unsigned int list_expected(const struct walk *walk, unsigned int leg,
				  struct rawpmu_branch expected[RAWPMU_MAX_DEPTH])
{
	const struct rawpmu_branch *taken = IS_X86 && nests(walk) ? open_calls : path_branches;
	unsigned int i = (leg + 1) * (nests(walk) ? 1 : BRANCHES_IN_LEG), count = 0;

	while (i-- && count < walk->config.depth) {
		if (nests(walk) || walk->config.filter & leg_kinds[i % BRANCHES_IN_LEG])
			expected[count++] = taken[i];
	}
	return count;
}

/* A report is public, so it gets no address. */
static const char *place(uint64_t address, char text[PLACE_SIZE])
{
	if (address < (uintptr_t)programs_start || address >= (uintptr_t)programs_end)
		return (int64_t)address < 0 ? "the kernel" : address ? "elsewhere" : "zero";
	snprintf(text, PLACE_SIZE, "+%#lx", address - (uintptr_t)programs_start);
	return text;
}

unsigned int walk_compare(const struct walk *walk, const struct rawpmu_record *record,
			  unsigned int leg)
{
	const struct rawpmu_branch *found = rawpmu_branches(record);
	struct rawpmu_branch expected[RAWPMU_MAX_DEPTH];
	unsigned int age, count = list_expected(walk, leg, expected);
	char text[4][PLACE_SIZE];

	if (record->flags & RAWPMU_FLAG_GAP && is_partition())
		conclude(NOT_VERIFIED, "%s: a gap, as when the hypervisor takes the CPU away", walk->label);
	/* A call stack always has a gap: the calls before the attach. */
	if (record->flags & RAWPMU_FLAG_GAP && !nests(walk))
		conclude(FAILED, "%s: the recorder was turned off, wiped or taken", walk->label);
	if (nests(walk) && record->nr_branches > count + OUTER_CALLS)
		conclude(FAILED, "%s: %u entries, so the stack was not emptied", walk->label,
			 record->nr_branches);
	for (age = 0; age < count && age < record->nr_branches; age++) {
		if (found[age].from != expected[age].from || found[age].to != expected[age].to)
			conclude(FAILED, "%s: entry %u is %s -> %s, NOT %s -> %s", walk->label, age,
				 place(found[age].from, text[0]), place(found[age].to, text[1]),
				 place(expected[age].from, text[2]),
				 place(expected[age].to, text[3]));
	}
	return age;
}

void walk_once(struct walk *walk)
{
	long snapshot_result;
	unsigned int length;

	if (IS_X86 && nests(walk))
		nest_calls(walk->ends);
	else
		walk_path(walk->ends);

	snapshot_result = walk->ends[NR_LEGS - 1].result;
	if (snapshot_result < 0)
		must(rawpmu_request_failed(walk->pmu, (int)-snapshot_result));
	for (unsigned int leg = 0; leg < NR_LEGS; leg++) {
		if (walk->ends[leg].result < 0)
			conclude(FAILED, "%s: syscall %ld failed with error %ld", walk->label,
				 walk->ends[leg].nr, -walk->ends[leg].result);
	}

	length = walk_compare(walk, &walk->snapshot.record, NR_LEGS - 1);
	walk->shortest = length < walk->shortest ? length : walk->shortest;
	walk->longest = length > walk->longest ? length : walk->longest;
}

void walk_finish(struct walk *walk)
{
	struct rawpmu_branch expected[RAWPMU_MAX_DEPTH];
	unsigned int full = list_expected(walk, NR_LEGS - 1, expected);

	/* AMD's wrong-path entries use up slots. More than half of 16 is still more than a leg. */
	if (walk->env->caps->recorder == RAWPMU_RECORDER_AMD_V2)
		expect_between(walk->label, walk->longest, full / 2 + 1, full);
	/* On Power an indirect branch takes two slots. */
	else if (walk->env->caps->recorder == RAWPMU_RECORDER_POWER_BHRB)
		expect_between(walk->label, walk->shortest, MIN(full, walk->env->caps->depth / 2), full);
	else
		expect_between(walk->label, walk->shortest, full, full);
	rawpmu_close(walk->pmu);
}
