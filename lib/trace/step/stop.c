// SPDX-License-Identifier: LGPL-2.1-or-later
/* What to do at each kind of ptrace stop. */
#include <sys/wait.h>
#include <unistd.h>

#include "cached.h"
#include "frames.h"
#include "memory/logged.h"
#include "memory/space.h"
#include "path.h"
#include "proc-task.h"
#include "records/maps.h"
#include "records/record.h"
#include "resume.h"
#include "signal.h"
#include "sigtrap.h"
#include "stop.h"
#include "syscall.h"
#include "thread/affinity.h"
#include "thread/history.h"
#include "thread/rseq.h"
#include "thread/stack.h"
#include "trace/syscalls/abi.h"
#include "wait.h"

static bool get_event_message(const struct step_thread *thread, unsigned long *message)
{
	return !step_ptrace(PTRACE_GETEVENTMSG, thread->tid, 0, (uintptr_t)message);
}

static bool get_syscall_info(const struct step_thread *thread, struct __ptrace_syscall_info *info)
{
	return step_ptrace(PTRACE_GET_SYSCALL_INFO, thread->tid, sizeof(*info),
			   (uintptr_t)info) > 0;
}

static enum rawpmu_abi abi_in_use(const struct step_thread *thread,
				  const struct __ptrace_syscall_info *info)
{
	return syscall_abi(info->arch, (int)thread->regs.orig_rax);
}

static void on_entry(struct step_thread *thread, const struct __ptrace_syscall_info *info)
{
	const struct rawpmu_syscall call = step_call_at_entry(info);

	if (!thread->left_at && !thread->was_held)
		step_advance_to_syscall(thread, info->instruction_pointer);
	if (!step_make_way(thread, &call))
		return;
	step_clean_up(thread, true);
	step_syscall_entered(thread, &call, info->instruction_pointer);
	/* What other threads have logged of the old code must come before its MAP record. */
	if (thread->changes_code)
		step_read_frames();
	if (!thread->has_status)
		step_go_on_in_kernel(thread);
}

static void on_syscall(struct step_thread *thread)
{
	struct __ptrace_syscall_info info;

	if (!get_syscall_info(thread, &info))
		return;
	if (info.op == PTRACE_SYSCALL_INFO_ENTRY) {
		on_entry(thread, &info);
	} else {
		step_syscall_left(thread, info.exit.rval);
		step_go_on(thread);
	}
}

static void on_signal(struct step_thread *thread)
{
	const struct step_path *path = &thread->path;
	bool stepped, at_breakpoint, ours;
	siginfo_t info;

	if (step_ptrace(PTRACE_GETSIGINFO, thread->tid, 0, (uintptr_t)&info))
		return;
	stepped = info.si_signo == SIGTRAP && path->stepping &&
		  (info.si_code == TRAP_TRACE || info.si_code == TRAP_BRKPT);
	at_breakpoint = info.si_signo == SIGTRAP && info.si_code == TRAP_HWBKPT;
	ours = at_breakpoint || (stepped && !path->own_trap_flag) || step_is_cache_signal(thread, &info);

	step_advance(thread, path->stepping ? stepped : at_breakpoint);
	/* A core file has the registers of every thread. */
	if (!ours && thread->space->users > 1 && step_dumps_core(thread, info.si_signo) &&
	    !step_close_cache(thread))
		return;
	if (ours || !step_accept_signal(thread, &info)) {
		step_go_on(thread);
	} else if (step_tracer.detaching && !step_needs_clean_up(thread)) {
		step_let_go(thread, RAWPMU_END_DETACHED, info.si_signo);
	} else {
		/* It stops again before its next instruction, in a handler or not. */
		step_restore_mask(thread);
		step_ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0);
		step_resume(thread, info.si_signo);
	}
}

static bool has_trap_pending(const struct step_thread *thread)
{
	struct task_status status;

	if (!thread->path.length && !thread->path.free && !step_is_inside(thread))
		return false;
	task_read_status(thread->tid, &status);
	return status.pending & ~status.blocked & (step_is_inside(thread) ? STEP_FAULTS : STEP_SIGNAL(SIGTRAP));
}

