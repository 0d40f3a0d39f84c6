/* SPDX-License-Identifier: GPL-2.0 */
/* All that counts during one run of rawpmu stat. */
#ifndef STAT_SOURCES_H
#define STAT_SOURCES_H

#include <sys/resource.h>

#include "stat/context.h"
#include "stat/software.h"

struct stat_sources {
	const struct stat_schedule *schedule;
	size_t run;
	struct stat_row *rows;
	size_t nr_rows;
	struct untraced *untraced;
	/* sources_start() sets the rest. */
	struct stat_context contexts[NR_CONTEXTS];
	struct stat_software software;
	struct stat_context *timer;	/* NULL, or the context whose time is task-clock */
	long long read_ns;		/* of the previous read */
	struct rusage children;		/* likewise */
};

/* Starts counting, and then CMD. Returns its pid, or 0 if there is none. */
pid_t sources_start(struct stat_sources *sources);

/* Adds to the rows what was counted since the previous call of either, or drops that. */
void sources_read(struct stat_sources *sources);
void sources_discard(struct stat_sources *sources);

void sources_end(struct stat_sources *sources);

#endif /* STAT_SOURCES_H */
