/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the export to perf. There is one file at a time. */
#ifndef EXPORT_PERF_H
#define EXPORT_PERF_H

#include <linux/perf_event.h>

#include "rawpmu-symbols.h"

#define PERF_LONGEST_BUILD_ID	20
#define PERF_LONGEST_PATH	4095
#define PERF_EVENT_NAME_SIZE	128

/* export-perf-file.c. Events start from the same attributes. Dies if it cannot open. */
void perf_file_open(const char *path, const struct perf_event_attr *attr);

/*
 * The id for samples of the event with this name. 0 if it is new and there are too many.
 * With has_text, the event is a tracepoint, and each sample has a struct perf_text.
 */
uint64_t perf_file_event(const char *name, bool has_text, bool force);

/* A sample's raw data. It comes after a call chain, but before a branch stack. */
struct perf_text {
	uint32_t size;		/* of the rest, which is padded so that the whole is a multiple of 8 */
	uint16_t tracepoint;
	uint16_t flags;
	uint32_t tid;
	uint16_t text_offset;	/* from tracepoint */
	uint16_t text_size;	/* with its NUL */
	char text[];
};

#define PERF_TEXT_TRACEPOINT	1

/* Lists the object's build id. False if it has none that perf can hold. */
bool perf_file_add_build_id(const struct rawpmu_object *object);

/* Writes one of perf's records. Unless it is NULL, the name follows the body. */
void perf_file_put(uint32_t type, uint16_t misc, const void *body, size_t size, const char *name);

/* The same for a record that is built in place, in room of that size. */
void *perf_file_reserve(size_t size);
void perf_file_commit(struct perf_event_header *header);

/* Returns false after a failure, which it has reported. */
bool perf_file_close(void);

/* export-perf-maps.c. It takes every record, after that record's sample. */
void perf_maps_follow(const struct rawpmu_record *record, const struct rawpmu_places *places);

/* Before the record's sample: tells perf if the thread has a new name. */
void perf_maps_name_thread(const struct rawpmu_record *record);

/*
 * Before a sample: makes perf take one of its addresses for the place that it was.
 * Returns false if it needs no correction, which stays so while perf_maps_version() does.
 */
bool perf_maps_correct(const struct rawpmu_record *record, uint64_t address,
		       const struct rawpmu_place *place);
uint64_t perf_maps_version(void);

void perf_maps_free(void);

#endif /* EXPORT_PERF_H */
