// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads a record of either version, and lays it out as the module did. */
#include "reader.h"

_Static_assert(sizeof(struct rawpmu_snapshot) + RAWPMU_MAX_COUNTS * sizeof(uint64_t) <=
	       sizeof(struct rawpmu_record) + RAWPMU_MAP_NAME_SIZE, "no room for the longest record");

static uint8_t *pad(struct rawpmu_file_reader *reader, uint8_t *end)
{
	while ((end - reader->out.rest) % sizeof(uint64_t))
		*end++ = 0;
	return end;
}

/* Puts the payloads before the record's counts, which finish at @end. Returns the record's new end. */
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

static struct lane *get_thread(struct rawpmu_file_reader *reader)
{
	struct lane *lane = state_choose_lane(&reader->state, get_number(reader, UINT32_MAX));

	if (!lane) {
		note_error(reader, ENOMEM);
		return NULL;
	}
	get_change(reader, &lane->pid);
	reader->state.cpu = get_number(reader, UINT32_MAX);
	return lane;
}

static inline void get_details(struct rawpmu_file_reader *reader, struct event *event,
			       unsigned int changed)
{
	for (; changed; changed &= changed - 1)
		get_change(reader, &event->details[__builtin_ctz(changed)]);
}

/* Unsigned, and little-endian like the host. */
static inline unsigned int get_fixed(struct rawpmu_file_reader *reader, size_t size)
{
	uint16_t value = 0;

	if ((size_t)(reader->end - reader->at) < size) {
		note_error(reader, EBADMSG);
		return 0;
	}
	memcpy(&value, reader->at, size);
	reader->at += size;
	return value;
}

static inline const struct edge *get_edge(struct rawpmu_file_reader *reader, size_t slot,
					  unsigned int form)
{
	struct edge *edge = &reader->edges[slot % NR_EDGES];

	if (form == BRANCH_NEW) {
		edge->branch.from = get_address(reader, &edge->places.from);
		edge->branch.to = get_address(reader, &edge->places.to);
	}
	if (slot >= NR_EDGES || form > BRANCH_MOVED || !edge->places.from) {
		note_error(reader, EBADMSG);
	} else if (form == BRANCH_MOVED) {
		edge->branch.from = *base_of(reader, edge->places.from) + edge->places.from->offset;
		edge->branch.to = *base_of(reader, edge->places.to) + edge->places.to->offset;
	}
	return edge;
}

/* There it is a number, which nearly always has two bytes. */
static inline const struct edge *get_edge_of_version_1(struct rawpmu_file_reader *reader)
{
	const uint8_t *at = reader->at;
	size_t number;

	if (reader->end - at >= 2 && at[0] >= 0x80 && at[1] < 0x80) {
		number = (at[0] & 0x7f) | at[1] << 7;
		reader->at += 2;
	} else {
		number = get_number(reader, UINT16_MAX);
	}
	return get_edge(reader, number >> 1, number & 1 ? BRANCH_NEW : BRANCH_KNOWN);
}

/* An array is @stored new items, and then @kept of an older one, after its first @skipped. */
struct overlap {
	size_t stored;
	size_t skipped;
	size_t kept;
};

static inline struct overlap get_overlap(struct rawpmu_file_reader *reader, size_t count,
					 size_t nr_older)
{
	struct overlap overlap;

	overlap.stored = get_number(reader, count);
	overlap.skipped = get_number(reader, RAWPMU_MAX_DEPTH);
	overlap.kept = count - overlap.stored;
	if (overlap.skipped + overlap.kept <= nr_older)
		return overlap;
	note_error(reader, EBADMSG);
	return (struct overlap){};
}

static void keep_branches(struct history *history, const struct history *older,
			  struct overlap overlap)
{
	if (!older || !overlap.kept)
		return;
	memcpy(history->branches + overlap.stored, older->branches + overlap.skipped,
	       overlap.kept * sizeof(*older->branches));
	memcpy(history->places.branches + overlap.stored, older->places.branches + overlap.skipped,
	       overlap.kept * sizeof(*older->places.branches));
}

static void keep_timings(struct lane *lane, struct overlap overlap)
{
	if (overlap.kept && overlap.stored != overlap.skipped)
		memmove(lane->timings + overlap.stored, lane->timings + overlap.skipped,
			overlap.kept * sizeof(*lane->timings));
}

