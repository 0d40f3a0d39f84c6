// SPDX-License-Identifier: GPL-2.0
/* Every legacy format, from register values in its documented layout. */
#include <kunit/test.h>

#include "x86/lbr/legacy.c"

#define PREDICTED	RAWPMU_TIMING_PREDICTED
#define MISPREDICTED	RAWPMU_TIMING_MISPREDICTED
#define IN_TX		RAWPMU_TIMING_IN_TX
#define ABORT		RAWPMU_TIMING_ABORT

#define USER_FROM	0x00007f0012345678
#define USER_TO		0x0000000000401000
#define KERNEL_FROM	0xffffffff81234567
#define KERNEL_TO	0xffffffffc0001000

static const struct sample {
	const char *name;
	unsigned int format;
	struct rawpmu_lbr_entry entry;
	struct rawpmu_branch branch;
	struct rawpmu_timing timing;
} samples[] = {
	{ "3, mispredicted", 3, { 0x80007f0012345678, USER_TO },
	  { USER_FROM, USER_TO }, { MISPREDICTED } },
	{ "3, kernel: the sign is no flag", 3, { 0x7fffffff81234567, KERNEL_TO },
	  { KERNEL_FROM, KERNEL_TO }, { PREDICTED } },
	{ "4, in a transaction", 4, { 0x40007f0012345678, USER_TO },
	  { USER_FROM, USER_TO }, { PREDICTED | IN_TX } },
	{ "4, mispredicted abort", 4, { 0xa0007f0012345678, USER_TO },
	  { USER_FROM, USER_TO }, { MISPREDICTED | ABORT } },
	{ "4, kernel without TSX", 4, { 0x1fffffff81234567, KERNEL_TO },
	  { KERNEL_FROM, KERNEL_TO }, { PREDICTED } },
	{ "5, every flag", 5, { USER_FROM, USER_TO, 0xe00000000000ffff },
	  { USER_FROM, USER_TO }, { MISPREDICTED | IN_TX | ABORT, 65535 } },
	{ "5, kernel", 5, { KERNEL_FROM, KERNEL_TO, 0x7 },
	  { KERNEL_FROM, KERNEL_TO }, { PREDICTED, 7 } },
	{ "6, cycles in TO", 6, { 0x80007f0012345678, 0x8123000000401000 },
	  { USER_FROM, USER_TO }, { MISPREDICTED, 0x8123 } },
	{ "6, kernel", 6, { 0x7fffffff81234567, 0x0002ffffc0001000 },
	  { KERNEL_FROM, KERNEL_TO }, { PREDICTED, 2 } },
	{ "7, no transaction flags", 7, { USER_FROM, USER_TO, 0xe000000000000010 },
	  { USER_FROM, USER_TO }, { MISPREDICTED, 16 } },
};

KUNIT_ARRAY_PARAM_DESC(samples, samples, name);

static void entries_decode(struct kunit *test)
{
	const struct sample *sample = test->param_value;
	struct rawpmu_lbr lbr = { .ops = &rawpmu_lbr_legacy, .address_bits = 48 };
	struct rawpmu_timing timing;
	struct rawpmu_branch branch;

	KUNIT_ASSERT_NULL(test, describe_format(&lbr, sample->format));
	KUNIT_ASSERT_TRUE(test, rawpmu_lbr_decode(&lbr, &sample->entry, &branch));
	timing = decode_timing(&lbr, &sample->entry);

	KUNIT_EXPECT_EQ(test, branch.from, sample->branch.from);
	KUNIT_EXPECT_EQ(test, branch.to, sample->branch.to);
	KUNIT_EXPECT_EQ(test, timing.flags, sample->timing.flags);
	KUNIT_EXPECT_EQ(test, timing.cycles, sample->timing.cycles);
}

static void formats_offer_only_what_they_have(struct kunit *test)
{
	struct rawpmu_lbr lbr = {};

	KUNIT_EXPECT_NOT_NULL(test, describe_format(&lbr, 2));
	KUNIT_EXPECT_NOT_NULL(test, describe_format(&lbr, 8));
	KUNIT_ASSERT_NULL(test, describe_format(&lbr, 3));
	KUNIT_EXPECT_FALSE(test, lbr.filters & RAWPMU_BRANCH_CALL_STACK);
	KUNIT_EXPECT_FALSE(test, lbr.timing & RAWPMU_TIMING_CAP_CYCLES);
	KUNIT_ASSERT_NULL(test, describe_format(&lbr, 6));
	KUNIT_EXPECT_TRUE(test, lbr.filters & RAWPMU_BRANCH_CALL_STACK);
	KUNIT_EXPECT_TRUE(test, lbr.timing & RAWPMU_TIMING_CAP_CYCLES);
	KUNIT_EXPECT_FALSE(test, lbr.has_info);
}

static void filters_encode(struct kunit *test)
{
	u32 user = RAWPMU_BRANCH_USER;

	KUNIT_EXPECT_EQ(test, rawpmu_lbr_encode_select(user | RAWPMU_BRANCH_ANY), 0x101);
	KUNIT_EXPECT_EQ(test, rawpmu_lbr_encode_select(user | RAWPMU_BRANCH_CALL_STACK), 0x3c5);
	KUNIT_EXPECT_EQ(test, rawpmu_lbr_encode_select(RAWPMU_BRANCH_KERNEL | RAWPMU_BRANCH_COND),
			0x1fa);
}

static void older_entries_lie_below_the_top(struct kunit *test)
{
	struct rawpmu_lbr lbr = { .ops = &rawpmu_lbr_legacy, .depth = 16 };

	KUNIT_EXPECT_EQ(test, rawpmu_lbr_offset(&lbr, 2, 0), 2);
	KUNIT_EXPECT_EQ(test, rawpmu_lbr_offset(&lbr, 2, 3), 15);
	lbr.depth = 32;
	KUNIT_EXPECT_EQ(test, rawpmu_lbr_offset(&lbr, 2, 3), 31);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(entries_decode, samples_gen_params),
	KUNIT_CASE(formats_offer_only_what_they_have),
	KUNIT_CASE(filters_encode),
	KUNIT_CASE(older_entries_lie_below_the_top),
	{}
};

static struct kunit_suite legacy_suite = {
	.name = "rawpmu-lbr-legacy",
	.test_cases = cases,
};

kunit_test_suite(legacy_suite);
