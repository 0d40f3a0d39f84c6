// SPDX-License-Identifier: GPL-2.0
/* Where a traced thread enters and leaves the kernel: syscalls and signals. */
#include <linux/nospec.h>
#include <linux/sched/task_stack.h>

#include "emulation.h"
#include "record.h"
#include "syscall.h"
#include "task/probes.h"
#include "task/sched.h"
#include "task/task_work.h"
#include "trace.h"
#include "x86/lbr/trap.h"
#include "x86/mapping_calls.h"
#include "x86/syscall_abi.h"

static __always_inline bool is_chosen(const struct rawpmu_trace *trace,
				      const struct rawpmu_syscall *call)
{
	const struct rawpmu_trace_config *config = &trace->config;
	const u64 *chosen = call->abi == RAWPMU_ABI_I386 ? config->syscalls_32 :
							   config->syscalls_64;
	unsigned int index = rawpmu_syscall_index(call);

	if (config->flags & RAWPMU_TRACE_NO_RING)
		return false;
	if (!(config->flags & RAWPMU_TRACE_CHOSEN))
		return true;
	if (index >= RAWPMU_MAX_SYSCALLS)
		return false;
	index = array_index_nospec(index, RAWPMU_MAX_SYSCALLS);
	return chosen[index / 64] & BIT_ULL(index % 64);
}

/* Kept for the exit record, since exec and sigreturn change the registers. */
static __always_inline void note_syscall(struct rawpmu_thread *thread, struct pt_regs *regs)
{
	rawpmu_syscall_identify(regs, &thread->call.syscall);
	thread->chosen = is_chosen(thread->ctx->trace, &thread->call.syscall);
	if (thread->chosen)
		rawpmu_syscall_read_args(regs, &thread->call.syscall);
}

static void emit_syscall(struct rawpmu_thread *thread, enum rawpmu_record_type type,
			 struct pt_regs *regs, long ret)
{
	thread->call.type = type;
	thread->call.ip = instruction_pointer(regs);
	thread->call.syscall.ret = ret;
	rawpmu_record_emit(thread, &thread->call);
}

/*
 * Hit from kernel mode, a watchpoint turns the recorder off and tells nobody. So
 * put the recorder away, or if kernel branches are wanted, check it afterwards.
 */
static bool watchpoint_threatens(const struct rawpmu_thread *thread, bool kernel)
{
	return rawpmu_debug_trap_possible() && thread->ctx->trace->mode.kernel == kernel;
}

/* Takes what the recorder holds while the program's memory is still there, and no more later. */
static void drain_for_good(struct rawpmu_thread *thread)
{
	if (thread->ctx->trace->mode.kernel)
		rawpmu_trace_drain(thread);
	else
		rawpmu_trace_park(thread);
}

/* The x86-64 syscalls that need nothing but their records. */
static DECLARE_BITMAP(plain_calls, RAWPMU_MAX_SYSCALLS) __ro_after_init;

void __init rawpmu_syscall_init(void)
{
	struct rawpmu_syscall call = { .abi = RAWPMU_ABI_X86_64 };

	for (; call.nr < RAWPMU_MAX_SYSCALLS; call.nr++)
		__assign_bit(call.nr, plain_calls,
			     rawpmu_mapping_call(&call) == RAWPMU_MAPS_NOTHING &&
			     !rawpmu_syscall_leaves_program(&call) &&
			     !rawpmu_syscall_ends_return_probe(&call) && call.nr != __NR_ioctl);
}

static __always_inline bool may_be_special(const struct rawpmu_syscall *call)
{
	return call->abi != RAWPMU_ABI_X86_64 ||
	       !test_bit((unsigned int)call->nr % RAWPMU_MAX_SYSCALLS, plain_calls);
}

static noinline void special_entered(struct rawpmu_thread *thread, struct pt_regs *regs)
{
	const struct rawpmu_recorder_mode *mode = &thread->ctx->trace->mode;
	const struct rawpmu_syscall *call = &thread->call.syscall;

	if (rawpmu_mapping_call(call) != RAWPMU_MAPS_NOTHING) {
		rawpmu_maps_note_call(&thread->remap, regs, false);
		/* While the code that it may take away can still be read. */
		if (mode->reads_memory && !mode->shape.call_stack && !thread->chosen)
			rawpmu_trace_drain(thread);
	} else if (rawpmu_syscall_leaves_program(call) && mode->reads_memory) {
		drain_for_good(thread);
	} else if (rawpmu_syscall_runs_guest(regs, call)) {
		rawpmu_trace_park(thread);
	}
}

static noinline void special_leaving(struct rawpmu_thread *thread, struct pt_regs *regs)
{
	const struct rawpmu_syscall *call = &thread->call.syscall;

	if (rawpmu_mapping_call(call) != RAWPMU_MAPS_NOTHING)
		rawpmu_maps_note_call(&thread->remap, regs, true);
	else if (rawpmu_syscall_ends_return_probe(call))
		rawpmu_uprobe_returning(thread, regs);
}

