// SPDX-License-Identifier: LGPL-2.1-or-later
/* Writes a record as its differences from what the file already has. */
#include <errno.h>
#include <rawpmu-count.h>

#include "writer.h"

/* An array is @stored new items, and then an older array without its first @skipped. */
struct overlap {
	size_t stored;
	size_t skipped;
};

/* Histories share their newest old branches, and call stacks their oldest. */
static inline struct overlap find_overlap(const void *items, const struct rawpmu_record *record,
					  const void *older, size_t nr_older, size_t size)
{
	size_t stored = record->nr_branches, skipped = nr_older, old = stored - record->fresh;

	if (old && old <= nr_older && !memcmp(items + record->fresh * size, older, old * size))
		return (struct overlap){ record->fresh, 0 };
	while (stored && skipped &&
	       !memcmp(items + (stored - 1) * size, older + (skipped - 1) * size, size)) {
		stored--;
		skipped--;
	}
	return (struct overlap){ stored, skipped };
}

/* It goes by the offsets in their pages, so a branch has the same slot in every process. */
static size_t slot_of(const struct rawpmu_branch *branch)
{
	return (uint32_t)(branch->from << 20 | (branch->to & 0xfff)) * HASH_MULTIPLIER >>
	       (64 - EDGE_BITS);
}

static inline uint8_t *put_branch(struct rawpmu_file_writer *writer, uint8_t *at,
				  const struct rawpmu_branch *branch,
				  const struct rawpmu_branch_places *places)
{
	const uint64_t *bases = writer->state.bases;
	size_t slot = slot_of(branch);
	struct written_edge *written = &writer->edges[writer->edge_of_slot[slot]];
	struct edge *edge = &written->edge;

	if (edge->places.from == places->from && edge->places.to == places->to) {
		if (edge->branch.from == branch->from && edge->branch.to == branch->to)
			return put_16_bits(at, slot << BRANCH_FORM_BITS | BRANCH_KNOWN);
		if (branch->from == bases[written->bases[0]] + places->from->offset &&
		    branch->to == bases[written->bases[1]] + places->to->offset) {
			edge->branch = *branch;
			return put_16_bits(at, slot << BRANCH_FORM_BITS | BRANCH_MOVED);
		}
	}
	if (written == writer->edges) {
		writer->edge_of_slot[slot] = ++writer->last_edge;
		written += writer->last_edge;
	}
	written->edge = (struct edge){ *branch, *places };
	at = put_16_bits(at, slot << BRANCH_FORM_BITS | BRANCH_NEW);
	at = put_address(writer, at, branch->from, places->from, &written->bases[0]);
	return put_address(writer, at, branch->to, places->to, &written->bases[1]);
}

static __attribute__((noinline)) uint8_t *
put_new_history(struct rawpmu_file_writer *writer, uint8_t *at, const struct rawpmu_record *record,
		const struct history *history, const struct history *older)
{
	const struct rawpmu_branch_places *places = history->places.branches;
	size_t count = history->nr_branches;
	struct overlap overlap = { count, 0 };

	if (older) {
		overlap = find_overlap(history->branches, record, older->branches, older->nr_branches,
				       sizeof(*older->branches));
		if (memcmp(places + overlap.stored, older->places.branches + overlap.skipped,
			   (count - overlap.stored) * sizeof(*places)) != 0)
			overlap = (struct overlap){ count, 0 };
	}
	at = put_number(at, count);
	at = put_number(at, overlap.stored);
	at = put_number(at, overlap.skipped);
	for (size_t i = 0; i < overlap.stored; i++)
		at = put_branch(writer, at, &history->branches[i], &places[i]);
	return at;
}

static __attribute__((noinline)) uint8_t *
put_timings(uint8_t *at, struct lane *lane, const struct rawpmu_record *record)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);
	struct overlap overlap = find_overlap(timings, record, lane->timings, lane->nr_timings,
					      sizeof(*timings));

	at = put_number(at, overlap.stored);
	at = put_number(at, overlap.skipped);
	for (size_t i = 0; i < overlap.stored; i++) {
		uint64_t cycles = (uint64_t)timings[i].cycles << TIMING_FLAG_BITS;

		if (timings[i].flags < TIMING_FLAGS_FOLLOW)
			at = put_number(at, cycles | timings[i].flags);
		else
			at = put_number(put_number(at, cycles | TIMING_FLAGS_FOLLOW), timings[i].flags);
	}
	lane->nr_timings = record->nr_branches;
	memcpy(lane->timings, timings, record->nr_branches * sizeof(*timings));
	return at;
}

/* These two find the record's history among the file's, or add it. NULL if memory ran out. */
static struct history *history_by_id(struct rawpmu_file_writer *writer,
				     const struct rawpmu_record *record,
				     const struct rawpmu_places *places, uint64_t id)
{
	struct given_id *known = &writer->ids[id % NR_HISTORIES];
	struct history *history = writer->state.lane->history;
	size_t count = record->nr_branches;

	if (known->given == id) {
		if (!history || history->id != known->ours)
			history = histories_get(&writer->state.histories, known->ours);
		if (history && history->nr_branches == count)
			return history;
	}
	history = histories_add(&writer->state.histories, count);
	if (!history)
		return NULL;
	memcpy(history->branches, rawpmu_branches(record), count * sizeof(*history->branches));
	memcpy(history->places.branches, places->branches, count * sizeof(*places->branches));
	*known = (struct given_id){ id, history->id };
	return history;
}

