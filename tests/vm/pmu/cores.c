// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU of each model. The file "models" has the rest of each CPU.
 */
#include <string.h>

#include "pmu.h"

#define COUNTERS(general, fixed)	((general) | (uint64_t)(fixed) << PMU_FIRST_FIXED)

#define INTEL_SELECTOR	(PMU_BITS(31, 0) & ~PMU_BIT(19))
#define WIDE_SELECTOR	(INTEL_SELECTOR | SELECTOR_EQUAL | SELECTOR_UMASK_2)
#define AMD_SELECTOR	((PMU_BITS(35, 0) | PMU_BITS(41, 40)) & ~(PMU_BIT(19) | PMU_BIT(21)))

#define EXTRAS(offcore, frontend, prefetch) {		\
	[EXTRA_OFFCORE_0] = (offcore),			\
	[EXTRA_OFFCORE_1] = (offcore),			\
	[EXTRA_FRONTEND] = (frontend),			\
	[EXTRA_LOAD_LATENCY] = 0xffff,			\
	[EXTRA_PREFETCH] = (prefetch),			\
}

/* Architectural LBR with XSAVES, SMM freeze and full-width writes. */
#define ARCH_LBR_CORE					\
	.vendor = PMU_INTEL,				\
	.lbr = LBR_ARCH,				\
	.lbr_depth = 32,				\
	.xsaves = true,					\
	.capabilities = 0x303f

#define DOMAIN(name)	PMU_BIT(RAPL_##name)

static const struct pmu_rapl haswell_rapl = {
	.counting = DOMAIN(PACKAGE) | DOMAIN(RAM) | DOMAIN(CORES) | DOMAIN(GPU),
	.unit = 14,
};

static const struct pmu_rapl skylake_rapl = {
	.counting = DOMAIN(PACKAGE) | DOMAIN(RAM) | DOMAIN(CORES) | DOMAIN(GPU) | DOMAIN(PLATFORM),
	.unit = 14,
};

static const struct pmu_rapl ice_lake_rapl = {
	.counting = DOMAIN(PACKAGE) | DOMAIN(RAM),
	.zero = DOMAIN(CORES),
	.unit = 14,
	.fixed_ram_unit = true,
};

static const struct pmu_rapl sapphire_rapids_rapl = {
	.counting = DOMAIN(PACKAGE) | DOMAIN(RAM) | DOMAIN(PLATFORM),
	.zero = DOMAIN(CORES),
	.unit = 14,
	.platform_in_joules = true,
};

static const struct pmu_rapl alder_lake_rapl = {
	.counting = DOMAIN(PACKAGE) | DOMAIN(CORES) | DOMAIN(GPU) | DOMAIN(PLATFORM),
	.zero = DOMAIN(RAM),
	.unit = 14,
};

static const struct pmu_rapl zen_rapl = {
	.counting = DOMAIN(AMD_CORE) | DOMAIN(AMD_PACKAGE),
	.unit = 16,
};

static const struct pmu_core no_pmu = { .vendor = PMU_NONE };

static const struct pmu_core haswell = {
	.vendor = PMU_INTEL,
	.version = 3,
	.counters = COUNTERS(0xf, 0x7),
	.selector_bits = INTEL_SELECTOR,
	.extra_bits = EXTRAS(0x3fffff8fff, 0, 0xf),
	.design = HASWELL,
	.rapl = &haswell_rapl,
	.lbr = LBR_FORMAT_4,
	.lbr_depth = 16,
	.capabilities = 0x32c4,
	.leaf_0a = { 0x07300403, 0, 0, 0x603 },
};

static const struct pmu_core skylake = {
	.vendor = PMU_INTEL,
	.version = 4,
	.counters = COUNTERS(0xf, 0x7),
	.selector_bits = INTEL_SELECTOR,
	.pt_excludes_lbr = true,
	.tsx_selectors = true,
	.extra_bits = EXTRAS(0x3fffff9fff, 0x7fff17, 0x80f),
	.extra_ignored = { [EXTRA_LOAD_LATENCY] = PMU_BITS(63, 16) },
	.design = SKYLAKE,
	.rapl = &skylake_rapl,
	.lbr = LBR_FORMAT_5,
	.lbr_depth = 32,
	.capabilities = 0x33c5,
	.leaf_0a = { 0x07300404, 0, 0, 0x603 },
};

