// SPDX-License-Identifier: GPL-2.0
/*
 * What each event counts. Instructions and branches are real; the other
 * events are multiples of the instruction count, all different, so that wrong
 * programming shows. docs/pmu-model.md lists them.
 */
#include "pmu.h"

#define EVERY		PMU_BIT(PMU_INSTRUCTIONS)
#define MISPREDICTS	PMU_BIT(PMU_MISPREDICTS)
#define NOT_TAKEN	PMU_BIT(PMU_COND_NOT_TAKEN)
#define COND_TAKEN	PMU_BIT(PMU_COND_TAKEN)
#define RETURNS		PMU_BIT(PMU_RETURN)
#define FAR		PMU_BIT(PMU_FAR)
#define COND		(NOT_TAKEN | COND_TAKEN)
#define CALLS		(PMU_BIT(PMU_REL_CALL) | PMU_BIT(PMU_IND_CALL))
#define INDIRECT	(PMU_BIT(PMU_IND_JUMP) | PMU_BIT(PMU_IND_CALL))
#define JUMPS		(PMU_BIT(PMU_REL_JUMP) | PMU_BIT(PMU_IND_JUMP))
#define NEAR_TAKEN	(COND_TAKEN | JUMPS | CALLS | RETURNS)
#define BRANCHES	(NEAR_TAKEN | NOT_TAKEN | FAR)

/* Per instruction. */
enum {
	LLC_MISSES = 2,
	LLC_REFERENCES = 3,
	BAD_SPECULATION = 4,
	REFERENCE_CYCLES = PMU_REFERENCE_CYCLES,
	FRONTEND_BOUND = 6,
	LOADS = 7,
	CYCLES = PMU_CYCLES,
	RETIRING = 9,
	PENDING_MISSES = 11,
	ISSUED = RETIRING + BAD_SPECULATION - 1,
	UNDOCUMENTED = 13,
	SLOTS = 32,
	FAST = 1 << 18,
	FASTEST = 1 << 28,
};

/* The slots that are left, on a core that has so many in a cycle. */
#define BACKEND_BOUND(width)	((width) * CYCLES - RETIRING - BAD_SPECULATION - FRONTEND_BOUND)

/* Prime, so that changing any one bit of an extra register changes the rate. */
#define EXTRA_MODULUS	251

#define OLDER_CORES	(HASWELL | SKYLAKE)
#define COVES		(SUNNY_COVE | GOLDEN_COVE | LION_COVE | FUTURE_COVE)
#define BIG_CORES	(OLDER_CORES | COVES)
#define ATOMS		(GRACEMONT | CRESTMONT | SKYMONT)
#define INTEL		(BIG_CORES | ATOMS)

