// SPDX-License-Identifier: LGPL-2.1-or-later
/* perf's names for CPUs and architectures. */
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "events/cpu/cpu.h"

#define MIDR_VARIANT_AND_REVISION	0x00f0000fU

static const struct {
	const char *name;
	enum vendor vendor;
} vendors[] = {
	{ "GenuineIntel", VENDOR_INTEL },
	{ "AuthenticAMD", VENDOR_AMD },
	{ "HygonGenuine", VENDOR_AMD },
};

const char *arch_name(enum arch arch)
{
	static const char *const names[] = { "x86", "arm64", "powerpc" };

	return names[arch];
}

void cpu_name_x86(struct cpu *cpu, const char *vendor)
{
	for (size_t i = 0; i < ARRAY_SIZE(vendors); i++) {
		if (!strcasecmp(vendor, vendors[i].name)) {
			vendor = vendors[i].name;
			cpu->vendor = vendors[i].vendor;
		}
	}
	snprintf(cpu->model_id, CPU_ID_SIZE, "%.12s-%u-%X", vendor, cpu->family, cpu->model);
	snprintf(cpu->id, CPU_ID_SIZE, cpu->stepping < 0 ? "%.32s" : "%.32s-%X", cpu->model_id,
		 cpu->stepping);
}

void cpu_name_arm64(struct cpu *cpu, uint32_t midr)
{
	cpu->arch = ARCH_ARM64;
	cpu->vendor = VENDOR_ARM;
	cpu->model = midr & ~MIDR_VARIANT_AND_REVISION;
	cpu->revision = midr & MIDR_VARIANT_AND_REVISION;
	snprintf(cpu->id, CPU_ID_SIZE, "0x%016x", midr);
	snprintf(cpu->model_id, CPU_ID_SIZE, "0x%016x", cpu->model);
}

void cpu_name_power(struct cpu *cpu, uint32_t pvr)
{
	cpu->arch = ARCH_POWER;
	cpu->vendor = VENDOR_IBM;
	cpu->model = pvr >> 16;
	snprintf(cpu->id, CPU_ID_SIZE, "0x%08x", pvr);
	memcpy(cpu->model_id, cpu->id, CPU_ID_SIZE);
}

bool cpu_is_at_least(const struct cpu *cpu, uint32_t midr)
{
	return cpu->arch == ARCH_ARM64 && cpu->model == (midr & ~MIDR_VARIANT_AND_REVISION) &&
	       cpu->revision >= (midr & MIDR_VARIANT_AND_REVISION);
}
