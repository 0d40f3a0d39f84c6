// SPDX-License-Identifier: GPL-2.0
/* Counts the distinct paths to each syscall, and prints them by frequency. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/message.h"
#include "common/untraced.h"
#include "print/places.h"
#include "rawpmu-syscalls.h"
#include "report/summary.h"
#include "report/tally.h"

/* A key for the tally of paths. Its first two fields alone are the key for a syscall. */
struct path {
	int32_t nr;
	uint32_t abi;
	uint64_t call_number;	/* its syscall's number in the tally of calls */
	struct {
		struct endpoint from, to;
	} branches[RAWPMU_MAX_DEPTH];
};

#define CALL_KEY_SIZE	offsetof(struct path, call_number)

static struct {
	bool json;
	unsigned int depth;
	struct tally calls;
	struct tally paths;
	uint64_t lost;
	struct untraced untraced;
} summary;

static void count_record(FILE *file, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	size_t count = record->nr_branches < summary.depth ? record->nr_branches : summary.depth;
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	struct path path;

	if (record->type == RAWPMU_RECORD_LOST)
		summary.lost += record->lost.count;
	untraced_add(&summary.untraced, record);
	if (record->type != RAWPMU_RECORD_ENTER)
		return;
	path.nr = record->syscall.nr;
	path.abi = record->syscall.abi;
	path.call_number = tally_add(&summary.calls, &path, CALL_KEY_SIZE, true)->number;
	for (size_t i = 0; i < count; i++) {
		path.branches[i].from = endpoint_at(places->branches[i].from, branches[i].from);
		path.branches[i].to = endpoint_at(places->branches[i].to, branches[i].to);
	}
	tally_add(&summary.paths, &path,
		  offsetof(struct path, branches) + count * sizeof(path.branches[0]), false);
}

static const struct path *path_of(const struct tallied *tallied)
{
	return (const struct path *)tallied->key;
}

static size_t length_of(const struct tallied *tallied)
{
	return (tallied->size - offsetof(struct path, branches)) / (2 * sizeof(struct endpoint));
}

static int by_count(const struct tallied *a, const struct tallied *b)
{
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return (a->number > b->number) - (a->number < b->number);
}

static int compare_calls(const void *left, const void *right)
{
	return by_count(*(struct tallied *const *)left, *(struct tallied *const *)right);
}

static int compare_paths(const void *left, const void *right)
{
	const struct tallied *a = *(struct tallied *const *)left;
	const struct tallied *b = *(struct tallied *const *)right;

	return by_count(summary.calls.all[path_of(a)->call_number],
			summary.calls.all[path_of(b)->call_number]) ?: by_count(a, b);
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void print_path_text(FILE *file, const struct tallied *tallied)
{
	fprintf(file, "  %" PRIu64 " call%s\n", tallied->count, plural(tallied->count));
	for (size_t i = 0; i < length_of(tallied); i++) {
		struct endpoint from = path_of(tallied)->branches[i].from;
		struct endpoint to = path_of(tallied)->branches[i].to;
		char text[BRANCH_TEXT_SIZE];

		*put_branch(text, &(struct rawpmu_branch){ from.address, to.address },
			    &(struct rawpmu_branch_places){ from.place, to.place }) = '\0';
		fprintf(file, "      %s\n", text);
	}
}

static void begin_json(FILE *file, const char *type, const struct path *path, uint64_t count)
{
	fprintf(file, "{\"type\":\"%s\",\"nr\":%d,\"name\":\"%s\",\"abi\":\"%s\",\"count\":%" PRIu64,
		type, path->nr, rawpmu_syscall_name(path->abi, path->nr), rawpmu_abi_name(path->abi),
		count);
}

static void print_path_json(FILE *file, const struct tallied *tallied)
{
	begin_json(file, "path", path_of(tallied), tallied->count);
	fputs(",\"branches\":[", file);
	for (size_t i = 0; i < length_of(tallied); i++) {
		struct endpoint from = path_of(tallied)->branches[i].from;
		struct endpoint to = path_of(tallied)->branches[i].to;

		/* The first key needs no comma. */
		fprintf(file, "%s{%s", i ? "," : "", place_json(from.place, PLACE_FROM) + 1);
		fputs(place_json(to.place, PLACE_TO), file);
		if (from.place->object->type != RAWPMU_OBJECT_FILE)
			fprintf(file, ",\"from\":\"0x%" PRIx64 "\"", from.address);
		if (to.place->object->type != RAWPMU_OBJECT_FILE)
			fprintf(file, ",\"to\":\"0x%" PRIx64 "\"", to.address);
		putc('}', file);
	}
	fputs("]}\n", file);
}

/* Prints a syscall with its paths, which start at @next. Returns where they end. */
static size_t print_call(FILE *file, const struct tallied *call, size_t next)
{
	struct tallied **paths = summary.paths.all;
	const struct path *key = path_of(call);
	uint64_t unlisted = call->count;
	size_t end = next;

	for (; end < summary.paths.count && path_of(paths[end])->call_number == call->number; end++)
		unlisted -= paths[end]->count;
	if (!summary.json)
		fprintf(file, "%s%s%s: %" PRIu64 " call%s, %zu path%s\n",
			key->abi ? rawpmu_abi_name(key->abi) : "", key->abi ? " " : "",
			rawpmu_syscall_name(key->abi, key->nr), call->count, plural(call->count),
			end - next, plural(end - next));
	for (; next < end; next++)
		(summary.json ? print_path_json : print_path_text)(file, paths[next]);

	if (unlisted && summary.json) {
		begin_json(file, "other_paths", key, unlisted);
		fputs("}\n", file);
	} else if (unlisted) {
		fprintf(file, "  %" PRIu64 " call%s on other paths: too many to list, so try --depth\n",
			unlisted, plural(unlisted));
	}
	return end;
}

static void print_summary(FILE *file, bool is_whole)
{
	size_t next = 0;

	if (summary.paths.count) {
		qsort(summary.paths.all, summary.paths.count, sizeof(void *), compare_paths);
		qsort(summary.calls.all, summary.calls.count, sizeof(void *), compare_calls);
	}
	for (size_t i = 0; i < summary.calls.count; i++)
		next = print_call(file, summary.calls.all[i], next);
	if (summary.lost && summary.json)
		fprintf(file, "{\"type\":\"lost\",\"count\":%" PRIu64 "}\n", summary.lost);
	else if (summary.lost)
		fprintf(file, "!!! lost %" PRIu64 " records !!!\n", summary.lost);
	untraced_print(&summary.untraced, file, summary.json);
	tally_free(&summary.paths);
	tally_free(&summary.calls);
}

const struct printer *summary_printer(bool json, unsigned int depth)
{
	static const struct printer printer = { .print = count_record, .end = print_summary };

	summary.json = json;
	summary.depth = depth;
	return &printer;
}
