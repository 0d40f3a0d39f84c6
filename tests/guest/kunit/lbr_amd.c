// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "x86/lbr/amd.c"

static const struct rawpmu_lbr zen4 = { .ops = &rawpmu_lbr_amd, .depth = 16, .address_bits = 48 };

static bool is_kept(u64 to)
{
	struct rawpmu_lbr_entry entry = { 0x401000, to };
	struct rawpmu_branch branch;

	return rawpmu_lbr_decode(&zen4, &entry, &branch);
}

static void only_retired_branches_are_kept(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, is_kept(0x8000000000402000));
	KUNIT_EXPECT_TRUE(test, is_kept(0xc000000000402000));	/* speculated rightly */
	KUNIT_EXPECT_FALSE(test, is_kept(0x4000000000402000));	/* wrong path */
	KUNIT_EXPECT_FALSE(test, is_kept(0x0000000000402000));	/* empty */
	KUNIT_EXPECT_FALSE(test, is_kept(0xa000000000402000));	/* erratum 1452 */
}

static void flags_leave_the_addresses(struct kunit *test)
{
	struct rawpmu_lbr_entry entry = { 0x83ffffff81234567, 0xc000000000402000 };
	struct rawpmu_branch branch;

	KUNIT_ASSERT_TRUE(test, rawpmu_lbr_decode(&zen4, &entry, &branch));
	KUNIT_EXPECT_EQ(test, branch.from, 0xffffffff81234567);
	KUNIT_EXPECT_EQ(test, branch.to, 0x402000);
	KUNIT_EXPECT_EQ(test, decode_timing(&zen4, &entry).flags, RAWPMU_TIMING_MISPREDICTED);
}

/* Leaf 0x80000022 of Genoa, and of a Raphael without freeze on PMI. */
static void real_leaves_give_16_entries(struct kunit *test)
{
	struct rawpmu_lbr genoa = {}, raphael = {};

	KUNIT_ASSERT_NULL(test, describe_leaf(&genoa, 7, 0x00304106));
	KUNIT_EXPECT_EQ(test, genoa.depth, 16);
	KUNIT_EXPECT_TRUE(test, genoa.perf_freezes);
	KUNIT_ASSERT_NULL(test, describe_leaf(&raphael, 3, 0x00084106));
	KUNIT_EXPECT_EQ(test, raphael.depth, 16);
	KUNIT_EXPECT_FALSE(test, raphael.perf_freezes);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(real_leaves_give_16_entries),
	KUNIT_CASE(only_retired_branches_are_kept),
	KUNIT_CASE(flags_leave_the_addresses),
	{}
};

static struct kunit_suite amd_suite = {
	.name = "rawpmu-lbr-amd",
	.test_cases = cases,
};

kunit_test_suite(amd_suite);
