// SPDX-License-Identifier: GPL-2.0
/* Giving each count a counter, and each extra value a register. No hardware is touched. */
#include <linux/bitops.h>
#include <linux/slab.h>

#include "constraints.h"

#define NOBODY			U8_MAX
#define OFFCORE_REGS		(BIT(RAWPMU_REG_OFFCORE_0) | BIT(RAWPMU_REG_OFFCORE_1))

/* Event 0xfff, which lends a counter's adder to the one before it. */
#define AMD_MERGE_SELECTOR	(0xf000000ffULL | RAWPMU_SELECT_ENABLE)

/* A bipartite matching of counts to counters. The masks and arrays are all by count. */
struct matching {
	u32 wanted;
	u32 paired;
	u64 allowed[RAWPMU_MAX_COUNTS];
	u8 counter[RAWPMU_MAX_COUNTS];
};

struct scheduler {
	struct rawpmu_request *req;
	const struct rawpmu_events *events;
	u64 avoid;
	struct rawpmu_schedule *schedules;
	struct rawpmu_event_constraints constraints[RAWPMU_MAX_CORE_KINDS][RAWPMU_MAX_COUNTS];
	struct matching matching;
};

/* Prefers a fixed counter, since few other events could use it. */
static unsigned int best_counter(u64 counters)
{
	return __ffs64(counters & GENMASK_ULL(63, RAWPMU_FIRST_FIXED) ?: counters);
}

/* Gives @count a counter, moving others along the shortest chain that ends at a free one. */
static bool match_count(struct matching *matching, u8 *occupant, unsigned int count)
{
	u8 queue[RAWPMU_MAX_COUNTS] = { count }, reached_by[RAWPMU_NR_COUNTERS];
	unsigned int head, tail = 1;
	u64 seen = 0, untried;

	for (head = 0; head < tail; head++) {
		while ((untried = matching->allowed[queue[head]] & ~seen)) {
			u8 counter = best_counter(untried);

			seen |= BIT_ULL(counter);
			reached_by[counter] = queue[head];
			if (occupant[counter] != NOBODY) {
				queue[tail++] = occupant[counter];
				continue;
			}
			while (counter != NOBODY) {
				u8 mover = reached_by[counter];

				occupant[counter] = mover;
				swap(counter, matching->counter[mover]);
			}
			return true;
		}
	}
	return false;
}

/* Cores with pairs have no other constraint, so the lowest free pair will do. */
static void reserve_pairs(struct matching *matching)
{
	const u64 even = 0x55555555;
	unsigned int count;
	u64 reserved = 0;

	for (count = 0; count < RAWPMU_MAX_COUNTS; count++) {
		u64 free = matching->allowed[count] & ~reserved;
		u64 pairs = free & (free >> 1) & even;

		if (!(matching->paired & BIT(count)))
			continue;
		matching->allowed[count] = pairs & -pairs;
		reserved |= 3 * matching->allowed[count];
	}
	for (count = 0; count < RAWPMU_MAX_COUNTS; count++) {
		if (!(matching->paired & BIT(count)))
			matching->allowed[count] &= ~reserved;
	}
}

/* Returns the most counts that can have a counter at once. */
static unsigned int match(struct matching *matching)
{
	unsigned int count, matched = 0;
	u8 occupant[RAWPMU_NR_COUNTERS];

	memset(occupant, NOBODY, sizeof(occupant));
	memset(matching->counter, NOBODY, sizeof(matching->counter));
	reserve_pairs(matching);
	for (count = 0; count < RAWPMU_MAX_COUNTS; count++) {
		if (matching->wanted & BIT(count))
			matched += match_count(matching, occupant, count);
	}
	return matched;
}

static bool has_event_for(const struct rawpmu_events *events, u8 count, u8 core_type)
{
	unsigned int i;

	for (i = 0; i < events->nr_counters; i++) {
		if (events->counters[i].count == count &&
		    events->counters[i].core_type == core_type)
			return true;
	}
	return false;
}

