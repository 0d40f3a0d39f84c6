/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for the end of a run of rawpmu stat. */
#ifndef STAT_WAIT_H
#define STAT_WAIT_H

#include <limits.h>

#include "stat/request.h"

#define FOR_EVER	LLONG_MAX

struct stat_wait {
	const struct stat_request *request;
	int *pidfds;		/* of the processes that have yet to end */
	size_t nr_pidfds;
	size_t nr_threads;	/* the first of the request's, which may not have ended yet */
	bool endless;
	bool interrupted;	/* by a signal that asks us to stop */
};

/* The run lasts as long as the child. If that is 0, as long as the request's targets. */
void wait_begin(struct stat_wait *wait, const struct stat_request *request, pid_t child);

/* Returns at the deadline, or earlier with true if the run is over. */
bool wait_until(struct stat_wait *wait, long long deadline_ns);

void wait_end(struct stat_wait *wait);

#endif /* STAT_WAIT_H */
