/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frames of a thread that is inside the code cache, and the records that they give. */
#ifndef STEP_FRAMES_H
#define STEP_FRAMES_H

#include "thread/thread.h"

/*
 * Returns the GS base to enter the cache with, or 0 if all frames are taken. Unless
 * @logs_calls, every syscall will stop the thread.
 */
uint64_t step_take_frames(struct step_thread *thread, bool logs_calls);
/* NULL if none of the thread's frames is at @gs_base. */
struct cache_frame *step_frame_at(const struct step_thread *thread, uint64_t gs_base);
/* For a thread that has stopped or died. Makes its records, and brings its history up to date. */
void step_return_frames(struct step_thread *thread);

/* Makes the records of the syscalls that threads have logged so far, in order of time. */
void step_read_frames(void);
/* Is the thread within a logged syscall, whose entry has been read? */
bool step_sleeps_in_cache(const struct step_thread *thread);

#endif /* STEP_FRAMES_H */
