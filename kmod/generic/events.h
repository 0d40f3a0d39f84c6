/* SPDX-License-Identifier: GPL-2.0 */
/* Checking the events of a family that has no extra registers and no types of core. */
#ifndef RAWPMU_GENERIC_EVENTS_H
#define RAWPMU_GENERIC_EVENTS_H

#include "arch.h"

/* Refuses what only x86 has, and any bit of a config outside @valid. */
int rawpmu_check_plain_events(struct rawpmu_request *req, const struct rawpmu_events *events,
			      u64 valid);

#endif
