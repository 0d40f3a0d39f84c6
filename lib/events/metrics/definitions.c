// SPDX-License-Identifier: LGPL-2.1-or-later
/* Gathers the metrics of a catalog's tables, and finds them by name. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "events/metrics/built-in.h"

static void add_table(struct definitions *definitions, const struct index *index,
		      const struct index_table *table)
{
	const struct index_metric *metric;

	index_for_each(metric, index, INDEX_METRICS) {
		if (metric->table != index_table_number(index, table))
			continue;
		definitions->all[definitions->count++] = (struct definition){
			.name = index_string(index, metric->name),
			.formula = index_string(index, metric->formula),
			.groups = index_string(index, metric->groups),
			.unit = index_string(index, metric->unit),
			.summary = index_string(index, metric->summary),
			.details = index_string(index, metric->details),
			.uncore = index_string(index, metric->uncore),
			.source = index_string(index, table->name),
			.core_type = metric->core_type,
		};
	}
}

static int by_name(const void *left, const void *right)
{
	const struct definition *a = *(void *const *)left, *b = *(void *const *)right;

	return strcasecmp(a->name, b->name) ?: (a > b) - (a < b);
}

int definitions_gather(struct definitions *definitions, const struct rawpmu_catalog *catalog)
{
	const struct index_table *common = index_table_named(&catalog->installed, COMMON_TABLE);
	size_t most = (catalog->installed.sections[INDEX_METRICS].size +
		       catalog->files.sections[INDEX_METRICS].size) / sizeof(struct index_metric) +
		      MAX_BUILT_IN;
	const struct layer *layer;

	*definitions = (struct definitions){
		.catalog = catalog,
		.all = calloc(most, sizeof(struct definition)),
		.by_name = calloc(most, sizeof(void *)),
	};
	if (!definitions->all || !definitions->by_name) {
		definitions_free(definitions);
		return rawpmu_fail(ENOMEM, "cannot hold the metrics: %m");
	}
	for_each_layer(layer, catalog)
		add_table(definitions, layer->index, layer->table);
	if (common)
		add_table(definitions, &catalog->installed, common);
	definitions->count += built_in_definitions(catalog, definitions->all + definitions->count);
	for (size_t i = 0; i < definitions->count; i++)
		definitions->by_name[i] = &definitions->all[i];
	qsort(definitions->by_name, definitions->count, sizeof(void *), by_name);
	return 0;
}

void definitions_free(struct definitions *definitions)
{
	free(definitions->all);
	free(definitions->by_name);
}

const struct definition *definitions_find(const struct definitions *definitions, const char *name,
					  const struct core *core)
{
	const struct definition **sorted = definitions->by_name;
	size_t low = 0, high = definitions->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcasecmp(sorted[middle]->name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < definitions->count && !strcasecmp(sorted[low]->name, name); low++)
		if (!core->table_type || !sorted[low]->core_type ||
		    sorted[low]->core_type == core->table_type)
			return sorted[low];
	return NULL;
}

bool definition_answers_to(const struct definition *definition, const char *name)
{
	const char *group = definition->groups;

	if (!strcasecmp(name, TOPDOWN_GROUP))
		return is_topdown_metric(definition->name);
	while (*(group += strspn(group, "; "))) {
		size_t length = strcspn(group, ";");

		if (!strncasecmp(group, name, length) && !name[length])
			return true;
		group += length;
	}
	return !strcasecmp(definition->name, name);
}
