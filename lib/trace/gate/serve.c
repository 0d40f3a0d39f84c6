// SPDX-License-Identifier: LGPL-2.1-or-later
/* Answering the calls that wait at the gate. */
#include <errno.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "array-size.h"
#include "clocks.h"
#include "core/failure.h"
#include "gate.h"
#include "trace/proc/capture.h"
#include "trace/source/source.h"
#include "trace/symbols/symbols.h"
#include "trace/syscalls/native.h"

bool rawpmu_gate_still_waits(struct rawpmu_gate *gate)
{
	if (gate_steps(gate))
		return gate_stepped_still_waits(gate);
	return !TEMP_FAILURE_RETRY(ioctl(gate->listener, SECCOMP_IOCTL_NOTIF_ID_VALID,
					 &gate->call_id));
}

const struct rawpmu_record *rawpmu_gate_read_payloads(struct rawpmu_gate *gate)
{
	const struct rawpmu_record *call = &gate->call.record;
	struct rawpmu_capture_state state;
	struct rawpmu_identity identity;
	char *end;

	gate->with_payloads = gate->with_payloads ?: malloc(sizeof(gate->call) + TASK_PAYLOADS_SIZE);
	if (!gate->with_payloads) {
		rawpmu_fail(ENOMEM, "%m");
		return NULL;
	}
	end = mempcpy(gate->with_payloads, call, call->size);
	if (task_read_identity((pid_t)call->tid, &identity))
		end = task_put_identity(end, &identity);
	if (!gate->source || !gate->source->symbols->objects.has_avoided_fuse)
		end = task_capture_passed(end, (pid_t)call->tid, &call->syscall, &state);

	gate->with_payloads->size = end - (char *)gate->with_payloads;
	if (gate->with_payloads->size > call->size)
		gate->with_payloads->flags |= RAWPMU_FLAG_PAYLOAD;
	return gate->with_payloads;
}

static bool take_snapshot(struct rawpmu_gate *gate, pid_t tid)
{
	struct rawpmu_snapshot_request request = {
		.size = sizeof(request),
		.tid = tid,
		.record = (uintptr_t)&gate->call,
		.record_size = sizeof(gate->call),
		.flags = gate->source ? RAWPMU_SNAPSHOT_INSPECT : 0,
	};

	/* A thread that we do not trace may have traced itself, and chosen what is recorded. */
	return !ioctl(gate->pmu->fd, RAWPMU_IOC_SNAPSHOT, &request) &&
	       !(gate->call.record.flags & RAWPMU_FLAG_FOREIGN);
}

static void describe_call(struct rawpmu_gate *gate, const struct seccomp_notif *request)
{
	struct rawpmu_record *record = &gate->call.record;
	enum rawpmu_abi abi = syscall_abi(request->data.arch, request->data.nr);
	uint64_t width = abi == RAWPMU_ABI_I386 ? UINT32_MAX : UINT64_MAX;

	if (!take_snapshot(gate, (pid_t)request->pid))
		*record = (struct rawpmu_record){
			.size = sizeof(*record),
			.flags = RAWPMU_FLAG_GAP,
			.time_ns = now_ns(),
			.tid = request->pid,
		};
	/* It shares its room with the syscall. */
	gate->inspection = record->inspection;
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

	if (gate_steps(gate))
		return gate_answer_stepped(gate, allow);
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

/* Returns 1, 0 if no call waits after all, or -1. */
static int receive_call(struct rawpmu_gate *gate)
{
	struct seccomp_notif request = {};

	if (gate_steps(gate))
		return gate_receive_stepped(gate);
	/* ENOENT: a signal has taken the thread away since the poll. */
	if (ioctl(gate->listener, SECCOMP_IOCTL_NOTIF_RECV, &request))
		return errno == ENOENT ? 0 : rawpmu_fail(errno, "cannot receive a call: %m");
	gate->call_id = request.id;
	describe_call(gate, &request);
	return 1;
}

static int serve_call(struct rawpmu_gate *gate, rawpmu_judge *judge, void *arg)
{
	const struct rawpmu_record *call = &gate->call.record;
	int received = receive_call(gate);
	enum rawpmu_verdict verdict;
	const char *name;
	bool trusted;

	if (received <= 0)
		return received ?: 1;
	if (!rawpmu_gate_still_waits(gate))
		return answer(gate, false);
	name = chosen_name(gate, &call->syscall);
	if (!name || (gate->source && gate_catch_up(gate)))
		return deny_and_fail(gate);

	trusted = !(call->flags & RAWPMU_FLAG_GAP) || (gate->flags & RAWPMU_GATE_ALLOW_GAPS);
	verdict = judge(call, name, arg);

	/* The signal comes before the answer, so the thread runs no more user code. */
	if (verdict == RAWPMU_KILL && rawpmu_gate_still_waits(gate) &&
	    kill((pid_t)call->tid, SIGKILL) && errno != ESRCH) {
		rawpmu_fail(errno, "cannot kill thread %u, so its call was denied: %m", call->tid);
		return deny_and_fail(gate);
	}
	return answer(gate, verdict == RAWPMU_ALLOW && trusted);
}

static void drop_fd(struct rawpmu_gate *gate, int *fd)
{
	gate_unwatch(gate, *fd);
	close(*fd);
	*fd = -1;
}

/* Before Linux 6.11 a zombie still uses its filter, so the end would never come without this. */
static int reap_command(struct rawpmu_gate *gate)
{
	drop_fd(gate, &gate->command_fd);
	if (TEMP_FAILURE_RETRY(waitpid(gate->command, &gate->status, 0)) < 0)
		return rawpmu_fail(errno, "cannot wait for the command: %m");
	return 1;
}

int rawpmu_gate_serve(struct rawpmu_gate *gate, rawpmu_judge *judge, void *arg, int timeout_ms)
{
	struct epoll_event ready[NR_GATE_EVENTS];
	uint32_t events[NR_GATE_EVENTS] = {};
	int count;

	if (!gate->command)
		return rawpmu_fail(EINVAL, "the gate has no command yet");
	if (gate->listener < 0 && gate->command_fd < 0 && !gate->has_records)
		return 0;

	count = epoll_wait(gate->epoll_fd, ready, ARRAY_SIZE(ready), timeout_ms);
	if (count < 0)
		return rawpmu_fail(errno, "cannot wait for calls: %m");
	for (int i = 0; i < count; i++)
		events[ready[i].data.u32] = ready[i].events;
	if (events[GATE_END])
		return reap_command(gate);
	if (events[GATE_CALLS] & EPOLLIN && !(events[GATE_CALLS] & EPOLLHUP))
		return serve_call(gate, judge, arg);
	/* EPOLLERR only means that a signal interrupted the listener's poll. */
	if (events[GATE_CALLS] & EPOLLHUP)
		drop_fd(gate, &gate->listener);
	/* After a timeout too, since a few records do not wake us. */
	if (gate_follow(gate))
		return -1;
	return count ? 1 : rawpmu_fail(EAGAIN, "no call came in time");
}
