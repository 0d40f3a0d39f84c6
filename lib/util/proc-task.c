// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads /proc/PID/task. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proc-task.h"
#include "proc.h"

#define STAT_CPU_FIELD	39

/* Outside task/, the kernel would add up some values over all threads of the process. */
static FILE *open_own(pid_t tid, const char *name)
{
	char path[32];

	snprintf(path, sizeof(path), "task/%d/%s", tid, name);
	return proc_fopen(tid, path);
}

/* Returns false, with an empty text, if the thread is gone. */
static bool read_proc(pid_t tid, const char *name, char *text, size_t size)
{
	FILE *file = open_own(tid, name);
	size_t length = 0;

	if (file) {
		length = fread(text, 1, size - 1, file);
		fclose(file);
	}
	text[length] = '\0';
	return length;
}

bool task_read_status(pid_t tid, struct task_status *status)
{
	FILE *file = open_own(tid, "status");
	char *line = NULL;
	size_t room = 0;

	*status = (struct task_status){};
	if (!file)
		return false;
	while (getline(&line, &room, file) > 0) {
		char *value = line;
		const char *key = strsep(&value, "\t");

		if (!value)
			continue;
		if (!strcmp(key, "Uid:")) {
			status->uid = strtoul(value, &value, 10);
			status->euid = strtoul(value, NULL, 10);
			continue;
		}
		if (!strcmp(key, "State:")) {
			status->dead = *value == 'Z' || *value == 'X';
			status->is_trapped = *value == 't';
			continue;
		}
		if (!strcmp(key, "Tgid:"))
			status->pid = (pid_t)strtol(value, NULL, 10);
		else if (!strcmp(key, "TracerPid:"))
			status->tracer = (pid_t)strtol(value, NULL, 10);
		else if (!strcmp(key, "Threads:"))
			status->threads = strtol(value, NULL, 10);
		else if (!strcmp(key, "Seccomp:"))
			status->seccomp_mode = strtol(value, NULL, 10);
		else if (!strcmp(key, "Seccomp_filters:"))
			status->seccomp_filters = strtol(value, NULL, 10);
		else if (!strcmp(key, "SigPnd:"))
			status->pending = strtoull(value, NULL, 16);
		else if (!strcmp(key, "ShdPnd:"))
			status->shared_pending = strtoull(value, NULL, 16);
		else if (!strcmp(key, "SigBlk:"))
			status->blocked = strtoull(value, NULL, 16);
		else if (!strcmp(key, "SigIgn:"))
			status->ignored = strtoull(value, NULL, 16);
		else if (!strcmp(key, "SigCgt:"))
			status->caught = strtoull(value, NULL, 16);
	}
	free(line);
	fclose(file);
	return status->pid;
}

void task_read_comm(pid_t tid, char *comm, size_t size)
{
	char text[64];

	/* The name may hold newlines of its own, so drop only the last. */
	if (read_proc(tid, "comm", text, sizeof(text)))
		snprintf(comm, size, "%.*s", (int)strlen(text) - 1, text);
}

void task_read_cpu(pid_t tid, unsigned int *cpu)
{
	const char *field;
	char text[1024];

	read_proc(tid, "stat", text, sizeof(text));
	field = strrchr(text, ')');
	for (int number = 2; field && number < STAT_CPU_FIELD; number++)
		field = strchr(field + 1, ' ');
	if (field)
		*cpu = strtoul(field, NULL, 10);
}

bool task_visit_threads(pid_t pid, bool (*visit)(pid_t tid, void *arg), void *arg)
{
	int fd = proc_open(pid, "task");
	DIR *tasks = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!tasks) {
		if (fd >= 0)
			close(fd);
		return false;
	}
	while ((entry = readdir(tasks))) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (tid && !visit(tid, arg))
			break;
	}
	closedir(tasks);
	return true;
}
