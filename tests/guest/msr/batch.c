// SPDX-License-Identifier: GPL-2.0
/* Batches, seen through the msr device. All of it holds where perf has no driver, too. */
#include <cpuid.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <x86intrin.h>

#include "pmu-state.h"

#define METER_INSTRUCTIONS	0x1002
#define RESERVED_SELECTOR_BIT	(1ULL << 63)
#define NO_ANY_THREAD		(1 << 15)	/* CPUID 0xA, EDX */
#define TAINT_OUT_OF_SPEC	(1 << 2)

static struct rawpmu *pmu;
static struct pmu_state before;

static void begin(void)
{
	pmu = open_context();
	read_pmu_state(&before);
}

static void expect_no_change(void)
{
	expect_pmu_state(&before);
	assert_int_equal(count_held_msrs(), 0);
	assert_int_equal(claim_state(), 0);
}

static int unload_allowlist(void **state)
{
	struct rawpmu *context = rawpmu_open();
	int result = context ? rawpmu_msr_allow(context, NULL, 0) : -1;

	rawpmu_close(context);
	return result | bring_cpu1_back(state);
}

static void allow(uint32_t address, uint64_t mask)
{
	succeeds(rawpmu_msr_allow(pmu, &(struct rawpmu_msr_rule){ address, 0, mask }, 1));
}

static void values_come_in_order_from_the_right_cpu(void)
{
	const struct rawpmu_msr_op ops[] = {
		READ_OP(0x1b), WRITE_OP(counter_msr(2), 7), WRITE_OP(counter_msr(2), 8),
		READ_OP(counter_alias(2)),
	};
	const uint32_t cpus[] = { 1, 0 };
	uint64_t values[2][4], original = peek_msr(1, counter_msr(2));

	begin();
	/* APIC_BASE marks the boot CPU. */
	assert_int_not_equal(peek_msr(0, 0x1b), peek_msr(1, 0x1b));
	succeeds(rawpmu_msr_batch(pmu, cpus, 2, ops, 4, values[0], 0));
	for (int row = 0; row < 2; row++) {
		assert_int_equal(values[row][0], peek_msr((int)cpus[row], 0x1b));
		assert_int_equal(values[row][2], 7);
		assert_int_equal(values[row][3], 8);
	}
	assert_int_equal(values[0][1], original);
	assert_int_equal(count_held_msrs(), 2);

	succeeds(rawpmu_msr_restore(pmu, 0));
	assert_int_equal(peek_msr(1, counter_msr(2)), original);
	expect_no_change();
}

static void a_raw_counter_counts(void)
{
	const uint32_t global_control = is_amd() ? 0xc0000301 : 0x38f;
	uint64_t count[2];

	begin();
	pin_to_cpu(1);
	succeeds(rawpmu_msr_write(pmu, 1, selector_msr(1), COUNT_INSTRUCTIONS));
	if (peek_msr(1, global_control) != UINT64_MAX)
		succeeds(rawpmu_msr_write(pmu, 1, global_control, 2));
	for (int i = 0; i < 2; i++) {
		uint64_t left = 1000000;

		__asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(left));
		succeeds(rawpmu_msr_read(pmu, 1, counter_msr(1), &count[i]));
	}
	/* Whatever else ran on that CPU counts too. */
	assert_in_range(count[1] - count[0], 2000000, 4000000);
}

/* Intel's old address takes only 32 bits, so it could not take the original back. */
static void a_wide_count_survives_its_narrow_alias(void)
{
	begin();
	poke_msr(0, counter_alias(3), 0x123456789abc);
	succeeds(rawpmu_msr_write(pmu, 0, counter_msr(3), 1));
	rawpmu_close(pmu);
	assert_int_equal(peek_msr(0, counter_alias(3)), 0x123456789abc);
}

static void a_stale_interrupt_bit_is_never_enabled(void)
{
	const uint64_t enable = 1 << 22, stale = (COUNT_INSTRUCTIONS | SELECTOR_INTERRUPT) & ~enable;
	const struct rawpmu_msr_op op = { selector_msr(3), RAWPMU_MSR_OP_WRITE, enable, ~enable };

	begin();
	poke_msr(0, op.address, stale);
	refused(rawpmu_msr_write(pmu, 0, op.address, stale | enable), EACCES);
	succeeds(on_both_cpus(pmu, &op, 1, 0));
	assert_int_equal(peek_msr(0, op.address), COUNT_INSTRUCTIONS);
	rawpmu_close(pmu);
	assert_int_equal(peek_msr(0, op.address), stale);
}

