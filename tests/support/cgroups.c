// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <linux/sched.h>
#include <rawpmu-args.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cgroups.h"

/* The C library makes this call for nothing else. */
#define SYS_MARK	SYS_mknod

const char *cgroup_file(const char *cgroup, const char *file)
{
	static __thread char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/fs/cgroup/%s/%s", cgroup, file);
	return path;
}

int open_cgroup(const char *cgroup)
{
	const char *path = cgroup_file(cgroup, "");
	int fd;

	mkdir(path, 0755);
	must(fd = open(path, O_RDONLY | O_CLOEXEC));
	return fd;
}

void move_to_cgroup(const char *cgroup, pid_t pid)
{
	char text[16];

	snprintf(text, sizeof(text), "%d", pid);
	write_text(cgroup_file(cgroup, "cgroup.procs"), text);
}

pid_t start_child_in(const char *cgroup, void (*body)(void))
{
	int fd = open_cgroup(cgroup);
	struct clone_args args = { .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = fd };
	pid_t pid = (pid_t)syscall(SYS_clone3, &args, sizeof(args));

	must(pid);
	if (!pid) {
		body();
		_exit(0);
	}
	close(fd);
	return pid;
}

void trace_marks_in(struct tracer *tracer, const char *cgroup)
{
	int fd = cgroup ? open_cgroup(cgroup) : -1;

	tracer->config.flags |= RAWPMU_TRACE_ARGS | (cgroup ? 0 : RAWPMU_TRACE_DROP);
	choose_entries(tracer, SYS_MARK);
	start_tracer(tracer);
	succeeds(cgroup ? rawpmu_attach_cgroup(tracer->pmu, fd) : rawpmu_attach_all(tracer->pmu));
	if (cgroup)
		close(fd);
}

void mark(const char *text)
{
	/* On the stack, so that it is in memory at the entry. A directory is refused at once. */
	char copy[32];

	snprintf(copy, sizeof(copy), "%s", text);
	syscall(SYS_MARK, copy, S_IFDIR, 0);
}

const char *mark_of(const struct rawpmu_record *record)
{
	struct rawpmu_arg path;

	if (record->type != RAWPMU_RECORD_ENTER || record->syscall.nr != SYS_MARK)
		return NULL;
	require(rawpmu_record_arg(record, RAWPMU_PAYLOAD_PATH, &path) && path.data,
		"record %llu has no path", record->seq);
	return path.data;
}
