// SPDX-License-Identifier: GPL-2.0
/* Histories, counts and raw writes outlast a suspend to RAM. Only suspend.sh can run it. */
#include "counting.h"
#include "pmu-state.h"

#define LOOPS	100000
#define COUNT	0x123456789a

static void sleep_and_wake(void)
{
	write_text("/sys/power/state", "mem");
}

/* Otherwise the other cases would prove nothing. */
static void sleep_clears_the_registers(void)
{
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		poke_msr(cpu, counter_alias(3), COUNT);
	sleep_and_wake();
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		assert_int_equal(peek_msr(cpu, counter_alias(3)), 0);
}

/* The program waits for room in the ring, and the task that suspends is traced as well. */
static void histories_stay_exact(void)
{
	struct known_trace trace = {
		.tracer.config.ring_size = RAWPMU_MIN_RING_SIZE, .may_freeze = true
	};
	struct tracer own = {};

	start_known(&trace, "small");
	while (trace.verifier.entries < 40)
		step_known(&trace);
	choose_entries(&own, SYS_getppid);
	start_tracer(&own);
	succeeds(rawpmu_attach(own.pmu, 0, 0));
	pin_to_cpu(0);
	sleep_and_wake();
	hop_syscall(SYS_getppid, 0, 0, 0);
	expect_syscall_hops(expect_record(&own, RAWPMU_RECORD_ENTER));
	finish_known(&trace);
}

static void counts_go_on(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu *thread = open_context(), *cpus = open_context();
	struct rawpmu_counts before[GUEST_CPUS], after;
	struct rawpmu_reader reader;
	uint64_t own;

	succeeds(rawpmu_count_cpus(cpus, &set, 0, NULL, 0));
	succeeds(rawpmu_count_self(thread, &set, 0, &reader));
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		pin_to_cpu(cpu);
		spin(LOOPS);
		before[cpu] = read_counts(cpus, cpu);
	}
	own = rawpmu_rdpmc(&reader, 0);
	sleep_and_wake();

	assert_in_range(rawpmu_delta(&reader, own, rawpmu_rdpmc(&reader, 0)), 1, LOOPS);
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		pin_to_cpu(cpu);
		spin(LOOPS);
		after = read_counts(cpus, cpu);
		expect_in_step(&after);
		assert_true(after.values[0] > before[cpu].values[0] + 2 * LOOPS);
	}
	after = read_counts(thread, RAWPMU_SCOPE_SELF);
	expect_in_step(&after);
	assert_in_range(after.values[0] - own, 4 * LOOPS, 5 * LOOPS);
}

/* The selector is not enabled, so that the count stays. */
static void raw_writes_come_back(void)
{
	const struct rawpmu_msr_op ops[] = {
		WRITE_OP(selector_msr(3), INSTRUCTIONS), WRITE_OP(counter_alias(3), COUNT),
	};
	struct rawpmu *pmu = open_context();
	uint64_t original[GUEST_CPUS];

	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		original[cpu] = peek_msr(cpu, ops[0].address);
	succeeds(on_both_cpus(pmu, ops, ARRAY_SIZE(ops), 0));
	sleep_and_wake();
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
			assert_int_equal(peek_msr(cpu, ops[i].address), ops[i].value);

	rawpmu_close(pmu);
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		assert_int_equal(peek_msr(cpu, ops[0].address), original[cpu]);
	assert_int_equal(read_number(WATCHDOG_SWITCH), 1);
	expect_perf_counts();
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(sleep_clears_the_registers),
		isolated_test(histories_stay_exact),
		isolated_test(counts_go_on),
		isolated_test(raw_writes_come_back),
	};

	return run_cases(cases, argc, argv);
}
