// SPDX-License-Identifier: LGPL-2.1-or-later
/* The gate's choices, and answering the calls that wait at it. */
#include <errno.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/failure.h"
#include "core/no-module.h"
#include "gate.h"
#include "rawpmu-syscalls.h"
#include "trace/syscalls/native.h"

#define NR_ARGUMENTS	6

struct rawpmu_gate *rawpmu_gate_open(const struct rawpmu_trace_config *config,
				     unsigned int flags)
{
	struct rawpmu_trace_config ringless = {
		.size = sizeof(ringless),
		.flags = RAWPMU_TRACE_NO_RING | (config ? config->flags : 0),
		.filter = config ? config->filter : 0,
		.depth = config ? config->depth : 0,
	};
	struct rawpmu_gate *gate;

	if (flags & ~RAWPMU_GATE_ALLOW_GAPS) {
		rawpmu_fail(EINVAL, "unknown gate flags %#x", flags & ~RAWPMU_GATE_ALLOW_GAPS);
		return NULL;
	}
	gate = malloc(sizeof(*gate));
	if (!gate) {
		rawpmu_fail(ENOMEM, "%m");
		return NULL;
	}
	*gate = (struct rawpmu_gate){
		.pmu = rawpmu_open_to_trace(),
		.flags = flags,
		.command_fd = -1,
		.status = -1,
		.listener = -1,
	};
	if (gate->pmu && !rawpmu_trace(gate->pmu, &ringless))
		return gate;
	rawpmu_gate_close(gate);
	return NULL;
}

static void drop_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

void rawpmu_gate_close(struct rawpmu_gate *gate)
{
	if (!gate)
		return;
	drop_fd(&gate->listener);
	drop_fd(&gate->command_fd);
	rawpmu_close(gate->pmu);
	free(gate->choices);
	free(gate);
}

struct rawpmu *rawpmu_gate_context(struct rawpmu_gate *gate)
{
	return gate->pmu;
}

int rawpmu_gate_status(const struct rawpmu_gate *gate)
{
	return gate->status;
}

static int add_choice(struct rawpmu_gate *gate, const char *name, unsigned int argument,
		      uint32_t bits, bool without)
{
	struct gate_choice *choice;
	int nr;

	if (gate->command)
		return rawpmu_fail(EINVAL, "syscalls must be chosen before the command starts");
	nr = rawpmu_syscall_parse_native(name);
	if (nr < 0)
		return -1;

	choice = reallocarray(gate->choices, gate->nr_choices + 1, sizeof(*choice));
	if (!choice)
		return rawpmu_fail(ENOMEM, "%m");
	gate->choices = choice;
	choice += gate->nr_choices++;
	*choice = (struct gate_choice){ .nr = nr, .argument = argument, .bits = bits, .without = without };
	snprintf(choice->name, sizeof(choice->name), "%s", name);
	return 0;
}

int rawpmu_gate_choose(struct rawpmu_gate *gate, const char *name)
{
	return add_choice(gate, name, 0, 0, false);
}

static int choose_by_bits(struct rawpmu_gate *gate, const char *name, unsigned int argument,
			  uint32_t bits, bool without)
{
	if (argument >= NR_ARGUMENTS)
		return rawpmu_fail(EINVAL, "argument %u is not between 0 and %d", argument,
				   NR_ARGUMENTS - 1);
	if (!bits)
		return rawpmu_fail(EINVAL, "no bits were given, so there is nothing to choose by");
	return add_choice(gate, name, argument, bits, without);
}

int rawpmu_gate_choose_bits(struct rawpmu_gate *gate, const char *name,
			    unsigned int argument, uint32_t bits)
{
	return choose_by_bits(gate, name, argument, bits, false);
}

int rawpmu_gate_choose_without_bits(struct rawpmu_gate *gate, const char *name,
				    unsigned int argument, uint32_t bits)
{
	return choose_by_bits(gate, name, argument, bits, true);
}

bool rawpmu_gate_still_waits(struct rawpmu_gate *gate)
{
	return !TEMP_FAILURE_RETRY(ioctl(gate->listener, SECCOMP_IOCTL_NOTIF_ID_VALID,
					 &gate->call_id));
}

static void describe_call(struct rawpmu_gate *gate, const struct seccomp_notif *request,
			  struct rawpmu_snapshot *call)
{
	struct rawpmu_record *record = &call->record;
	enum rawpmu_abi abi = syscall_abi(request->data.arch, request->data.nr);
	uint64_t width = abi == RAWPMU_ABI_I386 ? UINT32_MAX : UINT64_MAX;

