// SPDX-License-Identifier: LGPL-2.1-or-later
/* Tries the sources of names in turn, and applies the modifiers after a name. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "catalog.h"
#include "modifiers.h"
#include "selector.h"
#include "text.h"

/* Where both have an event, the vendor's table is right more often than libpfm4. */
static int dotted_find(const struct rawpmu_catalog *catalog, const struct core *core,
		       const char *name, struct rawpmu_encoding *encoding)
{
	char dotted[RAWPMU_EVENT_NAME_SIZE], *colon;

	snprintf(dotted, sizeof(dotted), "%s", name);
	colon = strchr(dotted, ':');
	if (!colon)
		return 0;
	*colon = '.';
	return tables_find(catalog, core, dotted, encoding);
}

static const char *without(const char *prefix, const char *name)
{
	return strncmp(name, prefix, strlen(prefix)) ? name : name + strlen(prefix);
}

/* libpfm4 writes perf's names as in perf::PERF_COUNT_HW_CACHE_L1D:READ:MISS. */
static int perf_prefixed_find(const struct rawpmu_catalog *catalog, const struct core *core,
			      const char *name, struct rawpmu_encoding *encoding)
{
	const char *rest = without("perf_count_hw_", without("perf::", name));
	char dashed[RAWPMU_EVENT_NAME_SIZE];

	if (rest == name)
		return 0;
	snprintf(dashed, sizeof(dashed), "%s", rest);
	for (char *separator = dashed; (separator = strpbrk(separator, "_:"));)
		*separator = '-';
	return generic_find(catalog, core, dashed, encoding) ?:
	       cache_find(catalog, core, without("cache-", dashed), encoding);
}

static int raw_find(const struct rawpmu_catalog *catalog, const struct core *core,
		    const char *name, struct rawpmu_encoding *encoding)
{
	if (!selector_parse_raw(name, &encoding->config))
		return 0;
	place_selector(catalog, core, encoding);
	return 1;
}

static find_fn * const sources[] = {
	tables_find, generic_find, cache_find, raw_find, dotted_find, perf_prefixed_find, pfm_find,
};

static int find_bare(const struct rawpmu_catalog *catalog, const struct core *core,
		     const char *name, struct rawpmu_encoding *encoding)
{
	int found = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sources) && !found; i++) {
		*encoding = (struct rawpmu_encoding){ .user = true, .kernel = true };
		found = sources[i](catalog, core, name, encoding);
	}
	return found;
}

/* libpfm4's PMU for the events that every Intel CPU has. */
static int find_architectural(const struct rawpmu_catalog *catalog, const struct core *core,
			      const char *name, struct rawpmu_encoding *encoding)
{
	if (catalog->cpu.vendor != VENDOR_INTEL)
		return rawpmu_fail(EINVAL, "ix86arch's events are Intel's, and %s lacks them",
				   catalog->cpu.id);
	/* There it is the architectural code, and under a model the fixed counter. */
	if (!strcmp(name, "unhalted_reference_cycles"))
		name = "bus-cycles";
	*encoding = (struct rawpmu_encoding){ .user = true, .kernel = true };
	return generic_find(catalog, core, name, encoding);
}

/* libpfm4's PMU::NAME. Cuts the text in two. */
static int find_prefixed(const struct rawpmu_catalog *catalog, const struct core *core,
			 char *pmu, struct rawpmu_encoding *encoding)
{
	const char *own = catalog->model ? catalog->model->pmu : NULL;
	char *name = strstr(pmu, "::");

	*name = '\0';
	name += strlen("::");
	if (own && !strcmp(pmu, own))
		return find_bare(catalog, core, name, encoding);
	if (!strcmp(pmu, "ix86arch"))
		return find_architectural(catalog, core, name, encoding);
	if (uncore_is_pmu(pmu))
		return fail_uncore();
	if (!own)
		return 0;
	return rawpmu_fail(EINVAL, "that is another model's event: libpfm4 calls %s '%s'",
			   catalog->cpu.id, own);
}

int resolve_native(const struct rawpmu_catalog *catalog, const struct core *core,
		   const char *text, struct rawpmu_encoding *encoding)
{
	char name[RAWPMU_EVENT_NAME_SIZE];
	struct modifiers modifiers;
	int found;

	snprintf(name, sizeof(name), "%s", text);
	text_lower(name);
	if (modifiers_cut(catalog->cpu.vendor, name, &modifiers))
		return -1;
	found = find_bare(catalog, core, name, encoding);
	if (!found && strstr(name, "::") && without("perf::", name) == name)
		found = find_prefixed(catalog, core, name, encoding);
	if (found > 0)
		modifiers_apply(&modifiers, encoding);
	return found;
}

static int resolve_on_core(const struct rawpmu_catalog *catalog, const struct core *core,
			   const char *name, struct rawpmu_event *event)
{
	unsigned int before = event->nr_encodings;
	int found = presets_find(catalog, core, name, event);

	/* PAPI_TOT_CYC and PAPI_TOT_INS work even where libpfm4 lacks their events. */
	if (found < 0 && generic_is_name(name) && without("papi_", name) != name)
		event->nr_encodings = before;
	else if (found)
		return found;
	*event->formula = '\0';
	found = resolve_native(catalog, core, name, &event->encodings[event->nr_encodings]);
	if (found > 0)
		event->encodings[event->nr_encodings++].core_type = core->type;
	return found;
}

int resolve_name(const struct rawpmu_catalog *catalog, const struct core *only, const char *text,
		 struct rawpmu_event *event)
{
	char name[RAWPMU_EVENT_NAME_SIZE];
	struct modifiers modifiers;
	const struct core *core;
	uint64_t config;

	snprintf(name, sizeof(name), "%s", text);
	text_lower(name);
	if (modifiers_cut(catalog->cpu.vendor, name, &modifiers))
		return -1;
	if (!*name)
		return rawpmu_fail(EINVAL, "the name is missing");
	if (!only && catalog->nr_cores > 1 && selector_parse_raw(name, &config))
		return rawpmu_fail(EINVAL,
				   "a code means something else on each core type: write cpu_core/%s/ or cpu_atom/%s/%s",
				   name, name,
				   catalog->nr_cores > 2 ? ", or the same with cpu_lowpower" : "");
	for_each_core(core, catalog)
		if ((!only || core == only) && resolve_on_core(catalog, core, name, event) < 0)
			return -1;
	if (!event->nr_encodings)
		return fail_unknown_name(catalog, only, name);
	modifiers_apply_all(&modifiers, event);
	return 0;
}