/* Any-thread stands in for perf's leftovers: the models keep it even where CPUID withdraws it. */
static void a_leftover_bit_is_no_obstacle(void)
{
	const uint64_t leftover = is_amd() ? 1ULL << 41 : 1ULL << 21;
	unsigned int eax, ebx, ecx, edx;

	begin();
	poke_msr(0, selector_msr(3), leftover);
	succeeds(rawpmu_msr_write(pmu, 0, selector_msr(3), COUNT_INSTRUCTIONS));
	assert_int_equal(peek_msr(0, selector_msr(3)), COUNT_INSTRUCTIONS);
	if (!is_amd() && __get_cpuid(0xa, &eax, &ebx, &ecx, &edx) && edx & NO_ANY_THREAD)
		refused(rawpmu_msr_write(pmu, 0, selector_msr(3), leftover), EACCES);
	rawpmu_close(pmu);
	assert_int_equal(peek_msr(0, selector_msr(3)), leftover);
}

static void a_long_read_is_right_in_every_place(void)
{
	struct rawpmu_msr_op ops[19];
	uint64_t values[ARRAY_SIZE(ops) + 1];
	const uint32_t cpu = 1;

	begin();
	for (unsigned int n = 0; n < 3; n++)
		succeeds(rawpmu_msr_write(pmu, cpu, counter_alias(n), 0x100000001 * (n + 1)));
	for (uint32_t count = 1; count <= ARRAY_SIZE(ops); count++) {
		struct rawpmu_msr_op *last = &ops[count - 1];

		*last = (struct rawpmu_msr_op)READ_OP(MSR_ABSENT);
		refused(rawpmu_msr_batch(pmu, &cpu, 1, ops, count, values, 0), EIO);
		expect_cause("CPU 1 has no MSR 0x195");
		*last = (struct rawpmu_msr_op){ counter_msr((count - 1) % 3), 0, 0, 1 };
		refused(rawpmu_msr_batch(pmu, &cpu, 1, ops, count, values, 0), EINVAL);

		last->preserve = 0;
		memset(values, 0, sizeof(values));
		succeeds(rawpmu_msr_batch(pmu, &cpu, 1, ops, count, values, 0));
		for (uint32_t i = 0; i <= count; i++)
			assert_int_equal(values[i], i < count ? 0x100000001 * (i % 3 + 1) : 0);
	}
}

static void expect_bad_write(uint32_t address, uint64_t value, int error, const char *cause)
{
	const struct rawpmu_msr_op ops[] = {
		WRITE_OP(selector_msr(1), COUNT_INSTRUCTIONS), WRITE_OP(address, value),
	};

	for (uint32_t flags = 0; flags <= RAWPMU_MSR_KEEP; flags++) {
		refused(on_both_cpus(pmu, ops, 2, flags), error);
		expect_cause(cause);
		expect_no_change();
	}
}

static void one_bad_write_changes_nothing(void)
{
	begin();
	expect_bad_write(MSR_ABSENT, 0, EIO, "CPU 0 has no MSR 0x195");
	expect_bad_write(MSR_SPARE, 0, EACCES, "0x0000020C 0x0000000000000001");
	expect_bad_write(selector_msr(2), SELECTOR_INTERRUPT, EACCES, "interrupts");
	expect_bad_write(selector_msr(2), RESERVED_SELECTOR_BIT, EACCES, "reserved");
	expect_bad_write(0x1d9, peek_msr(0, 0x1d9) | 0xc0, EACCES, "0x000001D9");

	/* Only now does the CPU get to see it. */
	allow(selector_msr(2), RESERVED_SELECTOR_BIT);
	expect_bad_write(selector_msr(2), RESERVED_SELECTOR_BIT, EIO, "rejected");
	assert_true(read_number("/proc/sys/kernel/tainted") & TAINT_OUT_OF_SPEC);

	allow(0, 0);
	refused(rawpmu_msr_write(pmu, 0, selector_msr(2), RESERVED_SELECTOR_BIT), EACCES);
}

/* On a hybrid, only the first CPU has bit 48, which enables PERF_METRICS. No CPU has bit 63. */
static void a_late_failure_undoes_earlier_cpus(void)
{
	const char *model = getenv("RAWPMU_VM_CPU") ?: "";
	bool hybrid = !strcmp(model, "alderlake") || !strcmp(model, "arrowlake-h");
	const struct rawpmu_msr_op ops[] = {
		WRITE_OP(selector_msr(1), 0xc0),
		WRITE_OP(is_amd() ? selector_msr(2) : 0x38f, 1ULL << (hybrid ? 48 : 63)),
	};

	begin();
	allow(ops[1].address, UINT64_MAX);
	succeeds(on_both_cpus(pmu, &(struct rawpmu_msr_op)WRITE_OP(selector_msr(1), 0x3c), 1, 0));
	read_pmu_state(&before);
	refused(on_both_cpus(pmu, ops, 2, 0), EIO);
	expect_cause(hybrid ? "CPU 1 rejected" : "CPU 0 rejected");
	expect_pmu_state(&before);
	assert_int_equal(count_held_msrs(), 2);
}

