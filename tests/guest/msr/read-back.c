// SPDX-License-Identifier: GPL-2.0
/* A write that succeeds is in force, and the list of changed registers shows what they hold. */
#include <stdlib.h>

#include "pmu-state.h"

#define MSR_TSC			0x10
#define MSR_LOAD_LATENCY	0x3f6

/* QEMU stores only 0 or all ones here. Silicon's banks lack some bits too. */
#define MSR_MC9_CTL		0x424

/* QEMU reads a register that it does not know as 0, whatever was written. */
#define MSR_STORES_NOTHING	0x50000

static struct rawpmu *pmu;
static struct pmu_state before;

static void begin_allowing(uint32_t address)
{
	pmu = open_context();
	succeeds(rawpmu_msr_allow(pmu, &(struct rawpmu_msr_rule){ address, 0, UINT64_MAX }, 1));
	read_pmu_state(&before);
}

static int tidy(void **state)
{
	struct rawpmu *context = rawpmu_open();
	int result = context ? rawpmu_msr_allow(context, NULL, 0) : -1;

	rawpmu_close(context);
	return result | bring_cpu1_back(state);
}

static void expect_no_change(void)
{
	expect_pmu_state(&before);
	assert_int_equal(count_held_msrs(), 0);
	assert_int_equal(claim_state(), 0);
}

static void take_match(const struct rawpmu_held_msr *held, void *arg)
{
	struct rawpmu_held_msr *wanted = arg;

	if (held->cpu == wanted->cpu && held->address == wanted->address)
		*wanted = *held;
}

static struct rawpmu_held_msr listed(uint32_t cpu, uint32_t address)
{
	struct rawpmu_held_msr held = { .cpu = cpu, .address = address };

	succeeds(rawpmu_msr_list_held(take_match, &held));
	require(held.context, "MSR %#x of CPU %u is not listed", address, cpu);
	return held;
}

static void an_ignored_write_fails_its_batch(void)
{
	struct rawpmu_msr_op ops[] = {
		WRITE_OP(selector_msr(1), COUNT_INSTRUCTIONS), WRITE_OP(MSR_STORES_NOTHING, 0x30),
	};

	begin_allowing(MSR_STORES_NOTHING);
	for (uint32_t flags = 0; flags <= RAWPMU_MSR_KEEP; flags++) {
		refused(on_both_cpus(pmu, ops, 2, flags), EIO);
		expect_cause("CPU 0 ignored bits 0x30 of the write to MSR 0x50000");
		expect_no_change();
	}

	ops[1].flags |= RAWPMU_MSR_OP_NO_READ_BACK;
	succeeds(on_both_cpus(pmu, ops, 2, 0));
	assert_int_equal(listed(1, MSR_STORES_NOTHING).value, 0);
	assert_int_equal(listed(1, MSR_STORES_NOTHING).written, 0x30);
}

static void the_part_that_was_taken_is_undone(void)
{
	uint64_t original = peek_msr(0, MSR_LOAD_LATENCY);

	begin_allowing(MSR_LOAD_LATENCY);
	refused(rawpmu_msr_write(pmu, 0, MSR_LOAD_LATENCY, 0x50123), EIO);
	expect_cause("bits 0x50000 of the write to MSR 0x3f6: it read back as 0x123, not 0x50123");
	assert_int_equal(peek_msr(0, MSR_LOAD_LATENCY), original);
	expect_no_change();
}

static void a_narrow_alias_loses_no_bits(void)
{
	const struct rawpmu_msr_op sign = { counter_msr(2), RAWPMU_MSR_OP_WRITE, 1U << 31,
					    ~(1ULL << 31) };
	const uint32_t cpu = 0;

	begin_allowing(0);
	poke_msr(0, counter_alias(2), 5);
	refused(rawpmu_msr_write(pmu, 0, counter_msr(2), 0x123456789a), EIO);
	expect_cause("takes 32 bits");
	succeeds(rawpmu_msr_batch(pmu, &cpu, 1, &sign, 1, NULL, 0));
	assert_int_equal(listed(0, counter_msr(2)).value, 0xffff80000005);
	succeeds(rawpmu_msr_restore(pmu, 0));
	assert_int_equal(peek_msr(0, counter_alias(2)), 5);
}

