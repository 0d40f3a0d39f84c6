// SPDX-License-Identifier: GPL-2.0
/* Prints records as text in strace's style, each above its branches. */
#include <stdbool.h>
#include <string.h>

#include "common/escape.h"
#include "common/output.h"
#include "print/call.h"
#include "print/history-cache.h"
#include "print/places.h"
#include "print/printer.h"
#include "print/read-loop.h"
#include "print/record-counts.h"
#include "print/record-names.h"
#include "print/syscall-signatures.h"
#include "rawpmu-syscalls.h"

/* A syscall's entry is held back here, so that its exit can share the line. Type 0 if none is. */
static union record_copy held;
static struct rawpmu_places room_for_places;
static const struct rawpmu_places *held_places;
static uint64_t held_history_id;

#define LINE_SIZE	(BRANCH_TEXT_SIZE + 64)

/* The functions named put_*() write within this room, and return the end of their text. */
static char *reserve_record(FILE *file)
{
	/* Besides the branches, there are the record's own line and those of its flags. */
	return output_reserve(file, CALL_TEXT_SIZE + (RAWPMU_MAX_DEPTH + 2) * LINE_SIZE +
				    2 * record_counts_room());
}

static char *put_timing(char *text, const struct rawpmu_timing *timing)
{
	if (timing->cycles == 1)
		text = stpcpy(text, "  1 cycle");
	else if (timing->cycles)
		text = stpcpy(put_unsigned(stpcpy(text, "  "), timing->cycles), " cycles");
	if (timing->flags & RAWPMU_TIMING_MISPREDICTED)
		text = stpcpy(text, "  mispredicted");
	if (timing->flags & RAWPMU_TIMING_IN_TX)
		text = stpcpy(text, "  in-tx");
	if (timing->flags & RAWPMU_TIMING_ABORT)
		text = stpcpy(text, "  abort");
	return text;
}

static char *put_branches(char *text, const struct rawpmu_record *record,
			  const struct rawpmu_places *places, int count)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);
	const struct rawpmu_branch *branches = rawpmu_branches(record);

	for (int i = 0; i < count; i++) {
		text = i < record->fresh ? stpcpy(text, "    > ") : stpcpy(text, "      ");
		if (places)
			text = put_branch(text, &branches[i], &places->branches[i]);
		else
			text = put_hex(stpcpy(put_hex(text, branches[i].from), " -> "), branches[i].to);
		if (timings)
			text = put_timing(text, &timings[i]);
		*text++ = '\n';
	}
	return text;
}

/* Ends the record's line, and adds its newest branches. With an id, those must be all. */
static char *put_history(char *text, const struct rawpmu_record *record,
			 const struct rawpmu_places *places, int count, uint64_t id)
{
	struct history_key key = { rawpmu_timings(record) ? 0 : id, record->fresh };
	size_t size;
	const char *cached = history_cache_find(key, &size);

	*text++ = '\n';
	text = record_counts_put_line(text, record);
	if (cached) {
		memcpy(text, cached, size);
	} else {
		size = put_branches(text, record, places, count) - text;
		history_cache_add(key, text, size);
	}
	text += size;

	if (record->flags & RAWPMU_FLAG_INEXACT)
		text = stpcpy(text, "      (inexact: a source whose code has gone may be a few bytes early)\n");
	if (record->flags & RAWPMU_FLAG_GAP)
		return stpcpy(text, "      (gap: what came before this is not known)\n");
	return record->flags & RAWPMU_FLAG_OVERRUN ? stpcpy(text, "      ...\n") : text;
}

static char *put_held_call(char *text, const struct rawpmu_record *later)
{
	const struct rawpmu_record *record = &held.record;

	text = put_unsigned(stpcpy(text, "["), record->tid);
	if (record->syscall.abi != RAWPMU_ABI_X86_64)
		text = stpcpy(stpcpy(text, " "), rawpmu_abi_name(record->syscall.abi));
	return put_call(stpcpy(text, "] "), record, later);
}

static void end_held(FILE *file, char *text)
{
	output_commit(file, put_history(text, &held.record, held_places, held.record.nr_branches,
					held_history_id));
	held.record.type = 0;
}

static void release_held(FILE *file, const char *ending)
{
	if (held.record.type)
		end_held(file, stpcpy(put_held_call(reserve_record(file), NULL), ending));
}

static void hold(const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	memcpy(&held, record, record->size);
	held_history_id = read_history_id(record);
	held_places = places ? &room_for_places : NULL;
	if (places)
		memcpy(room_for_places.branches, places->branches,
		       record->nr_branches * sizeof(*places->branches));
}

static bool has_held_branches(const struct rawpmu_record *record)
{
	if (held_history_id && held_history_id == read_history_id(record))
		return true;
	return record->nr_branches == held.record.nr_branches &&
	       !memcmp(rawpmu_branches(record), rawpmu_branches(&held.record),
		       record->nr_branches * sizeof(struct rawpmu_branch));
}

