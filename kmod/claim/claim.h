/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The claim keeps perf and the NMI watchdog off the PMU. Contexts share it.
 * Except for loading and unloading, all of this needs rawpmu_control_lock.
 */
#ifndef RAWPMU_CLAIM_CLAIM_H
#define RAWPMU_CLAIM_CLAIM_H

#include <linux/rawpmu_msr.h>

#include "core/context.h"

int rawpmu_claim_init(void);
void rawpmu_claim_exit(void);

/*
 * Takes the claim for @req's context, which may take it many times and drops
 * it as often. Checks CAP_PERFMON. Taking and dropping can stop or start the
 * NMI watchdog, so the caller must not hold the CPU hotplug lock.
 */
int rawpmu_claim_take(struct rawpmu_request *req);
void rawpmu_claim_drop(struct rawpmu_context *ctx);

/* The same, but refused on a machine where perf takes no notice of the claim. */
int rawpmu_claim_take_binding(struct rawpmu_request *req);

/* RAWPMU_CLAIM_STATE_*, of the machine and of one context. */
u32 rawpmu_claim_state(void);
u32 rawpmu_claim_state_of(const struct rawpmu_context *ctx);

/* RAWPMU_IOC_CLAIM, which takes that lock itself, and its undoing when the context closes. */
int rawpmu_claim_request(struct rawpmu_request *req, struct rawpmu_claim_request *args);
void rawpmu_claim_close(struct rawpmu_context *ctx);

#endif
