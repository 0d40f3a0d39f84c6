/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The inside of a reader. Nothing in a file is trusted, even under a right checksum.
 * A wrong field gives a harmless value, so errors are checked only once for each record.
 */
#ifndef FILE_READER_H
#define FILE_READER_H

#include <errno.h>

#include "catalog.h"
#include "format.h"
#include "state.h"

struct rawpmu_file_reader {
	FILE *stream;
	uint32_t version;
	enum rawpmu_abi abi;
	uint64_t nr_records;
	int error;		/* the first, which ends the reading */
	bool has_ended;
	bool in_block;		/* the entry has more records */
	bool is_cut;		/* the entry is only the start of a block */
	const uint8_t *at;	/* the rest of the entry's body */
	const uint8_t *end;
	struct rawpmu_file_info info;
	struct catalog catalog;
	uint64_t history_id;	/* of the branches in @out, or 0 */
	struct rawpmu_places places;	/* of a record that has none */
	struct {
		struct rawpmu_record record;
		uint8_t rest[RAWPMU_MAP_NAME_SIZE + UINT16_MAX];
	} out;
	size_t payloads_size;
	uint8_t payloads[UINT16_MAX];	/* for the next record, laid out as there */
	/* The rest of the block's payloads, in @block_payloads. The first belongs to that record. */
	const uint8_t *pending;
	const uint8_t *pending_end;
	uint64_t pending_record;	/* counts from 1; 0 if there is none */
	uint8_t block_payloads[UINT16_MAX];
	uint8_t entry[ENTRY_ROOM];
	struct file_state state;
	struct edge edges[NR_EDGES];
};

static inline void note_error(struct rawpmu_file_reader *reader, int error)
{
	reader->error = reader->error ?: error;
}

/* read-entry.c */
bool take_bytes(struct rawpmu_file_reader *reader, void *bytes, size_t size);
/* Makes the next entry's body the one to get fields from. Returns its type, or 0 after an error. */
int next_entry(struct rawpmu_file_reader *reader);
uint64_t get_any_number(struct rawpmu_file_reader *reader, uint64_t most);
size_t get_bytes(struct rawpmu_file_reader *reader, size_t most, const void **bytes);

/* Nearly every number is one byte. */
static inline uint64_t get_number(struct rawpmu_file_reader *reader, uint64_t most)
{
	if (__builtin_expect(reader->at < reader->end && *reader->at <= (most < 0x7f ? most : 0x7f), 1))
		return *reader->at++;
	return get_any_number(reader, most);
}

static inline uint64_t get_signed(struct rawpmu_file_reader *reader)
{
	uint64_t number = get_number(reader, UINT64_MAX);

	return number >> 1 ^ -(number & 1);
}

static inline uint64_t get_change(struct rawpmu_file_reader *reader, uint64_t *previous)
{
	uint64_t change = get_signed(reader);

	return *previous += change;
}

/* An object's id is its number in the file. Version 1 has one base for all. */
static inline uint64_t *base_of(struct rawpmu_file_reader *reader, const struct rawpmu_place *place)
{
	return &reader->state.bases[place->object->id % NR_BASES];
}

/* read-place.c. get_string() adds an item to a list, with a string at this offset in it. */
void *get_string(struct rawpmu_file_reader *reader, struct list *list, size_t offset);
void read_object(struct rawpmu_file_reader *reader);
void read_function(struct rawpmu_file_reader *reader);
struct object *get_object(struct rawpmu_file_reader *reader);
uint64_t get_address(struct rawpmu_file_reader *reader, const struct rawpmu_place **place);

/* read-payload.c. The first two read an entry. The third takes the next record's from the second. */
void read_payloads(struct rawpmu_file_reader *reader);
void read_block_payloads(struct rawpmu_file_reader *reader);
void take_pending_payloads(struct rawpmu_file_reader *reader);

/* read-record.c. These fill in reader->out, and return its places unless there is an error. */
const struct rawpmu_places *read_record(struct rawpmu_file_reader *reader);
const struct rawpmu_places *read_record_of_version_1(struct rawpmu_file_reader *reader);

#endif /* FILE_READER_H */
