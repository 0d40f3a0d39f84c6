// SPDX-License-Identifier: GPL-2.0
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "perf-event.h"

#define I386_SCHED_SETAFFINITY 241

void prevent_throttling(void)
{
	/* The rate cannot be set while the percentage is zero. */
	write_text("/proc/sys/kernel/perf_cpu_time_max_percent", "25");
	write_text("/proc/sys/kernel/perf_event_max_sample_rate", "1000000");
	write_text("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
}

struct perf_event_attr raw_event(uint64_t config)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/%s/type", chip->pmu);
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = read_number(path),
		.config = config,
		.disabled = 1,
		.enable_on_exec = 1,
		.exclude_kernel = 1,
		.exclude_hv = !is_amd(),
		.pinned = 1,
	};
}

int open_event(struct perf_event_attr *attr, pid_t pid)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);

	require(fd >= 0, "%s: event %#llx: %s", chip->name, attr->config, strerror(errno));
	return fd;
}

uint64_t read_event(int fd)
{
	uint64_t count;

	require(read(fd, &count, sizeof(count)) == sizeof(count), "an event got no counter");
	return count;
}

void stay_on_core_type(void)
{
	if (!has_other_cores())
		return;
	filter_syscall(SYS_sched_setaffinity, SECCOMP_RET_ERRNO);
	filter_syscall(I386_SCHED_SETAFFINITY, SECCOMP_RET_ERRNO);
}

pid_t start_waiting(const char *name)
{
	const char *path = built("tests/fixtures/known/%s", name);
	pid_t pid = fork();

	must(pid);
	if (!pid) {
		stay_on_core_type();
		raise(SIGSTOP);
		must(execl(path, path, NULL));
	}
	must(waitpid(pid, NULL, WUNTRACED));
	return pid;
}

void finish_waiting(pid_t pid)
{
	must(kill(pid, SIGCONT));
	expect_exit(pid, 0);
}

FILE *run_perf(const char *format, ...)
{
	char *arguments, *command;
	FILE *output;
	va_list ap;

	va_start(ap, format);
	must(vasprintf(&arguments, format, ap));
	va_end(ap);
	must(asprintf(&command, "perf %s 2>&1", arguments));
	output = popen(command, "re");
	require(output, "%s: %s", command, strerror(errno));
	free(command);
	free(arguments);
	return output;
}

void finish_perf(FILE *output)
{
	char line[256];

	while (fgets(line, sizeof(line), output))
		fputs(line, stderr);
	require(pclose(output) == 0, "perf failed");
}

bool is_mispredicted(const struct known_branch *branch)
{
	return branch->kind != KNOWN_JUMP && branch->kind != KNOWN_CALL &&
	       branch->from % 4096 % 3 == 0;
}
