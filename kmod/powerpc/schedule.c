// SPDX-License-Identifier: GPL-2.0
/*
 * Giving each event a PMC, and spreading its code over the registers. The codes are perf's
 * raw ones, which IBM's tables use too. No hardware is touched.
 */
#include <linux/bitfield.h>

#include "generic/events.h"
#include "pmu.h"

#define EVENT_SELECT		GENMASK_ULL(7, 0)
#define EVENT_MARKED		BIT_ULL(8)
#define EVENT_RADIX_SCOPE	BIT_ULL(9)
#define EVENT_COMBINE		GENMASK_ULL(11, 10)
#define EVENT_UNIT		GENMASK_ULL(15, 12)
#define EVENT_PMC		GENMASK_ULL(19, 16)	/* from 1; 0 for any */
#define EVENT_CACHE		GENMASK_ULL(21, 20)
#define EVENT_SDAR_MODE		GENMASK_ULL(23, 22)
#define EVENT_SAMPLE_MODE	GENMASK_ULL(25, 24)
#define EVENT_SAMPLE_ELIGIBLE	GENMASK_ULL(28, 26)
#define EVENT_THRESHOLD_SELECT	GENMASK_ULL(31, 29)
#define EVENT_THRESHOLD_CONTROL	GENMASK_ULL(39, 32)
#define EVENT_L2L3		GENMASK_ULL(44, 40)
#define EVENT_SOURCE		GENMASK_ULL(59, 45)
#define EVENT_VALID		GENMASK_ULL(59, 0)

#define EVENT_SAMPLE		(EVENT_SAMPLE_MODE | EVENT_SAMPLE_ELIGIBLE)
#define EVENT_THRESHOLD		(EVENT_THRESHOLD_SELECT | EVENT_THRESHOLD_CONTROL)

/* The values of EVENT_SAMPLE that the manual reserves, a bit for each. */
#define RESERVED_SAMPLES	0xee89aaa8U

#define UNIT_L2L3		6
#define LAST_CACHE_UNIT		9
#define SDAR_ON_CACHE_MISS	2

/* Each PMC has nine bits of MMCR2, from the top down, that freeze it. */
#define FREEZE_SUPERVISOR	BIT_ULL(63)
#define FREEZE_USER		BIT_ULL(62)
#define FREEZE_HYPERVISOR	BIT_ULL(57)
#define FREEZE_BITS		9

/**
 * struct scheduler - a schedule in the making
 * @req: for a refusal
 * @arch: the result
 * @shared: the fields of an event's code that all PMCs share, as the events so far need them
 * @needed: the bits of @shared on which some event depends
 */
struct scheduler {
	struct rawpmu_request *req;
	struct rawpmu_arch_schedule *arch;
	u64 shared;
	u64 needed;
};

/* Cycles and instructions have a code for each PMC. Returns the general one, or 0. */
static u64 common_code(u64 config)
{
	u64 code = config & ~EVENT_PMC;

	if (config == RAWPMU_CODE_PMC5)
		return RAWPMU_CODE_INSTRUCTIONS;
	if (config == RAWPMU_CODE_PMC6)
		return RAWPMU_CODE_CYCLES;
	if (FIELD_GET(EVENT_PMC, config) > RAWPMU_NR_GENERAL)
		return 0;
	return code == RAWPMU_CODE_INSTRUCTIONS || code == RAWPMU_CODE_CYCLES ? code : 0;
}

static unsigned long allowed_pmcs(u64 config)
{
	unsigned int pmc = FIELD_GET(EVENT_PMC, config);

	if (common_code(config) == RAWPMU_CODE_INSTRUCTIONS)
		return RAWPMU_PMCS_GENERAL | BIT(RAWPMU_PMC_INSTRUCTIONS);
	if (common_code(config) == RAWPMU_CODE_CYCLES)
		return RAWPMU_PMCS_GENERAL | BIT(RAWPMU_PMC_CYCLES);
	return (pmc ? BIT(pmc - 1) : ~0UL) & RAWPMU_PMCS_GENERAL;
}

static int check_event(struct rawpmu_request *req, u64 config)
{
	if (!allowed_pmcs(config))
		return rawpmu_refuse(req, -EINVAL, "event %#llx names a PMC that cannot count it",
				     config);
	if (RESERVED_SAMPLES & BIT(FIELD_GET(EVENT_SAMPLE, config)))
		return rawpmu_refuse(req, -EINVAL, "event %#llx has a reserved way of sampling",
				     config);
	return 0;
}

static u64 shared_fields(u64 config)
{
	unsigned int unit = FIELD_GET(EVENT_UNIT, config);
	u64 fields = EVENT_RADIX_SCOPE;

	if (unit == UNIT_L2L3)
		fields |= EVENT_L2L3;
	else if (unit < UNIT_L2L3 || unit > LAST_CACHE_UNIT)
		fields |= EVENT_CACHE;
	if (config & EVENT_MARKED)
		fields |= EVENT_MARKED | EVENT_SAMPLE;
	if (config & EVENT_THRESHOLD)
		fields |= EVENT_THRESHOLD;
	if (config & EVENT_SDAR_MODE)
		fields |= EVENT_SDAR_MODE;
	return fields;
}

