// SPDX-License-Identifier: LGPL-2.1-or-later
/* librawpmu's arch.h on x86. */
#include <cpuid.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../arch.h"

#define LEAF1_ECX_PDCM		(1U << 15)
#define LEAF1_ECX_HYPERVISOR	(1U << 31)
#define LEAF7_EDX_ARCH_LBR	(1U << 19)
#define PERFMON_EAX_VERSION	0xff
#define AMD_ECX_PERFCTR_CORE	(1U << 23)
#define AMD_PERFMON_EAX_LBR	(1U << 1)
#define HYGON_EBX		0x6f677948

#define PERF_CPU	"/sys/bus/event_source/devices/cpu"

struct leaf {
	unsigned int eax, ebx, ecx, edx;
};

/* Zero for a leaf that the CPU lacks. */
static struct leaf read_leaf(unsigned int number)
{
	struct leaf leaf = {};

	__get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

static bool is_amd(void)
{
	unsigned int vendor = read_leaf(0).ebx;

	return vendor == signature_AMD_ebx || vendor == HYGON_EBX;
}

bool arch_is_guest(void)
{
	return read_leaf(1).ecx & LEAF1_ECX_HYPERVISOR;
}

bool arch_may_have_counters(void)
{
	if (!is_amd())
		return read_leaf(0xa).eax & PERFMON_EAX_VERSION;
	/* AMD's first four counters have no CPUID bit. */
	return read_leaf(0x80000001).ecx & AMD_ECX_PERFCTR_CORE || !arch_is_guest() ||
	       !access(PERF_CPU, F_OK);
}

/* In a guest, perf tests the recorder, but only on a model that it does not call generic. */
static bool perf_found_no_recorder(void)
{
	FILE *file = fopen(PERF_CPU "/caps/pmu_name", "re");
	char name[32];
	bool knows = file && fgets(name, sizeof(name), file) && !strstr(name, "generic");

	if (file)
		fclose(file);
	return knows && arch_is_guest() && access(PERF_CPU "/caps/branches", F_OK);
}

bool arch_may_have_recorder(void)
{
	if (is_amd())
		return read_leaf(0x80000022).eax & AMD_PERFMON_EAX_LBR;
	if (read_leaf(0).ebx != signature_INTEL_ebx)
		return false;
	return read_leaf(7).edx & LEAF7_EDX_ARCH_LBR ||
	       (read_leaf(1).ecx & LEAF1_ECX_PDCM && !perf_found_no_recorder());
}

__attribute__((__naked__)) void arch_only_return(void *unused)
{
	__asm__("ret");
}
