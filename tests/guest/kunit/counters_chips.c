// SPDX-License-Identifier: GPL-2.0
/*
 * What the module makes of real CPUs. Their CPUID values are from InstLatx64's
 * dumps, and the rest is from the vendors' manuals and event tables.
 */
#include <kunit/test.h>

#include "x86/pmu/vendor.h"
#include "intel/table.h"

#define HASWELL_0XA	{ 0x07300403, 0, 0, 0x603 }
#define SKYLAKE_0XA	{ 0x07300404, 0, 0, 0x603 }
#define SERVER_0XA	{ 0x08300805, 0, 0xf, 0x8604 }
#define LAKEFIELD_0XA	{ 0x07300405, 4, 0x7, 0x8603 }
#define ALDER_0XA	{ 0x07300605, 0, 0x7, 0x8603 }
#define METEOR_0XA	{ 0x07300805, 0, 0x7, 0x8603 }
#define LUNAR_0XA	{ 0x0d300806, 0x280, 0x7, 0x8603 }

#define BIG		RAWPMU_CORE_BIG
#define ATOM		RAWPMU_CORE_ATOM
#define LOW_POWER	RAWPMU_CORE_LOW_POWER

static const struct intel_chip {
	const char *name;
	struct {
		unsigned int model;
		u32 leaf_1a;
		struct rawpmu_leaf leaf_0a;
		u32 leaf_23[2];
	} cpuid;
	struct {
		u8 core_type;		/* 0 unless it is in a hybrid */
		u32 general, fixed;
		u16 second_offcore;	/* the event that reads 0x1A7 */
		u32 for_loads;		/* the counters of event 0x01d1 */
		u32 last_selector;
		unsigned int lbr_depth;
	} has;
} intel_chips[] = {
	{ "Core 2", { 0x0f, 0, { 0x07280202 } }, { 0, 0x3, 0x7, 0, 0x3, 0x187 } },
	{ "Atom", { 0x1c, 0, { 0x07280203, 0, 0, 0x2501 } }, { 0, 0x3, 0x7, 0, 0x3, 0x187 } },
	{ "Haswell", { 0x3c, 0, HASWELL_0XA }, { 0, 0xf, 0x7, 0x1bb, 0xf, 0x189, 16 } },
	{ "Broadwell", { 0x3d, 0, HASWELL_0XA }, { 0, 0xf, 0x7, 0x1bb, 0xf, 0x189, 16 } },
	{ "Skylake", { 0x5e, 0, SKYLAKE_0XA }, { 0, 0xf, 0x7, 0x1bb, 0xf, 0x189, 32 } },
	{ "Skylake server without SMT", { 0x55, 0, { 0x07300804, 0, 0, 0x603 } },
	  { 0, 0xff, 0x7, 0x1bb, 0xf, 0x18d, 32 } },
	{ "Cannon Lake", { 0x66, 0, SKYLAKE_0XA }, { 0, 0xf, 0x7, 0x1bb, 0xf, 0x189, 32 } },
	{ "Ice Lake", { 0x6a, 0, SERVER_0XA }, { 0, 0xff, 0xf, 0x1bb, 0xf, 0x18d, 32 } },
	{ "Lakefield, Sunny Cove", { 0x8a, 0x40000000, LAKEFIELD_0XA },
	  { BIG, 0xf, 0x7, 0x1bb, 0xf, 0x189, 32 } },
	{ "Lakefield, Tremont", { 0x8a, 0x20000000, LAKEFIELD_0XA },
	  { ATOM, 0xf, 0x7, 0x2b7, 0xf, 0x189, 32 } },
	{ "Sapphire Rapids", { 0x8f, 0, SERVER_0XA }, { 0, 0xff, 0xf, 0x12b, 0xf, 0x18d } },
	{ "Bartlett Lake", { 0xd7, 0, SERVER_0XA }, { 0, 0xff, 0xf, 0x12b, 0xf, 0x18d } },
	{ "Alder Lake, Golden Cove", { 0x97, 0x40000001, ALDER_0XA },
	  { BIG, 0xff, 0xf, 0x12b, 0xf, 0x18d } },
	{ "Alder Lake, Gracemont", { 0x97, 0x20000001, ALDER_0XA },
	  { ATOM, 0x3f, 0x7, 0x2b7, 0x3f, 0x18b } },
	{ "Meteor Lake, Redwood Cove", { 0xaa, 0x40000002, METEOR_0XA, { 0xff, 0xf } },
	  { BIG, 0xff, 0xf, 0x12b, 0xf, 0x18d } },
	{ "Meteor Lake, Crestmont", { 0xaa, 0x20000002, METEOR_0XA, { 0xff, 0x7 } },
	  { ATOM, 0xff, 0x7, 0x2b7, 0xff, 0x18d } },
	{ "Granite Rapids", { 0xad, 0x40000002, SERVER_0XA, { 0xff, 0xf } },
	  { 0, 0xff, 0xf, 0x12b, 0xf, 0x18d } },
	{ "Arrow Lake-H, Lion Cove", { 0xc5, 0x40000003, METEOR_0XA, { 0x3ff, 0xf } },
	  { BIG, 0x3ff, 0xf, 0x12b, 0xf, 0x18f } },
	{ "Arrow Lake-H, Skymont", { 0xc5, 0x20000003, METEOR_0XA, { 0xff, 0x77 } },
	  { ATOM, 0xff, 0x77, 0x2b7, 0xff, 0x18d } },
	{ "Arrow Lake-H, Crestmont", { 0xc5, 0x20000002, METEOR_0XA, { 0xff, 0x7 } },
	  { LOW_POWER, 0xff, 0x7, 0x2b7, 0xff, 0x18d } },
	{ "Lunar Lake, Lion Cove", { 0xbd, 0x40000003, LUNAR_0XA, { 0x3ff, 0xf } },
	  { BIG, 0x3ff, 0xf, 0x12b, 0xf, 0x1925 } },
	{ "Lunar Lake, Skymont", { 0xbd, 0x20000003, LUNAR_0XA, { 0xff, 0x77 } },
	  { ATOM, 0xff, 0x77, 0x2b7, 0xff, 0x191d } },
	{ "Arrow Lake, Lion Cove", { 0xc6, 0x40000003, LUNAR_0XA, { 0x3ff, 0xf } },
	  { BIG, 0x3ff, 0xf, 0x12b, 0xf, 0x1925 } },
	{ "Arrow Lake, Skymont", { 0xc6, 0x20000003, LUNAR_0XA, { 0xff, 0x77 } },
	  { ATOM, 0xff, 0x77, 0x2b7, 0xff, 0x191d } },
	{ "Panther Lake, Cougar Cove", { 0xcc, 0x40000004, LUNAR_0XA, { 0x3ff, 0xf } },
	  { BIG, 0x3ff, 0xf, 0x12b, 0xf, 0x1925 } },
	{ "Panther Lake, Darkmont", { 0xcc, 0x20000004, LUNAR_0XA, { 0xff, 0x77 } },
	  { ATOM, 0xff, 0x77, 0x2b7, 0xff, 0x191d } },
	/* No real chip: a known core in a model that is not. */
	{ "Crestmont in an unlisted model", { 0xfe, 0x20000002, METEOR_0XA, { 0xff, 0x7 } },
	  { 0, 0xff, 0x7, 0x2b7, 0xff, 0x18d } },
};

