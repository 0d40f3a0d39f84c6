// SPDX-License-Identifier: GPL-2.0
/* The only file of the command that executes CPUID. */
#include <cpuid.h>
#include <string.h>

#include "common/core-types.h"
#include "common/x86-cpuid.h"
#include "intel/table.h"

#define CPUID_FEATURES_EDX_HYBRID	(1U << 15)
#define CPUID_CORE_TYPE			0x1a

#define RANGE_MASK	0xf0000000

bool has_cpuid_leaf(unsigned int number)
{
	unsigned int range = number & RANGE_MASK;

	return range == CPUID_HYPERVISOR || number <= (unsigned int)__get_cpuid_max(range, NULL);
}

struct cpuid_leaf read_cpuid(unsigned int number)
{
	struct cpuid_leaf leaf = {};

	if (has_cpuid_leaf(number))
		__cpuid_count(number, 0, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
	return leaf;
}

const char *hypervisor_signature(void)
{
	static char name[sizeof(TCG_SIGNATURE)];
	struct cpuid_leaf leaf;

	if (!(read_cpuid(CPUID_SIGNATURE).ecx & CPUID_SIGNATURE_ECX_HYPERVISOR))
		return NULL;
	leaf = read_cpuid(CPUID_HYPERVISOR);
	return memcpy(name, (unsigned int[]){ leaf.ebx, leaf.ecx, leaf.edx }, sizeof(name) - 1);
}

bool cpu_is_hybrid(void)
{
	return read_cpuid(CPUID_FEATURES).edx & CPUID_FEATURES_EDX_HYBRID;
}

unsigned int core_type_of(int cpu, __u32 *first_atom)
{
	unsigned int signature = read_cpuid(CPUID_SIGNATURE).eax;
	struct cpu_mask there = only_cpu(cpu);

	run_on(&there);
	return intel_core_type(cpuid_family(signature), cpuid_model(signature),
			       read_cpuid(CPUID_CORE_TYPE).eax, first_atom);
}