static bool is_meant_for(const struct rawpmu_events *events, const struct rawpmu_counter *counter,
			 const struct rawpmu_pmu *pmu)
{
	if (!counter->core_type || counter->core_type == pmu->core_type)
		return true;
	/* A caller that knows of only two types, and names both, means every core. */
	return pmu->core_type == RAWPMU_CORE_LOW_POWER && counter->core_type == RAWPMU_CORE_ATOM &&
	       rawpmu_is_architectural(pmu, counter->config) &&
	       has_event_for(events, counter->count, RAWPMU_CORE_BIG) &&
	       !has_event_for(events, counter->count, RAWPMU_CORE_LOW_POWER);
}

static int collect_constraints(struct scheduler *scheduler, const struct rawpmu_counter *counter)
{
	bool applies = false;
	unsigned int kind;
	int err;

	for (kind = 0; kind < RAWPMU_MAX_CORE_KINDS; kind++) {
		struct rawpmu_event_constraints *event =
			&scheduler->constraints[kind][counter->count];
		struct rawpmu_schedule *schedule = &scheduler->schedules[kind];

		if (!schedule->pmu || !is_meant_for(scheduler->events, counter, schedule->pmu))
			continue;
		if (event->selector)
			return rawpmu_refuse(scheduler->req, -EINVAL,
					     "count %u has two events for one type of core",
					     counter->count);
		err = rawpmu_constrain_event(scheduler->req, schedule->pmu, counter,
					     scheduler->events->unchecked, event);
		if (err)
			return err;
		schedule->counts |= BIT(counter->count);
		if (event->metric) {
			schedule->arch.metric_counts |= BIT(counter->count);
			schedule->arch.metrics[event->metric - 1] |= BIT(counter->count);
		}
		if (event->smt_miscounts)
			schedule->smt_event = counter->config & RAWPMU_SELECT_CODE;
		applies = true;
	}
	return applies;
}

static int collect_all_constraints(struct scheduler *scheduler)
{
	const struct rawpmu_events *events = scheduler->events;
	const struct rawpmu_counter *counter, *end = events->counters + events->nr_counters;
	u32 counted = 0;

	for (counter = events->counters; counter < end; counter++) {
		int applies = collect_constraints(scheduler, counter);

		if (applies < 0)
			return applies;
		if (applies)
			counted |= BIT(counter->count);
	}
	for (counter = events->counters; counter < end; counter++) {
		if (!(counted & BIT(counter->count)))
			return rawpmu_refuse(scheduler->req, -ENODEV,
					     "event %#llx is for core type %#x, which none of these CPUs has",
					     counter->config, counter->core_type);
	}
	return 0;
}

/* Events with the same value share its register. */
static bool take_extra(struct rawpmu_schedule *schedule, struct rawpmu_event_constraints *event,
		       u8 free)
{
	u8 choices = event->extras & free & ~schedule->arch.extras;
	unsigned int reg;

	for (reg = 0; reg < RAWPMU_NR_EXTRA_REGS; reg++) {
		if (event->extras & schedule->arch.extras & BIT(reg) &&
		    schedule->arch.extra[reg] == event->extra)
			choices = BIT(reg);
	}
	if (!choices)
		return false;

	/* Where it can, an event keeps the code that it came with. */
	if (choices == OFFCORE_REGS &&
	    (event->selector & RAWPMU_SELECT_CODE) == event->offcore_code[RAWPMU_REG_OFFCORE_1])
		reg = RAWPMU_REG_OFFCORE_1;
	else
		reg = __ffs(choices);
	if (BIT(reg) & OFFCORE_REGS)
		event->selector = (event->selector & ~RAWPMU_SELECT_CODE) |
				   event->offcore_code[reg];
	event->extras = BIT(reg);
	schedule->units |= RAWPMU_UNIT_EXTRA(reg);
	schedule->arch.extras |= BIT(reg);
	schedule->arch.extra[reg] = event->extra;
	return true;
}

