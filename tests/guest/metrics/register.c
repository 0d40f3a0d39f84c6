// SPDX-License-Identifier: GPL-2.0
/* The top-down metrics register beside other users of fixed counter 3, on sapphirerapids. */
#include <rawpmu-msr.h>
#include <stdlib.h>

#include "counting.h"

#define SLOTS		0x400
#define RETIRING	0x8000
#define MEMORY_BOUND	0x8700
#define MSR_METRICS	0x329
#define MSR_CONTROL	0x38f
#define ENABLE_METRICS	(1ULL << 48)

/* Of the 32 slots of an instruction, as 255ths; see docs/pmu-model.md. */
#define RETIRING_SHARE	72
#define MEMORY_SHARE	80

/* Each reading is rounded. */
static void expect_share(uint64_t count, uint64_t slots, unsigned int share)
{
	require(slots && llabs((int64_t)(count - slots * share / 255)) <= (int64_t)slots / 5000,
		"%lu is not %u/255 of %lu slots", count, share, slots);
}

static void needs_no_count_of_slots(void)
{
	struct rawpmu_counter_set set = {};
	struct rawpmu_counts counts;

	add_event(&set, INSTRUCTIONS, USER);
	add_event(&set, RETIRING, USER);
	add_event(&set, MEMORY_BOUND, USER);
	/* The fixed counter counts in user mode, so this one must take a general counter. */
	add_event(&set, SLOTS, KERNEL);
	counts = count_known(&set, 0, "known");
	expect_share(counts.values[1], 32 * counts.values[0], RETIRING_SHARE);
	expect_share(counts.values[2], 32 * counts.values[0], MEMORY_SHARE);
	require(counts.values[3], "no slots in kernel mode");
}

static void survives_reads_and_leaves_nothing(void)
{
	struct rawpmu *pmu = rawpmu_open();
	struct rawpmu_counter_set set = {};
	struct counter_controls before;
	struct rawpmu_counts counts;

	pin_to_cpu(0);
	add_event(&set, INSTRUCTIONS, USER);
	add_event(&set, SLOTS, USER);
	add_event(&set, RETIRING, USER);
	must(rawpmu_claim(pmu));
	read_counter_controls(&before);
	must(rawpmu_count_threads(pmu, &set, 0));
	must(rawpmu_attach(pmu, 0, 0));
	for (int i = 0; i < 100; i++) {
		spin(10000);
		counts = read_counts(pmu, RAWPMU_SCOPE_SELF);
		assert_int_equal(counts.values[1], 32 * counts.values[0]);
	}
	expect_share(counts.values[2], counts.values[1], RETIRING_SHARE);
	must(rawpmu_detach(pmu));
	expect_counter_controls(&before);
	rawpmu_close(pmu);
	assert_int_equal(peek_msr(0, MSR_METRICS), 0);
}

static void disabling_it_disturbs_only_the_metrics(void)
{
	struct rawpmu *pmu = rawpmu_open();
	struct rawpmu_counter_set set = {};
	struct rawpmu_counts counts;

	add_event(&set, SLOTS, USER | KERNEL);
	add_event(&set, RETIRING, USER | KERNEL);
	must(rawpmu_count_cpus(pmu, &set, 0, NULL, 0));
	poke_msr(1, MSR_CONTROL, peek_msr(1, MSR_CONTROL) & ~ENABLE_METRICS);
	must(rawpmu_count_read(pmu, RAWPMU_SCOPE_ALL, &counts));
	assert_int_equal(counts.disturbed, 2);
	rawpmu_close(pmu);
}

static void refuses_two_modes_and_rdpmc(void)
{
	struct rawpmu *pmu = rawpmu_open();
	struct rawpmu_counter_set set = {};

	add_event(&set, RETIRING, USER);
	assert_int_equal(rawpmu_count_threads(pmu, &set, RAWPMU_COUNT_RDPMC), -1);
	expect_error_text("RDPMC cannot read a top-down metric");
	add_event(&set, MEMORY_BOUND, KERNEL);
	assert_int_equal(rawpmu_count_threads(pmu, &set, 0), -1);
	assert_int_equal(errno, ENOSPC);
	expect_error_text("only one choice of modes");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(needs_no_count_of_slots),
		isolated_test(survives_reads_and_leaves_nothing),
		isolated_test(disabling_it_disturbs_only_the_metrics),
		isolated_test(refuses_two_modes_and_rdpmc),
	};

	return run_cases(cases, argc, argv);
}
