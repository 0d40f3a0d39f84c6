// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads payloads, which come before their records, and lays out those of the next record. */
#include <sys/param.h>

#include "reader.h"

static void get_payload(struct rawpmu_file_reader *reader)
{
	struct rawpmu_payload payload = { .type = get_number(reader, UINT32_MAX) };
	uint8_t *at = reader->payloads + reader->payloads_size;
	const void *data;
	size_t size;

	payload.size = get_bytes(reader, UINT16_MAX, &data);
	size = sizeof(payload) + roundup(payload.size, sizeof(uint64_t));
	if (size > sizeof(reader->payloads) - reader->payloads_size) {
		note_error(reader, EBADMSG);
		return;
	}
	memset(at + size - sizeof(uint64_t), 0, sizeof(uint64_t));
	memcpy(mempcpy(at, &payload, sizeof(payload)), data, payload.size);
	reader->payloads_size += size;
}

void read_payloads(struct rawpmu_file_reader *reader)
{
	for (size_t left = get_number(reader, UINT16_MAX); left && !reader->error; left--)
		get_payload(reader);
}

/* Each payload starts with how many records lie between it and the one before. */
static void find_pending_record(struct rawpmu_file_reader *reader)
{
	reader->pending_record = reader->at == reader->end || reader->error ? 0 :
				 reader->nr_records + 1 + get_number(reader, UINT16_MAX);
}

void read_block_payloads(struct rawpmu_file_reader *reader)
{
	/* The block that the previous ones belong to had too few records. */
	if (reader->pending_record)
		note_error(reader, EBADMSG);
	find_pending_record(reader);
	reader->pending = reader->block_payloads;
	reader->pending_end = mempcpy(reader->block_payloads, reader->at, reader->end - reader->at);
}

void take_pending_payloads(struct rawpmu_file_reader *reader)
{
	const uint8_t *block_at = reader->at, *block_end = reader->end;

	reader->at = reader->pending;
	reader->end = reader->pending_end;
	while (reader->pending_record == reader->nr_records + 1) {
		get_payload(reader);
		find_pending_record(reader);
	}
	reader->pending = reader->at;
	reader->at = block_at;
	reader->end = block_end;
}
