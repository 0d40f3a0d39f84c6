// SPDX-License-Identifier: LGPL-2.1-or-later
/* Holds records back until an ENTER's late arguments have come. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/failure.h"
#include "late.h"
#include "trace/symbols/objects.h"

/* A call that takes longer is shown as it is, and its arguments stay in the later record. */
#define MAX_WAIT_NS	2000000000ULL
#define MAX_HELD_BYTES	(16 << 20)

/* Each of the two records has at most RAWPMU_MAX_ARGS_SIZE of arguments. */
#define MAX_GROWTH	(RAWPMU_MAX_ARGS_SIZE + 64)

static char *put_payload(char *at, uint32_t type, const void *head, size_t head_size,
			 const void *data, size_t size)
{
	size_t total = head_size + size, padding = roundup(total, 8) - total;

	at = mempcpy(at, &(struct rawpmu_payload){ type, total }, sizeof(struct rawpmu_payload));
	at = mempcpy(mempcpy(at, head, head_size), data, size);
	return (char *)memset(at, 0, padding) + padding;
}

static size_t count_strings(struct rawpmu_arg argv)
{
	struct rawpmu_arg string;
	size_t count = 0;

	while (rawpmu_argv_take(&argv, &string))
		count++;
	return count;
}

/*
 * A script's argv is as it was passed only from its second string on, and it starts with
 * others. So count from the end. This turns @late into the argv that was passed, at @room.
 */
static bool restore_script_argv(struct rawpmu_arg *late, struct rawpmu_arg early, char *room)
{
	size_t passed = count_strings(early), given = count_strings(*late);
	struct rawpmu_arg first, skipped;
	char *end = room;

	if ((early.flags | late->flags) & RAWPMU_ARG_CUT || given < passed ||
	    !rawpmu_argv_take(&early, &first))
		return false;
	for (; given >= passed; given--)
		rawpmu_argv_take(late, &skipped);
	if (sizeof(struct rawpmu_argument) + 2 + first.size + late->size > RAWPMU_MAX_ARGS_SIZE)
		return false;

	*end++ = (char)first.flags;
	end = mempcpy(stpcpy(end, first.data ?: "") + 1, late->data, late->size);
	*late = (struct rawpmu_arg){ .data = room, .size = end - room, .flags = RAWPMU_ARG_LATE };
	return true;
}

/* Writes one of an ENTER's payloads, with what @later adds to it. */
static char *put_completed(char *at, const struct rawpmu_payload *payload,
			   const struct rawpmu_record *later)
{
	char room[RAWPMU_MAX_ARGS_SIZE];
	struct rawpmu_argument head;
	struct rawpmu_arg arg, late;

	if (!rawpmu_payload_arg(payload, &arg))
		return put_payload(at, payload->type, "", 0, rawpmu_payload_data(payload),
				   payload->size);

	head = (struct rawpmu_argument){ arg.index, arg.flags & ~RAWPMU_ARG_PENDING };
	if (arg.flags & RAWPMU_ARG_PENDING && rawpmu_record_arg(later, payload->type, &late) &&
	    late.data && (!(late.flags & RAWPMU_ARG_SCRIPT) || restore_script_argv(&late, arg, room))) {
		head.flags = late.flags;
		arg = late;
	}
	return put_payload(at, payload->type, &head, sizeof(head), arg.data ?: "", arg.size);
}

static int complete(struct late *late, struct held *held, const struct rawpmu_record *later)
{
	const struct rawpmu_record *old = held->record;
	const struct rawpmu_payload *payload = rawpmu_next_payload(old, NULL);
	size_t counts_size = old->nr_counts * sizeof(uint64_t);
	struct rawpmu_record *new = malloc(old->size + MAX_GROWTH);
	char *at;

	if (!new)
		return rawpmu_fail(ENOMEM, "%m");
	at = mempcpy(new, old, (const char *)payload - (const char *)old);
	for (; payload; payload = rawpmu_next_payload(old, payload))
		at = put_completed(at, payload, later);
	at = mempcpy(at, (const char *)old + old->size - counts_size, counts_size);
	new->size = at - (char *)new;

	late->bytes += new->size - (size_t)old->size;
	free(held->record);
	held->record = new;
	return 0;
}

/* Takes the ENTER whose wait this record ends out of the table, if there is one. */
static struct held *end_wait(struct late *late, const struct rawpmu_record *record)
{
	struct held *held;

	if (record->type == RAWPMU_RECORD_MAP)
		return NULL;
	held = table_take(&late->waiting, record->type == RAWPMU_RECORD_EXEC ? record->exec.old_tid :
									       record->tid);
	if (held)
		held->waits = false;
	return held;
}

void late_give_up(struct late *late)
{
	for (struct held *held = late->first; held; held = held->next)
		held->waits = false;
	table_clear(&late->waiting, NULL);
}

int late_hold(struct late *late, const struct rawpmu_record *record,
	      const struct rawpmu_places *places, uint64_t history_id, bool no_exits)
{
	struct held *held = end_wait(late, record);

	/* After a lost record, an EXIT could belong to a later call. */
	if (record->type == RAWPMU_RECORD_LOST)
		late_give_up(late);
	if (held && (record->type == RAWPMU_RECORD_EXIT || record->type == RAWPMU_RECORD_EXEC)) {
		if (complete(late, held, record))
			return -1;
		if (no_exits && record->type == RAWPMU_RECORD_EXIT) {
			late->left_out++;
			return 0;
		}
	}

	held = malloc(sizeof(*held));
	if (!held)
		return rawpmu_fail(ENOMEM, "%m");
	*held = (struct held){
		.record = malloc(record->size),
		.waits = late_is_awaited(record),
		.has_places = places,
		.history_id = history_id,
	};
	if (!held->record || (held->waits && !table_add(&late->waiting, record->tid, held))) {
		free(held->record);
		free(held);
		return rawpmu_fail(ENOMEM, "%m");
	}
	memcpy(held->record, record, record->size);
	if (places)
		memcpy(&held->places, places, offsetof(struct rawpmu_places, branches) +
		       record->nr_branches * sizeof(*places->branches));
	if (places && late->pins_files)
		held->pinned = objects_pin(places->branches, record->nr_branches);

	*(late->first ? &late->last->next : &late->first) = held;
	late->last = held;
	late->bytes += sizeof(*held) + record->size;
	return 0;
}

int late_wait_ms(const struct late *late, uint64_t now_ns)
{
	uint64_t due_ns = late->first->record->time_ns + MAX_WAIT_NS;

	if (!late->first->waits || late->bytes > MAX_HELD_BYTES || now_ns >= due_ns)
		return 0;
	return (int)howmany(MIN(due_ns - now_ns, MAX_WAIT_NS), 1000000);
}

const struct held *late_take(struct late *late)
{
	struct held *held = late->first;

	if (held->waits)
		table_take(&late->waiting, held->record->tid);
	late->first = held->next;
	late->bytes -= sizeof(*held) + held->record->size;
	late->taken = held;
	return held;
}

void late_release(struct late *late)
{
	if (!late->taken)
		return;
	objects_unpin(late->taken->places.branches, late->taken->pinned);
	free(late->taken->record);
	free(late->taken);
	late->taken = NULL;
}

void late_free(struct late *late)
{
	late_release(late);
	while (late->first) {
		late_take(late);
		late_release(late);
	}
	table_clear(&late->waiting, NULL);
}
