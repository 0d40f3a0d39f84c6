// SPDX-License-Identifier: GPL-2.0
/*
 * What the machine has. The module has tried the hardware, so its word comes
 * first; without it, CPUID and perf's driver must do.
 */
#include <cpuid.h>
#include <stdlib.h>
#include <string.h>

#include "doctor/hypervisor.h"
#include "doctor/intel-pt.h"
#include "doctor/verdict.h"

#define LEAF1_ECX_PDCM		(1U << 15)
#define LEAF1_EDX_DEBUG_STORE	(1U << 21)
#define LEAF7_EDX_ARCH_LBR	(1U << 19)
#define AMD_ECX_IBS		(1U << 10)
#define AMD_ECX_PERFCTR_CORE	(1U << 23)
#define AMD_PERFMON_EAX_LBR	(1U << 1)

#define BARE_METAL	"run Linux on the hardware itself"
#define WITHOUT_LBR	"use 'rawpmu trace --step' for small programs, or the emulator (tests/vm/run) for large ones"

bool is_intel(const json_t *facts)
{
	return fact_cpuid(facts, 0, EBX) == signature_INTEL_ebx;
}

static long core_number(const json_t *facts, const char *name)
{
	return strtol(fact_core_file(facts, name) ?: "", NULL, 10);
}

static bool counters_show(const json_t *facts)
{
	if (fact_is(facts, "module_loaded"))
		return fact_number(facts, "module_counters");
	if (is_intel(facts))
		return fact_cpuid(facts, 0xa, EAX) & 0xff;
	/* AMD's first four counters have no CPUID bit. */
	return fact_cpuid(facts, 0x80000001, ECX) & AMD_ECX_PERFCTR_CORE ||
	       fact_core_file(facts, "type") || !find_hypervisor(facts);
}

bool has_counters(const json_t *facts, struct verdict *verdict)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);

	if (counters_show(facts) && fact_is(facts, "module_loaded"))
		return confirm(verdict, "%ld general counters", fact_number(facts, "module_counters"));
	if (counters_show(facts))
		return confirm(verdict, "the CPU has counters");
	if (hypervisor)
		return refuse(verdict, hypervisor->counters ?: BARE_METAL,
			      "%s gives this guest no PMU", hypervisor->name);
	return refuse(verdict, "look for a performance-monitoring switch in the firmware's settings",
		      "the CPU reports no working counters");
}

static bool recorder_shows(const json_t *facts)
{
	if (!is_intel(facts))
		return fact_cpuid(facts, 0x80000022, EAX) & AMD_PERFMON_EAX_LBR;
	return fact_cpuid(facts, 7, EDX) & LEAF7_EDX_ARCH_LBR ||
	       core_number(facts, "caps/branches") >= 16;
}

static unsigned int family(const json_t *facts)
{
	uint32_t signature = fact_cpuid(facts, 1, EAX);

	return (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
}

bool has_recorder(const json_t *facts, struct verdict *verdict)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);
	const char *absence = fact_text(facts, "module_no_recorder");
	char fix[sizeof(verdict->fix)];

	if (fact_number(facts, "module_recorder_depth"))
		return confirm(verdict, "%ld branches deep%s",
			       fact_number(facts, "module_recorder_depth"),
			       pt_excludes_recorder(facts) ? ", except while Intel PT is on" : "");
	if (!absence && recorder_shows(facts))
		return confirm(verdict, "the CPU has a branch recorder");

	/* Zen 4 shares its family with Zen 3, and a guest cannot tell them apart by CPUID. */
	if (!is_intel(facts) && (family(facts) < 0x19 || (!hypervisor && !recorder_shows(facts))))
		return refuse(verdict, WITHOUT_LBR,
			      "AMD CPUs before Zen 4 have no branch recorder that rawpmu can drive");
	if (absence && (recorder_shows(facts) || strstr(absence, "lbr_depth")))
		return refuse(verdict, WITHOUT_LBR, "%s", absence);
	if (hypervisor) {
		snprintf(fix, sizeof(fix), "%s; or " WITHOUT_LBR,
			 (is_intel(facts) ? hypervisor->intel_lbr : NULL) ?: BARE_METAL);
		return refuse(verdict, fix, "%s gives this guest no branch recorder",
			      hypervisor->name);
	}
	if (!absence && fact_cpuid(facts, 1, ECX) & LEAF1_ECX_PDCM)
		return refuse(verdict, "load the module, which will try it",
			      "perf's driver knows no branch recorder on this CPU, but there may be one");
	return refuse(verdict, WITHOUT_LBR, "%s", absence ?: "this CPU has no branch recorder");
}

bool has_offcore(const json_t *facts, struct verdict *verdict)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);

	if (!is_intel(facts))
		return refuse(verdict, "count the data-source events that 'rawpmu events fills' lists",
			      "only Intel CPUs have offcore response registers");
	if (!has_counters(facts, verdict))
		return false;
	if (fact_is(facts, "module_loaded") ? fact_is(facts, "module_offcore") :
	    !hypervisor && fact_core_file(facts, "format/offcore_rsp"))
		return confirm(verdict, "the CPU has offcore response registers");
	if (hypervisor)
		return refuse(verdict, BARE_METAL,
			      "%s gives this guest no offcore response registers that are known to work",
			      hypervisor->name);
	return refuse(verdict, "give the module parameters offcore_events and offcore_mask",
		      "the offcore response registers of this CPU model are not known");
}

static bool has_ibs(const json_t *facts, struct verdict *verdict)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);

	if (fact_file(facts, PERF_PMUS "ibs_op/type"))
		return confirm(verdict, "IBS, for perf mem and perf c2c on Linux 6.1 or later");
	if (fact_cpuid(facts, 0x80000001, ECX) & AMD_ECX_IBS && !hypervisor)
		return refuse(verdict, "see what 'dmesg | grep -i ibs' says",
			      "the CPU has IBS, but the kernel did not set it up");
	if (hypervisor)
		return refuse(verdict, BARE_METAL,
			      "perf mem and perf c2c need IBS on AMD, and %s does not pass it to guests",
			      hypervisor->name);
	return refuse(verdict, "turn IBS on in the firmware's settings",
		      "perf mem and perf c2c need IBS on AMD, and the CPU does not report it");
}

static bool has_pebs(const json_t *facts, struct verdict *verdict)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);

	if (core_number(facts, "caps/max_precise") && fact_core_file(facts, "events/mem-loads"))
		return confirm(verdict, "PEBS, for perf mem and perf c2c");
	if (hypervisor)
		return refuse(verdict, hypervisor->pebs ?: BARE_METAL,
			      "perf mem and perf c2c need PEBS, and %s does not give it to this guest",
			      hypervisor->name);
	if (fact_cpuid(facts, 1, EDX) & LEAF1_EDX_DEBUG_STORE)
		return refuse(verdict, "use a kernel that knows this CPU model",
			      "the kernel has no PEBS load-latency event for this CPU");
	return refuse(verdict, NULL, "perf mem and perf c2c need PEBS, and this CPU has none");
}

bool has_memory_sampling(const json_t *facts, struct verdict *verdict)
{
	return is_intel(facts) ? has_pebs(facts, verdict) : has_ibs(facts, verdict);
}

bool has_msrs(const json_t *facts, struct verdict *verdict)
{
	const struct hypervisor *hypervisor = find_hypervisor(facts);

	if (hypervisor)
		return confirm(verdict, "reads, and writes on the allowlist, of those registers that %s emulates",
			       hypervisor->name);
	return confirm(verdict, "reads, and writes on the allowlist");
}
