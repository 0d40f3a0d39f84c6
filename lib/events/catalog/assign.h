/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Assigns an encoding the counters and the extra register that it may use. The
 * module later picks one of those counters.
 */
#ifndef RAWPMU_EVENTS_CATALOG_ASSIGN_H
#define RAWPMU_EVENTS_CATALOG_ASSIGN_H

#include "events/catalog/catalog.h"

/*
 * For an encoding that has only config and config1, because no table lists it:
 * works out its general counters and offcore registers, and clears the control bits.
 */
void assign_counters(const struct rawpmu_catalog *catalog, const struct core *core,
		     struct rawpmu_encoding *encoding);

/*
 * For every encoding, once no modifier can change its selector: sets the core type
 * and the fixed counters, and copies cmask and the like into second_config.
 */
void assign_finish(const struct rawpmu_catalog *catalog, const struct core *core,
		   struct rawpmu_encoding *encoding);

#endif
