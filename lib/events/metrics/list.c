// SPDX-License-Identifier: LGPL-2.1-or-later
/* Visits a catalog's metrics, and gathers those that a list names. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "events/metrics/built-in.h"
#include "events/metrics/metric.h"
#include "events/text/similar.h"
#include "events/text/text.h"
#include "rawpmu.h"

#define METRIC_FLAGS	(RAWPMU_METRIC_CPUS | RAWPMU_METRIC_WHOLE_CORES)
#define MAX_METRICS	4096

/* It owns the metric from then on. A nonzero result ends the walk. */
typedef int take_fn(struct rawpmu_metric *metric, void *arg);

struct walk {
	struct definitions definitions;
	struct machine machine;
	take_fn *take;
	void *arg;
};

static int start_walk(struct walk *walk, const struct rawpmu_catalog *catalog)
{
	if (walk->machine.flags & ~METRIC_FLAGS)
		return rawpmu_fail(EINVAL, "unknown flags %#x", walk->machine.flags & ~METRIC_FLAGS);
	return definitions_gather(&walk->definitions, catalog);
}

static int walk_cores(struct walk *walk, const struct definition *definition)
{
	struct metric_place place = { &walk->definitions, &walk->machine, NULL };

	for_each_core(place.core, walk->definitions.catalog) {
		struct rawpmu_metric *metric;
		bool is_for_all;
		int stop;

		if (definitions_find(place.definitions, definition->name, place.core) != definition)
			continue;
		metric = metric_create(&place, definition);
		if (!metric)
			return rawpmu_fail(ENOMEM, "cannot hold the metrics: %m");
		is_for_all = !metric->core_type;
		stop = walk->take(metric, walk->arg);
		if (stop || is_for_all)
			return stop;
	}
	return 0;
}

/* name is NULL for all. */
static int walk_named(struct walk *walk, const char *name)
{
	const struct definition *definition;
	int stop = 0;

	for_each_definition(definition, &walk->definitions)
		if (!stop && (!name || definition_answers_to(definition, name)))
			stop = walk_cores(walk, definition);
	return stop;
}

struct visitor {
	rawpmu_metric_visitor *visit;
	void *arg;
};

static int visit_and_free(struct rawpmu_metric *metric, void *arg)
{
	const struct visitor *visitor = arg;
	int stop = visitor->visit(metric, visitor->arg);

	metric_free(metric);
	return stop;
}

int rawpmu_metric_walk(const struct rawpmu_catalog *catalog, unsigned int flags,
		       rawpmu_metric_visitor *visit, void *arg)
{
	struct visitor visitor = { visit, arg };
	struct walk walk = { .machine.flags = flags, .take = visit_and_free, .arg = &visitor };
	int stop;

	if (start_walk(&walk, catalog))
		return -1;
	stop = walk_named(&walk, NULL);
	definitions_free(&walk.definitions);
	return stop;
}

/* The caller's array, and what the latest name gave. */
struct gathered {
	struct rawpmu_metric **metrics;
	size_t count;
	bool computable;
	const struct rawpmu_metric *first;
};

static int append(struct rawpmu_metric *metric, void *arg)
{
	struct gathered *list = arg;
	struct rawpmu_metric **larger = NULL;
	size_t i = 0;

	list->computable |= !metric->lacks;
	while (i < list->count && (list->metrics[i]->core_type != metric->core_type ||
				   strcasecmp(list->metrics[i]->name, metric->name) != 0))
		i++;
	if (i < list->count) {
		metric_free(metric);
		list->first = list->first ?: list->metrics[i];
		return 0;
	}
	if (i < MAX_METRICS)
		larger = reallocarray(list->metrics, i + 1, sizeof(void *));
	if (!larger) {
		metric_free(metric);
		return i < MAX_METRICS ? rawpmu_fail(ENOMEM, "cannot hold the metrics: %m") :
			rawpmu_fail(E2BIG, "a list holds at most %d metrics", MAX_METRICS);
	}
	list->metrics = larger;
	list->metrics[list->count++] = metric;
	list->first = list->first ?: metric;
	return 0;
}

static void consider_groups(struct similar *similar, const char *groups)
{
	char *copy = strdup(groups), *rest = copy;

	while (rest)
		similar_consider(similar, text_trim(strsep(&rest, ";")));
	free(copy);
}

static int fail_unknown(const struct definitions *definitions, const char *name)
{
	const struct definition *definition;
	struct similar similar;

	similar_start(&similar, name);
	for_each_definition(definition, definitions) {
		similar_consider(&similar, definition->name);
		if (*definition->groups)
			consider_groups(&similar, definition->groups);
	}
	rawpmu_fail(ENOENT, "%s has no metric or group '%.100s'", definitions->catalog->cpu.id, name);
	if (!similar_add_to_error(&similar))
		rawpmu_fail(ENOENT, "%s; 'rawpmu events --metrics' lists them", rawpmu_error());
	return -1;
}

static int append_named(struct walk *walk, struct gathered *list, const char *name)
{
	if (!*name)
		return rawpmu_fail(EINVAL, "the list of metrics has an empty name");
	list->computable = false;
	list->first = NULL;
	if (walk_named(walk, name))
		return -1;
	if (list->computable)
		return 0;
	if (!strcasecmp(name, TOPDOWN_GROUP))
		return rawpmu_fail(EOPNOTSUPP,
				   "%s has no known top-down events: Intel's cores have them from Sandy Bridge on, and AMD's from Zen 4",
				   walk->definitions.catalog->cpu.id);
	if (!list->first)
		return fail_unknown(&walk->definitions, name);
	return rawpmu_fail(EOPNOTSUPP, "metric '%.100s': %s", list->first->name, list->first->lacks);
}

int rawpmu_metric_parse_list(const struct rawpmu_catalog *catalog, const char *text,
			     unsigned int flags, struct rawpmu_metric ***metrics,
			     size_t *nr_metrics)
{
	struct gathered list = { .metrics = *metrics, .count = *nr_metrics };
	struct walk walk = { .machine.flags = flags, .take = append, .arg = &list };
	char *copy, *rest;
	int failed;

	if (start_walk(&walk, catalog))
		return -1;
	copy = strdup(text);
	failed = copy ? 0 : rawpmu_fail(ENOMEM, "cannot hold the metrics: %m");
	for (rest = copy; rest && !failed;)
		failed = append_named(&walk, &list, text_trim(strsep(&rest, ",")));
	free(copy);
	definitions_free(&walk.definitions);

	while (failed && list.count > *nr_metrics)
		metric_free(list.metrics[--list.count]);
	*metrics = list.metrics;
	*nr_metrics = list.count;
	return failed;
}

void rawpmu_metrics_free(struct rawpmu_metric **metrics, size_t nr_metrics)
{
	while (nr_metrics)
		metric_free(metrics[--nr_metrics]);
	free(metrics);
}
