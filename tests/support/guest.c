// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "guest.h"

long read_number(const char *path)
{
	FILE *file = fopen(path, "re");
	char line[32];

	require(file && fgets(line, sizeof(line), file), "%s: %s", path, strerror(errno));
	fclose(file);
	return strtol(line, NULL, 0);
}

void write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	require(fd >= 0 && write(fd, text, strlen(text)) > 0, "%s > %s: %s", text, path,
		strerror(errno));
	close(fd);
}

void filter_syscall(int nr, uint32_t action)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, nr, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(code), code };

	must(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

void set_cpu1_online(bool online)
{
	write_text("/sys/devices/system/cpu/cpu1/online", online ? "1" : "0");
}

int bring_cpu1_back(void **state)
{
	(void)state;
	set_cpu1_online(true);
	return 0;
}

struct perf start_perf(const char *arguments)
{
	int in[2], out[2];
	char *command, byte;
	pid_t pid;

	must(asprintf(&command, "exec perf %s -- cat", arguments));
	must(pipe2(in, O_CLOEXEC));
	must(pipe2(out, O_CLOEXEC));
	pid = fork();
	must(pid);
	if (!pid) {
		dup2(in[0], STDIN_FILENO);
		dup2(out[1], STDOUT_FILENO);
		must(execl("/bin/sh", "sh", "-c", command, NULL));
	}
	close(in[0]);
	close(out[1]);
	must(write(in[1], "\n", 1));
	require(read(out[0], &byte, 1) == 1, "%s: did not start", command);
	close(out[0]);
	free(command);
	return (struct perf){ pid, in[1] };
}

void stop_perf(struct perf perf)
{
	close(perf.input);
	expect_exit(perf.pid, 0);
}

int open_branch_event(uint64_t perf_filter, pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = 1000003,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = perf_filter | PERF_SAMPLE_BRANCH_USER,
		.exclude_kernel = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
}
