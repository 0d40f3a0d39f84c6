/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making a stopped thread run syscalls of ours. */
#ifndef STEP_INJECT_H
#define STEP_INJECT_H

#include "trace/step/thread/thread.h"

struct step_injection {
	struct step_thread *thread;
	bool at_entry;		/* of a syscall; otherwise between two instructions */
	bool is_filtered;	/* by seccomp, which is suspended meanwhile */
	bool missed_stop;	/* job control asked for one meanwhile */
	uint64_t instruction;	/* the address of a syscall instruction */
	uint64_t mask;
};

/* False while a signal may be due under the temporary mask of a call such as epoll_pwait(). */
bool step_can_inject(const struct step_thread *thread);
/* False, with nothing changed, if it is not safe: a seccomp filter could kill the thread. */
bool step_inject_begin(struct step_injection *injection, struct step_thread *thread, bool at_entry);
/* Returns the call's result, or -ESRCH if it did not run. It must not be one that sleeps. */
long step_inject(struct step_injection *injection, int nr_64, int nr_32, const uint64_t args[6]);
void step_inject_end(struct step_injection *injection);

#endif /* STEP_INJECT_H */
