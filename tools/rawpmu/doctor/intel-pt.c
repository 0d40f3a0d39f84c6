// SPDX-License-Identifier: GPL-2.0
/* Finds out whether Intel PT has taken the branch recorder. */
#include <sys/sysinfo.h>

#include "doctor/intel-pt.h"
#include "intel/table.h"
#include "rawpmu-msr.h"

#define CPUID_FEATURES_EBX_PT	(1U << 25)
#define MSR_RTIT_CTL		0x570
#define RTIT_TRACE_EN		1

bool pt_excludes_recorder(const json_t *facts)
{
	uint32_t signature = fact_cpuid(facts, CPUID_SIGNATURE, EAX);
	unsigned int family = cpuid_family(signature), model = cpuid_model(signature);
	enum intel_core_id core = intel_core_of(family, model, 0)->id;

	return is_intel(facts) && fact_cpuid(facts, CPUID_FEATURES, EBX) & CPUID_FEATURES_EBX_PT &&
	       (core == INTEL_CORE_BROADWELL || core == INTEL_CORE_SKYLAKE);
}

void gather_pt(json_t *facts, struct rawpmu *pmu)
{
	int on = 0, cpus = pt_excludes_recorder(facts) ? get_nprocs_conf() : 0;
	uint64_t control;

	for (int cpu = 0; cpu < cpus; cpu++)
		on += !rawpmu_msr_read(pmu, cpu, MSR_RTIT_CTL, &control) && control & RTIT_TRACE_EN;
	if (on)
		json_object_set_new(facts, "cpus_with_pt", json_integer(on));
}

bool may_record(const json_t *facts, struct diagnosis *diagnosis)
{
	if (!may_use_module(facts, diagnosis))
		return false;
	if (fact_number(facts, "cpus_with_pt"))
		return refuse(diagnosis, "stop what uses it, such as 'perf record -e intel_pt//'",
			      "Intel PT is on, on %ld of the CPUs, and has their branch recorder: histories there are flagged gap",
			      fact_number(facts, "cpus_with_pt"));
	return true;
}
