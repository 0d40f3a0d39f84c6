// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The program's signals. Between syscalls its mask differs in two ways:
 *
 * - SIGTRAP is unblocked, because the kernel answers a trap that is blocked by
 *   removing its handler.
 * - Around a handler for a timer's signal, that signal is blocked for a while,
 *   or a fast timer would leave no time for anything but its handler.
 */
#include <errno.h>
#include <unistd.h>

#include "clocks.h"
#include "proc-task.h"
#include "records/record.h"
#include "signal.h"
#include "sigtrap.h"

#define DEFER_STOPS	256
#define MAX_STARVED	16
#define FREE_RUN_NS	50000000

#define DUMP_CORE	(STEP_FAULTS | STEP_SIGNAL(SIGQUIT) | STEP_SIGNAL(SIGABRT) | \
			 STEP_SIGNAL(SIGXCPU) | STEP_SIGNAL(SIGXFSZ) | STEP_SIGNAL(SIGSYS))
#define DO_NOTHING	(STEP_SIGNAL(SIGCHLD) | STEP_SIGNAL(SIGCONT) | STEP_SIGNAL(SIGURG) | \
			 STEP_SIGNAL(SIGWINCH))

void step_read_mask(struct step_thread *thread)
{
	struct step_signals *signals = &thread->signals;

	step_ptrace(PTRACE_GETSIGMASK, thread->tid, sizeof(signals->mask),
		    (uintptr_t)&signals->mask);
	signals->in_force = signals->mask;
}

static void enforce(struct step_thread *thread, uint64_t mask)
{
	if (mask != thread->signals.in_force)
		step_ptrace(PTRACE_SETSIGMASK, thread->tid, sizeof(mask), (uintptr_t)&mask);
	thread->signals.in_force = mask;
}

void step_restore_mask(struct step_thread *thread)
{
	enforce(thread, thread->signals.mask);
	if (thread->signals.trap_held)
		tgkill(thread->pid, thread->tid, SIGTRAP);
	thread->signals.trap_held = false;
}

static uint64_t deliverable(const struct step_thread *thread)
{
	struct task_status status;

	task_read_status(thread->tid, &status);
	return (status.pending | status.shared_pending) & ~status.blocked;
}

/* Without ptrace, the kernel drops these as they are sent. */
static uint64_t disregarded(const struct task_status *status)
{
	return status->ignored | (DO_NOTHING & ~status->caught);
}

bool step_has_signal_that_matters(const struct step_thread *thread)
{
	struct task_status status;

	task_read_status(thread->tid, &status);
	if (thread->signals.trap_ignored)
		status.ignored |= STEP_SIGNAL(SIGTRAP);
	return (((status.pending | status.shared_pending) & ~status.blocked) | thread->signals.stopping) &
	       ~disregarded(&status);
}

/*
 * Returns false if a signal has to be taken first: setting the mask now would
 * end the temporary one that let it interrupt a call such as epoll_pwait().
 */
bool step_mask_for_stepping(struct step_thread *thread)
{
	struct step_signals *signals = &thread->signals;
	uint64_t mask = signals->mask & ~STEP_SIGNAL(SIGTRAP);

	if (signals->defer_stops) {
		signals->defer_stops--;
		mask |= signals->deferred;
	}
	if (mask != signals->in_force && (int)thread->regs.orig_rax >= 0 &&
	    (int)thread->regs.rax == -EINTR && deliverable(thread))
		return false;
	enforce(thread, mask);
	return true;
}

static void start_deferring(struct step_signals *signals)
{
	signals->defer_stops = DEFER_STOPS;
	signals->defer_until_ns = 0;
}

void step_signals_enter_syscall(struct step_thread *thread)
{
	struct step_signals *signals = &thread->signals;
	bool is_deferring = signals->in_force & ~signals->mask;

	step_restore_mask(thread);
	signals->overdue = is_deferring && deliverable(thread) & signals->deferred;
	signals->defer_stops = 0;
}

void step_signals_leave_syscall(struct step_thread *thread, bool interrupted)
{
	struct step_signals *signals = &thread->signals;

	step_read_mask(thread);
	/* Only sigreturn forgets that it was a syscall. The code cache keeps up with most timers. */
	if ((int)thread->regs.orig_rax == -1 && signals->deferred &&
	    (!thread->space->cache || deliverable(thread) & signals->deferred))
		start_deferring(signals);
	if (!interrupted)
		return;

	/* A sleep or a fork gets nowhere if the next signal is always there first. */
	signals->starved = signals->overdue ? signals->starved + 1 : 0;
	if (signals->starved >= MAX_STARVED) {
		thread->free_until_ns = now_ns() + FREE_RUN_NS;
		signals->starved = 0;
	}
}

/* Returns whether the program would get this SIGTRAP now if it ran by itself. */
static bool accept_trap(struct step_thread *thread, siginfo_t *info)
{
	struct step_signals *signals = &thread->signals;

	if (info->si_code > 0) {
		/* From the CPU, so it can be neither blocked nor ignored. */
		signals->mask &= ~STEP_SIGNAL(SIGTRAP);
		step_set_trap_ignored(thread->pid, false);
		return true;
	}
	if (info->si_code == SI_TKILL && info->si_pid == getpid()) {
		*info = signals->held_trap;
		step_ptrace(PTRACE_SETSIGINFO, thread->tid, 0, (uintptr_t)info);
	}
	if (signals->mask & ~signals->in_force & STEP_SIGNAL(SIGTRAP)) {
		signals->held_trap = *info;
		signals->trap_held = true;
		return false;
	}
	return !signals->trap_ignored;
}

/* Could it just as well have come a little later? */
static bool is_asynchronous(const struct step_thread *thread, const siginfo_t *info)
{
	if (STEP_SIGNAL(info->si_signo) & DUMP_CORE || info->si_signo == SIGPIPE)
		return false;
	if (info->si_code == SI_USER || info->si_code == SI_TKILL || info->si_code == SI_QUEUE)
		return info->si_pid != thread->pid;
	return true;
}

static void emit_signal(struct step_thread *thread, const siginfo_t *info)
{
	bool fault = STEP_SIGNAL(info->si_signo) & STEP_FAULTS && info->si_code > 0 &&
		     info->si_code != SI_KERNEL;

	step_emit(thread, &(struct rawpmu_record){
		.type = RAWPMU_RECORD_SIGNAL,
		.ip = thread->regs.rip,
		.signal = { info->si_signo, info->si_code, fault ? (uintptr_t)info->si_addr : 0 },
	});
}

/* Returns whether to deliver it, having made its record if it gets one. */
bool step_accept_signal(struct step_thread *thread, siginfo_t *info)
{
	struct step_signals *signals = &thread->signals;
	uint64_t signal = STEP_SIGNAL(info->si_signo);
	struct task_status status;

	if (info->si_signo == SIGTRAP && !accept_trap(thread, info))
		return false;

	task_read_status(thread->tid, &status);
	if (signal & ~disregarded(&status))
		step_report_interruption(thread);
	if (signal & (status.caught | (DUMP_CORE & ~status.ignored)))
		emit_signal(thread, info);

	signals->deferred &= ~signal;
	if (signal & status.caught && is_asynchronous(thread, info)) {
		signals->deferred |= signal;
		start_deferring(signals);
	}
	return true;
}

bool step_dumps_core(const struct step_thread *thread, int signo)
{
	struct task_status status;

	return STEP_SIGNAL(signo) & DUMP_CORE && task_read_status(thread->tid, &status) &&
	       !(STEP_SIGNAL(signo) & (status.caught | status.ignored));
}
