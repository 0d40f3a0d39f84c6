// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads trace files. Nothing in one is trusted, even under a right checksum. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <zlib.h>

#include "catalog.h"
#include "core/failure.h"
#include "format.h"
#include "read.h"
#include "trace/common/histories.h"

struct rawpmu_file_reader {
	FILE *stream;
	uint64_t nr_records;
	int error;		/* the first, which ends the reading */
	bool has_ended;
	const uint8_t *at;	/* the rest of the entry's body */
	const uint8_t *end;
	struct rawpmu_file_info info;
	struct catalog catalog;
	struct rawpmu_places places;
	struct {
		struct rawpmu_record record;
		uint8_t rest[RAWPMU_MAP_NAME_SIZE + UINT16_MAX];
	} out;
	size_t payloads_size;
	uint8_t payloads[UINT16_MAX];	/* for the next record, laid out as there */
	uint8_t entry[ENTRY_ROOM];
	struct file_state state;
	struct histories histories;
	uint64_t history_id;
};

_Static_assert(sizeof(struct rawpmu_snapshot) + RAWPMU_MAX_COUNTS * sizeof(uint64_t) <=
	       sizeof(struct rawpmu_record) + RAWPMU_MAP_NAME_SIZE, "no room for the longest record");

static void note_error(struct rawpmu_file_reader *reader, int error)
{
	reader->error = reader->error ?: error;
}

/* A wrong number gives 0, which is harmless. So callers check only once for each entry. */
static uint64_t get_any_number(struct rawpmu_file_reader *reader, uint64_t most)
{
	uint64_t number = 0;

	for (int shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
		uint8_t byte = *reader->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (number > most)
			break;
		if (byte < 0x80)
			return number;
	}
	note_error(reader, EBADMSG);
	return 0;
}

/* Nearly every number is a byte or two. */
static inline uint64_t get_number(struct rawpmu_file_reader *reader, uint64_t most)
{
	const uint8_t *at = reader->at;
	uint64_t is_long, number;

	if (reader->end - at < 2 || at[0] & at[1] & 0x80)
		return get_any_number(reader, most);
	is_long = at[0] >> 7;
	number = (at[0] & 0x7f) | (at[1] * is_long) << 7;
	if (number > most)
		return get_any_number(reader, most);
	reader->at += 1 + is_long;
	return number;
}

static uint64_t get_signed(struct rawpmu_file_reader *reader)
{
	uint64_t number = get_number(reader, UINT64_MAX);

	return number >> 1 ^ -(number & 1);
}

static uint64_t get_change(struct rawpmu_file_reader *reader, uint64_t *previous)
{
	return *previous += get_signed(reader);
}

static size_t get_bytes(struct rawpmu_file_reader *reader, size_t most, const void **bytes)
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

/* Adds an item to a list, with a string at this offset in it. */
static void *get_string(struct rawpmu_file_reader *reader, struct list *list, size_t offset)
{
	const void *bytes;
	size_t size = get_bytes(reader, UINT16_MAX, &bytes);
	char *item = list_add(list, offset + size + 1);

	if (item)
		memcpy(item + offset, bytes, size);
	else
		note_error(reader, ENOMEM);
	return item;
}

static void *item_at(struct rawpmu_file_reader *reader, const struct list *list, uint64_t index)
{
	if (index < list->count)
		return list->items[index];
	note_error(reader, EBADMSG);
	return NULL;
}

static struct object *get_object(struct rawpmu_file_reader *reader)
{
	uint64_t number = get_number(reader, UINT32_MAX);

	if (number < RAWPMU_OBJECT_FILE)
		return &reader->catalog.own.fileless[number];
	return item_at(reader, &reader->catalog.objects, number - RAWPMU_OBJECT_FILE) ?:
	       &reader->catalog.own.fileless[RAWPMU_OBJECT_UNKNOWN];
}

static const struct rawpmu_place *get_new_place(struct rawpmu_file_reader *reader, uint64_t flags)
{
	struct catalog *catalog = &reader->catalog;
	const struct named_function *function =
		item_at(reader, &catalog->functions, get_number(reader, UINT32_MAX));
	struct rawpmu_place place = { .kind = 1U << (flags >> PLACE_KIND_SHIFT & 15) >> 1 };
	const struct rawpmu_place *added;

	place.symbol_offset = get_number(reader, UINT64_MAX);
	if (flags & PLACE_HAS_LINE) {
		place.source = item_at(reader, &catalog->sources, get_number(reader, UINT32_MAX));
		place.line = get_number(reader, UINT32_MAX);
	}
	if (!function || reader->error)
		return NULL;
	place.offset = function->start + place.symbol_offset;
	if (*function->name)
		place.symbol = function->name;
	else
		place.symbol_offset = 0;
	added = catalog_add_place(catalog, function->object, &place);
	if (!added)
		note_error(reader, ENOMEM);
	return added;
}

