// SPDX-License-Identifier: GPL-2.0
/* Finds a process's children in /proc. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/exit-status.h"
#include "proc.h"
#include "trace/children.h"

struct process {
	pid_t pid, parent;
	bool is_dead;
};

static const char *value_of(const char *text, const char *key)
{
	const char *line = strstr(text, key);

	return line ? line + strlen(key) : "";
}

/* All zero if it has gone. The file escapes a newline in the name, so no key can be forged. */
static struct process read_process(pid_t tid)
{
	int fd = proc_open(tid, "status");
	char text[4096];
	ssize_t length = fd < 0 ? 0 : read(fd, text, sizeof(text) - 1);

	if (fd >= 0)
		close(fd);
	text[length > 0 ? length : 0] = '\0';
	return (struct process){
		.pid = (pid_t)strtol(value_of(text, "\nTgid:\t"), NULL, 10),
		.parent = (pid_t)strtol(value_of(text, "\nPPid:\t"), NULL, 10),
		/* A process can go on after its first thread has exited. */
		.is_dead = *value_of(text, "\nState:\t") == 'Z' &&
			   strtol(value_of(text, "\nThreads:\t"), NULL, 10) == 1,
	};
}

static int compare_pids(const void *one, const void *other)
{
	return *(const pid_t *)one - *(const pid_t *)other;
}

static bool is_among(pid_t pid, const pid_t *sorted, size_t count)
{
	return pid && bsearch(&pid, sorted, count, sizeof(pid), compare_pids);
}

size_t count_other_children(const pid_t *pids, size_t nr_pids)
{
	DIR *proc = proc_is_ours() ? opendir("/proc") : NULL;
	const struct dirent *entry;
	size_t count = 0;
	pid_t *parents;

	if (!proc)
		return 0;
	parents = allocated(calloc(nr_pids, sizeof(*parents)));
	for (size_t i = 0; i < nr_pids; i++)
		parents[i] = read_process(pids[i]).pid;
	qsort(parents, nr_pids, sizeof(*parents), compare_pids);

	while ((entry = readdir(proc))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		struct process process;

		if (!pid || pid == getpid() || is_among(pid, parents, nr_pids))
			continue;
		process = read_process(pid);
		count += !process.is_dead && is_among(process.parent, parents, nr_pids);
	}
	closedir(proc);
	free(parents);
	return count;
}
