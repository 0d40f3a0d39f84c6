// SPDX-License-Identifier: LGPL-2.1-or-later
/* Takes entries from the stream and checks them, and takes fields from their bodies. */
#include <zlib.h>

#include "reader.h"

uint64_t get_any_number(struct rawpmu_file_reader *reader, uint64_t most)
{
	const uint8_t *at = reader->at, *end = reader->end;
	uint64_t number = 0;

#pragma GCC unroll 10
	for (int shift = 0; shift < 64; shift += 7) {
		if (at == end)
			break;
		number |= (uint64_t)(*at & 0x7f) << shift;
		if (*at++ < 0x80) {
			if (number > most)
				break;
			reader->at = at;
			return number;
		}
	}
	note_error(reader, EBADMSG);
	return 0;
}

size_t get_bytes(struct rawpmu_file_reader *reader, size_t most, const void **bytes)
{
	size_t size = get_number(reader, most);

	if (size > (size_t)(reader->end - reader->at)) {
		note_error(reader, EBADMSG);
		size = 0;
	}
	*bytes = reader->at;
	reader->at += size;
	return size;
}

static void note_stream_error(struct rawpmu_file_reader *reader)
{
	note_error(reader, ferror(reader->stream) ? errno ?: EIO : ENODATA);
}

bool take_bytes(struct rawpmu_file_reader *reader, void *bytes, size_t size)
{
	if (fread_unlocked(bytes, size, 1, reader->stream) != 1)
		note_stream_error(reader);
	return !reader->error;
}

/* For so few bytes, this is cheaper than fread(). */
static bool take_head(struct rawpmu_file_reader *reader)
{
	for (int i = 0; i < ENTRY_HEAD_SIZE; i++) {
		int byte = getc_unlocked(reader->stream);

		if (byte == EOF) {
			note_stream_error(reader);
			return false;
		}
		reader->entry[i] = byte;
	}
	return true;
}

static bool is_block(const struct rawpmu_file_reader *reader)
{
	return reader->entry[0] == ENTRY_RECORDS && reader->version > 1;
}

static bool take_block_check(struct rawpmu_file_reader *reader, uint16_t size)
{
	uint16_t check;

	if (reader->end - reader->at < BLOCK_CHECK_SIZE)
		return false;
	memcpy(&check, reader->at, sizeof(check));
	reader->at += sizeof(check);
	return (check ^ size) == UINT16_MAX;
}

/*
 * Keeps the start of a block that was cut, for its whole records. The last record
 * needs the checksum, so a block of one is all or nothing. Zeros at the end may
 * never have been written.
 */
static int keep_cut_block(struct rawpmu_file_reader *reader, uint16_t size, size_t got)
{
	reader->end = reader->at + (got < size || !size ? got : size - 1U);
	while (reader->end > reader->at && !reader->end[-1])
		reader->end--;
	reader->is_cut = is_block(reader) && size && take_block_check(reader, size);
	if (reader->is_cut)
		return ENTRY_RECORDS;
	note_error(reader, ENODATA);
	return 0;
}

/* Whether only zeros follow the checksum's right bytes, of which there may be none. */
static bool turns_to_zeros(uint32_t crc, uint32_t right)
{
	return !crc || crc == (uint8_t)right || crc == (uint16_t)right || crc == (right & 0xffffff);
}

int next_entry(struct rawpmu_file_reader *reader)
{
	uint8_t *body = reader->entry + ENTRY_HEAD_SIZE;
	uint32_t crc, right;
	uint16_t size;
	size_t got;

	reader->at = body;
	reader->end = body;
	/* After a crash, parts of the file that were never written read as zeros. */
	if (reader->is_cut || !take_head(reader) || !reader->entry[0]) {
		note_error(reader, ENODATA);
		return 0;
	}
	memcpy(&size, reader->entry + 1, sizeof(size));
	got = fread_unlocked(body, 1, size + ENTRY_CRC_SIZE, reader->stream);
	if (got < size + sizeof(crc)) {
		if (!ferror(reader->stream))
			return keep_cut_block(reader, size, got);
		note_stream_error(reader);
		return 0;
	}
	memcpy(&crc, body + size, sizeof(crc));
	right = crc32_z(0, reader->entry, ENTRY_HEAD_SIZE + size);
	if (crc == right) {
		reader->end = body + size;
		if (!is_block(reader) || take_block_check(reader, size))
			return reader->entry[0];
	} else if (turns_to_zeros(crc, right)) {
		return keep_cut_block(reader, size, got);
	}
	note_error(reader, EBADMSG);
	return 0;
}
