// SPDX-License-Identifier: LGPL-2.1-or-later
/* The registers for frequency, power, energy and the sharing of caches. */
#include "rows.h"

static const struct rawpmu_msr_field platform_info[] = {
	{ "base_ratio", 15, 8 }, BIT_FIELD("programmable_turbo", 28),
	BIT_FIELD("programmable_tdp", 29), { "efficient_ratio", 47, 40 }, { "min_ratio", 55, 48 }, {}
};

static const struct rawpmu_msr_field c_states[] = { { "limit", 2, 0 }, BIT_FIELD("lock", 15), {} };

static const struct rawpmu_msr_field mailbox[] = {
	{ "data", 31, 0 }, { "command", 39, 32 }, { "domain", 47, 40 }, BIT_FIELD("busy", 63), {}
};

static const struct rawpmu_msr_field perf_status[] = {
	{ "ratio", 15, 8 }, { "voltage", 47, 32 }, {}
};

static const struct rawpmu_msr_field perf_control[] = {
	{ "ratio", 15, 8 }, BIT_FIELD("turbo_disengage", 32), {}
};

static const struct rawpmu_msr_field thermal_status[] = {
	BIT_FIELD("throttling", 0), BIT_FIELD("prochot", 2), BIT_FIELD("power_limited", 10),
	{ "below_tjmax", 22, 16 }, BIT_FIELD("valid", 31), {}
};

static const struct rawpmu_msr_field misc_enable[] = {
	BIT_FIELD("fast_strings", 0), BIT_FIELD("thermal_control", 3), BIT_FIELD("perfmon", 7),
	BIT_FIELD("no_bts", 11), BIT_FIELD("no_pebs", 12), BIT_FIELD("speedstep", 16),
	BIT_FIELD("mwait", 18), BIT_FIELD("speedstep_lock", 20), BIT_FIELD("limit_cpuid", 22),
	BIT_FIELD("xd_disable", 34), BIT_FIELD("turbo_disable", 38), {}
};

static const struct rawpmu_msr_field temperature[] = {
	{ "tjmax", 23, 16 }, { "offset", 29, 24 }, {}
};

/* For 1 to 8 active cores, or for eight groups of cores on a server. */
static const struct rawpmu_msr_field turbo_ratios[] = {
	{ "ratio0", 7, 0 }, { "ratio1", 15, 8 }, { "ratio2", 23, 16 }, { "ratio3", 31, 24 },
	{ "ratio4", 39, 32 }, { "ratio5", 47, 40 }, { "ratio6", 55, 48 }, { "ratio7", 63, 56 }, {}
};

static const struct rawpmu_msr_field bias[] = { { "hint", 3, 0 }, {} };

static const struct rawpmu_msr_field power_control[] = {
	BIT_FIELD("bd_prochot", 0), BIT_FIELD("c1e", 1), {}
};

static const struct rawpmu_msr_field units[] = {
	{ "power", 3, 0 }, { "energy", 12, 8 }, { "time", 19, 16 }, {}
};

static const struct rawpmu_msr_field two_limits[] = {
	{ "pl1", 14, 0 }, BIT_FIELD("pl1_enable", 15), BIT_FIELD("pl1_clamp", 16),
	{ "pl1_time", 23, 17 }, { "pl2", 46, 32 }, BIT_FIELD("pl2_enable", 47),
	BIT_FIELD("pl2_clamp", 48), { "pl2_time", 55, 49 }, BIT_FIELD("lock", 63), {}
};

static const struct rawpmu_msr_field one_limit[] = {
	{ "limit", 14, 0 }, BIT_FIELD("enable", 15), BIT_FIELD("clamp", 16), { "time", 23, 17 },
	BIT_FIELD("lock", 31), {}
};

static const struct rawpmu_msr_field energy[] = { { "energy", 31, 0 }, {} };

static const struct rawpmu_msr_field power_info[] = {
	{ "tdp", 14, 0 }, { "min", 30, 16 }, { "max", 46, 32 }, { "max_time", 53, 48 }, {}
};

static const struct rawpmu_msr_field uncore_limit[] = { { "max", 6, 0 }, { "min", 14, 8 }, {} };
static const struct rawpmu_msr_field uncore_status[] = { { "ratio", 6, 0 }, {} };
static const struct rawpmu_msr_field enable[] = { BIT_FIELD("enable", 0), {} };

static const struct rawpmu_msr_field hwp_capabilities[] = {
	{ "highest", 7, 0 }, { "guaranteed", 15, 8 }, { "efficient", 23, 16 }, { "lowest", 31, 24 },
	{}
};

static const struct rawpmu_msr_field hwp_request[] = {
	{ "min", 7, 0 }, { "max", 15, 8 }, { "desired", 23, 16 }, { "epp", 31, 24 },
	{ "window", 41, 32 }, BIT_FIELD("package_control", 42), {}
};

static const struct rawpmu_msr_field cache_config[] = { BIT_FIELD("cdp", 0), {} };
static const struct rawpmu_msr_field monitor_select[] = { { "event", 7, 0 }, { "rmid", 41, 32 }, {} };

