// SPDX-License-Identifier: GPL-2.0
/* Events whose counts follow from the code alone. */
#include <stdio.h>
#include <unistd.h>

#include "array-size.h"
#include "selftest/meter.h"
#include "selftest/programs.h"

#define ROUNDS		10000
#define INSTRUCTIONS	(ROUNDS * LOOP_INSTRUCTIONS)
#define FLIPS		10000
#define SWITCHES	4
#define SYSCALLS	1000
/* In instructions: more than a syscall takes in user mode, and less than in the kernel. */
#define CALL_COST	40

/* In percent. Chips count an instruction or a branch too many at each interrupt. */
#define TOLERANCE	1
/* A fixed counter and its twin, a general one with the same event, may round differently. */
#define TWIN_TOLERANCE	10
#define TWIN_SLACK	1000

#define AMD_CORE_COUNTERS	6
#define INTEL_OLD_COUNTERS	10

#define NO_BIT	32

/* The lowest bit of the mask from this one on, or NO_BIT. */
static unsigned int next_bit(uint32_t mask, unsigned int bit)
{
	while (bit < NO_BIT && !(mask & 1U << bit))
		bit++;
	return bit;
}

#define for_each_bit(bit, mask) \
	for ((bit) = next_bit(mask, 0); (bit) < NO_BIT; (bit) = next_bit(mask, (bit) + 1))

/* The module leaves out counters whose registers fault. */
static void check_presence(const struct check_env *env)
{
	unsigned int version = env->perfmon.eax & 0xff;
	unsigned int reported = version ? env->perfmon.eax >> 8 & 0xff : 0;

	if (read_cpuid(CPUID_AMD_FEATURES).ecx & CPUID_AMD_FEATURES_ECX_PERFCTR)
		reported = version & 1 ? env->perfmon.ebx & 0xf : AMD_CORE_COUNTERS;
	else if (version < 6 && reported > INTEL_OLD_COUNTERS)
		reported = INTEL_OLD_COUNTERS;
	if (!reported && !env->core->info.general)
		conclude(NOT_APPLICABLE, "CPUID shows none");
	expect_between("general counters", __builtin_popcount(env->core->info.general),
		       reported, INT64_MAX);
}

static void check_instructions(const struct check_env *env)
{
	const struct rawpmu_core_info *info = &env->core->info;
	struct meter meter = { .env = env };
	const int64_t *count = meter.counts;
	unsigned int n;
	char name[32];

	for_each_bit(n, info->general)
		meter_add(&meter, env->instructions)->general = 1U << n;
	if (info->fixed & 1)
		meter_add(&meter, env->instructions)->fixed = 1;
	meter_start(&meter);
	meter_rounds(&meter, known_loop, ROUNDS);

	for_each_bit(n, info->general) {
		snprintf(name, sizeof(name), "pmc%u", n);
		expect_about(name, *count++, INSTRUCTIONS, TOLERANCE);
	}
	if (info->fixed & 1)
		expect_about("fixed0", *count, INSTRUCTIONS, TOLERANCE);
}

/* The architectural event that counts the same on a general counter, or 0. */
static uint64_t twin_of(const struct rawpmu_core_info *info, unsigned int fixed)
{
	for (unsigned int i = 0; i < info->nr_events; i++) {
		if (info->events[i].present && info->events[i].fixed & 1U << fixed)
			return info->events[i].config;
	}
	return 0;
}

static void check_one_fixed(const struct check_env *env, unsigned int n)
{
	uint64_t twin = twin_of(&env->core->info, n);
	struct meter meter = { .env = env };
	int64_t slack;
	char name[32];

	/* Event 0 with unit mask N + 1 names fixed counter N. */
	meter_add(&meter, (uint64_t)(n + 1) << 8)->fixed = 1U << n;
	if (twin)
		meter_add(&meter, twin)->general = RAWPMU_EVENT_ANY_COUNTER;
	meter_start(&meter);
	meter_once(&meter, known_loop, ROUNDS);

	snprintf(name, sizeof(name), "fixed%u", n);
	slack = meter.counts[1] * TWIN_TOLERANCE / 100 + TWIN_SLACK;
	if (twin)
		expect_between(name, meter.counts[0], meter.counts[1] - slack,
			       meter.counts[1] + slack);
	else
		expect_between(name, meter.counts[0], 1, INT64_MAX);
	meter_stop(&meter);
}

static void check_fixed(const struct check_env *env)
{
	uint32_t later = env->core->info.fixed & ~1U;
	unsigned int n;

	if (!later)
		conclude(NOT_APPLICABLE, "this core has none");
	for_each_bit(n, later)
		check_one_fixed(env, n);
}

static void loop_and_call(unsigned long rounds)
{
	known_loop(rounds);
	for (int i = 0; i < SYSCALLS; i++)
		getppid();
}

/* Both modes do much work, so a mode that is counted twice shows in the sum. */
static void check_modes(const struct check_env *env)
{
	struct meter meter = { .env = env };

	meter_add(&meter, env->instructions);
	meter_add(&meter, env->instructions)->flags = RAWPMU_COUNTER_KERNEL;
	meter_add(&meter, env->instructions)->flags |= RAWPMU_COUNTER_KERNEL;
	must_unless_locked_down(rawpmu_count_threads(open_context(), &meter.set, RAWPMU_COUNT_TRY));
	meter_start(&meter);
	meter_once(&meter, loop_and_call, ROUNDS);

	expect_between("user", meter.counts[0], INSTRUCTIONS, INSTRUCTIONS + SYSCALLS * CALL_COST);
	expect_between("kernel", meter.counts[1], SYSCALLS * CALL_COST, INT64_MAX);
	expect_about("both", meter.counts[2], meter.counts[0] + meter.counts[1], TOLERANCE);
}

