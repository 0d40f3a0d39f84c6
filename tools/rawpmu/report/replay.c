// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/message.h"
#include "common/untraced.h"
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
	struct rawpmu_trace_config syscalls;
	struct ids pids;
	struct ids tids;
	unsigned int symbol_flags;
	const char *path;
	FILE *stream;
	struct rawpmu_file_reader *reader;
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

void take_replay_option(int key)
{
	if (key == 'e' && rawpmu_choose_syscall_list(&replay.syscalls, optarg))
		usage_error("-e: %s", rawpmu_error());
	else if (key == 'p')
		parse_list("-p", optarg, add_id, &replay.pids);
	else if (key == 't')
		parse_list("-t", optarg, add_id, &replay.tids);
	else if (key == OPTION_LINES)
		replay.symbol_flags |= RAWPMU_SYMBOLS_LINES;
}

static bool is_the_input(const char *path)
{
	struct stat input, other;

	return !fstat(fileno(replay.stream), &input) && S_ISREG(input.st_mode) &&
	       !stat(path, &other) && input.st_dev == other.st_dev && input.st_ino == other.st_ino;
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
	replay.reader = rawpmu_file_open(replay.stream, replay.symbol_flags);
	if (!replay.reader)
		die("%s: %s", replay.path, rawpmu_error());

	info = rawpmu_file_get_info(replay.reader);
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

bool replay_next(const struct rawpmu_record **record, const struct rawpmu_places **places)
{
	int got = rawpmu_file_read(replay.reader, record, places);

	if (got < 0)
		replay.failure = allocated(strdup(rawpmu_error()));
	else if (got && (*record)->type == RAWPMU_RECORD_MAP)
		note_change((*places)->mapped);
	else if (got)
		untraced_add(&replay.untraced, *record);
	return got > 0;
}

static bool is_among(const struct ids *ids, uint32_t id)
{
	for (size_t i = 0; i < ids->count; i++) {
		if (ids->all[i] == id)
			return true;
	}
	return !ids->count;
}

bool replay_is_chosen(const struct rawpmu_record *record)
{
	/* The lost ones may have been anyone's. */
	if (record->type == RAWPMU_RECORD_LOST)
		return true;
	if ((record->type == RAWPMU_RECORD_ENTER || record->type == RAWPMU_RECORD_EXIT) &&
	    !rawpmu_syscall_is_chosen(&replay.syscalls, &record->syscall))
		return false;
	return is_among(&replay.pids, record->pid) && is_among(&replay.tids, record->tid);
}

bool replay_close(void)
{
	if (replay.nr_changed > MOST_NOTES)
		note("%u files in all have changed or gone", replay.nr_changed);
	untraced_note_totals(&replay.untraced);
	if (replay.failure)
		note("%s: %s", replay.path, replay.failure);
	rawpmu_file_close(replay.reader);
	fclose(replay.stream);
	return !replay.failure;
}
