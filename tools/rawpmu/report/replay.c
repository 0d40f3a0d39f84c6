// SPDX-License-Identifier: GPL-2.0
/* Reads a trace file, and picks the records that -e, -p and -t choose. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/message.h"
#include "common/untraced.h"
#include "print/read-loop.h"
#include "print/record-counts.h"
#include "rawpmu-syscalls.h"
#include "report/replay.h"

/* A container's files are all gone, and one line for each would bury the report. */
#define MOST_NOTES	5

struct ids {
	uint32_t *all;
	size_t count;
};

static struct {
	const char **lists;
	size_t nr_lists;
	struct rawpmu_trace_config syscalls;
	struct ids pids;
	struct ids tids;
	unsigned int source_flags;
	const char *path;
	FILE *stream;
	struct rawpmu_source *source;
	replay_visit *visit;
	char *failure;
	uint32_t last_changed;	/* an object's id */
	unsigned int nr_changed;
	struct untraced untraced;
} replay;

static void add_id(const char *item, void *arg)
{
	struct ids *ids = arg;

	ids->all = allocated(reallocarray(ids->all, ids->count + 1, sizeof(*ids->all)));
	ids->all[ids->count++] = parse_number(ids == &replay.pids ? "-p" : "-t", item, 1, INT_MAX);
}

/* What the lists mean depends on the file's architecture, so they wait until it is open. */
static void add_syscall_list(const char *list)
{
	replay.lists = allocated(reallocarray(replay.lists, replay.nr_lists + 1, sizeof(list)));
	replay.lists[replay.nr_lists++] = list;
}

void take_replay_option(int key)
{
	if (key == 'e')
		add_syscall_list(optarg);
	else if (key == 'p')
		parse_list("-p", optarg, add_id, &replay.pids);
	else if (key == 't')
		parse_list("-t", optarg, add_id, &replay.tids);
	else if (key == OPTION_LINES)
		replay.source_flags |= RAWPMU_SOURCE_LINES;
}

static bool is_the_input(const char *path)
{
	struct stat input, other;

	return !fstat(fileno(replay.stream), &input) && S_ISREG(input.st_mode) &&
	       !stat(path, &other) && input.st_dev == other.st_dev && input.st_ino == other.st_ino;
}

enum rawpmu_abi replay_abi(void)
{
	return rawpmu_source_abi(replay.source);
}

const struct rawpmu_file_info *replay_open(int argc, char **argv, const char *output)
{
	const struct rawpmu_file_info *info;

	if (argc - optind != 1)
		usage_error("give one trace file");
	replay.path = argv[optind];
	replay.stream = strcmp(replay.path, "-") ? fopen(replay.path, "re") : stdin;
	if (!replay.stream)
		die("cannot open '%s': %m", replay.path);
	if (output && is_the_input(output))
		die("cannot write to '%s': that is the trace file", output);
	replay.source = rawpmu_source_open_file(replay.stream, replay.source_flags);
	if (!replay.source)
		die("%s: %s", replay.path, rawpmu_error());
	for (size_t i = 0; i < replay.nr_lists; i++) {
		if (rawpmu_choose_syscall_list_for(&replay.syscalls, replay_abi(), replay.lists[i]))
			usage_error("-e: %s", rawpmu_error());
	}

	info = rawpmu_source_get_info(replay.source);
	for (uint32_t i = 0; i < info->nr_counts; i++)
		record_counts_add_name(info->count_names[i]);
	return info;
}

static void note_change(const struct rawpmu_object *object)
{
	if (!object->changed || object->id <= replay.last_changed)
		return;
	replay.last_changed = object->id;
	if (replay.nr_changed++ < MOST_NOTES)
		note("%s has changed or gone since the recording: only recorded names are used",
		     object->path);
}

static bool is_among(const struct ids *ids, uint32_t id)
{
	for (size_t i = 0; i < ids->count; i++) {
		if (ids->all[i] == id)
			return true;
	}
	return !ids->count;
}

static bool is_chosen(const struct rawpmu_record *record)
{
	/* The lost ones may have been anyone's. */
	if (record->type == RAWPMU_RECORD_LOST)
		return true;
	if ((record->type == RAWPMU_RECORD_ENTER || record->type == RAWPMU_RECORD_EXIT) &&
	    !rawpmu_syscall_is_chosen(&replay.syscalls, &record->syscall))
		return false;
	return is_among(&replay.pids, record->pid) && is_among(&replay.tids, record->tid);
}

static bool take_record(const struct rawpmu_record *record, const struct rawpmu_places *places,
			void *arg)
{
	if (record->type == RAWPMU_RECORD_MAP)
		note_change(places->mapped);
	else
		untraced_add(&replay.untraced, record);
	return replay.visit(record, places, is_chosen(record));
}

bool replay_run(replay_visit *visit)
{
	static const struct record_handler handler = { .take = take_record };
	enum read_result result;

	replay.visit = visit;
	result = read_records(replay.source, &handler, NULL);
	if (result == READ_SOURCE_FAILED)
		replay.failure = allocated(strdup(rawpmu_error()));
	return result != READ_HANDLER_FAILED;
}

bool replay_close(void)
{
	if (replay.nr_changed > MOST_NOTES)
		note("%u files in all have changed or gone", replay.nr_changed);
	untraced_note_totals(&replay.untraced);
	if (replay.failure)
		note("%s: %s", replay.path, replay.failure);
	rawpmu_source_close(replay.source);
	fclose(replay.stream);
	return !replay.failure;
}
