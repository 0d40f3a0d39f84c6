/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts one entry of perf's or Intel's JSON to an event or a metric of the index. */
#ifndef RAWPMU_EVENTS_TABLES_JSON_EVENT_H
#define RAWPMU_EVENTS_TABLES_JSON_EVENT_H

#include <jansson.h>

#include "events/tables/loader.h"

enum json_key {
	KEY_NAME, KEY_STANDARD, KEY_UNIT, KEY_SUMMARY, KEY_DETAILS, KEY_DEPRECATED, KEY_CODE,
	KEY_UMASK, KEY_UMASK_EXT, KEY_CMASK, KEY_EDGE, KEY_INVERT, KEY_ANY_THREAD, KEY_EQUAL,
	KEY_COUNTER, KEY_MSR_INDEX, KEY_MSR_VALUE, KEY_METRIC, KEY_EXPRESSION, KEY_GROUPS,
	KEY_SCALE_UNIT, NR_JSON_KEYS
};

extern const char *const json_keys[NR_JSON_KEYS];

struct json_event {
	const json_t *values[NR_JSON_KEYS];	/* NULL where absent */
	enum json_key bad_key;			/* after a failure, the key at fault */
};

/* Adds the entry to the index. It may be a metric. Uncore events keep only their names. */
int json_event_add(struct loader *loader, struct json_event *entry);

#endif
