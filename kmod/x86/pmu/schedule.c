// SPDX-License-Identifier: GPL-2.0
/* Giving each count a counter, and each extra value a register. */
#include <linux/bitops.h>
#include <linux/slab.h>

#include "claim/claim.h"
#include "constraints.h"

#define NR_COUNTERS		(RAWPMU_FIRST_FIXED + RAWPMU_NR_FIXED)
#define NOBODY			U8_MAX
#define OFFCORE_REGS		(BIT(RAWPMU_REG_OFFCORE_0) | BIT(RAWPMU_REG_OFFCORE_1))

/* Event 0xfff, which lends a counter's adder to the one before it. */
#define AMD_MERGE_SELECTOR	(0xf000000ffULL | RAWPMU_SELECT_ENABLE)

static_assert(RAWPMU_UNIT_FIXED(0) == BIT_ULL(RAWPMU_FIRST_FIXED));
static_assert(RAWPMU_UNIT_OFFCORE(0) == BIT_ULL(RAWPMU_FIRST_EXTRA + RAWPMU_REG_OFFCORE_0));
static_assert(BIT_ULL(RAWPMU_FIRST_EXTRA + RAWPMU_REG_FRONTEND) == RAWPMU_UNIT_FRONTEND);

/* All by count. A count that is not wanted needs no counter. */
struct matching {
	u32 wanted;
	u32 paired;
	u64 allowed[RAWPMU_MAX_COUNTS];
	u8 counter[RAWPMU_MAX_COUNTS];
};

struct planner {
	struct rawpmu_call *call;
	const struct rawpmu_wishes *wishes;
	u64 avoid;
	struct rawpmu_plan *plans;
	struct rawpmu_demand demands[RAWPMU_MAX_PMUS][RAWPMU_MAX_COUNTS];
	struct matching matching;
};

/* A fixed counter is of no use to most events, so those go first. */
static unsigned int best_counter(u64 counters)
{
	return __ffs64(counters & GENMASK_ULL(63, RAWPMU_FIRST_FIXED) ?: counters);
}

/* Seats @count, moving others along the shortest chain that ends at a free counter. */
static bool seat(struct matching *matching, u8 *occupant, unsigned int count)
{
	u8 queue[RAWPMU_MAX_COUNTS] = { count }, reached_by[NR_COUNTERS];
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
	unsigned int count, seated = 0;
	u8 occupant[NR_COUNTERS];

	memset(occupant, NOBODY, sizeof(occupant));
	memset(matching->counter, NOBODY, sizeof(matching->counter));
	reserve_pairs(matching);
	for (count = 0; count < RAWPMU_MAX_COUNTS; count++) {
		if (matching->wanted & BIT(count))
			seated += seat(matching, occupant, count);
	}
	return seated;
}

static bool has_event_for(const struct rawpmu_wishes *wishes, u8 count, u8 core_type)
{
	unsigned int i;

	for (i = 0; i < wishes->nr_counters; i++) {
		if (wishes->counters[i].count == count && wishes->counters[i].core_type == core_type)
			return true;
	}
	return false;
}

static bool is_meant_for(const struct rawpmu_wishes *wishes, const struct rawpmu_counter *counter,
			 const struct rawpmu_pmu *pmu)
{
	if (!counter->core_type || counter->core_type == pmu->core_type)
		return true;
	/* A caller that knows of only two types, and names both, means every core. */
	return pmu->core_type == RAWPMU_CORE_LOW_POWER && counter->core_type == RAWPMU_CORE_ATOM &&
	       rawpmu_is_architectural(pmu, counter->config) &&
	       has_event_for(wishes, counter->count, RAWPMU_CORE_BIG) &&
	       !has_event_for(wishes, counter->count, RAWPMU_CORE_LOW_POWER);
}

static int collect_demands(struct planner *planner, const struct rawpmu_counter *counter)
{
	bool applies = false;
	unsigned int kind;
	int err;

	for (kind = 0; kind < RAWPMU_MAX_PMUS; kind++) {
		struct rawpmu_demand *demand = &planner->demands[kind][counter->count];
		struct rawpmu_plan *plan = &planner->plans[kind];

		if (!plan->pmu || !is_meant_for(planner->wishes, counter, plan->pmu))
			continue;
		if (demand->selector)
			return rawpmu_refuse(planner->call, -EINVAL,
					     "count %u has two events for one type of core",
					     counter->count);
		err = rawpmu_demand(planner->call, plan->pmu, counter, planner->wishes->unchecked,
				    demand);
		if (err)
			return err;
		plan->counts |= BIT(counter->count);
		if (demand->leaks)
			plan->leaking = counter->config & RAWPMU_SELECT_CODE;
		applies = true;
	}
	return applies;
}

