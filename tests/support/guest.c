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

static const struct {
	uint32_t address;
	const char *name;
} controls[CONTROL_REGISTERS] = {
	{ 0x1d9, "DEBUGCTL" },
	{ 0x1c8, "LBR_SELECT" },
	{ 0x14ce, "LBR_CTL" },
	{ 0x14cf, "LBR_DEPTH" },
	{ 0x38d, "FIXED_CTR_CTRL" },
	{ 0x38f, "GLOBAL_CTRL" },
	{ 0xc000010e, "AMD LBR_SELECT" },
	{ 0xc000010f, "AMD DEBUG_EXTN_CFG" },
};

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

unsigned int hardware_depth(void)
{
	static unsigned int depth;

	if (!depth)
		depth = strtoul(getenv("DEPTH") ?: "0", NULL, 10);
	if (!depth)
		depth = read_number(access("/sys/devices/cpu_core", F_OK) ?
				    "/sys/devices/cpu/caps/branches" :
				    "/sys/devices/cpu_core/caps/branches");
	return depth;
}

bool is_amd(void)
{
	return __builtin_cpu_is("amd");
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

void read_control_registers(struct control_registers *registers)
{
	if (access("/dev/cpu/0/msr", F_OK))
		assert_int_equal(system("modprobe msr"), 0);	/* NOLINT(cert-env33-c) */
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		int fd, present = 0;
		char path[32];

		snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
		fd = open(path, O_RDONLY | O_CLOEXEC);
		require(fd >= 0, "%s: %s", path, strerror(errno));
		for (int i = 0; i < CONTROL_REGISTERS; i++) {
			uint64_t *value = &registers->value[cpu][i];

			*value = UINT64_MAX;
			present += pread(fd, value, sizeof(*value), controls[i].address) > 0;
		}
		require(present, "%s has none of the registers", path);
		close(fd);
	}
}

bool control_registers_differ(const struct control_registers *before)
{
	struct control_registers now;

	read_control_registers(&now);
	return memcmp(&now, before, sizeof(now)) != 0;
}

void expect_control_registers(const struct control_registers *before)
{
	struct control_registers now;

	read_control_registers(&now);
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		for (int i = 0; i < CONTROL_REGISTERS; i++)
			require(now.value[cpu][i] == before->value[cpu][i],
				"%s of CPU %d is %#lx, and was %#lx", controls[i].name, cpu,
				now.value[cpu][i], before->value[cpu][i]);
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