static struct history *get_new_history(struct rawpmu_file_reader *reader, const struct history *older)
{
	size_t count = get_number(reader, RAWPMU_MAX_DEPTH);
	struct overlap overlap = get_overlap(reader, count, older ? older->nr_branches : 0);
	struct history *history;

	if (!count)
		return NULL;
	history = histories_add(&reader->state.histories, count);
	if (!history) {
		note_error(reader, ENOMEM);
		return NULL;
	}
	for (size_t i = 0; i < overlap.stored; i++) {
		unsigned int bits = get_fixed(reader, sizeof(uint16_t));
		const struct edge *edge = get_edge(reader, bits >> BRANCH_FORM_BITS,
						   bits % (1 << BRANCH_FORM_BITS));

		history->branches[i] = edge->branch;
		history->places.branches[i] = edge->places;
	}
	keep_branches(history, older, overlap);
	return history;
}

static void get_timings(struct rawpmu_file_reader *reader, struct lane *lane, size_t count)
{
	struct overlap overlap = get_overlap(reader, count, lane->nr_timings);

	keep_timings(lane, overlap);
	for (size_t i = 0; i < overlap.stored; i++) {
		uint64_t number = get_number(reader, UINT16_MAX << TIMING_FLAG_BITS | TIMING_FLAGS_FOLLOW);
		uint64_t flags = number & TIMING_FLAGS_FOLLOW;

		if (flags == TIMING_FLAGS_FOLLOW)
			flags = get_number(reader, UINT16_MAX);
		lane->timings[i] = (struct rawpmu_timing){ flags, number >> TIMING_FLAG_BITS };
	}
	lane->nr_timings = count;
}

/* Returns the lane's new history, or NULL after an error. */
static struct history *get_history(struct rawpmu_file_reader *reader, struct lane *lane,
				   enum history_form form)
{
	struct rawpmu_record *record = &reader->out.record;
	struct file_state *state = &reader->state;
	struct history *history = lane->history;
	size_t fresh = get_number(reader, RAWPMU_MAX_DEPTH);

	if (form == HISTORY_KNOWN)
		history = histories_get(&state->histories,
					state->histories.last_id - get_number(reader, NR_HISTORIES));
	else if (form == HISTORY_NEW)
		history = get_new_history(reader, lane->history);
	if (!history || fresh > history->nr_branches || record->type == RAWPMU_RECORD_MAP) {
		note_error(reader, EBADMSG);
		return NULL;
	}
	if (form == HISTORY_KNOWN)
		lane->event = state->events[history->id % NR_HISTORIES];
	if (form != HISTORY_OF_LANE)
		history_hold(&lane->history, history);
	if (record->flags & RAWPMU_FLAG_TIMING)
		get_timings(reader, lane, history->nr_branches);
	record->fresh = fresh;
	return history;
}

