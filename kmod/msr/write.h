/* SPDX-License-Identifier: GPL-2.0 */
/* Batches that write. */
#ifndef RAWPMU_MSR_WRITE_H
#define RAWPMU_MSR_WRITE_H

#include "job.h"

/* Runs a checked job for req->ctx, under rawpmu_control_lock. A failure undoes all that it can. */
int rawpmu_msr_write(struct rawpmu_request *req, struct rawpmu_msr_job *job);

#endif
