// SPDX-License-Identifier: LGPL-2.1-or-later
/* The calls that read trace files. */
#include <inttypes.h>

#include "core/failure.h"
#include "reader.h"
#include "syscall-abi.h"

static int explain(const struct rawpmu_file_reader *reader)
{
	if (reader->error != ENODATA && reader->error != EBADMSG)
		return rawpmu_fail(reader->error, "%m");
	return rawpmu_fail(reader->error, "the file is %s after %" PRIu64 " whole record%s",
			   reader->error == ENODATA ? "cut short" : "damaged", reader->nr_records,
			   reader->nr_records == 1 ? "" : "s");
}

/* Syscall numbers and ABIs mean something else on each architecture. */
static int read_machine(struct rawpmu_file_reader *reader)
{
	uint64_t machine = reader->at < reader->end ? get_number(reader, UINT16_MAX) : FIRST_MACHINE;

	if (reader->error)
		return explain(reader);
	for (reader->abi = 0; machine && reader->abi < NR_ABIS; reader->abi++) {
		if (machine_of(reader->abi) == machine)
			return 0;
	}
	return rawpmu_fail(EBADMSG, "the file was recorded on an architecture that this rawpmu does not know (ELF machine %" PRIu64 ")",
			   machine);
}

static int read_header(struct rawpmu_file_reader *reader)
{
	struct rawpmu_file_info *info = &reader->info;
	char magic[FILE_MAGIC_SIZE];
	size_t size = fread(magic, 1, sizeof(magic), reader->stream);

	if (memcmp(magic, FILE_MAGIC, size) != 0)
		return rawpmu_fail(EBADMSG, "not a trace file: those come from 'rawpmu record'");
	if (!take_bytes(reader, &reader->version, sizeof(reader->version)))
		return explain(reader);
	if (!reader->version || reader->version > FILE_VERSION)
		return rawpmu_fail(EPROTONOSUPPORT,
				   "the file has version %u, and this rawpmu reads up to version %d",
				   reader->version, FILE_VERSION);
	if (next_entry(reader) != ENTRY_INFO)
		note_error(reader, reader->is_cut ? ENODATA : EBADMSG);

	info->flags = get_number(reader, UINT32_MAX);
	info->filter = get_number(reader, UINT32_MAX);
	info->depth = get_number(reader, RAWPMU_MAX_DEPTH);
	info->epoch_ns = (int64_t)get_signed(reader);
	info->nr_counts = get_number(reader, RAWPMU_MAX_COUNTS);
	for (uint32_t i = 0; i < info->nr_counts; i++)
		info->count_names[i] = get_string(reader, &reader->catalog.strings, 0);
	return read_machine(reader);
}

struct rawpmu_file_reader *rawpmu_file_open(FILE *stream, unsigned int flags)
{
	struct rawpmu_file_reader *reader = calloc(1, sizeof(*reader));

	if (!reader) {
		rawpmu_fail(ENOMEM, "out of memory for the trace file");
		return NULL;
	}
	reader->stream = stream;
	catalog_init(&reader->catalog, flags & RAWPMU_SYMBOLS_LINES);
	if (read_header(reader)) {
		rawpmu_file_close(reader);
		return NULL;
	}
	return reader;
}

void rawpmu_file_close(struct rawpmu_file_reader *reader)
{
	if (!reader)
		return;
	catalog_free(&reader->catalog);
	state_free(&reader->state);
	free(reader);
}

const struct rawpmu_file_info *rawpmu_file_get_info(const struct rawpmu_file_reader *reader)
{
	return &reader->info;
}

enum rawpmu_abi rawpmu_file_abi(const struct rawpmu_file_reader *reader)
{
	return reader->abi;
}

/* Reads the entries that come before the next one with records. False if there is none. */
static bool find_records(struct rawpmu_file_reader *reader)
{
	while (!reader->error && !reader->has_ended) {
		switch (next_entry(reader)) {
		case ENTRY_OBJECT:
			read_object(reader);
			break;
		case ENTRY_FUNCTION:
			read_function(reader);
			break;
		case ENTRY_SOURCE:
			get_string(reader, &reader->catalog.sources, 0);
			break;
		case ENTRY_PAYLOADS:
			read_payloads(reader);
			break;
		case ENTRY_BLOCK_PAYLOADS:
			read_block_payloads(reader);
			break;
		case ENTRY_RECORDS:
			return true;
		case ENTRY_END:
			reader->has_ended = true;
			/* Nothing may follow. A second trace, say, would be lost in silence. */
			if (getc(reader->stream) != EOF)
				note_error(reader, EBADMSG);
			break;
		default:
			break;
		}
	}
	return false;
}

int rawpmu_file_read(struct rawpmu_file_reader *reader, const struct rawpmu_record **record,
		     const struct rawpmu_places **places)
{
	const struct rawpmu_places *found;

	if (!reader->in_block && !find_records(reader))
		return reader->error ? explain(reader) : 0;
	if (reader->pending_record == reader->nr_records + 1)
		take_pending_payloads(reader);
	found = reader->version == 1 ? read_record_of_version_1(reader) : read_record(reader);
	if (reader->error) {
		if (reader->is_cut && reader->error == EBADMSG)
			reader->error = ENODATA;
		reader->in_block = false;
		return explain(reader);
	}
	reader->in_block = reader->at < reader->end && reader->version > 1;
	reader->nr_records++;
	*record = &reader->out.record;
	*places = found;
	return 1;
}
