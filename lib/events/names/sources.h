/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The sources of native event names. A native event needs one counter, whereas a
 * preset may be derived from several.
 */
#ifndef RAWPMU_EVENTS_NAMES_SOURCES_H
#define RAWPMU_EVENTS_NAMES_SOURCES_H

#include "events/catalog/catalog.h"

/*
 * Looks a name up for one type of core. The name is in lower case and has no
 * modifiers, and the encoding starts as zeros apart from its modes. Returns 1 if
 * the source has the name, 0 if it does not, and -1 on failure.
 */
typedef int find_fn(const struct rawpmu_catalog *catalog, const struct core *core,
		    const char *name, struct rawpmu_encoding *encoding);

/* Visits the source's names for one type of core. Returns the visitor's first nonzero result. */
typedef int walk_fn(const struct rawpmu_catalog *catalog, const struct core *core,
		    rawpmu_event_visitor *visit, void *arg);

find_fn tables_find, generic_find, topdown_find, cache_find, nanobench_find, pfm_find, likwid_find;
walk_fn tables_walk, generic_walk, topdown_walk, cache_walk;

/* Whether the name is one of perf's generic or cache names, even if this CPU lacks it. */
bool generic_is_name(const char *name);
bool topdown_is_name(const char *name);
bool cache_is_name(const char *name);

/* Whether a table has the name for any type of core. */
bool tables_have(const struct rawpmu_catalog *catalog, const char *name);

/*
 * nanoBench's files leave the filter of a front-end event out. If the encoding has
 * no extra register, this takes the filter of a listed event with its name and selector.
 */
void tables_add_frontend(const struct rawpmu_catalog *catalog, const struct core *core,
			 const char *name, struct rawpmu_encoding *encoding);

#endif
