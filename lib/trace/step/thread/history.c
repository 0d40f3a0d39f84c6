// SPDX-License-Identifier: LGPL-2.1-or-later
/* A thread's latest branches. */
#include <sys/param.h>

#include "history.h"
#include "stack.h"

void step_add_branches(struct step_history *history, const struct rawpmu_branch *branches, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		history->branches[(history->top + i) % RAWPMU_MAX_DEPTH] = branches[i];
	history->top += count;
	history->length = MIN(history->length + count, RAWPMU_MAX_DEPTH);
	history->fresh = MIN(history->fresh + count, RAWPMU_MAX_DEPTH);
	if (history->length >= step_tracer.config->depth)
		history->gap = false;
}

void step_lose_history(struct step_thread *thread)
{
	thread->history.length = 0;
	thread->history.fresh = 0;
	thread->history.gap = true;
	step_stack_lose(thread);
}
