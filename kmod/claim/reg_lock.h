/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Register locks keep contexts off each other's registers. They lock whole units
 * (see arch.h), never wait, and all need rawpmu_control_lock.
 */
#ifndef RAWPMU_CLAIM_REG_LOCK_H
#define RAWPMU_CLAIM_REG_LOCK_H

#include <linux/cpumask.h>

#include "core/context.h"

/**
 * struct rawpmu_reg_lock - the units that a context uses on some CPUs
 * @node: among all register locks
 * @ctx: the owner; NULL while it is not locked
 * @cpus: where; the mask must last as long as the lock
 * @owned: units that no other lock may have
 * @shared: units that others may share but not own. Either their users take
 *	turns as threads switch, or each changes only its own bits.
 * @purpose: completes "in use for ...", such as "counting"
 */
struct rawpmu_reg_lock {
	struct list_head node;
	struct rawpmu_context *ctx;
	const struct cpumask *cpus;
	u64 owned;
	u64 shared;
	const char *purpose;
};

/*
 * Takes @lock, whose last four members are filled in, or refuses with EBUSY and names
 * the unit and its user. Two locks of one context conflict like any others.
 */
int rawpmu_reg_lock(struct rawpmu_request *req, struct rawpmu_reg_lock *lock);

/* Does nothing if it is not locked. */
void rawpmu_reg_unlock(struct rawpmu_reg_lock *lock);

/* The units that a new lock on @cpus could not own or, with @to_share, not even share. */
u64 rawpmu_units_locked(const struct cpumask *cpus, bool to_share);

/* EBUSY, naming the user, if any of @units is among those. Otherwise 0. */
int rawpmu_refuse_locked(struct rawpmu_request *req, const struct cpumask *cpus, u64 units,
			 bool to_share);

/* EBUSY, saying that @what is in use. It names @user as far as the requester may know it. */
int rawpmu_refuse_in_use(struct rawpmu_request *req, const char *what, unsigned int cpu,
			 const struct rawpmu_context *user, const char *purpose);

#endif
