// SPDX-License-Identifier: GPL-2.0
/* What an arm64 or a Power machine has. Without the module, we go by perf's driver. */
#include <string.h>

#include "doctor/diagnosis.h"

#define ON_POWER10	"use a Power10 or later, in its own processor mode"

static bool is_power(const json_t *facts)
{
	return !strcmp(fact_text(facts, "machine") ?: "", "ppc64le");
}

static bool reports_counters(const json_t *facts)
{
	if (fact_is(facts, "module_loaded"))
		return fact_number(facts, "module_counters");
	return fact_is(facts, "isa_3_1") || fact_is(facts, "pmuv3_driver");
}

static bool has_any_counters(const json_t *facts, struct diagnosis *diagnosis)
{
	if (reports_counters(facts))
		return confirm_counters(facts, diagnosis);
	if (is_power(facts))
		return refuse(diagnosis, ON_POWER10, "rawpmu drives only the PMU of Power ISA 3.1");
	return refuse(diagnosis, "in a virtual machine, turn its PMU on (QEMU: -cpu host,pmu=on)",
		      "the CPU shows no PMUv3");
}

static bool has_bhrb(const json_t *facts, struct diagnosis *diagnosis)
{
	if (!is_power(facts))
		return refuse(diagnosis, "'rawpmu trace --count' shows syscalls and counts without one",
			      "rawpmu drives no branch recorder on arm64");
	if (fact_number(facts, "module_recorder_depth"))
		return confirm(diagnosis, "the BHRB, of %ld slots, except while perf has an event on the CPU%s",
			       fact_number(facts, "module_recorder_depth"),
			       fact_is(facts, "partition") ?
			       "; a history has a gap wherever the hypervisor took the CPU away" : "");
	if (reports_counters(facts))
		return confirm(diagnosis, "the CPU has a branch recorder");
	return refuse(diagnosis, ON_POWER10, "rawpmu drives only the BHRB of Power ISA 3.1");
}

static bool x86_only(const json_t *facts, struct diagnosis *diagnosis)
{
	return refuse(diagnosis, NULL, "only x86 has this");
}

static bool has_user_reads(const json_t *facts, struct diagnosis *diagnosis)
{
	return refuse(diagnosis, NULL, "only x86 has this: here rawpmu_rdpmc() makes a syscall");
}

static bool has_raw_registers(const json_t *facts, struct diagnosis *diagnosis)
{
	if (is_power(facts))
		return refuse(diagnosis, NULL, "only x86 and arm64 have raw access to registers");
	return has_any_counters(facts, diagnosis) &&
	       confirm(diagnosis, "the PMU's own system registers");
}

static bool has_perf_counters(const json_t *facts, struct diagnosis *diagnosis)
{
	return fact_perf_driver(facts) || has_any_counters(facts, diagnosis);
}

static bool has_sampling(const json_t *facts, struct diagnosis *diagnosis)
{
	if (is_power(facts) && fact_core_file(facts, "events/mem-loads"))
		return confirm(diagnosis, "marked loads and stores, for perf mem and perf c2c");
	if (is_power(facts))
		return refuse(diagnosis, NULL, "the kernel has no event for sampling loads on this CPU");
	if (fact_file(facts, FILE_SPE))
		return confirm(diagnosis, "SPE, for perf mem and perf c2c");
	return refuse(diagnosis, "run 'modprobe arm_spe_pmu' as root, on a CPU that has SPE",
		      "perf mem and perf c2c need SPE on Arm, and the kernel has not set it up");
}

const struct feature other_features[] = {
	{ "lbr", has_bhrb, may_use_module },
	{ "counters", has_any_counters, may_count },
	{ "offcore", x86_only, may_count },
	{ "rdpmc", has_user_reads, may_count },
	{ "msr", has_raw_registers, may_use_msrs },
	{ "perf", has_perf_counters, may_use_perf },
	{ "mem", has_sampling, may_sample_memory },
	{}
};
