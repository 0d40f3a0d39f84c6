/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An index: event tables in a form that needs no parsing. The installed tables are
 * mapped from a file, and a user's event files are built into the same form in
 * memory. A string is an offset into one pool, where 0 is the empty string.
 */
#ifndef RAWPMU_EVENTS_TABLES_INDEX_H
#define RAWPMU_EVENTS_TABLES_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As index_event.extra: a register that we cannot program. */
#define INDEX_UNKNOWN_EXTRA	0xff

/* Nearly all of Intel's uncore names start with this, so the index need not list them. */
#define UNCORE_PREFIX		"unc_"

/* The table that supplements table T is called "supplement/T". */
#define SUPPLEMENT_PREFIX	"supplement/"

/* For an Arm core whose own table lacks the architecture's events, or that has none. */
#define PMUV3_TABLE		"pmuv3"

/* It has perf's metrics for all CPUs. */
#define COMMON_TABLE		"common"

/* A row of a map file. */
struct index_row {
	uint32_t pattern;	/* of CPU ids */
	uint32_t table;		/* the name of the table for those CPUs */
	uint8_t core_type;	/* only Intel's maps give one */
	uint8_t is_metrics;	/* the table is one of Intel's metric files */
	uint8_t reserved[2];
};

struct index_table {
	uint32_t name;
	uint32_t first, count;	/* its events, sorted by name */
};

/* See struct rawpmu_encoding for the members that it has too. */
struct index_event {
	uint64_t config, config1;
	uint32_t name;		/* in lower case */
	uint32_t summary, details;
	uint32_t general;
	uint32_t position;	/* in the files: of two with one name, the first wins */
	uint16_t second_code;	/* event and unit mask that read 0x1A7 */
	uint8_t extra;
	uint8_t offcore;
	uint8_t core_type;	/* 0 for all */
	uint8_t deprecated;
	uint8_t reserved[6];
};

/* A PAPI preset. Of two with one name, the last wins. */
struct index_preset {
	uint32_t pmu;		/* the model that it is for, as PAPI names it */
	uint32_t name;
	uint32_t formula;	/* empty if not derived */
	uint32_t operands;	/* event names, with commas between them */
	uint32_t summary;
	uint32_t table;		/* the number of the table that it was loaded with */
};

/* An event of a PMU outside the cores. Only its name is kept. */
struct index_uncore {
	uint32_t table;		/* the number of its table */
	uint32_t name;
};

/* A metric, in the terms of perf's tables. Of two with one name, the first wins. */
struct index_metric {
	uint32_t table;		/* the number of its table */
	uint32_t name;
	uint32_t formula;
	uint32_t groups;	/* with semicolons between them */
	uint32_t unit;		/* after a factor, as in 100% */
	uint32_t summary, details;
	uint32_t uncore;	/* the name of its PMU, if that is no core */
	uint8_t core_type;	/* 0 for all */
	uint8_t reserved[3];
};

enum index_section {
	INDEX_EVENTS,		/* first, for its alignment */
	INDEX_ROWS,
	INDEX_TABLES,
	INDEX_PRESETS,
	INDEX_UNCORE,
	INDEX_METRICS,
	INDEX_STRINGS,
	NR_INDEX_SECTIONS
};

struct index {
	struct {
		void *data;
		size_t size, capacity;
	} sections[NR_INDEX_SECTIONS];
	void *mapping;		/* if it came from a file */
	size_t mapping_size;
	struct json_t *pool;	/* from string to offset, while building */
	bool out_of_memory;		/* an addition failed */
};

static inline const void *index_end(const struct index *index, enum index_section section)
{
	const char *data = index->sections[section].data;

	return data ? data + index->sections[section].size : NULL;
}

#define index_for_each(item, index, section) \
	for ((item) = (index)->sections[section].data; (item) != index_end(index, section); \
	     (item)++)

/* Tables are numbered in the order in which they were added. */
static inline uint32_t index_table_number(const struct index *index,
					  const struct index_table *table)
{
	return table - (const struct index_table *)index->sections[INDEX_TABLES].data;
}

/* This is also the number that the table under construction will get. */
static inline uint32_t index_nr_tables(const struct index *index)
{
	return index->sections[INDEX_TABLES].size / sizeof(struct index_table);
}

const char *index_string(const struct index *index, uint32_t offset);
const struct index_table *index_table_named(const struct index *index, const char *name);
const struct index_event *index_events(const struct index *index,
				       const struct index_table *table);

/* Finds an event by name. A core type of 0, the caller's or the event's, matches any. */
const struct index_event *index_find(const struct index *index, const struct index_table *table,
				     const char *name, unsigned int core_type);

/* An index starts as zeros. A missing file leaves it empty, and is no error. */
int index_map(struct index *index, const char *path);
int index_write(const struct index *index, const char *path);
void index_free(struct index *index);

/* These two report no failure. index_check() does afterwards, naming the file. */
void index_add(struct index *index, enum index_section section, const void *item, size_t size);
uint32_t index_add_string(struct index *index, const char *string);
int index_check(const struct index *index, const char *path);

/* Makes a table of the events that were added since the previous one. */
void index_end_table(struct index *index, const char *name);

#endif
