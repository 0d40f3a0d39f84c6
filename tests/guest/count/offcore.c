// SPDX-License-Identifier: GPL-2.0
/* The offcore and front-end registers, and placement, on each type of core. */
#include <rawpmu-msr.h>
#include <sched.h>

#include "counting.h"

#define FIRST_VALUE	0x10001ULL
#define SECOND_VALUE	0x3fbc000002ULL
#define CACHE_REFERENCES	0x4f2e
#define CACHE_REFERENCES_RATE	3
#define FRONTEND	0x1c6
#define FIXED_ONLY	0x300
#define USER_ENABLED	0x410000

static int cpu;
static const struct core_facts *core;
static struct rawpmu_counter_set set;

/* From docs/pmu-model.md. */
static uint64_t rate_of(uint64_t value)
{
	return 1 + value % 251;
}

static void add(uint64_t config, uint64_t config1, unsigned int flags)
{
	succeeds(rawpmu_set_add(&set, config, config1, USER | flags));
}

static int count_here(struct rawpmu *pmu, unsigned int flags)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	return rawpmu_count_cpus(pmu, &set, flags, &cpus, sizeof(cpus));
}

static struct rawpmu_counts spin_and_read(struct rawpmu *pmu)
{
	pin_to_cpu(cpu);
	spin(1000);
	return read_counts(pmu, cpu);
}

/* An isolated_test() that runs on each type of core. */
#define on_each_core(f) { #f, run_on_each_core, NULL, NULL, (void *)(f) }

static void run_on_each_core(void **state)
{
	for (cpu = 0; cpu < nr_core_kinds(); cpu++) {
		core = &counter_facts()->cores[cpu];
		run_isolated(state);
	}
}

static void two_fit_and_a_third_is_refused(void)
{
	struct rawpmu *pmu = open_context();
	struct rawpmu_counts counts;

	add(INSTRUCTIONS, 0, 0);
	add(core->offcore[0], FIRST_VALUE, 0);
	add(core->offcore[0], SECOND_VALUE, 0);
	add(core->offcore[1], FIRST_VALUE, 0);
	succeeds(count_here(pmu, 0));
	assert_int_equal(peek_msr(cpu, 0x1a6), FIRST_VALUE);
	assert_int_equal(peek_msr(cpu, 0x1a7), SECOND_VALUE);

	counts = spin_and_read(pmu);
	assert_true(counts.values[0] > 2000);
	assert_int_equal(counts.values[1], counts.values[0] * rate_of(FIRST_VALUE));
	assert_int_equal(counts.values[2], counts.values[0] * rate_of(SECOND_VALUE));
	assert_int_equal(counts.values[3], counts.values[1]);
	succeeds(rawpmu_count_end(pmu));
	assert_int_equal(peek_msr(cpu, 0x1a6) | peek_msr(cpu, 0x1a7), 0);

	set.counters[3].config1 = 0x10004;
	refused(count_here(pmu, 0), ENOSPC);
	expect_error_text("at most 2");
}

static void contexts_get_one_each(void)
{
	struct rawpmu *first = open_context(), *second = open_context();

	add(core->offcore[0], FIRST_VALUE, 0);
	succeeds(count_here(first, 0));
	set.counters[0].config1 = SECOND_VALUE;
	succeeds(count_here(second, 0));
	assert_int_equal(peek_msr(cpu, 0x1a6), FIRST_VALUE);
	assert_int_equal(peek_msr(cpu, 0x1a7), SECOND_VALUE);
	refused(count_here(open_context(), 0), EBUSY);
	expect_error_text("in use for counting by context");
}

/* As wrmsr would, on the last counter that every core lets read the register. */
static void start_foreign_event(void)
{
	poke_msr(cpu, 0x1a6, SECOND_VALUE);
	poke_msr(cpu, selector_address(3), USER_ENABLED | core->offcore[0]);
}

static void end_foreign_event(void)
{
	assert_int_equal(peek_msr(cpu, 0x1a6), SECOND_VALUE);
	poke_msr(cpu, selector_address(3), 0);
	poke_msr(cpu, 0x1a6, 0);
}

