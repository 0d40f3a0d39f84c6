// SPDX-License-Identifier: LGPL-2.1-or-later
/* Writes trace files. */
#include <errno.h>
#include <rawpmu-count.h>
#include <search.h>
#include <stdlib.h>
#include <zlib.h>

#include "core/failure.h"
#include "format.h"
#include "trace/common/table.h"

/* These keep every entry within its room. */
#define LONGEST_STRING		4096
#define LONGEST_COUNT_NAME	1024

/* An entry that is being built. */
struct draft {
	uint8_t *end;
	uint8_t bytes[ENTRY_ROOM];
};

/* A function, or with no object a source file. */
struct name {
	const struct rawpmu_object *object;
	uint64_t start;
	const char *text;
	uint64_t number;
};

struct rawpmu_file_writer {
	FILE *stream;
	int error;
	/* The file's own numbers, by the handle's ids. */
	struct table objects;
	struct table places;
	void *names;		/* a tsearch() tree */
	uint64_t nr_functions;
	uint64_t nr_sources;
	/* Objects and names go out while the record that needs them is being built. */
	struct draft record;
	struct draft other;
	struct file_state state;
};

static void put_number(struct draft *entry, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*entry->end++ = number | 0x80;
	*entry->end++ = number;
}

static void put_signed(struct draft *entry, uint64_t number)
{
	put_number(entry, number << 1 ^ -(number >> 63));
}

static void put_change(struct draft *entry, uint64_t *previous, uint64_t number)
{
	put_signed(entry, number - *previous);
	*previous = number;
}

static void put_bytes(struct draft *entry, const void *bytes, size_t size)
{
	put_number(entry, size);
	entry->end = mempcpy(entry->end, bytes, size);
}

static void put_string(struct draft *entry, const char *text, size_t longest)
{
	put_bytes(entry, text, strnlen(text, longest));
}

static struct draft *begin(struct draft *entry, enum entry_type type)
{
	entry->bytes[0] = type;
	entry->end = entry->bytes + ENTRY_HEAD_SIZE;
	return entry;
}

static void emit(struct rawpmu_file_writer *writer, const void *bytes, size_t size)
{
	if (!writer->error && fwrite_unlocked(bytes, size, 1, writer->stream) != 1)
		writer->error = errno ?: EIO;
}

static void send_entry(struct rawpmu_file_writer *writer, struct draft *entry)
{
	size_t size = entry->end - entry->bytes;
	uint16_t body_size = size - ENTRY_HEAD_SIZE;
	uint32_t crc;

	memcpy(entry->bytes + 1, &body_size, sizeof(body_size));
	crc = crc32(0, entry->bytes, size);
	memcpy(entry->end, &crc, sizeof(crc));
	emit(writer, entry->bytes, size + sizeof(crc));
}

static int outcome(const struct rawpmu_file_writer *writer)
{
	return writer->error ? rawpmu_fail(writer->error, "cannot write the trace file: %m") : 0;
}

struct rawpmu_file_writer *rawpmu_file_create(FILE *stream, const struct rawpmu_file_info *info)
{
	const uint32_t version = FILE_VERSION;
	struct rawpmu_file_writer *writer;
	struct draft *entry;

	if (info->nr_counts > RAWPMU_MAX_COUNTS) {
		rawpmu_fail(EINVAL, "a trace file has at most %d counts", RAWPMU_MAX_COUNTS);
		return NULL;
	}
	writer = calloc(1, sizeof(*writer));
	if (!writer) {
		rawpmu_fail(ENOMEM, "out of memory for the trace file");
		return NULL;
	}
	writer->stream = stream;
	emit(writer, FILE_MAGIC, FILE_MAGIC_SIZE);
	emit(writer, &version, sizeof(version));

	entry = begin(&writer->other, ENTRY_INFO);
	put_number(entry, info->flags);
	put_number(entry, info->filter);
	put_number(entry, info->depth);
	put_signed(entry, info->epoch_ns);
	put_number(entry, info->nr_counts);
	for (uint32_t i = 0; i < info->nr_counts; i++)
		put_string(entry, info->count_names[i], LONGEST_COUNT_NAME);
	put_number(entry, OUR_MACHINE);
	send_entry(writer, entry);
	return writer;
}

static uintptr_t add_number(struct rawpmu_file_writer *writer, struct table *numbers, uint32_t id)
{
	uintptr_t number = RAWPMU_OBJECT_FILE + numbers->count;

	if (!table_add(numbers, id, (void *)number))
		writer->error = ENOMEM;
	return number;
}

