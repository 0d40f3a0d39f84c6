// SPDX-License-Identifier: LGPL-2.1-or-later
/* Converts one entry of perf's or Intel's JSON to an event or a metric of the index. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "core/failure.h"
#include "events/cpu/core-type.h"
#include "events/cpu/selector.h"
#include "events/tables/json-event.h"
#include "events/text/text.h"
#include "intel/core.h"
#include "number.h"
#include "rawpmu-events.h"

#define MAX_NUMBERS		64

const char *const json_keys[NR_JSON_KEYS] = {
	[KEY_NAME] = "EventName",
	[KEY_STANDARD] = "ArchStdEvent",
	[KEY_UNIT] = "Unit",
	[KEY_SUMMARY] = "BriefDescription",
	[KEY_DETAILS] = "PublicDescription",
	[KEY_DEPRECATED] = "Deprecated",
	[KEY_CODE] = "EventCode",
	[KEY_UMASK] = "UMask",
	[KEY_UMASK_EXT] = "UMaskExt",
	[KEY_CMASK] = "CounterMask",
	[KEY_EDGE] = "EdgeDetect",
	[KEY_INVERT] = "Invert",
	[KEY_ANY_THREAD] = "AnyThread",
	[KEY_EQUAL] = "Equal",
	[KEY_COUNTER] = "Counter",
	[KEY_MSR_INDEX] = "MSRIndex",
	[KEY_MSR_VALUE] = "MSRValue",
	[KEY_METRIC] = "MetricName",
	[KEY_EXPRESSION] = "MetricExpr",
	[KEY_GROUPS] = "MetricGroup",
	[KEY_SCALE_UNIT] = "ScaleUnit",
};

/* Bonnell's table gives this code to every fixed counter's event. */
#define BONNELL_FIXED		0xa

/*
 * For a fixed counter's event, a table gives no code or a placeholder: event 0, with
 * the counter's number plus 1 as unit mask. These are the codes that perf uses instead.
 */
static const struct {
	const char *name;
	uint16_t placeholder;
	uint64_t config;
} fixed_events[] = {
	{ "inst_retired.any", 0x100, INTEL_CODE_INSTRUCTIONS },
	{ "cpu_clk_unhalted.core", 0x200, INTEL_CODE_CYCLES },
	{ "cpu_clk_unhalted.thread", 0x200, INTEL_CODE_CYCLES },
	{ "cpu_clk_unhalted.thread_any", 0x200, INTEL_CODE_CYCLES | SELECTOR_ANY_THREAD },
	{ "cpu_clk_unhalted.ref", 0x300, 0x300 },
};

struct numbers {
	unsigned int count;
	uint64_t values[MAX_NUMBERS];
};

static const char *text_of(const struct json_event *entry, enum json_key key)
{
	return json_string_value(entry->values[key]) ?: "";
}

static int fail_at(struct json_event *entry, enum json_key key, const char *cause)
{
	char *value = json_dumps(entry->values[key], JSON_ENCODE_ANY);

	entry->bad_key = key;
	rawpmu_fail(EINVAL, "%s '%.64s' %s", json_keys[key],
		    json_string_value(entry->values[key]) ?: value ?: "", cause);
	free(value);
	return -1;
}

/* Reads a number, or several with commas between them. An absent value reads as 0. */
static int read_numbers(struct json_event *entry, enum json_key key, struct numbers *numbers)
{
	const json_t *value = entry->values[key];
	char text[256], *rest = text;

	numbers->count = 0;
	numbers->values[0] = json_is_true(value) ? 1 : json_integer_value(value);
	if (!value)
		return 0;
	if (json_is_boolean(value) || (json_is_integer(value) && json_integer_value(value) >= 0)) {
		numbers->count = 1;
		return 0;
	}
	if (snprintf(text, sizeof(text), "%s", text_of(entry, key)) >= (int)sizeof(text))
		return fail_at(entry, key, "is too long");
	while (rest)
		if (numbers->count == MAX_NUMBERS ||
		    number_parse(text_trim(strsep(&rest, ",")), NUMBER_DECIMAL_OR_HEX,
				 &numbers->values[numbers->count++], NULL))
			return fail_at(entry, key, "is not a number in decimal or after 0x");
	return 0;
}