/* Whether this exit adds nothing to the held entry but the result. */
static bool completes_held(const struct rawpmu_record *record)
{
	return held.record.type && record->type == RAWPMU_RECORD_EXIT &&
	       record->tid == held.record.tid && record->syscall.nr == held.record.syscall.nr &&
	       !(record->flags & ~held.record.flags & ~RAWPMU_FLAG_PAYLOAD) &&
	       has_held_branches(record);
}

static char *put_exec(char *text, const struct rawpmu_record *record)
{
	char comm[sizeof(record->exec.comm) + 1] = {};

	memcpy(comm, record->exec.comm, sizeof(record->exec.comm));
	text = stpcpy(put_escaped(stpcpy(text, "--- exec \""), comm), "\"");
	if (record->exec.old_tid != record->tid)
		text = put_unsigned(stpcpy(text, " by thread "), record->exec.old_tid);
	return stpcpy(text, " ---");
}

static char *put_fork(char *text, const struct rawpmu_fork *fork)
{
	text = stpcpy(text, fork->flags & RAWPMU_FORK_THREAD ? "--- new thread " : "--- new process ");
	text = put_unsigned(text, fork->child);
	return stpcpy(text, fork->flags & RAWPMU_FORK_UNTRACED ? ", not followed ---" : " ---");
}

static char *put_signal(char *text, const struct rawpmu_record *record,
			const struct rawpmu_places *places)
{
	text = stpcpy(stpcpy(text, "--- "), signal_name(record->signal.signo));
	text = put_signed(stpcpy(text, " {code="), record->signal.code);
	text = stpcpy(put_hex_or_zero(stpcpy(text, ", addr="), record->signal.addr), ", ip=");
	text = places ? put_place(text, places->ip, record->ip) : put_hex_or_zero(text, record->ip);
	return stpcpy(text, "} ---");
}

static char *put_end(char *text, const struct rawpmu_end *end)
{
	text = stpcpy(text, "+++ ");
	if (end->reason == RAWPMU_END_EXIT)
		text = put_unsigned(stpcpy(text, "exited with "), end->status);
	else if (end->reason == RAWPMU_END_KILLED)
		text = stpcpy(stpcpy(text, "killed by "), signal_name((int)end->status));
	else if (end->reason == RAWPMU_END_EXEC)
		text = stpcpy(text, "not followed into a secure exec");
	else
		text = stpcpy(text, end_reason_name(end->reason));
	return stpcpy(text, " +++");
}

/* Most of these show only their fresh branches: an earlier line has the rest. */
static char *put_event(char *text, const struct rawpmu_record *record,
		       const struct rawpmu_places *places)
{
	int branches = record->fresh;

	text = stpcpy(put_unsigned(stpcpy(text, "["), record->tid), "] ");
	switch (record->type) {
	case RAWPMU_RECORD_EXIT:
		text = put_syscall_name(stpcpy(text, "<... "), syscall_signature(&record->syscall));
		text = put_result(stpcpy(text, " resumed>"), &record->syscall);
		break;
	case RAWPMU_RECORD_FORK:
		text = put_fork(text, &record->fork);
		break;
	case RAWPMU_RECORD_EXEC:
		text = put_exec(text, record);
		break;
	case RAWPMU_RECORD_SIGNAL:
		text = put_signal(text, record, places);
		branches = record->nr_branches;
		break;
	case RAWPMU_RECORD_END:
		text = put_end(text, &record->end);
		break;
	default:
		text = stpcpy(stpcpy(stpcpy(text, "--- "), record_type_name(record->type)), " ---");
		branches = record->nr_branches;
	}
	return put_history(text, record, places, branches,
			   branches == record->nr_branches ? read_history_id(record) : 0);
}

static void release_unfinished(FILE *file)
{
	release_held(file, " <unfinished ...>");
}

static void print_record(FILE *file, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	if (!record_type_name(record->type) || record->type == RAWPMU_RECORD_MAP)
		return;
	if (completes_held(record)) {
		char *text = put_result(put_held_call(reserve_record(file), record), &record->syscall);

		end_held(file, record_counts_put_call(text, record));
		return;
	}

	if (record->type == RAWPMU_RECORD_END && record->tid == held.record.tid)
		release_held(file, " = ?");
	release_unfinished(file);
	if (record->type == RAWPMU_RECORD_ENTER)
		hold(record, places);
	else if (record->type == RAWPMU_RECORD_LOST)
		output_printf(file, "!!! lost %llu records !!!\n", record->lost.count);
	else
		output_commit(file, put_event(reserve_record(file), record, places));
}

static void print_without_exits(FILE *file, const struct rawpmu_record *record,
				const struct rawpmu_places *places)
{
	print_record(file, record, places);
	release_held(file, "");
}

const struct printer text_printer = { .print = print_record, .idle = release_unfinished };
const struct printer entry_text_printer = { .print = print_without_exits };
