// SPDX-License-Identifier: GPL-2.0
/* A process that reports the signals it gets, and our end of the socket to it. */
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child/witness.h"
#include "common/message.h"

#define CHECK_MS	20
#define STACK_SIZE	((size_t)32 << 10)
#define THREAD_FLAGS	(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)
#define SIBLING_FLAGS	(CLONE_VM | CLONE_VFORK | CLONE_PARENT | SIGCHLD)

/* In the witness, these are its only descriptors. */
enum { SOCKET_FD, SIGNALS_FD };

struct start {
	int fd;
	char stack[STACK_SIZE];	/* for the second thread */
};

/*
 * A report of signal 0 answers a question: all that came before it has been reported.
 * The C library does not know of this thread, so it makes only plain syscalls.
 */
static __attribute__((no_sanitize("address", "thread"))) int report_signals(void *unused)
{
	struct pollfd inputs[] = { { SOCKET_FD, POLLIN, 0 }, { SIGNALS_FD, POLLIN, 0 } };
	const struct signalfd_siginfo answer = { .ssi_pid = syscall(SYS_getpid) };
	struct signalfd_siginfo info;
	char question;

	for (;;) {
		if (syscall(SYS_ppoll, inputs, 2, NULL, NULL, 0) < 0)
			continue;
		while (syscall(SYS_read, SIGNALS_FD, &info, sizeof(info)) > 0)
			syscall(SYS_write, SOCKET_FD, &info, sizeof(info));
		if (!inputs[SOCKET_FD].revents)
			continue;
		if (syscall(SYS_read, SOCKET_FD, &question, sizeof(question)) <= 0)
			syscall(SYS_exit_group, 0);
		syscall(SYS_write, SOCKET_FD, &answer, sizeof(answer));
	}
	return 0;
}

/*
 * "killall rawpmu" and the like must not find a witness, or their signal would
 * look like one that CMD got too. So it has another name, and its first thread
 * ends after this call. /proc then shows neither its program nor its command line.
 */
static int become_witness(void *arg)
{
	struct start *start = arg;
	sigset_t all;

	dup2(start->fd, SOCKET_FD);
	closefrom(SIGNALS_FD);
	sigfillset(&all);
	return signalfd(-1, &all, SFD_NONBLOCK) != SIGNALS_FD ||
	       clone(report_signals, start->stack + STACK_SIZE, THREAD_FLAGS, NULL) < 0;
}

/*
 * Copying memory costs more than all else that a witness does, so the two share one copy.
 * They cannot share ours: that would keep the ring, and the module busy, after we are killed.
 */
static _Noreturn void become_witnesses(int inside_fd, int outside_fd)
{
	static struct start inside, outside;
	static char stack[STACK_SIZE];

	inside.fd = inside_fd;
	outside.fd = outside_fd;
	prctl(PR_SET_NAME, "signal-witness");
	if (clone(become_witness, stack + STACK_SIZE, SIBLING_FLAGS, &outside) > 0 &&
	    !become_witness(&inside))
		syscall(SYS_exit, 0);
	_exit(1);
}

/* Returns the witness's end. */
static int open_socket(struct witness *witness)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		die("cannot make a socket pair: %m");
	witness->fd = ends[0];
	return ends[1];
}

/* Drops its reports so far. Its answer has its id, and means that it holds none of our files. */
static void await_start(struct witness *witness)
{
	struct signalfd_siginfo report = {};

	witness_ask(witness);
	while (witness_await(witness, &report))
		;
	if (witness->fd < 0)
		die("cannot start a thread to watch for signals: out of memory, or at a limit on processes");
	witness->pid = (pid_t)report.ssi_pid;
}

void witness_start_pair(struct witness *inside, struct witness *outside)
{
	int inside_end = open_socket(inside), outside_end = open_socket(outside);

	inside->pid = fork();
	if (inside->pid < 0)
		die("cannot start a process: %m");
	if (!inside->pid)
		become_witnesses(inside_end, outside_end);
	close(inside_end);
	close(outside_end);

	await_start(inside);
	await_start(outside);
	setpgid(outside->pid, 0);
	await_start(outside);
}

void witness_end(struct witness *witness)
{
	siginfo_t info;

	/* Once it has been reaped, its id may be someone else's. */
	if (!witness->pid || waitid(P_PID, witness->pid, &info, WEXITED | WNOHANG | WNOWAIT))
		return;
	kill(witness->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(witness->pid, NULL, 0));
}

bool witness_read(struct witness *witness, struct signalfd_siginfo *info)
{
	ssize_t got = witness->fd < 0 ? 0 : recv(witness->fd, info, sizeof(*info), MSG_DONTWAIT);

	if (witness->fd >= 0 && (!got || (got < 0 && errno != EAGAIN))) {
		close(witness->fd);
		witness->fd = -1;
	}
	return got > 0;
}

void witness_ask(struct witness *witness)
{
	if (witness->fd >= 0)
		send(witness->fd, "?", 1, MSG_NOSIGNAL);
}

/* SIGSTOP to our group stops it too, and SIGCONT may then have gone to us alone. */
static void continue_if_stopped(const struct witness *witness)
{
	siginfo_t info = {};

	if (!waitid(P_PID, witness->pid, &info, WSTOPPED | WNOHANG | WNOWAIT) && info.si_pid)
		kill(witness->pid, SIGCONT);
}

bool witness_await(struct witness *witness, struct signalfd_siginfo *info)
{
	while (witness->fd >= 0) {
		struct pollfd readable = { .fd = witness->fd, .events = POLLIN };

		if (!poll(&readable, 1, CHECK_MS))
			continue_if_stopped(witness);
		else if (witness_read(witness, info))
			return info->ssi_signo;
	}
	return false;
}
