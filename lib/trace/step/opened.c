// SPDX-License-Identifier: LGPL-2.1-or-later
/* A program can read its CPU mask in /proc, rename its threads there, and write to any code. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "affinity.h"
#include "opened.h"
#include "space.h"

#define PROC		"/proc/"
/* Enough for an fstat(), a read() or a write(), and a close(). */
#define CALLS_TO_WATCH	4

static bool is_read_only(const struct step_thread *thread)
{
	return (thread->native_nr == SYS_open && !(thread->call.args[1] & O_ACCMODE)) ||
	       (thread->native_nr == SYS_openat && !(thread->call.args[2] & O_ACCMODE));
}

void step_file_opened(struct step_thread *thread)
{
	char link[64], path[64] = {};
	struct step_thread *owner;
	const char *name;

	snprintf(link, sizeof(link), PROC "%d/fd/%d", thread->tid, (int)thread->call.ret);
	if (thread->call.ret < 0 || readlink(link, path, sizeof(path) - 1) < 0 || strncmp(path, PROC, strlen(PROC)))
		return;
	name = strrchr(path, '/') + 1;
	if (!strcmp(name, "status") || !strcmp(name, "comm")) {
		thread->calls_to_watch = CALLS_TO_WATCH;
		step_unpin(thread);
	}
	owner = step_find_thread((pid_t)strtol(path + strlen(PROC), NULL, 10));
	if (!strcmp(name, "mem") && !is_read_only(thread) && owner && owner->space)
		step_distrust_code(owner->space);
}
