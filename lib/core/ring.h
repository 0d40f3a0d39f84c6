/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ring, for librawpmu-trace, which reads it in its own way. Not for applications. */
#ifndef RAWPMU_RING_H
#define RAWPMU_RING_H

#include "rawpmu.h"

/* The start of the ring's mapping, or NULL without one. */
__attribute__((__visibility__("default")))
struct rawpmu_ring_header *rawpmu_ring_header(struct rawpmu *pmu);

/* Waits until the ring may have records. Returns as rawpmu_read() does. */
__attribute__((__visibility__("default")))
int rawpmu_ring_wait(struct rawpmu *pmu, int timeout_ms);

#endif
