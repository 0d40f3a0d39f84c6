/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Event tables in a form that needs no parsing. The installed ones are mapped
 * from a file, and a user's event files are built into the same form in memory.
 * Strings are offsets into one pool, where 0 is the empty one.
 */
#ifndef RAWPMU_EVENTS_INDEX_H
#define RAWPMU_EVENTS_INDEX_H

#include <stddef.h>
#include <stdint.h>

#include "cpu.h"

/* As index_event.extra: a register that we cannot program. */
#define INDEX_UNKNOWN_EXTRA	0xff

/* Intel starts nearly all its uncore names with this, so those are not kept. */
#define UNCORE_PREFIX		"unc_"

/* A line of a map file. */
struct index_row {
	uint32_t pattern;
	uint32_t table;		/* its name */
	uint8_t unit;		/* a core type, in Intel's map only */
	uint8_t reserved[3];
};

struct index_table {
	uint32_t name;
	uint32_t first, count;	/* its events, sorted by name */
};

struct index_event {
	uint64_t config, config1;
	uint32_t name;		/* in lower case */
	uint32_t summary, details;
	uint32_t general;
	uint32_t position;	/* of two with one name, the first counts */
	uint16_t second_code;	/* event and unit mask that read 0x1A7 */
	uint8_t extra;
	uint8_t offcore;
	uint8_t unit;		/* a core type, or 0 */
	uint8_t deprecated;
	uint8_t reserved[6];
};

/* Of two with one name, the last counts. */
struct index_preset {
	uint32_t pmu;
	uint32_t name;
	uint32_t formula;	/* empty if not derived */
	uint32_t operands;	/* with commas between them */
	uint32_t summary;
	uint32_t table;		/* the number of the one that it was read with */
};

/* An event of a PMU outside the cores. Only its name is kept. */
struct index_uncore {
	uint32_t table;		/* its number */
	uint32_t name;
};

enum index_section {
	INDEX_EVENTS,		/* first, for its alignment */
	INDEX_ROWS,
	INDEX_TABLES,
	INDEX_PRESETS,
	INDEX_UNCORE,
	INDEX_STRINGS,
	NR_INDEX_SECTIONS
};

struct index {
	struct {
		void *data;
		size_t size, room;
	} sections[NR_INDEX_SECTIONS];
	void *mapping;		/* if it came from a file */
	size_t mapping_size;
	struct json_t *pool;	/* from string to offset, while building */
	bool exhausted;		/* an addition found no memory */
};

static inline const void *index_end(const struct index *index, enum index_section section)
{
	const char *data = index->sections[section].data;

	return data ? data + index->sections[section].size : NULL;
}

#define index_for_each(item, index, section) \
	for ((item) = (index)->sections[section].data; (item) != index_end(index, section); \
	     (item)++)

/* Tables are numbered in the order of their making. */
static inline uint32_t index_table_number(const struct index *index,
					  const struct index_table *table)
{
	return table - (const struct index_table *)index->sections[INDEX_TABLES].data;
}

/* Also the number of the table that is being made. */
static inline uint32_t index_nr_tables(const struct index *index)
{
	return index->sections[INDEX_TABLES].size / sizeof(struct index_table);
}

const char *index_string(const struct index *index, uint32_t offset);
const struct index_table *index_table_named(const struct index *index, const char *name);
const struct index_event *index_events(const struct index *index,
				       const struct index_table *table);

/* A unit of 0, on either side, matches any. */
const struct index_event *index_find(const struct index *index, const struct index_table *table,
				     const char *name, unsigned int unit);

/* An index starts as zeros. A missing file leaves it empty, and is no error. */
int index_map(struct index *index, const char *path);
int index_write(const struct index *index, const char *path);
void index_free(struct index *index);

/* Additions cannot fail. index_check() fails, naming the file, if memory ran out. */
void index_add(struct index *index, enum index_section section, const void *item, size_t size);
uint32_t index_add_string(struct index *index, const char *string);
int index_check(const struct index *index, const char *path);

/* Makes a table of the events that were added since the previous one. */
void index_end_table(struct index *index, const char *name);

#endif
