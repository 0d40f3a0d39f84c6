// SPDX-License-Identifier: LGPL-2.1-or-later
/* Asks a gate whether a syscall may run. The tracer waits for the answer, as do threads that stop. */
#include <errno.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include "gated.h"
#include "records/record.h"
#include "records/send.h"
#include "verdict.h"

/* Returns 0 or a negative errno. */
static int ask(struct step_thread *thread, uint64_t ip)
{
	struct step_question question = {
		/* Only reading the process's page tables would tell otherwise. */
		.inspection = { ip, thread->regs.rsp, thread->regs.rbp, RAWPMU_INSPECTION_WRITTEN },
		.call.record = { .type = RAWPMU_RECORD_ENTER, .ip = ip, .syscall = thread->call },
	};
	int fd = step_tracer.gate->fd;
	bool is_allowed;

	step_stamp(thread, &question.call.record, step_copy_branches(thread, &question.call));
	step_flush(false);
	if (TEMP_FAILURE_RETRY(send(fd, &question, sizeof(question), MSG_NOSIGNAL)) < 0 ||
	    TEMP_FAILURE_RETRY(recv(fd, &is_allowed, sizeof(is_allowed), 0)) <= 0)
		return -ENOSYS;
	return is_allowed ? 0 : -EPERM;
}

bool step_pass_gate(struct step_thread *thread, uint64_t ip)
{
	const struct step_gate *gate = step_tracer.gate;
	int error = 0;

	if (!gate)
		return true;
	/* Such a child would be outside the gate. */
	if (step_clone_flags(thread) & CLONE_UNTRACED)
		error = -EPERM;
	else if (gate->holds(thread->native_nr, &thread->call, gate->arg))
		error = ask(thread, ip);
	if (!error)
		return true;
	thread->regs.orig_rax = -1;
	thread->regs.rax = error;
	step_write_regs(thread);
	return false;
}
