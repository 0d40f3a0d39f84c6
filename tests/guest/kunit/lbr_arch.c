// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "x86/lbr/architectural.c"

static void timing_needs_cpuid_and_the_valid_bit(struct kunit *test)
{
	struct rawpmu_lbr lbr = {
		.timing = RAWPMU_TIMING_CAP_MISPREDICT | RAWPMU_TIMING_CAP_CYCLES,
	};
	struct rawpmu_lbr_entry entry = { .info = 0x95000003000001f4 };

	KUNIT_EXPECT_EQ(test, decode_timing(&lbr, &entry).flags, RAWPMU_TIMING_MISPREDICTED);
	KUNIT_EXPECT_EQ(test, decode_timing(&lbr, &entry).cycles, 500);
	entry.info = 0x05000000000001f4;
	KUNIT_EXPECT_EQ(test, decode_timing(&lbr, &entry).flags, RAWPMU_TIMING_PREDICTED);
	KUNIT_EXPECT_EQ(test, decode_timing(&lbr, &entry).cycles, 0);
	lbr.timing = 0;
	KUNIT_EXPECT_EQ(test, decode_timing(&lbr, &entry).flags, 0);
}

static void addresses_keep_57_bits(struct kunit *test)
{
	struct rawpmu_lbr lbr = { .ops = &rawpmu_lbr_arch, .address_bits = 57 };
	struct rawpmu_lbr_entry entry = { 0x00ff800000001000, 0xff11000000002000 };
	struct rawpmu_branch branch;

	KUNIT_ASSERT_TRUE(test, rawpmu_lbr_decode(&lbr, &entry, &branch));
	KUNIT_EXPECT_EQ(test, branch.from, 0x00ff800000001000);
	KUNIT_EXPECT_EQ(test, branch.to, 0xff11000000002000);
}

/* The documented values, less the enable bit. */
static void filters_encode(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, encode_filter(RAWPMU_BRANCH_USER | RAWPMU_BRANCH_ANY), 0x3f0004);
	KUNIT_EXPECT_EQ(test, encode_filter(RAWPMU_BRANCH_USER | RAWPMU_BRANCH_CALL_STACK),
			0x38000c);
}

/* Leaf 0x1C of real big cores, of Atom cores, and of cores with perfmon v6. */
static void real_leaves_offer_everything(struct kunit *test)
{
	static const u32 leaves[][3] = {
		{ 0x4000000b, 7, 7 }, { 0xc000000b, 7, 7 }, { 0x4000000b, 7, 0xf0007 },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(leaves); i++) {
		struct rawpmu_lbr lbr = {};

		KUNIT_ASSERT_NULL(test, describe_leaf(&lbr, leaves[i][0], leaves[i][1],
						      leaves[i][2]));
		KUNIT_EXPECT_TRUE(test, lbr.perf_expects_wipes);
		KUNIT_EXPECT_TRUE(test, lbr.filters & RAWPMU_BRANCH_CALL_STACK);
		KUNIT_EXPECT_EQ(test, lbr.timing,
				RAWPMU_TIMING_CAP_MISPREDICT | RAWPMU_TIMING_CAP_CYCLES);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(real_leaves_offer_everything),
	KUNIT_CASE(timing_needs_cpuid_and_the_valid_bit),
	KUNIT_CASE(addresses_keep_57_bits),
	KUNIT_CASE(filters_encode),
	{}
};

static struct kunit_suite arch_suite = {
	.name = "rawpmu-lbr-arch",
	.test_cases = cases,
};

kunit_test_suite(arch_suite);
