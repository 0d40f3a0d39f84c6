// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * In /proc, a program can read its CPU mask, rename its threads and write to any code. A
 * write to a file changes even a private mapping of it.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "opened.h"
#include "space.h"
#include "trace/step/thread/affinity.h"

#define PROC		"/proc/"
/* Enough for an fstat(), a read() or a write(), and a close(). */
#define CALLS_TO_WATCH	4

static const char *link_to(const struct step_thread *thread, int fd)
{
	static char link[64];

	snprintf(link, sizeof(link), PROC "%d/fd/%d", thread->tid, fd);
	return link;
}

/* The link's own mode tells how the file is open. */
static bool is_writable(const struct step_thread *thread, int fd)
{
	struct stat link;

	return !lstat(link_to(thread, fd), &link) && link.st_mode & 0200;
}

void step_file_mapped(struct step_thread *thread)
{
	const __u64 *args = thread->call.args;

	if (thread->call.ret >= 0 && args[2] & PROT_EXEC && !(args[3] & (MAP_SHARED | MAP_ANONYMOUS)) &&
	    is_writable(thread, (int)args[4]))
		step_distrust_code(thread->space);
}

static bool has_writable_descriptor(const struct step_thread *thread, uint64_t inode)
{
	char path[64];
	const struct dirent *entry;
	bool found = false;
	DIR *fds;

	snprintf(path, sizeof(path), PROC "%d/fd", thread->tid);
	fds = opendir(path);
	if (!fds)
		return false;
	while (!found && (entry = readdir(fds))) {
		struct stat file;

		found = !fstatat(dirfd(fds), entry->d_name, &file, 0) && S_ISREG(file.st_mode) &&
			file.st_ino == inode && is_writable(thread, (int)strtol(entry->d_name, NULL, 10));
	}
	closedir(fds);
	return found;
}

void step_file_protected(struct step_thread *thread)
{
	const __u64 *args = thread->call.args;
	struct step_range range = { args[0], args[0] + args[1] };
	struct step_space *space = thread->space;

	if (!(args[2] & PROT_EXEC))
		return;
	step_refresh_mappings(thread);
	for (size_t i = 0; i < space->nr_mappings && !space->is_distrusted; i++) {
		const struct step_mapping *mapping = &space->mappings[i];

		if (mapping->inode && !mapping->can_change && step_overlap(mapping->range, range) &&
		    has_writable_descriptor(thread, mapping->inode))
			step_distrust_code(space);
	}
}

void step_file_opened(struct step_thread *thread)
{
	int fd = (int)thread->call.ret;
	char path[64] = {};
	struct step_thread *owner;
	const char *name;

	if (fd < 0 || readlink(link_to(thread, fd), path, sizeof(path) - 1) < 0 || strncmp(path, PROC, strlen(PROC)))
		return;
	name = strrchr(path, '/') + 1;
	if (!strcmp(name, "status") || !strcmp(name, "comm")) {
		thread->calls_to_watch = CALLS_TO_WATCH;
		step_unpin(thread);
	}
	owner = step_find_thread((pid_t)strtol(path + strlen(PROC), NULL, 10));
	if (!strcmp(name, "mem") && owner && owner->space && is_writable(thread, fd))
		step_distrust_code(owner->space);
}
