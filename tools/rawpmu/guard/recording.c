// SPDX-License-Identifier: GPL-2.0
/* The trace file of --record. If it cannot be written, guarding goes on without it. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"
#include "common/output-file.h"
#include "guard/guard.h"

static struct {
	struct output_file target;
	FILE *stream;
	const struct rawpmu_source *source;
	struct rawpmu_file_writer *writer;
	bool failed;
} recording;

static void check(bool succeeded)
{
	if (!succeeded && !recording.failed)
		note("cannot write to %s, so the recording ends here: %m", recording.target.name);
	recording.failed |= !succeeded;
}

static bool is_recording(const struct stat *other)
{
	struct stat ours;

	return !fstat(recording.target.fd, &ours) && (S_ISREG(ours.st_mode) || isatty(recording.target.fd)) &&
	       ours.st_dev == other->st_dev && ours.st_ino == other->st_ino;
}

void recording_open(const char *path, const char *output_path)
{
	struct stat other;

	if (!*path || !strcmp(path, "-"))
		usage_error("--record needs a file's name");
	output_file_open(&recording.target, path);
	if ((output_path && !stat(output_path, &other) && is_recording(&other)) ||
	    (!fstat(STDOUT_FILENO, &other) && is_recording(&other)) ||
	    (!fstat(STDERR_FILENO, &other) && is_recording(&other)))
		usage_error("--record needs a file of its own, but other output goes to '%s' too", path);
	recording.stream = allocated(fdopen(recording.target.fd, "w"));
}

void recording_begin(const struct rawpmu_source *source)
{
	if (!recording.stream)
		return;
	check(output_file_begin(&recording.target));
	recording.source = source;
	recording.writer = allocated(rawpmu_file_create(recording.stream, rawpmu_source_get_info(source)));
}

void recording_add(const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	if (recording.writer && !recording.failed)
		check(!rawpmu_file_append(recording.writer, record, places,
					  rawpmu_source_history_id(recording.source)));
}

void recording_flush(void)
{
	if (recording.writer && !recording.failed)
		check(!rawpmu_file_flush(recording.writer));
}

bool recording_end(bool is_whole)
{
	if (!recording.writer)
		return true;
	check(!rawpmu_file_finish(recording.writer, is_whole && !recording.failed));
	check(!fclose(recording.stream));
	return !recording.failed;
}
