/* SPDX-License-Identifier: GPL-2.0 */
/* --count: the events whose counts go in each record. */
#ifndef RECORD_COUNTS_H
#define RECORD_COUNTS_H

#include <stdbool.h>
#include <stddef.h>

#include "rawpmu.h"

/* Notes a list of events. The text must last. */
void record_counts_choose(const char *list);
bool record_counts_chosen(void);

/* Has pmu count them, if there are any, or dies. */
void record_counts_start(struct rawpmu *pmu);

/* For records from a file, whose counts are already the events' values. The text must last. */
void record_counts_add_name(const char *name);

/* An event's name, or NULL past the last one, and its value in a record, or NOT_COUNTED. */
const char *record_counts_name(unsigned int index);
int64_t record_counts_value(const struct rawpmu_record *record, unsigned int index);

/* Whether each count in the record is an event's value as it stands. */
bool record_counts_are_values(const struct rawpmu_record *record);

/* The room that each call below needs. */
size_t record_counts_room(void);

/*
 * These return the end of what they wrote, which is nothing for a record without
 * counts. The first adds a key and its comma.
 */
char *record_counts_put_json(char *text, const struct rawpmu_record *record);
char *record_counts_put_line(char *text, const struct rawpmu_record *record);

/* What a syscall itself counted, from its exit, for the end of its line. Zeros are left out. */
char *record_counts_put_call(char *text, const struct rawpmu_record *record);

#endif /* RECORD_COUNTS_H */
