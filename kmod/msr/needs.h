/* SPDX-License-Identifier: GPL-2.0 */
/* The allowlist lines that a batch needs. All of this follows rawpmu_msr_look_up(). */
#ifndef RAWPMU_MSR_NEEDS_H
#define RAWPMU_MSR_NEEDS_H

#include "job.h"

/*
 * Fills job->needed with the narrowest rules that would permit the job if no others
 * were loaded. Returns how many, or a refusal. It overwrites job->values.
 */
int rawpmu_msr_find_needs(struct rawpmu_request *req, struct rawpmu_msr_job *job);

/* Adds those lines to the cause that @req has, and returns a refusal. */
int rawpmu_msr_refuse_with_needs(struct rawpmu_request *req, struct rawpmu_msr_job *job);

/* Returns 0, or such a refusal if the requester may not read some register. */
int rawpmu_msr_refuse_unlisted(struct rawpmu_request *req, struct rawpmu_msr_job *job);

#endif
