/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Handling what waitpid() reports of a thread. */
#ifndef STEP_STOP_H
#define STEP_STOP_H

#include "thread/thread.h"

/* It may free the thread, and others. */
void step_handle_status(struct step_thread *thread, int status);

#endif /* STEP_STOP_H */
