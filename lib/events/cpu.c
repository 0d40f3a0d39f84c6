// SPDX-License-Identifier: LGPL-2.1-or-later
#include <cpuid.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/failure.h"
#include "cpu.h"
#include "models.h"
#include "text.h"

#define MIDR_VARIANT_AND_REVISION	0x00f0000f
#define PERFMON_V2			(1U << 0)
#define AVX512_BMM			(1U << 23)
#define SKYLAKE_SERVER			0x55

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

static void name_x86(struct cpu *cpu, const char *vendor)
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

struct leaf {
	unsigned int eax, ebx, ecx, edx;
};

/* CPUID traps in a guest, so the highest leaves are asked for only once. */
static struct leaf read_leaf(unsigned int number, unsigned int highest)
{
	struct leaf leaf = {};

	if (number <= highest)
		__cpuid_count(number, 0, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
	return leaf;
}

/* Each test is of a feature that came with the later generation of the family. */
static unsigned int zen_generation(unsigned int family, struct leaf features)
{
	unsigned int highest;

	if (family < 0x17)
		return 0;
	if (family < 0x19)
		return features.ebx & bit_CLWB ? 2 : 1;
	highest = read_leaf(0x80000000, ~0U).eax;
	if (family > 0x19)
		return read_leaf(0x80000021, highest).eax & AVX512_BMM ? 6 : 5;
	return features.ecx & bit_GFNI || read_leaf(0x80000022, highest).eax & PERFMON_V2 ? 4 : 3;
}

static void read_intel_features(struct cpu *cpu, unsigned int highest)
{
	struct leaf perfmon = read_leaf(0xa, highest);
	unsigned int nr_events = perfmon.eax >> 24;

	cpu->is_hybrid = read_leaf(7, highest).edx >> 15 & 1;
	cpu->native_id = cpu->is_compatible ? 0 : read_leaf(0x1a, highest).eax;
	cpu->core_type = cpu->native_id >> 24;
	cpu->lists_events = perfmon.eax & 0xff;
	cpu->events = ~perfmon.ebx & (nr_events < 32 ? (1U << nr_events) - 1 : ~0U);
}

static void identify_host(struct cpu *cpu)
{
	struct leaf first = read_leaf(0, 0);
	const unsigned int vendor[] = { first.ebx, first.edx, first.ecx, 0 };
	unsigned int signature = read_leaf(1, first.eax).eax;

	cpu->is_host = true;
	cpu->stepping = signature & 0xf;
	cpu->model = signature >> 4 & 0xf;
	cpu->family = signature >> 8 & 0xf;
	if (cpu->family >= 6)
		cpu->model |= signature >> 12 & 0xf0;
	if (cpu->family == 0xf)
		cpu->family += signature >> 20 & 0xff;
	name_x86(cpu, (const char *)vendor);

	/* Centaur and Zhaoxin follow Intel's architecture, but number their own models. */
	if (cpu->vendor == VENDOR_OTHER && read_leaf(0xa, first.eax).eax & 0xff) {
		cpu->vendor = VENDOR_INTEL;
		cpu->is_compatible = true;
	}
	if (cpu->vendor == VENDOR_INTEL)
		read_intel_features(cpu, first.eax);
	else if (cpu->vendor == VENDOR_AMD)
		cpu->zen = zen_generation(cpu->family, read_leaf(7, first.eax));
}

static bool next_number(char **rest, int base, unsigned int limit, unsigned int *number)
{
	uint64_t value;

	if (!*rest || !text_number(strsep(rest, "-"), base, &value) || value > limit)
		return false;
	*number = value;
	return true;
}

static bool parse_x86(struct cpu *cpu, char *rest)
{
	const char *vendor = strsep(&rest, "-");
	unsigned int stepping;

	if (!next_number(&rest, 10, 0x10e, &cpu->family) ||
	    !next_number(&rest, 16, 0xff, &cpu->model))
		return false;
	if (rest) {
		if (!next_number(&rest, 16, 0xf, &stepping) || rest)
			return false;
		cpu->stepping = stepping;
	}
	name_x86(cpu, vendor);
	return cpu->vendor != VENDOR_OTHER;
}

/* A MIDR has an implementer in its top byte, where a PVR has nothing. */
static bool parse_register(struct cpu *cpu, char *text)
{
	uint64_t value;

	if (strncmp(text, "0x", 2) != 0)
		return false;
	for (char *any = text + 2; (any = strchr(any, 'x'));)
		*any = '0';
	if (!text_number(text, 16, &value) || value >> 32 || !(value >> 16))
		return false;
	if (value >> 24) {
		cpu->arch = ARCH_ARM64;
		cpu->vendor = VENDOR_ARM;
		cpu->model = value & ~MIDR_VARIANT_AND_REVISION;
		snprintf(cpu->id, CPU_ID_SIZE, "0x%016" PRIx64, value);
		snprintf(cpu->model_id, CPU_ID_SIZE, "0x%016x", cpu->model);
	} else {
		cpu->arch = ARCH_POWER;
		cpu->vendor = VENDOR_IBM;
		cpu->model = value >> 16;
		snprintf(cpu->id, CPU_ID_SIZE, "0x%08" PRIx64, value);
		memcpy(cpu->model_id, cpu->id, CPU_ID_SIZE);
	}
	return true;
}

static bool parse_model_name(struct cpu *cpu, const char *name)
{
	const struct model *model = model_named(name);

	if (!model || !model->family)
		return false;
	cpu->family = model->family;
	cpu->model = model->numbers[0] ?: model->ranges[0].first;
	cpu->stepping = model->first_stepping;
	name_x86(cpu, model->vendor == VENDOR_INTEL ? "GenuineIntel" : "AuthenticAMD");
	return true;
}

static bool parse_id(struct cpu *cpu, const char *id)
{
	char copy[CPU_ID_SIZE], *text;

	if (snprintf(copy, sizeof(copy), "%s", id) >= CPU_ID_SIZE)
		return false;
	text = text_trim(copy);
	text_lower(text);
	return parse_model_name(cpu, text) || parse_register(cpu, text) || parse_x86(cpu, text);
}

int cpu_identify(struct cpu *cpu, const char *id)
{
	*cpu = (struct cpu){ .stepping = -1 };
	if (!id) {
		identify_host(cpu);
		return 0;
	}
	if (!parse_id(cpu, id))
		return rawpmu_fail(EINVAL,
				   "'%.64s' is not a CPU id: give VENDOR-FAMILY-MODEL[-STEPPING] with a decimal family, as in GenuineIntel-6-5E-3, a name such as skylake, or an arm64 MIDR or Power PVR after 0x",
				   id);
	if (cpu->vendor == VENDOR_INTEL && cpu->family == 6 && cpu->model == SKYLAKE_SERVER &&
	    cpu->stepping < 0)
		return rawpmu_fail(EINVAL,
				   "%s needs a stepping: -0 to -4 are Skylake, and -5 and up Cascade Lake",
				   cpu->id);
	return 0;
}
