/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of a writer. Each put_*() takes where to write, and returns where it ended. */
#ifndef FILE_WRITER_H
#define FILE_WRITER_H

#include "format.h"
#include "state.h"
#include "trace/common/table.h"

struct rawpmu_file_writer {
	FILE *stream;
	int error;
	/* The file's own numbers, by the handle's ids. */
	struct table objects;
	/* By type: the objects that stand for [anon] and [kernel] where those have names, or 0. */
	uint64_t named_objects[RAWPMU_OBJECT_FILE];
	uint64_t nr_objects;
	struct table places;	/* each times NR_BASES, plus the index of its base */
	void *names;		/* a tsearch() tree */
	const struct name *last_name;	/* in it; a branch most often stays in its function */
	uint64_t nr_functions;
	uint64_t nr_sources;
	/* The whole records in @block that the stream has yet to get. */
	uint8_t *start;
	uint8_t *end;
	/* Their payloads end here. The next record is so many after the last that had any. */
	uint8_t *payloads_end;
	uint64_t records_passed;
	uint8_t block[ENTRY_ROOM];
	uint8_t payloads[ENTRY_ROOM];
	/* Any other entry. Objects and names go out while the record that needs them is being built. */
	uint8_t entry[ENTRY_ROOM];
	/* The ids of the file's histories, by those that the caller gave. */
	struct given_id {
		uint64_t given;
		uint64_t ours;
	} ids[NR_HISTORIES];
	/* Edges are stored in the order of their slots' first use, so a short run touches few pages. */
	uint16_t edge_of_slot[NR_EDGES];	/* 0, an edge that matches no branch, if it is unused */
	uint16_t last_edge;
	struct written_edge {
		struct edge edge;
		uint8_t bases[2];	/* which ones its two objects have */
	} edges[1 + NR_EDGES];
	struct file_state state;
};

static inline uint8_t *put_number(uint8_t *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = number | 0x80;
	*at++ = number;
	return at;
}

static inline uint8_t *put_signed(uint8_t *at, uint64_t number)
{
	return put_number(at, number << 1 ^ -(number >> 63));
}

static inline uint8_t *put_change(uint8_t *at, uint64_t *previous, uint64_t number)
{
	uint64_t change = number - *previous;

	*previous = number;
	return put_signed(at, change);
}

static inline uint8_t *put_16_bits(uint8_t *at, uint16_t value)
{
	memcpy(at, &value, sizeof(value));
	return at + sizeof(value);
}

static inline uint8_t *put_bytes(uint8_t *at, const void *bytes, size_t size)
{
	return mempcpy(put_number(at, size), bytes, size);
}

static inline uint8_t *put_string(uint8_t *at, const char *text, size_t longest)
{
	return put_bytes(at, text, strnlen(text, longest));
}

/* write-entry.c. A failure is kept in writer->error, and nothing is written after it. */
void send_bytes(struct rawpmu_file_writer *writer, const void *bytes, size_t size);
/* Sends the block's whole records, after their payloads. One that is being built stays where it is. */
void send_records(struct rawpmu_file_writer *writer);
/* Likewise, between records, and then starts an empty block. */
void end_block(struct rawpmu_file_writer *writer);

static inline size_t payloads_size(const struct rawpmu_file_writer *writer)
{
	return writer->payloads_end - (writer->payloads + ENTRY_HEAD_SIZE);
}

static inline uint8_t *entry_body(struct rawpmu_file_writer *writer)
{
	return writer->entry + ENTRY_HEAD_SIZE;
}

/* Sends what was put at entry_body(), after the records that came before it. */
void send_entry(struct rawpmu_file_writer *writer, enum entry_type type, uint8_t *end);

/* write-place.c. These send the objects and names that the file lacks. */
uint64_t number_object(struct rawpmu_file_writer *writer, const struct rawpmu_object *object);
/* Sets @base to the index of the base that it used. */
uint8_t *put_address(struct rawpmu_file_writer *writer, uint8_t *at, uint64_t address,
		     const struct rawpmu_place *place, uint8_t *base);

/* write-record.c. Adds it to the block, unless memory runs out. */
void add_record(struct rawpmu_file_writer *writer, const struct rawpmu_record *record,
		const struct rawpmu_places *places, uint64_t history_id);

#endif /* FILE_WRITER_H */
