// SPDX-License-Identifier: GPL-2.0
/* Keeping contexts off each other's registers. */
#include <linux/cred.h>

#include "claim.h"
#include "core/context.h"

static LIST_HEAD(holds);

/* The units of @hold that a newcomer on @cpus can neither own nor, with @to_share, share. */
static u64 units_in_the_way(const struct rawpmu_hold *hold, const struct cpumask *cpus,
			    bool to_share)
{
	if (!cpumask_intersects(hold->cpus, cpus))
		return 0;
	return to_share ? hold->owned : hold->owned | hold->shared;
}

u64 rawpmu_units_taken(const struct cpumask *cpus, bool to_share)
{
	const struct rawpmu_hold *hold;
	u64 taken = 0;

	lockdep_assert_held(&rawpmu_control_lock);
	list_for_each_entry(hold, &holds, node)
		taken |= units_in_the_way(hold, cpus, to_share);
	return taken;
}

static void name_unit(char *name, size_t size, u64 units)
{
	unsigned int bit = __ffs64(units);
	u64 unit = BIT_ULL(bit);

	if (unit < RAWPMU_UNIT_FIXED(0))
		snprintf(name, size, "counter %u", bit);
	else if (unit < RAWPMU_UNIT_OFFCORE(0))
		snprintf(name, size, "fixed counter %u", bit - ilog2(RAWPMU_UNIT_FIXED(0)));
	else if (unit < RAWPMU_UNIT_FRONTEND)
		snprintf(name, size, "offcore register %u", bit - ilog2(RAWPMU_UNIT_OFFCORE(0)));
	else if (unit == RAWPMU_UNIT_FRONTEND)
		strscpy(name, "the front-end register", size);
	else if (unit == RAWPMU_UNIT_FIXED_CONTROL)
		strscpy(name, "the fixed counters' control", size);
	else if (unit == RAWPMU_UNIT_GLOBAL_CONTROL)
		strscpy(name, "the counters' global control", size);
	else
		strscpy(name, "the branch recorder", size);
}

int rawpmu_refuse_held(struct rawpmu_call *call, const char *what, unsigned int cpu,
		       const struct rawpmu_context *holder, const char *purpose)
{
	char who[sizeof("context 18446744073709551615 of process 4194304 ()") + TASK_COMM_LEN];

	if (holder->is_modules)
		return rawpmu_refuse(call, -EBUSY,
				     "%s of CPU %u is held by an earlier 'rawpmu msr write': 'rawpmu msr restore' frees it",
				     what, cpu);

	if (holder == call->ctx)
		strscpy(who, "this same context", sizeof(who));
	else if (!uid_eq(holder->uid, current_euid()) && !rawpmu_capable(call, CAP_SYS_ADMIN))
		strscpy(who, "another user", sizeof(who));
	else
		snprintf(who, sizeof(who), "context %llu of process %d (%s)", holder->id,
			 rawpmu_visible_pid(holder->opener), holder->comm);
	return rawpmu_refuse(call, -EBUSY, "%s of CPU %u is in use for %s by %s", what, cpu,
			     purpose, who);
}

int rawpmu_refuse_taken(struct rawpmu_call *call, const struct cpumask *cpus, u64 units,
			bool to_share)
{
	const struct rawpmu_hold *hold;
	char name[32];

	lockdep_assert_held(&rawpmu_control_lock);
	if (!units)
		return 0;
	list_for_each_entry(hold, &holds, node) {
		u64 clash = units & units_in_the_way(hold, cpus, to_share);

		if (!clash)
			continue;
		name_unit(name, sizeof(name), clash);
		return rawpmu_refuse_held(call, name, cpumask_first_and(hold->cpus, cpus),
					  hold->ctx, hold->purpose);
	}
	return 0;
}

int rawpmu_hold_take(struct rawpmu_call *call, struct rawpmu_hold *hold)
{
	int err = rawpmu_refuse_taken(call, hold->cpus, hold->owned, false) ?:
		  rawpmu_refuse_taken(call, hold->cpus, hold->shared, true);

	if (err)
		return err;
	hold->ctx = call->ctx;
	list_add_tail(&hold->node, &holds);
	return 0;
}

void rawpmu_hold_drop(struct rawpmu_hold *hold)
{
	lockdep_assert_held(&rawpmu_control_lock);
	if (hold->ctx)
		list_del(&hold->node);
	hold->ctx = NULL;
}
