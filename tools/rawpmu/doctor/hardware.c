// SPDX-License-Identifier: GPL-2.0
/*
 * What an x86 machine has. The module has tried the hardware, so its findings come
 * first. Without the module, we go by CPUID and perf's driver.
 */
#include <stdlib.h>
#include <string.h>

#include "doctor/diagnosis.h"
#include "doctor/hypervisor.h"
#include "doctor/intel-pt.h"

#define CPUID_SIGNATURE_EDX_DEBUG_STORE	(1U << 21)
#define CPUID_AMD_FEATURES_ECX_IBS	(1U << 10)

#define BARE_METAL	"run Linux on the hardware itself"
#define WITHOUT_LBR	"use 'rawpmu trace --step', which is slower but needs no recorder"

static long core_number(const json_t *facts, const char *name)
{
	return strtol(fact_core_file(facts, name) ?: "", NULL, 10);
}

static bool reports_counters(const json_t *facts)
{
	if (fact_is(facts, "module_loaded"))
		return fact_number(facts, "module_counters");
	if (is_intel(facts))
		return fact_cpuid(facts, CPUID_INTEL_PERFMON, EAX) & 0xff;
	/* AMD's first four counters have no CPUID bit. */
	return fact_cpuid(facts, CPUID_AMD_FEATURES, ECX) & CPUID_AMD_FEATURES_ECX_PERFCTR ||
	       fact_perf_driver(facts) || !find_hypervisor(facts);
}

bool has_counters(const json_t *facts, struct diagnosis *diagnosis)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);

	if (reports_counters(facts))
		return confirm_counters(facts, diagnosis);
	if (hypervisor)
		return refuse(diagnosis, hypervisor->counters ?: BARE_METAL,
			      "%s gives this guest no PMU", hypervisor->name);
	return refuse(diagnosis, "look for a performance-monitoring switch in the firmware's settings",
		      "the CPU reports no working counters");
}

static bool reports_recorder(const json_t *facts)
{
	if (!is_intel(facts))
		return fact_cpuid(facts, CPUID_AMD_PERFMON, EAX) & CPUID_AMD_PERFMON_EAX_LBR;
	return fact_cpuid(facts, CPUID_FEATURES, EDX) & CPUID_FEATURES_EDX_ARCH_LBR ||
	       core_number(facts, "caps/branches") >= 16;
}

bool has_recorder(const json_t *facts, struct diagnosis *diagnosis)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);
	const char *absence = fact_text(facts, "module_no_recorder");
	unsigned int family = cpuid_family(fact_cpuid(facts, CPUID_SIGNATURE, EAX));
	char fix[sizeof(diagnosis->fix)];

	if (fact_number(facts, "module_recorder_depth"))
		return confirm(diagnosis, "%ld branches deep%s",
			       fact_number(facts, "module_recorder_depth"),
			       pt_excludes_recorder(facts) ? ", except while Intel PT is on" : "");
	if (!absence && reports_recorder(facts))
		return confirm(diagnosis, "the CPU has a branch recorder");

	/* Zen 4 shares its family with Zen 3, and a guest cannot tell them apart by CPUID. */
	if (!is_intel(facts) && (family < 0x19 || (!hypervisor && !reports_recorder(facts))))
		return refuse(diagnosis, WITHOUT_LBR,
			      "AMD CPUs before Zen 4 have no branch recorder that rawpmu can drive");
	if (absence && (reports_recorder(facts) || strstr(absence, "lbr_depth")))
		return refuse(diagnosis, WITHOUT_LBR, "%s", absence);
	if (hypervisor) {
		snprintf(fix, sizeof(fix), "%s; or " WITHOUT_LBR,
			 (is_intel(facts) ? hypervisor->intel_lbr : NULL) ?: BARE_METAL);
		return refuse(diagnosis, fix, "%s gives this guest no branch recorder",
			      hypervisor->name);
	}
	if (!absence && fact_cpuid(facts, CPUID_SIGNATURE, ECX) & CPUID_SIGNATURE_ECX_PDCM)
		return refuse(diagnosis, "load the module, which will try it",
			      "perf's driver knows no branch recorder on this CPU, but there may be one");
	return refuse(diagnosis, WITHOUT_LBR, "%s", absence ?: "this CPU has no branch recorder");
}

bool has_offcore(const json_t *facts, struct diagnosis *diagnosis)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);

	if (!is_intel(facts))
		return refuse(diagnosis, "count the data-source events that 'rawpmu events fills' lists",
			      "only Intel CPUs have offcore response registers");
	if (!has_counters(facts, diagnosis))
		return false;
	if (fact_is(facts, "module_loaded") ? fact_is(facts, "module_offcore") :
	    !hypervisor && fact_core_file(facts, "format/offcore_rsp"))
		return confirm(diagnosis, "the CPU has offcore response registers");
	if (hypervisor)
		return refuse(diagnosis, BARE_METAL,
			      "%s gives this guest no offcore response registers that are known to work",
			      hypervisor->name);
	return refuse(diagnosis, "give the module parameters offcore_events and offcore_mask",
		      "the offcore response registers of this CPU model are not known");
}

static bool has_ibs(const json_t *facts, struct diagnosis *diagnosis)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);

	if (fact_file(facts, PERF_PMUS "ibs_op/type"))
		return confirm(diagnosis, "IBS, for perf mem and perf c2c on Linux 6.1 or later");
	if (fact_cpuid(facts, CPUID_AMD_FEATURES, ECX) & CPUID_AMD_FEATURES_ECX_IBS && !hypervisor)
		return refuse(diagnosis, "see what 'dmesg | grep -i ibs' says",
			      "the CPU has IBS, but the kernel did not set it up");
	if (hypervisor)
		return refuse(diagnosis, BARE_METAL,
			      "perf mem and perf c2c need IBS on AMD, and %s does not pass it to guests",
			      hypervisor->name);
	return refuse(diagnosis, "turn IBS on in the firmware's settings",
		      "perf mem and perf c2c need IBS on AMD, and the CPU does not report it");
}

static bool has_pebs(const json_t *facts, struct diagnosis *diagnosis)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);

	if (core_number(facts, "caps/max_precise") && fact_core_file(facts, "events/mem-loads"))
		return confirm(diagnosis, "PEBS, for perf mem and perf c2c");
	if (hypervisor)
		return refuse(diagnosis, hypervisor->pebs ?: BARE_METAL,
			      "perf mem and perf c2c need PEBS, and %s does not give it to this guest",
			      hypervisor->name);
	if (fact_cpuid(facts, CPUID_SIGNATURE, EDX) & CPUID_SIGNATURE_EDX_DEBUG_STORE)
		return refuse(diagnosis, "use a kernel that knows this CPU model",
			      "the kernel has no PEBS load-latency event for this CPU");
	return refuse(diagnosis, NULL, "perf mem and perf c2c need PEBS, and this CPU has none");
}

bool has_memory_sampling(const json_t *facts, struct diagnosis *diagnosis)
{
	return is_intel(facts) ? has_pebs(facts, diagnosis) : has_ibs(facts, diagnosis);
}

bool has_msrs(const json_t *facts, struct diagnosis *diagnosis)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);

	if (hypervisor)
		return confirm(diagnosis, "reads, and writes on the allowlist, of those registers that %s emulates",
			       hypervisor->name);
	return confirm(diagnosis, "reads, and writes on the allowlist");
}
