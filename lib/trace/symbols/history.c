// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Finds the places of a record's branches. A fresh branch ran at some time since
 * its thread's last record. It keeps its places for as long as it is in the history.
 */
#include <string.h>

#include "symbols.h"

#define SYSCALL_SIZE	2
/* Code that runs on for longer without a taken branch is not looked into. */
#define LONGEST_RUN	4096

const struct rawpmu_place *place_in(struct rawpmu_symbols *symbols, const struct mapping *mapping,
				    uint64_t address)
{
	const struct rawpmu_place *fileless = symbols->objects.fileless_places, *place;

	if (!mapping)
		return &fileless[address >> 63 ? RAWPMU_OBJECT_KERNEL : RAWPMU_OBJECT_UNKNOWN];
	place = objects_place(&symbols->objects, mapping->object,
			      address - mapping->start + mapping->offset, !may_be_rewritten(mapping));
	symbols->is_out_of_memory |= !place;
	return place ?: &fileless[RAWPMU_OBJECT_UNKNOWN];
}

/* Whether the code that is there now runs from @start to @end with no syscall. */
static bool runs_straight(const struct space *space, uint64_t start, uint64_t end)
{
	const struct mapping *mapping = space_find(space, start);
	struct rawpmu_instruction instruction;

	if (!mapping || !mapping->object->image || may_be_rewritten(mapping) ||
	    end - start > LONGEST_RUN)
		return false;
	for (; start < end; start += instruction.length) {
		if (!image_decode(mapping->object->image, start - mapping->start + mapping->offset,
				  &instruction) ||
		    instruction.is_syscall || instruction.kind & ~RAWPMU_BRANCH_COND)
			return false;
	}
	return start == end;
}

/*
 * How many of the newest branches ran after the thread's previous syscall,
 * recorded or not, and so after every change to the mappings.
 */
static int count_recent(const struct rawpmu_symbols *symbols, const struct space *space,
			const struct rawpmu_record *record)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	uint64_t end = record->ip - (record->type == RAWPMU_RECORD_SIGNAL ? 0 : SYSCALL_SIZE);
	int count = 0;

	if (symbols->filter != RAWPMU_BRANCH_ANY || record->flags & RAWPMU_FLAG_MAP_RACED)
		return 0;
	while (count < record->nr_branches && runs_straight(space, branches[count].to, end))
		end = branches[count++].from;
	return count;
}

struct placing {
	const struct space *space;
	const struct rawpmu_record *record;
	uint64_t since;
	int nr_recent;		/* -1 until it is needed */
};

static const struct rawpmu_place *place_end(struct rawpmu_symbols *symbols,
					    struct placing *placing, int index, uint64_t address)
{
	const struct mapping *mapping;
	bool ambiguous;

	if (placing->record->flags & RAWPMU_FLAG_MAP_PENDING)
		return place_in(symbols, NULL, address);
	mapping = space_find_since(placing->space, address, placing->since, &ambiguous);
	if (ambiguous) {
		if (placing->nr_recent < 0)
			placing->nr_recent = count_recent(symbols, placing->space, placing->record);
		mapping = index < placing->nr_recent ? space_find(placing->space, address) : NULL;
	}
	return place_in(symbols, mapping, address);
}

static void place_branches(struct rawpmu_symbols *symbols, struct placing *placing, int first,
			   int end)
{
	for (int i = first; i < end; i++) {
		const struct rawpmu_branch *branch = &rawpmu_branches(placing->record)[i];

		symbols->places.branches[i].from = place_end(symbols, placing, i, branch->from);
		symbols->places.branches[i].to = place_end(symbols, placing, i, branch->to);
	}
}

void place_history(struct rawpmu_symbols *symbols, const struct space *space,
		   struct thread *thread, const struct rawpmu_record *record)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	struct rawpmu_branch_places *places = symbols->places.branches;
	struct placing placing = { space, record, thread->since, -1 };
	size_t old = record->nr_branches - record->fresh;

	/* A call that is still open is in code that is still there. */
	if (symbols->filter == RAWPMU_BRANCH_CALL_STACK)
		placing.since = symbols->now;
	place_branches(symbols, &placing, 0, record->fresh);
	if (old <= thread->nr_branches &&
	    !memcmp(branches + record->fresh, thread->branches, old * sizeof(*branches))) {
		memcpy(places + record->fresh, thread->places, old * sizeof(*places));
	} else {
		placing.since = 0;
		place_branches(symbols, &placing, record->fresh, record->nr_branches);
	}
	thread->nr_branches = record->nr_branches;
	memcpy(thread->branches, branches, record->nr_branches * sizeof(*branches));
	memcpy(thread->places, places, record->nr_branches * sizeof(*places));
}

/* True if the file that is mapped there now has no such branch. */
static bool ran_in_other_code(const struct mapping *mapping, const struct rawpmu_branch *branch)
{
	struct rawpmu_instruction found;

	if (!mapping || !mapping->object->image || may_be_rewritten(mapping))
		return false;
	if (!image_decode(mapping->object->image, branch->from - mapping->start + mapping->offset,
			  &found) || !found.kind)
		return true;
	return found.kind & RAWPMU_BRANCH_DIRECT &&
	       (uint32_t)(branch->from + found.length + found.displacement) != (uint32_t)branch->to;
}

/* Takes a file's names from the branches that are @first or older. */
static void remove_names(struct rawpmu_symbols *symbols, const struct rawpmu_object *file, int first,
			 int end)
{
	for (int i = first; i < end; i++) {
		struct rawpmu_branch_places *places = &symbols->places.branches[i];

		if (places->from->object == file)
			places->from = place_in(symbols, NULL, 0);
		if (places->to->object == file)
			places->to = place_in(symbols, NULL, 0);
	}
}

void place_snapshot(struct rawpmu_symbols *symbols, const struct rawpmu_record *record)
{
	static const struct space nothing;
	const struct process *process = table_get(&symbols->processes, record->pid);
	struct placing placing = { process ? &process->space : &nothing, record, symbols->now, 0 };

	place_branches(symbols, &placing, 0, record->nr_branches);
	for (int i = 0; i < record->nr_branches; i++) {
		const struct rawpmu_branch *branch = &rawpmu_branches(record)[i];
		const struct mapping *mapping = space_find(placing.space, branch->from);

		if (ran_in_other_code(mapping, branch))
			remove_names(symbols, &mapping->object->public, i, record->nr_branches);
	}
}