static struct history *history_by_content(struct file_state *state,
					  const struct rawpmu_record *record,
					  const struct rawpmu_places *places)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	struct history *last = state->lane->history;
	size_t count = record->nr_branches;

	if (!record->fresh && last && last->nr_branches == count &&
	    !memcmp(last->branches, branches, count * sizeof(*branches)) &&
	    !memcmp(last->places.branches, places->branches, count * sizeof(*places->branches)))
		return last;
	return histories_intern(&state->histories, history_hash(branches, count), branches,
				places->branches, count);
}

/* The first byte of a record says which parts it has. Each of the next two sets its own bits. */
static uint8_t *put_history(struct rawpmu_file_writer *writer, uint8_t *at, unsigned int *parts,
			    const struct rawpmu_record *record, const struct rawpmu_places *places,
			    uint64_t given_id)
{
	struct file_state *state = &writer->state;
	uint64_t last_id = state->histories.last_id;
	struct lane *lane = state->lane;
	struct history *history = given_id ? history_by_id(writer, record, places, given_id) :
					     history_by_content(state, record, places);

	if (!history) {
		writer->error = ENOMEM;
		return at;
	}
	*at++ = record->fresh;
	if (history == lane->history) {
		*parts |= HISTORY_OF_LANE;
	} else {
		if (history->id <= last_id) {
			*parts |= HISTORY_KNOWN;
			at = put_number(at, last_id - history->id);
			lane->event = state->events[history->id % NR_HISTORIES];
		} else {
			*parts |= HISTORY_NEW;
			at = put_new_history(writer, at, record, history, lane->history);
		}
		history_hold(&lane->history, history);
	}
	return record->flags & RAWPMU_FLAG_TIMING ? put_timings(at, lane, record) : at;
}

static uint8_t *put_details(uint8_t *at, unsigned int *parts, struct event *event,
			    const void *details)
{
	unsigned int changed = 0;
	uint8_t *end = at + 1;

#pragma GCC unroll 8
	for (int i = 0; i < DETAIL_WORDS; i++) {
		uint64_t word;

		memcpy(&word, details + i * sizeof(word), sizeof(word));
		if (word != event->details[i]) {
			changed |= 1U << i;
			end = put_change(end, &event->details[i], word);
		}
	}
	if (!changed)
		return at;
	*parts |= PART_DETAILS;
	*at = changed;
	return end;
}

/* They take fewer bytes here than in the record. Only a whole record knows which block it is in. */
static __attribute__((noinline)) void add_payloads(struct rawpmu_file_writer *writer,
						   const struct rawpmu_record *record)
{
	const struct rawpmu_payload *payload = NULL;
	uint8_t *at;

	if (payloads_size(writer) + record->size > UINT16_MAX)
		send_records(writer);
	at = writer->payloads_end;
	while ((payload = rawpmu_next_payload(record, payload))) {
		at = put_number(put_number(at, writer->records_passed), payload->type);
		at = put_bytes(at, rawpmu_payload_data(payload), payload->size);
		writer->records_passed = 0;
	}
	writer->payloads_end = at;
}

void add_record(struct rawpmu_file_writer *writer, const struct rawpmu_record *record,
		const struct rawpmu_places *places, uint64_t history_id)
{
	bool is_map = record->type == RAWPMU_RECORD_MAP;
	struct file_state *state = &writer->state;
	const void *details = &record->syscall;
	struct lane *lane = state->lane;
	uint8_t *at = writer->end + 1;
	struct rawpmu_record copy;
	unsigned int parts = 0;
	uint8_t base;

	at = put_number(at, record->type);
	at = put_number(at, record->flags & ~RAWPMU_FLAG_PAYLOAD);
	at = put_change(at, &state->time_ns, record->time_ns);
	if (record->seq != ++state->seq) {
		parts |= PART_SEQ;
		at = put_change(at, &state->seq, record->seq);
	}
	if (!lane || record->tid != state->tid || record->pid != lane->pid ||
	    record->cpu != state->cpu) {
		lane = state_choose_lane(state, record->tid);
		if (!lane) {
			writer->error = ENOMEM;
			return;
		}
		parts |= PART_THREAD;
		state->cpu = record->cpu;
		at = put_number(at, record->tid);
		at = put_change(at, &lane->pid, record->pid);
		at = put_number(at, record->cpu);
	}

	if (is_map) {
		/* The id means nothing outside the context that gave it. */
		copy = *record;
		copy.map.file_id = 0;
		details = &copy.syscall;
	} else if (record->nr_branches) {
		at = put_history(writer, at, &parts, record, places, history_id);
	}
	if (record->ip != lane->event.ip || places->ip != lane->event.place) {
		parts |= PART_IP;
		lane->event.ip = record->ip;
		lane->event.place = places->ip;
		at = put_address(writer, at, record->ip, places->ip, &base);
	}
	at = put_details(at, &parts, &lane->event, details);
	if ((parts & PART_HISTORY) >= HISTORY_KNOWN)
		state->events[lane->history->id % NR_HISTORIES] = lane->event;

	if (is_map) {
		at = put_string(at, rawpmu_map_name(record), RAWPMU_MAP_NAME_SIZE - 1);
		at = put_number(at, number_object(writer, places->mapped));
	} else if (record->nr_counts) {
		parts |= PART_COUNTS;
		at = put_number(at, record->nr_counts);
		for (uint32_t i = 0; i < record->nr_counts; i++)
			at = put_signed(at, rawpmu_record_counts(record)[i]);
	}
	if (record->flags & RAWPMU_FLAG_PAYLOAD)
		add_payloads(writer, record);
	writer->records_passed++;
	*writer->end = parts;
	writer->end = at;
}
