/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One entry of perf's or Intel's JSON. */
#ifndef RAWPMU_EVENTS_JSON_EVENT_H
#define RAWPMU_EVENTS_JSON_EVENT_H

#include <jansson.h>

#include "load.h"

enum json_key {
	KEY_NAME, KEY_STANDARD, KEY_UNIT, KEY_SUMMARY, KEY_DETAILS, KEY_DEPRECATED, KEY_CODE,
	KEY_UMASK, KEY_UMASK_EXT, KEY_CMASK, KEY_EDGE, KEY_INVERT, KEY_ANY_THREAD, KEY_EQUAL,
	KEY_COUNTER, KEY_MSR_INDEX, KEY_MSR_VALUE, KEY_METRIC, NR_JSON_KEYS
};

extern const char *const json_keys[NR_JSON_KEYS];

struct json_event {
	const json_t *values[NR_JSON_KEYS];	/* NULL where absent */
	enum json_key culprit;			/* after a failure */
};

/* Adds it to the index, unless it is a metric. Of another PMU's, only the name is kept. */
int json_event_add(struct loader *loader, struct json_event *entry);

#endif