static int assign_extras(struct scheduler *scheduler, unsigned int kind)
{
	u8 free = ~(scheduler->avoid >> RAWPMU_FIRST_EXTRA);
	unsigned int choices, count;

	/* Those with no choice go first. Once it has a register, it has no choice left. */
	for (choices = 1; choices <= hweight8(OFFCORE_REGS); choices++) {
		for (count = 0; count < scheduler->events->nr_counts; count++) {
			struct rawpmu_event_constraints *event =
				&scheduler->constraints[kind][count];

			if (hweight8(event->extras) != choices ||
			    take_extra(&scheduler->schedules[kind], event, free))
				continue;
			if (event->extras & OFFCORE_REGS)
				return rawpmu_refuse(scheduler->req, -ENOSPC,
						     "no offcore register is left for %#llx: at most 2 values fit at once",
						     event->extra);
			return rawpmu_refuse(scheduler->req, -ENOSPC,
					     "the front-end register is not free for %#llx: only 1 value fits at once",
					     event->extra);
		}
	}
	return 0;
}

static u64 fixed_control(u64 selector)
{
	return (selector & RAWPMU_SELECT_KERNEL ? RAWPMU_FIXED_KERNEL : 0) |
	       (selector & RAWPMU_SELECT_USER ? RAWPMU_FIXED_USER : 0) |
	       (selector & RAWPMU_SELECT_ANY_THREAD ? RAWPMU_FIXED_ANY_THREAD : 0);
}

static void assign(struct rawpmu_schedule *schedule, u8 counter, u8 count, u64 selector, u8 extras)
{
	schedule->units |= RAWPMU_UNIT_COUNTER(counter);
	if (schedule->pmu->global_control_msr)
		schedule->controls |= RAWPMU_UNITS_GLOBAL;
	if (counter >= RAWPMU_FIRST_FIXED)
		schedule->controls |= RAWPMU_UNIT_FIXED_CONTROL;
	schedule->arch.assignments[schedule->arch.nr++] = (struct rawpmu_assignment){
		.control = counter < RAWPMU_FIRST_FIXED ? selector : fixed_control(selector),
		.counter = counter,
		.count = count,
		.extras = extras,
	};
}

/*
 * The metrics register needs the slots counter, in the mode of all its counts. A count of
 * slots in that mode shares the counter. Without one, it is programmed and adds to no count.
 */
static int reserve_slots(struct scheduler *scheduler, unsigned int kind)
{
	const struct rawpmu_event_constraints *events = scheduler->constraints[kind];
	struct rawpmu_schedule *schedule = &scheduler->schedules[kind];
	u64 selector = events[__ffs(schedule->arch.metric_counts)].selector;
	const u64 slots = RAWPMU_UNIT_COUNTER(RAWPMU_SLOTS_COUNTER);
	struct matching *matching = &scheduler->matching;
	bool shared = false;
	unsigned int count;

	if (scheduler->events->uniform)
		return rawpmu_refuse(scheduler->req, -EINVAL,
				     "RDPMC cannot read a top-down metric as a count");
	if (scheduler->avoid & slots)
		return rawpmu_refuse(scheduler->req, -ENOSPC,
				     "the top-down metrics need fixed counter 3, which is not free");
	for (count = 0; count < scheduler->events->nr_counts; count++) {
		bool same_mode = fixed_control(events[count].selector) == fixed_control(selector);

		if (events[count].metric && !same_mode)
			return rawpmu_refuse(scheduler->req, -ENOSPC,
					     "the top-down metrics register counts in only one choice of modes at once");
		if (!shared && same_mode && events[count].allowed & slots) {
			matching->allowed[count] = slots;
			shared = true;
		} else {
			matching->allowed[count] &= ~slots;
		}
	}
	matching->wanted &= ~schedule->arch.metric_counts;
	if (!shared)
		assign(schedule, RAWPMU_SLOTS_COUNTER, RAWPMU_NO_COUNT, selector, 0);
	return 0;
}

static void write_schedule(struct scheduler *scheduler, unsigned int kind)
{
	const struct matching *matching = &scheduler->matching;
	struct rawpmu_schedule *schedule = &scheduler->schedules[kind];
	unsigned int count;

	for (count = 0; count < scheduler->events->nr_counts; count++) {
		const struct rawpmu_event_constraints *event = &scheduler->constraints[kind][count];
		u8 counter = matching->counter[count];

		if (counter == NOBODY)
			continue;
		if (event->paired)
			assign(schedule, counter + 1, RAWPMU_NO_COUNT, AMD_MERGE_SELECTOR, 0);
		assign(schedule, counter, count, event->selector, event->extras);
	}
}

