// SPDX-License-Identifier: LGPL-2.1-or-later
/* The caller's side of stepping: starts the tracer process and reads from it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/failure.h"
#include "gated.h"
#include "proc-task.h"
#include "rawpmu-step.h"
#include "records/protocol.h"
#include "trace/common/config.h"
#include "tracer.h"

#define KNOWN_FLAGS	(RAWPMU_TRACE_CHOSEN | RAWPMU_TRACE_NO_EXIT | RAWPMU_TRACE_DROP | \
			 RAWPMU_TRACE_MAPS | RAWPMU_TRACE_ARGS | RAWPMU_TRACE_IDENTITY | \
			 RAWPMU_TRACE_NO_BRANCHES)
#define KNOWN_FILTERS	(RAWPMU_BRANCH_USER | RAWPMU_BRANCH_ANY | RAWPMU_BRANCH_CALL_STACK)

struct stepper {
	struct rawpmu_step public;
	struct rawpmu_trace_config config;
	int tracer_end;		/* of the socket; -1 once the tracer has it */
	pid_t tracer;		/* 0 before it starts and once it is reaped */
	bool has_target;	/* a spawn or an attach has worked */
	struct step_gate gate;	/* if its holds() is set */
	struct step_batch batch;
	size_t batch_size, batch_read;
	const struct rawpmu_record *latest;	/* in the batch */
	struct rawpmu_snapshot repeated;
};

struct launch {
	struct stepper *stepper;
	int (*prepare)(void *arg);
	void *arg;
};

static struct stepper *stepper_of(struct rawpmu_step *step)
{
	return (struct stepper *)step;
}

static int refuse(const char *what)
{
	return rawpmu_fail(EOPNOTSUPP, "stepping cannot %s: that needs the module", what);
}

/* It also fills in the defaults. */
static int check_config(struct rawpmu_trace_config *config)
{
	if (config->filter & RAWPMU_BRANCH_KERNEL)
		return refuse("record kernel branches (filter k)");
	if (config->flags & RAWPMU_TRACE_TIMING)
		return refuse("record timing (mispredicts and cycles)");
	if (config->flags & RAWPMU_TRACE_EXCLUSIVE)
		return refuse("take exclusive use of the recorder");
	if (config->flags & RAWPMU_TRACE_NO_RING)
		return refuse("keep histories for snapshots");
	if (config->flags & ~KNOWN_FLAGS)
		return rawpmu_fail(EINVAL, "unknown flags %#x", config->flags & ~KNOWN_FLAGS);
	if (config->filter & ~KNOWN_FILTERS)
		return rawpmu_fail(EINVAL, "unknown filter %#x", config->filter & ~KNOWN_FILTERS);
	if (config->filter & RAWPMU_BRANCH_CALL_STACK && config->filter & RAWPMU_BRANCH_ANY)
		return rawpmu_fail(EINVAL, "call_stack goes with no other kind of branch");
	if (config->depth > RAWPMU_MAX_DEPTH)
		return rawpmu_fail(EINVAL, "a depth of %u is more than the %d that stepping keeps",
				   config->depth, RAWPMU_MAX_DEPTH);

	if (config->flags & RAWPMU_TRACE_NO_BRANCHES)
		return config->filter || config->depth ?
		       rawpmu_fail(EINVAL, "a trace without branches takes no filter or depth") : 0;
	if (!(config->filter & ~RAWPMU_BRANCH_USER))
		config->filter = RAWPMU_BRANCH_ANY;
	config->filter |= RAWPMU_BRANCH_USER;
	if (!config->depth)
		config->depth = RAWPMU_MAX_DEPTH;
	return 0;
}

struct rawpmu_step *rawpmu_step_open(struct rawpmu_trace_config *config)
{
	struct rawpmu_trace_config ours;
	struct stepper *stepper;
	int ends[2];

	if (config_from_caller(&ours, config) || check_config(&ours))
		return NULL;

	stepper = calloc(1, sizeof(*stepper));
	if (!stepper || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
		rawpmu_fail(errno, "cannot set up stepping: %m");
		free(stepper);
		return NULL;
	}
	stepper->public.fd = ends[0];
	stepper->tracer_end = ends[1];
	stepper->config = ours;
	config_to_caller(config, &ours);
	return &stepper->public;
}

