/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which syscalls a thread in the code cache logs by itself, with no stop. */
#ifndef STEP_LOGGED_H
#define STEP_LOGGED_H

#include "trace/step/thread/thread.h"

/* For a new cache, and again once the space's syscalls are filtered. */
void step_choose_logged(struct step_space *space);
/*
 * For a thread that SIGTRAP has stopped inside the cache. If it is about to change mappings
 * that hold no code, this lets it go on and log the call, which saves two more stops.
 */
bool step_allow_logging(struct step_thread *thread);

#endif /* STEP_LOGGED_H */
