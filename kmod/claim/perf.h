/* SPDX-License-Identifier: GPL-2.0 */
/* What the claim needs to know about perf. */
#ifndef RAWPMU_CLAIM_PERF_H
#define RAWPMU_CLAIM_PERF_H

#include "core/request.h"

/* EBUSY, naming them, if any processes own hardware events. */
int rawpmu_perf_refuse_owners(struct rawpmu_call *call);

/*
 * With the selectors reserved: 1 if perf still gets hardware events, as on
 * perfmon v6, 0 if it does not or has no driver, or an error.
 */
int rawpmu_perf_ignores_reservation(void);

#endif
