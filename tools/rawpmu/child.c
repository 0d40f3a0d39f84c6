// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "command.h"
#include "message.h"
#include "rawpmu.h"

static const int stop_signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP };

/* What we were started with, for CMD. */
static struct sigaction given_actions[NSIG];
static sigset_t changed_actions, given_mask;

/* The handler reads it. 0 once reaped, as the id may be reused. */
static _Atomic pid_t child_pid;
static atomic_int stop_signal;

static struct {
	uid_t uid;
	gid_t gid;
	gid_t *groups;		/* NULL without --user */
	int nr_groups;
} user;

void child_set_user(const char *name)
{
	const struct passwd *entry = getpwnam(name);

	if (!entry && isdigit((unsigned char)name[0]))
		entry = getpwuid(parse_number("--user", name, 0, UINT_MAX));
	if (!entry)
		die("--user: there is no user '%s'", name);
	if (geteuid()) {
		if (entry->pw_uid != geteuid())
			die("--user: only root can run a command as '%s'", name);
		return;
	}

	user.uid = entry->pw_uid;
	user.gid = entry->pw_gid;
	user.nr_groups = NGROUPS_MAX;
	user.groups = allocated(reallocarray(user.groups, NGROUPS_MAX, sizeof(gid_t)));
	if (getgrouplist(entry->pw_name, user.gid, user.groups, &user.nr_groups) < 0)
		die("--user: '%s' is in too many groups", name);
}

static void on_stop_signal(int signo, siginfo_t *info, void *context)
{
	/* The terminal signals the whole group, except that a hangup goes to the leader alone. */
	bool only_ours = info->si_code != SI_KERNEL || (signo == SIGHUP && getsid(0) == getpid());
	int error = errno;

	stop_signal = signo;
	if (child_pid && only_ours && info->si_pid != child_pid)
		kill(child_pid, signo);
	errno = error;
}

static void change_action(int signo, const struct sigaction *action)
{
	sigaction(signo, action, sigismember(&changed_actions, signo) ? NULL :
								       &given_actions[signo]);
	sigaddset(&changed_actions, signo);
}

void catch_stop_signals(void)
{
	const struct sigaction stop = { .sa_sigaction = on_stop_signal, .sa_flags = SA_SIGINFO };
	const struct sigaction ignore = { .sa_handler = SIG_IGN };

	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		change_action(stop_signals[i], &stop);
	/* Under nohup. */
	if (given_actions[SIGHUP].sa_handler == SIG_IGN)
		change_action(SIGHUP, &ignore);
	/* A failed write is then an error that we can report. */
	change_action(SIGPIPE, &ignore);
	change_action(SIGXFSZ, &ignore);
}

int take_stop_signal(void)
{
	return atomic_exchange(&stop_signal, 0);
}

void child_before_spawn(void)
{
	sigset_t held;

	/* Held until there is a child to pass them to. */
	sigemptyset(&held);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaddset(&held, stop_signals[i]);
	sigprocmask(SIG_BLOCK, &held, &given_mask);
	catch_stop_signals();
	/* If it were ignored, CMD's status would be thrown away. */
	change_action(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL });
}

int child_prepare(void *unused)
{
	for (int signo = 1; signo < NSIG; signo++) {
		if (sigismember(&changed_actions, signo))
			sigaction(signo, &given_actions[signo], NULL);
	}
	sigprocmask(SIG_SETMASK, &given_mask, NULL);

	if (user.groups &&
	    (setgroups(user.nr_groups, user.groups) || setgid(user.gid) || setuid(user.uid)))
		return -1;
	return 0;
}

pid_t child_after_spawn(pid_t result)
{
	if (result == RAWPMU_EXEC_FAILED) {
		int status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;

		note("%s", rawpmu_error());
		exit(status);
	}
	if (result < 0)
		die("%s", rawpmu_error());
	child_pid = result;
	sigprocmask(SIG_SETMASK, &given_mask, NULL);
	return result;
}

pid_t child_start(struct rawpmu *pmu, char *const argv[])
{
	child_before_spawn();
	return child_after_spawn(rawpmu_spawn(pmu, argv, child_prepare, NULL));
}

bool child_has_ended(void)
{
	siginfo_t info = {};

	return !child_pid || waitid(P_PID, child_pid, &info, WEXITED | WNOHANG | WNOWAIT) ||
	       info.si_pid;
}

bool child_was_killed(void)
{
	siginfo_t info = {};

	return child_pid && !waitid(P_PID, child_pid, &info, WEXITED | WNOHANG | WNOWAIT) &&
	       (info.si_code == CLD_KILLED || info.si_code == CLD_DUMPED);
}

int child_wait(void)
{
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(child_pid, &status, 0)) < 0)
		die("cannot wait for the command: %m");
	return child_reaped(status);
}

int child_reaped(int wait_status)
{
	child_pid = 0;
	return WIFSIGNALED(wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG(wait_status) :
					  WEXITSTATUS(wait_status);
}
