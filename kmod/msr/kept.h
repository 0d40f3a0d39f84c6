/* SPDX-License-Identifier: GPL-2.0 */
/* Writes that outlast their writer. */
#ifndef RAWPMU_MSR_KEPT_H
#define RAWPMU_MSR_KEPT_H

#include "job.h"

/* Runs a checked job that has RAWPMU_MSR_KEEP. */
int rawpmu_kept_write(struct rawpmu_request *req, struct rawpmu_msr_job *job);

/* Undoes all kept writes, or with @by_member the caller's. @req may be NULL. */
int rawpmu_kept_restore(struct rawpmu_request *req, bool by_member);

/* Closes @ctx if it is the module's own and holds nothing, under rawpmu_control_lock. */
void rawpmu_kept_close_if_empty(struct rawpmu_context *ctx);

#endif
