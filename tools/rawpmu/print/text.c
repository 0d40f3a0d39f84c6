// SPDX-License-Identifier: GPL-2.0
/* Prints records as text in strace's style, each above its branches. */
#include <stdbool.h>
#include <string.h>

#include "common/escape.h"
#include "print/places.h"
#include "print/printer.h"
#include "print/record-counts.h"
#include "print/record-names.h"
#include "print/syscall-signatures.h"
#include "rawpmu-syscalls.h"

/* A syscall's entry is held back here, so that its exit can share the line. Type 0 if none is. */
static union record_copy held;
static struct rawpmu_places room_for_places;
static const struct rawpmu_places *held_places;

#define LINE_SIZE	(BRANCH_TEXT_SIZE + 64)

static char *put_timing(char *text, const struct rawpmu_timing *timing)
{
	if (timing->cycles)
		text += sprintf(text, "  %u cycle%s", timing->cycles, timing->cycles == 1 ? "" : "s");
	if (timing->flags & RAWPMU_TIMING_MISPREDICTED)
		text = stpcpy(text, "  mispredicted");
	if (timing->flags & RAWPMU_TIMING_IN_TX)
		text = stpcpy(text, "  in-tx");
	if (timing->flags & RAWPMU_TIMING_ABORT)
		text = stpcpy(text, "  abort");
	return text;
}

/* Ends the record's line, and adds its newest branches. */
static void print_history(FILE *file, const struct rawpmu_record *record,
			  const struct rawpmu_places *places, int count)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	static char text[RAWPMU_MAX_DEPTH * LINE_SIZE];
	char *end = text;

	putc_unlocked('\n', file);
	record_counts_print_line(file, record);
	for (int i = 0; i < count; i++) {
		end = i < record->fresh ? stpcpy(end, "    > ") : stpcpy(end, "      ");
		if (places)
			end = put_branch(end, &branches[i], &places->branches[i]);
		else
			end = put_hex(stpcpy(put_hex(end, branches[i].from), " -> "), branches[i].to);
		if (timings)
			end = put_timing(end, &timings[i]);
		*end++ = '\n';
	}
	fwrite_unlocked(text, 1, end - text, file);
	if (record->flags & RAWPMU_FLAG_INEXACT)
		fputs("      (inexact: a source whose code has gone may be a few bytes early)\n", file);
	if (record->flags & RAWPMU_FLAG_GAP)
		fputs("      (gap: what came before this is not known)\n", file);
	else if (record->flags & RAWPMU_FLAG_OVERRUN)
		fputs("      ...\n", file);
}