static int collect_all_demands(struct planner *planner)
{
	const struct rawpmu_wishes *wishes = planner->wishes;
	const struct rawpmu_counter *counter, *end = wishes->counters + wishes->nr_counters;
	u32 counted = 0;

	for (counter = wishes->counters; counter < end; counter++) {
		int applies = collect_demands(planner, counter);

		if (applies < 0)
			return applies;
		if (applies)
			counted |= BIT(counter->count);
	}
	for (counter = wishes->counters; counter < end; counter++) {
		if (!(counted & BIT(counter->count)))
			return rawpmu_refuse(planner->call, -ENODEV,
					     "event %#llx is for core type %#x, which none of these CPUs has",
					     counter->config, counter->core_type);
	}
	return 0;
}

/* Events with the same value share its register. */
static bool take_extra(struct rawpmu_plan *plan, struct rawpmu_demand *demand, u8 free)
{
	u8 choices = demand->extras & free & ~plan->extras;
	unsigned int reg;

	for (reg = 0; reg < RAWPMU_NR_EXTRA_REGS; reg++) {
		if (demand->extras & plan->extras & BIT(reg) && plan->extra[reg] == demand->extra)
			choices = BIT(reg);
	}
	if (!choices)
		return false;

	/* Where it can, an event keeps the code that it came with. */
	if (choices == OFFCORE_REGS &&
	    (demand->selector & RAWPMU_SELECT_CODE) == demand->offcore_code[RAWPMU_REG_OFFCORE_1])
		reg = RAWPMU_REG_OFFCORE_1;
	else
		reg = __ffs(choices);
	if (BIT(reg) & OFFCORE_REGS)
		demand->selector = (demand->selector & ~RAWPMU_SELECT_CODE) |
				   demand->offcore_code[reg];
	demand->extras = BIT(reg);
	plan->extras |= BIT(reg);
	plan->extra[reg] = demand->extra;
	return true;
}

