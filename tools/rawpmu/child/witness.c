// SPDX-License-Identifier: GPL-2.0
/* A process that reports the signals it gets, and our end of the socket to it. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child/witness.h"
#include "common/message.h"

#define CHECK_MS	20

/* In the witness, these are its only descriptors. */
enum { SOCKET_FD, SIGNALS_FD };

/* A report of signal 0 answers a question: all that came before it has been reported. */
static void *report_signals(void *unused)
{
	struct pollfd inputs[] = { { SOCKET_FD, POLLIN, 0 }, { SIGNALS_FD, POLLIN, 0 } };
	const struct signalfd_siginfo answer = {};
	struct signalfd_siginfo info;
	char question;

	for (;;) {
		if (poll(inputs, 2, -1) < 0)
			continue;
		while (read(SIGNALS_FD, &info, sizeof(info)) > 0)
			send(SOCKET_FD, &info, sizeof(info), 0);
		if (!inputs[SOCKET_FD].revents)
			continue;
		if (recv(SOCKET_FD, &question, sizeof(question), 0) <= 0)
			_exit(0);
		send(SOCKET_FD, &answer, sizeof(answer), 0);
	}
	return NULL;
}

/*
 * "killall rawpmu" and the like must not find a witness, or their signal would
 * look like one that CMD got too. So it takes another name and ends its first
 * thread, after which /proc shows neither its program nor its command line.
 */
static _Noreturn void become_witness(int fd, bool own_group)
{
	pthread_t thread;
	sigset_t all;

	if (own_group)
		setpgid(0, 0);
	prctl(PR_SET_NAME, "signal-witness");
	dup2(fd, SOCKET_FD);
	closefrom(SIGNALS_FD);
	sigfillset(&all);
	if (signalfd(-1, &all, SFD_NONBLOCK) == SIGNALS_FD &&
	    !pthread_create(&thread, NULL, report_signals, NULL))
		syscall(SYS_exit, 0);
	_exit(1);
}

void witness_start(struct witness *witness, bool own_group)
{
	struct signalfd_siginfo early;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		die("cannot make a socket pair: %m");
	witness->pid = fork();
	if (witness->pid < 0)
		die("cannot start a process: %m");
	if (!witness->pid)
		become_witness(ends[1], own_group);
	close(ends[1]);
	witness->fd = ends[0];

	/* Its answer means that it is in its group, and holds none of our files. */
	witness_ask(witness);
	while (witness_await(witness, &early))
		;
	if (witness->fd < 0)
		die("cannot start a thread to watch for signals: out of memory, or at a limit on processes");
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
