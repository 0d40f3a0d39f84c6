/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Takes records from the ring, whatever its reader is blocked on.
 *
 * Traced threads wait for room in the ring, and the reader may be waiting for one of
 * them: a pager, or the FUSE server of a mapped file. So a thread watches the reader,
 * and moves the ring's contents to a spool while that is stuck. A reader that is
 * only slow gets no help, and so is never far behind.
 */
#ifndef TRACE_SPOOLER_H
#define TRACE_SPOOLER_H

#include "rawpmu.h"

struct spooler;

/* From here on, do not call rawpmu_read(). NULL after a failure. */
struct spooler *spooler_start(struct rawpmu *pmu);

/* Before the context is closed. It may be NULL. */
void spooler_stop(struct spooler *spooler);

/* As rawpmu_source_on_full(). */
void spooler_on_full(struct spooler *spooler, void (*tell)(const char *cause, void *arg),
		     void *arg);

/* Whether all that has been in the ring has been read. It makes no syscall. */
bool spooler_is_empty(const struct spooler *spooler);

/* As rawpmu_read(), but a record with RAWPMU_FLAG_REPEATS comes with its branches. */
int spooler_read(struct spooler *spooler, const struct rawpmu_record **record, int timeout_ms);

#endif /* TRACE_SPOOLER_H */
