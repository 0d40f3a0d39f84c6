// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * From any instruction in the cache back to the program's own state. An instruction whose
 * effect has come is completed, and any other is undone.
 */
#include "encode.h"

#define SYSCALL_SIZE	2

static const struct point *find_point(const struct cache *cache, uint32_t at)
{
	uint32_t low = 1, high = cache->nr_points;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (cache->points[middle].at <= at)
			low = middle;
		else
			high = middle;
	}
	return &cache->points[low];
}

static void restore(struct user_regs_struct *regs, const struct cache_frame *frame, int reg)
{
	unsigned long long *by_number[] = {
		&regs->rax, &regs->rcx, &regs->rdx, &regs->rbx, &regs->rsp, &regs->rbp, &regs->rsi, &regs->rdi,
	};

	*by_number[reg] = frame->saved[reg];
}

static enum cache_place at_target(const struct cache_frame *frame, struct user_regs_struct *regs)
{
	regs->rip = regs->rdx;
	restore(regs, frame, RCX);
	restore(regs, frame, RDX);
	return CACHE_LOOKING_UP;
}

static enum cache_place locate_in_syscall_code(const struct syscall_code *code, uint32_t at,
					       const struct cache_frame *frame, struct user_regs_struct *regs)
{
	const struct cache_call *call = &frame->call;

	if (at >= code->has_moved)
		return at_target(frame, regs);
	if (at >= code->has_saved)
		regs->rdx = call->args[2];
	if (at > code->at_syscall) {
		regs->rip = call->ip;
		regs->rcx = call->ip;
		if (at >= code->has_result)
			regs->rax = call->ret;
		return at == code->has_left ? CACHE_RUNNING : CACHE_AFTER_SYSCALL;
	}

	regs->rip = call->ip - SYSCALL_SIZE;
	restore(regs, frame, RCX);
	/* The kernel may have put it back here, with the number of restart_syscall. */
	if (at == code->at_syscall)
		return CACHE_AT_SYSCALL;
	if (at >= code->has_saved)
		regs->rax = call->nr;
	return at >= code->rules ? CACHE_APPLYING_RULE : CACHE_NO_FRAME;
}

static void set_top(const struct cache *cache, struct cache_frame *frame, uint32_t top)
{
	frame->top = keeps_stacks(cache) ? top : (uint8_t)top;
}

/* For the points that record an event. */
static enum cache_place locate_in_event(const struct cache *cache, const struct point *point, uint32_t offset,
					struct cache_frame *frame, struct user_regs_struct *regs)
{
	if (offset == point->done && (!point->branch || is_recorded(cache, point->branch)))
		set_top(cache, frame, regs->rcx);
	if (offset >= point->done && point->kind == POINT_INDIRECT)
		return at_target(frame, regs);
	if (offset >= point->done && point->kind == POINT_DIRECT)
		regs->rip = point[1].ip;
	if (offset >= SAVE_SIZE)
		restore(regs, frame, RCX);
	if (offset >= 2 * SAVE_SIZE && point->kind == POINT_INDIRECT)
		restore(regs, frame, RDX);
	return point->kind == POINT_LOADED_SP && offset < point->done ? CACHE_LOADED_SP : CACHE_RUNNING;
}

static enum cache_place locate_by_point(const struct cache *cache, const struct point *point, uint32_t offset,
					struct cache_frame *frame, struct user_regs_struct *regs)
{
	regs->rip = point->ip;
	switch (point->kind) {
	case POINT_COPY:
		regs->rip += offset;
		return CACHE_RUNNING;
	case POINT_AT:
	case POINT_LINK:
		return CACHE_RUNNING;
	case POINT_RELOCATED:
		if (offset >= SAVE_SIZE)
			restore(regs, frame, point->reg);
		if (offset >= point->done)
			regs->rip += point->size;
		return CACHE_RUNNING;
	case POINT_ENTRY:
		return at_target(frame, regs);
	case POINT_CHECK:
		if (offset < 2 * SAVE_SIZE)
			return CACHE_RUNNING;
		restore(regs, frame, RCX);
		restore(regs, frame, RDX);
		return CACHE_CHECKING;
	case POINT_SYSCALL:
		if (offset >= SAVE_SIZE)
			restore(regs, frame, RCX);
		return CACHE_RUNNING;
	default:
		return locate_in_event(cache, point, offset, frame, regs);
	}
}

enum cache_place cache_locate(const struct cache *cache, struct cache_frame *frame,
			      struct user_regs_struct *regs)
{
	uint64_t at = regs->rip - cache->base;
	const struct point *point;

	if (at < CACHE_CODE || at >= cache->used)
		return CACHE_LOST;
	if (at < cache->syscall.start)
		return at_target(frame, regs);
	if (at < cache->kept)
		return locate_in_syscall_code(&cache->syscall, at, frame, regs);
	point = find_point(cache, at);
	return locate_by_point(cache, point, at - point->at, frame, regs);
}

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

bool cache_read_event(const struct cache *cache, const struct cache_frame *frame, unsigned int age,
		      struct cache_event *event)
{
	unsigned int index = index_of(cache, frame, age);
	const struct point *point = event_point(cache, frame->stack.ids[index]);

	if (!point)
		return false;
	event->branch = point->branch;
	event->from = point->ip;
	if (point->kind == POINT_INDIRECT)
		event->to = keeps_stacks(cache) ? frame->stack.targets[index] : frame->targets[index];
	else
		event->to = point->kind == POINT_DIRECT ? point[1].ip : 0;
	if (!keeps_stacks(cache))
		return true;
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
	const struct point *point = event_point(cache, frame->unrecorded);
	struct cache_event newest;

	if (cache_count_events(cache, frame) && cache_read_event(cache, frame, 0, &newest) &&
	    newest.to == regs->rip) {
		point = event_point(cache, frame->stack.ids[index_of(cache, frame, 0)]);
		set_top(cache, frame, frame->top - sizeof(uint32_t));
	}
	if (!point)
		return false;
	regs->rip = point->ip;
	regs->rsp -= sp_change(point);
	return true;
}