static const struct event {
	unsigned int designs;
	unsigned int code;
	unsigned int umask;		/* the second one in bits 15:8 */
	unsigned int tallies;
	unsigned int weight;
	unsigned int only_counters;	/* 0: any */
	enum pmu_extra extra;		/* gives the weight, if any */
} events[] = {
	{ INTEL, 0x3c, 0x00, EVERY, CYCLES },
	{ INTEL, 0x3c, 0x01, EVERY, REFERENCE_CYCLES },
	{ INTEL, 0xc0, 0x00, EVERY, 1 },
	{ INTEL, 0x2e, 0x4f, EVERY, LLC_REFERENCES },
	{ INTEL, 0x2e, 0x41, EVERY, LLC_MISSES },
	{ INTEL, 0xc4, 0x00, BRANCHES, 1 },
	{ INTEL, 0xc5, 0x00, MISPREDICTS, 1 },
	{ INTEL, 0xee, 0x01, EVERY, UNDOCUMENTED },
	{ INTEL, 0xee, 0x02, EVERY, FAST },
	{ INTEL, 0xee, 0x04, EVERY, FASTEST },

	{ BIG_CORES, 0xc4, 0x02, CALLS, 1 },
	{ BIG_CORES, 0xc4, 0x08, RETURNS, 1 },
	{ BIG_CORES, 0xc4, 0x10, NOT_TAKEN, 1 },
	{ BIG_CORES, 0xc4, 0x20, NEAR_TAKEN, 1 },
	{ BIG_CORES, 0xc4, 0x40, FAR, 1 },
	{ BIG_CORES, 0xd1, 0x01, EVERY, LOADS, 0xf },
	{ LION_COVE, 0xd1, 0x101, EVERY, LOADS, 0xf },
	{ HASWELL | LION_COVE, 0x48, 0x01, EVERY, PENDING_MISSES, 0x4 },
	{ SKYLAKE | SUNNY_COVE | GOLDEN_COVE, 0x48, 0x01, EVERY, PENDING_MISSES, 0xf },
	{ SKYLAKE | (COVES & ~LION_COVE), 0xc6, 0x01, EVERY, .extra = EXTRA_FRONTEND },
	{ LION_COVE, 0xc6, 0x03, EVERY, .extra = EXTRA_FRONTEND },

	{ OLDER_CORES, 0xc0, 0x01, EVERY, 1, 0x2 },
	{ OLDER_CORES, 0xc4, 0x01, COND, 1 },
	{ OLDER_CORES, 0x3c, 0x02, EVERY, REFERENCE_CYCLES },
	{ OLDER_CORES, 0x0e, 0x01, EVERY, ISSUED },
	{ OLDER_CORES, 0x9c, 0x01, EVERY, FRONTEND_BOUND },
	{ OLDER_CORES, 0xc2, 0x02, EVERY, RETIRING },
	{ HASWELL, 0x0d, 0x03, MISPREDICTS, 1 },
	{ SKYLAKE | SUNNY_COVE, 0x0d, 0x01, MISPREDICTS, 1 },
	{ OLDER_CORES, 0xb7, 0x01, EVERY, .extra = EXTRA_OFFCORE_0 },
	{ OLDER_CORES, 0xbb, 0x01, EVERY, .extra = EXTRA_OFFCORE_1 },

	{ COVES & ~LION_COVE, 0xc4, 0x01, COND_TAKEN, 1 },
	{ COVES & ~LION_COVE, 0xc4, 0x11, COND, 1 },
	{ LION_COVE, 0xc4, 0x101, COND_TAKEN, 1 },
	{ LION_COVE, 0xc4, 0x111, COND, 1 },
	{ COVES, 0xc4, 0x80, INDIRECT, 1 },
	{ COVES, 0xa4, 0x01, EVERY, SLOTS },
	{ SUNNY_COVE, 0xb7, 0x01, EVERY, 0, 0xf, EXTRA_OFFCORE_0 },
	{ SUNNY_COVE, 0xbb, 0x01, EVERY, 0, 0xf, EXTRA_OFFCORE_1 },
	{ GOLDEN_COVE | FUTURE_COVE, 0x2a, 0x01, EVERY, 0, 0xf, EXTRA_OFFCORE_0 },
	{ GOLDEN_COVE | FUTURE_COVE, 0x2b, 0x01, EVERY, 0, 0xf, EXTRA_OFFCORE_1 },
	{ LION_COVE, 0x2a, 0x01, EVERY, .extra = EXTRA_OFFCORE_0 },
	{ LION_COVE, 0x2b, 0x01, EVERY, .extra = EXTRA_OFFCORE_1 },
	{ GOLDEN_COVE | LION_COVE, 0xa4, 0x04, EVERY, BAD_SPECULATION, 0x1 },
	{ SUNNY_COVE, 0x0d, 0x10, MISPREDICTS, 2 },
	{ GOLDEN_COVE, 0xad, 0x10, MISPREDICTS, 2 },

	{ FUTURE_COVE | ATOMS, 0x73, 0x00, EVERY, BAD_SPECULATION },
	{ FUTURE_COVE | SKYMONT | LION_COVE, 0x9c, 0x01, EVERY, FRONTEND_BOUND },
	{ FUTURE_COVE | SKYMONT | LION_COVE, 0xc2, 0x02, EVERY, RETIRING },
	{ GRACEMONT | CRESTMONT, 0x71, 0x00, EVERY, FRONTEND_BOUND },
	{ GRACEMONT, 0xc2, 0x00, EVERY, RETIRING },
	{ GRACEMONT, 0x74, 0x00, EVERY, BACKEND_BOUND(5) },
	{ CRESTMONT, 0x74, 0x00, EVERY, BACKEND_BOUND(6) },
	{ SKYMONT, 0xa4, 0x02, EVERY, BACKEND_BOUND(8) },
	{ CRESTMONT, 0x72, 0x00, EVERY, RETIRING },

	{ ATOMS, 0xc4, 0x7e, COND, 1 },
	{ SKYMONT, 0xc4, 0x7f, NOT_TAKEN, 1 },
	{ ATOMS, 0xc4, 0xbf, FAR, 1 },
	{ ATOMS, 0xc4, 0xc0, NEAR_TAKEN, 1 },
	{ ATOMS, 0xc4, 0xeb, INDIRECT, 1 },
	{ ATOMS, 0xc4, 0xf7, RETURNS, 1 },
	{ ATOMS, 0xc4, 0xf9, CALLS, 1 },
	{ ATOMS, 0xc4, 0xfe, COND_TAKEN, 1 },
	{ ATOMS, 0xd0, 0x81, EVERY, LOADS },
	{ ATOMS, 0xb7, 0x01, EVERY, .extra = EXTRA_OFFCORE_0 },
	{ ATOMS, 0xb7, 0x02, EVERY, .extra = EXTRA_OFFCORE_1 },

	{ ZEN, 0x076, 0x00, EVERY, CYCLES },
	{ ZEN, 0x0c0, 0x00, EVERY, 1 },
	{ ZEN, 0x060, 0xff, EVERY, LLC_REFERENCES },
	{ ZEN, 0x064, 0x09, EVERY, LLC_MISSES },
	{ ZEN, 0x029, 0x01, EVERY, LOADS },
	{ ZEN, 0x0c2, 0x00, BRANCHES, 1 },
	{ ZEN, 0x0c3, 0x00, MISPREDICTS, 1 },
	{ ZEN, 0x0c4, 0x00, NEAR_TAKEN | FAR, 1 },
	{ ZEN, 0x0c6, 0x00, FAR, 1 },
	{ ZEN, 0x0c8, 0x00, RETURNS, 1 },
	{ ZEN, 0x0d1, 0x00, COND, 1 },
	{ ZEN, 0x0c1, 0x00, EVERY, RETIRING },
	{ ZEN, 0x0aa, 0x07, EVERY, RETIRING + BAD_SPECULATION },
	{ ZEN, 0x1a0, 0x01, EVERY, FRONTEND_BOUND },
	{ ZEN, 0x1a0, 0x1e, EVERY, BACKEND_BOUND(6) },
	{ ZEN, 0x1ee, 0x01, EVERY, UNDOCUMENTED },
	{ ZEN, 0x1ee, 0x02, EVERY, FAST },
	{ ZEN, 0x1ee, 0x04, EVERY, FASTEST },
};