static void a_missing_cpu_changes_nothing(void)
{
	const struct rawpmu_msr_op op = WRITE_OP(selector_msr(1), COUNT_INSTRUCTIONS);

	set_cpu1_online(false);
	set_cpu1_online(true);
	begin();
	refused(rawpmu_msr_write(pmu, 4711, op.address, op.value), ENXIO);
	expect_cause("there is no CPU 4711");
	set_cpu1_online(false);
	refused(on_both_cpus(pmu, &op, 1, 0), ENXIO);
	expect_cause("CPU 1 is offline");
	set_cpu1_online(true);
	expect_no_change();
}

static void a_loaded_rule_permits_just_its_bits(void)
{
	uint64_t original = peek_msr(0, MSR_SPARE);

	begin();
	allow(MSR_SPARE, 0x3000);
	refused(rawpmu_msr_write(pmu, 0, MSR_SPARE, original ^ 0x5000), EACCES);
	expect_cause("0x0000020C 0x0000000000005000");
	succeeds(rawpmu_msr_write(pmu, 0, MSR_SPARE, original ^ 0x1000));
	assert_int_equal(peek_msr(0, MSR_SPARE), original ^ 0x1000);
	assert_int_equal(claim_state(), 0);

	/* The way back does not depend on the rule. */
	allow(0, 0);
	rawpmu_close(pmu);
	expect_no_change();
}

static void write_spare_bits(uint32_t cpu, uint64_t bits, uint64_t value)
{
	const struct rawpmu_msr_op op = { MSR_SPARE, RAWPMU_MSR_OP_WRITE, value & bits, ~bits };

	succeeds(rawpmu_msr_batch(pmu, &cpu, 1, &op, 1, NULL, 0));
}

static void a_bit_goes_back_to_what_its_first_write_found(void)
{
	uint64_t original = peek_msr(0, MSR_SPARE);

	begin();
	allow(MSR_SPARE, 0x3000);
	write_spare_bits(0, 0x1000, ~original);
	poke_msr(0, MSR_SPARE, original ^ 0x3000);
	write_spare_bits(0, 0x2000, original);
	rawpmu_close(pmu);
	assert_int_equal(peek_msr(0, MSR_SPARE), original ^ 0x2000);
	poke_msr(0, MSR_SPARE, original);
}

static void an_offline_cpu_still_holds_what_it_may_share(void)
{
	struct rawpmu *other = open_context();
	uint64_t original = peek_msr(0, MSR_SPARE);

	begin();
	allow(MSR_SPARE, 0x1000);
	write_spare_bits(1, 0x1000, ~original);
	set_cpu1_online(false);
	refused(rawpmu_msr_write(other, 0, MSR_SPARE, original ^ 0x1000), EBUSY);
	expect_cause("CPU 1");
	rawpmu_close(pmu);
	succeeds(rawpmu_msr_write(other, 0, MSR_SPARE, original ^ 0x1000));
	rawpmu_close(other);
	assert_int_equal(peek_msr(0, MSR_SPARE), original);
}

/* The bits of each rule go into the register, so the list promises nothing that is not there. */
static void the_built_in_rules_fit_the_hardware(void)
{
	begin();
	for (uint32_t cpu = 0; cpu < GUEST_CPUS; cpu++) {
		struct rawpmu_msr_rule *rules;
		int count = rawpmu_msr_allowed(pmu, cpu, &rules);

		assert_in_range(count, 8, RAWPMU_MSR_MAX_HELD);
		for (int i = 0; i < count; i++) {
			struct rawpmu_msr_op op = {
				rules[i].address, RAWPMU_MSR_OP_WRITE, rules[i].mask, ~rules[i].mask
			};

			require(op.address != 0x3f1 && op.address != 0x600, "PEBS or DS is listed");
			succeeds(rawpmu_msr_batch(pmu, &cpu, 1, &op, 1, NULL, 0));
		}
		free(rules);
	}
	rawpmu_close(pmu);
	expect_no_change();
}