/* The same for version 1, which has the timing among the branches, and no numbers for histories. */
static struct history *get_history_of_version_1(struct rawpmu_file_reader *reader, struct lane *lane,
						size_t count)
{
	bool has_timing = reader->out.record.flags & RAWPMU_FLAG_TIMING;
	size_t nr_older = lane->history ? lane->history->nr_branches : 0;
	struct history read, *history;
	struct overlap overlap;

	reader->out.record.fresh = get_number(reader, count);
	overlap = get_overlap(reader, count, nr_older);
	if (has_timing)
		keep_timings(lane, overlap);
	else if (lane->nr_timings)
		memset(lane->timings, 0, sizeof(lane->timings));
	lane->nr_timings = has_timing ? count : 0;
	if (overlap.kept == count && count == nr_older)
		return lane->history;

	for (size_t i = 0; i < overlap.stored; i++) {
		const struct edge *edge = get_edge_of_version_1(reader);

		read.branches[i] = edge->branch;
		read.places.branches[i] = edge->places;
		if (has_timing) {
			lane->timings[i].flags = get_number(reader, UINT16_MAX);
			lane->timings[i].cycles = get_number(reader, UINT16_MAX);
		}
	}
	if (reader->error)
		return NULL;
	keep_branches(&read, lane->history, overlap);
	history = histories_intern(&reader->state.histories, history_hash(read.branches, count),
				   read.branches, read.places.branches, count);
	if (!history)
		note_error(reader, ENOMEM);
	history_hold(&lane->history, history);
	return history;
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

static uint8_t *get_counts(struct rawpmu_file_reader *reader, uint8_t *end)
{
	reader->out.record.nr_counts = get_number(reader, reader->info.nr_counts);
	for (uint32_t i = 0; i < reader->out.record.nr_counts; i++) {
		uint64_t value = get_signed(reader);

		end = mempcpy(end, &value, sizeof(value));
	}
	return end;
}

/* Reads the fields that end a record in both versions, and lays it out. @history may be NULL. */
static inline __attribute__((always_inline)) const struct rawpmu_places *
finish_record(struct rawpmu_file_reader *reader, const struct lane *lane, struct history *history,
	      bool has_counts)
{
	struct rawpmu_places *places = history ? &history->places : &reader->places;
	struct rawpmu_record *record = &reader->out.record;
	size_t count = history ? history->nr_branches : 0;
	uint8_t *end = reader->out.rest + count * sizeof(struct rawpmu_branch);

	record->seq = reader->state.seq;
	record->time_ns = reader->state.time_ns;
	record->pid = lane->pid;
	record->tid = reader->state.tid;
	record->cpu = reader->state.cpu;
	record->ip = lane->event.ip;
	record->nr_branches = count;
	record->nr_counts = 0;
	memcpy(&record->syscall, lane->event.details, sizeof(lane->event.details));
	places->ip = lane->event.place;
	places->mapped = &reader->catalog.own.fileless[RAWPMU_OBJECT_UNKNOWN].public;

	if (history) {
		if (history->id != reader->history_id)
			memcpy(reader->out.rest, history->branches, count * sizeof(*history->branches));
		reader->history_id = history->id;
		if (record->flags & RAWPMU_FLAG_TIMING)
			end = pad(reader, mempcpy(end, lane->timings, count * sizeof(*lane->timings)));
	} else {
		reader->history_id = 0;
		record->fresh = 0;
	}
	if (record->type == RAWPMU_RECORD_MAP)
		end = get_mapped(reader);
	else if (has_counts)
		end = get_counts(reader, end);
	if (reader->payloads_size)
		end = insert_payloads(reader, end);
	record->size = sizeof(*record) + (end - reader->out.rest);
	return places;
}

const struct rawpmu_places *read_record(struct rawpmu_file_reader *reader)
{
	unsigned int parts = get_number(reader, ALL_PARTS), form = parts & PART_HISTORY;
	struct rawpmu_record *record = &reader->out.record;
	struct file_state *state = &reader->state;
	struct history *history = NULL;
	struct lane *lane;

	record->type = get_number(reader, UINT16_MAX);
	record->flags = get_number(reader, UINT16_MAX) & ~RAWPMU_FLAG_PAYLOAD;
	get_change(reader, &state->time_ns);
	state->seq++;
	if (parts & PART_SEQ)
		get_change(reader, &state->seq);
	lane = parts & PART_THREAD ? get_thread(reader) : state->lane;
	if (!lane) {
		note_error(reader, EBADMSG);
		return NULL;
	}

	if (form != HISTORY_NONE) {
		history = get_history(reader, lane, form);
		if (!history)
			return NULL;
	}
	if (parts & PART_IP)
		lane->event.ip = get_address(reader, &lane->event.place);
	else if (!lane->event.place)
		note_error(reader, EBADMSG);
	if (parts & PART_DETAILS)
		get_details(reader, &lane->event, get_fixed(reader, sizeof(uint8_t)));
	if (form >= HISTORY_KNOWN)
		state->events[history->id % NR_HISTORIES] = lane->event;
	return finish_record(reader, lane, history, parts & PART_COUNTS);
}

const struct rawpmu_places *read_record_of_version_1(struct rawpmu_file_reader *reader)
{
	struct rawpmu_record *record = &reader->out.record;
	struct lane *lane;
	size_t count;

	record->type = get_number(reader, UINT16_MAX);
	record->flags = get_number(reader, UINT16_MAX) & ~RAWPMU_FLAG_PAYLOAD;
	get_change(reader, &reader->state.seq);
	get_change(reader, &reader->state.time_ns);
	lane = get_thread(reader);
	if (!lane)
		return NULL;
	lane->event.ip = get_address(reader, &lane->event.place);
	get_details(reader, &lane->event, get_number(reader, UINT8_MAX));
	count = record->type == RAWPMU_RECORD_MAP ? 0 : get_number(reader, RAWPMU_MAX_DEPTH);
	return finish_record(reader, lane, count ? get_history_of_version_1(reader, lane, count) : NULL,
			     true);
}
