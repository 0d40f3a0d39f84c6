// SPDX-License-Identifier: GPL-2.0
/* Recording the signals that a traced thread takes. */
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "record.h"
#include "recording.h"
#include "signal.h"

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

static void signal_delivered(struct rawpmu_traced *traced, int signo,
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

	rawpmu_recording_drain(traced);
	rawpmu_record_emit(traced, &record);

	/* The kernel is about to write the handler's frame to the user stack. */
	if (rawpmu_arch_watchpoint_armed())
		rawpmu_recording_pause(traced);
}

static void signal_taken(struct rawpmu_traced *traced, int signo, const struct kernel_siginfo *info,
			 const struct k_sigaction *action)
{
	const struct rawpmu_recorder_mode *mode = &traced->trace->mode;
	__sighandler_t handler = action->sa.sa_handler;

	if (info != SEND_SIG_NOINFO && runs_handler_or_dumps(signo, action))
		signal_delivered(traced, signo, info);

	if (handler == SIG_DFL) {
		if (mode->reads_memory && !sig_kernel_ignore(signo) && !sig_kernel_stop(signo))
			rawpmu_recording_drain_last(traced);
	} else if (handler != SIG_IGN && mode->shape.call_stack) {
		rawpmu_recording_push_call(traced, NULL);
	}
	if (traced->paused || rawpmu_writer_is_behind(&traced->writer))
		rawpmu_task_work_queue(traced->writer.thread, current);
}

/* Under siglock, which leaves interrupts on with PREEMPT_RT. */
void rawpmu_probe_signal(void *data, int signo, struct kernel_siginfo *info,
			 struct k_sigaction *action)
{
	struct rawpmu_traced *traced;
	unsigned long flags;

	local_irq_save(flags);
	traced = __this_cpu_read(rawpmu_current_traced);
	if (traced)
		signal_taken(traced, signo, info, action);
	local_irq_restore(flags);
}