static int share_fields(struct scheduler *scheduler, u64 config)
{
	u64 fields = shared_fields(config);
	u64 conflict = (config ^ scheduler->shared) & fields & scheduler->needed;

	if (conflict)
		return rawpmu_refuse(scheduler->req, -ENOSPC,
				     "event %#llx does not fit with the others, which need other values of its bits %#llx",
				     config, conflict);
	scheduler->shared |= config & fields;
	scheduler->needed |= fields;
	return 0;
}

static void encode_shared(struct rawpmu_arch_schedule *arch, u64 shared)
{
	u64 sdar_mode = FIELD_GET(EVENT_SDAR_MODE, shared) ?: SDAR_ON_CACHE_MISS;

	arch->selectors[RAWPMU_MMCR1] |= FIELD_GET(EVENT_CACHE, shared) << 46 |
					 FIELD_GET(EVENT_RADIX_SCOPE, shared) << 45;
	arch->selectors[RAWPMU_MMCR2] |= FIELD_GET(EVENT_L2L3, shared) << 3;
	arch->mmcra = (shared & EVENT_MARKED ? MMCRA_SAMPLE_ENABLE : sdar_mode << 42) |
		      FIELD_GET(EVENT_THRESHOLD_SELECT, shared) << 16 |
		      FIELD_GET(EVENT_THRESHOLD_CONTROL, shared) << 8 |
		      FIELD_GET(EVENT_SAMPLE_ELIGIBLE, shared) << 4 |
		      FIELD_GET(EVENT_SAMPLE_MODE, shared) << 1;
}

/* A kernel that is not the hypervisor itself never counts the hypervisor. */
static u64 freeze_bits(u32 flags)
{
	u64 counting = flags & RAWPMU_COUNTER_USER ? FREEZE_USER : 0;

	if (flags & RAWPMU_COUNTER_KERNEL)
		counting |= cpu_has_feature(CPU_FTR_HVMODE) ? FREEZE_HYPERVISOR : FREEZE_SUPERVISOR;
	return (FREEZE_SUPERVISOR | FREEZE_USER | FREEZE_HYPERVISOR) & ~counting;
}

static int assign(struct scheduler *scheduler, const struct rawpmu_counter *event)
{
	struct rawpmu_arch_schedule *arch = scheduler->arch;
	unsigned long free = allowed_pmcs(event->config) & ~arch->pmcs;
	u64 config = common_code(event->config) ?: event->config;
	unsigned int pmc;

	if (!free)
		return rawpmu_refuse(scheduler->req, -ENOSPC,
				     "the events do not fit on the counters at once: none is left for %#llx",
				     event->config);
	pmc = __ffs(free & RAWPMU_PMCS_FIXED ?: free);
	arch->pmcs |= BIT(pmc);
	arch->counts[pmc] = event->count;
	arch->selectors[RAWPMU_MMCR2] |= freeze_bits(event->flags) >> (FREEZE_BITS * pmc);
	if (pmc >= RAWPMU_NR_GENERAL)
		return 0;

	arch->selectors[RAWPMU_MMCR1] |= FIELD_GET(EVENT_UNIT, config) << (60 - 4 * pmc) |
					 FIELD_GET(EVENT_COMBINE, config) << (38 - 2 * pmc) |
					 FIELD_GET(EVENT_SELECT, config) << (24 - 8 * pmc);
	arch->selectors[RAWPMU_MMCR3] |= FIELD_GET(EVENT_SOURCE, config) << (49 - 15 * pmc);
	return common_code(config) ? 0 : share_fields(scheduler, config);
}

int rawpmu_arch_schedule(struct rawpmu_request *req, const struct rawpmu_events *events, u64 avoid,
			 struct rawpmu_schedule *schedules)
{
	const struct rawpmu_counter *event, *end = events->counters + events->nr_counters;
	struct scheduler scheduler = { .req = req, .arch = &schedules->arch };
	int err = rawpmu_check_plain_events(req, events, EVENT_VALID);
	unsigned int choices;

	for (event = events->counters; !err && event < end; event++)
		err = check_event(req, event->config);
	if (err)
		return err;
	if (avoid & RAWPMU_UNITS_COUNTERS)
		return rawpmu_refuse(req, -ENOSPC, "the counters are not free");

	/* Those with the fewest choices go first. Then no other order would fit more. */
	*schedules = (struct rawpmu_schedule){ .pmu = schedules->pmu, .units = RAWPMU_UNITS_COUNTERS };
	for (choices = 1; choices < RAWPMU_NR_PMCS; choices++) {
		for (event = events->counters; !err && event < end; event++) {
			if (hweight_long(allowed_pmcs(event->config)) == choices)
				err = assign(&scheduler, event);
			schedules->counts |= BIT(event->count);
		}
	}
	encode_shared(&schedules->arch, scheduler.shared);
	return err;
}
