/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's cgroups, by their paths below the mount. "" is the root. */
#ifndef SUPPORT_CGROUPS_H
#define SUPPORT_CGROUPS_H

#include "tracing.h"

/* A file of a cgroup, or its directory for "". Valid until the thread's next call. */
const char *cgroup_file(const char *cgroup, const char *file);

/* Makes the cgroup if need be, and opens its directory. */
int open_cgroup(const char *cgroup);

/* Moves a process; 0 is the caller's. */
void move_to_cgroup(const char *cgroup, pid_t pid);

/* As start_child(), but the child is born in the cgroup. */
pid_t start_child_in(const char *cgroup, void (*body)(void));

/* Starts a tracer of a cgroup, or of the machine for NULL, that records only marks. */
void trace_marks_in(struct tracer *tracer, const char *cgroup);

/* A syscall that does nothing but show @text as its path. */
void mark(const char *text);

/* The text if @record is the entry of a mark(), and otherwise NULL. */
const char *mark_of(const struct rawpmu_record *record);

#endif
