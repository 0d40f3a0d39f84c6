// SPDX-License-Identifier: LGPL-2.1-or-later
/* Gives a formula's event the name of the PMU that counts it here. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "events/cpu/core-type.h"
#include "events/metrics/operand.h"
#include "events/names/lookup.h"
#include "events/parse/resolve.h"

static bool is_this_core(const struct core *core, const char *pmu, size_t length)
{
	return !strncmp(pmu, "cpu/", strlen("cpu/")) || !strncmp(pmu, "armv8_", strlen("armv8_")) ||
	       (core->table_type && core_type_named(pmu, length) == core->table_type);
}

int operand_parse(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		  struct rawpmu_event *event)
{
	const char *pmu = rawpmu_core_type_name(core->type), *slash = strchr(name, '/');
	char text[2 * RAWPMU_EVENT_NAME_SIZE];

	if (*name == '#')
		return rawpmu_fail(ENOENT, "the value of %s is unknown on this machine", name);
	*event = (struct rawpmu_event){};
	/* Before a slash there is a PMU, or an event's name to which the terms add. */
	if (slash && is_this_core(core, name, slash - name))
		snprintf(text, sizeof(text), "%s%s", pmu, slash);
	else if (slash && memchr(name, '.', slash - name))
		snprintf(text, sizeof(text), "%s/%.*s,%s", pmu, (int)(slash - name), name, slash + 1);
	else if (!slash && core->type && !resolve_non_core(catalog, name, event))
		snprintf(text, sizeof(text), "%s/%s/", pmu, name);
	else
		snprintf(text, sizeof(text), "%s", name);
	return rawpmu_event_parse(catalog, text, event);
}

bool operand_exists(const struct rawpmu_catalog *catalog, const struct core *core, const char *name)
{
	struct rawpmu_event event = {};

	/* Parsing an unknown name would search the whole catalog for the nearest ones. */
	if (!strchr(name, '/') && strncasecmp(name, "papi_", strlen("papi_")) != 0 &&
	    !resolve_non_core(catalog, name, &event) &&
	    !lookup_native(catalog, core, name, event.encodings))
		return false;
	return !operand_parse(catalog, core, name, &event);
}