#define MAX_SPELLINGS	3

static const struct branch_kind {
	const char *label;
	unsigned int per_round;
	const char *names[MAX_SPELLINGS];
} branch_kinds[] = {
	{ "all", LOOP_TAKEN + LOOP_COND_NOT_TAKEN, { "branches" } },
	{ "taken", LOOP_TAKEN, { "br_inst_retired.near_taken", "taken-branches" } },
	{ "conditional", LOOP_COND_TAKEN + LOOP_COND_NOT_TAKEN,
	  { "br_inst_retired.cond", "br_inst_retired.conditional", "ex_ret_cond" } },
	{ "conditional taken", LOOP_COND_TAKEN, { "br_inst_retired.cond_taken" } },
	{ "not taken", LOOP_COND_NOT_TAKEN,
	  { "br_inst_retired.cond_ntaken", "br_inst_retired.not_taken" } },
	{ "calls", LOOP_CALLS, { "br_inst_retired.near_call" } },
	{ "returns", LOOP_RETURNS, { "br_inst_retired.near_return", "ex_ret_near_ret" } },
};

static bool add_kind(struct meter *meter, const struct branch_kind *kind)
{
	for (int i = 0; i < MAX_SPELLINGS && kind->names[i]; i++) {
		if (meter_add_named(meter, kind->names[i]))
			return true;
	}
	return false;
}

static void check_branch_kinds(const struct check_env *env)
{
	const struct branch_kind *next = branch_kinds, *end = next + ARRAY_SIZE(branch_kinds);
	unsigned int room = __builtin_popcount(env->core->info.general);
	bool any = false;

	while (next < end) {
		const struct branch_kind *added[RAWPMU_MAX_COUNTS];
		struct meter meter = { .env = env };
		unsigned int count = 0;

		for (; next < end && count < room; next++) {
			if (add_kind(&meter, next))
				added[count++] = next;
		}
		if (!count)
			break;
		any = true;
		meter_start(&meter);
		meter_rounds(&meter, known_loop, ROUNDS);
		for (unsigned int i = 0; i < count; i++)
			expect_about(added[i]->label, meter.counts[i], ROUNDS * added[i]->per_round,
				     TOLERANCE);
		meter_stop(&meter);
	}
	if (!any)
		conclude(NOT_VERIFIED, "no branch event of this core has a name");
}

/* Another CPU, and then the check's own. With only one CPU, both are that. */
static struct cpu_mask cpus_in_turn[2];

static void loop_and_switch(unsigned long rounds)
{
	for (int i = 0; i < SWITCHES; i++) {
		known_loop(rounds);
		usleep(100);
		run_on(&cpus_in_turn[i % 2]);
	}
}

static void count_across_switches(struct meter *meter)
{
	const struct core_type *core = meter->env->core;

	cpus_in_turn[0] = only_cpu(core->other_cpu < 0 ? core->first_cpu : core->other_cpu);
	cpus_in_turn[1] = only_cpu(core->first_cpu);
	meter_add(meter, meter->env->instructions)->core_type = 0;
	meter_add(meter, meter->env->instructions)->general = RAWPMU_EVENT_ANY_COUNTER;
	meter->set.counters[1].core_type = 0;
	meter_start(meter);
	meter_rounds(meter, loop_and_switch, ROUNDS / SWITCHES);
	expect_about("instructions", meter->counts[0], INSTRUCTIONS, TOLERANCE);
	expect_about("on a second counter", meter->counts[1], INSTRUCTIONS, TOLERANCE);
}

static void check_switches(const struct check_env *env)
{
	count_across_switches(&(struct meter){ .env = env });
}

/* Unlike the module's totals, these are right only if it can write a counter's value back. */
static void check_rdpmc(const struct check_env *env)
{
	count_across_switches(&(struct meter){ .env = env, .uses_rdpmc = true });
}

static void check_mispredicts(const struct check_env *env)
{
	struct meter meter = { .env = env };

	if (!meter_add_named(&meter, "branch-misses"))
		conclude(NOT_APPLICABLE, "this core has no such event");
	meter_start(&meter);
	meter_least(&meter, flip_coins, FLIPS);
	expect_between("in 100 coin flips", meter.counts[0] * 100 / FLIPS, 35, 75);
}

const struct check predictor_checks[] = {
	{ "mispredicts", NEEDS_COUNTERS | NEEDS_SILICON, check_mispredicts },
	{}
};

const struct check counter_checks[] = {
	{ "counters", NEEDS_X86, check_presence },
	{ "instructions", NEEDS_COUNTERS, check_instructions },
	{ "fixed-counters", NEEDS_X86 | NEEDS_COUNTERS, check_fixed },
	{ "modes", NEEDS_COUNTERS, check_modes },
	{ "branch-kinds", NEEDS_COUNTERS, check_branch_kinds },
	{ "count-switches", NEEDS_COUNTERS, check_switches },
	{ "rdpmc", NEEDS_COUNTERS, check_rdpmc },
	{}
};
