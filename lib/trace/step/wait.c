// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Calls such as epoll_wait(), which Linux never restarts. ptrace wakes them when
 * it attaches or detaches, and for signals that the program ignores. They would
 * fail with EINTR, so the tracer restarts them with what is left of their time.
 */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "array-size.h"
#include "clocks.h"
#include "rawpmu-syscalls.h"
#include "signal.h"
#include "wait.h"

enum timeout_form {
	NO_TIMEOUT,
	MILLISECONDS,
	TIMESPEC,		/* whose fields have 32 bits in i386 */
	TIMESPEC_64,
};

static const struct wait {
	const char *name;
	enum timeout_form form;
	unsigned int argument;
} waits[] = {
	{ "epoll_wait",			MILLISECONDS,	3 },
	{ "epoll_pwait",		MILLISECONDS,	3 },
	{ "epoll_pwait2",		TIMESPEC_64,	3 },
	{ "rt_sigtimedwait",		TIMESPEC,	2 },
	{ "rt_sigtimedwait_time64",	TIMESPEC_64,	2 },
	{ "semop",			NO_TIMEOUT,	0 },
	{ "semtimedop",			TIMESPEC,	3 },
	{ "semtimedop_time64",		TIMESPEC_64,	3 },
	{ "io_getevents",		TIMESPEC,	4 },
};

static const struct wait *find_wait(enum rawpmu_abi abi, int nr)
{
	const char *name = rawpmu_syscall_name(abi, nr);

	for (size_t i = 0; i < ARRAY_SIZE(waits); i++)
		if (!strcmp(name, waits[i].name))
			return &waits[i];
	return NULL;
}

static bool is_i386(const struct step_thread *thread)
{
	return thread->call.abi == RAWPMU_ABI_I386;
}

static void set_timeout_argument(struct step_thread *thread, const struct wait *wait, uint64_t value)
{
	*step_argument(&thread->regs, is_i386(thread), wait->argument) = value;
	step_write_regs(thread);
}

/* Returns the address of a shortened copy, or else @address. */
static uint64_t shorten_timespec(const struct step_thread *thread, uint64_t address, size_t width,
				 int64_t elapsed_ns)
{
	uint64_t copy = step_scratch_memory(thread);
	int64_t seconds = 0, ns = 0;

	if (!address || (thread->call.abi != RAWPMU_ABI_X86_64 && copy > UINT32_MAX) ||
	    step_read_memory(thread->tid, address, &seconds, width) != width ||
	    !step_read_memory(thread->tid, address + width, &ns, sizeof(uint32_t)))
		return address;

	seconds -= elapsed_ns / NS_PER_SECOND;
	ns -= elapsed_ns % NS_PER_SECOND;
	if (ns < 0) {
		seconds--;
		ns += NS_PER_SECOND;
	}
	if (seconds < 0) {
		seconds = 0;
		ns = 0;
	}
	if (!step_write_memory(thread->tid, copy, &seconds, width) ||
	    !step_write_memory(thread->tid, copy + width, &ns, width))
		return address;
	return copy;
}

/* At the entry of any syscall. */
void step_wait_entered(struct step_thread *thread, bool is_restart)
{
	const struct wait *wait = find_wait(thread->call.abi, thread->call.nr);
	int64_t elapsed_ns;
	uint64_t timeout;

	if (!wait || wait->form == NO_TIMEOUT)
		return;
	if (!is_restart)
		thread->wait_start_ns = now_ns();
	/* After a detach nobody would put the argument back. */
	if (!is_restart || step_tracer.detaching)
		return;

	elapsed_ns = now_ns() - thread->wait_start_ns;
	timeout = thread->call.args[wait->argument];
	if (wait->form != MILLISECONDS)
		timeout = shorten_timespec(thread, timeout,
					   wait->form == TIMESPEC && is_i386(thread) ? 4 : 8, elapsed_ns);
	else if ((int)timeout > 0)
		timeout = MAX((int)timeout - elapsed_ns / NS_PER_MS, 0);
	set_timeout_argument(thread, wait, timeout);
	thread->wait_shortened = true;
}

/* At the exit of any syscall, and at a thread's first stop. */
void step_wait_left(struct step_thread *thread, enum rawpmu_abi abi)
{
	const struct wait *wait = find_wait(abi, (int)thread->regs.orig_rax);

	if (!wait)
		return;
	if (thread->wait_shortened)
		set_timeout_argument(thread, wait, thread->call.args[wait->argument]);
	thread->wait_shortened = false;
	if ((int)thread->regs.rax != -EINTR || step_has_signal_that_matters(thread))
		return;

	/* This turns back into EINTR if a handler runs after all. */
	thread->regs.rax = -ERESTARTNOHAND;
	step_write_regs(thread);
	/* The kernel looks at such a result only on its way to a signal or a stop. */
	step_ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0);
}
