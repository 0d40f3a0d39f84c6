// SPDX-License-Identifier: LGPL-2.1-or-later
/* The PMU's registers, and a few of the CPU's own. */
#include "rows.h"

static const struct rawpmu_msr_field intel_selector[] = {
	{ "event", 7, 0 }, { "umask", 15, 8 }, BIT_FIELD("usr", 16), BIT_FIELD("os", 17),
	BIT_FIELD("edge", 18), BIT_FIELD("pc", 19), BIT_FIELD("int", 20), BIT_FIELD("any", 21),
	BIT_FIELD("en", 22), BIT_FIELD("inv", 23), { "cmask", 31, 24 }, BIT_FIELD("in_tx", 32),
	BIT_FIELD("in_txcp", 33), {}
};

static const struct rawpmu_msr_field amd_selector[] = {
	{ "event", 7, 0 }, { "umask", 15, 8 }, BIT_FIELD("usr", 16), BIT_FIELD("os", 17),
	BIT_FIELD("edge", 18), BIT_FIELD("int", 20), BIT_FIELD("en", 22), BIT_FIELD("inv", 23),
	{ "cmask", 31, 24 }, { "event_high", 35, 32 }, BIT_FIELD("guest_only", 40),
	BIT_FIELD("host_only", 41), {}
};

static const struct rawpmu_msr_field fixed_control[] = {
	BIT_FIELD("os0", 0), BIT_FIELD("usr0", 1), BIT_FIELD("any0", 2), BIT_FIELD("pmi0", 3),
	BIT_FIELD("os1", 4), BIT_FIELD("usr1", 5), BIT_FIELD("any1", 6), BIT_FIELD("pmi1", 7),
	BIT_FIELD("os2", 8), BIT_FIELD("usr2", 9), BIT_FIELD("any2", 10), BIT_FIELD("pmi2", 11),
	BIT_FIELD("os3", 12), BIT_FIELD("usr3", 13), BIT_FIELD("any3", 14), BIT_FIELD("pmi3", 15),
	{}
};

static const struct rawpmu_msr_field global_control[] = {
	{ "general", 31, 0 }, { "fixed", 47, 32 }, BIT_FIELD("metrics", 48), {}
};

static const struct rawpmu_msr_field global_status[] = {
	{ "general", 31, 0 }, { "fixed", 47, 32 }, BIT_FIELD("metrics", 48),
	BIT_FIELD("trace_topa", 55), BIT_FIELD("lbr_frozen", 58), BIT_FIELD("counters_frozen", 59),
	BIT_FIELD("asci", 60), BIT_FIELD("uncore", 61), BIT_FIELD("ds_buffer", 62),
	BIT_FIELD("changed", 63), {}
};

static const struct rawpmu_msr_field amd_global[] = { { "general", 15, 0 }, {} };

static const struct rawpmu_msr_field capabilities[] = {
	{ "lbr_format", 5, 0 }, BIT_FIELD("pebs_trap", 6), BIT_FIELD("pebs_registers", 7),
	{ "pebs_format", 11, 8 }, BIT_FIELD("smm_freeze", 12), BIT_FIELD("full_width_write", 13),
	BIT_FIELD("pebs_baseline", 14), BIT_FIELD("metrics", 15), {}
};

static const struct rawpmu_msr_field debugctl[] = {
	BIT_FIELD("lbr", 0), BIT_FIELD("btf", 1), BIT_FIELD("bus_lock_detect", 2),
	BIT_FIELD("tr", 6), BIT_FIELD("bts", 7), BIT_FIELD("btint", 8), BIT_FIELD("bts_off_os", 9),
	BIT_FIELD("bts_off_usr", 10), BIT_FIELD("freeze_lbrs_on_pmi", 11),
	BIT_FIELD("freeze_perfmon_on_pmi", 12), BIT_FIELD("freeze_in_smm", 14), {}
};

/* Most of these bits suppress their kind of branch. */
static const struct rawpmu_msr_field lbr_select[] = {
	BIT_FIELD("no_kernel", 0), BIT_FIELD("no_user", 1), BIT_FIELD("no_cond", 2),
	BIT_FIELD("no_call", 3), BIT_FIELD("no_ind_call", 4), BIT_FIELD("no_return", 5),
	BIT_FIELD("no_ind_jump", 6), BIT_FIELD("no_jump", 7), BIT_FIELD("no_far", 8),
	BIT_FIELD("call_stack", 9), {}
};

