// SPDX-License-Identifier: GPL-2.0
/* Absent registers and reserved bits fault, and the counters' registers work. */
#include <cpuid.h>

#include "chips.h"

#define BIT(n)			(1ULL << (n))
#define BITS(high, low)		((~0ULL >> (63 - (high))) & (~0ULL << (low)))

#define COUNT_USER		(BIT(16) | BIT(22))
#define UNLISTED_FASTEST	0x04ee
#define GLOBAL_CTRL		0x38f
#define AMD_GLOBAL_CTRL		0xc0000301

static bool is(const char *name)
{
	return !strcmp(chip->name, name);
}

static bool is_atom(void)
{
	return is("alderlake E") || is("Skymont") || is("Crestmont");
}

static void expect_absent(uint32_t msr)
{
	uint64_t value;

	require(!try_rdmsr(msr, &value) && !try_wrmsr(msr, 0), "%s has MSR %#x", chip->name, msr);
}

/* Writes each bit singly. A register with no valid bits must be absent. */
static void expect_valid_bits(uint32_t msr, uint64_t expected)
{
	uint64_t old, valid = 0;

	if (!expected) {
		expect_absent(msr);
		return;
	}
	old = rdmsr(msr);
	for (int bit = 0; bit < 64; bit++) {
		if (try_wrmsr(msr, BIT(bit)))
			valid |= BIT(bit);
	}
	wrmsr(msr, old);
	require(valid == expected, "%s: MSR %#x takes bits %#lx, not %#lx", chip->name, msr, valid,
		expected);
}

static void intel_counter_bits(void)
{
	/* Bit 48 enables the metrics register, which goes with fixed counter 3. */
	uint64_t global = chip->general | (uint64_t)chip->fixed << 32 |
			  (chip->fixed & BIT(3) ? BIT(48) : 0);
	uint64_t nibbles = 0;

	for (unsigned int n = 0; n < 10; n++) {
		uint64_t selector = BITS(31, 0) & ~BIT(19);
		bool general = chip->general & BIT(n), fixed = chip->fixed & BIT(n);

		if (is("skylake"))
			selector |= BIT(32) | (n == 2 ? BIT(33) : 0);
		if (is("Lion Cove") || is("Skymont"))
			selector |= BIT(36) | BITS(47, 40);
		expect_valid_bits(0x186 + n, general ? selector : 0);
		expect_valid_bits(0xc1 + n, general ? ~0ULL : 0);
		expect_valid_bits(0x4c1 + n, general ? BITS(47, 0) : 0);
		expect_valid_bits(0x309 + n, fixed ? BITS(47, 0) : 0);
		expect_valid_bits(0x1900 + 4 * n, general && is("future") ? BITS(47, 0) : 0);
		expect_valid_bits(0x1901 + 4 * n, general && is("future") ? selector : 0);
		expect_valid_bits(0x1980 + 4 * n, fixed && is("future") ? BITS(47, 0) : 0);
		nibbles |= fixed ? 0xfULL << 4 * n : 0;
	}
	expect_valid_bits(0x38d, nibbles);
	expect_valid_bits(GLOBAL_CTRL, global);
	expect_valid_bits(0x1d9, BITS(15, 6) | BITS(1, 0));
	require(!try_wrmsr(0x38e, 0) && !try_wrmsr(0x345, 0), "a read-only register is writable");
	expect_absent(0xc0010000);
	expect_absent(0xc0010200);
}

static void intel_extra_bits(void)
{
	static const struct {
		const char *chip;
		uint64_t offcore[2], frontend, prefetchers, prefetchers_at_boot;
	} cores[] = {
		{ "haswell", { 0x3fffff8fff, 0x3fffff8fff }, 0, 0xf },
		{ "skylake", { 0x3fffff9fff, 0x3fffff9fff }, 0x7fff17, 0x80f },
		{ "icelake", { 0x3fffffbfff, 0x3fffffbfff }, 0x7fff17, 0xf },
		{ "sapphirerapids", { 0x3fffffffff, 0x3fffffffff }, 0x7fff1f, 0x2f, 0x20 },
		{ "alderlake P", { 0x3fffffffff, 0x3fffffffff }, 0x7fff1f, 0x2f },
		{ "alderlake E", { 0xc03fffffffff, 0xc03fffffffff }, 0, 0x3f },
		{ "Lion Cove", { 0xfffffffffff, 0xfffffffffff }, 0x7fff1f, 0xef },
		{ "Skymont", { 0x800ff3ffffffffff, 0xff3ffffffffff }, 0, 0x1ff, 0x80 },
		{ "Crestmont", { 0x800ff3ffffffffff, 0xff3ffffffffff }, 0, 0x1ff },
		{ "future", { 0xfffffffffff, 0xfffffffffff }, 0x7fff1f, 0x2f },
	};
	size_t i = 0;

	while (!is(cores[i].chip))
		require(++i < ARRAY_SIZE(cores), "nothing is known of %s", chip->name);
	expect_valid_bits(0x1a6, cores[i].offcore[0]);
	expect_valid_bits(0x1a7, cores[i].offcore[1]);
	expect_valid_bits(0x3f7, cores[i].frontend);
	expect_valid_bits(0x1a4, cores[i].prefetchers);
	expect_equal("the prefetchers at boot", rdmsr(0x1a4), cores[i].prefetchers_at_boot);
	if (is("skylake")) {
		wrmsr(0x3f6, ~0ULL);
		expect_equal("the load latency threshold", rdmsr(0x3f6), 0xffff);
		wrmsr(0x3f6, 0);
	}
}

