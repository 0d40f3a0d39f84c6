// SPDX-License-Identifier: LGPL-2.1-or-later
/* Syscall entries and exits, and the few syscalls that matter to stepping itself. */
#include <errno.h>

#include "affinity.h"
#include "array-size.h"
#include "maps.h"
#include "record.h"
#include "rseq.h"
#include "signal.h"
#include "sigtrap.h"
#include "stack.h"
#include "syscall.h"
#include "trace/syscalls/native.h"
#include "wait.h"

enum effect { NO_EFFECT, CREATES, MAPS, AFFINITY, SIGACTION, RSEQ };

static enum effect effect_of(const struct step_thread *thread)
{
	switch (thread->native_nr) {
	case SYS_clone:
	case SYS_clone3:
	case SYS_fork:
	case SYS_vfork:
		return CREATES;
	case SYS_execve:
	case SYS_execveat:
	case SYS_mmap:
	case SYS_mprotect:
	case SYS_pkey_mprotect:
	case SYS_mremap:
	case SYS_munmap:
	case SYS_shmat:
	case SYS_shmdt:
		return MAPS;
	case SYS_sched_getaffinity:
	case SYS_sched_setaffinity:
		return AFFINITY;
	case SYS_rt_sigaction:
		return SIGACTION;
	case SYS_rseq:
		return RSEQ;
	default:
		return NO_EFFECT;
	}
}

bool step_is_creating(const struct step_thread *thread)
{
	return thread->in_syscall && !thread->child_reported && effect_of(thread) == CREATES;
}

void step_identify_syscall(struct step_thread *thread, const struct rawpmu_syscall *call)
{
	thread->call = *call;
	if (syscall_to_native(call, &thread->native_nr)) {
		thread->native_nr = NO_NATIVE_SYSCALL;
		step_tracer.error = ENOMEM;
	}
	thread->in_syscall = true;
	thread->entry_recorded = false;
	thread->child_reported = false;
}

static void record_entry(struct step_thread *thread, const struct __ptrace_syscall_info *info)
{
	int nr = (int)info->entry.nr;
	struct rawpmu_syscall call = { .nr = nr, .abi = syscall_abi(info->arch, nr) };

	for (size_t i = 0; i < ARRAY_SIZE(call.args); i++)
		call.args[i] = call.abi == RAWPMU_ABI_I386 ? (uint32_t)info->entry.args[i] :
							     info->entry.args[i];
	step_identify_syscall(thread, &call);
	step_emit_syscall(thread, RAWPMU_RECORD_ENTER, info->instruction_pointer);
}

void step_syscall_entered(struct step_thread *thread, const struct __ptrace_syscall_info *info)
{
	if (!thread->exit_withheld)
		record_entry(thread, info);
	step_wait_entered(thread, thread->exit_withheld);
	thread->exit_withheld = false;
	thread->in_syscall = true;
	thread->clock_reads = 0;
	thread->vdso_stops = 0;
	step_signals_enter_syscall(thread);
	step_unpin(thread);
	if (effect_of(thread) == AFFINITY)
		step_suspend_pinning();
	else if (effect_of(thread) == SIGACTION)
		step_sigaction_entered(thread);
}

/* Also for a thread that will never report the call's exit. */
void step_syscall_abandoned(struct step_thread *thread)
{
	if (thread->in_syscall && effect_of(thread) == AFFINITY)
		step_resume_pinning();
	thread->in_syscall = false;
}

static void apply_effect(struct step_thread *thread)
{
	const struct rawpmu_syscall *call = &thread->call;

	switch (effect_of(thread)) {
	case CREATES:
		if (call->ret > 0 && !thread->child_reported)
			step_emit(thread, &(struct rawpmu_record){
				.type = RAWPMU_RECORD_FORK,
				.ip = thread->regs.rip,
				.fork.child = call->ret,
				.fork.flags = RAWPMU_FORK_UNTRACED | RAWPMU_FORK_CLONE_UNTRACED,
			});
		break;
	case MAPS:
		step_tracer.maps_generation++;
		break;
	case SIGACTION:
		step_sigaction_left(thread);
		break;
	case RSEQ:
		step_find_rseq(thread);
		break;
	default:
		break;
	}
}

void step_syscall_left(struct step_thread *thread, int64_t result)
{
	bool restarts;

	step_wait_left(thread, thread->call.abi);
	restarts = step_will_restart(&thread->regs);
	/* sigreturn moves the stack pointer. */
	step_stack_loaded(thread);
	step_signals_leave_syscall(thread, restarts || (result == -EINTR &&
							(int)thread->regs.orig_rax != -1));
	if (!thread->in_syscall)
		return;

	thread->call.ret = result;
	apply_effect(thread);
	thread->exit_withheld = restarts && !step_has_signal_that_matters(thread);
	if (!thread->exit_withheld)
		step_emit_exit(thread);
	step_maps_syscall_left(thread, effect_of(thread) == MAPS);
	step_syscall_abandoned(thread);
}
