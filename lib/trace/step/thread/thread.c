// SPDX-License-Identifier: LGPL-2.1-or-later
/* The list of threads, and access to a stopped thread's registers and memory. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "thread.h"

#define RED_ZONE		128
#define SCRATCH_SIZE		32
#define DEBUG_REGISTER(n)	offsetof(struct user, u_debugreg[n])
#define DR7_EXECUTE_DR0		1
#define NT_X86_SHSTK		0x204

struct step_tracer step_tracer;

struct step_thread *step_find_thread(pid_t tid)
{
	struct step_thread *thread = step_tracer.threads;

	while (thread && thread->tid != tid)
		thread = thread->next;
	return thread;
}

struct step_thread *step_add_thread(pid_t tid, pid_t pid, enum step_state state)
{
	struct step_thread *thread = calloc(1, sizeof(*thread));

	if (!thread) {
		step_tracer.error = ENOMEM;
		return NULL;
	}
	thread->tid = tid;
	thread->pid = pid;
	thread->state = state;
	thread->next = step_tracer.threads;
	step_tracer.threads = thread;
	return thread;
}

/* Returns how many bytes could be read. */
size_t step_read_memory(pid_t tid, uint64_t address, void *buffer, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	struct iovec here = { buffer, size }, there = { (void *)address, size };
	ssize_t quick = process_vm_readv(tid, &here, 1, &there, 1, 0);
	size_t done = MAX(quick, 0);

	/* Only ptrace can read code that is execute-only. */
	while (done < size) {
		size_t skip = (address + done) % sizeof(long);
		size_t count = MIN(sizeof(long) - skip, size - done);
		long word;

		errno = 0;
		word = step_ptrace(PTRACE_PEEKTEXT, tid, address + done - skip, 0);
		if (errno)
			break;
		memcpy((char *)buffer + done, (char *)&word + skip, count);
		done += count;
	}
	return done;
}

bool step_write_memory(pid_t tid, uint64_t address, const void *buffer, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	struct iovec here = { (void *)buffer, size }, there = { (void *)address, size };

	return process_vm_writev(tid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

/* A little of a stopped thread's stack that holds nothing: a signal frame would go there. */
uint64_t step_scratch_memory(const struct step_thread *thread)
{
	return thread->regs.rsp - RED_ZONE - SCRATCH_SIZE;
}

void step_write_regs(const struct step_thread *thread)
{
	step_ptrace(PTRACE_SETREGS, thread->tid, 0, (uintptr_t)&thread->regs);
}

/* The register that holds one of a syscall's arguments. */
unsigned long long *step_argument(struct user_regs_struct *regs, bool is_i386, unsigned int index)
{
	unsigned long long *of_64[] = { &regs->rdi, &regs->rsi, &regs->rdx, &regs->r10, &regs->r8, &regs->r9 };
	unsigned long long *of_32[] = { &regs->rbx, &regs->rcx, &regs->rdx, &regs->rsi, &regs->rdi, &regs->rbp };

	return is_i386 ? of_32[index] : of_64[index];
}

bool step_will_restart(const struct user_regs_struct *regs)
{
	int64_t error = -(int64_t)regs->rax;

	return (int)regs->orig_rax != -1 &&
	       (error == ERESTARTSYS || error == ERESTARTNOINTR || error == ERESTARTNOHAND ||
		error == ERESTART_RESTARTBLOCK);
}

/* A debug register, since patching the code would show and would hit other threads. */
bool step_arm(struct step_thread *thread, uint64_t address)
{
	if (thread->breakpoint_armed && thread->breakpoint == address)
		return true;
	if (step_ptrace(PTRACE_POKEUSER, thread->tid, DEBUG_REGISTER(0), address))
		return false;
	thread->breakpoint = address;
	if (!thread->breakpoint_armed)
		thread->breakpoint_armed = !step_ptrace(PTRACE_POKEUSER, thread->tid,
							DEBUG_REGISTER(7), DR7_EXECUTE_DR0);
	return thread->breakpoint_armed;
}

void step_disarm(struct step_thread *thread)
{
	if (thread->breakpoint_armed)
		step_ptrace(PTRACE_POKEUSER, thread->tid, DEBUG_REGISTER(7), 0);
	thread->breakpoint_armed = false;
}

/* The code cache's calls and returns would not keep one in step. */
void step_find_shadow_stack(struct step_thread *thread)
{
	uint64_t pointer;
	struct iovec into = { &pointer, sizeof(pointer) };

	thread->has_shadow_stack = !step_ptrace(PTRACE_GETREGSET, thread->tid, NT_X86_SHSTK, (uintptr_t)&into);
}

uint64_t step_clone_flags(const struct step_thread *thread)
{
	uint64_t flags = 0;

	if (thread->native_nr == SYS_clone)
		return thread->call.args[0];
	if (thread->native_nr == SYS_vfork)
		return CLONE_VM | CLONE_VFORK;
	/* They come first in struct clone_args. */
	if (thread->native_nr == SYS_clone3)
		step_read_memory(thread->tid, thread->call.args[0], &flags, sizeof(flags));
	return flags;
}