static const struct rawpmu_msr_field lbr_control[] = {
	BIT_FIELD("en", 0), BIT_FIELD("os", 1), BIT_FIELD("usr", 2), BIT_FIELD("call_stack", 3),
	BIT_FIELD("cond", 16), BIT_FIELD("jump", 17), BIT_FIELD("ind_jump", 18),
	BIT_FIELD("call", 19), BIT_FIELD("ind_call", 20), BIT_FIELD("return", 21),
	BIT_FIELD("other", 22), {}
};

static const struct rawpmu_msr_field lbr_info[] = {
	{ "cycles", 15, 0 }, BIT_FIELD("abort", 61), BIT_FIELD("in_tx", 62),
	BIT_FIELD("mispredict", 63), {}
};

static const struct rawpmu_msr_field arch_lbr_info[] = {
	{ "cycles", 15, 0 }, { "type", 59, 56 }, BIT_FIELD("cycles_valid", 60),
	BIT_FIELD("abort", 61), BIT_FIELD("in_tx", 62), BIT_FIELD("mispredict", 63), {}
};

static const struct rawpmu_msr_field amd_debug[] = { BIT_FIELD("lbr", 6), {} };

static const struct rawpmu_msr_field offcore[] = {
	{ "request", 15, 0 }, { "response", 63, 16 }, {}
};

static const struct rawpmu_msr_field frontend[] = {
	{ "event", 7, 0 }, { "bubble_length", 19, 8 }, { "bubble_width", 22, 20 }, {}
};

static const struct rawpmu_msr_field intel_prefetch[] = {
	BIT_FIELD("no_l2", 0), BIT_FIELD("no_l2_adjacent", 1), BIT_FIELD("no_l1", 2),
	BIT_FIELD("no_l1_ip", 3), BIT_FIELD("no_l1_next_page", 4), BIT_FIELD("no_l2_amp", 5),
	BIT_FIELD("no_llc_page", 6), BIT_FIELD("no_pointer_array", 7),
	BIT_FIELD("no_code_stream", 8), {}
};

static const struct rawpmu_msr_field amd_prefetch[] = {
	BIT_FIELD("no_l1_stream", 0), BIT_FIELD("no_l1_stride", 1), BIT_FIELD("no_l1_region", 2),
	BIT_FIELD("no_l2_stream", 3), BIT_FIELD("no_up_down", 5), {}
};

static const struct rawpmu_msr_field apic_base[] = {
	BIT_FIELD("bsp", 8), BIT_FIELD("x2apic", 10), BIT_FIELD("en", 11), { "page", 51, 12 }, {}
};

static const struct rawpmu_msr_field efer[] = {
	BIT_FIELD("sce", 0), BIT_FIELD("lme", 8), BIT_FIELD("lma", 10), BIT_FIELD("nxe", 11),
	BIT_FIELD("svme", 12), {}
};

