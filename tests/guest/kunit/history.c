// SPDX-License-Identifier: GPL-2.0
/* Branch number N goes from N to N + 1, so a history shows its own order. */
#include <kunit/test.h>

#include "core/history.c"

struct fixture {
	struct rawpmu_history_shape shape;
	struct rawpmu_history history;
	struct rawpmu_batch batch, copy;
	struct rawpmu_record record;
	u64 reported;
};

static int set_up(struct kunit *test)
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, fixture);
	fixture->shape.depth = 8;
	test->priv = fixture;
	return 0;
}

static void add(struct kunit *test, unsigned int oldest, unsigned int count,
		enum rawpmu_batch_end end)
{
	struct fixture *fixture = test->priv;
	unsigned int age;

	fixture->batch.len = count;
	fixture->batch.open = min_t(unsigned int, count, fixture->shape.depth);
	fixture->batch.end = end;
	for (age = 0; age < count; age++) {
		unsigned int number = oldest + count - 1 - age;

		fixture->batch.branches[age] = (struct rawpmu_branch){ number, number + 1 };
		fixture->batch.timing[age].cycles = number;
	}
	rawpmu_history_add(&fixture->history, &fixture->shape, &fixture->batch);
}

/* Takes the next record, which must hold branches @oldest to @newest. */
static void expect_record(struct kunit *test, unsigned int oldest, unsigned int newest,
			  unsigned int fresh, unsigned int flags)
{
	struct fixture *fixture = test->priv;
	const struct rawpmu_history *history = &fixture->history;
	struct rawpmu_batch *copy = &fixture->copy;
	unsigned int age;

	rawpmu_history_describe(history, &fixture->shape, fixture->reported, &fixture->record);
	fixture->reported = history->total;

	KUNIT_ASSERT_EQ(test, fixture->record.nr_branches, newest + 1 - oldest);
	KUNIT_EXPECT_EQ(test, fixture->record.fresh, fresh);
	KUNIT_EXPECT_EQ(test, fixture->record.flags, flags);
	rawpmu_history_copy(history, fixture->record.nr_branches, copy->branches, copy->timing);
	for (age = 0; age < fixture->record.nr_branches; age++) {
		KUNIT_EXPECT_EQ(test, copy->branches[age].from, newest - age);
		KUNIT_EXPECT_EQ(test, copy->branches[age].to, newest - age + 1);
		if (fixture->shape.timed)
			KUNIT_EXPECT_EQ(test, copy->timing[age].cycles, newest - age);
	}
}

static void batches_join_and_the_oldest_fall_off(struct kunit *test)
{
	add(test, 1, 3, RAWPMU_BATCH_JOINS);
	expect_record(test, 1, 3, 3, 0);
	add(test, 4, 0, RAWPMU_BATCH_JOINS);
	expect_record(test, 1, 3, 0, 0);
	add(test, 4, 7, RAWPMU_BATCH_JOINS);
	expect_record(test, 3, 10, 7, 0);
}

static void overrun_does_not_depend_on_when_it_was_drained(struct kunit *test)
{
	add(test, 1, 8, RAWPMU_BATCH_OVERRAN);
	expect_record(test, 1, 8, 8, RAWPMU_FLAG_OVERRUN);
	add(test, 9, 5, RAWPMU_BATCH_JOINS);
	add(test, 14, 3, RAWPMU_BATCH_JOINS);
	expect_record(test, 9, 16, 8, RAWPMU_FLAG_OVERRUN);
}

static void a_short_overrun_is_not_spliced(struct kunit *test)
{
	add(test, 1, 6, RAWPMU_BATCH_JOINS);
	expect_record(test, 1, 6, 6, 0);
	add(test, 100, 5, RAWPMU_BATCH_OVERRAN);
	expect_record(test, 100, 104, 5, RAWPMU_FLAG_OVERRUN);
}

