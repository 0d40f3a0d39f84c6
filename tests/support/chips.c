// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "chips.h"

#define LEAF_7_EDX_ARCH_LBR	(1 << 19)

#define INTEL_EVENTS \
	.cycles = 0x3c, .instructions = 0xc0, .branches = 0xc4, .mispredicts = 0xc5, \
	.unlisted = 0x1ee
#define BIG_CORE_EVENTS \
	INTEL_EVENTS, .taken = 0x20c4, .calls = 0x2c4, .returns = 0x8c4, .far = 0x40c4
#define ATOM_EVENTS \
	INTEL_EVENTS, .taken = 0xc0c4, .conditional = 0x7ec4, .calls = 0xf9c4, .returns = 0xf7c4, \
	.far = 0xbfc4

static const struct chip_events haswell = {
	BIG_CORE_EVENTS, .conditional = 0x1c4, .offcore = 0x1b7,
};

static const struct chip_events skylake = {
	BIG_CORE_EVENTS, .conditional = 0x1c4, .offcore = 0x1b7, .frontend = 0x1c6,
};

static const struct chip_events sunny_cove = {
	BIG_CORE_EVENTS, .conditional = 0x11c4, .offcore = 0x1b7, .frontend = 0x1c6,
};

static const struct chip_events golden_cove = {
	BIG_CORE_EVENTS, .conditional = 0x11c4, .offcore = 0x12a, .frontend = 0x1c6,
};

/* perf knows no extra register on a model that it does not list. */
static const struct chip_events unlisted_cove = { BIG_CORE_EVENTS, .conditional = 0x11c4 };
static const struct chip_events unlisted_atom = { ATOM_EVENTS };

/* Nor does it pass on the second unit mask, which Lion Cove's conditional branches need. */
static const struct chip_events unlisted_lion_cove = { BIG_CORE_EVENTS };

static const struct chip_events gracemont = { ATOM_EVENTS, .offcore = 0x1b7 };

static const struct chip_events zen = {
	.cycles = 0x76, .instructions = 0xc0, .branches = 0xc2, .mispredicts = 0xc3,
	.taken = 0xc4, .conditional = 0xd1, .returns = 0xc8, .far = 0xc6, .unlisted = 0x1000001ee,
};

static const struct chip chips[] = {
	{ "haswell", 6, 0x3c, "cpu", 0, { "Haswell events, 16-deep LBR", "Intel PMU driver" },
	  0xf, 0x7, FORMAT_4, 16, &haswell },
	{ "skylake", 6, 0x5e, "cpu", 0, { "Skylake events, 32-deep LBR", "Intel PMU driver" },
	  0xf, 0x7, FORMAT_5, 32, &skylake },
	{ "icelake", 6, 0x6a, "cpu", 0, { "Icelake events", "32-deep LBR" },
	  0xff, 0xf, FORMAT_5, 32, &sunny_cove },
	{ "sapphirerapids", 6, 0x8f, "cpu", 0, { "Sapphire Rapids events", "32-deep LBR" },
	  0xff, 0xf, ARCH_LBR, 32, &golden_cove },
	{ "alderlake P", 6, 0x97, "cpu_core", 0, { "Alderlake Hybrid events", "32-deep LBR" },
	  0xff, 0xf, ARCH_LBR, 32, &golden_cove },
	{ "alderlake E", 6, 0x97, "cpu_atom", 1, { "Alderlake Hybrid events", "32-deep LBR" },
	  0x3f, 0x7, ARCH_LBR, 32, &gracemont },
	/* Linux knows this model from 6.13 on. */
	{ "Lion Cove", 6, 0xc5, "cpu", 0, { "generic architected perfmon", "32-deep LBR" },
	  0x3ff, 0xf, ARCH_LBR, 32, &unlisted_lion_cove },
	{ "Skymont", 6, 0xc5, "cpu", 1, { "generic architected perfmon", "32-deep LBR" },
	  0xff, 0x77, ARCH_LBR, 32, &unlisted_atom },
	{ "Crestmont", 6, 0xc5, "cpu", 2, { "generic architected perfmon", "32-deep LBR" },
	  0xff, 0x7, ARCH_LBR, 32, &unlisted_atom },
	{ "future", 6, 0xfd, "cpu", 0, { "generic architected perfmon", "32-deep LBR" },
	  0x3cf, 0x77, ARCH_LBR, 32, &unlisted_cove },
	{ "zen2", 0x17, 0x31, "cpu", 0, { "Fam17h+ core perfctr", "AMD PMU driver" },
	  0x3f, 0, NO_RECORDER, 0, &zen },
	{ "zen4", 0x19, 0x11, "cpu", 0, { "16-deep LBR, core perfctr", "AMD PMU driver" },
	  0x3f, 0, AMD_LBR, 16, &zen },
};