const struct msr_row msr_pmu_rows[] = {
	ONE("IA32_TIME_STAMP_COUNTER", 0x10, NULL),
	ONE("IA32_APIC_BASE", 0x1b, apic_base),
	ONE("MSR_SMI_COUNT", 0x34, NULL),
	ONE("IA32_SPEC_CTRL", 0x48, NULL),
	ROW("IA32_PMC", 0xc1, NULL, 10, 1, ""),
	ONE("IA32_MPERF", 0xe7, NULL),
	ONE("IA32_APERF", 0xe8, NULL),
	ROW("IA32_PERFEVTSEL", 0x186, intel_selector, 10, 1, ""),
	ONE("MSR_MISC_FEATURE_CONTROL", 0x1a4, intel_prefetch),
	ROW("MSR_OFFCORE_RSP_", 0x1a6, offcore, 2, 1, ""),
	ONE("MSR_LBR_SELECT", 0x1c8, lbr_select),
	ONE("MSR_LASTBRANCH_TOS", 0x1c9, NULL),
	ONE("IA32_DEBUGCTL", 0x1d9, debugctl),
	ONE("IA32_PAT", 0x277, NULL),
	ROW("IA32_FIXED_CTR", 0x309, NULL, 7, 1, ""),
	ONE("MSR_PERF_METRICS", 0x329, NULL),
	ONE("IA32_PERF_CAPABILITIES", 0x345, capabilities),
	ONE("IA32_FIXED_CTR_CTRL", 0x38d, fixed_control),
	ONE("IA32_PERF_GLOBAL_STATUS", 0x38e, global_status),
	ONE("IA32_PERF_GLOBAL_CTRL", 0x38f, global_control),
	ONE("IA32_PERF_GLOBAL_STATUS_RESET", 0x390, global_status),
	ONE("IA32_PERF_GLOBAL_STATUS_SET", 0x391, global_status),
	ONE("IA32_PERF_GLOBAL_INUSE", 0x392, NULL),
	ONE("IA32_PEBS_ENABLE", 0x3f1, NULL),
	ONE("MSR_PEBS_LD_LAT", 0x3f6, NULL),
	ONE("MSR_PEBS_FRONTEND", 0x3f7, frontend),
	ROW("IA32_A_PMC", 0x4c1, NULL, 10, 1, ""),
	ONE("IA32_DS_AREA", 0x600, NULL),
	ROW("MSR_LASTBRANCH_", 0x680, NULL, 32, 1, "_FROM_IP"),
	ROW("MSR_LASTBRANCH_", 0x6c0, NULL, 32, 1, "_TO_IP"),
	ROW("MSR_LBR_INFO_", 0xdc0, lbr_info, 32, 1, ""),
	ROW("IA32_LBR_", 0x1200, arch_lbr_info, 32, 1, "_INFO"),
	ONE("IA32_LBR_CTL", 0x14ce, lbr_control),
	ONE("IA32_LBR_DEPTH", 0x14cf, NULL),
	ROW("IA32_LBR_", 0x1500, NULL, 32, 1, "_FROM_IP"),
	ROW("IA32_LBR_", 0x1600, NULL, 32, 1, "_TO_IP"),
	ROW("IA32_PMC_GP", 0x1900, NULL, 16, 4, "_CTR"),
	ROW("IA32_PMC_GP", 0x1901, intel_selector, 16, 4, "_CFG_A"),
	ROW("IA32_PMC_FX", 0x1980, NULL, 8, 4, "_CTR"),
	ONE("IA32_EFER", 0xc0000080, efer),
	ONE("IA32_TSC_AUX", 0xc0000103, NULL),

	ONE("AMD_PREFETCH_CONTROL", 0xc0000108, amd_prefetch),
	ONE("AMD64_LBR_SELECT", 0xc000010e, lbr_select),
	ONE("AMD_DBG_EXTN_CFG", 0xc000010f, amd_debug),
	ONE("PERF_CNTR_GLOBAL_STATUS", 0xc0000300, amd_global),
	ONE("PERF_CNTR_GLOBAL_CTL", 0xc0000301, amd_global),
	ONE("PERF_CNTR_GLOBAL_STATUS_CLR", 0xc0000302, amd_global),
	ROW("PERF_LEGACY_CTL", 0xc0010000, amd_selector, 4, 1, ""),
	ROW("PERF_LEGACY_CTR", 0xc0010004, NULL, 4, 1, ""),
	ROW("PERF_CTL", 0xc0010200, amd_selector, 6, 2, ""),
	ROW("PERF_CTR", 0xc0010201, NULL, 6, 2, ""),
	ROW("LBR_V2_FROM_", 0xc0010300, NULL, 16, 2, ""),
	ROW("LBR_V2_TO_", 0xc0010301, NULL, 16, 2, ""),

	/* Linux's spellings, and older ones. */
	ONE("MSR_IA32_TSC", 0x10, NULL),
	ONE("MSR_PREFETCH_CONTROL", 0x1a4, intel_prefetch),
	ROW("MSR_OFFCORE_RSP", 0x1a6, offcore, 2, 1, ""),
	ONE("MSR_LBR_TOS", 0x1c9, NULL),
	ONE("MSR_IA32_DEBUGCTLMSR", 0x1d9, debugctl),
	ROW("MSR_CORE_PERF_FIXED_CTR", 0x309, NULL, 7, 1, ""),
	ONE("MSR_CORE_PERF_FIXED_CTR_CTRL", 0x38d, fixed_control),
	ONE("MSR_CORE_PERF_GLOBAL_STATUS", 0x38e, global_status),
	ONE("MSR_CORE_PERF_GLOBAL_CTRL", 0x38f, global_control),
	ONE("IA32_PERF_GLOBAL_OVF_CTRL", 0x390, global_status),
	ONE("MSR_ARCH_LBR_CTL", 0x14ce, lbr_control),
	ROW("MSR_K7_EVNTSEL", 0xc0010000, amd_selector, 4, 1, ""),
	ROW("MSR_K7_PERFCTR", 0xc0010004, NULL, 4, 1, ""),
	{ .more = msr_power_rows }
};
