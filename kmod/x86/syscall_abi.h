/* SPDX-License-Identifier: GPL-2.0 */
/* The three syscall ABIs of x86-64. */
#ifndef RAWPMU_X86_SYSCALL_ABI_H
#define RAWPMU_X86_SYSCALL_ABI_H

#include <linux/compat.h>
#include <linux/rawpmu.h>
#include <linux/sched/task_stack.h>
#include <uapi/linux/kvm.h>
#include <asm/syscall.h>

#define I386_NR_EXIT		1
#define I386_NR_EXECVE		11
#define I386_NR_IOCTL		54
#define I386_NR_EXIT_GROUP	252
#define I386_NR_EXECVEAT	358
#define X32_NR_IOCTL		(__X32_SYSCALL_BIT | 514)
#define X32_NR_EXECVE		(__X32_SYSCALL_BIT | 520)
#define X32_NR_EXECVEAT		(__X32_SYSCALL_BIT | 545)

/* Per call, not per task: a 64-bit program can use int 0x80. */
static inline void rawpmu_syscall_identify(struct pt_regs *regs, struct rawpmu_syscall *call)
{
	call->nr = syscall_get_nr(current, regs);
	if (in_ia32_syscall())
		call->abi = RAWPMU_ABI_I386;
	else if (call->nr >= __X32_SYSCALL_BIT)
		call->abi = RAWPMU_ABI_X32;
	else
		call->abi = RAWPMU_ABI_X86_64;
}

/* The call's bit among the chosen ones. */
static inline unsigned int rawpmu_syscall_index(const struct rawpmu_syscall *call)
{
	return call->abi == RAWPMU_ABI_X32 ? call->nr & ~__X32_SYSCALL_BIT : call->nr;
}

static inline void rawpmu_syscall_read_args(struct pt_regs *regs, struct rawpmu_syscall *call)
{
	u64 *args = call->args;

	if (call->abi == RAWPMU_ABI_I386) {
		args[0] = (u32)regs->bx;
		args[1] = (u32)regs->cx;
		args[2] = (u32)regs->dx;
		args[3] = (u32)regs->si;
		args[4] = (u32)regs->di;
		args[5] = (u32)regs->bp;
	} else {
		args[0] = regs->di;
		args[1] = regs->si;
		args[2] = regs->dx;
		args[3] = regs->r10;
		args[4] = regs->r8;
		args[5] = regs->r9;
	}
}

static inline long rawpmu_syscall_result(struct pt_regs *regs)
{
	long value = syscall_get_return_value(current, regs);

	return syscall_get_error(current, regs) ?: in_ia32_syscall() ? (u32)value : value;
}

/* The calls after which the task's memory may be gone: exit and exec, of both kinds. */
static inline bool rawpmu_syscall_leaves_program(const struct rawpmu_syscall *call)
{
	unsigned int nr = rawpmu_syscall_index(call);

	if (call->abi == RAWPMU_ABI_I386)
		return nr == I386_NR_EXIT || nr == I386_NR_EXIT_GROUP ||
		       nr == I386_NR_EXECVE || nr == I386_NR_EXECVEAT;
	return nr == __NR_exit || nr == __NR_exit_group || nr == __NR_execve || nr == __NR_execveat ||
	       call->nr == X32_NR_EXECVE || call->nr == X32_NR_EXECVEAT;
}

/* From Linux 6.11 a return probe's trampoline makes this call, and then returns once more. */
static inline bool rawpmu_syscall_ends_return_probe(const struct rawpmu_syscall *call)
{
#ifdef __NR_uretprobe
	return call->abi == RAWPMU_ABI_X86_64 && call->nr == __NR_uretprobe;
#else
	return false;
#endif
}

/* At its exit: SYSCALL left in RCX where it was to go on. */
static inline bool rawpmu_syscall_resumes_in_place(const struct pt_regs *regs)
{
	return regs->cx == regs->ip;
}

/* KVM may lend the recorder to its guest, or let the guest's branches into it. */
static inline bool rawpmu_syscall_runs_guest(const struct pt_regs *regs,
					     const struct rawpmu_syscall *call)
{
	if (call->abi == RAWPMU_ABI_I386)
		return call->nr == I386_NR_IOCTL && (u32)regs->cx == KVM_RUN;
	return (call->nr == __NR_ioctl || call->nr == X32_NR_IOCTL) && (u32)regs->si == KVM_RUN;
}

/* The same for the call that the current task is in, if it is in one. */
static inline bool rawpmu_syscall_in_guest_run(void)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct rawpmu_syscall call;

	rawpmu_syscall_identify(regs, &call);
	return rawpmu_syscall_runs_guest(regs, &call);
}

#endif
