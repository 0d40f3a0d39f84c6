// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A thread is in the code cache only while it runs, or sleeps in a logged syscall. At every
 * stop it gets its own registers back, so the rest of the tracer, its signal handlers and
 * its core file never see the cache.
 */
#include <errno.h>
#include <sys/wait.h>

#include "cached.h"
#include "frames.h"
#include "memory/inject.h"
#include "memory/logged.h"
#include "memory/shared.h"
#include "memory/space.h"
#include "rawpmu-syscalls.h"
#include "sigtrap.h"
#include "syscall.h"
#include "thread/history.h"
#include "thread/stack.h"

/* An instruction that has been rewritten is no longer than this. */
#define MAX_LENGTH	15

bool step_may_use_cache(const struct step_thread *thread)
{
	return thread->regs.cs == USER64_CS && !thread->regs.gs && !(thread->regs.eflags & EFLAGS_TF) &&
	       !thread->rseq.in_use && !thread->has_shadow_stack && !thread->space->has_no_cache &&
	       !thread->space->nr_closers && (step_logs_calls() || !thread->space->has_dispatch);
}

static bool is_old_code_in_use(const struct step_space *space)
{
	for (const struct step_thread *thread = step_tracer.threads; thread; thread = thread->next) {
		if (thread->space == space && step_is_inside(thread) && !step_sleeps_in_cache(thread))
			return true;
	}
	return false;
}

/* Returns 0 if there is no copy. */
static uint64_t find_copy(struct step_thread *thread, bool is_target)
{
	struct step_space *space = thread->space;
	uint64_t ip = thread->regs.rip;

	if (cache_is_full(space->cache)) {
		step_read_frames();
		if (is_old_code_in_use(space))
			return 0;
		cache_flush(space->cache);
	}
	/* The kernel maps [uprobes] with no syscall, and another thread's may not have returned. */
	if (space->is_listed && !step_find_mapping(space, ip)) {
		space->is_listed = false;
		thread->may_have_unseen_code = true;
	}
	step_refresh_mappings(thread);
	return cache_find_copy(space->cache, ip, is_target, thread);
}

/* Each of these needs the tracer at the next syscall. */
static bool may_log_calls(const struct step_thread *thread)
{
	const struct step_signals *signals = &thread->signals;

	return step_logs_calls() && !thread->calls_to_watch && !thread->space->is_distrusted &&
	       !signals->trap_ignored && !signals->trap_held && !(signals->in_force & ~signals->mask);
}

static bool provide_cache(struct step_thread *thread)
{
	const struct step_range where_it_goes = { 0, INT32_MAX };

	if (!thread->space->cache && step_can_inject(thread) && !step_is_remapping(thread->space, where_it_goes)) {
		step_map_cache(thread);
		if (thread->space->cache)
			step_choose_logged(thread->space);
	}
	return thread->space->cache;
}

bool step_enter_cache(struct step_thread *thread)
{
	enum step_reentry reentry = thread->reentry;
	struct user_regs_struct regs;

	thread->reentry = STEP_ANYWHERE;
	if (reentry == STEP_ONE_FIRST || thread->exit_withheld || !step_may_use_cache(thread))
		return false;
	/* It may have been killed on the way, and that stop is the main loop's. */
	if (!provide_cache(thread) || thread->has_status)
		return thread->has_status;

	regs = thread->regs;
	regs.rip = find_copy(thread, reentry == STEP_AT_TARGET);
	regs.gs_base = regs.rip ? step_take_frames(thread, may_log_calls(thread)) : 0;
	if (!regs.gs_base)
		return false;
	step_disarm(thread);
	step_ptrace(PTRACE_SETREGS, thread->tid, 0, (uintptr_t)&regs);
	step_ptrace(thread->slot.nr_frames > 1 ? PTRACE_CONT : PTRACE_SYSCALL, thread->tid, 0, 0);
	thread->slot.own_gs_base = thread->regs.gs_base;
	return true;
}

static bool is_canonical(uint64_t address)
{
	return address >> 47 == 0 || address >> 47 == 0x1ffff;
}

/* The thread has logged an entry, and has not entered. */
static void take_back_entry(struct step_thread *thread, struct cache_frame *frame)
{
	if (!step_sleeps_in_cache(thread) && thread->regs.rax == frame->call.nr)
		frame->call.state = CACHE_UNUSED;
}

