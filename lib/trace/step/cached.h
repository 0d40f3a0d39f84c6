/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moving a thread into the code cache, and out of it at each stop. */
#ifndef STEP_CACHED_H
#define STEP_CACHED_H

#include "thread/thread.h"

/* False if all of the thread's code has to be stepped for now. */
bool step_may_use_cache(const struct step_thread *thread);
/* False if the next instruction has to be stepped. Otherwise the thread needs nothing more. */
bool step_enter_cache(struct step_thread *thread);
/* Gives a thread that has stopped inside its own registers, and its history. */
void step_leave_cache(struct step_thread *thread, int status);
/* Just after that, at a signal. Returns whether it is the cache's own, and else corrects @info. */
bool step_is_cache_signal(struct step_thread *thread, siginfo_t *info);

/*
 * Brings the other threads out of the cache, and keeps them out until this one's next stop.
 * If that takes time it returns false, and the thread's status is handled again later.
 */
bool step_close_cache(struct step_thread *thread);
/* At a syscall's entry: closes the cache or takes it away, if the call needs that. False as above. */
bool step_make_way(struct step_thread *thread, const struct rawpmu_syscall *call);

#endif /* STEP_CACHED_H */
