// SPDX-License-Identifier: GPL-2.0
/* Chips that the emulator lacks, and giving events their counters. */
#include <kunit/test.h>

#include "core/request.c"
#include "x86/pmu/constraints.c"
#include "x86/pmu/schedule.c"
#include "x86/pmu/intel_models.c"

#define LEAF7_RTM		BIT(11)
#define LEAF7_ALWAYS_ABORT	BIT(11)
#define LEAF7_FORCE_ABORT	BIT(13)
#define LEAF7_HYBRID		BIT(15)
#define LEAF7_1_0X23		BIT(8)

static struct rawpmu_pmu intel(struct rawpmu_cpu_identity id)
{
	struct rawpmu_pmu pmu = {};
	u32 first_atom = 0;

	id.intel = true;
	id.family = 6;
	id.first_atom = &first_atom;
	rawpmu_pmu_intel.describe(&id, &pmu);
	return pmu;
}

static void core_2_has_narrow_counters(struct kunit *test)
{
	struct rawpmu_pmu pmu = intel((struct rawpmu_cpu_identity){
		.model = 0x17, .perfmon = { 0x07280202, 0, 0, 0x503 },
	});

	KUNIT_EXPECT_EQ(test, rawpmu_pmu_counters(&pmu), 0x700000003);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_counter_mask(&pmu, 0), 0xffffffffff);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_counter_msr(&pmu, 1), 0xc2);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_writable_mask(&pmu, 1), 0xffffffff);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_writable_mask(&pmu, RAWPMU_FIRST_FIXED), 0xffffffffff);
	KUNIT_EXPECT_FALSE(test, pmu.selector_bits & RAWPMU_SELECT_ANY_THREAD);
	KUNIT_EXPECT_EQ(test, pmu.extra_bits[RAWPMU_REG_OFFCORE_0], 0);
}

static void leaf_0x23_overrides_leaf_0xa(struct kunit *test)
{
	struct rawpmu_pmu skymont = intel((struct rawpmu_cpu_identity){
		.model = 0xbd,
		.features.edx = LEAF7_HYBRID,
		.more_features.eax = LEAF7_1_0X23,
		.perfmon = { 0x0d300806, 0x280, 0x7, 0x8603 },
		.core.eax = 0x20000003,
		.extension = { { 0xb, 0x3 }, { 0xff, 0x77 }, {}, { 0x1f7f } },
	});

	KUNIT_EXPECT_EQ(test, skymont.core_type, 0x20);
	KUNIT_EXPECT_EQ(test, skymont.fixed, 0x77);
	KUNIT_EXPECT_EQ(test, skymont.events_present, 0x1f7f);
	KUNIT_EXPECT_EQ(test, skymont.offcore_code[1], 0x2b7);
	KUNIT_EXPECT_EQ(test, skymont.selector_bits >> 32, 0xff10);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_selector_msr(&skymont, 7), 0x191d);
	KUNIT_EXPECT_EQ(test, rawpmu_pmu_counter_msr(&skymont, RAWPMU_FIRST_FIXED + 6), 0x1998);
}

static void nonsense_from_a_hypervisor_is_cut_down(struct kunit *test)
{
	struct rawpmu_cpu_identity id = { .perfmon = { 0xff30ff05, 0, ~0U, 0x61f } };

	KUNIT_EXPECT_EQ(test, intel(id).general, 0x3ff);
	KUNIT_EXPECT_EQ(test, intel(id).fixed, 0x7f);
	KUNIT_EXPECT_EQ(test, intel(id).events_listed, 0x1fff);
	id.perfmon.eax = 0x07000404;
	KUNIT_EXPECT_EQ(test, intel(id).general, 0);
}

struct setup {
	struct rawpmu_request req;
	struct rawpmu_pmu pmu;
	struct rawpmu_counter counters[RAWPMU_MAX_COUNTS];
	struct rawpmu_events events;
	struct rawpmu_schedule schedules[RAWPMU_MAX_CORE_KINDS];
};