static void amd_counter_bits(void)
{
	const uint64_t selector = (BITS(35, 0) | BITS(41, 40)) & ~BIT(19) & ~BIT(21);

	for (unsigned int n = 0; n < 7; n++) {
		expect_valid_bits(0xc0010200 + 2 * n, n < 6 ? selector : 0);
		expect_valid_bits(0xc0010201 + 2 * n, n < 6 ? ~0ULL : 0);
	}
	expect_valid_bits(AMD_GLOBAL_CTRL, is("zen4") ? 0x3f : 0);
	expect_valid_bits(0xc0000302, is("zen4") ? ~0ULL : 0);
	expect_valid_bits(0xc0000108, is("zen4") ? 0x2f : 0);
	expect_absent(0x186);
	expect_absent(GLOBAL_CTRL);
}

static void recorder_bits(void)
{
	bool legacy = chip->recorder == FORMAT_4 || chip->recorder == FORMAT_5;
	bool arch = chip->recorder == ARCH_LBR, amd = chip->recorder == AMD_LBR;
	uint64_t address = legacy ? BITS(46, 0) : 0;

	expect_valid_bits(0x1c8, legacy ? BITS(9, 0) : 0);
	expect_valid_bits(0x1c9, legacy ? chip->depth - 1 : 0);
	expect_valid_bits(0x680, address | (chip->recorder == FORMAT_4 ? BIT(63) : 0));
	expect_valid_bits(0x6c0, address);
	expect_valid_bits(0x6d0, chip->depth > 16 ? address : 0);
	expect_valid_bits(0xdc0, chip->recorder == FORMAT_5 ? BITS(63, 61) | BITS(15, 0) : 0);
	expect_valid_bits(0x14ce, arch ? BITS(22, 16) | BITS(3, 0) : 0);
	expect_valid_bits(0x14cf, arch ? 8 | 16 | 32 : 0);
	expect_absent(0x1500 + 32);
	expect_valid_bits(0xc000010e, amd ? BITS(8, 0) : 0);
	expect_valid_bits(0xc000010f, amd ? BIT(6) : 0);
	expect_absent(0xc0010300 + 2 * 16);
}

/* QEMU leaves in it whatever it last worked out. */
static void leaf_0x1c_has_no_edx(void)
{
	unsigned int eax, ebx, ecx, edx = 0;

	if (chip->recorder == ARCH_LBR)
		__cpuid_count(0x1c, 0, eax, ebx, ecx, edx);
	expect_equal("EDX", edx, 0);
}

static void narrow_writes_sign_extend(void)
{
	wrmsr(0xc1, 0x1280000001);
	expect_equal("a counter", rdmsr(0x4c1), 0xffff80000001);
	wrmsr(0xc1, 0);
}

static void legacy_registers_are_aliases(void)
{
	wrmsr(0xc0010003, 0xc0);
	wrmsr(0xc0010007, 1234);
	expect_equal("selector 3", rdmsr(0xc0010206), 0xc0);
	expect_equal("counter 3", rdmsr(0xc0010207), 1234);
	wrmsr(0xc0010003, 0);
}

static bool counts(unsigned int n, uint64_t event, uint64_t global)
{
	uint32_t selector = is("future") ? 0x1901 + 4 * n : 0x186 + n;
	uint32_t counter = is("future") ? 0x1900 + 4 * n : 0x4c1 + n;
	uint64_t old = rdmsr(GLOBAL_CTRL);

	wrmsr(counter, 0);
	wrmsr(GLOBAL_CTRL, global);
	wrmsr(selector, event | COUNT_USER);
	wrmsr(selector, 0);
	wrmsr(GLOBAL_CTRL, old);
	return rdmsr(counter);
}

static uint64_t counters_that_count(uint64_t event)
{
	uint64_t found = 0;

	for (unsigned int n = 0; n < 32; n++) {
		if ((chip->general & BIT(n)) && counts(n, event, chip->general))
			found |= BIT(n);
	}
	return found;
}

static void events_need_their_counters(void)
{
	expect_equal("counting without the global enable", counts(0, 0xc0, 0x2), false);
	expect_equal("the counters of instructions", counters_that_count(0xc0), chip->general);
	if (is("haswell") || is("skylake"))
		expect_equal("the counters of PREC_DIST", counters_that_count(0x1c0), 0x2);
	else if (!is_atom())
		expect_equal("the counters of L1_HIT", counters_that_count(0x1d1), 0xf);
}

static void overflow_sets_status(void)
{
	wrmsr(GLOBAL_CTRL, chip->general);
	wrmsr(0x390, rdmsr(0x38e));
	wrmsr(0x4c2, BITS(47, 28));
	wrmsr(0x187, UNLISTED_FASTEST | COUNT_USER);
	wrmsr(0x187, 0);
	expect_equal("the status after a wrap", rdmsr(0x38e), 0x2);
	require(rdmsr(0x4c2) < BIT(40), "the counter did not wrap");
	wrmsr(0x390, 0x2);
	expect_equal("the status after acknowledging", rdmsr(0x38e), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest intel_cases[] = {
		core_test(intel_counter_bits),
		core_test(intel_extra_bits),
		core_test(recorder_bits),
		core_test(leaf_0x1c_has_no_edx),
		core_test(narrow_writes_sign_extend),
		core_test(events_need_their_counters),
		core_test(overflow_sets_status),
	};
	const struct CMUnitTest amd_cases[] = {
		core_test(amd_counter_bits),
		core_test(recorder_bits),
		core_test(legacy_registers_are_aliases),
	};
	int failed;

	write_text("/proc/sys/kernel/nmi_watchdog", "0");
	failed = is_amd() ? run_cases(amd_cases, argc, argv) : run_cases(intel_cases, argc, argv);
	write_text("/proc/sys/kernel/nmi_watchdog", "1");
	return failed;
}
