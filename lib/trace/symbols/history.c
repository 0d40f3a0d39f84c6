// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Finds the places of a record's branches. A fresh branch ran at some time since
 * its thread's last record. It keeps its places for as long as it is in the history.
 */
#include <string.h>
#include <sys/param.h>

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
	uint64_t version;	/* under which the places may be cached, or 0 */
	/* The last mapping that was found to have been there all the time. */
	struct {
		uint64_t start;
		uint64_t size;	/* 0 if there is none */
		uint64_t offset;
		const struct table *places;
	} last;
};

static const struct rawpmu_place *look_up_end(struct rawpmu_symbols *symbols,
					      struct placing *placing, int index, uint64_t address)
{
	const struct mapping *mapping;
	bool ambiguous;

	if (placing->record->flags & RAWPMU_FLAG_MAP_PENDING)
		return place_in(symbols, NULL, address);
	mapping = space_find_since(placing->space, address, placing->since, &ambiguous);
	if (ambiguous) {
		/* The answer now depends on the record. */
		placing->version = 0;
		if (placing->nr_recent < 0)
			placing->nr_recent = count_recent(symbols, placing->space, placing->record);
		mapping = index < placing->nr_recent ? space_find(placing->space, address) : NULL;
	} else if (mapping && mapping->time <= placing->since) {
		placing->last.start = mapping->start;
		placing->last.size = mapping->end - mapping->start;
		placing->last.offset = mapping->offset;
		placing->last.places = &mapping->object->places[!may_be_rewritten(mapping)];
	}
	return place_in(symbols, mapping, address);
}

/* Most branches stay in their file, at places that some process has been to before. */
static inline const struct rawpmu_place *place_end(struct rawpmu_symbols *symbols,
						   struct placing *placing, int index,
						   uint64_t address)
{
	uint64_t within = address - placing->last.start;
	const struct rawpmu_place *place = NULL;

	if (within < placing->last.size)
		place = table_get(placing->last.places, placing->last.offset + within);
	return place ?: look_up_end(symbols, placing, index, address);
}

static struct known_branch *known_slot(struct rawpmu_symbols *symbols, struct rawpmu_branch branch,
				       uint64_t version)
{
	uint64_t hash = (branch.from * 8 + branch.to + version) * HASH_MULTIPLIER;

	return &symbols->known[hash >> symbols->known_shift];
}

static bool is_known(const struct known_branch *known, struct rawpmu_branch branch, uint64_t version)
{
	return known->branch.from == branch.from && known->branch.to == branch.to &&
	       known->version == version;
}

static void place_branches(struct rawpmu_symbols *symbols, struct placing *placing, size_t first,
			   size_t end)
{
	const struct rawpmu_branch *branches = rawpmu_branches(placing->record);
	/* Free slots have the version 0, and none has this one. */
	uint64_t version = placing->version ?: UINT64_MAX;

	for (size_t i = first; i < end; i++) {
		struct known_branch *known = known_slot(symbols, branches[i], version);
		struct rawpmu_branch_places *places = &symbols->places.branches[i];

		if (is_known(known, branches[i], version)) {
			*places = known->places;
			continue;
		}
		places->from = place_end(symbols, placing, (int)i, branches[i].from);
		places->to = place_end(symbols, placing, (int)i, branches[i].to);
		if (placing->version && !symbols->is_out_of_memory)
			*known = (struct known_branch){ branches[i], *places, version };
	}
}

static __attribute__((noinline)) const struct rawpmu_place *
look_up_ip(struct rawpmu_symbols *symbols, const struct process *process, uint64_t ip)
{
	const struct rawpmu_place *place = place_in(symbols, space_find(&process->space, ip), ip);
	struct rawpmu_branch branch = { ip, ip };

	if (!symbols->is_out_of_memory)
		*known_slot(symbols, branch, process->version) =
			(struct known_branch){ branch, { place, place }, process->version };
	return place;
}

/* It is cached as a branch to itself. */
static const struct rawpmu_place *place_ip(struct rawpmu_symbols *symbols,
					   const struct process *process, uint64_t ip)
{
	struct rawpmu_branch branch = { ip, ip };
	const struct known_branch *known = known_slot(symbols, branch, process->version);

	return is_known(known, branch, process->version) ? known->places.from :
							   look_up_ip(symbols, process, ip);
}

/* The record's branches with symbols->places. */
static struct history *intern(struct rawpmu_symbols *symbols, const struct rawpmu_record *record,
			      uint64_t hash)
{
	struct history *history = histories_intern(&symbols->histories, hash, rawpmu_branches(record),
						   symbols->places.branches, record->nr_branches);

	symbols->is_out_of_memory |= !history;
	return history;
}