static uint64_t get_address(struct rawpmu_file_reader *reader, const struct rawpmu_place **place)
{
	const struct rawpmu_place *fileless = reader->catalog.own.fileless_places;
	uint64_t first = get_number(reader, UINT32_MAX), number = first >> 1;

	if (first & PLACE_NEW)
		*place = get_new_place(reader, first);
	else if (number < RAWPMU_OBJECT_FILE)
		*place = &fileless[number];
	else
		*place = item_at(reader, &reader->catalog.places, number - RAWPMU_OBJECT_FILE);
	if (!*place)
		*place = &fileless[RAWPMU_OBJECT_UNKNOWN];
	return get_change(reader, &reader->state.base) + (*place)->offset;
}

static void note_stream_error(struct rawpmu_file_reader *reader)
{
	note_error(reader, ferror(reader->stream) ? errno ?: EIO : ENODATA);
}

static bool take(struct rawpmu_file_reader *reader, void *bytes, size_t size)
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

/* Returns its type, unless there is an error. */
static int next_entry(struct rawpmu_file_reader *reader)
{
	uint8_t *body = reader->entry + ENTRY_HEAD_SIZE;
	uint16_t size;
	uint32_t crc;

	if (!take_head(reader))
		return 0;
	/* After a crash, blocks that were never written read as zeros. */
	if (!reader->entry[0])
		note_error(reader, ENODATA);
	memcpy(&size, reader->entry + 1, sizeof(size));
	if (!take(reader, body, size + ENTRY_CRC_SIZE))
		return 0;
	memcpy(&crc, body + size, sizeof(crc));
	if (crc != crc32(0, reader->entry, ENTRY_HEAD_SIZE + size)) {
		note_error(reader, crc ? EBADMSG : ENODATA);
		return 0;
	}
	reader->at = body;
	reader->end = body + size;
	return reader->entry[0];
}

static int explain(const struct rawpmu_file_reader *reader)
{
	if (reader->error != ENODATA && reader->error != EBADMSG)
		return rawpmu_fail(reader->error, "%m");
	return rawpmu_fail(reader->error, "the file is %s after %" PRIu64 " whole record%s",
			   reader->error == ENODATA ? "cut short" : "damaged", reader->nr_records,
			   reader->nr_records == 1 ? "" : "s");
}

static const char *machine_name(uint64_t machine)
{
	switch (machine) {
	case EM_X86_64:
		return "x86-64";
	case EM_AARCH64:
		return "arm64";
	case EM_PPC64:
		return "powerpc64";
	default:
		return "another architecture";
	}
}

/* Syscall numbers and ABIs mean something else on each architecture. */
static int check_machine(struct rawpmu_file_reader *reader)
{
	uint64_t machine = reader->at < reader->end ? get_number(reader, UINT16_MAX) : FIRST_MACHINE;

	if (reader->error)
		return explain(reader);
	if (machine == OUR_MACHINE)
		return 0;
	return rawpmu_fail(EBADMSG, "the file was recorded on %s (ELF machine %" PRIu64 "), and this rawpmu reads only those of %s",
			   machine_name(machine), machine, machine_name(OUR_MACHINE));
}

static int read_header(struct rawpmu_file_reader *reader)
{
	struct rawpmu_file_info *info = &reader->info;
	char magic[FILE_MAGIC_SIZE];
	size_t size = fread(magic, 1, sizeof(magic), reader->stream);
	uint32_t version;

	if (memcmp(magic, FILE_MAGIC, size) != 0)
		return rawpmu_fail(EBADMSG, "not a trace file: those come from 'rawpmu record'");
	if (!take(reader, &version, sizeof(version)))
		return explain(reader);
	if (version != FILE_VERSION)
		return rawpmu_fail(EPROTONOSUPPORT,
				   "the file has version %u, and this rawpmu reads up to version %d",
				   version, FILE_VERSION);
	if (next_entry(reader) != ENTRY_INFO)
		note_error(reader, EBADMSG);

	info->flags = get_number(reader, UINT32_MAX);
	info->filter = get_number(reader, UINT32_MAX);
	info->depth = get_number(reader, RAWPMU_MAX_DEPTH);
	info->epoch_ns = (int64_t)get_signed(reader);
	info->nr_counts = get_number(reader, RAWPMU_MAX_COUNTS);
	for (uint32_t i = 0; i < info->nr_counts; i++)
		info->count_names[i] = get_string(reader, &reader->catalog.strings, 0);
	return check_machine(reader);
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
	histories_free(&reader->histories);
	free(reader);
}

