// SPDX-License-Identifier: GPL-2.0
/* -c: the calls, errors and time of each syscall, in strace's table. */
#include <asm/unistd.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "array-size.h"
#include "common/output.h"
#include "print/printer.h"
#include "print/view.h"
#include "rawpmu-syscalls.h"
#include "rawpmu-words.h"
#include "syscall-abi.h"

#define RULE	"------ ----------- ----------- --------- --------- ----------------\n"

/* A program can make up any number, so all that are out of range share the last row. */
#define OTHER	RAWPMU_MAX_SYSCALLS

struct row {
	int32_t nr;
	uint64_t calls, errors, timed_calls, ns;
};

static struct {
	struct row rows[NR_ABIS][OTHER + 1];
	uint64_t lost;
	bool has_exits;
} totals;

static void begin(FILE *file, const struct rawpmu_file_info *info)
{
	view_begin(info);
	totals.has_exits = !(info->flags & RAWPMU_TRACE_NO_EXIT);
}

static struct row *row_of(const struct rawpmu_syscall *call)
{
	uint32_t index = syscall_index(call->abi, call->nr);
	struct row *row = &totals.rows[RAWPMU_ABI_X86_64][OTHER];

	if (call->abi < ARRAY_SIZE(totals.rows))
		row = &totals.rows[call->abi][MIN(index, OTHER)];
	row->nr = index < OTHER && call->abi < ARRAY_SIZE(totals.rows) ? call->nr : -1;
	return row;
}

static void count_record(FILE *file, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	struct shown shown;
	struct row *row;

	view_record(&shown, record);
	if (record->type == RAWPMU_RECORD_LOST)
		totals.lost += record->lost.count;
	if (record->type != RAWPMU_RECORD_ENTER && record->type != RAWPMU_RECORD_EXIT)
		return;

	/* A call counts once, whether we see its entry, its exit or both. */
	row = row_of(&record->syscall);
	row->calls += !shown.had_entry;
	row->errors += record->type == RAWPMU_RECORD_EXIT && totals.has_exits &&
		       rawpmu_syscall_errno(&record->syscall);
	row->timed_calls += shown.has_duration;
	row->ns += shown.duration_ns;
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (totals.has_exits && a->ns != b->ns)
		return a->ns > b->ns ? -1 : 1;
	if (a->calls != b->calls)
		return a->calls > b->calls ? -1 : 1;
	return (a->nr > b->nr) - (a->nr < b->nr);
}

/* Moves the rows in use to the front, longest first. Returns their number. */
static size_t sort_rows(struct row *rows)
{
	size_t count = 0;

	for (size_t i = 0; i <= OTHER; i++) {
		if (rows[i].calls)
			rows[count++] = rows[i];
	}
	qsort(rows, count, sizeof(*rows), compare_rows);
	return count;
}

static const char *name_of(enum rawpmu_abi abi, const struct row *row)
{
	return row->nr < 0 ? "other" : rawpmu_syscall_name(abi, row->nr);
}

static void print_row(FILE *file, const struct row *row, const struct row *sum, const char *name)
{
	if (totals.has_exits)
		output_printf(file, "%6.2f %11.6f %11" PRIu64,
			      sum->ns ? 100.0 * (double)row->ns / (double)sum->ns : 0,
			      (double)row->ns / 1e9, row->ns / 1000 / MAX(row->timed_calls, 1));
	else
		output_printf(file, "%6s %11s %11s", "-", "-", "-");
	/* With a precision of 0, printf() writes no digit for 0. */
	output_printf(file, " %9" PRIu64 " %9.0" PRIu64 " %s\n", row->calls, row->errors, name);
}

static void print_table(FILE *file, enum rawpmu_abi abi, const struct row *rows, size_t count)
{
	struct row sum = {};

	for (size_t i = 0; i < count; i++) {
		sum.calls += rows[i].calls;
		sum.errors += rows[i].errors;
		sum.timed_calls += rows[i].timed_calls;
		sum.ns += rows[i].ns;
	}
	if (!abi_is_native(abi))
		output_printf(file, "Syscalls in the ABI %s:\n", rawpmu_abi_name(abi));
	output_printf(file, "%% time     seconds  usecs/call     calls    errors syscall\n" RULE);
	for (size_t i = 0; i < count; i++)
		print_row(file, &rows[i], &sum, name_of(abi, &rows[i]));
	output_printf(file, RULE);
	print_row(file, &sum, &sum, "total");
}

static void print_tables(FILE *file, bool is_whole)
{
	size_t counts[ARRAY_SIZE(totals.rows)], all = 0;

	for (size_t abi = 0; abi < ARRAY_SIZE(counts); abi++) {
		counts[abi] = sort_rows(totals.rows[abi]);
		all += counts[abi];
	}
	for (size_t abi = 0; abi < ARRAY_SIZE(counts); abi++) {
		if (counts[abi] || (!all && abi == RAWPMU_ABI_X86_64))
			print_table(file, abi, totals.rows[abi], counts[abi]);
	}
	if (totals.lost)
		output_printf(file, "!!! lost %" PRIu64 " records !!!\n", totals.lost);
}

static void print_object(FILE *file, enum rawpmu_abi abi, const struct row *row)
{
	output_printf(file, "{\"type\":\"totals\",\"nr\":%d,\"name\":\"%s\",\"abi\":\"%s\",\"calls\":%" PRIu64,
		      row->nr, name_of(abi, row), rawpmu_abi_name(abi), row->calls);
	if (totals.has_exits)
		output_printf(file, ",\"errors\":%" PRIu64 ",\"duration_ns\":%" PRIu64 "}\n",
			      row->errors, row->ns);
	else
		output_printf(file, ",\"errors\":null,\"duration_ns\":null}\n");
}

static void print_objects(FILE *file, bool is_whole)
{
	for (size_t abi = 0; abi < ARRAY_SIZE(totals.rows); abi++) {
		size_t count = sort_rows(totals.rows[abi]);

		for (size_t i = 0; i < count; i++)
			print_object(file, abi, &totals.rows[abi][i]);
	}
	if (totals.lost)
		output_printf(file, "{\"type\":\"lost\",\"count\":%" PRIu64 "}\n", totals.lost);
}

const struct printer text_totals_printer = { .begin = begin, .print = count_record, .end = print_tables };
const struct printer json_totals_printer = { .begin = begin, .print = count_record, .end = print_objects };