void step_use_gate(struct rawpmu_step *step, const struct step_gate *gate)
{
	stepper_of(step)->gate = *gate;
}

/* Returns its wait status. */
static int reap_tracer(struct stepper *stepper)
{
	int status = 0;

	if (stepper->tracer)
		TEMP_FAILURE_RETRY(waitpid(stepper->tracer, &status, 0));
	stepper->tracer = 0;
	return status;
}

void rawpmu_step_close(struct rawpmu_step *step)
{
	struct stepper *stepper = stepper_of(step);

	if (!step)
		return;
	/* Closing would not tell the tracer while a child of ours has a copy. */
	shutdown(step->fd, SHUT_RDWR);
	close(step->fd);
	if (stepper->tracer_end >= 0)
		close(stepper->tracer_end);
	/* A gate's tracer stays for as long as the command does. */
	if (!stepper->gate.holds || !stepper->has_target)
		reap_tracer(stepper);
	free(stepper);
}

/* After a failed spawn or attach: ends its tracer, and gives the next one a new socket. */
static int renew_socket(struct stepper *stepper)
{
	int ends[2];

	shutdown(stepper->public.fd, SHUT_RDWR);
	reap_tracer(stepper);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return rawpmu_fail(errno, "cannot set up stepping: %m");
	/* The caller may have kept the number. */
	dup3(ends[0], stepper->public.fd, O_CLOEXEC);
	close(ends[0]);
	stepper->tracer_end = ends[1];
	return 0;
}