/* An interrupt of ours, a first stop, or job control. */
static void on_pause(struct step_thread *thread, int signo)
{
	if (signo != SIGTRAP && !step_tracer.detaching) {
		step_report_interruption(thread);
		step_unpin(thread);
		step_ptrace(PTRACE_LISTEN, thread->tid, 0, 0);
		return;
	}
	/* This stop overtook the trap that ends the path. */
	if (step_is_inside(thread) || has_trap_pending(thread)) {
		step_resume(thread, 0);
		return;
	}

	/* A handler runs with a mask of its own. */
	if (thread->signals.in_force == thread->signals.mask)
		step_read_mask(thread);
	step_advance(thread, false);
	step_go_on(thread);
}

static void inherit_space(struct step_thread *child, const struct step_thread *parent)
{
	bool is_shared = child->pid == parent->pid || (parent->in_syscall && parent->clone_flags & CLONE_VM);

	step_join_space(child, is_shared ? parent->space : NULL);
	if (parent->space->is_distrusted)
		step_distrust_code(child->space);
	if (child->pid != parent->pid) {
		/* Another thread may have changed the parent's code around the fork. */
		child->may_have_unseen_code = true;
		step_expect_stops(child);
	}
}

static void on_child(struct step_thread *parent)
{
	struct rawpmu_record record = { .type = RAWPMU_RECORD_FORK, .ip = parent->regs.rip };
	struct task_status status;
	struct step_thread *child;
	unsigned long message;
	pid_t tid;

	if (!get_event_message(parent, &message))
		return;
	tid = (pid_t)message;
	task_read_status(tid, &status);
	child = step_find_thread(tid) ?: step_add_thread(tid, tid, STEP_UNREPORTED);

	record.fork.child = tid;
	record.fork.flags = (status.pid == parent->pid ? RAWPMU_FORK_THREAD : 0) |
			    (child ? 0 : RAWPMU_FORK_UNTRACED | RAWPMU_FORK_NO_MEMORY);
	step_emit(parent, &record);
	parent->child_reported = true;

	if (child && child->state == STEP_UNREPORTED) {
		child->state = STEP_CREATED;
		child->pid = status.pid ?: tid;
		step_inherit_maps(child->pid, parent->pid);
		inherit_space(child, parent);
		child->history = parent->history;
		child->call = parent->call;
		child->call_ip = parent->call_ip;
		child->native_nr = parent->native_nr;
		child->in_syscall = parent->in_syscall;
		step_stack_inherit(&child->stack, &parent->stack);
		step_inherit_rseq(&child->rseq, &parent->rseq);
		child->signals.trap_ignored = parent->signals.trap_ignored;
		/* It was killed and reported before we knew whose it was. */
		if (status.tracer != getpid() && !child->has_status)
			step_end_thread(child, RAWPMU_END_KILLED, SIGKILL);
	}
	step_go_on_after_event(parent);
}

/* A second thread that execs takes over the id of the first. Returns the survivor. */
static struct step_thread *succeed_leader(struct step_thread *leader, pid_t old_tid)
{
	struct step_thread *thread = step_find_thread(old_tid);
	pid_t pid = leader->tid;

	if (!thread || thread == leader)
		return leader;
	thread->regs = leader->regs;
	step_end_thread(leader, RAWPMU_END_EXIT, 0);
	thread->tid = pid;
	return thread;
}

static void on_exec(struct step_thread *thread)
{
	struct rawpmu_record record = { .type = RAWPMU_RECORD_EXEC, .ip = thread->regs.rip };
	struct __ptrace_syscall_info info;
	unsigned long old_tid;
	char byte;

	if (!get_event_message(thread, &old_tid) || !get_syscall_info(thread, &info))
		return;
	thread = succeed_leader(thread, (pid_t)old_tid);
	if (thread->state != STEP_TRACED) {
		thread->state = STEP_TRACED;
		step_ptrace(PTRACE_SETOPTIONS, thread->tid, 0, STEP_OPTIONS);
		step_read_trap_action(thread);
	}
	if (!thread->in_syscall)
		step_identify_syscall(thread, &(struct rawpmu_syscall){
			.nr = (int)thread->regs.orig_rax,
			.abi = abi_in_use(thread, &info),
		});
	step_tracer.nr_changing_code += !thread->changes_code;
	thread->changes_code = true;

	thread->history = (struct step_history){};
	thread->breakpoint_armed = false;
	step_stack_start(thread);
	step_forget_rseq(&thread->rseq);
	thread->signals.deferred = 0;
	thread->has_shadow_stack = false;
	step_join_space(thread, NULL);
	step_expect_stops(thread);
	step_forget_maps(thread->pid);

	/* The kernel keeps a program that we may not read from us. It must not get out of a gate. */
	if (!step_tracer.gate && !step_read_memory(thread->tid, thread->regs.rsp, &byte, sizeof(byte))) {
		step_let_go(thread, RAWPMU_END_EXEC, 0);
		return;
	}
	record.exec.old_tid = old_tid;
	task_read_comm(thread->tid, record.exec.comm, sizeof(record.exec.comm));
	step_emit(thread, &record);
	step_go_on_after_event(thread);
}

