// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The tracer process: attaching, waiting for stops, and letting go.
 *
 * It has one thread. The program's threads run in a code cache, and stop when they
 * need more of it, for some syscalls and for signals. What cannot run there is stepped.
 *
 * A thread can be killed at any moment, so any ptrace request can fail. Its
 * death is then the next thing that waitpid() reports.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/failure.h"
#include "proc-task.h"
#include "records/protocol.h"
#include "records/send.h"
#include "stop.h"
#include "syscall.h"
#include "thread/history.h"
#include "tick.h"
#include "tracer.h"

static atomic_bool asked_to_leave;

/* A thread that is dying, or that we have through its creator, is no failure. */
static int seize(pid_t tid, pid_t pid, bool from_exec)
{
	struct task_status status;
	int error;

	if (!step_ptrace(PTRACE_SEIZE, tid, 0, from_exec ? STEP_OPTIONS_UNTIL_EXEC : STEP_OPTIONS)) {
		if (!step_add_thread(tid, pid, from_exec ? STEP_BEFORE_EXEC : STEP_SEIZED))
			return rawpmu_fail(ENOMEM, "cannot step thread %d: %m", tid);
		if (!from_exec)
			step_ptrace(PTRACE_INTERRUPT, tid, 0, 0);
		return 0;
	}

	error = errno;
	if (!task_read_status(tid, &status) || status.dead || status.tracer == getpid())
		return 0;
	if (status.tracer)
		return rawpmu_fail(EBUSY, "cannot step thread %d: process %d has it under ptrace",
				   tid, status.tracer);
	return rawpmu_fail(error, "cannot step thread %d: ptrace: %m: %s", tid,
			   "check its owner, kernel.yama.ptrace_scope and any seccomp policy");
}

/* A thread stays in its process until its tracer has reaped it, and a leader to the end. */
static bool will_stay(pid_t tid, pid_t pid)
{
	struct task_status status;

	return task_read_status(tid, &status) && (status.tracer || tid == pid);
}

struct seizing {
	pid_t pid;
	long staying;
	int result;
};

static bool seize_listed(pid_t tid, void *arg)
{
	struct seizing *seizing = arg;

	if (!step_find_thread(tid))
		seizing->result = seize(tid, seizing->pid, false);
	if (seizing->result)
		return false;
	seizing->staying += will_stay(tid, seizing->pid);
	return true;
}

/* A thread can start its successor and end between being listed and being seized. */
static int seize_process(pid_t pid)
{
	struct task_status status;
	struct seizing seizing;

	do {
		seizing = (struct seizing){ .pid = pid };
		if (!task_visit_threads(pid, seize_listed, &seizing))
			return rawpmu_fail(ESRCH, "there is no process %d", pid);
		if (seizing.result)
			return -1;
	} while (!asked_to_leave && task_read_status(pid, &status) && status.threads > seizing.staying);
	if (!step_tracer.threads)
		return rawpmu_fail(ESRCH, "process %d has already ended", pid);
	return 0;
}

/* The next tick covers a request that comes just before waitpid() blocks. */
static void leave_soon(int signo)
{
	asked_to_leave = !step_tracer.gate;
}

static void wake_up(int signo)
{
}

/* The caller asks by shutting down its end of the socket, or by dying. */
static void check_caller(int signo)
{
	int error = errno;
	char byte;

	if (recv(step_tracer.fd, &byte, sizeof(byte), MSG_DONTWAIT) >= 0 || errno != EAGAIN)
		leave_soon(signo);
	errno = error;
}

static void handle(int signo, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler };
	sigset_t set;

	sigaction(signo, &action, NULL);
	sigemptyset(&set);
	sigaddset(&set, signo);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static void watch_caller(void)
{
	handle(SIGALRM, wake_up);
	handle(SIGTERM, leave_soon);
	handle(SIGIO, check_caller);
	fcntl(step_tracer.fd, F_SETOWN, getpid());
	fcntl(step_tracer.fd, F_SETFL, O_ASYNC);
	check_caller(SIGIO);
}

static void start_detaching(void)
{
	step_tracer.detaching = true;
	for (struct step_thread *thread = step_tracer.threads; thread; thread = thread->next)
		step_ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0);
}

