/* SPDX-License-Identifier: GPL-2.0 */
/* What the claim needs to know about perf. */
#ifndef RAWPMU_CLAIM_PERF_H
#define RAWPMU_CLAIM_PERF_H

#include "core/request.h"

/* EBUSY, naming them, if any processes own hardware events. */
int rawpmu_perf_refuse_owners(struct rawpmu_request *req);

/*
 * With the PMU reserved, asks perf for a hardware event. Returns 1 if it still gives
 * one, 0 if it does not or has no driver, or an error.
 */
int rawpmu_perf_ignores_reservation(void);

#endif
