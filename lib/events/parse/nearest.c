// SPDX-License-Identifier: LGPL-2.1-or-later
/* Explains why a name is unknown, and suggests the nearest ones. */
#include <errno.h>
#include <string.h>

#include "events/catalog/presets.h"
#include "events/names/sources.h"
#include "events/names/uncore.h"
#include "events/parse/nearest.h"
#include "events/text/similar.h"
#include "rawpmu.h"

struct search {
	const struct core *only;
	struct similar similar;
};

static int consider(const struct rawpmu_event_info *info, void *arg)
{
	struct search *search = arg;

	if (!search->only ||
	    (search->only->type == info->encoding.core_type && !info->encoding.source))
		similar_consider(&search->similar, info->name);
	return 0;
}

int fail_unknown_name(const struct rawpmu_catalog *catalog, const struct core *only,
		      const char *name)
{
	struct search search = { .only = only };
	const char *id = catalog->cpu.id;
	bool suggested;

	if (!generic_is_name(name) && uncore_is_name(catalog, name))
		return fail_uncore();
	similar_start(&search.similar, name);
	rawpmu_catalog_walk(catalog, consider, &search);

	if (generic_is_name(name) || topdown_is_name(name) || cache_is_name(name))
		rawpmu_fail(ENOENT, "%s has no event for this generic name", id);
	else if (!strncmp(name, "papi_", strlen("papi_")) && !presets_exist(catalog))
		return rawpmu_fail(ENOENT,
				   "no presets are known for %s: give a papi_events.csv that has it with --events-file",
				   id);
	else
		rawpmu_fail(ENOENT, "%s has no such name", id);
	if (only && only->type)
		rawpmu_fail(ENOENT, "%s on %s", rawpmu_error(), rawpmu_core_type_name(only->type));
	suggested = similar_add_to_error(&search.similar);
	if (!rawpmu_catalog_has_tables(catalog))
		return rawpmu_fail(ENOENT,
				   "%s; no event tables are installed: run 'make event-tables' in rawpmu's source tree",
				   rawpmu_error());
	if (!suggested)
		return rawpmu_fail(ENOENT, "%s; 'rawpmu events' lists them", rawpmu_error());
	return -1;
}