/* These three write what printf() would, several times faster. */
static char *put_unsigned(char *text, uint64_t value)
{
	char digits[sizeof("18446744073709551615")], *first = digits + sizeof(digits);

	do {
		*--first = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	return mempcpy(text, first, digits + sizeof(digits) - first);
}

static char *put_signed(char *text, int64_t value)
{
	return value < 0 ? put_unsigned(stpcpy(text, "-"), -(uint64_t)value) :
			   put_unsigned(text, value);
}

static char *put_pointer(char *text, uint64_t value)
{
	return value ? put_hex(text, value) : stpcpy(text, "0");
}

static char *put_argument(char *text, char letter, uint64_t value, bool is_32bit)
{
	switch (letter) {
	case 'd':
		return put_signed(text, (int)value);
	case 'o':
		return text + sprintf(text, "%#o", (unsigned int)value);
	case 'x':
		return put_pointer(text, (unsigned int)value);
	case 'l':
		return put_signed(text, is_32bit ? (int)value : (int64_t)value);
	case 'u':
		return put_unsigned(text, value);
	default:
		return put_pointer(text, value);
	}
}

static void print_call(FILE *file, const struct rawpmu_record *record)
{
	const struct rawpmu_syscall *call = &record->syscall;
	const char *name = rawpmu_syscall_name(call->abi, call->nr);
	const char *signature = syscall_signature(call->abi, name);
	const char *subcall = rawpmu_syscall_subcall(call);
	char text[LINE_SIZE], *end = put_unsigned(stpcpy(text, "["), record->tid);

	if (call->abi != RAWPMU_ABI_X86_64)
		end = stpcpy(stpcpy(end, " "), rawpmu_abi_name(call->abi));
	end = stpcpy(stpcpy(stpcpy(end, "] "), name), "(");
	for (int i = 0; signature[i]; i++) {
		if (i)
			end = stpcpy(end, ", ");
		if (!i && subcall)
			end = stpcpy(end, subcall);
		else
			end = put_argument(end, signature[i], call->args[i],
					   call->abi == RAWPMU_ABI_I386);
	}
	*end++ = ')';
	fwrite_unlocked(text, 1, end - text, file);
}

static bool returns_address(const struct rawpmu_syscall *call)
{
	const char *name = rawpmu_syscall_name(call->abi, call->nr);

	return !strncmp(name, "mmap", 4) || !strcmp(name, "mremap") || !strcmp(name, "brk") ||
	       !strcmp(name, "shmat");
}

static void print_result(FILE *file, const struct rawpmu_syscall *call)
{
	int error = syscall_error(call);

	if (!error && returns_address(call))
		fprintf(file, " = %#llx",
			call->abi == RAWPMU_ABI_I386 ? (uint32_t)call->ret : call->ret);
	else if (!error || !error_name(error))
		fprintf(file, " = %lld", call->ret);
	else if (strerrordesc_np(error))
		fprintf(file, " = -1 %s (%s)", error_name(error), strerrordesc_np(error));
	else
		fprintf(file, " = ? %s (interrupted)", error_name(error));
}

static void release_held(FILE *file, const char *ending)
{
	if (!held.record.type)
		return;
	print_call(file, &held.record);
	fputs(ending, file);
	print_history(file, &held.record, held_places, held.record.nr_branches);
	held.record.type = 0;
}

static void hold(const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	memcpy(&held, record, record->size);
	held_places = places ? &room_for_places : NULL;
	if (places)
		room_for_places = *places;
}

/* Whether this exit adds nothing to the held entry but the result. */
static bool completes_held(const struct rawpmu_record *record)
{
	return held.record.type && record->type == RAWPMU_RECORD_EXIT &&
	       record->tid == held.record.tid && record->syscall.nr == held.record.syscall.nr &&
	       record->nr_branches == held.record.nr_branches &&
	       !(record->flags & ~held.record.flags & ~RAWPMU_FLAG_PAYLOAD) &&
	       !memcmp(rawpmu_branches(record), rawpmu_branches(&held.record),
		       record->nr_branches * sizeof(struct rawpmu_branch));
}

static void print_exec(FILE *file, const struct rawpmu_record *record)
{
	char comm[sizeof(record->exec.comm) + 1] = {};

	memcpy(comm, record->exec.comm, sizeof(record->exec.comm));
	fputs("--- exec \"", file);
	print_text(file, comm);
	if (record->exec.old_tid != record->tid)
		fprintf(file, "\" by thread %u ---", record->exec.old_tid);
	else
		fputs("\" ---", file);
}

static void print_signal(FILE *file, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	fprintf(file, "--- %s {code=%d, addr=%#llx, ip=", signal_name(record->signal.signo),
		record->signal.code, record->signal.addr);
	if (places)
		print_place(file, places->ip, record->ip);
	else
		fprintf(file, "%#llx", record->ip);
	fputs("} ---", file);
}

static void print_end(FILE *file, const struct rawpmu_end *end)
{
	if (end->reason == RAWPMU_END_EXIT)
		fprintf(file, "+++ exited with %u +++", end->status);
	else if (end->reason == RAWPMU_END_KILLED)
		fprintf(file, "+++ killed by %s +++", signal_name((int)end->status));
	else if (end->reason == RAWPMU_END_EXEC)
		fputs("+++ not followed into a secure exec +++", file);
	else
		fprintf(file, "+++ %s +++", end_reason_name(end->reason));
}

/* Most of these show only their fresh branches: an earlier line has the rest. */
static void print_event(FILE *file, const struct rawpmu_record *record,
			const struct rawpmu_places *places)
{
	int branches = record->fresh;

	fprintf(file, "[%u] ", record->tid);
	switch (record->type) {
	case RAWPMU_RECORD_EXIT:
		fprintf(file, "<... %s resumed>",
			rawpmu_syscall_name(record->syscall.abi, record->syscall.nr));
		print_result(file, &record->syscall);
		break;
	case RAWPMU_RECORD_FORK:
		fprintf(file, "--- new %s %u%s ---",
			record->fork.flags & RAWPMU_FORK_THREAD ? "thread" : "process",
			record->fork.child,
			record->fork.flags & RAWPMU_FORK_UNTRACED ? ", not followed" : "");
		break;
	case RAWPMU_RECORD_EXEC:
		print_exec(file, record);
		break;
	case RAWPMU_RECORD_SIGNAL:
		print_signal(file, record, places);
		branches = record->nr_branches;
		break;
	case RAWPMU_RECORD_END:
		print_end(file, &record->end);
		break;
	default:
		fprintf(file, "--- %s ---", record_type_name(record->type));
		branches = record->nr_branches;
	}
	print_history(file, record, places, branches);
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
		print_call(file, &held.record);
		print_result(file, &record->syscall);
		record_counts_print_call(file, record);
		print_history(file, &held.record, held_places, held.record.nr_branches);
		held.record.type = 0;
		return;
	}

	if (record->type == RAWPMU_RECORD_END && record->tid == held.record.tid)
		release_held(file, " = ?");
	release_unfinished(file);
	if (record->type == RAWPMU_RECORD_ENTER)
		hold(record, places);
	else if (record->type == RAWPMU_RECORD_LOST)
		fprintf(file, "!!! lost %llu records !!!\n", record->lost.count);
	else
		print_event(file, record, places);
}

static void print_without_exits(FILE *file, const struct rawpmu_record *record,
				const struct rawpmu_places *places)
{
	print_record(file, record, places);
	release_held(file, "");
}

const struct printer text_printer = { .print = print_record, .idle = release_unfinished };
const struct printer entry_text_printer = { .print = print_without_exits };
