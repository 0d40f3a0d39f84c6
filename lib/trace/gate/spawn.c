// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Starting a command behind the gate.
 *
 * Once the child has loaded the filter, any syscall of its own may wait: the
 * one that would send the listener, each exec along PATH, or its exit. So it
 * first starts a helper thread, which the filter does not cover. That sends the
 * listener to the monitor and allows the child's calls. A successful exec kills
 * it before the command's first instruction.
 */
#include <errno.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/failure.h"
#include "gate.h"

#define HELPER_SLEEP_US	100

struct launch {
	int (*prepare)(void *arg);
	void *arg;
	struct sock_fprog program;
	int sockets[2];		/* the monitor's end, then the child's */

	/* Between the child's two threads. */
	atomic_int listener;
	sem_t sent;
	int send_error;
};

/* The child's one message: 0 with the listener, or why it has no filter. */
struct message {
	int error;
	struct iovec data;
	struct msghdr header;
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(sizeof(size_t))));
};

static void init_message(struct message *message)
{
	*message = (struct message){
		.data = { &message->error, sizeof(message->error) },
		.header = {
			.msg_iov = &message->data,
			.msg_iovlen = 1,
			.msg_control = message->control,
			.msg_controllen = sizeof(message->control),
		},
	};
}

static int send_listener(int to, int listener)
{
	struct message message;
	struct cmsghdr *rights;

	init_message(&message);
	rights = (struct cmsghdr *)message.control;
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	rights->cmsg_len = CMSG_LEN(sizeof(listener));
	memcpy(CMSG_DATA(rights), &listener, sizeof(listener));
	return sendmsg(to, &message.header, MSG_NOSIGNAL) < 0 ? errno : 0;
}

static void *serve_until_exec(void *arg)
{
	struct launch *launch = arg;

	/* The child cannot wake us: futex may be chosen. */
	while (launch->listener < 0)
		usleep(HELPER_SLEEP_US);
	launch->send_error = send_listener(launch->sockets[1], launch->listener);
	sem_post(&launch->sent);

	for (;;) {
		struct seccomp_notif_resp answer = { .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };
		struct seccomp_notif request = {};

		if (ioctl(launch->listener, SECCOMP_IOCTL_NOTIF_RECV, &request))
			continue;
		answer.id = request.id;
		ioctl(launch->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
	}
	return NULL;
}

static int load_filter(const struct sock_fprog *program)
{
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
			    SECCOMP_FILTER_FLAG_NEW_LISTENER |
			    SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, program);
}

/* Returns an errno. */
static int enter_gate(struct launch *launch)
{
	pthread_t thread;
	int error = pthread_create(&thread, NULL, serve_until_exec, launch);
	int listener;

	if (error)
		return error;
	/* With CAP_SYS_ADMIN, setuid programs can go on working. */
	listener = load_filter(&launch->program);
	if (listener < 0 && errno == EACCES && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		listener = load_filter(&launch->program);
	if (listener < 0)
		return errno;

	launch->listener = listener;
	TEMP_FAILURE_RETRY(sem_wait(&launch->sent));
	return launch->send_error;
}

static int prepare_child(void *arg)
{
	struct launch *launch = arg;
	int error;

	if (launch->prepare && launch->prepare(launch->arg))
		return -1;
	sem_init(&launch->sent, 0, 0);
	error = enter_gate(launch);
	if (!error)
		return 0;
	send(launch->sockets[1], &error, sizeof(error), MSG_NOSIGNAL);
	errno = error;
	return -1;
}

/* Improves on rawpmu_spawn()'s text if the failure was ours. */
static void explain_failure(int from)
{
	int error = 0, spawn_error = errno;

	recv(from, &error, sizeof(error), MSG_DONTWAIT);
	errno = spawn_error;
	if (error == EBUSY)
		rawpmu_fail(error, "cannot gate the command: a seccomp listener already covers this process, and there can be only one");
	else if (error)
		rawpmu_fail(error, "cannot gate the command: %s", strerror(error));
}

static int take_listener(struct rawpmu_gate *gate, int from)
{
	struct message message;
	struct cmsghdr *rights;

	init_message(&message);
	if (recvmsg(from, &message.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0)
		return rawpmu_fail(ECHILD, "the command was killed before it started");
	rights = CMSG_FIRSTHDR(&message.header);
	if (!rights)
		return rawpmu_fail(EMFILE, "cannot receive the gate's listener: %s",
				   strerror(EMFILE));
	memcpy(&gate->listener, CMSG_DATA(rights), sizeof(gate->listener));
	return 0;
}

static pid_t abandon(pid_t child)
{
	int error = errno;

	kill(child, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	errno = error;
	return -1;
}

static pid_t launch_command(struct rawpmu_gate *gate, char *const argv[], struct launch *launch)
{
	pid_t child = rawpmu_spawn(gate->pmu, argv, prepare_child, launch);

	if (child < 0) {
		explain_failure(launch->sockets[0]);
		return child;
	}
	return take_listener(gate, launch->sockets[0]) ? abandon(child) : child;
}

static pid_t spawn_filtered(struct rawpmu_gate *gate, char *const argv[], int (*prepare)(void *arg), void *arg)
{
	struct launch launch = { .prepare = prepare, .arg = arg, .listener = -1 };
	pid_t child;

	if (gate_build_filter(gate, &launch.program))
		return -1;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, launch.sockets)) {
		child = rawpmu_fail(errno, "cannot make a socket pair: %m");
	} else {
		child = launch_command(gate, argv, &launch);
		close(launch.sockets[0]);
		close(launch.sockets[1]);
	}
	free(launch.program.filter);
	return child;
}

static int watch_command(struct rawpmu_gate *gate, pid_t child)
{
	gate->command = child;
	gate->command_fd = (int)syscall(SYS_pidfd_open, child, 0);
	if (gate->command_fd < 0)
		return rawpmu_fail(errno, "cannot watch the command: %m");
	if (gate->source && gate_watch(gate, rawpmu_source_fd(gate->source), GATE_RECORDS))
		return -1;
	return gate_watch(gate, gate->listener, GATE_CALLS) ?: gate_watch(gate, gate->command_fd, GATE_END);
}

pid_t rawpmu_gate_spawn(struct rawpmu_gate *gate, char *const argv[],
			int (*prepare)(void *arg), void *arg)
{
	pid_t child;

	if (gate->command)
		return rawpmu_fail(EINVAL, "this gate has already run its command");
	if (!gate->nr_choices)
		return rawpmu_fail(EINVAL, "no syscall was chosen for the gate");
	/* Or the same user could ptrace us, write to our memory or take the listener. */
	if (prctl(PR_SET_DUMPABLE, 0))
		return rawpmu_fail(errno, "cannot make the monitor non-dumpable: %m");

	child = (gate_steps(gate) ? gate_spawn_stepped : spawn_filtered)(gate, argv, prepare, arg);
	return child >= 0 && watch_command(gate, child) ? abandon(child) : child;
}
