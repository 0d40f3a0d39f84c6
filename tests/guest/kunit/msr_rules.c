// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "msr/rules.c"

/* Bits 3:0 may be written, bit 4 is unsafe, and the rest are someone else's. */
static const struct rawpmu_permit permit = { .writable = 0x0f, .unsafe = 0x10 };

#define WRITING(value, preserve) \
	(&(struct rawpmu_msr_op){ 0, RAWPMU_MSR_OP_WRITE, value, preserve })

static void rules_for_one_address_add_up(struct kunit *test)
{
	struct rawpmu_msr_rule rules[] = {
		{ 0xc0010015, 0, 1 }, { 0x10, 0, 0 }, { 0x1a0, 0, 2 }, { 0xc0010015, 0, 4 },
		{ 0x1a0, 0, 0 }, { 0, 0, 8 },
	};
	unsigned int count = rawpmu_rules_normalise(rules, ARRAY_SIZE(rules));

	KUNIT_EXPECT_EQ(test, count, 3);
	KUNIT_EXPECT_EQ(test, rawpmu_rules_mask(rules, count, 0), 8);
	KUNIT_EXPECT_EQ(test, rawpmu_rules_mask(rules, count, 0x10), 0);
	KUNIT_EXPECT_EQ(test, rawpmu_rules_mask(rules, count, 0x1a0), 2);
	KUNIT_EXPECT_EQ(test, rawpmu_rules_mask(rules, count, 0xc0010015), 5);
	KUNIT_EXPECT_EQ(test, rawpmu_rules_mask(NULL, 0, 0), 0);
}

static void other_bits_must_stay_as_they_are(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(permit, WRITING(0x105, 0), 0x10a), 0);
	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(permit, WRITING(0x205, 0), 0x10a), 0x300);
	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(permit, WRITING(0x1, ~0x3ULL), 0x10a), 0);
	KUNIT_EXPECT_EQ(test, rawpmu_write_value(permit, WRITING(0x1, ~0x3ULL), 0x10a), 0x109);
}

static void an_unsafe_bit_is_cleared_and_never_kept(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(permit, WRITING(0x11, 0), 0x10), 0x10);
	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(permit, WRITING(0x01, 0), 0x10), 0);
	KUNIT_EXPECT_EQ(test, rawpmu_write_value(permit, WRITING(0x1, ~0x1ULL), 0x12), 0x03);
	KUNIT_EXPECT_EQ(test, rawpmu_write_bits(permit, WRITING(0x1, ~0x1ULL)), 0x11);
}

static void a_rule_can_permit_an_unsafe_bit(struct kunit *test)
{
	const struct rawpmu_permit widened = { .writable = 0x1f, .unsafe = 0x10 };

	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(widened, WRITING(0x11, 0), 0), 0);
	KUNIT_EXPECT_EQ(test, rawpmu_write_value(widened, WRITING(0x1, ~0x1ULL), 0x12), 0x13);
}

static void leftovers_may_be_cleared_or_kept_but_not_set(struct kunit *test)
{
	const struct rawpmu_permit control = { .writable = 0x0f, .unsafe = 0x10, .clearable = true };

	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(control, WRITING(0x001, 0), 0x110), 0);
	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(control, WRITING(0x101, 0), 0x110), 0);
	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(control, WRITING(0x211, 0), 0x110), 0x210);
	KUNIT_EXPECT_EQ(test, rawpmu_write_bits(control, WRITING(0x1, ~0x101ULL)), 0x111);
}

static void an_unlisted_register_takes_not_even_its_own_value(struct kunit *test)
{
	const struct rawpmu_permit none = {};

	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(none, WRITING(5, 0), 5), U64_MAX);
	KUNIT_EXPECT_EQ(test, rawpmu_write_forbidden(none, WRITING(0, ~0xf0ULL), 5), 0xf0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(rules_for_one_address_add_up),
	KUNIT_CASE(other_bits_must_stay_as_they_are),
	KUNIT_CASE(an_unsafe_bit_is_cleared_and_never_kept),
	KUNIT_CASE(a_rule_can_permit_an_unsafe_bit),
	KUNIT_CASE(leftovers_may_be_cleared_or_kept_but_not_set),
	KUNIT_CASE(an_unlisted_register_takes_not_even_its_own_value),
	{}
};

static struct kunit_suite suite = {
	.name = "rawpmu-msr-rules",
	.test_cases = cases,
};

kunit_test_suite(suite);
