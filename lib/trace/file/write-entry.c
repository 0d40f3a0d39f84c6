// SPDX-License-Identifier: LGPL-2.1-or-later
/* Gives entries their heads and checksums, and passes them to the stream. */
#include <errno.h>
#include <zlib.h>

#include "writer.h"

void send_bytes(struct rawpmu_file_writer *writer, const void *bytes, size_t size)
{
	if (!writer->error && fwrite_unlocked(bytes, 1, size, writer->stream) != size)
		writer->error = errno ?: EIO;
}

/* The head overwrites what is before the body. What follows the body is put back. */
static void send_body(struct rawpmu_file_writer *writer, enum entry_type type, uint8_t *body,
		      uint8_t *end)
{
	uint8_t *head = body - ENTRY_HEAD_SIZE;
	uint32_t crc, following;

	head[0] = type;
	put_16_bits(head + 1, end - body);
	crc = crc32_z(0, head, end - head);
	memcpy(&following, end, sizeof(following));
	memcpy(end, &crc, sizeof(crc));
	send_bytes(writer, head, end + sizeof(crc) - head);
	memcpy(end, &following, sizeof(following));
}

void send_records(struct rawpmu_file_writer *writer)
{
	uint8_t *body;

	if (writer->start == writer->end)
		return;
	if (payloads_size(writer))
		send_body(writer, ENTRY_BLOCK_PAYLOADS, writer->payloads + ENTRY_HEAD_SIZE,
			  writer->payloads_end);
	writer->payloads_end = writer->payloads + ENTRY_HEAD_SIZE;
	writer->records_passed = 0;
	body = writer->start - BLOCK_CHECK_SIZE;
	put_16_bits(body, ~(writer->end - body));
	send_body(writer, ENTRY_RECORDS, body, writer->end);
	writer->start = writer->end;
}

void end_block(struct rawpmu_file_writer *writer)
{
	send_records(writer);
	writer->start = writer->block + ENTRY_HEAD_SIZE + BLOCK_CHECK_SIZE;
	writer->end = writer->start;
}

void send_entry(struct rawpmu_file_writer *writer, enum entry_type type, uint8_t *end)
{
	send_records(writer);
	send_body(writer, type, entry_body(writer), end);
}
