// SPDX-License-Identifier: LGPL-2.1-or-later
/* Resolves a name to an event, with encodings for each type of core. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "events/catalog/assign.h"
#include "events/cpu/intel.h"
#include "events/cpu/selector.h"
#include "events/names/lookup.h"
#include "events/names/modifiers.h"
#include "events/names/non-core.h"
#include "events/names/preset-events.h"
#include "events/parse/nearest.h"
#include "events/parse/resolve.h"
#include "events/tables/nanobench.h"
#include "events/text/text.h"

static int resolve_on_core(const struct rawpmu_catalog *catalog, const struct core *core,
			   const char *name, struct rawpmu_event *event)
{
	unsigned int before = event->nr_encodings;
	int found = preset_expand(catalog, core, name, event);

	/*
	 * PAPI_TOT_CYC and PAPI_TOT_INS fall back on the generic events if libpfm4
	 * lacks theirs. After E2BIG the event may have no room left for that.
	 */
	if (found < 0 && errno != E2BIG && generic_is_name(name) &&
	    !strncmp(name, "papi_", strlen("papi_")))
		event->nr_encodings = before;
	else if (found)
		return found;
	*event->formula = '\0';
	found = lookup_native(catalog, core, name, &event->encodings[event->nr_encodings]);
	if (found > 0)
		event->encodings[event->nr_encodings++].core_type = core->type;
	return found;
}

static bool is_code(const struct rawpmu_catalog *catalog, const char *name)
{
	uint64_t config;

	return selector_parse_raw(name, &config) ||
	       (nanobench_is_code(name) && !tables_have(catalog, name));
}

int resolve_non_core(const struct rawpmu_catalog *catalog, const char *text,
		     struct rawpmu_event *event)
{
	char name[RAWPMU_EVENT_NAME_SIZE];
	struct modifiers modifiers;
	int found;

	snprintf(name, sizeof(name), "%s", text);
	text_lower(name);
	if (modifiers_cut(catalog, name, &modifiers))
		return -1;
	found = tables_have(catalog, name) ? 0 : non_core_find(catalog, NULL, name, event);
	return found > 0 && modifiers_apply_all(catalog, &modifiers, event) ? -1 : found;
}

int resolve_name(const struct rawpmu_catalog *catalog, const struct core *only, const char *text,
		 struct rawpmu_event *event)
{
	char name[RAWPMU_EVENT_NAME_SIZE];
	struct modifiers modifiers;
	const struct core *core;

	snprintf(name, sizeof(name), "%s", text);
	text_lower(name);
	if (modifiers_cut(catalog, name, &modifiers))
		return -1;
	if (!*name)
		return rawpmu_fail(EINVAL, "the name is missing");
	if (!only && catalog->nr_cores > 1 && is_code(catalog, name))
		return rawpmu_fail(EINVAL,
				   "a code means something else on each core type: write cpu_core/%s/ or cpu_atom/%s/%s",
				   name, name,
				   catalog->nr_cores > 2 ? ", or the same with cpu_lowpower" : "");
	for_each_core(core, catalog)
		if ((!only || core == only) && resolve_on_core(catalog, core, name, event) < 0)
			return -1;
	if (!event->nr_encodings)
		return fail_unknown_name(catalog, only, name);
	return modifiers_apply_all(catalog, &modifiers, event);
}

int resolve_finish(const struct rawpmu_catalog *catalog, struct rawpmu_event *event)
{
	for (unsigned int i = 0; i < event->nr_encodings; i++) {
		struct rawpmu_encoding *encoding = &event->encodings[i];

		event->has_mode |= !encoding->user || !encoding->kernel;
		if (encoding->source)
			continue;
		assign_finish(catalog, catalog_core(catalog, encoding->core_type), encoding);
		if (!encoding->general && !encoding->fixed && !intel_is_metric(encoding->config))
			return rawpmu_fail(EINVAL,
					   "only a fixed counter counts it, and that has no cmask, edge or inv");
	}
	return 0;
}