/* A call that is still open is in code that is still there. */
static uint64_t since_of(const struct rawpmu_symbols *symbols, const struct thread *thread)
{
	return symbols->filter == RAWPMU_BRANCH_CALL_STACK ? symbols->now : thread->since;
}

/* @previous is the thread's history if the record's old branches are its newest, or else NULL. */
static __attribute__((noinline)) struct history *
place_anew(struct rawpmu_symbols *symbols, const struct process *process,
	   const struct thread *thread, const struct history *previous,
	   const struct rawpmu_record *record, uint64_t hash)
{
	size_t count = record->nr_branches, fresh = record->fresh;
	struct placing placing = {
		&process->space, record, since_of(symbols, thread), -1, .version = thread->version,
	};

	place_branches(symbols, &placing, 0, fresh);
	if (previous) {
		memcpy(symbols->places.branches + fresh, previous->places.branches,
		       (count - fresh) * sizeof(*previous->places.branches));
	} else if (fresh < count) {
		placing.since = 0;
		placing.version = record->flags & RAWPMU_FLAG_MAP_PENDING ? 0 : process->past_version;
		placing.last.size = 0;
		place_branches(symbols, &placing, fresh, count);
	}
	return intern(symbols, record, hash);
}

/*
 * If nothing has changed since a branch ran, the process's version alone decides
 * its places. A history that has only such branches is kept under that version.
 */
static struct history *find_history(struct rawpmu_symbols *symbols, const struct process *process,
				    struct thread *thread, const struct history *previous,
				    const struct rawpmu_record *record)
{
	bool is_settled = !(record->flags & RAWPMU_FLAG_MAP_PENDING) &&
			  since_of(symbols, thread) >= process->changed;
	size_t count = record->nr_branches, nr_settled = record->fresh;
	uint64_t hash = history_hash(rawpmu_branches(record), count) >> symbols->unused_bits;
	struct history *history;

	if (previous && thread->version == process->version)
		nr_settled += thread->nr_settled;
	thread->version = is_settled ? process->version : 0;
	thread->nr_settled = MIN(nr_settled, count);
	if (!is_settled || nr_settled < count)
		return place_anew(symbols, process, thread, previous, record, hash);

	history = histories_find(&symbols->histories, hash, rawpmu_branches(record), count,
				 process->version);
	if (history)
		return history;
	history = place_anew(symbols, process, thread, previous, record, hash);
	if (!symbols->is_out_of_memory)
		history->version = process->version;
	return history;
}

/* An exit that comes straight after its entry, with nothing fresh, has the same branches. */
static bool repeats_entry(const struct thread *thread, const struct rawpmu_record *record)
{
	return record->type == RAWPMU_RECORD_EXIT && !record->fresh && thread->exit_seq &&
	       record->seq == thread->exit_seq;
}

void place_history(struct rawpmu_symbols *symbols, const struct process *process,
		   struct thread *thread, const struct rawpmu_record *record)
{
	size_t old = record->nr_branches - record->fresh;
	const struct history *previous = thread->history;

	symbols->places.ip = record->flags & RAWPMU_FLAG_MAP_PENDING ?
			     place_in(symbols, NULL, record->ip) :
			     place_ip(symbols, process, record->ip);
	if (!old || !previous || old > previous->nr_branches ||
	    (!repeats_entry(thread, record) &&
	     memcmp(rawpmu_branches(record) + record->fresh, previous->branches,
		    old * sizeof(*previous->branches)) != 0))
		previous = NULL;
	thread->exit_seq = record->type == RAWPMU_RECORD_ENTER ? record->seq + 1 : 0;

	if (record->fresh || !previous || old != previous->nr_branches) {
		history_hold(&thread->history, !record->nr_branches ? NULL :
			     find_history(symbols, process, thread, previous, record));
		/* Places that stand in for others must not be taken for settled ones. */
		if (symbols->is_out_of_memory)
			thread->version = 0;
	}
	if (symbols->history != thread->history)
		history_hold(&symbols->history, thread->history);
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
	struct placing placing = {
		process ? &process->space : &nothing, record, .since = symbols->now,
	};

	place_branches(symbols, &placing, 0, record->nr_branches);
	for (int i = 0; i < record->nr_branches; i++) {
		const struct rawpmu_branch *branch = &rawpmu_branches(record)[i];
		const struct mapping *mapping = space_find(placing.space, branch->from);

		if (ran_in_other_code(mapping, branch))
			remove_names(symbols, &mapping->object->public, i, record->nr_branches);
	}
	if (record->nr_branches)
		history_hold(&symbols->history,
			     intern(symbols, record,
				    history_hash(rawpmu_branches(record), record->nr_branches)));
}
