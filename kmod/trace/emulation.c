// SPDX-License-Identifier: GPL-2.0
/*
 * The branches that the kernel takes on a thread's behalf, which no recorder sees.
 *
 * It emulates a direct branch that has a uprobe, and itself returns from a return
 * probe's trampoline and from a vsyscall. That is over before task work runs, which
 * is before any signal is delivered. So task work finds the thread at the target.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uprobes.h>

#include "emulation.h"
#include "task/probes.h"
#include "task/sched.h"
#include "task/task_work.h"
#include "trace.h"
#include "x86/insn.h"
#include "x86/syscall_abi.h"

/* A branch of no known kind, so that the history has a gap. */
#define UNKNOWN	U32_MAX

void rawpmu_uprobe_trapped(unsigned long address)
{
	struct rawpmu_thread *thread = __this_cpu_read(rawpmu_traced);

	if (!thread)
		return;
	rawpmu_maps_breakpoint(thread);
	/* Before this hit can reuse the slot in which the previous one ran. */
	if (thread->ctx->trace->mode.reads_memory)
		rawpmu_trace_drain(thread);
	thread->breakpoint = address;
	rawpmu_work_queue(thread, current);
}

void rawpmu_probe_vsyscall(void *data, int nr)
{
	unsigned long flags;

	local_irq_save(flags);
	rawpmu_uprobe_trapped(KSTK_EIP(current));
	local_irq_restore(flags);
}

static void flag_gap(struct rawpmu_thread *thread)
{
	rawpmu_trace_park(thread);
	rawpmu_history_restart(&thread->history, true);
	rawpmu_trace_unpark(thread);
}

void rawpmu_uprobe_stepped(void)
{
	struct rawpmu_thread *thread = __this_cpu_read(rawpmu_traced);

	if (thread && thread->breakpoint) {
		thread->breakpoint = 0;
		flag_gap(thread);
	}
}

/* With a shadow stack the kernel skips the trampoline's last return, and jumps itself. */
void rawpmu_uprobe_returning(struct rawpmu_thread *thread, struct pt_regs *regs)
{
	if (!rawpmu_syscall_resumes_in_place(regs))
		flag_gap(thread);
	else if (thread->ctx->trace->mode.shape.call_stack)
		rawpmu_trace_push_call(thread, NULL);
}

static bool runs_out_of_line(void)
{
#ifdef CONFIG_UPROBES
	return current->utask && current->utask->active_uprobe;
#else
	return false;
#endif
}

/* The recorder sees a copy run. Only a direct branch, such as LOOP, gets a false target there. */
static bool copy_goes_astray(struct pt_regs *regs)
{
	unsigned long slot = instruction_pointer(regs);
	u8 code[RAWPMU_INSN_MAX_SIZE];
	struct rawpmu_insn insn;

	return copy_from_user(code, (const void __user *)slot, sizeof(code)) ||
	       (rawpmu_insn_decode(code, sizeof(code), slot, user_64bit_mode(regs), &insn) &&
		insn.kind & RAWPMU_BRANCH_DIRECT);
}

/* The breakpoint hides the first byte in memory, so this reads the file. 0 if there is none. */
static ssize_t read_original(unsigned long address, u8 *code, size_t size)
{
	struct vm_area_struct *vma;
	struct file *file = NULL;
	ssize_t got;
	loff_t pos;

	if (address >= TASK_SIZE_MAX)
		return 0;
	if (mmap_read_lock_killable(current->mm))
		return -EINTR;
	vma = vma_lookup(current->mm, address);
	if (vma && vma->vm_file) {
		file = get_file(vma->vm_file);
		pos = ((loff_t)vma->vm_pgoff << PAGE_SHIFT) + (loff_t)(address - vma->vm_start);
	}
	mmap_read_unlock(current->mm);
	if (!file)
		return vma ? 0 : -EFAULT;

	/* The thread may have chosen any file, and kernel_read() warns of one that it cannot read. */
	got = file->f_mode & FMODE_READ && file->f_op->read_iter && !file->f_op->read ?
	      kernel_read(file, code, size, &pos) : 0;
	fput(file);
	return got ?: -EIO;
}

/* The kind of branch by which the thread came from the breakpoint to where it is, or 0. */
static u32 kind_taken(const struct rawpmu_branch *branch, struct pt_regs *regs, bool call_stack)
{
	u8 code[RAWPMU_INSN_MAX_SIZE];
	struct rawpmu_insn insn;
	ssize_t size;

	/* An ordinary breakpoint, or an emulated instruction of one byte. */
	if (branch->to == branch->from + 1)
		return 0;

	size = read_original(branch->from, code, sizeof(code));
	/* A return probe's trampoline, or the vsyscall page. */
	if (!size && branch->to != branch->from)
		return RAWPMU_BRANCH_RETURN;
	/* It faulted, or stopped for a seccomp tracer and will return with no more task work. */
	if (!size)
		return syscall_get_nr(current, regs) < 0 ? 0 : UNKNOWN;
	if (size < 0 || !rawpmu_insn_decode(code, size, branch->from, user_64bit_mode(regs), &insn))
		return UNKNOWN;

	if (insn.kind & RAWPMU_BRANCH_DIRECT && branch->to == insn.target) {
		if (insn.target != insn.next)
			return insn.kind;
		/* A call stack leaves out such a call. Such a condition ends here either way. */
		return call_stack ? 0 : insn.kind == RAWPMU_BRANCH_COND ? UNKNOWN : insn.kind;
	}
	/* It fell through, or will run again because the probe has gone or the stack faulted. */
	return branch->to == insn.next || branch->to == branch->from ? 0 : UNKNOWN;
}

static void add_branch(struct rawpmu_thread *thread, const struct rawpmu_branch *branch, u32 kind)
{
	const struct rawpmu_trace *trace = thread->ctx->trace;
	const struct rawpmu_history_shape *shape = &trace->mode.shape;

	if (kind == UNKNOWN) {
		flag_gap(thread);
	} else if (shape->call_stack) {
		if (kind == RAWPMU_BRANCH_CALL)
			rawpmu_trace_push_call(thread, branch);
	} else if (trace->config.filter & kind) {
		rawpmu_trace_drain(thread);
		rawpmu_history_push(&thread->history, shape, branch);
	}
}

void rawpmu_uprobe_catch_up(struct rawpmu_thread *thread)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct rawpmu_branch branch = { thread->breakpoint, instruction_pointer(regs) };
	const struct rawpmu_trace *trace = thread->ctx->trace;
	u32 kind;

	if (!thread->breakpoint)
		return;
	thread->breakpoint = 0;
	if (!current->mm || !(trace->config.filter & RAWPMU_BRANCH_USER))
		return;
	if (runs_out_of_line()) {
		/* That leaves it to rawpmu_uprobe_stepped(), once the copy has run. */
		if (copy_goes_astray(regs))
			thread->breakpoint = branch.from;
		return;
	}

	kind = kind_taken(&branch, regs, trace->mode.shape.call_stack);
	local_irq_disable();
	if (kind && thread == __this_cpu_read(rawpmu_traced))
		add_branch(thread, &branch, kind);
	local_irq_enable();
}
