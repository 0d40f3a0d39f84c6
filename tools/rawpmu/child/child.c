// SPDX-License-Identifier: GPL-2.0
/* Starts CMD and waits for it, and catches the signals that ask us to stop. */
#include <ctype.h>
#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "array-size.h"
#include "child/child.h"
#include "child/forward.h"
#include "common/message.h"
#include "common/options.h"
#include "rawpmu.h"

static const int stop_signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP };

/* What we were started with, for CMD. */
static struct sigaction given_actions[NSIG];
static sigset_t changed_actions, given_mask;
static struct rlimit given_files;	/* zero unless we have raised it */

/* 0 once reaped, as the id may be reused. */
static pid_t child_pid;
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

/* Some callers ignore SIGHUP, so it must not replace another signal that is waiting. */
static void on_stop_signal(int signo)
{
	int none = 0;

	if (signo == SIGHUP)
		atomic_compare_exchange_strong(&stop_signal, &none, signo);
	else
		stop_signal = signo;
}

static void change_action(int signo, const struct sigaction *action)
{
	sigaction(signo, action, sigismember(&changed_actions, signo) ? NULL :
								       &given_actions[signo]);
	sigaddset(&changed_actions, signo);
}

static bool is_under_nohup(void)
{
	return given_actions[SIGHUP].sa_handler == SIG_IGN;
}

void catch_stop_signals(void)
{
	const struct sigaction stop = { .sa_handler = on_stop_signal };
	const struct sigaction ignore = { .sa_handler = SIG_IGN };

	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		change_action(stop_signals[i], &stop);
	if (is_under_nohup())
		change_action(SIGHUP, &ignore);
	/* A failed write is then an error that we can report. */
	change_action(SIGPIPE, &ignore);
	change_action(SIGXFSZ, &ignore);
}

int take_stop_signal(void)
{
	/* This runs for each record, and an atomic exchange is slow. */
	return stop_signal ? atomic_exchange(&stop_signal, 0) : 0;
}

static void only_interrupt(int signo)
{
}

/* While the forwarding thread takes our signals, this stands in for their handler. */
static void on_forwarded_signal(int signo)
{
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		if (signo != stop_signals[i] || (signo == SIGHUP && is_under_nohup()))
			continue;
		on_stop_signal(signo);
		tgkill(getpid(), getpid(), FORWARD_WAKE_SIGNAL);
	}
}

void child_take_signals(void)
{
	static bool taken;

	if (taken)
		return;
	taken = true;
	sigprocmask(SIG_SETMASK, NULL, &given_mask);
	catch_stop_signals();
	/* If it were ignored, CMD's status would be thrown away. */
	change_action(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL });
	change_action(FORWARD_WAKE_SIGNAL, &(struct sigaction){ .sa_handler = only_interrupt });
	forward_start(on_forwarded_signal);
}

void child_before_spawn(void)
{
	child_take_signals();
	forward_command_starts();
}

bool allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur == limit.rlim_max)
		return false;
	given_files = limit;
	limit.rlim_cur = limit.rlim_max;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}

int child_prepare(void *unused)
{
	for (int signo = 1; signo < NSIG; signo++) {
		if (sigismember(&changed_actions, signo))
			sigaction(signo, &given_actions[signo], NULL);
	}
	sigprocmask(SIG_SETMASK, &given_mask, NULL);
	if (given_files.rlim_max)
		setrlimit(RLIMIT_NOFILE, &given_files);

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
	forward_command_runs(result);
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
	forward_command_ended();
	return WIFSIGNALED(wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG(wait_status) :
					  WEXITSTATUS(wait_status);
}
