// SPDX-License-Identifier: GPL-2.0
/* Counts the distinct paths to each syscall, and prints them by frequency. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "common/output.h"
#include "common/untraced.h"
#include "print/history-cache.h"
#include "print/places.h"
#include "print/read-loop.h"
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
/* For what a line or an object has besides names. */
#define KEYS_ROOM	80

static struct {
	bool json;
	unsigned int depth;
	struct tally calls;
	struct tally paths;
	uint64_t lost;
	struct untraced untraced;
} summary;

/* What a history counts for, with one syscall. The path is NULL if there was no room for it. */
struct counters {
	struct tallied *call;
	struct tallied *path;
};

static struct counters count_path(const struct rawpmu_record *record,
				  const struct rawpmu_places *places)
{
	size_t count = record->nr_branches < summary.depth ? record->nr_branches : summary.depth;
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	struct counters counters;
	struct path path;

	path.nr = record->syscall.nr;
	path.abi = record->syscall.abi;
	counters.call = tally_add(&summary.calls, &path, CALL_KEY_SIZE, true);
	path.call_number = counters.call->number;
	for (size_t i = 0; i < count; i++) {
		path.branches[i].from = endpoint_at(places->branches[i].from, branches[i].from);
		path.branches[i].to = endpoint_at(places->branches[i].to, branches[i].to);
	}
	counters.path = tally_add(&summary.paths, &path,
				  offsetof(struct path, branches) + count * sizeof(path.branches[0]),
				  false);
	return counters;
}

static void count_call(const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	struct history_key key = { read_history_id(record), call_as_number(&record->syscall) };
	size_t size;
	const struct counters *cached = history_cache_find(key, &size);
	struct counters counters;

	if (cached) {
		cached->call->count++;
		if (cached->path)
			cached->path->count++;
	} else {
		counters = count_path(record, places);
		history_cache_add(key, &counters, sizeof(counters));
	}
}

static void count_record(FILE *file, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	if (record->type == RAWPMU_RECORD_ENTER)
		count_call(record, places);
	else if (record->type == RAWPMU_RECORD_LOST)
		summary.lost += record->lost.count;
	else
		untraced_add(&summary.untraced, record);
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
	char *text = output_reserve(file, (RAWPMU_MAX_DEPTH + 1) * (BRANCH_TEXT_SIZE + KEYS_ROOM));

	text = put_unsigned(stpcpy(text, "  "), tallied->count);
	text = stpcpy(text, tallied->count == 1 ? " call\n" : " calls\n");
	for (size_t i = 0; i < length_of(tallied); i++) {
		struct endpoint from = path_of(tallied)->branches[i].from;
		struct endpoint to = path_of(tallied)->branches[i].to;

		text = put_branch(stpcpy(text, "      "),
				  &(struct rawpmu_branch){ from.address, to.address },
				  &(struct rawpmu_branch_places){ from.place, to.place });
		*text++ = '\n';
	}
	output_commit(file, text);
}

static void begin_json(FILE *file, const char *type, const struct path *path, uint64_t count)
{
	output_printf(file, "{\"type\":\"%s\",\"nr\":%d,\"name\":\"%s\",\"abi\":\"%s\",\"count\":%" PRIu64,
		      type, path->nr, rawpmu_syscall_name(path->abi, path->nr),
		      rawpmu_abi_name(path->abi), count);
}

static void print_branch_json(FILE *file, struct endpoint from, struct endpoint to, bool is_first)
{
	const struct place_text *from_keys = place_json(from.place, PLACE_FROM);
	const struct place_text *to_keys = place_json(to.place, PLACE_TO);
	char *text = output_reserve(file, from_keys->length + to_keys->length + KEYS_ROOM);

	text = is_first ? stpcpy(text, "{") : stpcpy(text, ",{");
	/* The first key needs no comma. */
	text = mempcpy(text, from_keys->text + 1, from_keys->length - 1);
	text = mempcpy(text, to_keys->text, to_keys->length);
	if (from.place->object->type != RAWPMU_OBJECT_FILE)
		text = stpcpy(put_hex(stpcpy(text, ",\"from\":\""), from.address), "\"");
	if (to.place->object->type != RAWPMU_OBJECT_FILE)
		text = stpcpy(put_hex(stpcpy(text, ",\"to\":\""), to.address), "\"");
	output_commit(file, stpcpy(text, "}"));
}

static void print_path_json(FILE *file, const struct tallied *tallied)
{
	const struct path *path = path_of(tallied);

	begin_json(file, "path", path, tallied->count);
	output_printf(file, ",\"branches\":[");
	for (size_t i = 0; i < length_of(tallied); i++)
		print_branch_json(file, path->branches[i].from, path->branches[i].to, !i);
	output_printf(file, "]}\n");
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
		output_printf(file, "%s%s%s: %" PRIu64 " call%s, %zu path%s\n",
			      key->abi ? rawpmu_abi_name(key->abi) : "", key->abi ? " " : "",
			      rawpmu_syscall_name(key->abi, key->nr), call->count,
			      plural(call->count), end - next, plural(end - next));
	for (; next < end; next++) {
		(summary.json ? print_path_json : print_path_text)(file, paths[next]);
		output_end_record();
	}

	if (unlisted && summary.json) {
		begin_json(file, "other_paths", key, unlisted);
		output_printf(file, "}\n");
	} else if (unlisted) {
		output_printf(file, "  %" PRIu64 " call%s on other paths: too many to list, so try --depth\n",
			      unlisted, plural(unlisted));
	}
	output_end_record();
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
