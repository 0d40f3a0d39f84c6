// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Finds the places of a record's branches. A fresh branch ran at some time since
 * its thread's last record. It keeps its places for as long as it is in the history.
 */
#include <string.h>
#include <sys/param.h>

#include "family.h"
#include "symbols.h"

/* Symbols are found on the machine that records. */
#define SYSCALL_SIZE	(IS_X86 ? 2 : 4)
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

/*
 * Whether the code that is there now runs from @start to @end with no syscall.
 * Generated code cannot be read, so the caller says what to take it for.
 */
static bool runs_straight(const struct space *space, uint64_t start, uint64_t end,
			  bool generated_does)
{
	const struct mapping *mapping = space_find(space, start);
	struct rawpmu_instruction instruction;

	if (!mapping || end - start > LONGEST_RUN)
		return false;
	if (mapping->object->public.type == RAWPMU_OBJECT_ANON)
		return generated_does;
	if (!mapping->object->image || may_be_rewritten(mapping))
		return false;
	for (; start < end; start += instruction.length) {
		if (!image_decode(mapping->object->image, start - mapping->start + mapping->offset,
				  &instruction) ||
		    instruction.is_syscall || (instruction.kind && !(instruction.kind & RAWPMU_BRANCH_COND)))
			return false;
	}
	return start == end;
}

/*
 * How many of the newest branches ran after the thread's previous syscall,
 * recorded or not, and so after every change to the mappings.
 */
static int count_recent(const struct rawpmu_symbols *symbols, const struct space *space,
			const struct rawpmu_record *record, bool generated_runs_straight)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	uint64_t end = record->ip - (record->type == RAWPMU_RECORD_SIGNAL ? 0 : SYSCALL_SIZE);
	int count = 0;

	if (symbols->filter != RAWPMU_BRANCH_ANY || record->flags & RAWPMU_FLAG_MAP_RACED)
		return 0;
	while (count < record->nr_branches &&
	       runs_straight(space, branches[count].to, end, generated_runs_straight))
		end = branches[count++].from;
	return count;
}

struct placing {
	const struct space *space;
	const struct rawpmu_record *record;
	uint64_t since;
	int nr_recent;		/* -1 until it is needed */
	struct process *process;
	int64_t since_ns;
	int nr_instant;		/* likewise: those that ran just before the record was made */
	bool has_timed_name;	/* another record with the same branch could get another */
	uint64_t version;	/* under which the places may be cached, or 0 */
	/* The last mapping that was found to have been there all the time. */
	struct {
		uint64_t start;
		uint64_t size;	/* 0 if there is none */
		uint64_t offset;
		const struct table *places;
	} last;
};

static struct sighting sighting_in(const struct rawpmu_symbols *symbols, struct process *process,
				   const struct rawpmu_record *record, const struct mapping *mapping,
				   uint64_t address)
{
	int64_t time_ns = (int64_t)record->time_ns;

	return (struct sighting){
		process, mapping, address, { time_ns, time_ns }, record->tid, .may_wait = symbols->may_wait,
	};
}

/* A name for generated code can depend on when the branch ran. A thread spends its waits in syscalls. */
static __attribute__((noinline)) const struct rawpmu_place *
name_end(struct rawpmu_symbols *symbols, struct placing *placing, int index,
	 const struct mapping *mapping, uint64_t address)
{
	struct sighting sighting = sighting_in(symbols, placing->process, placing->record, mapping, address);
	const struct rawpmu_place *plain = place_in(symbols, mapping, address), *place;

	sighting.ran.from_ns = placing->since_ns;
	place = name_fileless(symbols, plain, &sighting);
	if (!sighting.depends_on_time)
		return place;
	placing->version = 0;
	placing->has_timed_name = true;
	if (place != plain || !mapping)
		return place;
	if (placing->nr_instant < 0)
		placing->nr_instant = MIN(count_recent(symbols, placing->space, placing->record, true),
					  placing->record->fresh);
	sighting.ran.from_ns = sighting.ran.until_ns;
	return index < placing->nr_instant ? name_fileless(symbols, plain, &sighting) : plain;
}

static const struct rawpmu_place *look_up_end(struct rawpmu_symbols *symbols,
					      struct placing *placing, int index, uint64_t address)
{
	const struct mapping *mapping;
	bool ambiguous;

