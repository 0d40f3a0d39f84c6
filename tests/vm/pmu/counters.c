// SPDX-License-Identifier: GPL-2.0
/*
 * Which counters run, and how far they have got.
 */
#include "pmu.h"

#define NEVER	PMU_BIT(62)

bool pmu_has_counter(const struct pmu *pmu, unsigned int counter)
{
	return counter < PMU_MAX_COUNTERS && (pmu->core.counters & PMU_BIT(counter));
}

static struct pmu_thread *thread_of(struct pmu *pmu, bool other)
{
	return &(pmu->sibling ?: pmu)->threads[!pmu->sibling == other];
}

/* A fixed counter's control nibble, as the selector that means the same. */
static uint64_t fixed_selector(const struct pmu *pmu, unsigned int fixed)
{
	uint64_t nibble = pmu->fixed_control >> (4 * fixed);

	return SELECTOR_ENABLE |
	       (nibble & FIXED_KERNEL ? SELECTOR_KERNEL : 0) |
	       (nibble & FIXED_USER ? SELECTOR_USER : 0) |
	       (nibble & FIXED_INTERRUPT ? SELECTOR_INTERRUPT : 0);
}

static void configure_counter(struct pmu *pmu, unsigned int n, uint64_t *enabled)
{
	struct pmu_counter *counter = &pmu->counters[n];
	bool fixed = n >= PMU_FIRST_FIXED;
	uint64_t selector = fixed ? fixed_selector(pmu, n - PMU_FIRST_FIXED) : counter->selector;

	if (!(selector & SELECTOR_ENABLE))
		return;
	*enabled |= PMU_BIT(n);
	counter->rate = fixed ? pmu_fixed_rate(n - PMU_FIRST_FIXED) : pmu_general_rate(pmu, n);
	if (pmu->fault == FAULT_COUNTER_MISCOUNTS)
		counter->rate.weight *= 2;
	if (!counter->rate.weight || (pmu->fault == FAULT_COUNTER_STUCK && n == 1))
		return;

	if (selector & SELECTOR_KERNEL)
		pmu->counting[PMU_KERNEL] |= PMU_BIT(n);
	if (selector & SELECTOR_USER)
		pmu->counting[PMU_USER] |= PMU_BIT(n);
	if (selector & SELECTOR_INTERRUPT)
		pmu->interrupting |= PMU_BIT(n);
}

void pmu_counters_configure(struct pmu *pmu)
{
	uint64_t candidates = pmu->core.counters & pmu->global_control, enabled = 0;

	pmu->counting[PMU_KERNEL] = 0;
	pmu->counting[PMU_USER] = 0;
	pmu->interrupting = 0;
	if (pmu->global_status & STATUS_COUNTERS_FROZEN)
		candidates = 0;
	while (candidates)
		configure_counter(pmu, pmu_take_bit(&candidates), &enabled);
	__atomic_store_n(&thread_of(pmu, false)->enabled, enabled, __ATOMIC_RELAXED);
}

static uint64_t occurrences(const struct pmu_rate *rate, const uint64_t *news)
{
	uint64_t tallies = rate->tallies;
	uint64_t sum = 0;

	while (tallies)
		sum += news[pmu_take_bit(&tallies)];
	return rate->complement ? news[PMU_INSTRUCTIONS] - sum : sum;
}

/* One unit of the weight goes to the other thread's counter, if that is enabled. */
static uint64_t leak(struct pmu *pmu, unsigned int n, uint64_t amount)
{
	struct pmu_thread *other = thread_of(pmu, true);

	if (!(__atomic_load_n(&other->enabled, __ATOMIC_RELAXED) & PMU_BIT(n)))
		return 0;
	__atomic_fetch_add(&other->leaked[n], amount, __ATOMIC_RELAXED);
	return amount;
}

static uint64_t take_leaked(struct pmu *pmu, unsigned int n)
{
	if (pmu->core.design != HASWELL || n >= PMU_MAX_GENERAL)
		return 0;
	return __atomic_exchange_n(&thread_of(pmu, false)->leaked[n], 0, __ATOMIC_RELAXED);
}

/* Adds what happened since the last call. Returns the counters that wrapped. */
uint64_t pmu_counters_settle(struct pmu *pmu)
{
	uint64_t counting = pmu->counting[pmu->mode];
	uint64_t news[PMU_NR_TALLIES];
	uint64_t overflowed = 0;

	for (unsigned int i = 0; i < PMU_NR_TALLIES; i++) {
		news[i] = pmu->tally[i] - pmu->settled[i];
		pmu->settled[i] = pmu->tally[i];
	}
	if (counting & PMU_BIT(PMU_SLOTS))
		pmu_metrics_settle(pmu, news[PMU_INSTRUCTIONS]);
	while (counting) {
		unsigned int n = pmu_take_bit(&counting);
		struct pmu_counter *counter = &pmu->counters[n];
		uint64_t times = occurrences(&counter->rate, news);
		__uint128_t value = (__uint128_t)times * counter->rate.weight + counter->value;

		value += take_leaked(pmu, n);
		if (counter->rate.leaks)
			value -= leak(pmu, n, times);
		if (value > PMU_COUNTER_MASK)
			overflowed |= PMU_BIT(n);
		counter->value = value & PMU_COUNTER_MASK;
	}
	return overflowed;
}

/* The fewest instructions in which an interrupting counter could wrap. */
uint64_t pmu_counters_headroom(const struct pmu *pmu)
{
	uint64_t watched = pmu->counting[pmu->mode] & pmu->interrupting;
	uint64_t fewest = NEVER;

	while (watched) {
		const struct pmu_counter *counter = &pmu->counters[pmu_take_bit(&watched)];
		uint64_t needed = (PMU_COUNTER_MASK - counter->value) / counter->rate.weight + 1;

		if (needed < fewest)
			fewest = needed;
	}
	return fewest;
}
