// SPDX-License-Identifier: GPL-2.0
/* Starts the assembler's process and the code's, and waits for them with a time limit. */
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/message.h"
#include "measure/process.h"

static sigset_t only_sigchld(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	return signals;
}

pid_t process_fork(void)
{
	sigset_t signals = only_sigchld();
	pid_t parent = getpid(), child;

	/* If we were started with it ignored, the child's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	child = fork();
	if (child < 0)
		die("cannot start a process: %m");
	if (child)
		return child;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(STATUS_FAILURE);
	/* A core_pattern that is a pipe ignores the limit, and an exec undoes the flag. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	prctl(PR_SET_DUMPABLE, 0);
	sigemptyset(&signals);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	return 0;
}

static bool ends_within_a_second(pid_t child, int *status)
{
	const struct timespec second = { .tv_sec = 1 };
	sigset_t signals = only_sigchld();
	pid_t ended;

	/* EINTR means that both of us were stopped, and that time does not count. */
	while (!(ended = waitpid(child, status, WNOHANG))) {
		if (sigtimedwait(&signals, NULL, &second) < 0 && errno == EAGAIN)
			return false;
	}
	if (ended < 0)
		die("cannot wait for process %d: %m", child);
	return true;
}

bool process_wait(pid_t child, const unsigned int *progress, unsigned int seconds, int *status)
{
	unsigned int seen = 0, still = 0;

	while (still < seconds) {
		unsigned int now;

		if (ends_within_a_second(child, status))
			return true;
		now = progress ? __atomic_load_n(progress, __ATOMIC_RELAXED) : 0;
		still = now == seen ? still + 1 : 0;
		seen = now;
	}

	kill(child, SIGALRM);
	while (!ends_within_a_second(child, status))
		kill(child, SIGKILL);
	return false;
}
