/* SPDX-License-Identifier: GPL-2.0 */
/* A batch of MSR accesses in kernel memory, and the checks on it. */
#ifndef RAWPMU_MSR_JOB_H
#define RAWPMU_MSR_JOB_H

#include <linux/rawpmu_msr.h>
#include <linux/types.h>

#include "core/context.h"

/**
 * struct rawpmu_msr_job - a struct rawpmu_msr_batch and all that it points to
 * @flags: RAWPMU_MSR_KEEP or 0
 * @nr_ops: the number of @ops
 * @nr_cpus: the number of @cpus
 * @ops: the accesses
 * @cpus: where they run
 * @values: what they found, in a row for each CPU
 * @masks: for each access, the bits that the loaded allowlist lets the requester change
 * @needed: room for @nr_ops rules; see needs.h
 * @writes: rawpmu_msr_check() found a write
 * @by_member: the requester lacks CAP_SYS_RAWIO, and has only its groups' grants
 * @unlisted: the accesses to registers that such a requester may not even read
 * @unheld: the writes that some CPU did not hold, as RAWPMU_MSR_OP_NO_READ_BACK allows
 */
struct rawpmu_msr_job {
	u32 flags;
	u32 nr_ops;
	u32 nr_cpus;
	struct rawpmu_msr_op *ops;
	u32 *cpus;
	u64 *values;
	u64 *masks;
	struct rawpmu_msr_rule *needed;
	bool writes;
	bool by_member;
	DECLARE_BITMAP(unlisted, RAWPMU_MSR_MAX_OPS);
	DECLARE_BITMAP(unheld, RAWPMU_MSR_MAX_OPS);
};

/* Checks the requester and the first three members, and allocates the arrays. */
int rawpmu_msr_job_alloc(struct rawpmu_request *req, struct rawpmu_msr_job *job);
void rawpmu_msr_job_free(struct rawpmu_msr_job *job);

/* Once @ops and @cpus are filled in. */
int rawpmu_msr_check(struct rawpmu_request *req, struct rawpmu_msr_job *job);

/* Fills in @masks and @unlisted from the allowlist that is loaded now. */
void rawpmu_msr_look_up(const struct rawpmu_request *req, struct rawpmu_msr_job *job);

/* These return 0 or a refusal. */
int rawpmu_msr_check_flags(struct rawpmu_request *req, u32 flags);
int rawpmu_msr_require_writing(struct rawpmu_request *req);

/* Refusals for a CPU that is not online, and for a register that cannot be read. */
int rawpmu_msr_refuse_cpu(struct rawpmu_request *req, u32 cpu);
int rawpmu_msr_refuse_absent(struct rawpmu_request *req, u32 cpu, u32 address);

#endif
