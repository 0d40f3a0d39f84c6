/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looks a native event up in each source of names in turn. */
#ifndef RAWPMU_EVENTS_NAMES_LOOKUP_H
#define RAWPMU_EVENTS_NAMES_LOOKUP_H

#include "events/catalog/catalog.h"

/*
 * text is rNNNN or any name but a preset's, and may have modifiers. Returns 1 if
 * it was found, 0 if not, and -1 on failure.
 */
int lookup_native(const struct rawpmu_catalog *catalog, const struct core *core,
		  const char *text, struct rawpmu_encoding *encoding);

#endif
