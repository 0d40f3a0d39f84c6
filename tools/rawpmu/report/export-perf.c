// SPDX-License-Identifier: GPL-2.0
/*
 * Records as perf's samples. perf adds up the branches of all samples, so each
 * holds only those that are fresh. A call stack becomes a call chain instead.
 */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "array-size.h"
#include "common/output.h"
#include "print/history-cache.h"
#include "print/read-loop.h"
#include "rawpmu-syscalls.h"
#include "rawpmu-words.h"
#include "report/export-args.h"
#include "report/export-perf.h"
#include "report/export.h"
#include "report/tally.h"
#include "syscall-abi.h"

#define NR_RECENT_EVENTS	512
/* A sample's size has 16 bits. */
#define LONGEST_TEXT		60000

/* A call chain or a branch stack follows it, as a count and its entries. */
struct sample {
	struct perf_event_header header;
	uint64_t id;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
};

union entries {
	struct perf_branch_entry branches[RAWPMU_MAX_DEPTH];
	uint64_t calls[RAWPMU_MAX_DEPTH];
};

static bool has_call_stacks;

/* The events of entries and of exits, without arguments and with, by the syscall's number. */
static struct recent_event {
	uint64_t call;
	uint64_t id;
} recent_events[2][2][NR_RECENT_EVENTS];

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

static void perf_open(const char *path, const struct rawpmu_file_info *info,
		      const struct export_options *options)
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

	memset(recent_events, 0, sizeof(recent_events));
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
static uint64_t event_of_call(const struct rawpmu_record *record, bool has_text)
{
	const char *type = rawpmu_record_type_name(record->type);
	const struct rawpmu_syscall *call = &record->syscall;
	bool is_native = abi_is_native(call->abi);
	char name[PERF_EVENT_NAME_SIZE];

	snprintf(name, sizeof(name), "%s:%s%s%s", type, is_native ? "" : rawpmu_abi_name(call->abi),
		 is_native ? "" : ":", rawpmu_syscall_name(call->abi, call->nr));
	return perf_file_event(name, has_text, false) ?: perf_file_event(type, has_text, true);
}

static uint64_t event_of(const struct rawpmu_record *record, bool has_text)
{
	uint64_t call = call_as_number(&record->syscall);
	struct recent_event *recent;

	if (record->type != RAWPMU_RECORD_ENTER && record->type != RAWPMU_RECORD_EXIT)
		return perf_file_event(rawpmu_record_type_name(record->type), has_text, true);
	recent = &recent_events[record->type == RAWPMU_RECORD_EXIT][has_text][call % NR_RECENT_EVENTS];
	if (!recent->id || recent->call != call)
		*recent = (struct recent_event){ call, event_of_call(record, has_text) };
	return recent->id;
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

/* These two leave out the timing. They return whether any address needs a correction. */
static bool make_branch_stack(union entries *entries, const struct rawpmu_record *record,
			      const struct rawpmu_places *places, size_t count)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	bool corrects = false;

	for (size_t i = 0; i < count; i++) {
		corrects |= perf_maps_correct(record, branches[i].to, places->branches[i].to);
		corrects |= perf_maps_correct(record, branches[i].from, places->branches[i].from);
		entries->branches[i] = (struct perf_branch_entry){
			.from = branches[i].from,
			.to = branches[i].to,
			.type = type_of(places->branches[i].from->kind),
		};
	}
	return corrects;
}

static bool make_call_chain(union entries *entries, const struct rawpmu_record *record,
			    const struct rawpmu_places *places, size_t count)
{
	const struct rawpmu_branch *calls = rawpmu_branches(record);
	bool corrects = false;

	for (size_t i = 0; i < count; i++) {
		corrects |= perf_maps_correct(record, calls[i].from, places->branches[i].from);
		entries->calls[i] = calls[i].from;
	}
	return corrects;
}

/* Writes the corrections that they need. The result is in the cache or in the given room. */
static const void *entries_of(const struct rawpmu_record *record,
			      const struct rawpmu_places *places, size_t count, union entries *room,
			      size_t *size)
{
	struct history_key key = { read_history_id(record), perf_maps_version() << 8 | count };
	const void *cached = history_cache_find(key, size);

	if (cached)
		return cached;
	*size = count * (has_call_stacks ? sizeof(*room->calls) : sizeof(*room->branches));
	if (!(has_call_stacks ? make_call_chain : make_branch_stack)(room, record, places, count))
		history_cache_add(key, room, *size);
	return room;
}

