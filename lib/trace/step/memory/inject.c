// SPDX-License-Identifier: LGPL-2.1-or-later
/* Making a stopped thread run syscalls of ours, and leaving it as it was. */
#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inject.h"
#include "proc-task.h"
#include "space.h"
#include "trace/step/thread/rseq.h"

#define GET_DISPATCH_CONFIG	0x4211

/* The vDSO or the dynamic linker has one, and they lie highest. */
static uint64_t find_syscall_instruction(struct step_thread *thread)
{
	const char *wanted = thread->regs.cs == USER64_CS ? "\x0f\x05" : "\xcd\x80";
	char page[PAGE_SIZE];

	step_refresh_mappings(thread);
	for (size_t i = thread->space->nr_mappings; i--;) {
		const struct step_range *range = &thread->space->mappings[i].range;

		for (uint64_t at = range->start; at < range->end; at += sizeof(page)) {
			size_t size = step_read_memory(thread->tid, at, page, sizeof(page));
			const char *found = memmem(page, size, wanted, SYSCALL_LENGTH);

			if (found)
				return at + (found - page);
		}
	}
	return 0;
}

/* A filter that this process runs under too allows what this process does itself. */
static bool has_filter_of_its_own(const struct step_thread *thread)
{
	struct task_status ours, theirs;

	task_read_status(getpid(), &ours);
	task_read_status(thread->tid, &theirs);
	return theirs.seccomp_mode != ours.seccomp_mode || theirs.seccomp_filters != ours.seccomp_filters;
}

/* Syscall user dispatch would answer with SIGSYS. Linux says so only since 6.4. */
static bool is_dispatched(const struct step_thread *thread)
{
	uint64_t config[4] = {};

	step_ptrace(GET_DISPATCH_CONFIG, thread->tid, sizeof(config), (uintptr_t)config);
	return config[0] || thread->space->has_dispatch;
}

static void set_regs(const struct step_injection *injection, const struct user_regs_struct *regs)
{
	step_ptrace(PTRACE_SETREGS, injection->thread->tid, 0, (uintptr_t)regs);
}

/* Any other end than a syscall stop is left for the main loop. */
static bool run_to_syscall_stop(struct step_injection *injection)
{
	struct step_thread *thread = injection->thread;
	int status;

	while (!thread->has_status && !step_ptrace(PTRACE_SYSCALL, thread->tid, 0, 0) &&
	       TEMP_FAILURE_RETRY(waitpid(thread->tid, &status, __WALL)) > 0) {
		int event = status >> 16, signo = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;

		if (signo == SYSCALL_STOP)
			return true;
		if (event == PTRACE_EVENT_STOP) {
			injection->missed_stop |= signo != SIGTRAP && !step_tracer.detaching;
		} else if (signo == SIGSTOP) {
			injection->missed_stop = true;
		} else {
			thread->status = status;
			thread->has_status = true;
		}
	}
	return false;
}

bool step_can_inject(const struct step_thread *thread)
{
	return (int)thread->regs.orig_rax < 0 || (int)thread->regs.rax != -EINTR;
}

bool step_inject_begin(struct step_injection *injection, struct step_thread *thread, bool at_entry)
{
	const uint64_t all = ~0ULL;

	*injection = (struct step_injection){ .thread = thread, .at_entry = at_entry };
	if ((thread->regs.cs != USER64_CS && thread->regs.cs != USER32_CS) || is_dispatched(thread))
		return false;
	injection->instruction = find_syscall_instruction(thread);
	if (!injection->instruction)
		return false;
	/* Suspending it takes CAP_SYS_ADMIN. */
	injection->is_filtered = has_filter_of_its_own(thread);
	if (injection->is_filtered &&
	    step_ptrace(PTRACE_SETOPTIONS, thread->tid, 0, STEP_OPTIONS | PTRACE_O_SUSPEND_SECCOMP))
		return false;

	/* Once the thread has been elsewhere, the kernel no longer aborts its section. */
	if (!at_entry)
		thread->regs.rip = step_rseq_resume_address(thread);
	step_disarm(thread);
	step_ptrace(PTRACE_GETSIGMASK, thread->tid, sizeof(all), (uintptr_t)&injection->mask);
	step_ptrace(PTRACE_SETSIGMASK, thread->tid, sizeof(all), (uintptr_t)&all);

	/* Its own call is skipped now, and entered again at the end. */
	if (at_entry) {
		struct user_regs_struct regs = thread->regs;

		regs.orig_rax = -1;
		set_regs(injection, &regs);
		run_to_syscall_stop(injection);
	}
	return true;
}

long step_inject(struct step_injection *injection, int nr_64, int nr_32, const uint64_t args[6])
{
	struct user_regs_struct regs = injection->thread->regs;
	bool is_i386 = regs.cs != USER64_CS;

	regs.rip = injection->instruction;
	regs.rax = is_i386 ? nr_32 : nr_64;
	regs.orig_rax = -1;
	regs.eflags &= ~EFLAGS_TF;
	for (unsigned int i = 0; i < 6; i++)
		*step_argument(&regs, is_i386, i) = args[i];
	set_regs(injection, &regs);

	/* The call's entry, and then its exit. */
	for (int i = 0; i < 2; i++)
		if (!run_to_syscall_stop(injection))
			return -ESRCH;
	return step_ptrace(PTRACE_GETREGS, injection->thread->tid, 0, (uintptr_t)&regs) ? -ESRCH : (long)regs.rax;
}

void step_inject_end(struct step_injection *injection)
{
	struct step_thread *thread = injection->thread;

	if (injection->at_entry) {
		struct user_regs_struct regs = thread->regs;

		regs.rip -= SYSCALL_LENGTH;
		regs.rax = regs.orig_rax;
		regs.orig_rax = -1;
		set_regs(injection, &regs);
		run_to_syscall_stop(injection);
	}
	set_regs(injection, &thread->regs);
	step_ptrace(PTRACE_SETSIGMASK, thread->tid, sizeof(injection->mask),
		    (uintptr_t)&injection->mask);
	if (injection->is_filtered)
		step_ptrace(PTRACE_SETOPTIONS, thread->tid, 0, STEP_OPTIONS);
	if (injection->missed_stop)
		kill(thread->pid, SIGSTOP);
}
