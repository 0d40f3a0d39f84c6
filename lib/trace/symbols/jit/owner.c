// SPDX-License-Identifier: LGPL-2.1-or-later
/* Asks /proc about a process that writes a perf map. By now another may have its id. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "clocks.h"
#include "number.h"
#include "owner.h"
#include "proc.h"

#define DIRECTORY	(O_PATH | O_DIRECTORY | O_CLOEXEC)
/* In /proc/PID/stat, counting from 1. */
#define NAME_FIELD	2
#define START_FIELD	22
#define ALL_MAY_READ	0004
#define MOST_FDS	4096

/* A directory of /proc stays that of one process, even after its id is used again. */
struct live_process {
	int dir;
	int64_t started_ns;
	struct map_owner status;
	bool is_in_our_namespace;
};

static bool read_start(struct live_process *process)
{
	int fd = openat(process->dir, "stat", O_RDONLY | O_CLOEXEC);
	char text[1024] = {};
	const char *field;
	uint64_t ticks;

	if (fd < 0)
		return false;
	field = read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
	close(fd);
	for (int i = NAME_FIELD; field && i < START_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field || number_parse(field + 1, NUMBER_DECIMAL, &ticks, &field))
		return false;
	process->started_ns = (int64_t)ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK)) -
			      (clock_ns(CLOCK_BOOTTIME) - now_ns());
	return true;
}

static bool read_status(struct live_process *process)
{
	int fd = openat(process->dir, "status", O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct map_owner *status = &process->status;
	char *line = NULL, *end;
	size_t room;

	if (!file) {
		if (fd >= 0)
			close(fd);
		return false;
	}
	while (getline(&line, &room, file) > 0) {
		const char *first = strchr(line, '\t'), *last = strrchr(line, '\t');

		if (first && !strncmp(line, "Uid:", first - line)) {
			status->uid = strtoul(first, &end, 10);
			status->euid = strtoul(end, NULL, 10);
			status->has_uids = true;
		} else if (first && (!strncmp(line, "Tgid:", first - line) ||
				     !strncmp(line, "NStgid:", first - line))) {
			/* The second has an id for each namespace, if the kernel has those. */
			status->own_pid = strtoul(last, NULL, 10);
			process->is_in_our_namespace = first == last;
		}
	}
	free(line);
	fclose(file);
	return status->has_uids && status->own_pid;
}

/* False unless the process that has the id now had it at @time_ns. Otherwise close its @dir. */
static bool find_process(uint32_t pid, int64_t time_ns, struct live_process *process)
{
	*process = (struct live_process){ .dir = proc_is_ours() ? proc_open((pid_t)pid, "") : -1 };
	if (process->dir < 0)
		return false;
	if (read_start(process) && process->started_ns <= time_ns && read_status(process))
		return true;
	close(process->dir);
	return false;
}

/* A symbolic link at /tmp leads where it does for the process, and never out of its root. */
static int open_tmp(int dir, const char *root_name)
{
	struct open_how how = { .flags = DIRECTORY, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	int root = openat(dir, root_name, DIRECTORY), tmp;

	if (root < 0)
		return -1;
	tmp = openat(root, "tmp", DIRECTORY | O_NOFOLLOW);
	if (tmp < 0)
		tmp = (int)syscall(SYS_openat2, root, "tmp", &how, sizeof(how));
	close(root);
	return tmp;
}

int owner_open_tmp(struct map_owner *owner, uint32_t tid, int64_t time_ns)
{
	char thread_root[sizeof("task/4294967295/root")];
	struct live_process process;
	int tmp;

	if (!find_process(owner->pid, time_ns, &process))
		return -1;
	owner->own_pid = process.status.own_pid;
	owner->started_ns = owner->started_ns ?: process.started_ns;
	owner->has_uids = true;
	owner->uid = process.status.uid;
	owner->euid = process.status.euid;
	/* Either thread may have ended before the rest. */
	snprintf(thread_root, sizeof(thread_root), "task/%u/root", tid);
	tmp = open_tmp(process.dir, thread_root);
	if (tmp < 0)
		tmp = open_tmp(process.dir, "root");
	close(process.dir);
	return tmp;
}

int owner_guess_tmp(const struct map_owner *owner)
{
	/* Without that, an earlier process's map could not be told from its own. */
	if (!owner->started_ns)
		return -1;
	for (int i = 0; i < NR_ANCESTORS && owner->ancestors[i]; i++) {
		struct live_process ancestor;
		int tmp;

		if (!find_process(owner->ancestors[i], owner->started_ns, &ancestor))
			continue;
		/* In another namespace, the id that we know is another process's. */
		if (!owner->own_pid && !ancestor.is_in_our_namespace) {
			close(ancestor.dir);
			return -1;
		}
		tmp = open_tmp(ancestor.dir, "root");
		close(ancestor.dir);
		if (tmp >= 0)
			return tmp;
	}
	return open_tmp(AT_FDCWD, "/");
}

bool owner_trusts(const struct map_owner *owner, const struct stat *info)
{
	if (!S_ISREG(info->st_mode))
		return false;
	if (owner->has_uids && (info->st_uid == owner->uid || info->st_uid == owner->euid))
		return true;
	/* A hard link or a mount could have put a secret there. */
	return (!info->st_uid || info->st_uid == geteuid()) && info->st_mode & ALL_MAY_READ;
}

/* It goes by the name, since stat() could wait for a file's server. */
static bool leads_to(int fds, const char *fd, const char *name)
{
	char path[PATH_MAX];
	ssize_t length = readlinkat(fds, fd, path, sizeof(path) - 1);

	if (length < 0)
		return false;
	path[length] = '\0';
	return !strcmp(basename(path), name);
}

bool owner_has_open(struct map_owner *owner, const char *name)
{
	int fd = proc_open((pid_t)owner->pid, "fd"), count = 0;
	DIR *fds = fd < 0 ? NULL : fdopendir(fd);
	char last[sizeof("-2147483648")];
	const struct dirent *entry;
	bool is_open;

	if (!fds) {
		if (fd >= 0)
			close(fd);
		return errno != ENOENT && errno != ESRCH;
	}
	snprintf(last, sizeof(last), "%d", owner->writing_fd);
	is_open = leads_to(fd, last, name);
	while (!is_open && (entry = readdir(fds))) {
		is_open = ++count > MOST_FDS || leads_to(fd, entry->d_name, name);
		owner->writing_fd = (int)strtol(entry->d_name, NULL, 10);
	}
	closedir(fds);
	return is_open;
}