const struct rawpmu_file_info *rawpmu_file_get_info(const struct rawpmu_file_reader *reader)
{
	return &reader->info;
}

uint64_t file_history_id(const struct rawpmu_file_reader *reader)
{
	return reader->history_id;
}

static void read_object(struct rawpmu_file_reader *reader)
{
	struct rawpmu_object object = { .type = RAWPMU_OBJECT_FILE };
	const void *path, *build_id;
	size_t length = get_bytes(reader, UINT16_MAX, &path);

	object.path = path;
	object.build_id_size = get_bytes(reader, RAWPMU_MAX_BUILD_ID, &build_id);
	memcpy(object.build_id, build_id, object.build_id_size);
	object.size = get_number(reader, UINT64_MAX);
	object.mtime_ns = get_number(reader, UINT64_MAX);
	if (!reader->error && !catalog_add_object(&reader->catalog, &object, length))
		note_error(reader, ENOMEM);
}

static void read_function(struct rawpmu_file_reader *reader)
{
	struct object *object = get_object(reader);
	uint64_t start = get_number(reader, UINT64_MAX);
	struct named_function *function =
		get_string(reader, &reader->catalog.functions, sizeof(*function));

	if (object->public.type != RAWPMU_OBJECT_FILE)
		note_error(reader, EBADMSG);
	if (function) {
		function->object = object;
		function->start = start;
	}
}

static const struct edge *get_edge(struct rawpmu_file_reader *reader)
{
	uint64_t number = get_number(reader, 2 * NR_EDGES - 1);
	struct edge *edge = &reader->state.edges[number >> 1];

	if (number & 1) {
		edge->branch.from = get_address(reader, &edge->places.from);
		edge->branch.to = get_address(reader, &edge->places.to);
	} else if (!edge->places.from) {
		note_error(reader, EBADMSG);
	}
	return edge;
}

static void get_history(struct rawpmu_file_reader *reader, struct lane *lane, size_t count)
{
	struct rawpmu_record *record = &reader->out.record;
	size_t stored, skipped, kept;

	record->fresh = get_number(reader, count);
	stored = get_number(reader, count);
	skipped = get_number(reader, RAWPMU_MAX_DEPTH);
	kept = count - stored;
	if (skipped + kept > lane->nr_branches) {
		note_error(reader, EBADMSG);
		return;
	}
	if (stored != skipped) {
		memmove(lane->branches + stored, lane->branches + skipped,
			kept * sizeof(*lane->branches));
		memmove(lane->places + stored, lane->places + skipped, kept * sizeof(*lane->places));
		memmove(lane->timings + stored, lane->timings + skipped,
			kept * sizeof(*lane->timings));
	}
	for (size_t i = 0; i < stored; i++) {
		const struct edge *edge = get_edge(reader);

		lane->branches[i] = edge->branch;
		lane->places[i] = edge->places;
		if (record->flags & RAWPMU_FLAG_TIMING) {
			lane->timings[i].flags = get_number(reader, UINT16_MAX);
			lane->timings[i].cycles = get_number(reader, UINT16_MAX);
		}
	}
	if (!(record->flags & RAWPMU_FLAG_TIMING))
		memset(lane->timings, 0, sizeof(lane->timings));
	lane->nr_branches = count;
}

static uint8_t *pad(struct rawpmu_file_reader *reader, uint8_t *end)
{
	while ((end - reader->out.rest) % sizeof(uint64_t))
		*end++ = 0;
	return end;
}

static void read_payloads(struct rawpmu_file_reader *reader)
{
	for (size_t left = get_number(reader, UINT16_MAX); left && !reader->error; left--) {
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
		memset(at, 0, size);
		memcpy(mempcpy(at, &payload, sizeof(payload)), data, payload.size);
		reader->payloads_size += size;
	}
}