static int start_setup(struct kunit *test)
{
	struct setup *setup = kunit_kzalloc(test, sizeof(*setup), GFP_KERNEL);

	if (!setup)
		return -ENOMEM;
	setup->events.counters = setup->counters;
	setup->schedules[0].pmu = &setup->pmu;
	test->priv = setup;
	return 0;
}

/* Adds an event, and plans them all anew. */
static int add(struct setup *setup, u64 config, u64 config1)
{
	u8 count = setup->events.nr_counts++;

	setup->counters[setup->events.nr_counters++] = (struct rawpmu_counter){
		config, config1, .flags = RAWPMU_COUNTER_USER, .count = count,
	};
	return rawpmu_arch_schedule(&setup->req, &setup->events, 0, setup->schedules);
}

/* Hall's theorem: they all fit unless some of them have too few counters between them. */
static bool can_all_fit(const u32 *masks, unsigned int nr)
{
	unsigned int subset, i;

	for (subset = 1; subset < BIT(nr); subset++) {
		u32 counters = 0;

		for (i = 0; i < nr; i++)
			counters |= subset & BIT(i) ? masks[i] : 0;
		if (hweight32(counters) < hweight32(subset))
			return false;
	}
	return true;
}

static void whatever_fits_gets_a_counter(struct kunit *test)
{
	struct matching *matching = kunit_kzalloc(test, sizeof(*matching), GFP_KERNEL);
	unsigned int choice, i;

	KUNIT_ASSERT_NOT_NULL(test, matching);
	matching->wanted = 0xf;
	for (choice = 0; choice <= U16_MAX; choice++) {
		u32 masks[4], used = 0;
		bool fit;

		for (i = 0; i < ARRAY_SIZE(masks); i++) {
			masks[i] = choice >> 4 * i & 0xf;
			matching->allowed[i] = masks[i];
		}
		fit = match(matching) == ARRAY_SIZE(masks);
		for (i = 0; fit && i < ARRAY_SIZE(masks); i++)
			used |= masks[i] & BIT(matching->counter[i]);
		if (fit != can_all_fit(masks, ARRAY_SIZE(masks)) || (fit && used != 0xf))
			KUNIT_FAIL(test, "masks %#06x", choice);
	}
}

static void a_zen_flop_event_takes_a_pair(struct kunit *test)
{
	struct rawpmu_cpu_identity zen = { .family = 0x17, .amd_features.ecx = BIT(23) };
	struct setup *setup = test->priv;
	const struct rawpmu_assignment *used = setup->schedules[0].arch.assignments;

	rawpmu_pmu_amd.describe(&zen, &setup->pmu);
	KUNIT_ASSERT_EQ(test, add(setup, 0xc0, 0), 0);
	KUNIT_ASSERT_EQ(test, add(setup, 0xff03, 0), 0);
	KUNIT_EXPECT_EQ(test, used[0].counter, 2);
	KUNIT_EXPECT_EQ(test, used[1].counter, 1);
	KUNIT_EXPECT_EQ(test, used[1].control, 0xf004000ff);
	KUNIT_EXPECT_EQ(test, used[2].counter, 0);
	KUNIT_EXPECT_EQ(test, add(setup, 0x0103, 0), 0);
	KUNIT_EXPECT_EQ(test, add(setup, 0x0203, 0), -ENOSPC);
}

/* Only Goldmont's first register has bit 38, for outstanding requests. */
static void an_offcore_value_gets_the_register_that_takes_it(struct kunit *test)
{
	struct setup *setup = test->priv;
	const struct rawpmu_schedule *schedule = &setup->schedules[0];

	setup->pmu = intel((struct rawpmu_cpu_identity){
		.model = 0x5c, .perfmon = { 0x07300404, 0, 0, 0x603 },
	});
	KUNIT_ASSERT_EQ(test, add(setup, 0x1b7, 0x10001), 0);
	KUNIT_ASSERT_EQ(test, add(setup, 0x1b7, 0x4000000001), 0);
	KUNIT_EXPECT_EQ(test, schedule->arch.extra[RAWPMU_REG_OFFCORE_0], 0x4000000001);
	KUNIT_EXPECT_EQ(test, schedule->arch.extra[RAWPMU_REG_OFFCORE_1], 0x10001);
	KUNIT_EXPECT_EQ(test, schedule->arch.assignments[0].control, 0x4102b7);
	KUNIT_EXPECT_EQ(test, schedule->arch.assignments[1].control, 0x4101b7);
}