KUNIT_ARRAY_PARAM_DESC(intel_chips, intel_chips, name);

static void an_intel_core_is_recognized(struct kunit *test)
{
	const struct intel_chip *chip = test->param_value;
	u32 first_atom = 0;
	struct rawpmu_cpu_identity id = {
		.intel = true,
		.family = 6,
		.model = chip->cpuid.model,
		.features.edx = chip->has.core_type ? BIT(15) : 0,
		.more_features.eax = chip->cpuid.leaf_23[0] ? BIT(8) : 0,
		.perfmon = chip->cpuid.leaf_0a,
		.core.eax = chip->cpuid.leaf_1a,
		.extension = { { 0x3 }, { chip->cpuid.leaf_23[0], chip->cpuid.leaf_23[1] } },
		.first_atom = &first_atom,
	};
	struct rawpmu_pmu pmu = {};
	unsigned int counter;

	rawpmu_pmu_intel.describe(&id, &pmu);
	KUNIT_EXPECT_FALSE(test, pmu.unlisted);
	KUNIT_EXPECT_EQ(test, pmu.core_type, chip->has.core_type);
	KUNIT_ASSERT_EQ(test, pmu.general, chip->has.general);
	KUNIT_EXPECT_EQ(test, pmu.fixed, chip->has.fixed);
	KUNIT_EXPECT_EQ(test, pmu.fixed_width, pmu.general_width);
	KUNIT_EXPECT_EQ(test, pmu.offcore_code[1], chip->has.second_offcore);
	KUNIT_EXPECT_EQ(test, rawpmu_constrain(pmu.constraints, 0xd1, 1) & pmu.general,
			chip->has.for_loads);
	KUNIT_EXPECT_EQ(test, pmu.smt_miscounts, id.model == 0x3c);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_selector_msr(&pmu, __fls(pmu.general)),
			chip->has.last_selector);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_intel.alias(&pmu, 0x186 + __fls(pmu.general), &counter),
			RAWPMU_ROLE_SELECTOR);
	KUNIT_EXPECT_EQ(test, intel_core_of(6, id.model, id.core.eax)->lbr_depth,
			chip->has.lbr_depth);
}

