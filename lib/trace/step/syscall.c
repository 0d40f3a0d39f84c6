// SPDX-License-Identifier: LGPL-2.1-or-later
/* Syscall records, and the few syscalls that matter to stepping itself. */
#include <errno.h>
#include <linux/audit.h>

#include "step.h"

#define X32_SYSCALL_BIT		0x40000000
#define X32_RT_SIGACTION	512

enum effect { NO_EFFECT, CREATES, MAPS, AFFINITY, SIGACTION, RSEQ };

/* The headers can name only one ABI's numbers at a time. */
static const struct {
	int nr_64, nr_32;
	enum effect effect;
} effects[] = {
	{ SYS_clone,		 120, CREATES },
	{ SYS_clone3,		 435, CREATES },
	{ SYS_fork,		   2, CREATES },
	{ SYS_vfork,		 190, CREATES },
	{ SYS_execve,		  11, MAPS },
	{ SYS_execveat,		 358, MAPS },
	{ SYS_mmap,		  90, MAPS },
	{ SYS_mmap,		 192, MAPS },	/* mmap2 */
	{ SYS_mprotect,		 125, MAPS },
	{ SYS_pkey_mprotect,	 380, MAPS },
	{ SYS_mremap,		 163, MAPS },
	{ SYS_munmap,		  91, MAPS },
	{ SYS_shmat,		 397, MAPS },
	{ SYS_shmdt,		 398, MAPS },
	{ SYS_shmat,		 117, MAPS },	/* ipc */
	{ SYS_sched_getaffinity, 242, AFFINITY },
	{ SYS_sched_setaffinity, 241, AFFINITY },
	{ SYS_rt_sigaction,	 174, SIGACTION },
	{ SYS_rt_sigaction,	  67, SIGACTION },	/* sigaction */
	{ SYS_rt_sigaction,	  48, SIGACTION },	/* signal */
	{ X32_RT_SIGACTION,	 174, SIGACTION },
	{ SYS_rseq,		 386, RSEQ },
};

static int number_of(const struct rawpmu_syscall *call)
{
	return call->abi == RAWPMU_ABI_X32 ? call->nr & ~X32_SYSCALL_BIT : call->nr;
}

static enum effect effect_of(const struct rawpmu_syscall *call)
{
	int nr = number_of(call);

	for (size_t i = 0; i < sizeof(effects) / sizeof(*effects); i++)
		if (nr == (call->abi == RAWPMU_ABI_I386 ? effects[i].nr_32 : effects[i].nr_64))
			return effects[i].effect;
	return NO_EFFECT;
}

bool step_is_creating(const struct step_thread *thread)
{
	return thread->in_syscall && !thread->child_reported &&
	       effect_of(&thread->call) == CREATES;
}

bool step_will_restart(const struct user_regs_struct *regs)
{
	int64_t error = -(int64_t)regs->rax;

	return (int)regs->orig_rax != -1 &&
	       (error == ERESTARTSYS || error == ERESTARTNOINTR || error == ERESTARTNOHAND ||
		error == ERESTART_RESTARTBLOCK);
}

static bool is_chosen(const struct rawpmu_syscall *call)
{
	const struct rawpmu_trace_config *config = step_tracer.config;
	const __u64 *chosen = call->abi == RAWPMU_ABI_I386 ? config->syscalls_32 :
							     config->syscalls_64;
	unsigned int nr = number_of(call);

	if (!(config->flags & RAWPMU_TRACE_CHOSEN))
		return true;
	return nr < RAWPMU_MAX_SYSCALLS && chosen[nr / 64] >> nr % 64 & 1;
}

static void emit_syscall(struct step_thread *thread, enum rawpmu_record_type type, uint64_t ip)
{
	if (is_chosen(&thread->call))
		step_emit(thread, &(struct rawpmu_record){
			.type = type,
			.ip = ip,
			.syscall = thread->call,
		});
}

void step_identify_syscall(struct step_thread *thread, uint32_t arch, int nr)
{
	thread->call = (struct rawpmu_syscall){ .nr = nr, .abi = RAWPMU_ABI_X86_64 };
	if (arch == AUDIT_ARCH_I386)
		thread->call.abi = RAWPMU_ABI_I386;
	else if (nr >= X32_SYSCALL_BIT)
		thread->call.abi = RAWPMU_ABI_X32;
	thread->in_syscall = true;
	thread->child_reported = false;
}

static void record_entry(struct step_thread *thread, const struct __ptrace_syscall_info *info)
{
	struct rawpmu_syscall *call = &thread->call;

	step_identify_syscall(thread, info->arch, (int)info->entry.nr);
	for (size_t i = 0; i < sizeof(call->args) / sizeof(*call->args); i++)
		call->args[i] = call->abi == RAWPMU_ABI_I386 ? (uint32_t)info->entry.args[i] :
							       info->entry.args[i];
	emit_syscall(thread, RAWPMU_RECORD_ENTER, info->instruction_pointer);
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
	if (effect_of(&thread->call) == AFFINITY)
		step_suspend_pinning();
	else if (effect_of(&thread->call) == SIGACTION)
		step_sigaction_entered(thread);
}

/* Also for a thread that will never report the call's exit. */
void step_syscall_abandoned(struct step_thread *thread)
{
	if (thread->in_syscall && effect_of(&thread->call) == AFFINITY)
		step_resume_pinning();
	thread->in_syscall = false;
}

static void apply_effect(struct step_thread *thread)
{
	const struct rawpmu_syscall *call = &thread->call;

	switch (effect_of(call)) {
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

static void record_exit(struct step_thread *thread)
{
	if (!(step_tracer.config->flags & RAWPMU_TRACE_NO_EXIT))
		emit_syscall(thread, RAWPMU_RECORD_EXIT, thread->regs.rip);
}

/* A signal has come that would have interrupted the call without ptrace too. */
void step_report_interruption(struct step_thread *thread)
{
	if (thread->exit_withheld)
		record_exit(thread);
	thread->exit_withheld = false;
}

void step_syscall_left(struct step_thread *thread, int64_t result)
{
	bool restarts;

	step_wait_left(thread, thread->call.abi == RAWPMU_ABI_I386);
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
		record_exit(thread);
	step_maps_syscall_left(thread, effect_of(&thread->call) == MAPS);
	step_syscall_abandoned(thread);
}
