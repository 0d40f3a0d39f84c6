// SPDX-License-Identifier: GPL-2.0
/* Records in strace's manner, each above its branches. */
#include <stdbool.h>
#include <string.h>

#include "escape.h"
#include "printer.h"
#include "rawpmu-count.h"
#include "record-counts.h"
#include "syscalls.h"
#include "words.h"

/* An entry waits here, so that its exit can share the line. Type 0 if none does. */
static struct {
	struct rawpmu_record record;
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	struct rawpmu_timing room_for_timing[RAWPMU_MAX_DEPTH];
	uint64_t room_for_counts[RAWPMU_MAX_COUNTS];
} held;

static void print_timing(FILE *file, const struct rawpmu_timing *timing)
{
	if (timing->cycles)
		fprintf(file, "  %u cycle%s", timing->cycles, timing->cycles == 1 ? "" : "s");
	if (timing->flags & RAWPMU_TIMING_MISPREDICTED)
		fputs("  mispredicted", file);
	if (timing->flags & RAWPMU_TIMING_IN_TX)
		fputs("  in-tx", file);
	if (timing->flags & RAWPMU_TIMING_ABORT)
		fputs("  abort", file);
}

static void print_branch(FILE *file, const struct rawpmu_branch *branch, bool fresh)
{
	char text[sizeof("    >  -> ") + 2 * HEX_SIZE];
	char *end = text;

	end = put_hex(stpcpy(end, fresh ? "    > " : "      "), branch->from);
	end = put_hex(stpcpy(end, " -> "), branch->to);
	fwrite_unlocked(text, 1, end - text, file);
}

/* Ends the record's line, and adds its newest branches. */
static void print_history(FILE *file, const struct rawpmu_record *record, int count)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);

	putc_unlocked('\n', file);
	record_counts_print_line(file, record);
	for (int i = 0; i < count; i++) {
		print_branch(file, &rawpmu_branches(record)[i], i < record->fresh);
		if (timings)
			print_timing(file, &timings[i]);
		putc_unlocked('\n', file);
	}
	if (record->flags & RAWPMU_FLAG_GAP)
		fputs("      (gap: the recorder was lost before this)\n", file);
	else if (record->flags & RAWPMU_FLAG_OVERRUN)
		fputs("      ...\n", file);
}

static void print_argument(FILE *file, char letter, unsigned long long value, bool is_32bit)
{
	switch (letter) {
	case 'd':
		fprintf(file, "%d", (int)value);
		break;
	case 'o':
		fprintf(file, "%#o", (unsigned int)value);
		break;
	case 'x':
		fprintf(file, "%#x", (unsigned int)value);
		break;
	case 'l':
		fprintf(file, "%lld", is_32bit ? (int)value : (long long)value);
		break;
	case 'u':
		fprintf(file, "%llu", value);
		break;
	default:
		fprintf(file, "%#llx", value);
	}
}

static void print_call(FILE *file, const struct rawpmu_record *record)
{
	const struct rawpmu_syscall *call = &record->syscall;
	const char *name = syscall_name(call->abi, call->nr);
	const char *signature = syscall_signature(call->abi, name);
	const char *subcall = syscall_subcall(call);

	if (call->abi != RAWPMU_ABI_X86_64)
		fprintf(file, "[%u %s] %s(", record->tid, abi_name(call->abi), name);
	else
		fprintf(file, "[%u] %s(", record->tid, name);
	for (int i = 0; signature[i]; i++) {
		if (i)
			fputs(", ", file);
		if (!i && subcall)
			fputs(subcall, file);
		else
			print_argument(file, signature[i], call->args[i],
				       call->abi == RAWPMU_ABI_I386);
	}
	putc_unlocked(')', file);
}

static bool returns_address(const struct rawpmu_syscall *call)
{
	const char *name = syscall_name(call->abi, call->nr);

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
	print_history(file, &held.record, held.record.nr_branches);
	held.record.type = 0;
}

static void hold(const struct rawpmu_record *record)
{
	memcpy(&held, record, record->size < sizeof(held) ? record->size : sizeof(held));
}

/* Whether this exit adds nothing to the held entry but the result. */
static bool completes_held(const struct rawpmu_record *record)
{
	return held.record.type && record->type == RAWPMU_RECORD_EXIT &&
	       record->tid == held.record.tid && record->syscall.nr == held.record.syscall.nr &&
	       record->nr_branches == held.record.nr_branches &&
	       !(record->flags & ~held.record.flags) &&
	       !memcmp(rawpmu_branches(record), held.branches,
		       record->nr_branches * sizeof(held.branches[0]));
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

static void print_signal(FILE *file, const struct rawpmu_record *record)
{
	fprintf(file, "--- %s {code=%d, addr=%#llx, ip=%#llx} ---",
		signal_name(record->signal.signo), record->signal.code, record->signal.addr,
		record->ip);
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

/* A record that only follows up another repeats none of its branches. */
static void print_event(FILE *file, const struct rawpmu_record *record)
{
	int branches = record->fresh;

	fprintf(file, "[%u] ", record->tid);
	switch (record->type) {
	case RAWPMU_RECORD_EXIT:
		fprintf(file, "<... %s resumed>",
			syscall_name(record->syscall.abi, record->syscall.nr));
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
		print_signal(file, record);
		branches = record->nr_branches;
		break;
	case RAWPMU_RECORD_END:
		print_end(file, &record->end);
		break;
	default:
		fprintf(file, "--- %s ---", record_type_name(record->type));
		branches = record->nr_branches;
	}
	print_history(file, record, branches);
}

static void release_unfinished(FILE *file)
{
	release_held(file, " <unfinished ...>");
}

static void print_record(FILE *file, const struct rawpmu_record *record)
{
	if (!record_type_name(record->type))
		return;
	if (completes_held(record)) {
		print_call(file, &held.record);
		print_result(file, &record->syscall);
		record_counts_print_call(file, record);
		print_history(file, &held.record, held.record.nr_branches);
		held.record.type = 0;
		return;
	}

	if (record->type == RAWPMU_RECORD_END && record->tid == held.record.tid)
		release_held(file, " = ?");
	release_unfinished(file);
	if (record->type == RAWPMU_RECORD_ENTER)
		hold(record);
	else if (record->type == RAWPMU_RECORD_LOST)
		fprintf(file, "!!! lost %llu records !!!\n", record->lost.count);
	else
		print_event(file, record);
}

static void print_without_exits(FILE *file, const struct rawpmu_record *record)
{
	print_record(file, record);
	release_held(file, "");
}

const struct printer text_printer = { .print = print_record, .idle = release_unfinished };
const struct printer entry_text_printer = { .print = print_without_exits };