static void a_gap_stays_until_the_history_has_refilled(struct kunit *test)
{
	add(test, 1, 6, RAWPMU_BATCH_JOINS);
	expect_record(test, 1, 6, 6, 0);
	add(test, 50, 2, RAWPMU_BATCH_WIPED);
	expect_record(test, 50, 51, 2, RAWPMU_FLAG_GAP);
	add(test, 52, 5, RAWPMU_BATCH_JOINS);
	expect_record(test, 50, 56, 5, RAWPMU_FLAG_GAP);
	add(test, 57, 1, RAWPMU_BATCH_JOINS);
	expect_record(test, 50, 57, 1, 0);
}

static void a_gap_that_refills_unseen_shows_as_an_overrun(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	rawpmu_history_restart(&fixture->history, true);
	add(test, 20, 4, RAWPMU_BATCH_JOINS);
	add(test, 24, 4, RAWPMU_BATCH_JOINS);
	expect_record(test, 20, 27, 8, RAWPMU_FLAG_OVERRUN);
}

static void timing_stays_beside_its_branch(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	fixture->shape.timed = true;
	fixture->shape.flags = RAWPMU_FLAG_TIMING;
	add(test, 1, 5, RAWPMU_BATCH_JOINS);
	expect_record(test, 1, 5, 5, RAWPMU_FLAG_TIMING);
	add(test, 6, 5, RAWPMU_BATCH_JOINS);
	expect_record(test, 3, 10, 5, RAWPMU_FLAG_TIMING);
}

/* Three is prime to the array's size, so the newest branch visits every index. */
static void a_full_history_goes_round_its_array(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	unsigned int newest = RAWPMU_MAX_DEPTH;

	fixture->shape.depth = RAWPMU_MAX_DEPTH;
	fixture->shape.timed = true;
	fixture->shape.flags = RAWPMU_FLAG_TIMING;
	add(test, 1, newest, RAWPMU_BATCH_OVERRAN);
	expect_record(test, 1, newest, newest, RAWPMU_FLAG_OVERRUN | RAWPMU_FLAG_TIMING);
	while (newest < 5 * RAWPMU_MAX_DEPTH) {
		add(test, newest + 1, 3, RAWPMU_BATCH_JOINS);
		newest += 3;
		expect_record(test, newest + 1 - RAWPMU_MAX_DEPTH, newest, 3, RAWPMU_FLAG_TIMING);
	}
}

static void a_call_stack_is_replaced_whole(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	fixture->shape.call_stack = true;
	add(test, 1, 12, RAWPMU_BATCH_JOINS);
	expect_record(test, 5, 12, 8, RAWPMU_FLAG_OVERRUN);
	add(test, 1, 2, RAWPMU_BATCH_JOINS);
	expect_record(test, 1, 2, 2, 0);
	add(test, 1, 0, RAWPMU_BATCH_JOINS);
	expect_record(test, 1, 0, 0, 0);
}

static void a_call_stack_without_its_bottom_is_a_gap(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	fixture->shape.call_stack = true;
	expect_record(test, 1, 0, 0, RAWPMU_FLAG_GAP);
	add(test, 1, 12, RAWPMU_BATCH_WIPED);
	expect_record(test, 5, 12, 8, RAWPMU_FLAG_OVERRUN);
	add(test, 1, 2, RAWPMU_BATCH_WIPED);
	expect_record(test, 1, 2, 2, RAWPMU_FLAG_GAP);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(batches_join_and_the_oldest_fall_off),
	KUNIT_CASE(overrun_does_not_depend_on_when_it_was_drained),
	KUNIT_CASE(a_short_overrun_is_not_spliced),
	KUNIT_CASE(a_gap_stays_until_the_history_has_refilled),
	KUNIT_CASE(a_gap_that_refills_unseen_shows_as_an_overrun),
	KUNIT_CASE(timing_stays_beside_its_branch),
	KUNIT_CASE(a_full_history_goes_round_its_array),
	KUNIT_CASE(a_call_stack_is_replaced_whole),
	KUNIT_CASE(a_call_stack_without_its_bottom_is_a_gap),
	{}
};

static struct kunit_suite history_suite = {
	.name = "rawpmu-history",
	.init = set_up,
	.test_cases = cases,
};

kunit_test_suite(history_suite);