static void syscall_entered(struct rawpmu_thread *thread, struct pt_regs *regs)
{
	note_syscall(thread, regs);
	thread->in_syscall = true;
	if (thread->chosen) {
		rawpmu_trace_drain(thread);
		emit_syscall(thread, RAWPMU_RECORD_ENTER, regs, 0);
	}
	if (may_be_special(&thread->call.syscall))
		special_entered(thread, regs);
	if (watchpoint_threatens(thread, false))
		rawpmu_trace_park(thread);
}

static void syscall_leaving(struct rawpmu_thread *thread, struct pt_regs *regs)
{
	const struct rawpmu_trace *trace = thread->ctx->trace;

	/* No entry was seen: a new child, a fresh attach, or seccomp skipped it. */
	if (!thread->in_syscall)
		note_syscall(thread, regs);

	if (thread->chosen && !(trace->config.flags & RAWPMU_TRACE_NO_EXIT)) {
		/* No user branch can have happened since the entry. */
		if (trace->mode.kernel || !thread->in_syscall)
			rawpmu_trace_drain(thread);
		emit_syscall(thread, RAWPMU_RECORD_EXIT, regs, rawpmu_syscall_result(regs));
	} else if (watchpoint_threatens(thread, true)) {
		rawpmu_trace_drain(thread);
	}
	if (may_be_special(&thread->call.syscall))
		special_leaving(thread, regs);
	if (rawpmu_trace_has_maps(trace) && !rawpmu_maps_unchanged(&thread->remap))
		rawpmu_maps_syscall_left(thread);
	thread->in_syscall = false;

	rawpmu_trace_unpark(thread);
	if (READ_ONCE(thread->slots_used))
		rawpmu_work_queue(thread, current);
}

/* False if the task is not traced. */
static __always_inline bool with_traced(void (*handle)(struct rawpmu_thread *, struct pt_regs *),
					struct pt_regs *regs)
{
	struct rawpmu_thread *thread;
	unsigned long flags;

	/* Every task on the machine comes through here. */
	if (!this_cpu_read(rawpmu_traced))
		return false;

	local_irq_save(flags);
	thread = __this_cpu_read(rawpmu_traced);
	if (thread)
		handle(thread, regs);
	local_irq_restore(flags);
	return thread;
}

void rawpmu_probe_sys_enter(void *data, struct pt_regs *regs, long nr)
{
	if (!with_traced(syscall_entered, regs))
		rawpmu_maps_note_untraced(regs, false);
}

void rawpmu_probe_sys_exit(void *data, struct pt_regs *regs, long ret)
{
	if (!with_traced(syscall_leaving, regs))
		rawpmu_maps_note_untraced(regs, true);
}

/*
 * Ignored and stopping signals are left out: any number of them can pass with
 * no chance for the thread to wait for its reader.
 */
static bool runs_handler_or_dumps(int signo, const struct k_sigaction *action)
{
	if (action->sa.sa_handler == SIG_DFL)
		return sig_kernel_coredump(signo) && !(current->signal->flags & SIGNAL_UNKILLABLE);
	return action->sa.sa_handler != SIG_IGN;
}

static bool is_fault(int signo, const struct kernel_siginfo *info)
{
	return siginmask(signo, sigmask(SIGSEGV) | sigmask(SIGBUS) | sigmask(SIGILL) |
				sigmask(SIGFPE) | sigmask(SIGTRAP)) &&
	       info->si_code > SI_USER && info->si_code < SI_KERNEL;
}

static void signal_delivered(struct rawpmu_thread *thread, int signo,
			     const struct kernel_siginfo *info)
{
	struct rawpmu_record record = {
		.type = RAWPMU_RECORD_SIGNAL,
		.ip = KSTK_EIP(current),
		.signal = {
			.signo = signo,
			.code = info->si_code,
			.addr = is_fault(signo, info) ? (unsigned long)info->si_addr : 0,
		},
	};

	rawpmu_trace_drain(thread);
	rawpmu_record_emit(thread, &record);

	/* The kernel is about to write the handler's frame to the user stack. */
	if (rawpmu_debug_trap_possible())
		rawpmu_trace_park(thread);
}

static void signal_taken(struct rawpmu_thread *thread, int signo, const struct kernel_siginfo *info,
			 const struct k_sigaction *action)
{
	const struct rawpmu_recorder_mode *mode = &thread->ctx->trace->mode;
	__sighandler_t handler = action->sa.sa_handler;

	if (info != SEND_SIG_NOINFO && runs_handler_or_dumps(signo, action))
		signal_delivered(thread, signo, info);

	if (handler == SIG_DFL) {
		if (mode->reads_memory && !sig_kernel_ignore(signo) && !sig_kernel_stop(signo))
			drain_for_good(thread);
	} else if (handler != SIG_IGN && mode->shape.call_stack) {
		rawpmu_trace_push_call(thread, NULL);
	}
	if (thread->parked || READ_ONCE(thread->slots_used))
		rawpmu_work_queue(thread, current);
}

/* Under siglock, which leaves interrupts on with PREEMPT_RT. */
void rawpmu_probe_signal(void *data, int signo, struct kernel_siginfo *info,
			 struct k_sigaction *action)
{
	struct rawpmu_thread *thread;
	unsigned long flags;

	local_irq_save(flags);
	thread = __this_cpu_read(rawpmu_traced);
	if (thread)
		signal_taken(thread, signo, info, action);
	local_irq_restore(flags);
}
