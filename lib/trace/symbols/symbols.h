/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of a struct rawpmu_symbols. */
#ifndef SYMBOLS_H
#define SYMBOLS_H

#include "space.h"

struct process {
	struct space space;
	bool is_whole;		/* we saw it start, so we know all its threads */
	/* After lost records: the mappings from /proc, used once the records reach that time. */
	bool needs_reading;
	uint64_t read_from_ns;
	uint64_t read_until_ns;
	struct space read;
};

struct thread {
	uint32_t pid;
	uint64_t since;		/* its next fresh branches ran after this time */
	uint32_t nr_branches;
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	struct rawpmu_branch_places places[RAWPMU_MAX_DEPTH];
};

struct rawpmu_symbols {
	struct objects objects;
	struct table processes;	/* by pid */
	struct table threads;	/* by tid */
	uint64_t now;
	uint32_t filter;
	bool has_lost;
	bool is_out_of_memory;
	struct rawpmu_places places;
};

/* process.c. These return NULL or false if memory ran out. */
struct process *get_process(struct rawpmu_symbols *symbols, uint32_t pid);
bool add_mapping(struct rawpmu_symbols *symbols, struct rawpmu *pmu, struct space *space,
		 const struct rawpmu_record *record);

/* history.c. The last two fill in symbols->places. */
const struct rawpmu_place *place_in(struct rawpmu_symbols *symbols, const struct mapping *mapping,
				    uint64_t address);
void place_history(struct rawpmu_symbols *symbols, const struct space *space,
		   struct thread *thread, const struct rawpmu_record *record);
void place_snapshot(struct rawpmu_symbols *symbols, const struct rawpmu_record *record);

/* live.c */
void recover_from_loss(struct rawpmu_symbols *symbols, struct process *process,
		       const struct rawpmu_record *record);
/* After a MAP record has been added. False if memory ran out. */
bool update_reading(struct process *process, const struct rawpmu_record *record);

#endif /* SYMBOLS_H */
