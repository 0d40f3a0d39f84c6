// SPDX-License-Identifier: LGPL-2.1-or-later
/* Identifies an x86 machine, with CPUID. */
#include <cpuid.h>
#include <stdlib.h>
#include <string.h>

#include "events/cpu/host.h"

#define PERFMON_V2	(1U << 0)	/* leaf 0x80000022, EAX */
#define AVX512_BMM	(1U << 23)	/* leaf 0x80000021, EAX */

struct leaf {
	unsigned int eax, ebx, ecx, edx;
};

/* Zeros past the highest leaf. The caller passes that in, since each CPUID traps in a guest. */
static struct leaf read_leaf(unsigned int number, unsigned int highest)
{
	struct leaf leaf = {};

	if (number <= highest)
		__cpuid_count(number, 0, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
	return leaf;
}

/* Each AMD family has two Zen generations. A feature of the later one tells them apart. */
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

int cpu_identify_host(struct cpu *cpu)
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
	cpu_name_x86(cpu, (const char *)vendor);

	/* Centaur and Zhaoxin follow Intel's architecture, but number their own models. */
	if (cpu->vendor == VENDOR_OTHER && read_leaf(0xa, first.eax).eax & 0xff) {
		cpu->vendor = VENDOR_INTEL;
		cpu->is_compatible = true;
	}
	if (cpu->vendor == VENDOR_INTEL)
		read_intel_features(cpu, first.eax);
	else if (cpu->vendor == VENDOR_AMD)
		cpu->zen = zen_generation(cpu->family, read_leaf(7, first.eax));
	return 0;
}

/* Where leaf 0x15 lacks the crystal's rate, the TSC has the one in the brand, as in "@ 2.10GHz". */
int64_t host_tsc_hz(void)
{
	struct leaf ratio = read_leaf(0x15, read_leaf(0, 0).eax), brand[4] = {};
	unsigned int highest = read_leaf(0x80000000, ~0U).eax;
	const char *rate;
	char *end;
	long whole;

	if (ratio.eax && ratio.ebx && ratio.ecx)
		return (int64_t)ratio.ecx * ratio.ebx / ratio.eax;
	for (int i = 0; i < 3; i++)
		brand[i] = read_leaf(0x80000002 + i, highest);
	rate = strchr((const char *)brand, '@');
	if (!rate)
		return 0;
	whole = strtol(rate + 1, &end, 10);
	if (*end != '.' || strspn(end + 1, "0123456789") != 2)
		return 0;
	return (100 * whole + strtol(end + 1, NULL, 10)) * 10000000;
}