static int start_tracer(struct stepper *stepper)
{
	sigset_t all, old;
	pid_t tracer;

	if (stepper->has_target)
		return rawpmu_fail(EINVAL, "a stepping context takes one spawn or one attach");
	if (stepper->tracer_end < 0 && renew_socket(stepper))
		return -1;

	/* Neither the caller's handlers nor its terminal's signals are the tracer's. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	tracer = fork();
	if (!tracer)
		_exit(step_tracer_main(stepper->tracer_end, &stepper->config,
				       stepper->gate.holds ? &stepper->gate : NULL));
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (tracer < 0)
		return rawpmu_fail(errno, "cannot start a process: %m");

	stepper->tracer = tracer;
	close(stepper->tracer_end);
	stepper->tracer_end = -1;
	return 0;
}

static int take_reply(int fd, int flags)
{
	struct step_reply reply;

	if (TEMP_FAILURE_RETRY(recv(fd, &reply, sizeof(reply), flags)) != sizeof(reply))
		return rawpmu_fail(EPIPE, "the stepping process did not answer");
	return reply.error ? rawpmu_fail(reply.error, "%s", reply.text) : 0;
}

static int ask_tracer(int fd, struct step_request request, int reply_flags)
{
	if (TEMP_FAILURE_RETRY(send(fd, &request, sizeof(request), MSG_NOSIGNAL)) < 0)
		return rawpmu_fail(errno, "cannot reach the stepping process: %m");
	return take_reply(fd, reply_flags);
}

/* In the command's process. It leaves the reply for its parent to read too. */
static int submit_to_tracer(void *arg)
{
	const struct launch *launch = arg;
	struct step_request request = { .pid = getpid(), .from_exec = true };

	/* A gate's monitor is not dumpable, and ptrace would refuse its child for that. */
	if (launch->stepper->gate.holds)
		prctl(PR_SET_DUMPABLE, 1);
	/* Yama admits only ancestors unless told. Without Yama this fails. */
	prctl(PR_SET_PTRACER, launch->stepper->tracer);
	if (ask_tracer(launch->stepper->public.fd, request, MSG_PEEK))
		return -1;
	return launch->prepare ? launch->prepare(launch->arg) : 0;
}

pid_t rawpmu_step_spawn(struct rawpmu_step *step, char *const argv[],
			int (*prepare)(void *arg), void *arg)
{
	struct launch launch = { stepper_of(step), prepare, arg };
	struct step_reply reply;
	pid_t child;
	int error;

	if (start_tracer(launch.stepper))
		return -1;
	child = rawpmu_spawn(NULL, argv, submit_to_tracer, &launch);
	error = errno;
	if (recv(step->fd, &reply, sizeof(reply), MSG_DONTWAIT) == sizeof(reply) && reply.error)
		return rawpmu_fail(reply.error, "%s", reply.text);
	launch.stepper->has_target = child >= 0;
	if (child < 0)
		shutdown(step->fd, SHUT_WR);
	errno = error;
	return child;
}

int rawpmu_step_attach(struct rawpmu_step *step, pid_t pid)
{
	struct step_request request = {};
	struct task_status status;

	if (pid <= 0 || !task_read_status(pid, &status))
		return rawpmu_fail(ESRCH, "there is no process %d", pid);
	if (status.pid == getpid())
		return rawpmu_fail(EINVAL, "a process cannot step itself");
	request.pid = status.pid;
	if (start_tracer(stepper_of(step)) || ask_tracer(step->fd, request, 0))
		return -1;
	stepper_of(step)->has_target = true;
	return 0;
}

int rawpmu_step_detach(struct rawpmu_step *step)
{
	if (shutdown(step->fd, SHUT_WR))
		return rawpmu_fail(errno, "cannot reach the stepping process: %m");
	return 0;
}

static int end_of_records(struct stepper *stepper)
{
	int status = reap_tracer(stepper);

	if (WIFSIGNALED(status))
		return rawpmu_fail(EPIPE, "the stepping process was killed by signal %d",
				   WTERMSIG(status));
	if (WEXITSTATUS(status)) {
		errno = WEXITSTATUS(status);
		return rawpmu_fail(errno, "stepping had to stop early: %m");
	}
	return 0;
}

/* A batch stays in the socket until its last record is taken, so that poll() tells of them all. */
static int peek_batch(struct stepper *stepper, int timeout_ms)
{
	struct pollfd readable = { .fd = stepper->public.fd, .events = POLLIN };
	int ready = poll(&readable, 1, timeout_ms);
	ssize_t size;

	if (ready < 0)
		return rawpmu_fail(errno, "cannot wait for records: %m");
	if (!ready)
		return rawpmu_fail(EAGAIN, "no record came in time");

	size = recv(readable.fd, &stepper->batch, sizeof(stepper->batch), MSG_DONTWAIT | MSG_PEEK);
	if (size < 0)
		return rawpmu_fail(errno, "cannot read a record: %m");
	stepper->batch_size = size;
	stepper->batch_read = 0;
	return size ? 1 : end_of_records(stepper);
}

static const struct rawpmu_record *repeat_history(struct stepper *stepper, const struct rawpmu_record *exit)
{
	size_t size = stepper->latest->nr_branches * sizeof(struct rawpmu_branch);
	struct rawpmu_record *whole = &stepper->repeated.record;

	*whole = *exit;
	whole->flags &= ~RAWPMU_FLAG_REPEATS;
	whole->nr_branches = stepper->latest->nr_branches;
	whole->size += size;
	memcpy(stepper->repeated.branches, rawpmu_branches(stepper->latest), size);
	return whole;
}

int rawpmu_step_read(struct rawpmu_step *step, const struct rawpmu_record **record,
		     int timeout_ms)
{
	struct stepper *stepper = stepper_of(step);
	const struct rawpmu_record *next;
	int got = 1;

	if (stepper->tracer_end >= 0)
		return rawpmu_fail(EINVAL, "nothing is being stepped: spawn or attach first");
	if (stepper->batch_read == stepper->batch_size)
		got = peek_batch(stepper, timeout_ms);
	if (got <= 0)
		return got;

	next = (const struct rawpmu_record *)(stepper->batch.bytes + stepper->batch_read);
	*record = next->flags & RAWPMU_FLAG_REPEATS ? repeat_history(stepper, next) : next;
	stepper->latest = next;
	stepper->batch_read += next->size;
	if (stepper->batch_read == stepper->batch_size)
		recv(step->fd, NULL, 0, MSG_DONTWAIT);
	return 1;
}
