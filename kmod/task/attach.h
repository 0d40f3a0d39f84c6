/* SPDX-License-Identifier: GPL-2.0 */
/* RAWPMU_IOC_ATTACH, and the parts of it that other kinds of attach use. */
#ifndef RAWPMU_TASK_ATTACH_H
#define RAWPMU_TASK_ATTACH_H

#include "thread.h"

int rawpmu_attach(struct rawpmu_request *req, struct rawpmu_attach *args);

/*
 * Runs @attach(@req, @arg) with the context following, under its attach_lock, and with a
 * new last_attach_id. The next two are for @attach to call.
 */
int rawpmu_run_attach(struct rawpmu_request *req,
		      int (*attach)(struct rawpmu_request *req, void *arg), void *arg);

/* Attaches all threads of the process that the requester has named, which must have one. */
int rawpmu_attach_root(struct rawpmu_request *req, struct task_struct *task,
		       const struct rawpmu_attachment *attachment);

/*
 * Attaches those threads of a process that are missing, and are in the context's scope if
 * it has one. Returns 1 if there were any, 0 if not, or an error.
 */
int rawpmu_attach_process(struct rawpmu_request *req, struct task_struct *task,
			  const struct rawpmu_attachment *attachment);

#endif
