// SPDX-License-Identifier: GPL-2.0
/* Prints records as text in strace's style, each above its branches. */
#include <stdbool.h>
#include <string.h>

#include "common/escape.h"
#include "common/output.h"
#include "print/call.h"
#include "print/colour.h"
#include "print/history-cache.h"
#include "print/places.h"
#include "print/printer.h"
#include "print/read-loop.h"
#include "print/record-counts.h"
#include "print/syscall-signatures.h"
#include "print/times.h"
#include "print/view.h"
#include "rawpmu-syscalls.h"
#include "rawpmu-words.h"
#include "syscall-abi.h"

/* A syscall's entry is held back here, so that its exit can share the line. Type 0 if none is. */
static union record_copy held;
static struct rawpmu_places room_for_places;
static const struct rawpmu_places *held_places;
static uint64_t held_history_id;
static struct shown held_shown;
static struct rawpmu_identity held_identity;

#define LINE_SIZE	(BRANCH_TEXT_SIZE + 96)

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
			  const struct rawpmu_places *places, const struct shown *shown)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	const int count = shown->nr_branches, fresh = shown->fresh;
	const int first_faint = uses_colour ? fresh : count;

	for (int i = 0; i < count; i++) {
		text = i < fresh ? stpcpy(text, "    > ") : stpcpy(text, "      ");
		if (i >= first_faint)
			text = stpcpy(text, COLOUR_OLD);
		if (places)
			text = put_branch(text, &branches[i], &places->branches[i]);
		else
			text = put_hex(stpcpy(put_hex(text, branches[i].from), " -> "), branches[i].to);
		if (timings)
			text = put_timing(text, &timings[i]);
		if (i >= first_faint)
			text = stpcpy(text, COLOUR_NONE);
		*text++ = '\n';
	}
	return text;
}

/* Ends the record's line, and adds its newest branches. The id is its history's, or 0. */
static char *put_history(char *text, const struct rawpmu_record *record,
			 const struct rawpmu_places *places, const struct shown *shown, uint64_t id)
{
	struct history_key key = {
		.id = rawpmu_timings(record) || !shown->nr_branches ? 0 : id,
		.variant = shown->nr_branches << 8 | shown->fresh,
	};
	static bool has_said_why;
	size_t size;
	const char *cached = history_cache_find(key, &size);

	*text++ = '\n';
	text = record_counts_put_line(text, record);
	if (cached) {
		memcpy(text, cached, size);
	} else {
		size = put_branches(text, record, places, shown) - text;
		history_cache_add(key, text, size);
	}
	text += size;

	if (shown->flags & RAWPMU_FLAG_NO_RECORDER && !has_said_why) {
		has_said_why = true;
		return stpcpy(text, "      (all histories are empty: the machine has no branch recorder that rawpmu can drive)\n");
	}
	if (shown->flags & RAWPMU_FLAG_INEXACT)
		text = stpcpy(text, "      (inexact: a source whose code has gone may be a few bytes early)\n");
	if (shown->flags & RAWPMU_FLAG_GAP)
		return stpcpy(text, "      (gap: what came before this is not known)\n");
	return shown->flags & RAWPMU_FLAG_OVERRUN ? stpcpy(text, "      ...\n") : text;
}

/* A name must not seem to end early, so it also has these two characters escaped. */
static char *put_comm(char *text, const char *comm)
{
	char escaped[sizeof(held_identity.comm) * LONGEST_ESCAPE];
	const char *end = put_escaped(escaped, comm);

	*text++ = '<';
	for (const char *next = escaped; next < end; next++) {
		if (*next == '>' || *next == ']')
			text = put_hex_bytes(stpcpy(text, "\\x"), next, 1);
		else
			*text++ = *next;
	}
	return stpcpy(text, ">");
}

/* Starts a line with the thread and the time. The identity may be NULL. */
static char *put_prefix(char *text, const struct rawpmu_record *record,
			const struct rawpmu_identity *identity, enum rawpmu_abi abi)
{
	text = put_unsigned(stpcpy(text, "["), record->tid);
	if (view.names_each_line && identity)
		text = put_comm(text, identity->comm);
	if (!abi_is_native(abi))
		text = stpcpy(stpcpy(text, " "), rawpmu_abi_name(abi));
	text = stpcpy(text, "] ");
	if (view.time_style)
		text = stpcpy(put_time(text, record->time_ns + view.epoch_ns, view.time_style), " ");
	return text;
}

