// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps a process's mappings, and those that have gone while a thread may still report them. */
#include <stdlib.h>
#include <string.h>

#include "space.h"

/* A thread that sleeps for ever must not make us keep them all. */
#define MOST_DEAD	64

static void empty(struct mappings *list)
{
	for (size_t i = 0; i < list->count; i++)
		object_put(list->all[i].object);
	free(list->all);
	*list = (struct mappings){};
}

void space_empty(struct space *space)
{
	empty(&space->live);
	empty(&space->dead);
	space->forgotten = (struct mapping){};
}

/* The list gets its own use of the object. */
static bool insert(struct mappings *list, size_t at, struct mapping mapping)
{
	struct mapping *grown = reallocarray(list->all, list->count + 1, sizeof(*grown));

	if (!grown)
		return false;
	memmove(grown + at + 1, grown + at, (list->count++ - at) * sizeof(*grown));
	grown[at] = mapping;
	list->all = grown;
	mapping.object->users++;
	return true;
}

static void erase(struct mappings *list, size_t at)
{
	object_put(list->all[at].object);
	memmove(list->all + at, list->all + at + 1, (--list->count - at) * sizeof(*list->all));
}

bool space_copy(struct space *to, const struct space *from)
{
	for (size_t i = 0; i < from->live.count; i++) {
		if (!insert(&to->live, i, from->live.all[i]))
			return false;
	}
	return true;
}

static void forget(struct space *space, size_t at)
{
	const struct mapping *dead = &space->dead.all[at];
	struct mapping *all = &space->forgotten;

	if (!all->end || dead->start < all->start)
		all->start = dead->start;
	if (dead->end > all->end)
		all->end = dead->end;
	if (dead->time > all->time)
		all->time = dead->time;
	erase(&space->dead, at);
}

static struct mapping part_of(struct mapping mapping, uint64_t start, uint64_t end)
{
	if (start > mapping.start) {
		mapping.offset += start - mapping.start;
		mapping.start = start;
	}
	if (end < mapping.end)
		mapping.end = end;
	return mapping;
}

static bool agree(const struct mapping *a, const struct mapping *b)
{
	return a->object == b->object && (a->object->public.type != RAWPMU_OBJECT_FILE ||
					  a->start - a->offset == b->start - b->offset);
}

static bool bury(struct space *space, struct mapping dead, uint64_t time)
{
	dead.time = time;
	dead.waiting = space->nr_threads;
	/* A JIT compiler flips the same pages again and again. The last death says it all. */
	for (size_t i = space->dead.count; i--;) {
		const struct mapping *older = &space->dead.all[i];

		if (older->start >= dead.start && older->end <= dead.end && agree(older, &dead) &&
		    may_be_rewritten(older) <= may_be_rewritten(&dead))
			erase(&space->dead, i);
	}
	if (space->dead.count == MOST_DEAD)
		forget(space, 0);
	return insert(&space->dead, space->dead.count, dead);
}

/* The index of the first that ends above the address. */
static size_t first_above(const struct mappings *list, uint64_t address)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list->all[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool vacate(struct space *space, const struct mapping *range)
{
	struct mappings *live = &space->live;
	size_t at = first_above(live, range->start);

	while (at < live->count && live->all[at].start < range->end) {
		struct mapping old = live->all[at];

		if (!bury(space, part_of(old, range->start, range->end), range->time))
			return false;
		erase(live, at);
		if (old.start < range->start && !insert(live, at++, part_of(old, 0, range->start)))
			return false;
		if (old.end > range->end && !insert(live, at, part_of(old, range->end, old.end)))
			return false;
	}
	return true;
}

bool space_replace(struct space *space, const struct mapping *mapping)
{
	bool done = vacate(space, mapping);

	if (mapping->object) {
		done = done && insert(&space->live, first_above(&space->live, mapping->start),
				      *mapping);
		object_put(mapping->object);
	}
	return done;
}

bool space_mark_unknown(struct space *space, const struct mapping *range, struct object *unknown)
{
	return bury(space, (struct mapping){ range->start, range->end, .object = unknown },
		    range->time);
}

void space_reported(struct space *space, uint64_t since, uint64_t until)
{
	for (size_t i = space->dead.count; i-- && space->dead.all[i].time > since;) {
		struct mapping *dead = &space->dead.all[i];

		if (dead->time <= until && dead->waiting-- <= 1)
			forget(space, i);
	}
}

static bool covers(const struct mapping *mapping, uint64_t address)
{
	return address >= mapping->start && address < mapping->end;
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
	size_t at = first_above(&space->live, address);

	return at < space->live.count && covers(&space->live.all[at], address) ?
	       &space->live.all[at] : NULL;
}

const struct mapping *space_find_since(const struct space *space, uint64_t address, uint64_t since,
				       bool *ambiguous)
{
	const struct mapping *found = space_find(space, address);

	*ambiguous = false;
	if (found && found->time <= since)
		return found;

	*ambiguous = space->forgotten.time > since && covers(&space->forgotten, address);
	for (size_t i = space->dead.count; i-- && space->dead.all[i].time > since;) {
		const struct mapping *dead = &space->dead.all[i];

		if (!covers(dead, address))
			continue;
		*ambiguous |= found && !agree(found, dead);
		if (!found || (may_be_rewritten(dead) && agree(found, dead)))
			found = dead;
	}
	return found;
}
