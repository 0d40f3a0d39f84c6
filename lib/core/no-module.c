// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Only the module can try the hardware. So these guesses err towards loading it,
 * and rule it out only where the CPU, or perf's own trial, is certain.
 */
#include <cpuid.h>
#include <errno.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "failure.h"
#include "no-module.h"

#define LEAF1_ECX_PDCM		(1U << 15)
#define LEAF1_ECX_HYPERVISOR	(1U << 31)
#define LEAF7_EDX_ARCH_LBR	(1U << 19)
#define PERFMON_EAX_VERSION	0xff
#define AMD_ECX_PERFCTR_CORE	(1U << 23)
#define AMD_PERFMON_EAX_LBR	(1U << 1)
#define HYGON_EBX		0x6f677948

#define PERF_CPU	"/sys/bus/event_source/devices/cpu"
#define OLDEST_KERNEL	"6.1"
#define NOT_LOADED	"the rawpmu module is not loaded"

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

static bool is_guest(void)
{
	return read_leaf(1).ecx & LEAF1_ECX_HYPERVISOR;
}

static const char *machine(void)
{
	return is_guest() ? "this virtual machine" : "this CPU";
}

static bool may_have_counters(void)
{
	if (!is_amd())
		return read_leaf(0xa).eax & PERFMON_EAX_VERSION;
	/* AMD's first four counters have no CPUID bit. */
	return read_leaf(0x80000001).ecx & AMD_ECX_PERFCTR_CORE || !is_guest() ||
	       !access(PERF_CPU, F_OK);
}

/* In a guest, perf tries the recorder of a model that it knows. It calls the others generic. */
static bool perf_found_no_recorder(void)
{
	FILE *file = fopen(PERF_CPU "/caps/pmu_name", "re");
	char name[32];
	bool knows = file && fgets(name, sizeof(name), file) && !strstr(name, "generic");

	if (file)
		fclose(file);
	return knows && is_guest() && access(PERF_CPU "/caps/branches", F_OK);
}

static bool may_have_recorder(void)
{
	if (is_amd())
		return read_leaf(0x80000022).eax & AMD_PERFMON_EAX_LBR;
	if (read_leaf(0).ebx != signature_INTEL_ebx)
		return false;
	return read_leaf(7).edx & LEAF7_EDX_ARCH_LBR ||
	       (read_leaf(1).ecx & LEAF1_ECX_PDCM && !perf_found_no_recorder());
}

/* A module that was built for an older kernel shows that it has the backports. */
static bool is_too_old(const char *release)
{
	char pattern[160];
	glob_t found;
	bool installed;

	if (strverscmp(release, OLDEST_KERNEL) >= 0)
		return false;
	snprintf(pattern, sizeof(pattern), "/lib/modules/%s/{extra,updates}/{,*/}rawpmu.ko*", release);
	installed = !glob(pattern, GLOB_BRACE, NULL, &found);
	globfree(&found);
	return !installed;
}

int rawpmu_fail_no_module(void)
{
	struct utsname kernel;

	if (!uname(&kernel) && is_too_old(kernel.release))
		return rawpmu_fail(ENOENT, "the rawpmu module needs Linux %s or later, and this is %s",
				   OLDEST_KERNEL, kernel.release);
	if (!may_have_counters() && !may_have_recorder())
		return rawpmu_fail(ENOENT,
				   "%s, and would give only raw MSRs, as %s has no performance counters and no branch recorder: see 'rawpmu doctor'",
				   NOT_LOADED, machine());
	return rawpmu_fail(ENOENT, NOT_LOADED ": run 'modprobe rawpmu' as root");
}

struct rawpmu *rawpmu_open_to_trace(void)
{
	struct rawpmu *pmu = rawpmu_open();
	int error = errno;

	if (pmu)
		return pmu;
	if (error == ENOENT && access("/sys/module/rawpmu", F_OK) && !may_have_recorder())
		rawpmu_fail(ENOENT,
			    "%s, and could not trace, as %s has no branch recorder: see 'rawpmu doctor'",
			    NOT_LOADED, machine());
	errno = error;
	return NULL;
}
