// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "counting.h"

#define BOTH(...)	{ { __VA_ARGS__ }, { __VA_ARGS__ } }
#define OLD_OFFCORE	{ 0x1b7, 0x1bb }
#define COVE_OFFCORE	{ 0x12a, 0x12b }
#define ATOM_OFFCORE	{ 0x1b7, 0x2b7 }
#define SKYLAKE(fixed)	BOTH(0, 0xf, fixed, 0x20c4, OLD_OFFCORE, 0x1c6, 0x7f, 0x7f)
#define ZEN(general)	BOTH(0, general, 0, 0xc4, {}, 0, 0x1f, 0x1f)

static const struct counter_facts machines[] = {
	{ "haswell", 3, BOTH(0, 0xf, 0x7, 0x20c4, OLD_OFFCORE, 0, 0x7f, 0x7f) },
	{ "skylake", 4, SKYLAKE(0x7) },
	{ "skylake", 1, SKYLAKE(0) },
	{ "skylake", 2, SKYLAKE(0x7) },
	{ "icelake", 5, BOTH(0, 0xff, 0xf, 0x20c4, OLD_OFFCORE, 0x1c6, 0xff, 0xff) },
	{ "sapphirerapids", 5, BOTH(0, 0xff, 0xf, 0x20c4, COVE_OFFCORE, 0x1c6, 0xff, 0xff) },
	{ "alderlake", 5, {
		{ 0x40, 0xff, 0xf, 0x20c4, COVE_OFFCORE, 0x1c6, 0x7f, 0x7f },
		{ 0x20, 0x3f, 0x7, 0xc0c4, ATOM_OFFCORE, 0, 0x7f, 0x7f },
	} },
	{ "arrowlake-h", 5, {
		{ 0x40, 0x3ff, 0xf, 0x20c4, COVE_OFFCORE, 0x3c6, 0x1fff, 0x1dff },
		{ 0x20, 0xff, 0x77, 0xc0c4, ATOM_OFFCORE, 0, 0x1fff, 0x1f7f },
		{ 0x21, 0xff, 0x7, 0xc0c4, ATOM_OFFCORE, 0, 0x1fff, 0x7f },
	} },
	{ "future", 6, BOTH(0, 0x3cf, 0x77, 0x20c4, COVE_OFFCORE, 0x1c6, 0x1fff, 0xeff) },
	{ "zen2", 0, ZEN(0xf) },
	{ "zen2", 1, ZEN(0x3f) },
	{ "zen4", 2, ZEN(0x3f) },
};

/* The perfmon version, which the property pmu-version can make lower than the model's. */
static unsigned int cpuid_version(void)
{
	unsigned int eax = 0, ebx, ecx = 0, edx;

	if (!is_amd())
		return __get_cpuid(0xa, &eax, &ebx, &ecx, &edx) ? eax & 0xff : 0;
	if (__get_cpuid(0x80000022, &eax, &ebx, &ecx, &edx) && eax & 1)
		return 2;
	return __get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && ecx & 1 << 23;
}

const struct counter_facts *counter_facts(void)
{
	const char *model = getenv("RAWPMU_VM_CPU") ?: "none";

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		if (!strcmp(machines[i].model, model) && machines[i].version == cpuid_version())
			return &machines[i];
	}
	fail_at(__FILE__, __LINE__, "nothing is known of the model '%s'", model);
}

int nr_core_kinds(void)
{
	const struct core_facts *cores = counter_facts()->cores;

	return !cores[0].type ? 1 : cores[2].type ? 3 : 2;
}

uint64_t unlisted_event(unsigned int umask)
{
	return (is_amd() ? 1ULL << 32 : 0) | umask << 8 | 0xee;
}

uint64_t cycles_event(void)
{
	return is_amd() ? 0x76 : 0x3c;
}

unsigned int add_general(struct rawpmu_counter_set *set, uint64_t config)
{
	unsigned int count = add_event(set, config, USER);

	set->counters[set->nr_counters - 1].general = UINT32_MAX;
	return count;
}

unsigned int add_taken_branches(struct rawpmu_counter_set *set)
{
	const struct core_facts *cores = counter_facts()->cores;

	for (int cpu = 0; cpu < nr_core_kinds(); cpu++) {
		set->counters[set->nr_counters++] = (struct rawpmu_counter){
			.config = cores[cpu].taken,
			.flags = USER,
			.count = set->nr_counts,
			.core_type = cores[cpu].type,
		};
	}
	return set->nr_counts++;
}

struct rawpmu_counter_set instructions_and_fast(void)
{
	struct rawpmu_counter_set set = {};

	add_event(&set, INSTRUCTIONS, USER);
	add_event(&set, unlisted_event(2), USER);
	return set;
}

void expect_in_step(const struct rawpmu_counts *counts)
{
	assert_true(counts->values[0] > 0);
	assert_int_equal(counts->values[1], counts->values[0] * FAST_RATE);
}

void spin(uint64_t loops)
{
	__asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(loops) : : "cc");
}

uint32_t selector_address(unsigned int counter)
{
	if (is_amd())
		return counter_facts()->version ? 0xc0010200 + 2 * counter : 0xc0010000 + counter;
	return counter_facts()->version >= 6 ? 0x1901 + 4 * counter : 0x186 + counter;
}

uint32_t counter_address(unsigned int counter)
{
	if (is_amd())
		return counter_facts()->version ? 0xc0010201 + 2 * counter : 0xc0010004 + counter;
	return 0xc1 + counter;
}

static uint32_t control_address(unsigned int index)
{
	static const uint32_t shared[] = { 0x38d, 0x38f, 0x1a6, 0x1a7, 0x3f7, 0xc0000301, 0x1d9 };

	if (index < ARRAY_SIZE(shared))
		return shared[index];
	index -= ARRAY_SIZE(shared);
	/* AMD's four legacy selectors are followed by their counters. */
	return selector_address(is_amd() && !counter_facts()->version ? index % 4 : index);
}

void read_counter_controls(struct counter_controls *controls)
{
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		for (int i = 0; i < COUNTER_CONTROLS; i++)
			controls->value[cpu][i] = peek_msr(cpu, control_address(i));
		assert_int_not_equal(peek_msr(cpu, selector_address(0)), UINT64_MAX);
	}
}

bool counter_controls_differ(const struct counter_controls *before)
{
	struct counter_controls now;

	read_counter_controls(&now);
	return memcmp(&now, before, sizeof(now)) != 0;
}

void expect_counter_controls(const struct counter_controls *before)
{
	struct counter_controls now;

	read_counter_controls(&now);
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		for (int i = 0; i < COUNTER_CONTROLS; i++)
			require(now.value[cpu][i] == before->value[cpu][i],
				"MSR %#x of CPU %d is %#lx, and was %#lx", control_address(i), cpu,
				now.value[cpu][i], before->value[cpu][i]);
}