static int place_extras(struct planner *planner, unsigned int kind)
{
	u8 free = ~(planner->avoid >> RAWPMU_FIRST_EXTRA);
	unsigned int choices, count;

	/* Those with no choice go first. A demand that is placed has none left. */
	for (choices = 1; choices <= hweight8(OFFCORE_REGS); choices++) {
		for (count = 0; count < planner->wishes->nr_counts; count++) {
			struct rawpmu_demand *demand = &planner->demands[kind][count];

			if (hweight8(demand->extras) != choices ||
			    take_extra(&planner->plans[kind], demand, free))
				continue;
			if (demand->extras & OFFCORE_REGS)
				return rawpmu_refuse(planner->call, -ENOSPC,
						     "no offcore register is left for %#llx: at most 2 values fit at once",
						     demand->extra);
			return rawpmu_refuse(planner->call, -ENOSPC,
					     "the front-end register is not free for %#llx: only 1 value fits at once",
					     demand->extra);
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

static void assign(struct rawpmu_plan *plan, u8 counter, u8 count, u64 selector, u8 extras)
{
	plan->counters |= BIT_ULL(counter);
	plan->assignments[plan->nr++] = (struct rawpmu_assignment){
		.control = counter < RAWPMU_FIRST_FIXED ? selector : fixed_control(selector),
		.counter = counter,
		.count = count,
		.extras = extras,
	};
}

static void write_plan(struct planner *planner, unsigned int kind)
{
	const struct matching *matching = &planner->matching;
	struct rawpmu_plan *plan = &planner->plans[kind];
	unsigned int count;

	for (count = 0; count < planner->wishes->nr_counts; count++) {
		const struct rawpmu_demand *demand = &planner->demands[kind][count];
		u8 counter = matching->counter[count];

		if (counter == NOBODY)
			continue;
		if (demand->paired)
			assign(plan, counter + 1, RAWPMU_NO_COUNT, AMD_MERGE_SELECTOR, 0);
		assign(plan, counter, count, demand->selector, demand->extras);
	}
}

/* Finds one placement that suits all of @kinds. */
static int place_counters(struct planner *planner, unsigned long kinds)
{
	struct matching *matching = &planner->matching;
	unsigned int kind, count, seated;
	bool cautious = false;

	*matching = (struct matching){};
	memset64(matching->allowed, ~planner->avoid, RAWPMU_MAX_COUNTS);
	for_each_set_bit(kind, &kinds, RAWPMU_MAX_PMUS) {
		const struct rawpmu_plan *plan = &planner->plans[kind];

		matching->wanted |= plan->counts;
		cautious |= plan->pmu->unlisted && hweight32(plan->pmu->general) > 4;
		for (count = 0; count < RAWPMU_MAX_COUNTS; count++) {
			const struct rawpmu_demand *demand = &planner->demands[kind][count];

			matching->allowed[count] &= demand->allowed ?:
						    rawpmu_pmu_counters(plan->pmu);
			matching->paired |= demand->paired ? BIT(count) : 0;
		}
	}

	seated = match(matching);
	if (seated < hweight32(matching->wanted))
		return rawpmu_refuse(planner->call, -ENOSPC,
				     "only %u of the %u events fit on the counters at once%s",
				     seated, hweight32(matching->wanted),
				     cautious && !planner->wishes->unchecked ?
				     " (on an unlisted core, most events keep to four unless an event file allows more)" :
				     "");
	for_each_set_bit(kind, &kinds, RAWPMU_MAX_PMUS)
		write_plan(planner, kind);
	return 0;
}

static int make_plans(struct planner *planner)
{
	unsigned long kinds = 0;
	unsigned int kind;
	int err;

	err = collect_all_demands(planner);
	for (kind = 0; !err && kind < RAWPMU_MAX_PMUS; kind++) {
		if (!planner->plans[kind].pmu)
			continue;
		kinds |= BIT(kind);
		err = place_extras(planner, kind);
		if (!err && !planner->wishes->uniform)
			err = place_counters(planner, BIT(kind));
	}
	return !err && planner->wishes->uniform ? place_counters(planner, kinds) : err;
}

int rawpmu_plan(struct rawpmu_call *call, const struct rawpmu_wishes *wishes, u64 avoid,
		struct rawpmu_plan *plans)
{
	struct planner *planner = kzalloc(sizeof(*planner), GFP_KERNEL);
	unsigned int kind;
	int err;

	if (!planner)
		return -ENOMEM;
	planner->call = call;
	planner->wishes = wishes;
	planner->avoid = avoid;
	planner->plans = plans;
	for (kind = 0; kind < RAWPMU_MAX_PMUS; kind++) {
		const struct rawpmu_pmu *pmu = plans[kind].pmu;

		memset(&plans[kind], 0, sizeof(*plans));
		plans[kind].pmu = pmu;
	}

	err = make_plans(planner);
	kfree(planner);
	return err;
}

u64 rawpmu_plan_units(const struct rawpmu_plan *plan)
{
	return plan->counters | (u64)plan->extras << RAWPMU_FIRST_EXTRA;
}

u64 rawpmu_plan_controls(const struct rawpmu_plan *plan)
{
	return (plan->counters && plan->pmu->global_control_msr ? RAWPMU_UNIT_GLOBAL_CONTROL : 0) |
	       (plan->counters >> RAWPMU_FIRST_FIXED ? RAWPMU_UNIT_FIXED_CONTROL : 0);
}

void rawpmu_plan_rdpmc(const struct rawpmu_plan *plans, struct rawpmu_count_config *config)
{
	const struct rawpmu_plan *plan;
	unsigned int i;

	config->rdpmc_mask = ~0ULL;
	for (plan = plans; plan < plans + RAWPMU_MAX_PMUS; plan++) {
		for (i = 0; i < plan->nr; i++) {
			const struct rawpmu_assignment *used = &plan->assignments[i];

			if (used->count == RAWPMU_NO_COUNT)
				continue;
			config->rdpmc[used->count] = rawpmu_pmu_rdpmc_index(used->counter);
			config->rdpmc_mask &= rawpmu_pmu_writable_mask(plan->pmu, used->counter);
		}
	}
}
