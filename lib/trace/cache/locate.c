// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * From any instruction in the cache back to the program's own state. An instruction whose
 * effect has come is completed, and any other is undone.
 */
#include "encode.h"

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
