// SPDX-License-Identifier: GPL-2.0
/* Checks, by raw access, what the module assumes about x86's counter registers. */
#include <inttypes.h>

#include "array-size.h"
#include "rawpmu-msr.h"
#include "selftest/check.h"

#define MSR_TSC			0x10
#define MSR_PERF_CAPABILITIES	0x345
#define INTEL_COUNTER		0xc1
#define INTEL_SELECTOR		0x186
#define INTEL_FULL_COUNTER	0x4c1
#define INTEL_V6_COUNTER	0x1900
#define INTEL_V6_SELECTOR	0x1901
#define INTEL_FIXED		0x309
#define INTEL_V6_FIXED		0x1980
#define INTEL_V6_STRIDE		4
#define AMD_OLD_SELECTOR	0xc0010000
#define AMD_OLD_COUNTER		0xc0010004
#define AMD_SELECTOR		0xc0010200
#define AMD_COUNTER		0xc0010201
#define AMD_STRIDE		2

#define CAPABILITY_FULL_WRITES	(1U << 13)

/* The counters that have an old address. */
#define INTEL_OLD_COUNTERS	10
#define INTEL_OLD_FIXED		7
#define AMD_OLD_COUNTERS	4

/* The same code on Intel and AMD. */
#define EVENT_INSTRUCTIONS	0xc0

/* An event without the enable bit. */
#define IDLE_SELECTOR		0x100c0

static uint32_t selector_of(const struct rawpmu_core_info *info, unsigned int n)
{
	if (info->vendor == RAWPMU_VENDOR_AMD)
		return info->version ? AMD_SELECTOR + AMD_STRIDE * n : AMD_OLD_SELECTOR + n;
	return info->version >= 6 ? INTEL_V6_SELECTOR + INTEL_V6_STRIDE * n : INTEL_SELECTOR + n;
}

int examine_core(struct rawpmu *pmu, struct check_env *env)
{
	/* Offcore, recorder, fixed and global controls, front end. Absent ones fail to read. */
	static const uint32_t others[] = {
		0x1a6, 0x1a7, 0x1c8, 0x1d9, 0x14ce, 0x14cf, 0xc000010e, 0xc000010f,
		0x38d, 0x38f, 0xc0000301, 0x3f7,
	};
	const struct core_type *core = env->core;
	uint64_t tsc;

	env->instructions = EVENT_INSTRUCTIONS;
	env->perfmon = read_cpuid(CPUID_INTEL_PERFMON);
	if (!env->perfmon.eax)
		env->perfmon = read_cpuid(CPUID_AMD_PERFMON);
	if (read_cpuid(CPUID_SIGNATURE).ecx & CPUID_SIGNATURE_ECX_PDCM &&
	    rawpmu_msr_read(pmu, core->first_cpu, MSR_PERF_CAPABILITIES, &env->capabilities))
		env->capabilities = 0;

	for (unsigned int n = 0; n < 32; n++) {
		if (core->info.general & 1U << n)
			add_control(pmu, env, selector_of(&core->info, n));
	}
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		add_control(pmu, env, others[i]);
	return rawpmu_msr_read(pmu, core->first_cpu, MSR_TSC, &tsc);
}

static void expect_read_back(const struct check_env *env, uint32_t written, uint64_t value,
			     uint32_t read, uint64_t expected)
{
	const struct rawpmu_msr_op ops[] = {
		{ .address = written, .flags = RAWPMU_MSR_OP_WRITE, .value = value },
		{ .address = read },
	};
	const uint32_t cpu = env->core->first_cpu;
	struct rawpmu *pmu = open_context();
	uint64_t found[ARRAY_SIZE(ops)];

	must_unless_locked_down(rawpmu_msr_batch(pmu, &cpu, 1, ops, ARRAY_SIZE(ops), found, 0));
	rawpmu_close(pmu);
	if (found[1] != expected)
		conclude(FAILED, "after %#" PRIx64 " in MSR %#x, MSR %#x holds %#" PRIx64
			 ", NOT %#" PRIx64, value, written, read, found[1], expected);
}

static uint64_t counter_mask(const struct rawpmu_core_info *info)
{
	return UINT64_MAX >> (64 - info->general_width);
}

static void check_narrow_writes(const struct check_env *env)
{
	const struct rawpmu_core_info *info = &env->core->info;

	if (info->vendor != RAWPMU_VENDOR_INTEL)
		conclude(NOT_APPLICABLE, "only Intel has them");
	expect_read_back(env, INTEL_COUNTER, INT32_MAX, INTEL_COUNTER, INT32_MAX);
	expect_read_back(env, INTEL_COUNTER, 1U << 31, INTEL_COUNTER,
			 counter_mask(info) & ~(uint64_t)INT32_MAX);
	add_detail("bit 31 extends to %u bits", info->general_width);
}

/* Returns how many it tried. Each value is different, and a counter's has its top bit. */
static unsigned int try_aliases(const struct check_env *env, unsigned int n)
{
	const struct rawpmu_core_info *info = &env->core->info;
	uint64_t wide = counter_mask(info) - (1ULL << 31) - n, selector = IDLE_SELECTOR + n;
	unsigned int tried = 0;

	if (info->vendor == RAWPMU_VENDOR_AMD) {
		if (!info->version || n >= AMD_OLD_COUNTERS)
			return 0;
		expect_read_back(env, AMD_COUNTER + AMD_STRIDE * n, wide, AMD_OLD_COUNTER + n,
				 wide);
		expect_read_back(env, AMD_OLD_SELECTOR + n, selector, selector_of(info, n),
				 selector);
		return 2;
	}
	if (env->capabilities & CAPABILITY_FULL_WRITES) {
		expect_read_back(env, INTEL_FULL_COUNTER + n, wide, INTEL_COUNTER + n, wide);
		tried++;
	}
	if (info->version >= 6) {
		expect_read_back(env, INTEL_V6_COUNTER + INTEL_V6_STRIDE * n, wide - 1,
				 INTEL_COUNTER + n, wide - 1);
		expect_read_back(env, INTEL_SELECTOR + n, selector, selector_of(info, n),
				 selector);
		tried += 2;
	}
	return tried;
}

static void check_aliases(const struct check_env *env)
{
	const struct rawpmu_core_info *info = &env->core->info;
	unsigned int tried = 0;

	for (unsigned int n = 0; n < INTEL_OLD_COUNTERS; n++) {
		if (info->general & 1U << n)
			tried += try_aliases(env, n);
	}
	for (unsigned int n = 0; info->version >= 6 && n < INTEL_OLD_FIXED; n++) {
		uint64_t wide = (1ULL << (info->fixed_width - 1)) + n;

		if (!(info->fixed & 1U << n))
			continue;
		expect_read_back(env, INTEL_V6_FIXED + INTEL_V6_STRIDE * n, wide,
				 INTEL_FIXED + n, wide);
		tried++;
	}
	if (!tried)
		conclude(NOT_APPLICABLE, "each register has one address");
	add_detail("%u pairs of addresses agree", tried);
}

const struct check register_checks[] = {
	{ "narrow-writes", NEEDS_COUNTERS, check_narrow_writes },
	{ "aliases", NEEDS_COUNTERS, check_aliases },
	{}
};