static void a_foreign_event_keeps_its_register(void)
{
	struct rawpmu *pmu = open_context();

	succeeds(rawpmu_claim(pmu));
	start_foreign_event();
	add(core->offcore[0], FIRST_VALUE, 0);
	add(core->offcore[0], 0x10004, 0);
	refused(count_here(pmu, 0), EBUSY);
	expect_error_text("has enabled counters 0x8");

	set.nr_counts = 1;
	set.nr_counters = 1;
	succeeds(count_here(pmu, 0));
	assert_int_equal(peek_msr(cpu, 0x1a7), FIRST_VALUE);
	end_foreign_event();
}

static void so_does_one_that_starts_between_two_switches(void)
{
	struct rawpmu *pmu = open_context();
	struct rawpmu_counts counts;

	add(core->offcore[0], FIRST_VALUE, 0);
	set.counters[0].core_type = core->type;
	pin_to_cpu(cpu);
	succeeds(rawpmu_count_threads(pmu, &set, 0));
	start_foreign_event();
	succeeds(rawpmu_attach(pmu, 0, 0));
	succeeds(rawpmu_count_read(pmu, RAWPMU_SCOPE_SELF, &counts));
	end_foreign_event();
	assert_int_equal(counts.disturbed, 0x1);
}

static void a_refusal_names_the_holder_of_the_fixed_control(void)
{
	struct rawpmu *pmu = open_context();

	add(FIXED_ONLY, 0, 0);
	set.counters[0].fixed = 1 << 2;
	if (!core->fixed) {
		refused(count_here(pmu, 0), EOPNOTSUPP);
		return;
	}
	succeeds(rawpmu_msr_write(open_context(), cpu, 0x38d, 0));
	refused(count_here(pmu, 0), EBUSY);
	expect_error_text("in use for a raw write by context");
}

static void they_follow_a_thread(void)
{
	const struct core_facts *cores = counter_facts()->cores;
	uint64_t instructions = known_expectation("small")->total.instructions;
	struct rawpmu_counts counts;

	for (int i = 0; i < 2 * nr_core_kinds(); i++) {
		add(cores[i / 2].offcore[0], i % 2 ? SECOND_VALUE : FIRST_VALUE, 0);
		set.counters[i].count = i % 2;
		set.counters[i].core_type = cores[i / 2].type;
	}
	counts = count_known(&set, 0, "small");
	assert_int_equal(counts.values[0], instructions * rate_of(FIRST_VALUE));
	assert_int_equal(counts.values[1], instructions * rate_of(SECOND_VALUE));
}

static void expect_refused(uint64_t config, uint64_t config1, unsigned int flags, int error,
			   const char *words)
{
	struct rawpmu *pmu = open_context();

	set = (struct rawpmu_counter_set){};
	add(config, config1, flags);
	refused(count_here(pmu, 0), error);
	expect_error_text(words);
	rawpmu_close(pmu);
}

static void nothing_counts_a_silent_zero(void)
{
	expect_refused(core->offcore[0], FIRST_VALUE | 5ULL << 52, 0, EINVAL, "bit 52,54");
	expect_refused(core->offcore[0], 0, 0, EINVAL, "would count nothing");
	expect_refused(core->offcore[1], 0x1, 0, EINVAL, "would count nothing");
	expect_refused(core->offcore[0], 0x10000, 0, EINVAL, "would count nothing");
	expect_refused(INSTRUCTIONS, FIRST_VALUE, 0, EINVAL, "extra register");
	expect_refused(0x1ee, FIRST_VALUE, RAWPMU_COUNTER_OFFCORE, EINVAL, "reads no offcore");
}