/* Fills in the selectors for the first offcore register and for the second. */
static int read_selectors(enum arch arch, struct json_event *entry, uint64_t selectors[2])
{
	static const struct {
		enum json_key key;
		uint64_t mask;
	} fields[] = {
		{ KEY_CODE, SELECTOR_AMD_EVENT },
		{ KEY_UMASK, SELECTOR_INTEL_UMASK },
		{ KEY_UMASK_EXT, SELECTOR_UMASK_EXT },
		{ KEY_CMASK, SELECTOR_CMASK },
		{ KEY_EDGE, SELECTOR_EDGE },
		{ KEY_ANY_THREAD, SELECTOR_ANY_THREAD },
		{ KEY_INVERT, SELECTOR_INVERT },
		{ KEY_EQUAL, SELECTOR_EQUAL },
	};
	struct numbers numbers;

	for (size_t i = 0; i < (arch == ARCH_X86 ? ARRAY_SIZE(fields) : 1); i++) {
		if (read_numbers(entry, fields[i].key, &numbers))
			return -1;
		for (unsigned int n = 0; n < 2; n++) {
			uint64_t bits = 0;

			if (!selector_put(&bits, arch == ARCH_X86 ? fields[i].mask : UINT64_MAX,
					  numbers.values[n < numbers.count ? n : 0]))
				return fail_at(entry, fields[i].key, "is too large for its field");
			selectors[n] |= bits;
		}
	}
	return 0;
}

static int read_extra(struct json_event *entry, uint64_t second, struct index_event *event)
{
	struct numbers registers, value;

	if (read_numbers(entry, KEY_MSR_INDEX, &registers) ||
	    read_numbers(entry, KEY_MSR_VALUE, &value))
		return -1;
	event->config1 = value.values[0];
	switch (registers.values[0]) {
	case 0:
		return event->config1 ? fail_at(entry, KEY_MSR_VALUE, "has no MSRIndex") : 0;
	case RAWPMU_EVENT_MSR_OFFCORE:
	case RAWPMU_EVENT_MSR_OFFCORE + 1:
		event->extra = RAWPMU_EVENT_OFFCORE;
		event->offcore = 1U << (registers.values[0] - RAWPMU_EVENT_MSR_OFFCORE);
		if (registers.count > 1)
			event->offcore = 3;
		if (event->offcore & 2)
			event->second_code = second;
		break;
	case RAWPMU_EVENT_MSR_LDLAT:
		event->extra = RAWPMU_EVENT_LDLAT;
		break;
	case RAWPMU_EVENT_MSR_FRONTEND:
		event->extra = RAWPMU_EVENT_FRONTEND;
		break;
	default:
		event->extra = INDEX_UNKNOWN_EXTRA;
	}
	return 0;
}

static bool is_fixed(const struct json_event *entry)
{
	return strcasestr(text_of(entry, KEY_COUNTER), "fixed");
}

/* Tables number the fixed counters in three ways, so we derive those from the selector. */
static int read_counters(struct json_event *entry, struct index_event *event)
{
	struct numbers numbers = {};

	if (!is_fixed(entry) && read_numbers(entry, KEY_COUNTER, &numbers))
		return -1;
	for (unsigned int i = 0; i < numbers.count; i++) {
		if (numbers.values[i] >= 64)
			return fail_at(entry, KEY_COUNTER, "names a counter above 63");
		if (numbers.values[i] < 32)
			event->general |= 1U << numbers.values[i];
	}
	if (!event->general)
		event->general = RAWPMU_EVENT_ANY_COUNTER;
	return 0;
}

static int read_name(struct json_event *entry, char name[RAWPMU_EVENT_NAME_SIZE], char **trimmed)
{
	if (snprintf(name, RAWPMU_EVENT_NAME_SIZE, "%s", text_of(entry, KEY_NAME)) >=
	    RAWPMU_EVENT_NAME_SIZE)
		return fail_at(entry, KEY_NAME, "is too long");
	*trimmed = text_trim(name);
	text_lower(*trimmed);
	for (const unsigned char *c = (unsigned char *)*trimmed; *c; c++)
		if (*c <= ' ' || strchr(",/{}'", *c))
			return fail_at(entry, KEY_NAME, "has a blank or one of , / { } ' in it");
	return **trimmed ? 0 : fail_at(entry, KEY_NAME, "is not a name");
}