static void what_runs_or_clears_may_read_otherwise(void)
{
	const uint64_t in_kernel_too = COUNT_INSTRUCTIONS | 1 << 17;
	const struct rawpmu_msr_op ops[] = {
		WRITE_OP(selector_msr(1), in_kernel_too), WRITE_OP(counter_msr(1), 0),
		WRITE_OP(is_amd() ? 0xc0000301 : 0x38f, 2), WRITE_OP(is_amd() ? 0xc0000302 : 0x390, 2),
		WRITE_OP(counter_msr(1), 7),
	};
	bool has_globals = peek_msr(0, ops[2].address) != UINT64_MAX;
	struct rawpmu_held_msr counter;

	begin_allowing(0);
	succeeds(on_both_cpus(pmu, ops, has_globals ? ARRAY_SIZE(ops) : 2, 0));
	counter = listed(0, counter_msr(1));
	assert_true(counter.value > counter.written);
	assert_false(counter.overwritten);
	succeeds(rawpmu_msr_restore(pmu, 0));
	expect_no_change();
}

/* The module does not know that this is a clock. QEMU keeps the time, whatever is written. */
static void an_unknown_register_may_run_too(void)
{
	begin_allowing(MSR_TSC);
	succeeds(rawpmu_msr_write(pmu, 0, MSR_TSC, peek_msr(0, MSR_TSC)));
	assert_false(listed(0, MSR_TSC).overwritten);
	succeeds(rawpmu_msr_restore(pmu, 0));
}

static void the_list_follows_the_register(void)
{
	struct rawpmu_held_msr held;

	begin_allowing(0);
	succeeds(rawpmu_msr_write(pmu, 1, selector_msr(1), 0xc0));
	assert_false(listed(1, selector_msr(1)).overwritten);
	poke_msr(1, selector_msr(1), 0xc4);
	for (int online = 0; online < 2; online++) {
		set_cpu1_online(online);
		held = listed(1, selector_msr(1));
		assert_int_equal(held.value, 0xc4);
		assert_int_equal(held.written, 0xc0);
		assert_int_equal(held.offline, !online);
	}
	assert_true(held.overwritten);
}

static void an_ignored_restore_fails(void)
{
	const struct rawpmu_msr_op ops[] = {
		WRITE_OP(selector_msr(1), 0xc0), { MSR_MC9_CTL, RAWPMU_MSR_OP_WRITE, 1, ~1ULL },
	};

	begin_allowing(MSR_MC9_CTL);
	for (uint32_t flags = 0; flags <= RAWPMU_MSR_KEEP; flags++) {
		succeeds(on_both_cpus(pmu, ops, 2, flags));
		poke_msr(1, MSR_MC9_CTL, 0);
		refused(rawpmu_msr_restore(pmu, flags), EIO);
		expect_cause("CPU 1 did not take the original 0xffffffffffffffff back into MSR 0x424");
		poke_msr(1, MSR_MC9_CTL, UINT64_MAX);
		expect_no_change();
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest any[] = {
		isolated_test_teardown(an_ignored_write_fails_its_batch, tidy),
		isolated_test_teardown(what_runs_or_clears_may_read_otherwise, tidy),
		isolated_test_teardown(an_unknown_register_may_run_too, tidy),
		isolated_test_teardown(an_ignored_restore_fails, tidy),
		isolated_test_teardown(the_list_follows_the_register, tidy),
	};
	const struct CMUnitTest intel[] = {
		isolated_test_teardown(a_narrow_alias_loses_no_bits, tidy),
	};
	const struct CMUnitTest skylake[] = {
		isolated_test_teardown(the_part_that_was_taken_is_undone, tidy),
	};
	int failed = run_cases(any, argc, argv);

	if (!is_amd())
		failed |= run_cases(intel, argc, argv);
	if (!strcmp(getenv("RAWPMU_VM_CPU") ?: "", "skylake"))
		failed |= run_cases(skylake, argc, argv);
	return failed;
}
