// SPDX-License-Identifier: GPL-2.0
/* Suspends us when CMD is suspended. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "child/job-control.h"

static int requested;	/* the latest signal that suspends; 0 after SIGCONT */
static bool forced;

bool suspends(int signo)
{
	return signo == SIGTSTP || signo == SIGTTIN || signo == SIGTTOU;
}

void job_note_signal(int signo)
{
	if (signo != SIGCONT && !suspends(signo))
		return;
	requested = signo == SIGCONT ? 0 : signo;
	forced = false;
}

void job_force_stop(void)
{
	forced = requested;
}

/*
 * Some servers take SIGTTIN and SIGTTOU as commands and run on, and then so must
 * we. A program that handles SIGTSTP may stop itself with any signal.
 */
static bool has_stopped(pid_t command)
{
	siginfo_t info = {};

	return command && !waitid(P_PID, command, &info, WSTOPPED | WNOHANG | WNOWAIT) &&
	       info.si_pid && (info.si_status == requested || requested == SIGTSTP);
}

void job_stop_if_due(pid_t command)
{
	sigset_t pending, only;

	if (!requested || !(forced || has_stopped(command)))
		return;
	/* Stopping would discard a SIGCONT that has come meanwhile. */
	sigpending(&pending);
	if (sigismember(&pending, SIGCONT))
		return;

	sigemptyset(&only);
	sigaddset(&only, requested);
	raise(requested);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	pthread_sigmask(SIG_BLOCK, &only, NULL);
	requested = 0;
}
