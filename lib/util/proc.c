// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens a thread's files in /proc. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "proc.h"

#define PATH_SIZE	64

bool proc_is_ours(void)
{
	char self[16] = {};

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

static const char *make_path(char path[PATH_SIZE], pid_t tid, const char *name)
{
	snprintf(path, PATH_SIZE, "/proc/%d/%s", tid, name);
	return path;
}

int proc_open(pid_t tid, const char *name)
{
	char path[PATH_SIZE];

	return open(make_path(path, tid, name), O_RDONLY | O_CLOEXEC);
}

FILE *proc_fopen(pid_t tid, const char *name)
{
	char path[PATH_SIZE];

	return fopen(make_path(path, tid, name), "re");
}