static void settle_syscall(struct step_thread *thread, enum cache_place place)
{
	if (place == CACHE_AFTER_SYSCALL) {
		step_syscall_left(thread, (int64_t)thread->regs.rax);
	} else {
		/* As if the kernel were about to start it again. */
		thread->call.ret = -ERESTARTNOINTR;
		thread->exit_withheld = true;
		step_syscall_abandoned(thread);
	}
}

void step_leave_cache(struct step_thread *thread, int status)
{
	struct cache_frame *frame = step_frame_at(thread, thread->regs.gs_base);
	const struct cache *cache = thread->space->cache;
	struct user_regs_struct *regs = &thread->regs;
	enum cache_place place;

	thread->left_at = regs->rip;
	place = frame ? cache_locate(cache, frame, regs) : CACHE_LOST;
	thread->left_in = place;
	regs->gs_base = thread->slot.own_gs_base;
	/* The instruction has left its return address there. */
	if (WSTOPSIG(status) == SYSCALL_STOP)
		regs->rcx = regs->rip;
	/* The CPU faults at such a branch, and not at its target. */
	if (place == CACHE_LOOKING_UP && !is_canonical(regs->rip) && cache_undo_branch(cache, frame, regs))
		thread->reentry = STEP_ONE_FIRST;
	if (place == CACHE_NO_FRAME && thread->slot.nr_frames == 1)
		thread->reentry = STEP_ONE_FIRST;
	if (place == CACHE_AT_SYSCALL)
		take_back_entry(thread, frame);
	/* The tracer may have to restart it, and int3 has made the kernel forget it. */
	if (place == CACHE_AFTER_SYSCALL && (int64_t)regs->rax == -EINTR)
		regs->orig_rax = frame->call.nr;
	step_write_regs(thread);

	step_return_frames(thread);
	if (place == CACHE_LOST)
		step_lose_history(thread);
	if (place == CACHE_LOADED_SP)
		step_stack_loaded(thread);
	step_stack_sync(thread);
	if (thread->in_syscall && status >> 16 != PTRACE_EVENT_EXIT)
		settle_syscall(thread, place);
}

static void after_trap(struct step_thread *thread)
{
	uint64_t ip = thread->regs.rip;

	if (thread->left_in == CACHE_CHECKING)
		cache_invalidate(thread->space->cache, ip, ip + MAX_LENGTH);
	else if (thread->left_in == CACHE_APPLYING_RULE)
		thread->reentry = STEP_ONE_FIRST;
	else if (thread->left_in == CACHE_LOOKING_UP && thread->reentry == STEP_ANYWHERE)
		thread->reentry = STEP_AT_TARGET;
}

bool step_is_cache_signal(struct step_thread *thread, siginfo_t *info)
{
	if (!thread->left_at || thread->left_in == CACHE_LOST || info->si_code <= 0)
		return false;
	/* The program's own int3 is never copied. */
	if (info->si_signo == SIGTRAP && info->si_code == SI_KERNEL) {
		after_trap(thread);
		return true;
	}
	/* There the cache reads what the program itself may never read. */
	if ((info->si_signo == SIGSEGV || info->si_signo == SIGBUS) &&
	    (thread->left_in == CACHE_CHECKING || thread->left_in == CACHE_APPLYING_RULE)) {
		thread->reentry = STEP_ONE_FIRST;
		return true;
	}
	if (STEP_SIGNAL(info->si_signo) & STEP_FAULTS && (uintptr_t)info->si_addr == thread->left_at) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
		info->si_addr = (void *)thread->regs.rip;
		step_ptrace(PTRACE_SETSIGINFO, thread->tid, 0, (uintptr_t)info);
	}
	return false;
}

bool step_close_cache(struct step_thread *thread)
{
	struct step_space *space = thread->space;

	space->nr_closers++;
	thread->has_closed_cache = true;
	if (!space->nr_inside)
		return true;
	for (const struct step_thread *other = step_tracer.threads; other; other = other->next) {
		if (other->space == space && step_is_inside(other))
			step_ptrace(PTRACE_INTERRUPT, other->tid, 0, 0);
	}
	thread->awaits_empty_cache = true;
	thread->has_status = true;
	return false;
}

bool step_make_way(struct step_thread *thread, const struct rawpmu_syscall *call)
{
	int nr = thread->space->cache ? rawpmu_syscall_native(call) : -1;

	/* That discards another thread's pending trap, and the thread would run on past its int3. */
	if (nr == SYS_rt_sigaction && step_ignores_trap(thread, call))
		return step_close_cache(thread);
	if (nr < 0 || !step_touches_cache(thread->space, nr, call))
		return true;
	if (!step_close_cache(thread))
		return false;
	step_unmap_cache(thread, true);
	return true;
}
