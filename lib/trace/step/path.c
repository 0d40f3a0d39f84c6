// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Choosing how far a thread may run, and working out afterwards how far it did. Where the
 * code cache cannot serve, the thread gets a path: the instructions that are certain to
 * come next. If it stops off its path, it gets a gap.
 */
#include "cached.h"
#include "clocks.h"
#include "decode.h"
#include "memory/space.h"
#include "path.h"
#include "signal.h"
#include "thread/affinity.h"
#include "thread/history.h"
#include "thread/rseq.h"
#include "thread/sections.h"
#include "thread/stack.h"

/* A clock call takes about ten stops, unless the clock ticks and it retries. */
#define MAX_VDSO_STOPS		256
/* Between two syscalls. A loop that waits for two close readings never ends. */
#define MAX_CLOCK_READS		4096

static struct step_instruction *last_of(struct step_path *path)
{
	return &path->at[path->length - 1];
}

static bool is_syscall(const struct step_instruction *instruction)
{
	return instruction->class == STEP_SYSCALL || instruction->class == STEP_FAST_SYSCALL;
}

/* Returns the path's length if @ip is not on it. */
static unsigned int position_of(const struct step_path *path, uint64_t ip)
{
	unsigned int i = 0;

	while (i < path->length && path->at[i].ip != ip)
		i++;
	return i;
}

static void commit(struct step_thread *thread, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		const struct step_instruction *done = &thread->path.at[i];

		if (step_keeps_stacks())
			step_stack_execute(thread, done);
		else if (done->branch & step_tracer.config->filter)
			step_add_branches(&thread->history, &(struct rawpmu_branch){ done->ip, done->next }, 1);
		thread->clock_reads += done->class == STEP_CLOCK;
	}
}

static void clear_path(struct step_thread *thread)
{
	thread->path.length = 0;
	thread->path.stepping = false;
	thread->path.circular = false;
	thread->path.free = false;
}

/* Is a thread that is at the start of its path there for the second time? */
static bool came_round(struct step_thread *thread, bool trapped)
{
	struct step_path *path = &thread->path;

	if (path->stepping)
		return trapped && last_of(path)->branch;
	/* Any instruction clears RF. */
	return path->circular && (trapped || !(thread->regs.eflags & EFLAGS_RF));
}

/* @trapped: the stop is the trap that the path was to end with. */
void step_advance(struct step_thread *thread, bool trapped)
{
	struct step_path *path = &thread->path;
	uint64_t ip = thread->regs.rip;
	unsigned int done = position_of(path, ip);

	if (path->free) {
		step_lose_history(thread);
	} else if (path->length) {
		if (!done && came_round(thread, trapped))
			done = path->length;
		if (last_of(path)->class == STEP_OPEN && path->stepping)
			last_of(path)->next = ip;

		if (done < path->length || last_of(path)->next == ip)
			commit(thread, done);
		else
			step_lose_history(thread);
	} else {
		step_stack_check_for_handler(thread);
	}
	step_stack_sync(thread);
	clear_path(thread);
}

void step_advance_to_syscall(struct step_thread *thread, uint64_t ip)
{
	struct step_path *path = &thread->path;

	if (path->length && is_syscall(last_of(path)) &&
	    (last_of(path)->next == ip || last_of(path)->class == STEP_FAST_SYSCALL))
		commit(thread, path->length);
	else
		step_lose_history(thread);
	step_stack_sync(thread);
	clear_path(thread);
}

/* With no trap of ours to come, until a syscall or a signal. */
static void run_untrapped(struct step_thread *thread)
{
	step_disarm(thread);
	step_restore_mask(thread);
	step_ptrace(PTRACE_SYSCALL, thread->tid, 0, 0);
}

/* Gives up the history to get through. @until is where to go on, if it is known. */
static void run_free(struct step_thread *thread, uint64_t until)
{
	thread->path.length = 0;
	thread->path.free = true;
	thread->may_have_unseen_code = true;
	thread->rseq.last_step = 0;
	if (until && step_arm(thread, until))
		step_ptrace(PTRACE_SYSCALL, thread->tid, 0, 0);
	else
		run_untrapped(thread);
}

/* The kernel's next move is a signal or a restart. Anything else leaves the path. */
static void await_kernel(struct step_thread *thread)
{
	thread->path.length = 1;
	thread->path.at[0] = (struct step_instruction){
		.ip = thread->regs.rip - SYSCALL_LENGTH,
		.next = thread->regs.rip,
		.class = STEP_SYSCALL,
	};
	run_untrapped(thread);
}

static bool stuck_in_vdso(struct step_thread *thread, bool is_64bit)
{
	const struct step_mapping *mapping = step_find_mapping(thread->space, thread->regs.rip);

	if (!mapping || !mapping->is_vdso || step_may_use_cache(thread)) {
		thread->vdso_stops = 0;
		return false;
	}
	/* Calls into it are indirect, so the first stop is at a function's entry. */
	if (!thread->vdso_stops++) {
		thread->vdso_return = 0;
		step_read_memory(thread->tid, thread->regs.rsp, &thread->vdso_return,
				 is_64bit ? sizeof(uint64_t) : sizeof(uint32_t));
	}
	return thread->vdso_stops > MAX_VDSO_STOPS;
}

static bool is_fixed(const struct step_space *space, uint64_t address)
{
	const struct step_mapping *mapping = step_find_mapping(space, address);

	return mapping && !mapping->can_change;
}

