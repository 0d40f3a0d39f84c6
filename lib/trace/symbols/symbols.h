/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of a struct rawpmu_symbols. */
#ifndef SYMBOLS_H
#define SYMBOLS_H

#include "jit/jit.h"
#include "kernel/kernel.h"
#include "space.h"
#include "trace/common/histories.h"

#define KNOWN_BRANCH_BITS	12
/* The first records use only the start of each hash table, as fresh pages are costly. */
#define FIRST_UNUSED_BITS	4
#define FIRST_RECORDS		128

struct process {
	struct space space;
	uint64_t changed;	/* when its mappings last did */
	/* Places are cached by these. Processes with the same version have the same mappings. */
	uint64_t version;
	uint64_t past_version;	/* likewise, with the dead mappings too */
	bool is_whole;		/* we saw it start, so we know all its threads */
	/* After lost records: the mappings from /proc, used once the records reach that time. */
	bool needs_reading;
	uint64_t read_from_ns;
	uint64_t read_until_ns;
	struct space read;
	struct jit jit;
};

struct thread {
	uint32_t pid;
	uint64_t exit_seq;	/* if its latest record was an entry, the seq after that; or 0 */
	uint64_t since;		/* its next fresh branches ran after this time */
	int64_t since_ns;	/* the same by the clock */
	struct history *history;	/* held; NULL if it is empty */
	/* So many of its newest branches have the places that this version gives, unless that is 0. */
	uint32_t nr_settled;
	uint64_t version;
};

struct known_branch {
	struct rawpmu_branch branch;
	struct rawpmu_branch_places places;
	uint64_t version;
};

struct rawpmu_symbols {
	struct objects objects;
	struct table processes;	/* by pid */
	struct table threads;	/* by tid */
	uint64_t now;
	uint32_t filter;
	bool may_wait;		/* threads wait for the reader, so it loses nothing by waiting */
	bool keeps_up;		/* a gate's reader, which sees generated code run while its process lives */
	bool names_kernel;
	bool has_lost;
	bool is_out_of_memory;
	/* Those of the last record, or NULL. The next record is likely to have the same. */
	struct thread *thread;
	struct process *process;
	uint32_t tid;
	struct rawpmu_places *entry_places;	/* of the last record, if an exit can share them */
	uint64_t entry_ip;
	uint64_t last_version;
	struct history *history;	/* held: the last record's, or NULL if it had no branches */
	struct jit_limits jit_limits;
	struct kernel kernel;
	struct rawpmu_places places;
	struct histories histories;
	unsigned int unused_bits;	/* at the top of a history's hash */
	unsigned int known_shift;	/* from a hash to its slot */
	struct known_branch known[1 << KNOWN_BRANCH_BITS];
};

/* An exit that comes straight after its entry, with nothing fresh, has the same branches. */
static inline bool repeats_entry(const struct thread *thread, const struct rawpmu_record *record)
{
	return record->type == RAWPMU_RECORD_EXIT && !record->fresh && thread->exit_seq &&
	       record->seq == thread->exit_seq;
}

/* Leaves behind all that is cached for the process. */
static inline void note_new_names(struct rawpmu_symbols *symbols, struct process *process)
{
	symbols->entry_places = NULL;
	process->version = ++symbols->last_version;
	process->past_version = ++symbols->last_version;
}

/* Must go with every change to a process's space. */
static inline void note_change(struct rawpmu_symbols *symbols, struct process *process)
{
	process->changed = symbols->now;
	note_new_names(symbols, process);
}

/*
 * symbols.c. The places of a thread's next record, which need not ever come, so nothing is
 * learnt from it. Otherwise as rawpmu_symbols_follow().
 */
const struct rawpmu_places *symbols_peek(struct rawpmu_symbols *symbols,
					 const struct rawpmu_record *record);

/* process.c. These return NULL or false if memory ran out. */
struct process *get_process(struct rawpmu_symbols *symbols, uint32_t pid);
bool add_mapping(struct rawpmu_symbols *symbols, struct rawpmu *pmu, struct space *space,
		 const struct rawpmu_record *record);

/* An address at which a thread ran. */
struct sighting {
	struct process *process;	/* may be NULL if @mapping is */
	const struct mapping *mapping;
	uint64_t address;
	struct period ran;
	uint32_t tid;
	bool may_wait;
	bool depends_on_time;		/* set with the result: it must not be cached */
};

/* fileless.c. @plain is what place_in() gave, and is returned unless there is a better one. */
const struct rawpmu_place *name_fileless(struct rawpmu_symbols *symbols,
					 const struct rawpmu_place *plain, struct sighting *sighting);
void update_kernel_names(struct rawpmu_symbols *symbols, int64_t time_ns);

/* history.c. The last two set symbols->history, and the first of them symbols->places.ip. */
const struct rawpmu_place *place_in(struct rawpmu_symbols *symbols, const struct mapping *mapping,
				    uint64_t address);
void place_history(struct rawpmu_symbols *symbols, struct process *process,
		   struct thread *thread, const struct rawpmu_record *record);
void place_snapshot(struct rawpmu_symbols *symbols, const struct rawpmu_record *record);

/* live.c */
void recover_from_loss(struct rawpmu_symbols *symbols, struct process *process,
		       const struct rawpmu_record *record);
/* After a MAP record has been added. False if memory ran out. */
bool update_reading(struct process *process, const struct rawpmu_record *record);

#endif /* SYMBOLS_H */