/* The first thread's death would not be reported until the last one's. */
static void on_exiting(struct step_thread *thread)
{
	unsigned long status;
	pid_t tid = thread->tid;

	if (!get_event_message(thread, &status))
		return;
	step_advance(thread, false);
	step_end_by_death(thread, (int)status);
	step_ptrace(PTRACE_DETACH, tid, 0, 0);
}

static void on_first_stop(struct step_thread *thread, int event)
{
	struct __ptrace_syscall_info info;

	step_read_mask(thread);
	step_find_rseq(thread);
	step_find_shadow_stack(thread);
	step_stack_first_stop(thread);
	if (thread->state == STEP_SEIZED) {
		if (get_syscall_info(thread, &info))
			step_wait_left(thread, abi_in_use(thread, &info));
		step_read_trap_action(thread);
		/* It may have been in a mapping call while another thread ran from the cache. */
		step_forget_code(thread->space);
		step_report_maps(thread);
		step_tracer.rescan = true;
	} else if (event == PTRACE_EVENT_STOP) {
		step_syscall_left(thread, 0);
	}
	thread->state = STEP_TRACED;
}

static void before_exec(struct step_thread *thread, int event, int signo)
{
	if (step_tracer.detaching)
		step_let_go(thread, RAWPMU_END_DETACHED, event ? 0 : signo);
	else if (event == PTRACE_EVENT_STOP && signo != SIGTRAP)
		step_ptrace(PTRACE_LISTEN, thread->tid, 0, 0);
	else
		step_ptrace(PTRACE_CONT, thread->tid, 0, event ? 0 : signo);
}

/* For a thread whose creator we have not seen. */
static void find_space(struct step_thread *thread)
{
	struct step_thread *other = step_tracer.threads;

	while (other && (other->pid != thread->pid || !other->space))
		other = other->next;
	step_join_space(thread, other ? other->space : NULL);
	if (!other && thread->state == STEP_SEIZED)
		step_find_sharers(thread);
}

/* Brings the thread out of the cache, and makes all records that come before its next. */
static void catch_up(struct step_thread *thread, int status)
{
	int event = status >> 16, signo = WSTOPSIG(status);

	thread->signals.stopping = signo == SIGTRAP || signo == SYSCALL_STOP ? 0 : STEP_SIGNAL(signo);
	/* It stays inside if this stop has overtaken a trap there. */
	if (step_is_inside(thread) && !(event == PTRACE_EVENT_STOP && has_trap_pending(thread)))
		step_leave_cache(thread, status);
	step_read_frames();
}

void step_handle_status(struct step_thread *thread, int status)
{
	int event = status >> 16, signo = WSTOPSIG(status);

	if (!thread->space)
		find_space(thread);
	step_reopen_cache(thread);
	thread->was_held = thread->awaits_empty_cache;
	thread->awaits_empty_cache = false;
	thread->left_at = 0;

	if (!WIFSTOPPED(status)) {
		if (thread->path.length || thread->path.free)
			step_lose_history(thread);
		step_end_by_death(thread, status);
		return;
	}
	if (step_ptrace(PTRACE_GETREGS, thread->tid, 0, (uintptr_t)&thread->regs))
		return;
	if (!event && signo == SIGTRAP && thread->slot.nr_frames > 1 && step_allow_logging(thread))
		return;
	if (event == PTRACE_EVENT_EXEC) {
		step_read_frames();
		on_exec(thread);
		return;
	}
	if (thread->state == STEP_BEFORE_EXEC) {
		before_exec(thread, event, signo);
		return;
	}
	if (thread->state != STEP_TRACED)
		on_first_stop(thread, event);
	catch_up(thread, status);

	if (event == PTRACE_EVENT_STOP)
		on_pause(thread, signo);
	else if (event == PTRACE_EVENT_EXIT)
		on_exiting(thread);
	else if (event)
		on_child(thread);
	else if (signo == SYSCALL_STOP)
		on_syscall(thread);
	else
		on_signal(thread);
}