/* Puts them before the record's counts, which finish at @end. Returns the record's new end. */
static uint8_t *insert_payloads(struct rawpmu_file_reader *reader, uint8_t *end)
{
	size_t size = reader->payloads_size;
	uint8_t *counts = end - reader->out.record.nr_counts * sizeof(uint64_t);

	memmove(counts + size, counts, end - counts);
	memcpy(counts, reader->payloads, size);
	reader->payloads_size = 0;
	reader->out.record.flags |= RAWPMU_FLAG_PAYLOAD;
	if (end + size - (uint8_t *)&reader->out > UINT16_MAX)
		note_error(reader, EBADMSG);
	return end + size;
}

/* These two fill in what follows the record, and return its end. */
static uint8_t *get_branches_and_counts(struct rawpmu_file_reader *reader, struct lane *lane)
{
	struct rawpmu_record *record = &reader->out.record;
	size_t count = get_number(reader, RAWPMU_MAX_DEPTH);
	uint8_t *end;

	if (count)
		get_history(reader, lane, count);
	record->nr_branches = count;
	if (count && !reader->error) {
		struct history *history = histories_intern(&reader->histories,
							   history_hash(lane->branches, count),
							   lane->branches, lane->places, count);

		if (history)
			reader->history_id = history->id;
		else
			note_error(reader, ENOMEM);
	}
	memcpy(reader->places.branches, lane->places, count * sizeof(*lane->places));
	end = mempcpy(reader->out.rest, lane->branches, count * sizeof(*lane->branches));
	if (record->flags & RAWPMU_FLAG_TIMING)
		end = pad(reader, mempcpy(end, lane->timings, count * sizeof(*lane->timings)));

	record->nr_counts = get_number(reader, reader->info.nr_counts);
	for (uint32_t i = 0; i < record->nr_counts; i++) {
		uint64_t value = get_signed(reader);

		end = mempcpy(end, &value, sizeof(value));
	}
	return end;
}

static uint8_t *get_mapped(struct rawpmu_file_reader *reader)
{
	const void *name;
	size_t size = get_bytes(reader, RAWPMU_MAP_NAME_SIZE - 1, &name);
	/* Payloads are found from the first NUL, so the name must end there. */
	uint8_t *end = mempcpy(reader->out.rest, name, strnlen(name, size));

	*end++ = '\0';
	reader->places.mapped = &get_object(reader)->public;
	return pad(reader, end);
}

static void read_record(struct rawpmu_file_reader *reader)
{
	struct rawpmu_record *record = &reader->out.record;
	unsigned int changed;
	struct lane *lane;
	uint8_t *end;

	reader->history_id = 0;
	memset(record, 0, offsetof(struct rawpmu_record, syscall));
	record->type = get_number(reader, UINT16_MAX);
	record->flags = get_number(reader, UINT16_MAX) & ~RAWPMU_FLAG_PAYLOAD;
	record->seq = get_change(reader, &reader->state.seq);
	record->time_ns = get_change(reader, &reader->state.time_ns);
	record->tid = get_number(reader, UINT32_MAX);
	lane = &reader->state.lanes[record->tid % NR_LANES];
	record->pid = get_change(reader, &lane->pid);
	record->cpu = get_number(reader, UINT32_MAX);
	record->ip = get_address(reader, &reader->places.ip);
	reader->places.mapped = &reader->catalog.own.fileless[RAWPMU_OBJECT_UNKNOWN].public;

	for (changed = get_number(reader, UINT8_MAX); changed; changed &= changed - 1)
		get_change(reader, &lane->details[__builtin_ctz(changed)]);
	memcpy(&record->syscall, lane->details, sizeof(lane->details));

	end = record->type == RAWPMU_RECORD_MAP ? get_mapped(reader) :
						  get_branches_and_counts(reader, lane);
	if (reader->payloads_size)
		end = insert_payloads(reader, end);
	record->size = sizeof(*record) + (end - reader->out.rest);
}

int rawpmu_file_read(struct rawpmu_file_reader *reader, const struct rawpmu_record **record,
		     const struct rawpmu_places **places)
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
		case ENTRY_RECORD:
			read_record(reader);
			if (reader->error)
				break;
			reader->nr_records++;
			*record = &reader->out.record;
			*places = &reader->places;
			return 1;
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
	return reader->error ? explain(reader) : 0;
}
