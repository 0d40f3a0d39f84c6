// SPDX-License-Identifier: GPL-2.0
/*
 * Records as perf's samples. perf adds up the branches of all samples, so each
 * holds only those that are fresh. A call stack becomes a call chain instead.
 */
#include <stdio.h>
#include <sys/param.h>

#include "array-size.h"
#include "common/output.h"
#include "print/record-names.h"
#include "rawpmu-syscalls.h"
#include "report/export-perf.h"
#include "report/export.h"

struct sample {
	uint64_t id;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t count;
	union {
		struct perf_branch_entry branches[RAWPMU_MAX_DEPTH];
		uint64_t chain[2 + RAWPMU_MAX_DEPTH];
	};
};

static bool has_call_stacks;

static uint64_t branch_sample_type_of(uint32_t filter)
{
	static const struct {
		uint32_t ours, perfs;
	} kinds[] = {
		{ RAWPMU_BRANCH_USER, PERF_SAMPLE_BRANCH_USER },
		{ RAWPMU_BRANCH_KERNEL, PERF_SAMPLE_BRANCH_KERNEL },
		{ RAWPMU_BRANCH_COND, PERF_SAMPLE_BRANCH_COND },
		{ RAWPMU_BRANCH_IND_JUMP, PERF_SAMPLE_BRANCH_IND_JUMP },
		{ RAWPMU_BRANCH_CALL, PERF_SAMPLE_BRANCH_CALL },
		{ RAWPMU_BRANCH_IND_CALL, PERF_SAMPLE_BRANCH_IND_CALL },
		{ RAWPMU_BRANCH_RETURN, PERF_SAMPLE_BRANCH_ANY_RETURN },
	};
	uint64_t type = PERF_SAMPLE_BRANCH_TYPE_SAVE;

	/* Only then does perf take the code between two branches to have run straight. */
	if ((filter & RAWPMU_BRANCH_ANY) == RAWPMU_BRANCH_ANY) {
		type |= PERF_SAMPLE_BRANCH_ANY;
		filter &= ~RAWPMU_BRANCH_ANY;
	}
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		type |= filter & kinds[i].ours ? kinds[i].perfs : 0;
	return type;
}

static void perf_open(const char *path, const struct rawpmu_file_info *info)
{
	struct perf_event_attr attr = {
		/* As "branches" with this period, perf would take it for Intel's BTS. */
		.type = PERF_TYPE_RAW,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
		.exclude_kernel = !(info->filter & RAWPMU_BRANCH_KERNEL),
		.exclude_hv = 1,
	};

	has_call_stacks = info->filter & RAWPMU_BRANCH_CALL_STACK;
	if (has_call_stacks) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	} else {
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = branch_sample_type_of(info->filter);
	}
	perf_file_open(path, &attr);
}

/* Events are named as "enter:openat", "exit:i386:mmap2" and "signal". */
static uint64_t event_of(const struct rawpmu_record *record)
{
	const char *type = record_type_name(record->type);
	const struct rawpmu_syscall *call = &record->syscall;
	uint64_t id = 0;
	char name[128];

	if (record->type == RAWPMU_RECORD_ENTER || record->type == RAWPMU_RECORD_EXIT) {
		bool is_native = call->abi == RAWPMU_ABI_X86_64;

		snprintf(name, sizeof(name), "%s:%s%s%s", type,
			 is_native ? "" : rawpmu_abi_name(call->abi), is_native ? "" : ":",
			 rawpmu_syscall_name(call->abi, call->nr));
		id = perf_file_event(name, false);
	}
	return id ?: perf_file_event(type, true);
}

static unsigned int type_of(uint32_t kind)
{
	switch (kind) {
	case RAWPMU_BRANCH_COND:
		return PERF_BR_COND;
	case RAWPMU_BRANCH_JUMP:
		return PERF_BR_UNCOND;
	case RAWPMU_BRANCH_IND_JUMP:
		return PERF_BR_IND;
	case RAWPMU_BRANCH_CALL:
		return PERF_BR_CALL;
	case RAWPMU_BRANCH_IND_CALL:
		return PERF_BR_IND_CALL;
	case RAWPMU_BRANCH_RETURN:
		return PERF_BR_RET;
	default:
		return PERF_BR_UNKNOWN;
	}
}

/* These two return the size of what they added. */
static size_t add_fresh_branches(struct sample *sample, const struct rawpmu_record *record,
				 const struct rawpmu_places *places)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	const struct rawpmu_timing *timings = rawpmu_timings(record);

	sample->count = MIN(record->fresh, record->nr_branches);
	for (size_t i = 0; i < sample->count; i++) {
		struct rawpmu_timing timing = timings ? timings[i] : (struct rawpmu_timing){};

		perf_maps_correct(record, branches[i].to, places->branches[i].to);
		perf_maps_correct(record, branches[i].from, places->branches[i].from);
		sample->branches[i] = (struct perf_branch_entry){
			.from = branches[i].from,
			.to = branches[i].to,
			.mispred = !!(timing.flags & RAWPMU_TIMING_MISPREDICTED),
			.predicted = !!(timing.flags & RAWPMU_TIMING_PREDICTED),
			.in_tx = !!(timing.flags & RAWPMU_TIMING_IN_TX),
			.abort = !!(timing.flags & RAWPMU_TIMING_ABORT),
			.cycles = timing.cycles,
			.type = type_of(places->branches[i].from->kind),
		};
	}
	return sample->count * sizeof(*sample->branches);
}

static size_t add_call_chain(struct sample *sample, const struct rawpmu_record *record,
			     const struct rawpmu_places *places)
{
	const struct rawpmu_branch *calls = rawpmu_branches(record);

	sample->chain[sample->count++] = PERF_CONTEXT_USER;
	sample->chain[sample->count++] = sample->ip;
	for (size_t i = 0; i < record->nr_branches; i++) {
		perf_maps_correct(record, calls[i].from, places->branches[i].from);
		sample->chain[sample->count++] = calls[i].from;
	}
	return sample->count * sizeof(*sample->chain);
}

static void put_sample(const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	struct sample sample = {
		event_of(record), record->ip, record->pid, record->tid, record->time_ns,
		.cpu = record->cpu,
	};
	size_t size = offsetof(struct sample, branches);

	if (record->ip)
		perf_maps_correct(record, record->ip, places->ip);
	size += has_call_stacks ? add_call_chain(&sample, record, places) :
				  add_fresh_branches(&sample, record, places);
	perf_file_put(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, &sample, size, NULL);
}

/* The call stack at an exit, a fork or an end only repeats that of the entry. */
static bool is_sampled(const struct rawpmu_record *record)
{
	if (record->type == RAWPMU_RECORD_ENTER || record->type == RAWPMU_RECORD_SIGNAL)
		return true;
	return !has_call_stacks && record->nr_branches && record->fresh &&
	       record_type_name(record->type);
}

static bool perf_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
		     bool is_chosen)
{
	if (is_chosen && is_sampled(record))
		put_sample(record, places);
	if (record->type == RAWPMU_RECORD_LOST) {
		uint64_t id_and_count[] = { 0, record->lost.count };

		perf_file_put(PERF_RECORD_LOST, 0, id_and_count, sizeof(id_and_count), NULL);
	}
	perf_maps_follow(record, places);
	return output_end_record();
}

static bool perf_close(void)
{
	perf_maps_free();
	return perf_file_close();
}

const struct exporter perf_exporter = { "perf", perf_open, perf_add, perf_close };
