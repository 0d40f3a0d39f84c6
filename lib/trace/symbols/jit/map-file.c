// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads a perf map. The traced program controls it, and the tracer is often root. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "clocks.h"
#include "map-file.h"

#define NAME_FORMAT	"perf-%u.map"
#define MOST_READ	(256 << 20)
#define MOST_KEPT	(256 << 20)
#define CHUNK_SIZE	(64 << 10)
/* A buffered writer stops at a multiple of this, wherever that is in a line. */
#define BUFFER_SIZE	4096
/* A file's date comes from a clock that is up to two ticks behind. One more is to spare. */
#define DATE_TICKS	3

struct map_file *map_file_new(int dir, uint32_t own_pid, size_t *bytes_of_all)
{
	struct map_file *file = malloc(sizeof(*file));

	if (!file) {
		close(dir);
		return NULL;
	}
	*file = (struct map_file){
		.checked_ns = INT64_MIN, .users = 1, .bytes_of_all = bytes_of_all, .dir = dir,
	};
	snprintf(file->name, sizeof(file->name), NAME_FORMAT, own_pid);
	return file;
}

static void give_up(struct map_file *file)
{
	*file->bytes_of_all -= file->lines.bytes;
	jit_lines_empty(&file->lines);
	file->unfinished = NULL;
	file->has_failed = true;
	file->version++;
}