static void add_timing(struct perf_branch_entry *branches, const struct rawpmu_timing *timings,
		       size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct perf_branch_entry entry = branches[i];

		entry.mispred = !!(timings[i].flags & RAWPMU_TIMING_MISPREDICTED);
		entry.predicted = !!(timings[i].flags & RAWPMU_TIMING_PREDICTED);
		entry.in_tx = !!(timings[i].flags & RAWPMU_TIMING_IN_TX);
		entry.abort = !!(timings[i].flags & RAWPMU_TIMING_ABORT);
		entry.cycles = timings[i].cycles;
		branches[i] = entry;
	}
}

static void *put_text(struct perf_text *raw, const struct rawpmu_record *record,
		      const struct record_args *args)
{
	size_t length = put_named_arguments(raw->text, args) - raw->text, padded;

	/* Only a damaged file has so much. */
	if (length > LONGEST_TEXT)
		length = stpcpy(raw->text + LONGEST_TEXT, "...") - raw->text;
	padded = roundup(length + 1, sizeof(uint64_t));
	memset(raw->text + length, 0, padded - length);
	*raw = (struct perf_text){
		.size = sizeof(*raw) - sizeof(raw->size) + padded,
		.tracepoint = PERF_TEXT_TRACEPOINT,
		.tid = record->tid,
		.text_offset = sizeof(*raw) - sizeof(raw->size),
		.text_size = length + 1,
	};
	return raw->text + padded;
}

static void put_sample(const struct rawpmu_record *record, const struct rawpmu_places *places,
		       const struct record_args *args)
{
	uint64_t count = has_call_stacks ? record->nr_branches : MIN(record->fresh, record->nr_branches);
	/* An exec comes before the mappings of its new program. */
	const uint64_t ip = record->type == RAWPMU_RECORD_EXEC ? 0 : record->ip;
	const uint64_t chain_start[] = { count + 2, PERF_CONTEXT_USER, ip };
	const uint64_t id = event_of(record, args->present);
	struct sample *sample;
	const void *entries;
	union entries room;
	size_t size;
	void *at;

	if (ip)
		perf_maps_correct(record, ip, places->ip);
	entries = entries_of(record, places, count, &room, &size);

	/* All of perf's records are multiples of 8 bytes, so this one is aligned. */
	sample = perf_file_reserve(sizeof(*sample) + sizeof(chain_start) + size +
				   (args->present ? ARGUMENTS_TEXT_SIZE : 0));
	*sample = (struct sample){
		{ .type = PERF_RECORD_SAMPLE, .misc = PERF_RECORD_MISC_USER },
		id, ip, record->pid, record->tid, record->time_ns, .cpu = record->cpu,
	};
	at = sample + 1;
	if (has_call_stacks)
		at = mempcpy(mempcpy(at, chain_start, sizeof(chain_start)), entries, size);
	if (args->present)
		at = put_text(at, record, args);
	if (!has_call_stacks) {
		struct perf_branch_entry *branches = mempcpy(at, &count, sizeof(count));

		at = mempcpy(branches, entries, size);
		if (rawpmu_timings(record))
			add_timing(branches, rawpmu_timings(record), count);
	}
	sample->header.size = (char *)at - (char *)sample;
	perf_file_commit(&sample->header);
}

/* The call stack at an exit, a fork or an end only repeats that of the entry. */
static bool is_sampled(const struct rawpmu_record *record, const struct record_args *args)
{
	if (record->type == RAWPMU_RECORD_ENTER || record->type == RAWPMU_RECORD_SIGNAL)
		return true;
	return (args->present || (!has_call_stacks && record->nr_branches && record->fresh)) &&
	       rawpmu_record_type_name(record->type);
}

static bool perf_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
		     bool is_chosen)
{
	struct record_args args;

	find_record_args(&args, record);
	if (record->flags & RAWPMU_FLAG_PAYLOAD)
		perf_maps_name_thread(record);
	if (is_chosen && is_sampled(record, &args))
		put_sample(record, places, &args);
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
