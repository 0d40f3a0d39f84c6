// SPDX-License-Identifier: LGPL-2.1-or-later
/* Loads perf's JSON, which is a list of events, and Intel's, which has it under "Events". */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/failure.h"
#include "events/tables/intel-metrics.h"
#include "events/tables/json-event.h"
#include "events/tables/load-json.h"
#include "events/text/read.h"
#include "events/text/text.h"
#include "rawpmu-events.h"
#include "rawpmu.h"

/* jansson needs up to 300 bytes for a value. perf's largest file has some 16,000. */
#define MAX_VALUES	1000000

/* Each value but the outermost follows a bracket or a comma. */
static size_t count_values(const char *text)
{
	bool in_string = false;
	size_t count = 0;

	for (; *text && count <= MAX_VALUES; text++) {
		if (*text == '"')
			in_string = !in_string;
		else if (in_string)
			text += *text == '\\' && text[1];
		else
			count += *text == ',' || *text == '[' || *text == '{';
	}
	return count;
}

static json_t *parse(const char *path, const char *text)
{
	json_error_t error;
	json_t *root;

	if (count_values(text) > MAX_VALUES) {
		rawpmu_fail(EFBIG, "%s: more than %d JSON values", path, MAX_VALUES);
		return NULL;
	}
	errno = 0;
	root = json_loads(text, 0, &error);
	/* Out of memory, jansson gives no cause, or blames the text. */
	if (!root && (errno == ENOMEM || error.line < 0))
		rawpmu_fail(ENOMEM, "%s: %m", path);
	else if (!root)
		rawpmu_fail(EINVAL, "%s:%d: %s", path, error.line, error.text);
	return root;
}

static json_t *member(json_t *object, const char *wanted)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value)
		if (!strcasecmp(key, wanted))
			return value;
	return NULL;
}

/* Fills the entry's absent values from the object. Counts each key in seen[], if given. */
static void collect(json_t *object, struct json_event *entry, size_t *seen)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value) {
		for (int i = 0; i < NR_JSON_KEYS; i++) {
			if (strcasecmp(key, json_keys[i]) != 0)
				continue;
			if (!entry->values[i] && !json_is_null(value))
				entry->values[i] = value;
			if (seen)
				seen[i]++;
			break;
		}
	}
}

/* jansson keeps no line numbers, so find the key's seen[wanted]-th occurrence in the text. */
static unsigned int line_of(const char *text, enum json_key wanted, const size_t *seen)
{
	const char *key = json_keys[wanted];
	size_t length = strlen(key), nth = seen[wanted];
	unsigned int line = 1;

	for (; *text; text++) {
		const char *after;

		line += *text == '\n';
		if (*text != '"' || strncasecmp(text + 1, key, length) != 0 ||
		    text[length + 1] != '"')
			continue;
		after = text + length + 2;
		if (after[strspn(after, " \t\r\n")] == ':' && nth-- <= 1)
			break;
	}
	return line;
}

static void lower_name(char name[RAWPMU_EVENT_NAME_SIZE], const json_t *value)
{
	snprintf(name, RAWPMU_EVENT_NAME_SIZE, "%s", json_string_value(value) ?: "");
	text_lower(name);
}

static int load_standard(struct loader *loader, const char *path)
{
	char *text = text_read(path), name[RAWPMU_EVENT_NAME_SIZE];
	json_t *root = text ? parse(path, text) : NULL, *object;
	size_t i;

	free(text);
	if (!root)
		return -1;
	json_array_foreach(root, i, object) {
		lower_name(name, member(object, json_keys[KEY_NAME]) ?:
				 member(object, json_keys[KEY_METRIC]));
		if (json_object_set_nocheck(loader->standard, name, object))
			loader->index->out_of_memory = true;
	}
	json_decref(root);
	return index_check(loader->index, path);
}

/* An arm64 entry takes its missing values from the standard event that it names. */
static int inherit(struct loader *loader, struct json_event *entry)
{
	char name[RAWPMU_EVENT_NAME_SIZE];
	json_t *standard;

	entry->bad_key = KEY_STANDARD;
	if (!loader->standard && loader->standard_folder) {
		loader->standard = json_object();
		if (loader_each_file(loader, loader->standard_folder, ".json", load_standard))
			return -1;
	}
	lower_name(name, entry->values[KEY_STANDARD]);
	standard = json_object_get(loader->standard, name);
	if (!standard)
		return rawpmu_fail(EINVAL,
				   "ArchStdEvent '%.64s' is in no JSON file beside a mapfile.csv above this one",
				   name);
	collect(standard, entry, NULL);
	return 0;
}

static int add_events(struct loader *loader, const char *path, const char *text, json_t *events)
{
	size_t seen[NR_JSON_KEYS] = {}, i;
	json_t *object;

	json_array_foreach(events, i, object) {
		struct json_event entry = {};

		if (!json_is_object(object))
			return rawpmu_fail(EINVAL, "%s:%u: entry %zu of the list is not an object",
					   path, i ? line_of(text, KEY_NAME, seen) : 1, i + 1);
		collect(object, &entry, seen);
		if ((entry.values[KEY_STANDARD] && inherit(loader, &entry)) ||
		    json_event_add(loader, &entry))
			return rawpmu_fail(errno, "%s:%u: %s", path,
					   line_of(text, entry.bad_key, seen), rawpmu_error());
	}
	return 0;
}

int load_json(struct loader *loader, const char *path, const char *text)
{
	json_t *root = parse(path, text);
	int failed;

	if (!root)
		return -1;
	/* Other objects, such as perf's metric groups, hold no events. */
	failed = add_events(loader, path, text, member(root, "Events") ?: root) ?:
		 intel_metrics_add(loader, path, member(root, "Metrics"));
	json_decref(root);
	return failed;
}
