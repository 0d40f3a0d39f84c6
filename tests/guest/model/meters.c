// SPDX-License-Identifier: GPL-2.0
/* The meters of instructions and MSR accesses, which any program may read with RDPMC on any model. */
#include "chips.h"

#define METER_MSR_READS		0x1000
#define METER_MSR_WRITES	0x1001
#define METER_INSTRUCTIONS	0x1002

#define MSR_TSC		0x10
#define MSR_DEBUGCTL	0x1d9

/* An interrupt can only add to a meter, so the least of a few tries is exact. */
static uint64_t least(uint64_t (*measure)(void))
{
	uint64_t best = UINT64_MAX;

	for (int try = 0; try < 20; try++) {
		uint64_t value = measure();

		best = value < best ? value : best;
	}
	return best;
}

/* From the first RDPMC on: itself, three MOVs, 100 NOPs and one REP. */
static uint64_t instructions(void)
{
	char buffer[50], *at = buffer;
	uint32_t before, after;

	asm volatile("mov %[meter], %%ecx; rdpmc; mov %%eax, %[before];"
		     ".rept 100; nop; .endr;"
		     "mov $50, %%ecx; rep stosb; mov %[meter], %%ecx; rdpmc"
		     : [before] "=&r"(before), "=&a"(after), "+D"(at)
		     : [meter] "i"(METER_INSTRUCTIONS) : "rcx", "rdx", "memory");
	return after - before;
}

static uint64_t over_three_reads_and_two_writes(int meter)
{
	uint64_t before = rdpmc(meter);

	rdmsr(MSR_TSC);
	rdmsr(MSR_DEBUGCTL);
	wrmsr(MSR_DEBUGCTL, rdmsr(MSR_DEBUGCTL));
	wrmsr(MSR_DEBUGCTL, rdmsr(MSR_DEBUGCTL));
	return rdpmc(meter) - before;
}

static uint64_t reads(void)
{
	return over_three_reads_and_two_writes(METER_MSR_READS);
}

static uint64_t writes(void)
{
	return over_three_reads_and_two_writes(METER_MSR_WRITES);
}

static void meters_are_exact(void)
{
	expect_equal("instructions", least(instructions), 105);
	expect_equal("PMU MSR reads", least(reads), 3);
	expect_equal("PMU MSR writes", least(writes), 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { core_test(meters_are_exact) };

	return run_cases(cases, argc, argv);
}
