/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The claim keeps perf off the PMU, and holds keep contexts off each other's
 * registers. All but loading and unloading runs under rawpmu_control_lock.
 */
#ifndef RAWPMU_CLAIM_H
#define RAWPMU_CLAIM_H

#include <linux/bits.h>
#include <linux/cpumask.h>
#include <linux/list.h>
#include <linux/rawpmu_msr.h>

#include "core/request.h"

int rawpmu_claim_init(void);
void rawpmu_claim_exit(void);

/*
 * Takes the claim for @call's context, which may take it many times and drops
 * it as often. Checks CAP_PERFMON. Taking and dropping can stop or start the
 * NMI watchdog, so the caller must not hold the CPU hotplug lock.
 */
int rawpmu_claim_take(struct rawpmu_call *call);
void rawpmu_claim_drop(struct rawpmu_context *ctx);

/* The same, but refused on a machine where perf takes no notice of the claim. */
int rawpmu_claim_take_binding(struct rawpmu_call *call);

/* RAWPMU_CLAIM_STATE_*, of the machine and of one context. */
u32 rawpmu_claim_state(void);
u32 rawpmu_claim_state_of(const struct rawpmu_context *ctx);

/* RAWPMU_IOC_CLAIM, which goes to the control worker itself, and its undoing at close. */
int rawpmu_claim_request(struct rawpmu_call *call, struct rawpmu_claim_request *request);
void rawpmu_claim_close(struct rawpmu_context *ctx);

/* A unit is the registers that only work together, under all of their addresses. */
#define RAWPMU_UNIT_GENERAL(n)		BIT_ULL(n)		/* selector and counter */
#define RAWPMU_UNIT_FIXED(n)		BIT_ULL(32 + (n))
#define RAWPMU_UNIT_OFFCORE(n)		BIT_ULL(48 + (n))
#define RAWPMU_UNIT_FRONTEND		BIT_ULL(50)
#define RAWPMU_UNIT_FIXED_CONTROL	BIT_ULL(51)
#define RAWPMU_UNIT_GLOBAL_CONTROL	BIT_ULL(52)
#define RAWPMU_UNIT_RECORDER		BIT_ULL(53)

/**
 * struct rawpmu_hold - units that a context uses on some CPUs
 * @node: among all holds
 * @ctx: the holder; NULL while the hold is not taken
 * @cpus: where; it must last as long as the hold
 * @owned: units that no other hold may have
 * @shared: units that others may share but not own. Either their users take
 *	turns as threads switch, or each changes only its own bits.
 * @purpose: completes "in use for ...", such as "counting"
 */
struct rawpmu_hold {
	struct list_head node;
	struct rawpmu_context *ctx;
	const struct cpumask *cpus;
	u64 owned;
	u64 shared;
	const char *purpose;
};

/*
 * Takes @hold, whose last four members are filled in, or refuses with EBUSY and
 * names the unit and its holder. Two holds of one context clash like any others.
 */
int rawpmu_hold_take(struct rawpmu_call *call, struct rawpmu_hold *hold);

/* Does nothing to a hold that is not taken. */
void rawpmu_hold_drop(struct rawpmu_hold *hold);

/* The units that a new hold on @cpus could not own, or with @to_share not even share. */
u64 rawpmu_units_taken(const struct cpumask *cpus, bool to_share);

/* EBUSY, naming a holder of one of @units on @cpus, or 0 if there is none. */
int rawpmu_refuse_taken(struct rawpmu_call *call, const struct cpumask *cpus, u64 units,
			bool to_share);

/* EBUSY, naming @holder as far as the caller may know it. */
int rawpmu_refuse_held(struct rawpmu_call *call, const char *what, unsigned int cpu,
		       const struct rawpmu_context *holder, const char *purpose);

#endif
