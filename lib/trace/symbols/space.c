// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps a process's mappings, and those that have gone while a thread may still report them. */
#include <stdlib.h>
#include <string.h>

#include "space.h"

/* A thread that sleeps for ever must not make us keep them all. */
#define MOST_DEAD	64

void space_empty(struct space *space)
{
	mappings_empty(&space->live);
	for (size_t i = 0; i < space->dead.count; i++)
		object_put(space->dead.all[i].object);
	free(space->dead.all);
	space->dead = (struct dead_mappings){};
	space->forgotten = (struct mapping){};
}

/* The list gets its own use of the object. */
static bool append(struct dead_mappings *list, struct mapping mapping)
{
	struct mapping *grown = reallocarray(list->all, list->count + 1, sizeof(*grown));

	if (!grown)
		return false;
	grown[list->count++] = mapping;
	list->all = grown;
	mapping.object->users++;
	return true;
}

static void erase(struct dead_mappings *list, size_t at)
{
	object_put(list->all[at].object);
	memmove(list->all + at, list->all + at + 1, (--list->count - at) * sizeof(*list->all));
}

bool space_copy(struct space *to, const struct space *from)
{
	mappings_copy(&to->live, &from->live);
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
	return append(&space->dead, dead);
}

static bool vacate(struct space *space, const struct mapping *range)
{
	struct mappings *live = &space->live;
	const struct mapping *old;

	while ((old = mappings_first_above(live, range->start)) && old->start < range->end) {
		struct mapping below = part_of(*old, 0, range->start);
		struct mapping above = part_of(*old, range->end, old->end);

		/* The dead part keeps the object open meanwhile. */
		if (!bury(space, part_of(*old, range->start, range->end), range->time) ||
		    !mappings_remove(live, old->start) ||
		    (below.start < below.end && !mappings_add(live, &below)) ||
		    (above.start < above.end && !mappings_add(live, &above)))
			return false;
	}
	return true;
}

bool space_replace(struct space *space, const struct mapping *mapping)
{
	bool done = vacate(space, mapping);

	if (mapping->object) {
		done = done && mappings_add(&space->live, mapping);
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
	const struct mapping *first = mappings_first_above(&space->live, address);

	return first && first->start <= address ? first : NULL;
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
