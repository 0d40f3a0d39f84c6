/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stepper whose command is behind a gate. */
#ifndef STEP_GATED_H
#define STEP_GATED_H

#include <stdbool.h>

#include "rawpmu-step.h"

struct step_gate {
	int fd;		/* the tracer's end of a packet socket */
	/*
	 * Does the call wait for a verdict? @nr is its number in x86-64. This runs in the
	 * tracer process, on a copy of the caller's memory.
	 */
	bool (*holds)(int nr, const struct rawpmu_syscall *call, void *arg);
	void *arg;
};

/* Comes after all earlier records have been sent. The answer is a bool: whether the call may run. */
struct step_question {
	struct rawpmu_inspection inspection;
	struct rawpmu_snapshot call;
};

/*
 * Before the spawn. The tracer then never lets go: once the socket is closed the calls fail
 * with ENOSYS, and if the tracer dies, so does every thread.
 */
void step_use_gate(struct rawpmu_step *step, const struct step_gate *gate);

#endif /* STEP_GATED_H */