struct pmu_rate pmu_fixed_rate(unsigned int fixed)
{
	static const unsigned int weights[PMU_MAX_FIXED] = {
		1, CYCLES, REFERENCE_CYCLES, SLOTS,
		BAD_SPECULATION, FRONTEND_BOUND, RETIRING,
	};

	return (struct pmu_rate){ .weight = weights[fixed], .tallies = EVERY };
}

/* The last four are parts of the first four: heavy, mispredicted, fetch latency and memory. */
unsigned int pmu_metric_weight(unsigned int field)
{
	static const unsigned int weights[PMU_MAX_METRICS] = {
		RETIRING, BAD_SPECULATION, FRONTEND_BOUND, BACKEND_BOUND(SLOTS / CYCLES),
		2, 3, 5, 10,
	};

	return weights[field];
}

static const struct event *find_event(const struct pmu_core *core, uint64_t selector)
{
	unsigned int code = selector & 0xff;
	unsigned int umask = (selector >> 8) & 0xff;

	if (core->vendor == PMU_AMD)
		code |= (selector >> 24) & 0xf00;
	else
		umask |= (selector & SELECTOR_UMASK_2) >> 32;
	for (const struct event *event = events; event < events + PMU_ARRAY_SIZE(events); event++) {
		if ((event->designs & core->design) && event->code == code && event->umask == umask)
			return event;
	}
	return NULL;
}

/* Each instruction stands for one cycle, in which the event occurs weight times. */
static struct pmu_rate apply_threshold(struct pmu_rate rate, uint64_t selector)
{
	unsigned int cmask = (selector >> 24) & 0xff;
	bool invert = cmask && (selector & SELECTOR_INVERT);
	bool equal = cmask && (selector & SELECTOR_EQUAL);
	bool reached = rate.weight && (equal ? rate.weight == cmask : rate.weight >= cmask);

	if (!(selector & SELECTOR_EDGE)) {
		if (!cmask)
			return rate;
		return (struct pmu_rate){ 1, reached ? rate.tallies : 0, invert };
	}
	/* A condition that always holds is taken to lapse at each taken branch. */
	if (rate.tallies == EVERY)
		return (struct pmu_rate){ reached != invert, NEAR_TAKEN };
	return (struct pmu_rate){ reached, rate.tallies };
}

struct pmu_rate pmu_general_rate(const struct pmu *pmu, unsigned int counter)
{
	uint64_t selector = pmu->counters[counter].selector;
	const struct event *event = find_event(&pmu->core, selector);
	struct pmu_rate rate = {};

	if (!event || (event->only_counters && !(event->only_counters & PMU_BIT(counter))))
		return rate;
	rate.tallies = event->tallies;
	rate.weight = event->weight;
	rate.leaks = pmu->core.design == HASWELL && event->code >= 0xd0 && event->code <= 0xd3;
	if (event->extra && pmu->extra[event->extra])
		rate.weight = 1 + pmu->extra[event->extra] % EXTRA_MODULUS;
	return apply_threshold(rate, selector);
}
