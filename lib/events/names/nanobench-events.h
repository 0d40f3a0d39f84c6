/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* nanoBench's codes as events. */
#ifndef RAWPMU_EVENTS_NAMES_NANOBENCH_EVENTS_H
#define RAWPMU_EVENTS_NAMES_NANOBENCH_EVENTS_H

#include "events/catalog/catalog.h"
#include "events/tables/nanobench.h"

/* Fails if the code has a value for a register that its selector does not read on this core. */
int nanobench_encode(const struct rawpmu_catalog *catalog, const struct core *core,
		     const struct nanobench_code *code, struct rawpmu_encoding *encoding);

#endif
