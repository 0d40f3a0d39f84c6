/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Giving an address space its code cache, and taking it away. */
#ifndef STEP_SHARED_H
#define STEP_SHARED_H

#include "trace/step/thread/thread.h"

/* Between two instructions of a 64-bit thread. If it fails, the space has no cache for good. */
void step_map_cache(struct step_thread *thread);
/* No thread may be inside. @at_entry is as for step_inject_begin(). */
void step_unmap_cache(struct step_thread *thread, bool at_entry);

#endif /* STEP_SHARED_H */
