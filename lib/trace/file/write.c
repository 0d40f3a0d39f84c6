// SPDX-License-Identifier: LGPL-2.1-or-later
/* The calls that write trace files. */
#include <errno.h>
#include <search.h>

#include "core/failure.h"
#include "prefault.h"
#include "writer.h"

/* This keeps the information within its entry. */
#define LONGEST_COUNT_NAME	1024
/* A block ends with the record that reaches this size. Damage costs the block that it is in. */
#define BLOCK_SIZE		1024

static int outcome(const struct rawpmu_file_writer *writer)
{
	return writer->error ? rawpmu_fail(writer->error, "cannot write the trace file: %m") : 0;
}

struct rawpmu_file_writer *rawpmu_file_create(FILE *stream, const struct rawpmu_file_info *info)
{
	const uint32_t version = FILE_VERSION;
	struct rawpmu_file_writer *writer;
	uint8_t *at;

	if (info->nr_counts > RAWPMU_MAX_COUNTS) {
		rawpmu_fail(EINVAL, "a trace file has at most %d counts", RAWPMU_MAX_COUNTS);
		return NULL;
	}
	writer = calloc(1, sizeof(*writer));
	if (!writer) {
		rawpmu_fail(ENOMEM, "out of memory for the trace file");
		return NULL;
	}
	prefault(writer->edge_of_slot, sizeof(writer->edge_of_slot));
	writer->stream = stream;
	writer->payloads_end = writer->payloads + ENTRY_HEAD_SIZE;
	end_block(writer);
	send_bytes(writer, FILE_MAGIC, FILE_MAGIC_SIZE);
	send_bytes(writer, &version, sizeof(version));

	at = put_number(entry_body(writer), info->flags);
	at = put_number(at, info->filter);
	at = put_number(at, info->depth);
	at = put_signed(at, info->epoch_ns);
	at = put_number(at, info->nr_counts);
	for (uint32_t i = 0; i < info->nr_counts; i++)
		at = put_string(at, info->count_names[i], LONGEST_COUNT_NAME);
	send_entry(writer, ENTRY_INFO, put_number(at, machine_of(RAWPMU_ABI_NATIVE)));
	return writer;
}

static inline int write_record(struct rawpmu_file_writer *writer, const struct rawpmu_record *record,
			       const struct rawpmu_places *places, uint64_t history_id,
			       ptrdiff_t block_size)
{
	if (record->nr_branches > RAWPMU_MAX_DEPTH || record->fresh > record->nr_branches ||
	    record->nr_counts > RAWPMU_MAX_COUNTS)
		return rawpmu_fail(EINVAL, "a record has more branches or counts than it can");
	add_record(writer, record, places, history_id);
	if (writer->end - writer->block >= block_size)
		end_block(writer);
	return outcome(writer);
}

int rawpmu_file_write(struct rawpmu_file_writer *writer, const struct rawpmu_record *record,
		      const struct rawpmu_places *places)
{
	return write_record(writer, record, places, 0, 0);
}

int rawpmu_file_append(struct rawpmu_file_writer *writer, const struct rawpmu_record *record,
		       const struct rawpmu_places *places, uint64_t history_id)
{
	return write_record(writer, record, places, history_id, BLOCK_SIZE);
}

int rawpmu_file_flush(struct rawpmu_file_writer *writer)
{
	end_block(writer);
	if (!writer->error && fflush(writer->stream))
		writer->error = errno ?: EIO;
	return outcome(writer);
}

int rawpmu_file_finish(struct rawpmu_file_writer *writer, bool is_whole)
{
	int result;

	end_block(writer);
	if (is_whole)
		send_entry(writer, ENTRY_END, entry_body(writer));
	table_clear(&writer->objects, NULL);
	table_clear(&writer->places, NULL);
	tdestroy(writer->names, free);
	state_free(&writer->state);
	result = outcome(writer);
	free(writer);
	return result;
}
