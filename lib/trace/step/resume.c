// SPDX-License-Identifier: LGPL-2.1-or-later
/* How a thread goes on from a stop, or ends. */
#include <stdlib.h>
#include <sys/wait.h>

#include "frames.h"
#include "memory/inject.h"
#include "memory/shared.h"
#include "memory/space.h"
#include "path.h"
#include "records/maps.h"
#include "records/record.h"
#include "resume.h"
#include "signal.h"
#include "sigtrap.h"
#include "syscall.h"
#include "thread/affinity.h"
#include "thread/history.h"
#include "thread/rseq.h"

void step_resume(const struct step_thread *thread, int signo)
{
	step_ptrace(PTRACE_SYSCALL, thread->tid, 0, signo);
}

static bool has_threads(pid_t pid)
{
	for (struct step_thread *thread = step_tracer.threads; thread; thread = thread->next)
		if (thread->pid == pid)
			return true;
	return false;
}

static void forget_thread(struct step_thread *thread)
{
	struct step_thread **link = &step_tracer.threads;

	while (*link != thread)
		link = &(*link)->next;
	*link = thread->next;
	if (!has_threads(thread->pid))
		step_forget_maps(thread->pid);
	step_forget_rseq(&thread->rseq);
	step_leave_space(thread);
	free(thread->stack.frames);
	free(thread);
}

void step_end_thread(struct step_thread *thread, enum rawpmu_end_reason reason, int status)
{
	/* It has died with no last stop, so its newest branch may be missing. */
	if (step_is_inside(thread)) {
		step_return_frames(thread);
		step_lose_history(thread);
	}
	if (thread->state != STEP_BEFORE_EXEC && thread->state != STEP_UNREPORTED)
		step_emit(thread, &(struct rawpmu_record){
			.type = RAWPMU_RECORD_END,
			.end = { reason, status },
		});
	step_syscall_abandoned(thread);
	step_unpin(thread);
	forget_thread(thread);
}

void step_end_by_death(struct step_thread *thread, int status)
{
	if (WIFSIGNALED(status))
		step_end_thread(thread, RAWPMU_END_KILLED, WTERMSIG(status));
	else
		step_end_thread(thread, RAWPMU_END_EXIT, WEXITSTATUS(status));
}

void step_let_go(struct step_thread *thread, enum rawpmu_end_reason reason, int signo)
{
	step_disarm(thread);
	step_restore_mask(thread);
	step_unpin(thread);
	if (!step_ptrace(PTRACE_DETACH, thread->tid, 0, signo))
		step_end_thread(thread, reason, 0);
}

/* The last thread to be let go takes the cache with it. */
static bool must_unmap_cache(const struct step_thread *thread)
{
	return step_tracer.detaching && thread->space->cache && thread->space->users == 1;
}

/* Letting go then takes syscalls, which not every kind of stop allows. */
bool step_needs_clean_up(const struct step_thread *thread)
{
	return thread->signals.trap_ignored || must_unmap_cache(thread);
}

/* The first part is needed before each syscall too. */
void step_clean_up(struct step_thread *thread, bool at_entry)
{
	step_restore_trap_action(thread, at_entry);
	if (must_unmap_cache(thread) && (at_entry || step_can_inject(thread)))
		step_unmap_cache(thread, at_entry);
}

/* From a stop at which the next instruction is known and no trap is pending. */
void step_go_on(struct step_thread *thread)
{
	if (step_tracer.detaching) {
		step_clean_up(thread, false);
		step_let_go(thread, RAWPMU_END_DETACHED, 0);
	} else {
		step_proceed(thread);
	}
}

/* Any stop uses up the interrupt that was to bring the thread in for detaching. */
void step_go_on_in_kernel(struct step_thread *thread)
{
	if (step_tracer.detaching)
		step_let_go(thread, RAWPMU_END_DETACHED, 0);
	else
		step_resume(thread, 0);
}

/* In the middle of a syscall nothing can be cleaned up. Its exit will do. */
void step_go_on_after_event(struct step_thread *thread)
{
	if (step_needs_clean_up(thread))
		step_resume(thread, 0);
	else
		step_go_on_in_kernel(thread);
}