static char *put_outcome(char *text, const struct rawpmu_record *record, const struct shown *shown)
{
	text = put_result(text, &record->syscall);
	if (view.durations && shown->has_duration)
		text = stpcpy(put_seconds(stpcpy(text, " <"), shown->duration_ns), ">");
	return text;
}

static char *put_held_call(char *text, const struct rawpmu_record *later)
{
	text = put_prefix(text, &held.record, held_shown.identity, held.record.syscall.abi);
	return put_call(text, &held.record, later);
}

static void end_held(FILE *file, char *text)
{
	output_commit(file, put_history(text, &held.record, held_places, &held_shown, held_history_id));
	held.record.type = 0;
}

static void release_held(FILE *file, const struct rawpmu_record *later, const char *ending)
{
	if (held.record.type)
		end_held(file, stpcpy(put_held_call(reserve_record(file), later), ending));
}

static void hold(const struct rawpmu_record *record, const struct rawpmu_places *places,
		 const struct shown *shown)
{
	memcpy(&held, record, record->size);
	held_history_id = read_history_id(record);
	held_shown = *shown;
	if (shown->identity) {
		held_identity = *shown->identity;
		held_shown.identity = &held_identity;
	}
	held_places = places ? &room_for_places : NULL;
	if (places)
		memcpy(room_for_places.branches, places->branches,
		       shown->nr_branches * sizeof(*places->branches));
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
static bool completes_held(const struct rawpmu_record *record, const struct shown *shown)
{
	return held.record.type && record->type == RAWPMU_RECORD_EXIT &&
	       record->tid == held.record.tid && record->syscall.nr == held.record.syscall.nr &&
	       !(shown->flags & ~held_shown.flags & ~RAWPMU_FLAG_PAYLOAD) &&
	       (!view.depth || has_held_branches(record));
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

/* The arguments come again only if the exit has any of its own. */
static char *put_resumed(char *text, const struct rawpmu_record *record, const struct shown *shown)
{
	struct record_args args;

	text = put_syscall_name(stpcpy(text, "<... "), syscall_signature(&record->syscall));
	text = stpcpy(text, " resumed>");
	find_record_args(&args, record);
	if (args.present)
		text = put_arguments(stpcpy(text, " "), &record->syscall, &args);
	return put_outcome(text, record, shown);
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
	text = stpcpy(stpcpy(text, "--- "), rawpmu_signal_name(record->signal.signo));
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
		text = stpcpy(stpcpy(text, "killed by "), rawpmu_signal_name((int)end->status));
	else if (end->reason == RAWPMU_END_EXEC)
		text = stpcpy(text, "not followed into a secure exec");
	else
		text = stpcpy(text, rawpmu_end_reason_name(end->reason));
	return stpcpy(text, " +++");
}

/* Most of these show only their fresh branches: an earlier line has the rest. */
static char *put_event(char *text, const struct rawpmu_record *record,
		       const struct rawpmu_places *places, struct shown shown)
{
	text = put_prefix(text, record, shown.identity, RAWPMU_ABI_NATIVE);
	if (record->type == RAWPMU_RECORD_SIGNAL)
		text = put_colour(text, COLOUR_FAILURE);
	else if (record->type != RAWPMU_RECORD_EXIT)
		text = put_colour(text, COLOUR_EVENT);

	switch (record->type) {
	case RAWPMU_RECORD_EXIT:
		text = put_resumed(text, record, &shown);
		break;
	case RAWPMU_RECORD_FORK:
		text = put_fork(text, &record->fork);
		break;
	case RAWPMU_RECORD_EXEC:
		text = put_exec(text, record);
		break;
	case RAWPMU_RECORD_SIGNAL:
		text = put_signal(text, record, places);
		break;
	case RAWPMU_RECORD_END:
		text = put_end(text, &record->end);
		break;
	default:
		text = stpcpy(stpcpy(text, "--- "), rawpmu_record_type_name(record->type));
		text = stpcpy(text, " ---");
	}
	if (record->type != RAWPMU_RECORD_SIGNAL && record->type != RAWPMU_RECORD_SNAPSHOT)
		shown.nr_branches = shown.fresh;
	return put_history(put_colour(text, COLOUR_NONE), record, places, &shown,
			   shown.nr_branches == record->nr_branches ? read_history_id(record) : 0);
}

static void print_identity(FILE *file, const struct rawpmu_record *record,
			   const struct rawpmu_identity *identity)
{
	char *text = put_prefix(reserve_record(file), record, identity, RAWPMU_ABI_NATIVE);

	text = put_escaped(stpcpy(put_colour(text, COLOUR_EVENT), "--- \""), identity->comm);
	text = put_unsigned(stpcpy(text, "\", pid "), record->pid);
	text = put_unsigned(stpcpy(text, ", uid "), identity->uid);
	if (identity->euid != identity->uid)
		text = put_unsigned(stpcpy(text, ", euid "), identity->euid);
	output_commit(file, stpcpy(put_colour(stpcpy(text, " ---"), COLOUR_NONE), "\n"));
}

/* If the entry's line has them already, only an interpreter's argv is news. */
static void print_exec_arguments(FILE *file, const struct rawpmu_record *record,
				 const struct rawpmu_identity *identity, bool are_shown)
{
	char *start = put_prefix(reserve_record(file), record, identity, RAWPMU_ABI_NATIVE);
	char *text = start;
	struct record_args args;

	find_record_args(&args, record);
	if (has_record_arg(&args, ARG_PATH) && !are_shown)
		text = put_copy(stpcpy(text, "--- path="), &args, ARG_PATH);
	if (has_record_arg(&args, ARG_ARGV)) {
		bool is_script = args.of[ARG_ARGV].flags & RAWPMU_ARG_SCRIPT;

		if (is_script || !are_shown) {
			text = stpcpy(text, text == start ? "--- " : ", ");
			text = put_copy(stpcpy(text, is_script ? "interpreter=" : "argv="), &args, ARG_ARGV);
		}
	}
	if (text != start)
		output_commit(file, stpcpy(text, " ---\n"));
}

static void print_lost(FILE *file, uint64_t count)
{
	char *text = put_colour(reserve_record(file), COLOUR_FAILURE);

	text = stpcpy(put_unsigned(stpcpy(text, "!!! lost "), count), " records !!!");
	output_commit(file, stpcpy(put_colour(text, COLOUR_NONE), "\n"));
}

static void release_unfinished(FILE *file)
{
	release_held(file, NULL, " <unfinished ...>");
}

/* Returns whether the held entry took the record's arguments. */
static bool release_before(FILE *file, const struct rawpmu_record *record)
{
	bool is_its_exec = record->type == RAWPMU_RECORD_EXEC && record->exec.old_tid == held.record.tid &&
			   !strncmp(syscall_signature(&held.record.syscall)->name, "execve", 6);

	if (record->type == RAWPMU_RECORD_END && record->tid == held.record.tid)
		release_held(file, NULL, " = ?");
	release_held(file, is_its_exec ? record : NULL, " <unfinished ...>");
	return is_its_exec;
}

static void print_record(FILE *file, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	bool has_shown_arguments;
	struct shown shown;

	if (!rawpmu_record_type_name(record->type) || record->type == RAWPMU_RECORD_MAP)
		return;
	view_record(&shown, record);
	if (completes_held(record, &shown)) {
		char *text = put_outcome(put_held_call(reserve_record(file), record), record, &shown);

		end_held(file, record_counts_put_call(text, record));
		if (shown.is_new_identity)
			print_identity(file, record, shown.identity);
		return;
	}

	has_shown_arguments = held.record.type && release_before(file, record);
	if (shown.is_new_identity)
		print_identity(file, record, shown.identity);
	if (record->type == RAWPMU_RECORD_ENTER)
		hold(record, places, &shown);
	else if (record->type == RAWPMU_RECORD_LOST)
		print_lost(file, record->lost.count);
	else
		output_commit(file, put_event(reserve_record(file), record, places, shown));
	if (record->type == RAWPMU_RECORD_EXEC)
		print_exec_arguments(file, record, shown.identity, has_shown_arguments);
}

static void print_without_exits(FILE *file, const struct rawpmu_record *record,
				const struct rawpmu_places *places)
{
	print_record(file, record, places);
	release_held(file, NULL, "");
}

static void begin(FILE *file, const struct rawpmu_file_info *info)
{
	view_begin(info);
	start_colour(output_is_terminal());
}

const struct printer text_printer = {
	.begin = begin, .print = print_record, .idle = release_unfinished
};

const struct printer entry_text_printer = { .begin = begin, .print = print_without_exits };