static const struct pmu_core ice_lake = {
	.vendor = PMU_INTEL,
	.version = 5,
	.counters = COUNTERS(0xff, 0xf),
	.selector_bits = INTEL_SELECTOR,
	.extra_bits = EXTRAS(0x3fffffbfff, 0x7fff17, 0xf),
	.design = SUNNY_COVE,
	.rapl = &ice_lake_rapl,
	.lbr = LBR_FORMAT_5,
	.lbr_depth = 32,
	.metrics = 4,
	.capabilities = 0x3005,
	.leaf_0a = { 0x08300805, 0, 0xf, 0x8604 },
};

static const struct pmu_core sapphire_rapids = {
	ARCH_LBR_CORE,
	.version = 5,
	.counters = COUNTERS(0xff, 0xf),
	.selector_bits = INTEL_SELECTOR,
	.extra_bits = EXTRAS(0x3fffffffff, 0x7fff1f, 0x2f),
	.metrics = 8,
	.prefetch_at_boot = 0x20,
	.design = GOLDEN_COVE,
	.rapl = &sapphire_rapids_rapl,
	.leaf_0a = { 0x08300805, 0, 0xf, 0x8604 },
	.leaf_1c_eax = 0x4000000b,
};

/* Leaf 0xA shows only what both types of core have. */
static const struct pmu_core alder_lake_p = {
	ARCH_LBR_CORE,
	.version = 5,
	.counters = COUNTERS(0xff, 0xf),
	.selector_bits = INTEL_SELECTOR,
	.metrics = 8,
	.extra_bits = EXTRAS(0x3fffffffff, 0x7fff1f, 0x2f),
	.design = GOLDEN_COVE,
	.rapl = &alder_lake_rapl,
	.leaf_0a = { 0x07300605, 0, 0x7, 0x8603 },
	.leaf_1a_eax = 0x40000001,
	.leaf_1c_eax = 0x4000000b,
};

static const struct pmu_core alder_lake_e = {
	ARCH_LBR_CORE,
	.version = 5,
	.counters = COUNTERS(0x3f, 0x7),
	.selector_bits = INTEL_SELECTOR,
	.extra_bits = EXTRAS(0xc03fffffffff, 0, 0x3f),
	.design = GRACEMONT,
	.rapl = &alder_lake_rapl,
	.leaf_0a = { 0x07300605, 0, 0x7, 0x8603 },
	.leaf_1a_eax = 0x20000001,
	.leaf_1c_eax = 0xc000000b,
};

/* Arrow Lake-H keeps to perfmon v5 for Crestmont's sake, so only leaf 0x23 shows the rest. */
#define ARROW_LAKE_H_CORE				\
	ARCH_LBR_CORE,					\
	.version = 5,					\
	.rapl = &alder_lake_rapl,			\
	.leaf_0a = { 0x07300805, 0, 0x7, 0x8603 }

/* Only the first register has bit 63, for outstanding requests. */
#define CRESTMONT_EXTRAS {				\
	[EXTRA_OFFCORE_0] = 0x800ff3ffffffffff,		\
	[EXTRA_OFFCORE_1] = 0xff3ffffffffff,		\
	[EXTRA_LOAD_LATENCY] = 0xffff,			\
	[EXTRA_PREFETCH] = 0x1ff,			\
}

static const struct pmu_core lion_cove = {
	ARROW_LAKE_H_CORE,
	.counters = COUNTERS(0x3ff, 0xf),
	.selector_bits = WIDE_SELECTOR,
	.metrics = 8,
	.extra_bits = EXTRAS(0xfffffffffff, 0x7fff1f, 0xef),
	.design = LION_COVE,
	.leaf_1a_eax = 0x40000003,
	.leaf_1c_eax = 0x4000000b,
	.leaf_23_events = 0x1dff,
};