/* Finds one assignment that suits all of @kinds. */
static int assign_counters(struct scheduler *scheduler, unsigned long kinds)
{
	struct matching *matching = &scheduler->matching;
	unsigned int kind, count, matched;
	bool cautious = false;
	int err;

	*matching = (struct matching){};
	memset64(matching->allowed, ~scheduler->avoid, RAWPMU_MAX_COUNTS);
	for_each_set_bit(kind, &kinds, RAWPMU_MAX_CORE_KINDS) {
		const struct rawpmu_schedule *schedule = &scheduler->schedules[kind];

		matching->wanted |= schedule->counts;
		cautious |= schedule->pmu->unlisted && hweight32(schedule->pmu->general) > 4;
		for (count = 0; count < RAWPMU_MAX_COUNTS; count++) {
			const struct rawpmu_event_constraints *event =
				&scheduler->constraints[kind][count];

			matching->allowed[count] &= event->allowed ?:
						    rawpmu_pmu_counters(schedule->pmu);
			matching->paired |= event->paired ? BIT(count) : 0;
		}
		err = schedule->arch.metric_counts ? reserve_slots(scheduler, kind) : 0;
		if (err)
			return err;
	}

	matched = match(matching);
	if (matched < hweight32(matching->wanted))
		return rawpmu_refuse(scheduler->req, -ENOSPC,
				     "only %u of the %u events fit on the counters at once%s",
				     matched, hweight32(matching->wanted),
				     cautious && !scheduler->events->unchecked ?
				     " (on an unlisted core, most events keep to four unless an event file allows more)" :
				     "");
	for_each_set_bit(kind, &kinds, RAWPMU_MAX_CORE_KINDS)
		write_schedule(scheduler, kind);
	return 0;
}

static int make_schedules(struct scheduler *scheduler)
{
	unsigned long kinds = 0;
	unsigned int kind;
	int err;

	err = collect_all_constraints(scheduler);
	for (kind = 0; !err && kind < RAWPMU_MAX_CORE_KINDS; kind++) {
		if (!scheduler->schedules[kind].pmu)
			continue;
		kinds |= BIT(kind);
		err = assign_extras(scheduler, kind);
		if (!err && !scheduler->events->uniform)
			err = assign_counters(scheduler, BIT(kind));
	}
	return !err && scheduler->events->uniform ? assign_counters(scheduler, kinds) : err;
}

int rawpmu_arch_schedule(struct rawpmu_request *req, const struct rawpmu_events *events, u64 avoid,
			 struct rawpmu_schedule *schedules)
{
	struct scheduler *scheduler = kzalloc(sizeof(*scheduler), GFP_KERNEL);
	unsigned int kind;
	int err;

	if (!scheduler)
		return -ENOMEM;
	scheduler->req = req;
	scheduler->events = events;
	scheduler->avoid = avoid;
	scheduler->schedules = schedules;
	for (kind = 0; kind < RAWPMU_MAX_CORE_KINDS; kind++) {
		const struct rawpmu_pmu *pmu = schedules[kind].pmu;

		memset(&schedules[kind], 0, sizeof(*schedules));
		schedules[kind].pmu = pmu;
	}

	err = make_schedules(scheduler);
	kfree(scheduler);
	return err;
}

void rawpmu_arch_schedule_rdpmc(const struct rawpmu_schedule *schedules,
				struct rawpmu_count_config *config)
{
	const struct rawpmu_schedule *schedule;
	unsigned int i;

	config->rdpmc_mask = ~0ULL;
	for (schedule = schedules; schedule < schedules + RAWPMU_MAX_CORE_KINDS; schedule++) {
		for (i = 0; i < schedule->arch.nr; i++) {
			const struct rawpmu_assignment *used = &schedule->arch.assignments[i];

			if (used->count == RAWPMU_NO_COUNT)
				continue;
			config->rdpmc[used->count] = rawpmu_pmu_rdpmc_index(used->counter);
			config->rdpmc_mask &=
				rawpmu_pmu_writable_mask(schedule->pmu, used->counter);
		}
	}
}
