// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The open calls, for the filter call_stack. A call is known by the slot on the
 * thread's stack that holds its return address, so calls and returns need not
 * pair up. When the stack pointer goes somewhere that no call explains, the
 * older calls are hidden. They show again once the thread comes back to one.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "stack.h"

/* Past this many, the older half is forgotten. */
#define MAX_FRAMES	1024

enum frame_type {
	FRAME_CALL,
	FRAME_BOTTOM,		/* nothing is older */
	FRAME_SIGNAL,		/* a handler was entered, maybe on another stack */
	FRAME_UNKNOWN,		/* what is older may not be on this stack */
};

struct step_frame {
	enum frame_type type;
	uint64_t slot;		/* the stack pointer just after it */
	uint64_t sp_before;	/* 0 if that is not known */
	uint64_t return_address;
	struct rawpmu_branch call;
};

bool step_keeps_stacks(void)
{
	return step_tracer.config->filter & RAWPMU_BRANCH_CALL_STACK;
}

static bool make_room(struct step_stack *stack)
{
	if (!stack->frames)
		stack->frames = malloc(MAX_FRAMES * sizeof(*stack->frames));
	if (!stack->frames)
		step_tracer.error = ENOMEM;
	return stack->frames;
}

static void push(struct step_stack *stack, struct step_frame frame)
{
	if (!step_keeps_stacks() || !make_room(stack))
		return;
	if (stack->length == MAX_FRAMES) {
		stack->length /= 2;
		memcpy(stack->frames, stack->frames + stack->length, stack->length * sizeof(frame));
		stack->frames[0] = (struct step_frame){ .type = FRAME_UNKNOWN };
	}
	stack->frames[stack->length++] = frame;
}

/* The oldest frame is never a call, and stays. */
static const struct step_frame *top_of(const struct step_stack *stack)
{
	static const struct step_frame none = { .type = FRAME_UNKNOWN };

	return stack->length ? &stack->frames[stack->length - 1] : &none;
}

void step_stack_start(struct step_thread *thread)
{
	thread->stack.length = 0;
	thread->stack.sp = thread->regs.rsp;
	push(&thread->stack, (struct step_frame){ .type = FRAME_BOTTOM, .slot = thread->regs.rsp });
}

void step_stack_inherit(struct step_stack *child, const struct step_stack *parent)
{
	child->sp = parent->sp;
	for (unsigned int i = 0; i < parent->length; i++)
		push(child, parent->frames[i]);
}

void step_stack_first_stop(struct step_thread *thread)
{
	/* A child that was given a stack of its own has none of its creator's calls. */
	if (thread->stack.sp && thread->stack.sp != thread->regs.rsp)
		step_stack_start(thread);
	else if (!thread->stack.sp)
		step_stack_lose(thread);
	thread->stack.sp = thread->regs.rsp;
}

void step_stack_lose(struct step_thread *thread)
{
	if (!thread->stack.length || top_of(&thread->stack)->type != FRAME_UNKNOWN)
		push(&thread->stack, (struct step_frame){ .type = FRAME_UNKNOWN });
}

/* Drops the newest frame that @sp comes back from, and all that are newer. */
static bool unwind_to(struct step_stack *stack, uint64_t sp)
{
	for (unsigned int i = stack->length; i-- > 1;) {
		const struct step_frame *frame = &stack->frames[i];

		if (frame->sp_before == sp || (frame->type == FRAME_CALL && frame->slot == sp)) {
			stack->length = i;
			return true;
		}
	}
	return false;
}

/* After longjmp, an exception, sigreturn or a switch of context, or only an epilogue. */
void step_stack_loaded(struct step_thread *thread)
{
	struct step_stack *stack = &thread->stack;
	uint64_t sp = thread->regs.rsp;
	bool within_frame = sp == stack->sp || (sp > stack->sp && sp <= top_of(stack)->slot);

	if (!within_frame && !(sp && unwind_to(stack, sp)))
		push(stack, (struct step_frame){
			.type = FRAME_UNKNOWN,
			.slot = sp,
			.sp_before = stack->sp,
		});
	stack->sp = sp;
}

