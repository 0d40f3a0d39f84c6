// SPDX-License-Identifier: GPL-2.0
/* A count whose registers someone else used says so, and its neighbours stay right. */
#include <rawpmu-msr.h>

#include "counting.h"

#define FOREIGN_SELECTOR	0x4100c0

static struct rawpmu_reader reader;

/* Count 0 is on general counter 0, and count 1 on counter 1. */
static struct rawpmu *count_here(bool per_cpu)
{
	struct rawpmu_counter_set set = {};
	struct rawpmu *pmu = open_context();

	add_general(&set, unlisted_event(1));
	add_general(&set, unlisted_event(2));
	pin_to_cpu(0);
	peek_msr(0, selector_address(0));
	succeeds(per_cpu ? rawpmu_count_cpus(pmu, &set, 0, NULL, 0) :
			   rawpmu_count_self(pmu, &set, 0, &reader));
	spin(100000);
	read_counts(pmu, RAWPMU_SCOPE_ALL);
	return pmu;
}

static void expect_disturbed(struct rawpmu *pmu, uint32_t which)
{
	struct rawpmu_counts counts, later;

	succeeds(rawpmu_count_read(pmu, 0, &counts));
	assert_int_equal(counts.disturbed, which);
	spin(100000);
	succeeds(rawpmu_count_read(pmu, 0, &later));
	for (int i = 0; i < 2; i++)
		assert_int_equal(later.values[i] == counts.values[i], which >> i & 1);
}

static void nothing(void *unused)
{
}

static void a_changed_selector(bool per_cpu)
{
	struct rawpmu *keeper = open_context(), *pmu;
	struct rawpmu_measurement results[2];

	succeeds(rawpmu_claim(keeper));
	pmu = count_here(per_cpu);
	poke_msr(0, selector_address(1), FOREIGN_SELECTOR);
	usleep(1000);
	expect_disturbed(pmu, 0x2);
	if (!per_cpu)
		refused(rawpmu_measure(&reader, nothing, NULL, 1, results), EIO);

	/* The register is the newcomer's now. */
	rawpmu_close(pmu);
	assert_int_equal(peek_msr(0, selector_address(1)), FOREIGN_SELECTOR);
	poke_msr(0, selector_address(1), 0);
}

static void a_changed_selector_of_a_cpu(void)
{
	a_changed_selector(true);
}

static void a_changed_selector_of_a_thread(void)
{
	a_changed_selector(false);
}

static void a_counter_that_was_set_back(void)
{
	struct rawpmu *pmu = count_here(true);

	poke_msr(0, counter_address(1), 0);
	expect_disturbed(pmu, 0x2);
}

static void a_cleared_global_control(void)
{
	uint32_t address = is_amd() ? 0xc0000301 : 0x38f;
	struct rawpmu *pmu = count_here(true);

	if (counter_facts()->version < 2) {
		assert_int_equal(peek_msr(0, address), UINT64_MAX);
		return;
	}
	poke_msr(0, address, peek_msr(0, address) & ~1ULL);
	expect_disturbed(pmu, 0x1);
}

static void an_enabled_counter_is_left_alone(void)
{
	const struct core_facts *cores = counter_facts()->cores;
	struct rawpmu *pmu = open_context();
	struct rawpmu_counter_set set = {};
	struct rawpmu_counts counts;

	succeeds(rawpmu_claim(pmu));
	poke_msr(1, selector_address(0), FOREIGN_SELECTOR);
	while ((int)set.nr_counts < __builtin_popcount(cores[1].general) - 1)
		add_general(&set, INSTRUCTIONS);
	counts = count_known(&set, 0, "small");
	for (unsigned int i = 0; i < set.nr_counts; i++)
		assert_int_equal(counts.values[i], known_expectation("small")->total.instructions);

	add_general(&set, INSTRUCTIONS);
	refused(rawpmu_count_threads(pmu, &set, 0), EBUSY);
	expect_error_text("has enabled counters 0x1");
	assert_int_equal(peek_msr(1, selector_address(0)), FOREIGN_SELECTOR);
	poke_msr(1, selector_address(0), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_changed_selector_of_a_cpu),
		isolated_test(a_changed_selector_of_a_thread),
		isolated_test(a_counter_that_was_set_back),
		isolated_test(a_cleared_global_control),
		isolated_test(an_enabled_counter_is_left_alone),
	};

	return run_cases(cases, argc, argv);
}