static void two_contexts_never_share_a_register(void)
{
	struct rawpmu *other = open_context();
	char holder[64];

	begin();
	snprintf(holder, sizeof(holder), "of process %d (batch)", getpid());
	succeeds(rawpmu_msr_write(other, 0, selector_msr(1), 0));
	refused(rawpmu_msr_write(pmu, 0, selector_msr(1), 0), EBUSY);
	expect_cause("counter 1 of CPU 0 is in use for a raw write");
	expect_cause(holder);
	refused(rawpmu_msr_write(pmu, 0, counter_msr(1), 0), EBUSY);
	refused(rawpmu_msr_write(pmu, 0, counter_alias(1), 0), EBUSY);
	succeeds(rawpmu_msr_write(pmu, 1, selector_msr(1), 0));
	succeeds(rawpmu_msr_write(pmu, 0, selector_msr(2), 0));

	allow(MSR_SPARE, 0x1000);
	succeeds(rawpmu_msr_write(other, 0, MSR_SPARE, peek_msr(0, MSR_SPARE)));
	refused(rawpmu_msr_write(pmu, 0, MSR_SPARE, peek_msr(0, MSR_SPARE)), EBUSY);
	expect_cause(holder);

	/* The CPUs are two cores of one package. */
	refused(rawpmu_msr_write(pmu, 1, MSR_SPARE, peek_msr(1, MSR_SPARE)), EBUSY);
	expect_cause("MSR 0x20c of CPU 0");
	if (!is_amd()) {
		succeeds(rawpmu_msr_write(other, 0, 0x1a4, 1));
		succeeds(rawpmu_msr_write(pmu, 1, 0x1a4, 1));
	}

	rawpmu_close(other);
	succeeds(rawpmu_msr_write(pmu, 0, counter_alias(1), 0));
}

static void tracing_and_raw_lbr_writes_exclude_each_other(void)
{
	const struct rawpmu_msr_op freeze = { 0x1d9, RAWPMU_MSR_OP_WRITE, 0, ~0x800ULL };
	struct rawpmu *tracer = open_context();

	begin();
	if (rawpmu_trace(tracer, NULL)) {
		require(errno == ENODEV && is_amd(), "%s", rawpmu_error());
		refused(on_both_cpus(pmu, &freeze, 1, 0), EACCES);
		return;
	}
	refused(on_both_cpus(pmu, &freeze, 1, 0), EBUSY);
	expect_cause("the branch recorder of CPU 0 is in use for tracing");
	rawpmu_close(tracer);

	succeeds(on_both_cpus(pmu, &freeze, 1, 0));
	tracer = open_context();
	refused(rawpmu_trace(tracer, NULL), EBUSY);
	expect_cause("in use for a raw write");
	rawpmu_close(pmu);
	succeeds(rawpmu_trace(tracer, NULL));
}

static void malformed_requests_change_nothing(void)
{
	const struct rawpmu_msr_op write = WRITE_OP(selector_msr(1), COUNT_INSTRUCTIONS);
	const struct rawpmu_msr_op bad[] = {
		{ 0x1b, 2, 0, 0 }, { 0x1b, 0, 1, 0 }, { 0x1b, 0, 0, 1 },
		{ write.address, RAWPMU_MSR_OP_WRITE, 1, 1 },
		{ write.address, RAWPMU_MSR_OP_WRITE, 0, UINT64_MAX },
	};
	const uint32_t twice[] = { 0, 0 };

	begin();
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		refused(on_both_cpus(pmu, &bad[i], 1, 0), EINVAL);
	refused(on_both_cpus(pmu, &write, 0, 0), EINVAL);
	refused(on_both_cpus(pmu, &write, 1, 2), EINVAL);
	refused(on_both_cpus(pmu, NULL, 1, 0), EFAULT);
	refused(rawpmu_msr_batch(pmu, twice, 2, &write, 1, NULL, 0), EINVAL);
	refused(rawpmu_msr_batch(pmu, twice, 0, &write, 1, NULL, 0), EINVAL);
	refused(rawpmu_msr_batch(pmu, twice, UINT32_MAX, &write, 1, NULL, 0), EINVAL);
	refused(rawpmu_msr_batch(pmu, NULL, 1, &write, 1, NULL, 0), EFAULT);
	refused(rawpmu_msr_batch(pmu, twice, 1, &write, 1, (uint64_t *)8, 0), EFAULT);
	refused(rawpmu_msr_restore(pmu, 2), EINVAL);
	refused(rawpmu_msr_allow(pmu, &(struct rawpmu_msr_rule){ 0x1b, 1, 1 }, 1), EINVAL);
	refused(ioctl(pmu->fd, RAWPMU_IOC_CLAIM, &(struct rawpmu_claim_request){ 16, 2, 0, 0 }),
		EINVAL);
	expect_no_change();
}