/* Only Knights Landing's second register has bit 8, for partial writes. */
static void the_second_register_may_have_more_bits(struct kunit *test)
{
	struct setup *setup = test->priv;

	setup->pmu = intel((struct rawpmu_cpu_identity){
		.model = 0x57, .perfmon = { 0x07280203, 0, 0, 0x503 },
	});
	KUNIT_ASSERT_EQ(test, add(setup, 0x1b7, 0x10100), 0);
	KUNIT_EXPECT_EQ(test, setup->schedules[0].arch.extras, BIT(RAWPMU_REG_OFFCORE_1));
	KUNIT_EXPECT_EQ(test, add(setup, 0x1b7, 0x4000000100), -EINVAL);
}

/* Nehalem's CPUID denies reference cycles and mispredictions. */
static void an_absent_architectural_event_is_refused(struct kunit *test)
{
	struct setup *setup = test->priv;

	setup->pmu = intel((struct rawpmu_cpu_identity){
		.model = 0x1a, .perfmon = { 0x07300403, 0x44, 0, 0x603 },
	});
	KUNIT_EXPECT_EQ(test, add(setup, 0xc4, 0), 0);
	KUNIT_EXPECT_EQ(test, add(setup, 0xc5, 0), -EOPNOTSUPP);
	setup->events.unchecked = true;
	KUNIT_EXPECT_EQ(test, add(setup, 0x13c, 0), 0);
}

static void transactions_can_spoil_counter_3(struct kunit *test)
{
	struct rawpmu_cpu_identity skylake = {
		.model = 0x5e,
		.features = { .ebx = LEAF7_RTM, .edx = LEAF7_FORCE_ABORT },
		.perfmon = { 0x07300404, 0, 0, 0x603 },
	};
	struct setup *setup = test->priv;
	int i;

	setup->pmu = intel(skylake);
	for (i = 0; i < 3; i++)
		KUNIT_ASSERT_EQ(test, add(setup, 0xc4, 0), 0);
	KUNIT_EXPECT_EQ(test, setup->schedules[0].units, 0x7);
	KUNIT_EXPECT_EQ(test, add(setup, 0xc4, 0), -ENOSPC);

	setup->events.unchecked = true;
	KUNIT_EXPECT_EQ(test, add(setup, 0xc0, 0), 0);
	setup->events.unchecked = false;
	skylake.features.edx |= LEAF7_ALWAYS_ABORT;
	setup->pmu = intel(skylake);
	KUNIT_EXPECT_EQ(test, add(setup, 0x3c, 0), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(core_2_has_narrow_counters),
	KUNIT_CASE(leaf_0x23_overrides_leaf_0xa),
	KUNIT_CASE(nonsense_from_a_hypervisor_is_cut_down),
	KUNIT_CASE(whatever_fits_gets_a_counter),
	KUNIT_CASE(a_zen_flop_event_takes_a_pair),
	KUNIT_CASE(an_offcore_value_gets_the_register_that_takes_it),
	KUNIT_CASE(the_second_register_may_have_more_bits),
	KUNIT_CASE(an_absent_architectural_event_is_refused),
	KUNIT_CASE(transactions_can_spoil_counter_3),
	{}
};

static struct kunit_suite counters_suite = {
	.name = "rawpmu-counters",
	.init = start_setup,
	.test_cases = cases,
};

kunit_test_suite(counters_suite);