/* Reads "Unit", which names the event's PMU. False for an uncore one. */
static bool read_unit(const struct json_event *entry, uint8_t *core_type)
{
	char text[RAWPMU_EVENT_NAME_SIZE], *name;
	unsigned int named;

	snprintf(text, sizeof(text), "%s", text_of(entry, KEY_UNIT));
	name = text_trim(text);
	named = core_type_named(name, strlen(name));
	*core_type = named ?: *core_type;
	return named || !*name || !strcasecmp(name, "cpu") || !strcasecmp(name, "core");
}

static void add_uncore(struct loader *loader, const char *name)
{
	struct index_uncore row = { .table = index_nr_tables(loader->index) };

	loader->saw_uncore |= *name != '\0';
	if (!*name || !strncasecmp(name, UNCORE_PREFIX, strlen(UNCORE_PREFIX)))
		return;
	row.name = index_add_string(loader->index, name);
	index_add(loader->index, INDEX_UNCORE, &row, sizeof(row));
}

/* Its formula is read only when someone asks for the metric. */
static void add_metric(struct loader *loader, const struct json_event *entry)
{
	struct index *index = loader->index;
	struct index_metric metric = {
		.table = index_nr_tables(index),
		.name = index_add_string(index, text_of(entry, KEY_METRIC)),
		.formula = index_add_string(index, text_of(entry, KEY_EXPRESSION)),
		.groups = index_add_string(index, text_of(entry, KEY_GROUPS)),
		.unit = index_add_string(index, text_of(entry, KEY_SCALE_UNIT)),
		.summary = index_add_string(index, text_of(entry, KEY_SUMMARY)),
		.details = index_add_string(index, text_of(entry, KEY_DETAILS)),
		.core_type = loader->core_type,
	};

	if (!read_unit(entry, &metric.core_type))
		metric.uncore = index_add_string(index, text_of(entry, KEY_UNIT));
	index_add(index, INDEX_METRICS, &metric, sizeof(metric));
}

/* The name supplies a code only where the file gives none. */
static void use_fixed_code(const struct json_event *entry, const char *name,
			   struct index_event *event)
{
	uint64_t code = event->config & (SELECTOR_AMD_EVENT | SELECTOR_INTEL_UMASK);
	bool has_none = !code || (code == BONNELL_FIXED && is_fixed(entry));

	for (size_t i = 0; i < ARRAY_SIZE(fixed_events); i++)
		if (!strcmp(name, fixed_events[i].name) &&
		    (has_none || code == fixed_events[i].placeholder))
			event->config = (event->config - code) | fixed_events[i].config;
}

int json_event_add(struct loader *loader, struct json_event *entry)
{
	struct index_event event = { .core_type = loader->core_type };
	const char *summary = text_of(entry, KEY_SUMMARY), *details = text_of(entry, KEY_DETAILS);
	char buffer[RAWPMU_EVENT_NAME_SIZE], *name = NULL;
	uint64_t selectors[2] = {};
	struct numbers deprecated;

	if (*text_of(entry, KEY_METRIC))
		add_metric(loader, entry);
	if (!read_unit(entry, &event.core_type)) {
		add_uncore(loader, text_of(entry, KEY_NAME));
		return 0;
	}
	if (entry->values[KEY_METRIC])
		return 0;
	if (!entry->values[KEY_NAME])
		return entry->values[KEY_CODE] ? fail_at(entry, KEY_CODE, "has no EventName") : 0;
	if (read_name(entry, buffer, &name) || read_selectors(loader->arch, entry, selectors))
		return -1;
	/* perf's tables omit an EventCode of 0, which only a fixed counter's event has. */
	if (!entry->values[KEY_CODE] && !entry->values[KEY_COUNTER])
		return fail_at(entry, KEY_NAME, "has no EventCode");
	event.config = selectors[0];
	if (read_extra(entry, selectors[1], &event) || read_counters(entry, &event) ||
	    read_numbers(entry, KEY_DEPRECATED, &deprecated))
		return -1;
	if (loader->arch == ARCH_X86)
		use_fixed_code(entry, name, &event);
	event.deprecated = deprecated.values[0] != 0;
	event.name = index_add_string(loader->index, name);
	event.summary = index_add_string(loader->index, *summary ? summary : details);
	if (*summary && strcmp(summary, details) != 0)
		event.details = index_add_string(loader->index, details);
	index_add(loader->index, INDEX_EVENTS, &event, sizeof(event));
	return 0;
}