static void centaur_is_no_broadwell(struct kunit *test)
{
	struct rawpmu_cpu_identity id = {
		.family = 6, .model = 0x47, .perfmon = { 0x07300802, 0x18, 0, 0x603 },
	};
	struct rawpmu_pmu pmu = {};

	rawpmu_pmu_intel.describe(&id, &pmu);
	KUNIT_EXPECT_TRUE(test, pmu.unlisted);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_counters(&pmu), 0x7000000ff);
	KUNIT_EXPECT_EQ(test, pmu.events_present, 0x67);
	KUNIT_EXPECT_EQ(test, pmu.extra_bits[RAWPMU_REG_OFFCORE_0], 0);
	KUNIT_EXPECT_EQ(test, pmu.prefetchers, 0);
}

static void two_atoms_never_share_a_type(struct kunit *test)
{
	u32 first_atom = 0;

	KUNIT_EXPECT_EQ(test, intel_core_type(6, 0xfe, 0x40000009, &first_atom), BIG);
	KUNIT_EXPECT_EQ(test, intel_core_type(6, 0xfe, 0x20000009, &first_atom), ATOM);
	KUNIT_EXPECT_EQ(test, intel_core_type(6, 0xfe, 0x20000008, &first_atom), LOW_POWER);
	KUNIT_EXPECT_EQ(test, intel_core_type(6, 0xfe, 0x20000009, &first_atom), ATOM);
}

static const struct amd_chip {
	const char *name;
	unsigned int family;
	struct rawpmu_leaf leaf_80000022;
	u32 global_control;
} amd_chips[] = {
	{ "Zen 2", 0x17 },
	{ "Genoa", 0x19, { 7, 0x00304106, 0xfff }, 0xc0000301 },
	{ "Raphael", 0x19, { 7, 0x00084106, 3 }, 0xc0000301 },
	{ "Raphael without freeze", 0x19, { 3, 0x00084106, 3 }, 0xc0000301 },
};

KUNIT_ARRAY_PARAM_DESC(amd_chips, amd_chips, name);

static void an_amd_core_is_recognized(struct kunit *test)
{
	const struct amd_chip *chip = test->param_value;
	struct rawpmu_cpu_identity id = {
		.family = chip->family,
		.amd_features.ecx = BIT(23),
		.amd_perfmon = chip->leaf_80000022,
	};
	struct rawpmu_pmu pmu = {};

	rawpmu_pmu_amd.describe(&id, &pmu);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_counters(&pmu), 0x3f);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_selector_msr(&pmu, 5), 0xc001020a);
	KUNIT_EXPECT_EQ(test, pmu.global_control_msr, chip->global_control);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(an_intel_core_is_recognized, intel_chips_gen_params),
	KUNIT_CASE(centaur_is_no_broadwell),
	KUNIT_CASE(two_atoms_never_share_a_type),
	KUNIT_CASE_PARAM(an_amd_core_is_recognized, amd_chips_gen_params),
	{}
};

static struct kunit_suite chips_suite = {
	.name = "rawpmu-chips",
	.test_cases = cases,
};

kunit_test_suite(chips_suite);
