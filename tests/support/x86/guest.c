// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "tracing.h"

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

bool claim_binds_perf(void)
{
	struct rawpmu_trace_config config = {
		.size = sizeof(config), .flags = RAWPMU_TRACE_EXCLUSIVE
	};
	unsigned int eax = 0, ebx, ecx, edx;
	struct rawpmu *pmu;
	bool binds;

	__get_cpuid(0xa, &eax, &ebx, &ecx, &edx);
	if ((eax & 0xff) < 6 || access("/sys/devices/cpu", F_OK))
		return true;
	pmu = open_context();
	binds = !rawpmu_trace(pmu, &config);
	require(binds || errno == EOPNOTSUPP, "%s", rawpmu_error());
	rawpmu_close(pmu);
	return binds;
}