static uint64_t number_object(struct rawpmu_file_writer *writer, const struct rawpmu_object *object)
{
	uintptr_t number = (uintptr_t)table_get(&writer->objects, object->id);
	struct draft *entry;

	if (number || object->type != RAWPMU_OBJECT_FILE)
		return number ?: object->type;
	entry = begin(&writer->other, ENTRY_OBJECT);
	put_string(entry, object->path, LONGEST_STRING);
	put_bytes(entry, object->build_id, object->build_id_size);
	put_number(entry, object->size);
	put_number(entry, object->mtime_ns);
	send_entry(writer, entry);
	return add_number(writer, &writer->objects, object->id);
}

static int compare_names(const void *left, const void *right)
{
	const struct name *a = left, *b = right;

	return ORDER((uintptr_t)a->object, (uintptr_t)b->object) ?: ORDER(a->start, b->start) ?:
	       strcmp(a->text, b->text);
}

static uint64_t number_name(struct rawpmu_file_writer *writer, struct name name)
{
	struct name **found = tfind(&name, &writer->names, compare_names), *kept;
	struct draft *entry;

	if (found)
		return (*found)->number;
	if (name.object) {
		uint64_t object = number_object(writer, name.object);

		entry = begin(&writer->other, ENTRY_FUNCTION);
		put_number(entry, object);
		put_number(entry, name.start);
		name.number = writer->nr_functions++;
	} else {
		entry = begin(&writer->other, ENTRY_SOURCE);
		name.number = writer->nr_sources++;
	}
	put_string(entry, name.text, LONGEST_STRING);
	send_entry(writer, entry);

	kept = malloc(sizeof(*kept));
	if (!kept || !tsearch(memcpy(kept, &name, sizeof(name)), &writer->names, compare_names)) {
		writer->error = ENOMEM;
		free(kept);
	}
	return name.number;
}

static void put_place(struct rawpmu_file_writer *writer, const struct rawpmu_place *place)
{
	uintptr_t number = (uintptr_t)table_get(&writer->places, place->id);
	uint64_t start = place->symbol ? place->offset - place->symbol_offset : 0;
	struct draft *entry = &writer->record;

	if (number || place->object->type != RAWPMU_OBJECT_FILE) {
		put_number(entry, (number ?: place->object->type) << 1);
		return;
	}
	add_number(writer, &writer->places, place->id);
	put_number(entry, PLACE_NEW | (place->source ? PLACE_HAS_LINE : 0) |
			  ffs((int)place->kind) << PLACE_KIND_SHIFT);
	put_number(entry, number_name(writer, (struct name){
		.object = place->object, .start = start, .text = place->symbol ?: "",
	}));
	put_number(entry, place->offset - start);
	if (place->source) {
		put_number(entry, number_name(writer, (struct name){ .text = place->source }));
		put_number(entry, place->line);
	}
}

static void put_address(struct rawpmu_file_writer *writer, uint64_t address,
			const struct rawpmu_place *place)
{
	put_place(writer, place);
	put_change(&writer->record, &writer->state.base, address - place->offset);
}

static void put_branch(struct rawpmu_file_writer *writer, const struct rawpmu_branch *branch,
		       const struct rawpmu_branch_places *places)
{
	uint64_t slot = ((branch->from * HASH_MULTIPLIER + branch->to) * HASH_MULTIPLIER >> 32) %
			NR_EDGES;
	struct edge edge = { *branch, *places }, *known = &writer->state.edges[slot];
	bool is_new = memcmp(known, &edge, sizeof(edge)) != 0;

	put_number(&writer->record, slot << 1 | is_new);
	if (!is_new)
		return;
	*known = edge;
	put_address(writer, branch->from, places->from);
	put_address(writer, branch->to, places->to);
}

/* Whether the record's branches from @at on, @count of them, are the lane's from @lane_at on. */
static bool repeats(const struct lane *lane, size_t lane_at, const struct rawpmu_record *record,
		    const struct rawpmu_places *places, size_t at, size_t count)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);

	return lane_at + count <= lane->nr_branches &&
	       !memcmp(lane->branches + lane_at, rawpmu_branches(record) + at,
		       count * sizeof(*lane->branches)) &&
	       !memcmp(lane->places + lane_at, places->branches + at,
		       count * sizeof(*lane->places)) &&
	       (!timings || !memcmp(lane->timings + lane_at, timings + at, count * sizeof(*timings)));
}