static const struct pmu_core skymont = {
	ARROW_LAKE_H_CORE,
	.counters = COUNTERS(0xff, 0x77),
	.selector_bits = WIDE_SELECTOR,
	.extra_bits = CRESTMONT_EXTRAS,
	.prefetch_at_boot = 0x80,
	.design = SKYMONT,
	.leaf_1a_eax = 0x20000003,
	.leaf_1c_eax = 0xc000000b,
	.leaf_23_events = 0x1f7f,
};

static const struct pmu_core crestmont = {
	ARROW_LAKE_H_CORE,
	.counters = COUNTERS(0xff, 0x7),
	.selector_bits = INTEL_SELECTOR,
	.extra_bits = CRESTMONT_EXTRAS,
	.design = CRESTMONT,
	.leaf_1a_eax = 0x20000002,
	.leaf_1c_eax = 0xc000000b,
	.leaf_23_events = 0x7f,
};

/* Leaf 0xA stops at the first hole. Architectural events 8 and 12 are absent. */
static const struct pmu_core future = {
	ARCH_LBR_CORE,
	.version = 6,
	.counters = COUNTERS(0x3cf, 0x77),
	.selector_bits = INTEL_SELECTOR,
	.extra_bits = EXTRAS(0xfffffffffff, 0x7fff1f, 0x2f),
	.design = FUTURE_COVE,
	.rapl = &alder_lake_rapl,
	.leaf_0a = { 0x0d300406, 0x1100, 0x7, 0x8603 },
	.leaf_1c_eax = 0x4000000b,
	.leaf_23_events = 0xeff,
};

static const struct pmu_core zen2 = {
	.vendor = PMU_AMD,
	.version = AMD_PERFCTR_CORE,
	.counters = 0x3f,
	.selector_bits = AMD_SELECTOR,
	.design = ZEN,
	.rapl = &zen_rapl,
};

static const struct pmu_core zen4 = {
	.vendor = PMU_AMD,
	.version = AMD_PERFMON_V2,
	.counters = 0x3f,
	.selector_bits = AMD_SELECTOR,
	.extra_bits = { [EXTRA_PREFETCH] = 0x2f },
	.design = ZEN,
	.rapl = &zen_rapl,
	.lbr = LBR_AMD,
	.lbr_depth = 16,
	.lbr_freezes = true,
};

/* The CPUs take the kinds of core in turn. */
static const struct {
	const char *name;
	unsigned int nr_kinds;
	const struct pmu_core *kinds[3];
} models[] = {
	{ "nopmu", 1, { &no_pmu } },
	{ "haswell", 1, { &haswell } },
	{ "skylake", 1, { &skylake } },
	{ "icelake", 1, { &ice_lake } },
	{ "sapphirerapids", 1, { &sapphire_rapids } },
	{ "alderlake", 2, { &alder_lake_p, &alder_lake_e } },
	{ "arrowlake-h", 3, { &lion_cove, &skymont, &crestmont } },
	{ "future", 1, { &future } },
	{ "zen2", 1, { &zen2 } },
	{ "zen4", 1, { &zen4 } },
};

const struct pmu_core *pmu_find_core(const char *model, unsigned int cpu)
{
	for (size_t i = 0; i < PMU_ARRAY_SIZE(models); i++) {
		if (!strcmp(models[i].name, model))
			return models[i].kinds[cpu % models[i].nr_kinds];
	}
	return NULL;
}

/* Leaves a core with the counters of an older generation, as hypervisors do. */
bool pmu_lower_version(struct pmu_core *core, unsigned int version)
{
	if (version >= core->version)
		return version == core->version;
	if (core->lbr == LBR_ARCH || core->lbr == LBR_AMD)
		return false;

	if (core->vendor == PMU_INTEL) {
		if (!version)
			return false;
		core->leaf_0a[0] = (core->leaf_0a[0] & ~0xffU) | version;
		if (version == 1) {
			core->counters &= PMU_BITS(PMU_FIRST_FIXED - 1, 0);
			core->leaf_0a[3] = 0;
		}
	} else {
		core->counters = 0xf;
	}
	core->version = version;
	return true;
}
