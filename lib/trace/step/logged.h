/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which syscalls a thread in the code cache logs by itself, with no stop. */
#ifndef STEP_LOGGED_H
#define STEP_LOGGED_H

#include "thread.h"

/* For a new cache, and again once the space's syscalls are filtered. */
void step_choose_logged(struct step_space *space);

#endif /* STEP_LOGGED_H */
