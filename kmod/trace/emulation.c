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
#include "recording.h"

/* A branch of no known kind, so that the history has a gap. */
#define UNKNOWN	U32_MAX

static void hit_breakpoint(unsigned long address)
{
	struct rawpmu_traced *traced = __this_cpu_read(rawpmu_current_traced);

	if (!traced)
		return;
	rawpmu_maps_breakpoint(&traced->maps);
	/* Before the kernel overwrites the copy that it ran for the previous hit. */
	if (traced->trace->mode.reads_memory)
		rawpmu_recording_drain(traced);
	traced->breakpoint = address;
	rawpmu_task_work_queue(traced->writer.thread, current);
}

static void flag_gap(struct rawpmu_traced *traced)
{
	rawpmu_recording_pause(traced);
	rawpmu_history_restart(&traced->history, rawpmu_trace_has_branches(traced->trace));
	rawpmu_recording_resume(traced);
}

/* The step may have been through the copy of a probed instruction; see copy_goes_astray(). */
static void stepped(void)
{
	struct rawpmu_traced *traced = __this_cpu_read(rawpmu_current_traced);

	if (traced && traced->breakpoint) {
		traced->breakpoint = 0;
		flag_gap(traced);
	}
}

const struct rawpmu_trap_handlers rawpmu_emulation_traps = {
	.breakpoint = hit_breakpoint,
	.stepped = stepped,
};

/* With a shadow stack the kernel skips the trampoline's last return, and jumps itself. */
void rawpmu_emulation_uretprobe(struct rawpmu_traced *traced, struct pt_regs *regs)
{
	if (!rawpmu_arch_syscall_resumes_in_place(regs))
		flag_gap(traced);
	else if (traced->trace->mode.shape.call_stack)
		rawpmu_recording_push_call(traced, NULL);
}

static bool runs_out_of_line(void)
{
#ifdef CONFIG_UPROBES
	return current->utask && current->utask->active_uprobe;
#else
	return false;
#endif
}

/*
 * Where the kernel cannot emulate an instruction, it runs a copy, which the recorder sees.
 * Only a direct branch, such as LOOP, has a false target there.
 */
static bool copy_goes_astray(struct pt_regs *regs)
{
	unsigned long slot = instruction_pointer(regs);
	u8 code[RAWPMU_INSN_MAX_SIZE];
	struct rawpmu_insn insn;

	return copy_from_user(code, (const void __user *)slot, sizeof(code)) ||
	       (rawpmu_arch_decode(code, sizeof(code), slot, regs, &insn) &&
		insn.kind & RAWPMU_BRANCH_DIRECT);
}

/* The breakpoint hides the first bytes in memory, so this reads the file. 0 if there is none. */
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
	struct rawpmu_syscall syscall;
	struct rawpmu_insn insn;
	ssize_t size;

	/* An ordinary breakpoint, or an emulated instruction of the same size. */
	if (branch->to == branch->from + RAWPMU_BREAKPOINT_ADVANCE)
		return 0;

	size = read_original(branch->from, code, sizeof(code));
	/* A return probe's trampoline, or the vsyscall page. */
	if (!size && branch->to != branch->from)
		return RAWPMU_BRANCH_RETURN;
	/* It faulted, or stopped for a seccomp tracer and will return with no more task work. */
	if (!size) {
		rawpmu_arch_syscall_identify(regs, &syscall);
		return syscall.nr < 0 ? 0 : UNKNOWN;
	}
	if (size < 0 || !rawpmu_arch_decode(code, size, branch->from, regs, &insn))
		return UNKNOWN;

	if (insn.kind & RAWPMU_BRANCH_DIRECT && branch->to == insn.target) {
		if (insn.target != insn.next)
			return insn.kind;
		/*
		 * It branches to the next instruction. A call stack leaves out such a call,
		 * and nothing shows whether such a conditional branch was taken.
		 */
		return call_stack ? 0 : insn.kind & RAWPMU_BRANCH_COND ? UNKNOWN : insn.kind;
	}
	/* It fell through, or will run again because the probe has gone or the stack faulted. */
	if (branch->to == insn.next || branch->to == branch->from)
		return 0;
	/* Some families emulate indirect branches too. */
	return insn.kind && !insn.target ? insn.kind : UNKNOWN;
}

static void add_branch(struct rawpmu_traced *traced, const struct rawpmu_branch *branch, u32 kind)
{
	const struct rawpmu_trace *trace = traced->trace;
	const struct rawpmu_history_shape *shape = &trace->mode.shape;

	if (kind == UNKNOWN) {
		flag_gap(traced);
	} else if (shape->call_stack) {
		if (kind == RAWPMU_BRANCH_CALL)
			rawpmu_recording_push_call(traced, branch);
	} else if (trace->config.filter & kind) {
		rawpmu_recording_drain(traced);
		rawpmu_history_push(&traced->history, shape, branch);
	}
}

void rawpmu_emulation_task_work(struct rawpmu_traced *traced)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct rawpmu_branch branch = { .from = traced->breakpoint };
	const struct rawpmu_trace *trace = traced->trace;
	u32 kind;

	/* A user worker meets no breakpoint, and may have no registers to read. */
	if (!traced->breakpoint)
		return;
	branch.to = instruction_pointer(regs);
	traced->breakpoint = 0;
	if (!current->mm || !(trace->config.filter & RAWPMU_BRANCH_USER))
		return;
	if (runs_out_of_line()) {
		/* stepped() then flags a gap, once the copy has run. */
		if (copy_goes_astray(regs))
			traced->breakpoint = branch.from;
		return;
	}

	kind = kind_taken(&branch, regs, trace->mode.shape.call_stack);
	local_irq_disable();
	if (kind && traced == __this_cpu_read(rawpmu_current_traced))
		add_branch(traced, &branch, kind);
	local_irq_enable();
}
