// SPDX-License-Identifier: LGPL-2.1-or-later
/* A gate with RAWPMU_GATE_STEP. The tracer holds the calls, and a socket stands for seccomp's listener. */
#include <errno.h>
#include <sys/socket.h>

#include "gate.h"
#include "proc-task.h"
#include "trace/source/source.h"
#include "trace/step/gated.h"
#include "trace/syscalls/abi.h"

/* As filter.c decides. */
static bool holds(int nr, const struct rawpmu_syscall *call, void *arg)
{
	const struct rawpmu_gate *gate = arg;

	for (size_t i = 0; i < gate->nr_choices; i++) {
		const struct gate_choice *choice = &gate->choices[i];

		if (choice->nr == nr && (!choice->bits || call->abi == RAWPMU_ABI_I386 ||
					 !(call->args[choice->argument] & choice->bits) == choice->without))
			return true;
	}
	return false;
}

pid_t gate_spawn_stepped(struct rawpmu_gate *gate, char *const argv[], int (*prepare)(void *arg), void *arg)
{
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return rawpmu_fail(errno, "cannot make a socket pair: %m");
	step_use_gate(gate->source->step, &(struct step_gate){ ends[1], holds, gate });
	child = rawpmu_source_spawn(gate->source, argv, prepare, arg);
	close(ends[1]);
	if (child < 0)
		close(ends[0]);
	else
		gate->listener = ends[0];
	return child;
}

int gate_receive_stepped(struct rawpmu_gate *gate)
{
	struct step_question question;
	struct rawpmu_syscall *call = &gate->call.record.syscall;
	ssize_t size = recv(gate->listener, &question, sizeof(question), MSG_DONTWAIT);

	if (size <= 0)
		return size ? rawpmu_fail(errno, "cannot receive a call: %m") : 0;
	gate->call = question.call;
	gate->inspection = question.inspection;
	call->nr = (int)syscall_index(call->abi, call->nr);
	return 1;
}

/* The thread's id cannot be reused, since its tracer is waiting for us. */
bool gate_stepped_still_waits(const struct rawpmu_gate *gate)
{
	struct task_status status;

	return task_read_status((pid_t)gate->call.record.tid, &status) && status.is_trapped;
}

int gate_answer_stepped(struct rawpmu_gate *gate, bool allow)
{
	if (TEMP_FAILURE_RETRY(send(gate->listener, &allow, sizeof(allow), MSG_NOSIGNAL)) < 0)
		return rawpmu_fail(errno, "cannot answer a waiting call: %m");
	return 1;
}
