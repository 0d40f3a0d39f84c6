/* SPDX-License-Identifier: GPL-2.0 */
/* Raw MSRs, as the front doors and the rest of the module see them. */
#ifndef RAWPMU_MSR_H
#define RAWPMU_MSR_H

#include <linux/rawpmu_msr.h>

#include "core/request.h"

/**
 * struct rawpmu_msr_job - a struct rawpmu_msr_batch in kernel memory
 * @flags: RAWPMU_MSR_KEEP or 0
 * @nr_ops: of @ops
 * @nr_cpus: of @cpus
 * @ops: the accesses
 * @cpus: where they run
 * @values: what they found, in a row for each CPU
 * @writes: rawpmu_msr_check() found a write
 */
struct rawpmu_msr_job {
	u32 flags;
	u32 nr_ops;
	u32 nr_cpus;
	struct rawpmu_msr_op *ops;
	u32 *cpus;
	u64 *values;
	bool writes;
};

/* Checks the caller and the first three members, and allocates the next three. */
int rawpmu_msr_job_alloc(struct rawpmu_call *call, struct rawpmu_msr_job *job);
void rawpmu_msr_job_free(struct rawpmu_msr_job *job);

/* Once @ops and @cpus are filled in. */
int rawpmu_msr_check(struct rawpmu_call *call, struct rawpmu_msr_job *job);

/* Runs a checked job. Only writes without RAWPMU_MSR_KEEP need call->ctx. */
int rawpmu_msr_run(struct rawpmu_call *call, struct rawpmu_msr_job *job);

/* Without RAWPMU_MSR_KEEP, a call that has no context has nothing to restore. */
int rawpmu_msr_restore(struct rawpmu_call *call, struct rawpmu_msr_restore *request);

int rawpmu_msr_init(void);
void rawpmu_msr_exit(void);

/* msr_ioctl.c */
int rawpmu_msr_batch(struct rawpmu_call *call, struct rawpmu_msr_batch *request);

/* msr_allowlist.c */
int rawpmu_msr_allow(struct rawpmu_call *call, struct rawpmu_msr_rules *request);
int rawpmu_msr_allowed(struct rawpmu_call *call, struct rawpmu_msr_rules *request);

/* The rest is for the msr*.c files alone. */

/* The mask that was loaded for @address. Someone must hold rawpmu_control_lock. */
u64 rawpmu_msr_loaded_mask(u32 address);
void rawpmu_msr_allowlist_exit(void);

/* msr_write.c; under rawpmu_control_lock. */
int rawpmu_msr_write(struct rawpmu_call *call, struct rawpmu_msr_job *job);

/* msr.c */
int rawpmu_msr_require_writing(struct rawpmu_call *call);
int rawpmu_msr_refuse_cpu(struct rawpmu_call *call, u32 cpu);
int rawpmu_msr_refuse_absent(struct rawpmu_call *call, u32 cpu, u32 address);

#endif
