// SPDX-License-Identifier: GPL-2.0
/* Opens and writes the output of a subcommand. */
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/message.h"
#include "common/output-file.h"
#include "common/output.h"

#define FLUSH_SIZE	(64 << 10)
/* Text is many times the size of a trace file, and each write() has a fixed cost. */
#define PENDING_SIZE	(256 << 10)
/* For each page that it fills, tmpfs may walk all the parts left, so a write of many is shorter. */
#define GATHER_SIZE	(32 << 10)
/* Fewer bytes cost less to copy than to pass as a part of their own. */
#define LEAST_IN_PLACE	1024
#define MOST_IN_PLACE	(GATHER_SIZE / LEAST_IN_PLACE)

static struct {
	FILE *file;
	struct output_file target;
	bool is_stream;		/* shared with CMD, and not ours to empty */
	bool failed;
	void (*callback)(void *arg);
	void *callback_arg;
	char buffer[2 * FLUSH_SIZE];
} output;

/* What output_commit() has taken. It comes before whatever is in stdio's buffer. */
static struct {
	char *bytes;
	size_t size;
	size_t room;
	/* What output_in_place() has taken. Each goes before bytes[offset]. */
	struct {
		size_t offset;
		struct iovec data;
	} in_place[MOST_IN_PLACE];
	unsigned int nr_in_place;
	size_t in_place_size;
} pending;

static void fail(void)
{
	if (!output.failed)
		note("cannot write to %s: %m", output.target.name);
	output.failed = true;
}

/* Some of the parts must be left. Returns how many. */
static int skip_written(struct iovec **parts, int count, size_t written)
{
	struct iovec *part = *parts;

	for (; count > 1 && written >= part->iov_len; part++, count--)
		written -= part->iov_len;
	part->iov_base = (char *)part->iov_base + written;
	part->iov_len -= written;
	*parts = part;
	return count;
}

/* CMD shares our streams and may make them non-blocking, which plain stdio takes for an error. */
static ssize_t write_parts(struct iovec *parts, int count, size_t size)
{
	struct pollfd room = { .fd = output.target.fd, .events = POLLOUT };
	size_t done = 0;

	while (done < size && !output.failed) {
		ssize_t written = writev(output.target.fd, parts, count);

		if (written >= 0)
			done += written;
		else if (errno == EAGAIN)
			poll(&room, 1, -1);
		else if (errno != EINTR)
			fail();
		if (done == size)
			break;
		if (written > 0)
			count = skip_written(&parts, count, written);
		if (output.callback)
			output.callback(output.callback_arg);
	}
	return (ssize_t)done;
}

static ssize_t write_all(const char *data, size_t size)
{
	return write_parts(&(struct iovec){ (void *)data, size }, 1, size);
}

static void write_pending(void)
{
	struct iovec parts[2 * MOST_IN_PLACE + 1];
	size_t size = pending.size + pending.in_place_size, start = 0;
	int count = 0;

	if (!size)
		return;
	for (unsigned int i = 0; i < pending.nr_in_place; i++) {
		parts[count++] = (struct iovec){ pending.bytes + start,
						 pending.in_place[i].offset - start };
		parts[count++] = pending.in_place[i].data;
		start = pending.in_place[i].offset;
	}
	parts[count++] = (struct iovec){ pending.bytes + start, pending.size - start };

	/* The callback may exit, which brings us here again. */
	pending.size = 0;
	pending.nr_in_place = 0;
	pending.in_place_size = 0;
	write_parts(parts, count, size);
}

static ssize_t write_for_stdio(void *cookie, const char *data, size_t size)
{
	write_pending();
	return write_all(data, size);
}

/* As with /dev/stdout. Opened anew, it would write over CMD's own output. */
static int stream_named(const char *path)
{
	struct stat named, stream;

	if (!strcmp(path, "-"))
		return STDOUT_FILENO;
	if (stat(path, &named) || !(S_ISREG(named.st_mode) || S_ISSOCK(named.st_mode)))
		return -1;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (!fstat(fd, &stream) && stream.st_dev == named.st_dev &&
		    stream.st_ino == named.st_ino)
			return fd;
	}
	return -1;
}