/* QEMU takes any write to these unknown registers. */
static void limits_are_kept(void)
{
	static struct rawpmu_msr_rule rules[RAWPMU_MSR_MAX_RULES + 1];
	static struct rawpmu_msr_op ops[RAWPMU_MSR_MAX_OPS + 1];

	begin();
	for (uint32_t i = 0; i < ARRAY_SIZE(rules); i++)
		rules[i] = (struct rawpmu_msr_rule){ 0x50000 + i, 0, 1 };
	for (uint32_t i = 0; i < ARRAY_SIZE(ops); i++)
		ops[i] = (struct rawpmu_msr_op)WRITE_OP(rules[i].address, 0);
	refused(rawpmu_msr_allow(pmu, rules, RAWPMU_MSR_MAX_RULES + 1), EINVAL);
	succeeds(rawpmu_msr_allow(pmu, rules, RAWPMU_MSR_MAX_RULES));
	refused(on_both_cpus(pmu, ops, RAWPMU_MSR_MAX_OPS + 1, 0), EINVAL);
	succeeds(on_both_cpus(pmu, ops, RAWPMU_MSR_MAX_HELD, 0));
	refused(on_both_cpus(pmu, &ops[RAWPMU_MSR_MAX_HELD], 1, 0), ENOSPC);
	assert_int_equal(count_held_msrs(), GUEST_CPUS * RAWPMU_MSR_MAX_HELD);
}

/* The least of several tries leaves interrupts out. */
#define instructions_of(work) ({						\
	uint64_t least = UINT64_MAX;						\
										\
	for (int try = 0; try < 20; try++) {					\
		uint64_t cost = __rdpmc(METER_INSTRUCTIONS);			\
										\
		work;								\
		cost = __rdpmc(METER_INSTRUCTIONS) - cost;			\
		least = cost < least ? cost : least;				\
	}									\
	least; })

/*
 * A batch must not pay a syscall's cost for each read. make bench has the exact share.
 * The debug kernel's checks cost the same for each byte, however it is asked for.
 */
#define CHEAPER_BY	(strcmp(getenv("RAWPMU_VM_KERNEL") ?: "", "debug") ? 10 : 4)

static void a_batch_is_cheaper_than_the_msr_device(void)
{
	struct rawpmu_msr_op ops[64];
	uint64_t values[64], ours, theirs;
	const uint32_t cpu = 0;
	int fd;

	begin();
	fd = open("/dev/cpu/0/msr", O_RDONLY);
	pin_to_cpu(0);
	for (int i = 0; i < 64; i++)
		ops[i] = (struct rawpmu_msr_op)READ_OP(selector_msr(i % 4));
	ours = instructions_of(succeeds(rawpmu_msr_batch(pmu, &cpu, 1, ops, 64, values, 0)));
	theirs = instructions_of(must(pread(fd, values, 8, ops[0].address)));
	printf("64 reads: %lu instructions in a batch, %lu through the msr device\n", ours,
	       64 * theirs);
	require(CHEAPER_BY * ours <= 64 * theirs, "a batch takes %lu, the device %lu", ours,
		64 * theirs);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(values_come_in_order_from_the_right_cpu),
		isolated_test(a_raw_counter_counts),
		isolated_test(a_wide_count_survives_its_narrow_alias),
		isolated_test(a_stale_interrupt_bit_is_never_enabled),
		isolated_test(a_leftover_bit_is_no_obstacle),
		isolated_test(a_long_read_is_right_in_every_place),
		isolated_test_teardown(one_bad_write_changes_nothing, unload_allowlist),
		isolated_test_teardown(a_late_failure_undoes_earlier_cpus, unload_allowlist),
		isolated_test_teardown(a_missing_cpu_changes_nothing, bring_cpu1_back),
		isolated_test_teardown(a_loaded_rule_permits_just_its_bits, unload_allowlist),
		isolated_test_teardown(a_bit_goes_back_to_what_its_first_write_found,
				       unload_allowlist),
		isolated_test_teardown(an_offline_cpu_still_holds_what_it_may_share,
				       unload_allowlist),
		isolated_test(the_built_in_rules_fit_the_hardware),
		isolated_test_teardown(two_contexts_never_share_a_register, unload_allowlist),
		isolated_test(tracing_and_raw_lbr_writes_exclude_each_other),
		isolated_test(malformed_requests_change_nothing),
		isolated_test_teardown(limits_are_kept, unload_allowlist),
		isolated_test(a_batch_is_cheaper_than_the_msr_device),
	};

	return run_cases(cases, argc, argv);
}
