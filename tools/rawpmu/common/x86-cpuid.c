// SPDX-License-Identifier: GPL-2.0
/* The only file of the command that executes CPUID. */
#include <cpuid.h>
#include <string.h>

#include "common/x86-cpuid.h"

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
