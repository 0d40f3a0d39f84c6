// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads what a thread has recorded in a frame. */
#include "internal.h"

/* NULL unless @id is that of an event. */
static const struct point *event_point(const struct cache *cache, uint32_t id)
{
	const struct point *point = id && id < cache->nr_points ? &cache->points[id] : NULL;

	return point && (point->kind == POINT_DIRECT || point->kind == POINT_INDIRECT ||
			 point->kind == POINT_SP || point->kind == POINT_LOADED_SP) ? point : NULL;
}

/* By how much the branch moves the stack pointer. */
static int64_t sp_change(const struct point *point)
{
	if (point->branch == RAWPMU_BRANCH_RETURN)
		return (int64_t)sizeof(uint64_t) + point->size;
	return point->branch & (RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL) ? -(int64_t)sizeof(uint64_t) : 0;
}

static unsigned int ring_size(const struct cache *cache)
{
	return keeps_stacks(cache) ? CACHE_STACK_SIZE : CACHE_HISTORY_SIZE;
}

static unsigned int index_of(const struct cache *cache, const struct cache_frame *frame, unsigned int age)
{
	return (frame->top / sizeof(uint32_t) - 1 - age) & (ring_size(cache) - 1);
}

unsigned int cache_count_events(const struct cache *cache, const struct cache_frame *frame)
{
	unsigned int count = frame->top / sizeof(uint32_t);

	/* The last id is 0 until the history is about to wrap. */
	if (!keeps_stacks(cache) && (count > RAWPMU_MAX_DEPTH || frame->ids[CACHE_HISTORY_SIZE - 1]))
		return RAWPMU_MAX_DEPTH;
	return count <= ring_size(cache) ? count : ring_size(cache);
}

static uint64_t target_of(const struct point *point, uint64_t recorded)
{
	return point->kind == POINT_DIRECT ? point[1].ip : recorded;
}

int cache_read_branches(const struct cache *cache, const struct cache_frame *frame,
			struct rawpmu_branch *branches)
{
	unsigned int count = cache_count_events(cache, frame), first = index_of(cache, frame, count - 1);

	for (unsigned int i = 0; i < count; i++) {
		unsigned int index = (first + i) % CACHE_HISTORY_SIZE;
		const struct point *point = event_point(cache, frame->ids[index]);

		if (!point)
			return -1;
		branches[i] = (struct rawpmu_branch){ point->ip, target_of(point, frame->targets[index]) };
	}
	return (int)count;
}

bool cache_read_event(const struct cache *cache, const struct cache_frame *frame, unsigned int age,
		      struct cache_event *event)
{
	unsigned int index = index_of(cache, frame, age);
	const struct point *point = event_point(cache, frame->stack.ids[index]);

	if (!point)
		return false;
	event->branch = point->branch;
	event->from = point->ip;
	event->to = target_of(point, frame->stack.targets[index]);
	event->loaded_sp = point->kind == POINT_LOADED_SP;
	event->return_address = point->ip + point->size;
	event->sp_before = frame->stack.sps[index];
	event->sp_after = event->sp_before + sp_change(point);
	return true;
}

void cache_clear_frame(const struct cache *cache, struct cache_frame *frame)
{
	frame->top = 0;
	frame->unrecorded = 0;
	frame->ids[CACHE_HISTORY_SIZE - 1] = 0;
	frame->call.state = CACHE_UNUSED;
}

bool cache_undo_branch(const struct cache *cache, struct cache_frame *frame, struct user_regs_struct *regs)
{
	const uint64_t *targets = keeps_stacks(cache) ? frame->stack.targets : frame->targets;
	unsigned int newest = index_of(cache, frame, 0);
	const struct point *point = event_point(cache, frame->stack.ids[newest]);

	if (cache_count_events(cache, frame) && point && point->kind == POINT_INDIRECT &&
	    targets[newest] == regs->rip)
		set_top(cache, frame, frame->top - sizeof(uint32_t));
	else
		point = event_point(cache, frame->unrecorded);
	if (!point)
		return false;
	regs->rip = point->ip;
	regs->rsp -= sp_change(point);
	return true;
}