	/* A thread that we do not trace may have traced itself, and chosen what is recorded. */
	if (rawpmu_snapshot(gate->pmu, (pid_t)request->pid, call) ||
	    record->flags & RAWPMU_FLAG_FOREIGN)
		*record = (struct rawpmu_record){
			.size = sizeof(*record),
			.flags = RAWPMU_FLAG_GAP,
			.tid = request->pid,
		};
	record->type = RAWPMU_RECORD_ENTER;
	record->ip = request->data.instruction_pointer;
	record->syscall.nr = (int)syscall_index(abi, request->data.nr);
	record->syscall.abi = abi;

	/* int 0x80 from 64-bit code shows seccomp upper halves that the call ignores. */
	for (int i = 0; i < NR_ARGUMENTS; i++)
		record->syscall.args[i] = request->data.args[i] & width;
}

/* The name that a waiting call was chosen by. NULL after a failure. */
static const char *chosen_name(const struct rawpmu_gate *gate, const struct rawpmu_syscall *call)
{
	int native;

	if (syscall_to_native(call, &native))
		return NULL;
	for (size_t i = 0; i < gate->nr_choices; i++) {
		if (gate->choices[i].nr == native)
			return gate->choices[i].name;
	}
	rawpmu_fail(EPROTO, "syscall %d waits at the gate, but was not chosen", call->nr);
	return NULL;
}

static int answer(struct rawpmu_gate *gate, bool allow)
{
	struct seccomp_notif_resp response = {
		.id = gate->call_id,
		.error = allow ? 0 : -EPERM,
		.flags = allow ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0,
	};

	/* ENOENT: the thread was killed meanwhile. */
	if (TEMP_FAILURE_RETRY(ioctl(gate->listener, SECCOMP_IOCTL_NOTIF_SEND, &response)) &&
	    errno != ENOENT)
		return rawpmu_fail(errno, "cannot answer a waiting call: %m");
	return 1;
}

/* Denies the call, and keeps the failure that led to that. */
static int deny_and_fail(struct rawpmu_gate *gate)
{
	int error = errno;

	answer(gate, false);
	errno = error;
	return -1;
}

static int serve_call(struct rawpmu_gate *gate, rawpmu_judge *judge, void *arg)
{
	struct seccomp_notif request = {};
	struct rawpmu_snapshot call;
	enum rawpmu_verdict verdict;
	const char *name;
	bool trusted;

	/* ENOENT: a signal has taken the thread away since the poll. */
	if (ioctl(gate->listener, SECCOMP_IOCTL_NOTIF_RECV, &request))
		return errno == ENOENT ? 1 : rawpmu_fail(errno, "cannot receive a call: %m");
	gate->call_id = request.id;

	describe_call(gate, &request, &call);
	if (!rawpmu_gate_still_waits(gate))
		return answer(gate, false);
	name = chosen_name(gate, &call.record.syscall);
	if (!name)
		return deny_and_fail(gate);

	trusted = !(call.record.flags & RAWPMU_FLAG_GAP) || (gate->flags & RAWPMU_GATE_ALLOW_GAPS);
	verdict = judge(&call.record, name, arg);

	/* The signal comes before the answer, so the thread runs no more user code. */
	if (verdict == RAWPMU_KILL && rawpmu_gate_still_waits(gate) &&
	    kill((pid_t)request.pid, SIGKILL) && errno != ESRCH) {
		rawpmu_fail(errno, "cannot kill thread %u, so its call was denied: %m", request.pid);
		return deny_and_fail(gate);
	}
	return answer(gate, verdict == RAWPMU_ALLOW && trusted);
}

/* Before Linux 6.11 a zombie still uses its filter, so the end would never come without this. */
static int reap_command(struct rawpmu_gate *gate)
{
	drop_fd(&gate->command_fd);
	if (TEMP_FAILURE_RETRY(waitpid(gate->command, &gate->status, 0)) < 0)
		return rawpmu_fail(errno, "cannot wait for the command: %m");
	return 1;
}

int rawpmu_gate_serve(struct rawpmu_gate *gate, rawpmu_judge *judge, void *arg, int timeout_ms)
{
	struct pollfd calls_and_end[] = {
		{ .fd = gate->listener, .events = POLLIN },
		{ .fd = gate->command_fd, .events = POLLIN },
	};
	int ready;

	if (!gate->command)
		return rawpmu_fail(EINVAL, "the gate has no command yet");
	if (gate->listener < 0 && gate->command_fd < 0)
		return 0;

	ready = poll(calls_and_end, 2, timeout_ms);
	if (ready <= 0)
		return ready ? rawpmu_fail(errno, "cannot wait for calls: %m") :
			       rawpmu_fail(EAGAIN, "no call came in time");
	if (calls_and_end[1].revents)
		return reap_command(gate);
	if (calls_and_end[0].revents & POLLIN)
		return serve_call(gate, judge, arg);
	/* POLLERR only means that a signal interrupted the listener's poll. */
	if (calls_and_end[0].revents & POLLHUP)
		drop_fd(&gate->listener);
	return 1;
}