	if (placing->record->flags & RAWPMU_FLAG_MAP_PENDING)
		return name_end(symbols, placing, index, NULL, address);
	mapping = space_find_since(placing->space, address, placing->since, &ambiguous);
	if (ambiguous) {
		/* The answer now depends on the record. */
		placing->version = 0;
		if (placing->nr_recent < 0)
			placing->nr_recent = count_recent(symbols, placing->space, placing->record, false);
		mapping = index < placing->nr_recent ? space_find(placing->space, address) : NULL;
	} else if (mapping && mapping->time <= placing->since) {
		placing->last.start = mapping->start;
		placing->last.size = mapping->end - mapping->start;
		placing->last.offset = mapping->offset;
		placing->last.places = &mapping->object->places[!may_be_rewritten(mapping)];
	}
	if (!mapping || mapping->object->public.type != RAWPMU_OBJECT_FILE)
		return name_end(symbols, placing, index, mapping, address);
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
look_up_ip(struct rawpmu_symbols *symbols, struct process *process,
	   const struct rawpmu_record *record)
{
	uint64_t ip = record->ip;
	const struct mapping *mapping = space_find(&process->space, ip);
	struct sighting sighting = sighting_in(symbols, process, record, mapping, ip);
	const struct rawpmu_place *place = name_fileless(symbols, place_in(symbols, mapping, ip), &sighting);
	struct rawpmu_branch branch = { ip, ip };

	if (!symbols->is_out_of_memory && !sighting.depends_on_time)
		*known_slot(symbols, branch, process->version) =
			(struct known_branch){ branch, { place, place }, process->version };
	return place;
}

/* It is cached as a branch to itself. */
static const struct rawpmu_place *place_ip(struct rawpmu_symbols *symbols, struct process *process,
					   const struct rawpmu_record *record)
{
	struct rawpmu_branch branch = { record->ip, record->ip };
	const struct known_branch *known = known_slot(symbols, branch, process->version);

	return is_known(known, branch, process->version) ? known->places.from :
							   look_up_ip(symbols, process, record);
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
place_anew(struct rawpmu_symbols *symbols, struct process *process, struct thread *thread,
	   const struct history *previous, const struct rawpmu_record *record, uint64_t hash)
{
	size_t count = record->nr_branches, fresh = record->fresh;
	bool is_stack = symbols->filter == RAWPMU_BRANCH_CALL_STACK;
	struct placing placing = {
		&process->space, record, since_of(symbols, thread), -1, process,
		is_stack ? (int64_t)record->time_ns : thread->since_ns, -1, .version = thread->version,
	};

	place_branches(symbols, &placing, 0, fresh);
	if (previous) {
		memcpy(symbols->places.branches + fresh, previous->places.branches,
		       (count - fresh) * sizeof(*previous->places.branches));
	} else if (fresh < count) {
		placing.since = 0;
		placing.since_ns = is_stack ? placing.since_ns : 0;
		placing.version = record->flags & RAWPMU_FLAG_MAP_PENDING ? 0 : process->past_version;
		placing.last.size = 0;
		place_branches(symbols, &placing, fresh, count);
	}
	if (placing.has_timed_name)
		thread->version = 0;
	return intern(symbols, record, hash);
}

/*
 * If nothing has changed since a branch ran, the process's version alone decides
 * its places. A history that has only such branches is kept under that version.
 */
static struct history *find_history(struct rawpmu_symbols *symbols, struct process *process,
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
	if (!symbols->is_out_of_memory && thread->version)
		history->version = process->version;
	return history;
}

void place_history(struct rawpmu_symbols *symbols, struct process *process,
		   struct thread *thread, const struct rawpmu_record *record)
{
	size_t old = record->nr_branches - record->fresh;
	const struct history *previous = thread->history;

	symbols->places.ip = record->flags & RAWPMU_FLAG_MAP_PENDING ?
			     place_in(symbols, NULL, record->ip) :
			     place_ip(symbols, process, record);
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
	return !(found.kind & ~RAWPMU_BRANCH_DIRECT) &&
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
	struct process *process = table_get(&symbols->processes, record->pid);
	struct placing placing = {
		process ? &process->space : &nothing, record, .since = symbols->now, .process = process,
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
