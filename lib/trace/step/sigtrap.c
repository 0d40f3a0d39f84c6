// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A program that ignores SIGTRAP. At each of our traps the kernel turns that
 * action into SIG_DFL. The tracer remembers the program's choice, and puts it
 * back before the program's syscalls and before it lets go.
 */
#include "memory/inject.h"
#include "proc-task.h"
#include "sigtrap.h"
#include "trace/syscalls/abi.h"

#define HANDLER_DEFAULT		0
#define HANDLER_IGNORE		1

void step_set_trap_ignored(pid_t pid, bool ignored)
{
	for (struct step_thread *thread = step_tracer.threads; thread; thread = thread->next)
		if (thread->pid == pid)
			thread->signals.trap_ignored = ignored;
}

/* Before a thread's first trap. Other threads of its process may have had theirs. */
void step_read_trap_action(const struct step_thread *thread)
{
	struct task_status status;
	bool ignored;

	task_read_status(thread->tid, &status);
	ignored = status.ignored & STEP_SIGNAL(SIGTRAP);
	for (struct step_thread *other = step_tracer.threads; other; other = other->next)
		ignored |= other->pid == thread->pid && other->signals.trap_ignored;
	step_set_trap_ignored(thread->pid, ignored);
}

/* Every form of struct sigaction starts with the handler. */
static uint64_t read_handler(const struct step_thread *thread, uint64_t action, size_t size)
{
	uint64_t handler = 0;

	step_read_memory(thread->tid, action, &handler, size);
	return handler;
}

static bool ignore_if_default(const struct step_thread *thread, uint64_t action, size_t size)
{
	const uint64_t handler = HANDLER_IGNORE;

	return read_handler(thread, action, size) == HANDLER_DEFAULT &&
	       step_write_memory(thread->tid, action, &handler, size);
}

static size_t pointer_size(const struct rawpmu_syscall *call)
{
	return call->abi == RAWPMU_ABI_X86_64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

/* signal() takes and returns the handler itself. */
static bool is_signal_call(const struct rawpmu_syscall *call)
{
	return call->abi == RAWPMU_ABI_I386 && call->nr == I386_SIGNAL;
}

bool step_ignores_trap(const struct step_thread *thread, const struct rawpmu_syscall *call)
{
	return (int)call->args[0] == SIGTRAP &&
	       (is_signal_call(call) ? call->args[1] : read_handler(thread, call->args[1], pointer_size(call))) ==
	       HANDLER_IGNORE;
}

/* The new action is read now, since the old one may be stored over it. */
void step_sigaction_entered(struct step_thread *thread)
{
	thread->signals.will_ignore_trap = step_ignores_trap(thread, &thread->call);
}

/* Another thread's trap can come at any moment, so the old action is corrected too. */
void step_sigaction_left(struct step_thread *thread)
{
	struct rawpmu_syscall *call = &thread->call;

	if ((int)call->args[0] != SIGTRAP || (call->ret < 0 && !is_signal_call(call)))
		return;
	if (thread->signals.trap_ignored && !is_signal_call(call) && call->args[2])
		ignore_if_default(thread, call->args[2], pointer_size(call));
	if (thread->signals.trap_ignored && is_signal_call(call) && call->ret == HANDLER_DEFAULT) {
		call->ret = HANDLER_IGNORE;
		thread->regs.rax = HANDLER_IGNORE;
		step_write_regs(thread);
	}
	if (call->args[1] || is_signal_call(call))
		step_set_trap_ignored(thread->pid, thread->signals.will_ignore_trap);
}

/* Ignoring a signal discards it where it is pending, and another thread's trap may be. */
static bool has_running_sibling(const struct step_thread *thread)
{
	for (const struct step_thread *other = step_tracer.threads; other; other = other->next)
		if (other != thread && other->pid == thread->pid && !other->in_syscall)
			return true;
	return false;
}

/* At a syscall's entry, or between two instructions. */
void step_restore_trap_action(struct step_thread *thread, bool at_entry)
{
	uint64_t action = step_scratch_memory(thread);
	const uint64_t get[6] = { SIGTRAP, 0, action, sizeof(uint64_t) };
	const uint64_t set[6] = { SIGTRAP, action, 0, sizeof(uint64_t) };
	struct step_injection injection;
	struct task_status status;

	if (!thread->signals.trap_ignored || thread->space->nr_inside ||
	    (!step_tracer.detaching && has_running_sibling(thread)))
		return;
	task_read_status(thread->tid, &status);
	if (status.ignored & STEP_SIGNAL(SIGTRAP) || !step_inject_begin(&injection, thread, at_entry))
		return;
	/* The kernel has kept the action's flags and mask. */
	if (!step_inject(&injection, SYS_rt_sigaction, I386_RT_SIGACTION, get) &&
	    ignore_if_default(thread, action, step_word_size(thread)))
		step_inject(&injection, SYS_rt_sigaction, I386_RT_SIGACTION, set);
	step_inject_end(&injection);
}
