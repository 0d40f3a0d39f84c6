/* SPDX-License-Identifier: GPL-2.0 */
/* What the command line of rawpmu stat asks for. */
#ifndef STAT_REQUEST_H
#define STAT_REQUEST_H

#include "common/id-list.h"
#include "common/run-options.h"
#include "events/event-group.h"
#include "rawpmu-metrics.h"

struct stat_request {
	struct rawpmu_event *events;
	size_t nr_events;
	struct rawpmu_metric **metrics;
	size_t nr_metrics;
	struct count_scope scope;
	struct run_options run;
	struct id_list pids, tids;
	char **argv;		/* CMD, or an empty list */
	const char *cpu_list;	/* as typed, or NULL */
	const char *cgroup;	/* likewise */
	const char *separator;	/* for -x, or NULL */
	bool json;
	bool passes;
	bool multiplex;
	bool reset;
	bool each_cpu;
	bool all_user, all_kernel;
	unsigned int runs;
	unsigned int interval_ms;
	unsigned int delay_ms;
};

/* Otherwise CMD, if there is one, only says for how long to count. */
static inline bool counts_command(const struct stat_request *request)
{
	return !request->pids.count && !request->tids.count &&
	       !(request->scope.flags & RAWPMU_COUNT_PER_CPU);
}

/* False if JSON or columns go to standard error, where a note would break them. */
static inline bool stderr_is_for_people(const struct stat_request *request)
{
	return request->run.output || !(request->json || request->separator);
}

#endif /* STAT_REQUEST_H */