const struct chip *chip;

static bool is_this_machine(const struct chip *candidate)
{
	unsigned int signature, unused, family, model;

	__cpuid(1, signature, unused, unused, unused);
	family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
	model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
	return candidate->family == family && candidate->model == model;
}

void run_on_each_core_type(void **state)
{
	int found = 0;

	for (chip = chips; chip < chips + ARRAY_SIZE(chips); chip++) {
		if (!is_this_machine(chip))
			continue;
		pin_to_cpu(chip->cpu);
		run_isolated(state);
		found++;
	}
	if (!found)
		fail_msg("this CPU is none of the emulator's models");
}

bool is_hybrid(void)
{
	return strcmp(chip->pmu, "cpu") != 0;
}

bool has_other_cores(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		if (&chips[i] != chip && is_this_machine(&chips[i]))
			return true;
	}
	return false;
}

bool has_xsaves(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid_count(7, 0, eax, ebx, ecx, edx);
	return edx & LEAF_7_EDX_ARCH_LBR &&
	       !strstr(getenv("RAWPMU_VM_CPU_FULL") ?: "", "pmu-xsaves=off");
}

static int msr_device(void)
{
	static const struct chip *opened_for;
	static int fd;
	char path[32];

	if (opened_for != chip) {
		if (access("/dev/cpu/0/msr", F_OK))
			require(!system("modprobe msr"), "cannot load the msr driver");
		snprintf(path, sizeof(path), "/dev/cpu/%d/msr", chip->cpu);
		fd = open(path, O_RDWR | O_CLOEXEC);
		must(fd);
		opened_for = chip;
	}
	return fd;
}

static bool did_not_fault(ssize_t result, uint32_t msr)
{
	require(result > 0 || errno == EIO, "MSR %#x: %s", msr, strerror(errno));
	return result > 0;
}

bool try_rdmsr(uint32_t msr, uint64_t *value)
{
	return did_not_fault(pread(msr_device(), value, sizeof(*value), msr), msr);
}

bool try_wrmsr(uint32_t msr, uint64_t value)
{
	return did_not_fault(pwrite(msr_device(), &value, sizeof(value), msr), msr);
}

uint64_t rdmsr(uint32_t msr)
{
	uint64_t value;

	require(try_rdmsr(msr, &value), "%s: reading MSR %#x faults", chip->name, msr);
	return value;
}

void wrmsr(uint32_t msr, uint64_t value)
{
	require(try_wrmsr(msr, value), "%s: writing %#lx to MSR %#x faults", chip->name, value,
		msr);
}

uint64_t rdpmc(uint32_t index)
{
	uint32_t low, high;

	asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index));
	return (uint64_t)high << 32 | low;
}

void expect_equal_at(const char *file, int line, const char *what, uint64_t actual,
		     uint64_t expected)
{
	if (actual != expected)
		fail_at(file, line, "%s: %s is %lu (%#lx), not %lu (%#lx)", chip->name, what,
			actual, actual, expected, expected);
}
