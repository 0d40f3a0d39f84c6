// SPDX-License-Identifier: GPL-2.0
/* Opens and empties the files that a run writes. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"
#include "common/output-file.h"

static void remove_unused(int status, void *arg)
{
	const struct output_file *file = arg;

	if (file->is_unused)
		unlink(file->name);
}

void output_file_open(struct output_file *file, const char *path)
{
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY;

	file->name = path;
	file->fd = open(path, flags | O_EXCL, 0600);
	file->is_unused = file->fd >= 0;
	if (file->fd < 0 && errno == EEXIST)
		file->fd = open(path, flags, 0600);
	if (file->fd < 0)
		die("cannot open '%s' for writing: %m", path);
	on_exit(remove_unused, file);
}

bool output_file_begin(struct output_file *file)
{
	struct stat info;

	file->is_unused = false;
	if (fstat(file->fd, &info) || !S_ISREG(info.st_mode))
		return true;
	if ((info.st_mode & 077) && fchmod(file->fd, info.st_mode & 0700))
		note("others may read %s: cannot change its mode: %m", file->name);
	return !info.st_size || !ftruncate(file->fd, 0);
}