static void the_frontend_register(void)
{
	struct rawpmu *pmu = open_context();
	struct rawpmu_counts counts;

	if (!core->frontend) {
		expect_refused(FRONTEND, 0x11, RAWPMU_COUNTER_FRONTEND, EOPNOTSUPP, "absent");
		return;
	}
	expect_refused(core->frontend, 0, 0, EINVAL, "would count nothing");
	expect_refused(core->frontend, 0x800011, 0, EINVAL, "bit 23");

	set = (struct rawpmu_counter_set){};
	add(INSTRUCTIONS, 0, 0);
	add(core->frontend, 0x400406, 0);
	succeeds(count_here(pmu, 0));
	assert_int_equal(peek_msr(cpu, 0x3f7), 0x400406);
	counts = spin_and_read(pmu);
	assert_int_equal(counts.values[1], counts.values[0] * rate_of(0x400406));
	succeeds(rawpmu_count_end(pmu));

	add(core->frontend, 0x11, 0);
	refused(count_here(pmu, 0), ENOSPC);
}

static void unchecked_faults_are_undone(void)
{
	struct rawpmu *pmu = open_context();
	struct counter_controls before;

	/* The watchdog stays out of the comparison. */
	succeeds(rawpmu_claim(pmu));
	read_counter_controls(&before);
	add(core->offcore[0], FIRST_VALUE, 0);
	add(core->offcore[0], FIRST_VALUE | 1ULL << 52, 0);
	refused(count_here(pmu, RAWPMU_COUNT_UNCHECKED), EIO);
	expect_error_text("MSR 0x1a7");

	set.counters[1] = (struct rawpmu_counter){ 1ULL << 60 | 0x1ee, .flags = USER, .count = 1 };
	refused(count_here(pmu, 0), EINVAL);
	expect_error_text("bit 60");
	refused(count_here(pmu, RAWPMU_COUNT_UNCHECKED), EIO);
	expect_counter_controls(&before);
}

static void unchecked_values_reach_the_register(void)
{
	struct rawpmu *pmu = open_context();
	struct rawpmu_counts counts;

	add(INSTRUCTIONS, 0, 0);
	add(core->offcore[0], 0x1, 0);
	succeeds(count_here(pmu, RAWPMU_COUNT_UNCHECKED));
	counts = spin_and_read(pmu);
	assert_int_equal(counts.values[1], counts.values[0] * rate_of(0x1));
}

/* On a big core, retired loads count only on counters 0 to 3. */
static void constrained_events_displace_others(void)
{
	const bool atom = core->type == RAWPMU_CORE_ATOM || core->type == RAWPMU_CORE_LOW_POWER;
	const uint64_t loads = atom ? 0x81d0 : 0x1d1, loads_rate = 7;
	int nr_general = __builtin_popcount(core->general);
	struct rawpmu *pmu = open_context();
	struct rawpmu_counts counts;

	add_general(&set, INSTRUCTIONS);
	while ((int)set.nr_counts < nr_general - 3)
		add(CACHE_REFERENCES, 0, 0);
	while ((int)set.nr_counts < nr_general)
		add(loads, 0, 0);
	succeeds(count_here(pmu, 0));
	counts = spin_and_read(pmu);
	for (int i = 1; i < nr_general; i++)
		assert_int_equal(counts.values[i], counts.values[0] *
				 (i < nr_general - 3 ? CACHE_REFERENCES_RATE : loads_rate));
	succeeds(rawpmu_count_end(pmu));
	if (atom)
		return;

	for (int i = 0; i < nr_general; i++)
		set.counters[i].config = loads;
	add(loads, 0, 0);
	refused(count_here(pmu, 0), ENOSPC);
	expect_error_text("only 4 of");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		on_each_core(two_fit_and_a_third_is_refused),
		on_each_core(contexts_get_one_each),
		on_each_core(a_foreign_event_keeps_its_register),
		on_each_core(so_does_one_that_starts_between_two_switches),
		on_each_core(a_refusal_names_the_holder_of_the_fixed_control),
		isolated_test(they_follow_a_thread),
		on_each_core(nothing_counts_a_silent_zero),
		on_each_core(the_frontend_register),
		on_each_core(unchecked_faults_are_undone),
		on_each_core(unchecked_values_reach_the_register),
		on_each_core(constrained_events_displace_others),
	};

	return run_cases(cases, argc, argv);
}
