/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The open files through which a program could see the tracer, or change its code unseen. */
#ifndef STEP_OPENED_H
#define STEP_OPENED_H

#include "trace/step/thread/thread.h"

/* At the exit of a syscall that opens a file. */
void step_file_opened(struct step_thread *thread);
/* At the exit of an mmap() that may have mapped code. */
void step_file_mapped(struct step_thread *thread);
/* At the exit of an mprotect() that may have made a mapping code. */
void step_file_protected(struct step_thread *thread);

#endif /* STEP_OPENED_H */
