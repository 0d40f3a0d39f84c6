/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The metrics that a catalog has, as their tables write them. */
#ifndef RAWPMU_EVENTS_METRICS_DEFINITIONS_H
#define RAWPMU_EVENTS_METRICS_DEFINITIONS_H

#include "events/catalog/catalog.h"

/* See struct index_metric. No string is NULL, and all last as long as the catalog. */
struct definition {
	const char *name, *formula, *groups, *unit, *summary, *details, *uncore, *source;
	unsigned int core_type;
};

struct definitions {
	const struct rawpmu_catalog *catalog;
	struct definition *all;		/* by precedence: files, tables, and the built-in ones */
	const struct definition **by_name;
	size_t count;
};

#define for_each_definition(definition, definitions) \
	for ((definition) = (definitions)->all; \
	     (definition) < (definitions)->all + (definitions)->count; (definition)++)

int definitions_gather(struct definitions *definitions, const struct rawpmu_catalog *catalog);
void definitions_free(struct definitions *definitions);

/* What the name means on that core, in any letter case, or NULL. */
const struct definition *definitions_find(const struct definitions *definitions, const char *name,
					  const struct core *core);

/* Whether the name is the metric's own, or that of one of its groups. */
bool definition_answers_to(const struct definition *definition, const char *name);

#endif
