/* SPDX-License-Identifier: GPL-2.0 */
/* What to trace that is running already: -p, --tree, -G and -a. */
#ifndef TRACE_TARGET_H
#define TRACE_TARGET_H

#include <stdbool.h>

#include "common/id-list.h"
#include "rawpmu-source.h"

/* It starts as all zero, and stays so for a command. */
struct trace_target {
	struct id_list pids;
	bool tree;
	const char *cgroup;
	int cgroup_fd;		/* from target_check() on */
	bool all;
};

/* Threads come and go, and only a signal ends the trace. */
static inline bool target_is_scope(const struct trace_target *target)
{
	return target->cgroup || target->all;
}

/* The option that was given, or NULL. */
const char *target_option(const struct trace_target *target);

/* After the last option. Dies at a mistake. */
void target_check(struct trace_target *target, bool step);

/* Attaches all of it, or dies. */
void target_attach(const struct trace_target *target, struct rawpmu_source *source, bool step);

#endif /* TRACE_TARGET_H */
