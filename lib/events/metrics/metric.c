// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds a metric's events, and calculates its value from theirs. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "events/metrics/metric.h"
#include "events/metrics/operand.h"
#include "events/values/formula.h"
#include "rawpmu.h"

#define NS_PER_SECOND	1e9L

struct metric {
	struct rawpmu_metric public;	/* first, so that either pointer is the other */

	long double factor;
	char *postfix;
	struct rawpmu_event *events;
	char *strings[8];
	unsigned int nr_strings, nr_operands;
	bool out_of_memory;
	uint16_t event_of[MAX_SYMBOLS];	/* by operand: 1 + its event, or 0 if it is not used */
};

static char *keep(struct metric *metric, const char *text)
{
	char *copy = strdup(text);

	metric->out_of_memory |= !copy;
	metric->strings[metric->nr_strings++] = copy;
	return copy;
}

static bool same_event(const struct rawpmu_event *a, const struct rawpmu_event *b)
{
	return !strcasecmp(a->name, b->name);
}

static int add_operand(struct metric *metric, const struct metric_place *place,
		       unsigned int operand, const char *name)
{
	unsigned int count = metric->public.nr_events, i = 0;
	struct rawpmu_event *events = reallocarray(metric->events, count + 1, sizeof(*events));

	if (!events)
		return rawpmu_fail(ENOMEM, "cannot hold the metrics: %m");
	metric->events = events;
	if (operand_parse(place->definitions->catalog, place->core, name, &events[count]))
		return -1;
	while (!same_event(&events[i], &events[count]))
		i++;
	metric->public.nr_events += i == count;
	metric->event_of[operand] = 1 + i;
	return 0;
}

static int find_events(struct metric *metric, const struct metric_place *place,
		       const struct definition *definition)
{
	struct translation translation;
	const char *word;
	int failed;

	if (*definition->uncore)
		return rawpmu_fail(ENOENT, "it is for %s, and rawpmu counts only the cores: use perf",
				   definition->uncore);
	/* Its tables multiply by a RAPL unit, but no tool gives them energy in that unit. */
	if (strstr(definition->formula, "energy") && !strcmp(definition->name, "tma_info_system_power"))
		return rawpmu_fail(EINVAL,
				   "its formula does not give watts: count power/energy-pkg/, which does");
	failed = translate(place, definition, &translation);
	for (word = translation.postfix; !failed && (word = strchr(word, 'N')); word++) {
		unsigned int operand = strtoul(word + 1, NULL, 10);

		if (!metric->event_of[operand])
			failed = add_operand(metric, place, operand, translation.symbols[operand]);
	}
	metric->nr_operands = translation.nr_symbols;
	metric->postfix = translation.postfix;
	translation.postfix = NULL;
	translation_free(&translation);
	return failed;
}

static bool has_core_event(const struct metric *metric)
{
	for (unsigned int i = 0; i < metric->public.nr_events; i++)
		if (metric->events[i].encodings[0].source == RAWPMU_EVENT_CORE)
			return true;
	return false;
}

static void describe(struct metric *metric, const struct definition *definition)
{
	const char *unit = formula_read_number(definition->unit, &metric->factor);
	char *groups = keep(metric, definition->groups);

	if (unit == definition->unit)
		metric->factor = 1;
	metric->public.name = keep(metric, definition->name);
	metric->public.unit = keep(metric, unit + strspn(unit, " "));
	metric->public.summary = keep(metric, definition->summary);
	metric->public.details = keep(metric, strcmp(definition->details, definition->summary) ?
					      definition->details : "");
	metric->public.formula = keep(metric, definition->formula);
	metric->public.source = keep(metric, definition->source);
	metric->public.groups = groups;
	while (groups && (groups = strchr(groups, ';')))
		*groups = ',';
}

struct rawpmu_metric *metric_create(const struct metric_place *place,
				    const struct definition *definition)
{
	struct metric *metric = calloc(1, sizeof(*metric));

	if (!metric)
		return NULL;
	describe(metric, definition);
	metric->public.core_type = place->core->type;
	if (find_events(metric, place, definition)) {
		metric->out_of_memory |= errno == ENOMEM;
		metric->public.lacks = keep(metric, rawpmu_error());
		metric->public.nr_events = 0;
	} else if (!has_core_event(metric)) {
		metric->public.core_type = RAWPMU_EVENT_ANY_CORE;
	}
	metric->public.events = metric->events;
	if (!metric->out_of_memory)
		return &metric->public;
	metric_free(&metric->public);
	return NULL;
}

void metric_free(struct rawpmu_metric *metric)
{
	struct metric *whole = (struct metric *)metric;

	while (whole->nr_strings)
		free(whole->strings[--whole->nr_strings]);
	free(whole->postfix);
	free(whole->events);
	free(whole);
}

double rawpmu_metric_value(const struct rawpmu_metric *metric, const double *values)
{
	long double operands[MAX_SYMBOLS], value = NAN;
	const struct metric *whole = (const struct metric *)metric;

	if (metric->lacks)
		return NAN;
	for (unsigned int i = 0; i < whole->nr_operands; i++) {
		int event = whole->event_of[i] - 1;

		operands[i] = event < 0 ? 0 : values[event];
		/* perf's formulas take these in seconds, but task-clock in nanoseconds. */
		if (event >= 0 && metric->events[event].encodings[0].source == RAWPMU_EVENT_TOOL)
			operands[i] /= NS_PER_SECOND;
	}
	formula_evaluate(whole->postfix, operands, whole->nr_operands, &value);
	return (double)(value * whole->factor);
}
