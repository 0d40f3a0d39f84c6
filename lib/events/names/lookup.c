// SPDX-License-Identifier: LGPL-2.1-or-later
/* Looks a native event up in each source of names in turn. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "events/catalog/assign.h"
#include "events/cpu/selector.h"
#include "events/names/lookup.h"
#include "events/names/modifiers.h"
#include "events/names/sources.h"
#include "events/names/uncore.h"
#include "events/text/text.h"

/* Tries libpfm4's EVENT:UMASK as the tables' event.umask, which is right more often. */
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

/* The name without the prefix, or the same pointer if it has none. */
static const char *skip_prefix(const char *prefix, const char *name)
{
	return strncmp(name, prefix, strlen(prefix)) ? name : name + strlen(prefix);
}

/* libpfm4 writes perf's names as in perf::PERF_COUNT_HW_CACHE_L1D:READ:MISS. */
static int perf_prefixed_find(const struct rawpmu_catalog *catalog, const struct core *core,
			      const char *name, struct rawpmu_encoding *encoding)
{
	const char *rest = skip_prefix("perf_count_hw_", skip_prefix("perf::", name));
	char dashed[RAWPMU_EVENT_NAME_SIZE];

	if (rest == name)
		return 0;
	snprintf(dashed, sizeof(dashed), "%s", rest);
	for (char *separator = dashed; (separator = strpbrk(separator, "_:"));)
		*separator = '-';
	return generic_find(catalog, core, dashed, encoding) ?:
	       cache_find(catalog, core, skip_prefix("cache-", dashed), encoding);
}

static int raw_find(const struct rawpmu_catalog *catalog, const struct core *core,
		    const char *name, struct rawpmu_encoding *encoding)
{
	if (!selector_parse_raw(name, &encoding->config))
		return 0;
	assign_counters(catalog, core, encoding);
	return 1;
}

/* In order of precedence. */
static find_fn * const sources[] = {
	tables_find, generic_find, topdown_find, cache_find, raw_find, nanobench_find, dotted_find,
	perf_prefixed_find, pfm_find, likwid_find,
};

static int find_in_sources(const struct rawpmu_catalog *catalog, const struct core *core,
			   const char *name, struct rawpmu_encoding *encoding)
{
	int found = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sources) && !found; i++) {
		*encoding = (struct rawpmu_encoding){ .user = true, .kernel = true };
		found = sources[i](catalog, core, name, encoding);
	}
	return found;
}

/* ix86arch::NAME, which is how libpfm4 writes Intel's architectural events. */
static int find_architectural(const struct rawpmu_catalog *catalog, const struct core *core,
			      const char *name, struct rawpmu_encoding *encoding)
{
	if (catalog->cpu.vendor != VENDOR_INTEL)
		return rawpmu_fail(EINVAL, "ix86arch's events are Intel's, and %s lacks them",
				   catalog->cpu.id);
	/* Under a model's PMU this name means the fixed counter, but here the general event. */
	if (!strcmp(name, "unhalted_reference_cycles"))
		name = "bus-cycles";
	*encoding = (struct rawpmu_encoding){ .user = true, .kernel = true };
	return generic_find(catalog, core, name, encoding);
}

/* libpfm4's PMU::NAME. Overwrites the first colon. */
static int find_prefixed(const struct rawpmu_catalog *catalog, const struct core *core,
			 char *pmu, struct rawpmu_encoding *encoding)
{
	const char *own = catalog->model ? catalog->model->pmu : NULL;
	char *name = strstr(pmu, "::");

	*name = '\0';
	name += strlen("::");
	if (own && !strcmp(pmu, own))
		return find_in_sources(catalog, core, name, encoding);
	if (!strcmp(pmu, "ix86arch"))
		return find_architectural(catalog, core, name, encoding);
	if (uncore_is_pmu(pmu))
		return fail_uncore();
	if (!own)
		return 0;
	return rawpmu_fail(EINVAL, "that is another model's event: libpfm4 calls %s '%s'",
			   catalog->cpu.id, own);
}

int lookup_native(const struct rawpmu_catalog *catalog, const struct core *core,
		  const char *text, struct rawpmu_encoding *encoding)
{
	char name[RAWPMU_EVENT_NAME_SIZE];
	struct modifiers modifiers;
	int found;

	snprintf(name, sizeof(name), "%s", text);
	text_lower(name);
	if (modifiers_cut(catalog, name, &modifiers))
		return -1;
	found = find_in_sources(catalog, core, name, encoding);
	if (!found && strstr(name, "::") && skip_prefix("perf::", name) == name)
		found = find_prefixed(catalog, core, name, encoding);
	if (found > 0 && modifiers_apply(catalog, core, &modifiers, encoding))
		return -1;
	return found;
}