static void take_return(struct step_stack *stack)
{
	const struct step_frame *top = top_of(stack);

	/* A return to an address that was pushed, or to a handler's restorer, ends no call. */
	if (top->type == FRAME_SIGNAL || (top->type == FRAME_CALL && top->slot != stack->sp))
		return;
	for (unsigned int i = stack->length; i-- > 1;) {
		if (stack->frames[i].type == FRAME_CALL && stack->frames[i].slot == stack->sp) {
			stack->length = i;
			return;
		}
	}
}

bool step_stack_needs_stop(const struct step_instruction *instruction)
{
	return step_keeps_stacks() &&
	       (instruction->loads_sp || instruction->branch & STEP_ANY_CALL);
}

/* Whatever matters here starts a path, so it ran with the last stop's stack pointer. */
void step_stack_execute(struct step_thread *thread, const struct step_instruction *done)
{
	struct step_stack *stack = &thread->stack;

	if (done->loads_sp)
		step_stack_loaded(thread);
	else if (done->branch == RAWPMU_BRANCH_RETURN)
		take_return(stack);
	/* A call to the next instruction only reads its own address. */
	else if (done->branch & STEP_ANY_CALL && done->next != done->end)
		push(stack, (struct step_frame){
			.type = FRAME_CALL,
			.slot = stack->sp - step_word_size(thread),
			.sp_before = stack->sp,
			.return_address = done->end,
			.call = { done->ip, done->next },
		});
}

/* At a stop with no instruction since the last. Only entering a handler moves the stack. */
void step_stack_check_for_handler(struct step_thread *thread)
{
	if (thread->regs.rsp != thread->stack.sp)
		push(&thread->stack, (struct step_frame){
			.type = FRAME_SIGNAL,
			.slot = thread->regs.rsp,
			.sp_before = thread->stack.sp,
		});
}

void step_stack_sync(struct step_thread *thread)
{
	const struct step_frame *top = top_of(&thread->stack);

	/* The return address was popped. vfork() will put it back, and others will not. */
	if (top->type == FRAME_CALL && top->slot < thread->regs.rsp)
		step_stack_lose(thread);
	thread->stack.sp = thread->regs.rsp;
}

/* What the code cache has recorded, as if the thread had stopped before and after it. */
void step_stack_replay(struct step_thread *thread, const struct cache_event *event)
{
	uint64_t sp = thread->regs.rsp;

	thread->regs.rsp = event->sp_before;
	if (!event->loaded_sp)
		step_stack_sync(thread);
	step_stack_execute(thread, &(struct step_instruction){
		.ip = event->from,
		.end = event->return_address,
		.next = event->to,
		.branch = event->branch,
		.loads_sp = event->loaded_sp,
	});
	thread->regs.rsp = event->sp_after;
	step_stack_sync(thread);
	thread->regs.rsp = sp;
}

/* Another thread may have run on this stack, or a stretch may have gone unwatched. */
static bool is_on_real_stack(const struct step_thread *thread, const struct step_frame *frame)
{
	uint64_t found = 0;

	step_read_memory(thread->tid, frame->slot, &found, frame->sp_before - frame->slot);
	return found == frame->return_address;
}

void step_stack_copy(const struct step_thread *thread, struct rawpmu_snapshot *out)
{
	unsigned int depth = step_tracer.config->depth, count = 0;
	bool is_whole = false;

	for (unsigned int i = thread->stack.length; i-- && count < depth;) {
		const struct step_frame *frame = &thread->stack.frames[i];

		if (frame->type == FRAME_SIGNAL)
			continue;
		is_whole = frame->type == FRAME_BOTTOM;
		if (frame->type != FRAME_CALL || !is_on_real_stack(thread, frame))
			break;
		out->branches[count++] = frame->call;
	}
	out->record.nr_branches = count;
	out->record.fresh = count;
	if (!is_whole)
		out->record.flags = count == depth ? RAWPMU_FLAG_OVERRUN : RAWPMU_FLAG_GAP;
}
