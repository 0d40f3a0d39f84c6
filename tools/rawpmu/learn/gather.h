/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the records of one source after another into lines of a profile. */
#ifndef GATHER_H
#define GATHER_H

#include "profile/locate.h"
#include "profile/paths.h"

struct gatherer {
	const struct profile *known;	/* what was learnt before */
	struct profile *learnt;		/* gets every line that the records give */
	uint64_t nr_calls;		/* sensitive ones */
	uint64_t last_new_call;		/* counted from 1: the last that gave a line that neither had */
	/* Of the current source. */
	struct paths *paths;
	struct locator locator;
	bool has_unbacked;
};

/* Dies if nothing can be learnt from such a trace. */
void gather_begin(struct gatherer *gatherer, const struct rawpmu_file_info *info, const char *name);
void gather_record(struct gatherer *gatherer, const struct rawpmu_record *record,
		   const struct rawpmu_places *places);
void gather_end(struct gatherer *gatherer);

#endif /* GATHER_H */
