/* SPDX-License-Identifier: GPL-2.0 */
/* Raw MSRs, as the rest of the module sees them. Nothing here exists without RAWPMU_HAS_MSRS. */
#ifndef RAWPMU_MSR_MSR_H
#define RAWPMU_MSR_MSR_H

#include "job.h"

/* The minor number of RAWPMU_MSR_DEVICE. */
#define RAWPMU_MINOR_MSR	1

int rawpmu_msr_init(void);
void rawpmu_msr_exit(void);

/* Returns 0 if the caller, who is opening @file, may access any register. Otherwise -EPERM. */
int rawpmu_msr_may_open(const struct file *file);

/* Runs a checked job. Only writes without RAWPMU_MSR_KEEP need req->ctx. */
int rawpmu_msr_run(struct rawpmu_request *req, struct rawpmu_msr_job *job);

/* Without RAWPMU_MSR_KEEP, a request that has no context has nothing to restore. */
int rawpmu_msr_restore(struct rawpmu_request *req, struct rawpmu_msr_restore *args);

/* Restores all that a closing context has changed, under rawpmu_control_lock. */
void rawpmu_msr_close(struct rawpmu_context *ctx);

/* ioctl.c: fetches what RAWPMU_IOC_MSR_BATCH points to, and runs that. */
int rawpmu_msr_batch(struct rawpmu_request *req, struct rawpmu_msr_batch *args);

/* allow.c */
int rawpmu_msr_allow(struct rawpmu_request *req, struct rawpmu_msr_rules *args);
int rawpmu_msr_allowed(struct rawpmu_request *req, struct rawpmu_msr_rules *args);

#endif
