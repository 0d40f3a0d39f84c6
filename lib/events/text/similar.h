/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the names that are nearest to a misspelt one. */
#ifndef RAWPMU_EVENTS_TEXT_SIMILAR_H
#define RAWPMU_EVENTS_TEXT_SIMILAR_H

#include "rawpmu-events.h"

#define NR_NEAREST	3

struct similar {
	char wanted[RAWPMU_EVENT_NAME_SIZE];
	struct {
		unsigned int distance;
		char name[RAWPMU_EVENT_NAME_SIZE];
	} nearest[NR_NEAREST];
};

void similar_start(struct similar *similar, const char *wanted);
void similar_consider(struct similar *similar, const char *name);

/* Appends the nearest names to rawpmu_error(). False if none was near. */
bool similar_add_to_error(const struct similar *similar);

#endif
