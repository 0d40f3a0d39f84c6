// SPDX-License-Identifier: GPL-2.0
/* Counters that another program left enabled are found and cleared, and no others. */
#include <linux/capability.h>

#include "counting.h"
#include "pmu-state.h"

#define FIXED_CONTROL	0x38d

static struct rawpmu_count_reset found;

/* With its claim, the watchdog has no counter and rewrites none. */
static struct rawpmu *claimed_context(void)
{
	struct rawpmu *pmu = open_context();

	succeeds(rawpmu_claim(pmu));
	return pmu;
}

/* Enables every counter of a CPU, as wrmsr would. Returns them. */
static uint64_t enable_all(int cpu)
{
	const struct core_facts *core = &counter_facts()->cores[cpu];
	uint64_t fixed_control = 0;

	for (unsigned int i = 0; i < 16; i++) {
		if (core->general >> i & 1)
			poke_msr(cpu, selector_address(i), COUNT_INSTRUCTIONS);
		if (core->fixed >> i & 1)
			fixed_control |= 3ULL << 4 * i;
	}
	if (fixed_control)
		poke_msr(cpu, FIXED_CONTROL, fixed_control);
	return core->general | (uint64_t)core->fixed << 32;
}

static void every_counter_is_cleared(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *pmu = claimed_context();
	uint64_t enabled = enable_all(1);
	struct rawpmu_counts counts;

	refused(rawpmu_count_threads(pmu, &set, 0), EBUSY);
	expect_error_text("rawpmu stat --reset");
	succeeds(rawpmu_count_reset(pmu, RAWPMU_COUNT_TRY, &found));
	assert_int_equal(found.counters, enabled);
	assert_int_equal(found.nr_cpus, 1);
	assert_int_equal(found.first_cpu, 1);
	assert_int_equal(peek_msr(1, selector_address(0)), COUNT_INSTRUCTIONS);

	enabled |= enable_all(0);
	succeeds(rawpmu_count_reset(pmu, 0, &found));
	assert_int_equal(found.counters, enabled);
	assert_int_equal(found.nr_cpus, 2);
	for (int cpu = 0; cpu < 2; cpu++) {
		const struct core_facts *core = &counter_facts()->cores[cpu];

		for (unsigned int i = 0; i < 16; i++)
			assert_true(!(core->general >> i & 1) || !peek_msr(cpu, selector_address(i)));
		assert_true(!core->fixed || !peek_msr(cpu, FIXED_CONTROL));
	}
	counts = count_known(&set, 0, "small");
	assert_int_equal(counts.values[0], known_expectation("small")->total.instructions);
}

static void a_context_goes_on_counting(bool per_cpu)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *pmu = open_context();
	struct rawpmu_reader reader;
	struct rawpmu_counts counts;

	succeeds(per_cpu ? rawpmu_count_cpus(pmu, &set, 0, NULL, 0) :
			   rawpmu_count_self(pmu, &set, 0, &reader));
	poke_msr(0, selector_address(3), COUNT_INSTRUCTIONS);
	succeeds(rawpmu_count_reset(open_context(), 0, &found));
	assert_int_equal(found.counters, 1 << 3);
	spin(100000);
	counts = read_counts(pmu, RAWPMU_SCOPE_ALL);
	assert_true(counts.values[0] > 200000);
}

static void counts_of_cpus_are_spared(void)
{
	a_context_goes_on_counting(true);
}

static void counts_of_threads_are_spared(void)
{
	a_context_goes_on_counting(false);
}

static void a_context_s_msr_writes_are_spared(void)
{
	const struct rawpmu_msr_op ops[] = {
		WRITE_OP(selector_address(1), COUNT_INSTRUCTIONS), WRITE_OP(FIXED_CONTROL, 0x3),
	};
	bool has_fixed = counter_facts()->cores[0].fixed;

	succeeds(on_both_cpus(open_context(), ops, 1 + has_fixed, 0));
	succeeds(rawpmu_count_reset(open_context(), 0, &found));
	assert_int_equal(found.counters, 0);
	assert_int_equal(peek_msr(0, selector_address(1)), COUNT_INSTRUCTIONS);
	assert_true(!has_fixed || peek_msr(0, FIXED_CONTROL) == 0x3);
}

static void perf_and_the_watchdog_are_spared(void)
{
	struct rawpmu *pmu = open_context();

	succeeds(rawpmu_count_reset(pmu, 0, &found));
	assert_int_equal(found.counters, 0);
	must(open_instructions_event());
	refused(rawpmu_count_reset(pmu, 0, &found), EBUSY);
	expect_error_text("in use through perf");
}

static void perf_is_spared_under_a_claim_that_it_ignores(void)
{
	struct rawpmu *pmu = claimed_context();

	if (open_instructions_event() >= 0)
		refused(rawpmu_count_reset(pmu, 0, &found), EBUSY);
	else
		assert_true(claim_binds_perf());
}

/* Where perf ignores the claim, the watchdog can start under it. */
static void the_kernel_s_own_events_are_spared(void)
{
	struct rawpmu *pmu = claimed_context();

	write_text(WATCHDOG_SWITCH, "1");
	succeeds(rawpmu_count_reset(pmu, 0, &found));
	assert_int_equal(found.counters, 0);
}

static void clearing_needs_more_than_finding(void)
{
	struct rawpmu *pmu = claimed_context();

	set_effective_caps(CAP(PERFMON));
	succeeds(rawpmu_count_reset(pmu, RAWPMU_COUNT_TRY, &found));
	refused(rawpmu_count_reset(pmu, 0, &found), EPERM);
	expect_error_text("CAP_SYS_RAWIO");
	set_effective_caps(CAP(SYS_RAWIO));
	refused(rawpmu_count_reset(pmu, RAWPMU_COUNT_TRY, &found), EPERM);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(every_counter_is_cleared),
		isolated_test(counts_of_cpus_are_spared),
		isolated_test(counts_of_threads_are_spared),
		isolated_test(a_context_s_msr_writes_are_spared),
		isolated_test(perf_and_the_watchdog_are_spared),
		isolated_test(perf_is_spared_under_a_claim_that_it_ignores),
		isolated_test(the_kernel_s_own_events_are_spared),
		isolated_test(clearing_needs_more_than_finding),
	};

	return run_cases(cases, argc, argv);
}
