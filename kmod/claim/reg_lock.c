// SPDX-License-Identifier: GPL-2.0
/* Keeping contexts off each other's registers. */
#include <linux/cred.h>

#include "arch.h"
#include "reg_lock.h"

static LIST_HEAD(reg_locks);

/* The units of @lock that a new lock on @cpus can neither own nor, with @to_share, share. */
static u64 units_in_the_way(const struct rawpmu_reg_lock *lock, const struct cpumask *cpus,
			    bool to_share)
{
	if (!cpumask_intersects(lock->cpus, cpus))
		return 0;
	return to_share ? lock->owned : lock->owned | lock->shared;
}

u64 rawpmu_units_locked(const struct cpumask *cpus, bool to_share)
{
	const struct rawpmu_reg_lock *lock;
	u64 taken = 0;

	lockdep_assert_held(&rawpmu_control_lock);
	list_for_each_entry(lock, &reg_locks, node)
		taken |= units_in_the_way(lock, cpus, to_share);
	return taken;
}

static void name_unit(char *name, size_t size, u64 units)
{
	u64 unit = BIT_ULL(__ffs64(units));

	if (unit == RAWPMU_UNIT_RECORDER)
		strscpy(name, "the branch recorder", size);
	else
		rawpmu_arch_unit_name(unit, name, size);
}

int rawpmu_refuse_in_use(struct rawpmu_request *req, const char *what, unsigned int cpu,
			 const struct rawpmu_context *user, const char *purpose)
{
	char who[sizeof("context 18446744073709551615 of process 4194304 ()") + TASK_COMM_LEN];

	if (user->is_kept)
		return rawpmu_refuse(req, -EBUSY,
				     "%s of CPU %u is held by an earlier 'rawpmu msr write': 'rawpmu msr restore' frees it",
				     what, cpu);

	if (user == req->ctx)
		strscpy(who, "this same context", sizeof(who));
	else if (!uid_eq(user->uid, current_euid()) && !rawpmu_capable(req, CAP_SYS_ADMIN))
		strscpy(who, "another user", sizeof(who));
	else
		snprintf(who, sizeof(who), "context %llu of process %d (%s)", user->id,
			 rawpmu_visible_pid(user->opener), user->comm);
	return rawpmu_refuse(req, -EBUSY, "%s of CPU %u is in use for %s by %s", what, cpu,
			     purpose, who);
}

int rawpmu_refuse_locked(struct rawpmu_request *req, const struct cpumask *cpus, u64 units,
			 bool to_share)
{
	const struct rawpmu_reg_lock *lock;
	char name[32];

	lockdep_assert_held(&rawpmu_control_lock);
	if (!units)
		return 0;
	list_for_each_entry(lock, &reg_locks, node) {
		u64 conflict = units & units_in_the_way(lock, cpus, to_share);

		if (!conflict)
			continue;
		name_unit(name, sizeof(name), conflict);
		return rawpmu_refuse_in_use(req, name, cpumask_first_and(lock->cpus, cpus),
					    lock->ctx, lock->purpose);
	}
	return 0;
}

int rawpmu_reg_lock(struct rawpmu_request *req, struct rawpmu_reg_lock *lock)
{
	int err = rawpmu_refuse_locked(req, lock->cpus, lock->owned, false) ?:
		  rawpmu_refuse_locked(req, lock->cpus, lock->shared, true);

	if (err)
		return err;
	lock->ctx = req->ctx;
	list_add_tail(&lock->node, &reg_locks);
	return 0;
}

void rawpmu_reg_unlock(struct rawpmu_reg_lock *lock)
{
	lockdep_assert_held(&rawpmu_control_lock);
	if (lock->ctx)
		list_del(&lock->node);
	lock->ctx = NULL;
}
