// SPDX-License-Identifier: GPL-2.0
/* Starting, pausing and stopping the recorder for the current task. */
#include <linux/sched/task_stack.h>
#include <uapi/linux/kvm.h>

#include "compat/user_worker.h"
#include "recording.h"

DEFINE_PER_CPU(struct rawpmu_traced *, rawpmu_current_traced);

bool rawpmu_in_guest_run(void)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct rawpmu_syscall syscall;

	if (!rawpmu_has_user_regs(current))
		return false;
	rawpmu_arch_syscall_identify(regs, &syscall);
	if (rawpmu_arch_syscall_kind(&syscall) != RAWPMU_SYSCALL_IOCTL)
		return false;
	rawpmu_arch_syscall_read_args(regs, &syscall, false);
	return (u32)syscall.args[1] == KVM_RUN;
}

void rawpmu_recording_load(struct rawpmu_thread *thread)
{
	struct rawpmu_traced *traced = rawpmu_traced_of(thread);

	/* A tracer that displaces another can show beside it for a moment. */
	if (__this_cpu_read(rawpmu_current_traced))
		return;

	/* If it was stopped after KVM_RUN's exit, it runs unrecorded until the next syscall. */
	if (unlikely(traced->just_attached) && !traced->paused && rawpmu_in_guest_run()) {
		traced->paused = true;
		rawpmu_history_restart(&traced->history, true);
	}
	traced->just_attached = false;

	__this_cpu_write(rawpmu_current_traced, traced);
	if (!traced->paused)
		rawpmu_arch_recorder_start(&traced->trace->mode, &traced->history);
}

void rawpmu_recording_note_registers(struct rawpmu_traced *traced)
{
	struct pt_regs *regs = task_pt_regs(current);

	/* They may be a privileged program's already, which its tracer must not see. */
	if (current->in_execve || !rawpmu_has_user_regs(current))
		return;
	WRITE_ONCE(traced->user.ip, instruction_pointer(regs));
	WRITE_ONCE(traced->user.sp, user_stack_pointer(regs));
	WRITE_ONCE(traced->user.fp, rawpmu_arch_frame_pointer(regs));
}

void rawpmu_recording_unload(void)
{
	struct rawpmu_traced *traced = __this_cpu_read(rawpmu_current_traced);

	rawpmu_recording_note_registers(traced);
	if (!traced->paused)
		rawpmu_arch_recorder_stop(&traced->trace->mode, &traced->history);
	__this_cpu_write(rawpmu_current_traced, NULL);
}

void rawpmu_recording_pause(struct rawpmu_traced *traced)
{
	const struct rawpmu_recorder_mode *mode = &traced->trace->mode;

	if (traced->paused)
		return;
	rawpmu_arch_recorder_stop(mode, &traced->history);
	if (mode->kernel)
		rawpmu_history_restart(&traced->history, true);
	traced->paused = true;
}

void rawpmu_recording_push_call(struct rawpmu_traced *traced, const struct rawpmu_branch *call)
{
	bool paused = traced->paused;

	rawpmu_recording_pause(traced);
	rawpmu_history_push(&traced->history, &traced->trace->mode.shape, call);
	if (!paused)
		rawpmu_recording_resume(traced);
}

/* A recorder of kernel branches keeps running, since those need no user memory. */
void rawpmu_recording_drain_last(struct rawpmu_traced *traced)
{
	if (traced->trace->mode.kernel)
		rawpmu_recording_drain(traced);
	else
		rawpmu_recording_pause(traced);
}
