// SPDX-License-Identifier: LGPL-2.1-or-later
/* Rewrites Intel's metrics in the terms of perf's tables. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "core/failure.h"
#include "events/tables/intel-metrics.h"
#include "events/text/text.h"

#define MAX_ALIASES	1024
#define MAX_FORMULA	(1 << 20)

static const struct {
	const char *name, *formula;
} constants[] = {
	{ "HYPERTHREADING_ON", "#smt_on" },
	{ "THREADS_PER_CORE", "(#num_cpus_online / #num_cores)" },
	{ "CORES_PER_SOCKET", "(#num_cores / #num_packages)" },
	{ "SOCKET_COUNT", "#num_packages" },
	{ "system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online" },
	{ "DURATIONTIMEINSECONDS", "duration_time" },
	{ "DURATIONTIMEINMILLISECONDS", "(1000 * duration_time)" },
};

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static bool is_word(const char *text, const char *word, size_t length)
{
	return !strncasecmp(text, word, length) && !text[length];
}

/* The name that the word stands for in a list of aliases, or NULL. */
static const char *find_alias(const json_t *list, const char *word, size_t length)
{
	for (size_t i = 0; i < json_array_size(list) && i < MAX_ALIASES; i++) {
		const char *alias = text_of(json_array_get(list, i), "Alias");

		if (!strncmp(alias, word, length) && !alias[length])
			return text_of(json_array_get(list, i), "Name");
	}
	return NULL;
}

static void put_escaped(FILE *out, const char *name)
{
	for (; *name; name++)
		fprintf(out, "%s%c", strchr(TEXT_WORD_CHARACTERS ":", *name) ? "" : "\\", *name);
}

static bool put_known_constant(FILE *out, const char *name, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		if (is_word(constants[i].name, name, length))
			return fputs(constants[i].formula, out) >= 0;
	return false;
}

static void put_word(FILE *out, const json_t *metric, const char *word, size_t length)
{
	const char *event = find_alias(json_object_get(metric, "Events"), word, length);
	const char *constant = find_alias(json_object_get(metric, "Constants"), word, length);

	if (event) {
		put_escaped(out, event);
	} else if (!constant) {
		if (!put_known_constant(out, word, length))
			fwrite(word, 1, length, out);
	} else if (!put_known_constant(out, constant, strlen(constant))) {
		/* Its name may be its value. */
		if (constant[strspn(constant, "0123456789.")])
			putc('#', out);
		put_escaped(out, constant);
	}
}

/* The caller frees it. NULL if it is too long, or if there is no memory. */
static char *formula_of(const json_t *metric)
{
	const char *rest = text_of(metric, "Formula");
	char *formula = NULL;
	size_t size, length;
	FILE *out = open_memstream(&formula, &size);

	if (!out)
		return NULL;
	for (; *rest && ftell(out) < MAX_FORMULA; rest += length ?: 1) {
		length = strspn(rest, TEXT_WORD_CHARACTERS);
		if (length)
			put_word(out, metric, rest, length);
		else
			putc(*rest, out);
	}
	if (!fclose(out) && !*rest)
		return formula;
	free(formula);
	return NULL;
}

static void add_metric(struct loader *loader, const json_t *entry, const char *formula)
{
	const char *unit = text_of(entry, "UnitOfMeasure");
	struct index *index = loader->index;
	struct index_metric metric = {
		.table = index_nr_tables(index),
		.name = index_add_string(index, text_of(entry, "MetricName")),
		.formula = index_add_string(index, formula),
		.groups = index_add_string(index, text_of(entry, "MetricGroup")),
		.summary = index_add_string(index, text_of(entry, "BriefDescription")),
		.core_type = loader->core_type,
	};
	char scaled[64];

	snprintf(scaled, sizeof(scaled), "1 %s", strcmp(unit, "percent") ? unit : "%");
	metric.unit = index_add_string(index, scaled);
	index_add(index, INDEX_METRICS, &metric, sizeof(metric));
}

int intel_metrics_add(struct loader *loader, const char *path, const json_t *metrics)
{
	for (size_t i = 0; i < json_array_size(metrics); i++) {
		const json_t *entry = json_array_get(metrics, i);
		char *formula;

		if (!*text_of(entry, "MetricName"))
			return rawpmu_fail(EINVAL, "%s: metric %zu has no MetricName", path, i + 1);
		formula = formula_of(entry);
		if (!formula)
			return rawpmu_fail(EFBIG, "%s: the Formula of metric %zu is too long", path,
					   i + 1);
		add_metric(loader, entry, formula);
		free(formula);
	}
	return 0;
}