/* Decodes what the thread executes next, with the registers as they are. */
static bool start_path(struct step_thread *thread, struct step_code *code)
{
	struct step_path *path = &thread->path;
	uint64_t ip = thread->regs.rip;

	do {
		if (!step_decode(code, ip, &thread->regs, &path->at[path->length]))
			return false;
		ip = path->at[path->length++].next;
	} while (last_of(path)->class == STEP_SHADOW && path->length < STEP_MAX_PATH);

	/* "pop ss" moves the stack from under a return. */
	if (path->length > 1 && last_of(path)->branch == RAWPMU_BRANCH_RETURN)
		last_of(path)->class = STEP_OPEN;
	return true;
}

static bool needs_no_stop(const struct step_instruction *instruction)
{
	return instruction->class == STEP_PLAIN || instruction->class == STEP_CLOCK ||
	       instruction->class == STEP_UNSTEPPABLE || instruction->class == STEP_DIRECT ||
	       is_syscall(instruction);
}

/* Adds what is certain to follow, up to the next decision or syscall. */
static void extend_path(struct step_thread *thread, struct step_code *code)
{
	struct step_path *path = &thread->path;

	while (path->length < STEP_MAX_PATH && !is_syscall(last_of(path))) {
		struct step_instruction *added = &path->at[path->length];
		uint64_t ip = last_of(path)->next;

		if (position_of(path, ip) < path->length || !is_fixed(thread->space, ip) ||
		    !step_decode(code, ip, NULL, added) || !needs_no_stop(added) ||
		    step_stack_needs_stop(added))
			break;
		path->length++;
	}
}

/*
 * A breakpoint on the path itself would fire early. The exception is a loop
 * back to the condition where the last one fired: RF passes over that once.
 */
static bool can_break_at_end(struct step_thread *thread)
{
	struct step_path *path = &thread->path;
	unsigned int position = position_of(path, last_of(path)->next);

	return position == path->length ||
	       (!position && path->at[0].branch == RAWPMU_BRANCH_COND &&
		thread->regs.eflags & EFLAGS_RF);
}

static void follow_path(struct step_thread *thread, struct step_code *code)
{
	struct step_path *path = &thread->path;
	enum step_class first = last_of(path)->class;
	bool steppable = first != STEP_UNSTEPPABLE && first != STEP_IRET;
	unsigned int shortest = path->length;

	if (first != STEP_OPEN && first != STEP_IRET && !thread->rseq.in_use &&
	    !path->own_trap_flag && !last_of(path)->loads_sp && !step_may_use_cache(thread))
		extend_path(thread, code);
	if (path->length > shortest && !is_syscall(last_of(path)) && !can_break_at_end(thread))
		path->length--;

	if (is_syscall(last_of(path))) {
		step_ptrace(PTRACE_SYSCALL, thread->tid, 0, 0);
	} else if ((path->length > shortest || !steppable) && step_arm(thread, last_of(path)->next)) {
		path->circular = last_of(path)->next == path->at[0].ip;
		step_ptrace(PTRACE_SYSCALL, thread->tid, 0, 0);
	} else if (steppable) {
		path->length = shortest;
		path->stepping = true;
		step_ptrace(PTRACE_SINGLESTEP, thread->tid, 0, 0);
	} else {
		run_free(thread, 0);
	}
}

static bool must_run_free(const struct step_thread *thread)
{
	if (step_tracer.config->flags & RAWPMU_TRACE_NO_BRANCHES)
		return true;
	/* Any other code segment has a base of its own. */
	if (thread->regs.cs != USER64_CS && thread->regs.cs != USER32_CS)
		return true;
	return thread->clock_reads > MAX_CLOCK_READS ||
	       (thread->free_until_ns && now_ns() < thread->free_until_ns);
}

static void step_through(struct step_thread *thread)
{
	struct step_code code = { .tid = thread->tid, .is_64bit = thread->regs.cs == USER64_CS };
	struct step_path *path = &thread->path;

	step_refresh_mappings(thread);
	if (stuck_in_vdso(thread, code.is_64bit)) {
		run_free(thread, thread->vdso_return);
	} else if (!start_path(thread, &code)) {
		/* It faults right here, or else it leaves this path. */
		path->length = 1;
		path->at[0] = (struct step_instruction){ .ip = thread->regs.rip, .next = ~0ULL };
		run_untrapped(thread);
	} else if (last_of(path)->class == STEP_TRAP) {
		run_untrapped(thread);
	} else {
		follow_path(thread, &code);
	}
	if (path->length != 1 || !is_syscall(last_of(path)))
		thread->may_have_unseen_code = true;
}

/* Resumes a thread whose registers have been read and whose last path is settled. */
void step_proceed(struct step_thread *thread)
{
	uint64_t section_end;

	step_pin(thread);
	thread->path.own_trap_flag = thread->regs.eflags & EFLAGS_TF;
	if (must_run_free(thread)) {
		run_free(thread, 0);
		return;
	}
	if (step_will_restart(&thread->regs) || !step_mask_for_stepping(thread)) {
		await_kernel(thread);
		return;
	}

	section_end = step_rseq_section_end(thread, step_may_use_cache(thread));
	if (!section_end && step_enter_cache(thread))
		return;
	section_end = section_end ?: step_section_ahead(thread);
	if (section_end)
		run_free(thread, section_end);
	else
		step_through(thread);
}