void map_file_put(struct map_file *file)
{
	if (!file || --file->users)
		return;
	give_up(file);
	close(file->dir);
	free(file);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

bool map_file_is_at(const struct map_file *file, int dir, uint32_t own_pid)
{
	char name[sizeof(file->name)];
	struct stat ours, theirs;

	snprintf(name, sizeof(name), NAME_FORMAT, own_pid);
	return !strcmp(name, file->name) && !fstat(file->dir, &ours) && !fstat(dir, &theirs) &&
	       is_same_file(&ours, &theirs);
}

/* O_PATH opens no device and no FIFO, and O_NONBLOCK waits for no lease. */
static int open_map(const struct map_file *file, const struct map_owner *owner, struct stat *info)
{
	int found = openat(file->dir, file->name, O_PATH | O_NOFOLLOW | O_CLOEXEC), fd = -1;
	char path[sizeof("/proc/self/fd/-2147483648")];

	if (found < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", found);
	if (!fstat(found, info) && owner_trusts(owner, info))
		fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close(found);
	return fd;
}

/* When the last write was. */
static struct period date_of(const struct stat *info)
{
	int64_t now = now_ns(), seconds = MIN(MAX(info->st_mtim.tv_sec, 0), UINT32_MAX);
	int64_t date = now - clock_ns(CLOCK_REALTIME) + seconds * NS_PER_SECOND + info->st_mtim.tv_nsec;
	struct timespec tick = { .tv_sec = 1 };

	/* Some file systems keep only whole seconds. */
	if (info->st_mtim.tv_nsec)
		clock_getres(CLOCK_REALTIME_COARSE, &tick);
	return (struct period){ date, date + DATE_TICKS * (tick.tv_sec * NS_PER_SECOND + tick.tv_nsec) };
}

static struct jit_line *add_line(struct map_file *file, const char *text, struct period written)
{
	size_t bytes = file->lines.bytes;
	struct jit_line *line = jit_lines_add(&file->lines, text, written);

	*file->bytes_of_all += file->lines.bytes - bytes;
	file->version += !!line;
	if (line ? *file->bytes_of_all <= MOST_KEPT : errno == EINVAL)
		return line;
	give_up(file);
	return NULL;
}

struct reading {
	int fd;
	off_t size;
	struct period written;		/* any of the new lines */
	struct period last_written;	/* the one that ends the file */
	char chunk[CHUNK_SIZE + 1];
};

/* Takes the whole lines in the chunk. Returns how many bytes are left, at its start if it had none. */
static size_t take_lines(struct map_file *file, struct reading *reading, size_t size)
{
	char *at = reading->chunk, *end = at + size, *newline;

	*end = '\0';
	while (!file->has_failed && (newline = memchr(at, '\n', end - at))) {
		*newline = '\0';
		file->offset += newline + 1 - at;
		if (!file->is_in_long_line)
			add_line(file, at, file->offset == reading->size ? reading->last_written :
									   reading->written);
		file->is_in_long_line = false;
		at = newline + 1;
	}
	if (file->has_failed || end - at < CHUNK_SIZE)
		return end - at;
	if (!file->is_in_long_line)
		add_line(file, at, reading->written);
	file->is_in_long_line = true;
	file->offset += CHUNK_SIZE;
	return 0;
}

/* Whether the last line is all that it will be, although it lacks its newline. */
static bool is_finished(const struct map_file *file, struct map_owner *owner, off_t size)
{
	struct stat now;

	return !file->is_in_long_line && size % BUFFER_SIZE && !owner_has_open(owner, file->name) &&
	       !fstatat(file->dir, file->name, &now, AT_SYMLINK_NOFOLLOW) && now.st_size == size;
}

static void read_lines(struct map_file *file, struct map_owner *owner, struct reading *reading)
{
	while (!file->has_failed && file->offset < reading->size) {
		size_t wanted = MIN(reading->size - file->offset, CHUNK_SIZE);

		/* It has been cut meanwhile, which the next update notices. */
		if (pread(reading->fd, reading->chunk, wanted, file->offset) != (ssize_t)wanted)
			return;
		if (take_lines(file, reading, wanted) < wanted)
			continue;
		if (!file->has_failed && is_finished(file, owner, reading->size))
			file->unfinished = add_line(file, reading->chunk, reading->last_written);
		return;
	}
}

static void read_ending(int fd, off_t size, char ending[MAP_ENDING_SIZE])
{
	size_t wanted = MIN(size, MAP_ENDING_SIZE);

	memset(ending, 0, MAP_ENDING_SIZE);
	if (pread(fd, ending, wanted, size - (off_t)wanted) < 0)
		memset(ending, 0, MAP_ENDING_SIZE);
}

/* What a file has after it was written anew counts as further lines. */
static void find_new_part(struct map_file *file, int fd, const struct stat *info)
{
	char ending[MAP_ENDING_SIZE];

	read_ending(fd, file->seen.st_size, ending);
	if (!is_same_file(info, &file->seen) || info->st_size < file->seen.st_size ||
	    memcmp(ending, file->ending, sizeof(ending)) != 0) {
		file->offset = 0;
		file->is_in_long_line = false;
		file->bytes_read += info->st_size;
	} else {
		if (file->unfinished) {
			jit_lines_remove(&file->lines, file->unfinished);
			file->version++;
		}
		file->bytes_read += info->st_size - file->seen.st_size;
	}
	file->unfinished = NULL;
	file->seen = *info;
	read_ending(fd, info->st_size, file->ending);
}

static void read_new_part(struct map_file *file, struct map_owner *owner, int fd,
			  const struct stat *info)
{
	struct reading *reading = malloc(sizeof(*reading));
	struct period date = date_of(info);
	int64_t now = now_ns();
	/* A line that was begun before the last check may have been whole by then. */
	bool continues = file->offset < file->seen.st_size;

	find_new_part(file, fd, info);
	if (!reading || file->bytes_read > MOST_READ) {
		give_up(file);
	} else {
		reading->fd = fd;
		reading->size = info->st_size;
		reading->written.from_ns = continues ? INT64_MIN : file->checked_ns;
		reading->written.until_ns = MIN(now, date.until_ns);
		/* A write sets the date before the size, so a fresh date may be that of a later line. */
		reading->last_written = date.until_ns < now ? date : reading->written;
		read_lines(file, owner, reading);
	}
	free(reading);
}

static bool has_news(const struct map_file *file, const struct stat *info)
{
	return !is_same_file(info, &file->seen) || info->st_size != file->seen.st_size ||
	       memcmp(&info->st_mtim, &file->seen.st_mtim, sizeof(info->st_mtim)) != 0 ||
	       (file->offset < info->st_size && !file->unfinished && info->st_size % BUFFER_SIZE);
}

void map_file_update(struct map_file *file, struct map_owner *owner)
{
	int64_t now = now_ns();
	struct stat info;

	if (!file->has_failed && !fstatat(file->dir, file->name, &info, AT_SYMLINK_NOFOLLOW) &&
	    has_news(file, &info)) {
		int fd = open_map(file, owner, &info);

		/* It may be read later, and what it has by now must not seem to be newer. */
		if (fd < 0)
			return;
		read_new_part(file, owner, fd, &info);
		close(fd);
	}
	file->checked_ns = now;
}