static void put_history(struct rawpmu_file_writer *writer, struct lane *lane,
			const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);
	size_t count = record->nr_branches, stored = record->fresh, skipped = 0;
	struct draft *entry = &writer->record;

	/* Histories share their newest old branches, and call stacks their oldest. */
	if (stored == count || !repeats(lane, 0, record, places, stored, count - stored)) {
		stored = count;
		skipped = lane->nr_branches;
		while (stored && skipped && repeats(lane, skipped - 1, record, places, stored - 1, 1)) {
			stored--;
			skipped--;
		}
	}
	put_number(entry, record->fresh);
	put_number(entry, stored);
	put_number(entry, skipped);
	for (size_t i = 0; i < stored; i++) {
		put_branch(writer, &rawpmu_branches(record)[i], &places->branches[i]);
		if (timings) {
			put_number(entry, timings[i].flags);
			put_number(entry, timings[i].cycles);
		}
	}

	lane->nr_branches = count;
	memcpy(lane->branches, rawpmu_branches(record), count * sizeof(*lane->branches));
	memcpy(lane->places, places->branches, count * sizeof(*lane->places));
	if (timings)
		memcpy(lane->timings, timings, count * sizeof(*timings));
	else
		memset(lane->timings, 0, sizeof(lane->timings));
}

static void put_details(struct draft *entry, struct lane *lane, const struct rawpmu_record *record)
{
	struct rawpmu_record copy = *record;
	uint64_t details[DETAIL_WORDS];
	unsigned int changed = 0;

	if (record->type == RAWPMU_RECORD_MAP)
		copy.map.file_id = 0;
	memcpy(details, &copy.syscall, sizeof(details));
	for (int i = 0; i < DETAIL_WORDS; i++)
		changed |= (details[i] != lane->details[i]) << i;
	put_number(entry, changed);
	for (int i = 0; i < DETAIL_WORDS; i++) {
		if (changed & 1 << i)
			put_change(entry, &lane->details[i], details[i]);
	}
}

/* They have an entry of their own, which an older reader skips. It is shorter than the record. */
static void send_payloads(struct rawpmu_file_writer *writer, const struct rawpmu_record *record)
{
	struct draft *entry = begin(&writer->other, ENTRY_PAYLOADS);
	const struct rawpmu_payload *payload = NULL;
	uint64_t count = 0;

	while ((payload = rawpmu_next_payload(record, payload)))
		count++;
	put_number(entry, count);
	while ((payload = rawpmu_next_payload(record, payload))) {
		put_number(entry, payload->type);
		put_bytes(entry, rawpmu_payload_data(payload), payload->size);
	}
	send_entry(writer, entry);
}

int rawpmu_file_write(struct rawpmu_file_writer *writer, const struct rawpmu_record *record,
		      const struct rawpmu_places *places)
{
	struct lane *lane = &writer->state.lanes[record->tid % NR_LANES];
	struct draft *entry = begin(&writer->record, ENTRY_RECORD);

	if (record->nr_branches > RAWPMU_MAX_DEPTH || record->fresh > record->nr_branches ||
	    record->nr_counts > RAWPMU_MAX_COUNTS)
		return rawpmu_fail(EINVAL, "a record has more branches or counts than it can");
	if (record->flags & RAWPMU_FLAG_PAYLOAD)
		send_payloads(writer, record);
	put_number(entry, record->type);
	put_number(entry, record->flags & ~RAWPMU_FLAG_PAYLOAD);
	put_change(entry, &writer->state.seq, record->seq);
	put_change(entry, &writer->state.time_ns, record->time_ns);
	put_number(entry, record->tid);
	put_change(entry, &lane->pid, record->pid);
	put_number(entry, record->cpu);
	put_address(writer, record->ip, places->ip);
	put_details(entry, lane, record);
	if (record->type == RAWPMU_RECORD_MAP) {
		put_string(entry, rawpmu_map_name(record), RAWPMU_MAP_NAME_SIZE - 1);
		put_number(entry, number_object(writer, places->mapped));
	} else {
		put_number(entry, record->nr_branches);
		if (record->nr_branches)
			put_history(writer, lane, record, places);
		put_number(entry, record->nr_counts);
		for (uint32_t i = 0; i < record->nr_counts; i++)
			put_signed(entry, rawpmu_record_counts(record)[i]);
	}
	send_entry(writer, entry);
	return outcome(writer);
}

int rawpmu_file_finish(struct rawpmu_file_writer *writer, bool is_whole)
{
	int result;

	if (is_whole)
		send_entry(writer, begin(&writer->other, ENTRY_END));
	table_clear(&writer->objects, NULL);
	table_clear(&writer->places, NULL);
	tdestroy(writer->names, free);
	result = outcome(writer);
	free(writer);
	return result;
}