static const struct rawpmu_msr_field monitor_count[] = {
	{ "data", 61, 0 }, BIT_FIELD("unavailable", 62), BIT_FIELD("error", 63), {}
};

static const struct rawpmu_msr_field association[] = { { "rmid", 9, 0 }, { "cos", 63, 32 }, {} };
static const struct rawpmu_msr_field ways[] = { { "ways", 31, 0 }, {} };
static const struct rawpmu_msr_field throttle[] = { { "delay", 15, 0 }, {} };

static const struct rawpmu_msr_field hwcr[] = {
	BIT_FIELD("smm_lock", 0), BIT_FIELD("cpb_disable", 25), BIT_FIELD("irperf", 30), {}
};

static const struct rawpmu_msr_field cppc_capabilities[] = {
	{ "lowest", 7, 0 }, { "lowest_nonlinear", 15, 8 }, { "nominal", 23, 16 },
	{ "highest", 31, 24 }, {}
};

static const struct rawpmu_msr_field cppc_request[] = {
	{ "max", 7, 0 }, { "min", 15, 8 }, { "desired", 23, 16 }, { "epp", 31, 24 }, {}
};

const struct msr_row msr_power_rows[] = {
	ONE("MSR_PLATFORM_INFO", 0xce, platform_info),
	ONE("MSR_PKG_CST_CONFIG_CONTROL", 0xe2, c_states),
	ONE("MSR_OC_MAILBOX", 0x150, mailbox),
	ONE("IA32_PERF_STATUS", 0x198, perf_status),
	ONE("IA32_PERF_CTL", 0x199, perf_control),
	ONE("IA32_THERM_STATUS", 0x19c, thermal_status),
	ONE("IA32_MISC_ENABLE", 0x1a0, misc_enable),
	ONE("MSR_TEMPERATURE_TARGET", 0x1a2, temperature),
	ONE("MSR_TURBO_RATIO_LIMIT", 0x1ad, turbo_ratios),
	ONE("IA32_ENERGY_PERF_BIAS", 0x1b0, bias),
	ONE("MSR_POWER_CTL", 0x1fc, power_control),
	ONE("MSR_RAPL_POWER_UNIT", 0x606, units),
	ONE("MSR_PKG_POWER_LIMIT", 0x610, two_limits),
	ONE("MSR_PKG_ENERGY_STATUS", 0x611, energy),
	ONE("MSR_PKG_PERF_STATUS", 0x613, NULL),
	ONE("MSR_PKG_POWER_INFO", 0x614, power_info),
	ONE("MSR_DRAM_POWER_LIMIT", 0x618, one_limit),
	ONE("MSR_DRAM_ENERGY_STATUS", 0x619, energy),
	ONE("MSR_DRAM_POWER_INFO", 0x61c, power_info),
	ONE("MSR_UNCORE_RATIO_LIMIT", 0x620, uncore_limit),
	ONE("MSR_UNCORE_PERF_STATUS", 0x621, uncore_status),
	ONE("MSR_PP0_POWER_LIMIT", 0x638, one_limit),
	ONE("MSR_PP0_ENERGY_STATUS", 0x639, energy),
	ONE("MSR_PP1_POWER_LIMIT", 0x640, one_limit),
	ONE("MSR_PP1_ENERGY_STATUS", 0x641, energy),
	ONE("MSR_PLATFORM_ENERGY_STATUS", 0x64d, energy),
	ONE("MSR_PLATFORM_POWER_LIMIT", 0x65c, two_limits),
	ONE("IA32_PM_ENABLE", 0x770, enable),
	ONE("IA32_HWP_CAPABILITIES", 0x771, hwp_capabilities),
	ONE("IA32_HWP_REQUEST_PKG", 0x772, hwp_request),
	ONE("IA32_HWP_REQUEST", 0x774, hwp_request),
	ONE("IA32_HWP_STATUS", 0x777, NULL),
	ONE("IA32_L3_QOS_CFG", 0xc81, cache_config),
	ONE("IA32_L2_QOS_CFG", 0xc82, cache_config),
	ONE("IA32_QM_EVTSEL", 0xc8d, monitor_select),
	ONE("IA32_QM_CTR", 0xc8e, monitor_count),
	ONE("IA32_PQR_ASSOC", 0xc8f, association),
	ROW("IA32_L3_MASK_", 0xc90, ways, 16, 1, ""),
	ROW("IA32_L2_MASK_", 0xd10, ways, 16, 1, ""),
	ROW("IA32_L2_QOS_EXT_BW_THRTL_", 0xd50, throttle, 16, 1, ""),

	ONE("AMD_HWCR", 0xc0010015, hwcr),
	ONE("AMD_RAPL_POWER_UNIT", 0xc0010299, units),
	ONE("AMD_CORE_ENERGY_STATUS", 0xc001029a, energy),
	ONE("AMD_PKG_ENERGY_STATUS", 0xc001029b, energy),
	ONE("AMD_CPPC_CAP1", 0xc00102b0, cppc_capabilities),
	ONE("AMD_CPPC_ENABLE", 0xc00102b1, enable),
	ONE("AMD_CPPC_REQ", 0xc00102b3, cppc_request),
	ONE("MSR_K7_HWCR", 0xc0010015, hwcr),
	{}
};