FILE *output_open(const char *path, int default_fd)
{
	output.failed = false;
	output.target.fd = path ? stream_named(path) : default_fd;
	output.is_stream = output.target.fd >= 0;
	if (path && !output.is_stream)
		output_file_open(&output.target, path);
	else
		output.target.name = output.target.fd == STDOUT_FILENO ? "standard output" :
									 "standard error";

	output.file = allocated(fopencookie(NULL, "w",
					    (cookie_io_functions_t){ .write = write_for_stdio }));
	setvbuf(output.file, output.buffer, _IOFBF, sizeof(output.buffer));
	__fsetlocking(output.file, FSETLOCKING_BYCALLER);
	return output.file;
}

void output_begin(void)
{
	if (!output.is_stream && !output_file_begin(&output.target))
		fail();
}

static __attribute__((noinline)) void make_room(size_t size)
{
	if (!pending.bytes)
		atexit(write_pending);
	pending.room = 2 * (PENDING_SIZE + size) + pending.size;
	pending.bytes = allocated(realloc(pending.bytes, pending.room));
}

char *output_reserve(FILE *file, size_t size)
{
	if (file == output.file && __fpending(file))
		fflush(file);
	if (size >= pending.room - pending.size)
		make_room(size);
	return pending.bytes + pending.size;
}

void output_commit(FILE *file, const char *end)
{
	const char *start = pending.bytes + pending.size;

	if (file == output.file)
		pending.size += end - start;
	else
		fwrite(start, 1, end - start, file);
}

void output_write(FILE *file, const void *data, size_t size)
{
	if (file == output.file && size >= PENDING_SIZE && output_flush())
		write_all(data, size);
	else
		output_commit(file, mempcpy(output_reserve(file, size), data, size));
}

void output_in_place(FILE *file, const void *data, size_t size)
{
	if (file != output.file || size < LEAST_IN_PLACE || pending.nr_in_place == MOST_IN_PLACE) {
		output_write(file, data, size);
		return;
	}
	/* This writes what stdio holds, which comes first. */
	output_reserve(file, 0);
	pending.in_place[pending.nr_in_place].offset = pending.size;
	pending.in_place[pending.nr_in_place++].data = (struct iovec){ (void *)data, size };
	pending.in_place_size += size;
}

void output_printf(FILE *file, const char *format, ...)
{
	size_t room, length = 255;
	va_list args;
	char *text;

	do {
		room = length + 1;
		text = output_reserve(file, room);
		va_start(args, format);
		length = vsnprintf(text, room, format, args);
		va_end(args);
	} while (length >= room);
	output_commit(file, text + length);
}

bool output_is_terminal(void)
{
	return output.file && isatty(output.target.fd);
}

bool output_can_seek(void)
{
	return !output.is_stream && lseek(output.target.fd, 0, SEEK_CUR) >= 0;
}

void output_overwrite(off_t offset, const void *data, size_t size)
{
	if (output_flush() && pwrite(output.target.fd, data, size, offset) != (ssize_t)size)
		fail();
}

void output_while_blocked(void (*callback)(void *arg), void *arg)
{
	output.callback = callback;
	output.callback_arg = arg;
}

bool output_end_record(void)
{
	size_t limit = pending.nr_in_place ? GATHER_SIZE : PENDING_SIZE;

	if (pending.size + pending.in_place_size < limit && __fpending(output.file) < FLUSH_SIZE)
		return !output.failed;
	return output_flush();
}

bool output_flush(void)
{
	write_pending();
	fflush(output.file);
	return !output.failed;
}

bool output_close(void)
{
	write_pending();
	fclose(output.file);
	output.file = NULL;
	if (!output.is_stream && close(output.target.fd))
		fail();
	return !output.failed;
}