static void note_status(pid_t tid, int status)
{
	struct step_thread *thread = step_find_thread(tid);

	if (!thread && WIFSTOPPED(status))
		thread = step_add_thread(tid, tid, STEP_UNREPORTED);
	if (thread) {
		thread->status = status;
		thread->has_status = true;
		thread->awaits_empty_cache = false;
	} else if (WIFSTOPPED(status)) {
		step_ptrace(PTRACE_DETACH, tid, 0, 0);
	}
}

/*
 * Takes every stop that is ready, or one busy thread could starve the one that
 * it is waiting for. Returns false once nothing is left to wait for.
 */
static bool collect_statuses(void)
{
	int status;
	pid_t tid = waitpid(-1, &status, __WALL);

	if (tid < 0)
		return errno == EINTR;
	do {
		note_status(tid, status);
	} while (step_tracer.threads && step_tracer.threads->next &&
		 (tid = waitpid(-1, &status, __WALL | WNOHANG)) > 0);
	return true;
}

/* A creator that is killed never reports its child, which must not wait for that. */
static bool adopt_orphan(struct step_thread *orphan)
{
	struct task_status status;

	for (struct step_thread *other = step_tracer.threads; other; other = other->next)
		if (other->state == STEP_SEIZED || step_is_creating(other))
			return false;
	if (task_read_status(orphan->tid, &status))
		orphan->pid = status.pid;
	orphan->state = STEP_CREATED;
	step_lose_history(orphan);
	return true;
}

static bool is_ready(struct step_thread *thread)
{
	if (!thread->has_status)
		return false;
	if (thread->awaits_empty_cache)
		return !thread->space->nr_inside;
	return thread->state != STEP_UNREPORTED || thread->status >> 16 == PTRACE_EVENT_EXEC ||
	       adopt_orphan(thread);
}

static void handle_statuses(void)
{
	struct step_thread *thread = step_tracer.threads;

	while (thread) {
		if (is_ready(thread)) {
			thread->has_status = false;
			step_handle_status(thread, thread->status);
			/* That may have changed the list. */
			thread = step_tracer.threads;
		} else {
			thread = thread->next;
		}
	}
}

static void trace(pid_t pid)
{
	while (step_tracer.threads) {
		/* Exiting kills a command that is behind a gate, and letting go would not. */
		if (step_tracer.error && step_tracer.gate)
			break;
		if ((asked_to_leave || step_tracer.error) && !step_tracer.detaching)
			start_detaching();
		if (!collect_statuses())
			break;
		handle_statuses();
		step_tick();

		/* A thread that was in clone() when it was seized has no child traced. */
		if (step_tracer.rescan && !step_tracer.detaching)
			seize_process(pid);
		step_tracer.rescan = false;
	}
	step_flush(true);
}

static void close_all_but(int low, int high)
{
	if (low)
		close_range(0, low - 1, 0);
	if (high > low + 1)
		close_range(low + 1, high - 1, 0);
	close_range(high + 1, ~0U, 0);
}

int step_tracer_main(int fd, const struct rawpmu_trace_config *config, const struct step_gate *gate)
{
	struct step_reply reply = {};
	int gate_fd = gate ? gate->fd : fd;
	struct step_request request;

	/* Hold none of the caller's pipes open, and survive what kills its group. */
	close_all_but(MIN(fd, gate_fd), MAX(fd, gate_fd));
	setpgid(0, 0);
	prctl(PR_SET_NAME, "step-tracer");
	signal(SIGCHLD, SIG_IGN);

	setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){ 2 * STEP_BATCH_SIZE }, sizeof(int));
	step_tracer.fd = fd;
	step_tracer.config = config;
	step_tracer.gate = gate;
	if (recv(fd, &request, sizeof(request), 0) != sizeof(request))
		return 0;

	if (request.from_exec ? seize(request.pid, request.pid, true) : seize_process(request.pid)) {
		reply.error = errno;
		snprintf(reply.text, sizeof(reply.text), "%s", rawpmu_error());
	}
	send(fd, &reply, sizeof(reply), MSG_NOSIGNAL);
	/* Nothing has been changed in any thread yet, so exiting lets go of them. */
	if (reply.error)
		return 0;

	watch_caller();
	step_start_ticking();
	trace(request.pid);
	return step_tracer.error;
}
