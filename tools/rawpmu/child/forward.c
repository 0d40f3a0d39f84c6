// SPDX-License-Identifier: GPL-2.0
/*
 * Forwards to CMD each signal that we get, unless CMD was sent it too.
 *
 * CMD stays in our process group, so that pipelines and the terminal work as
 * they would without us. A signal does not say whether it went to us alone, to
 * our group, or to each process of a cgroup. So we keep two idle processes, the
 * witnesses, that report every signal they get: one inside our group and one
 * outside it. If the one on CMD's side got a signal, then so did CMD.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <sys/wait.h>
#include <unistd.h>

#include "array-size.h"
#include "child/forward.h"
#include "child/job-control.h"
#include "child/witness.h"
#include "clocks.h"
#include "common/message.h"
#include "proc.h"

/*
 * A supervisor signals the processes of a cgroup one by one. It gets this long
 * to reach the witnesses, and up to the longer time while it is still running.
 */
#define WAIT_MS		100
#define LONGEST_WAIT_MS	1000
#define RECHECK_MS	10

enum receiver { INSIDE, OUTSIDE, NR_WITNESSES, SELF = NR_WITNESSES, NR_RECEIVERS };

/* One signal that was sent, while we find out to whom. */
struct sent_signal {
	TAILQ_ENTRY(sent_signal) link;
	struct signalfd_siginfo info;
	long long first_seen_ms;
	enum receiver side;		/* the witness on CMD's side, at that time */
	bool reached[NR_RECEIVERS];
};

TAILQ_HEAD(sent_signals, sent_signal);

static struct {
	void (*notify)(int signo);
	int signals_fd;
	int wake_fd;

	pthread_mutex_t lock;		/* for the rest, and for job control */
	struct witness witnesses[NR_WITNESSES];
	struct sent_signals sent_signals;	/* oldest first */
	pid_t command;			/* 0 unless one is running */
	pid_t latest_command;		/* the same, but kept after it has ended */
	bool starting;			/* CMD may have been forked, but we lack its id */
	sigset_t missed;		/* came between two runs, and go to the next */
} forwarder = {
	.lock = PTHREAD_MUTEX_INITIALIZER,
	.sent_signals = TAILQ_HEAD_INITIALIZER(forwarder.sent_signals),
};

static bool is_same_signal(const struct signalfd_siginfo *one, const struct signalfd_siginfo *other)
{
	return one->ssi_signo == other->ssi_signo && one->ssi_ptr == other->ssi_ptr;
}

static enum receiver side_of_command(void)
{
	return !forwarder.command || getpgid(forwarder.command) == getpgrp() ? INSIDE : OUTSIDE;
}

/* Notes that receiver got a signal, in the oldest entry that matches it. */
static void note_arrival(enum receiver receiver, const struct signalfd_siginfo *info)
{
	/* Only real-time signals queue, so a witness's one report can stand for several. */
	bool merges = receiver != SELF && (int)info->ssi_signo < SIGRTMIN;
	struct sent_signal *sent;
	bool known = false;

	TAILQ_FOREACH(sent, &forwarder.sent_signals, link) {
		if (sent->reached[receiver] || !is_same_signal(&sent->info, info) ||
		    (known && sent->info.ssi_pid != info->ssi_pid))
			continue;
		known = sent->reached[receiver] = true;
		if (!merges)
			break;
	}
	if (known)
		return;

	sent = allocated(calloc(1, sizeof(*sent)));
	sent->info = *info;
	sent->first_seen_ms = now_ms();
	sent->side = side_of_command();
	sent->reached[receiver] = true;
	TAILQ_INSERT_TAIL(&forwarder.sent_signals, sent, link);
}

/* Sent by ourselves, or by the kernel about our children or our CPU time. */
static bool is_our_own(const struct signalfd_siginfo *info)
{
	if (info->ssi_code > 0)
		return info->ssi_signo == SIGCHLD || info->ssi_signo == SIGXCPU;
	return (pid_t)info->ssi_pid == getpid();
}

/* As in the kernel, SIGCONT and the signals that suspend cancel each other. */
static void cancel_opposites(int signo)
{
	struct sent_signal *sent;

	TAILQ_FOREACH(sent, &forwarder.sent_signals, link) {
		int earlier = (int)sent->info.ssi_signo;

		if (signo == SIGCONT ? suspends(earlier) : suspends(signo) && earlier == SIGCONT)
			sent->reached[SELF] = false;
	}
}

static void deliver(const struct signalfd_siginfo *info)
{
	int signo = (int)info->ssi_signo;

	/* CMD meant to tell its parent. */
	if (info->ssi_pid && (pid_t)info->ssi_pid == forwarder.latest_command)
		return;
	if (!forwarder.command) {
		if (signo != SIGCONT && !suspends(signo))
			sigaddset(&forwarder.missed, signo);
	} else if (info->ssi_code == SI_QUEUE) {
		sigqueue(forwarder.command, signo, (union sigval){ .sival_ptr = (void *)info->ssi_ptr });
	} else {
		kill(forwarder.command, signo);
	}
}

/* Whether we would wait in vain for CMD to stop, after a signal that suspends. */
static bool must_stop_alone(const struct signalfd_siginfo *info)
{
	siginfo_t ended = {};

	/* Ctrl-Z may have stopped it before its exec, and so before we know its id. */
	if (forwarder.starting)
		return info->ssi_code == SI_KERNEL;
	return !forwarder.command ||
	       waitid(P_PID, forwarder.command, &ended, WEXITED | WNOHANG | WNOWAIT) || ended.si_pid;
}

static void take_own_signals(void)
{
	struct signalfd_siginfo info;

	while (read(forwarder.signals_fd, &info, sizeof(info)) > 0) {
		int signo = (int)info.ssi_signo;

		if (is_our_own(&info))
			continue;
		cancel_opposites(signo);
		job_note_signal(signo);
		if (suspends(signo) && must_stop_alone(&info))
			job_force_stop();
		if (forwarder.command || forwarder.starting) {
			note_arrival(SELF, &info);
		} else {
			deliver(&info);
			forwarder.notify(signo);
		}
	}
}

/* take() is witness_read() or witness_await(). */
static void take_reports(bool (*take)(struct witness *witness, struct signalfd_siginfo *info))
{
	struct signalfd_siginfo info;

	for (int i = 0; i < NR_WITNESSES; i++) {
		while (take(&forwarder.witnesses[i], &info)) {
			if (!is_our_own(&info))
				note_arrival(i, &info);
		}
	}
	take_own_signals();
}

static bool is_running(pid_t pid)
{
	char stat[64] = "", *name_end;
	int fd = proc_open(pid, "stat");

	if (fd < 0)
		return false;
	name_end = read(fd, stat, sizeof(stat) - 1) > 0 ? strrchr(stat, ')') : NULL;
	close(fd);
	return name_end && (!strncmp(name_end, ") R", 3) || !strncmp(name_end, ") D", 3));
}

/* How much longer to wait for the sender to signal other processes too. */
static int ms_left(const struct sent_signal *sent)
{
	long long age_ms = now_ms() - sent->first_seen_ms;

	if (age_ms < WAIT_MS)
		return WAIT_MS - (int)age_ms;
	return age_ms < LONGEST_WAIT_MS && is_running((pid_t)sent->info.ssi_pid) ? RECHECK_MS : 0;
}

static void decide(const struct sent_signal *sent)
{
	int signo = (int)sent->info.ssi_signo;

	if (!sent->reached[SELF])
		return;
	if (!sent->reached[sent->side])
		deliver(&sent->info);
	/* CMD may be waiting for us, and we for a pager that Ctrl-Z has stopped. */
	if (suspends(signo) && sent->info.ssi_code == SI_KERNEL)
		job_force_stop();
	forwarder.notify(signo);
}

/* Forwards or drops the signals whose wait is over. Returns poll()'s timeout for the next. */
static int decide_due(void)
{
	struct sent_signal *oldest;

	while (!forwarder.starting && (oldest = TAILQ_FIRST(&forwarder.sent_signals))) {
		int left = ms_left(oldest);

		if (left)
			return left;
		/* On a busy machine, a witness may not have run since the signal came. */
		for (int i = 0; i < NR_WITNESSES; i++)
			witness_ask(&forwarder.witnesses[i]);
		take_reports(witness_await);
		TAILQ_REMOVE(&forwarder.sent_signals, oldest, link);
		decide(oldest);
		free(oldest);
	}
	return -1;
}

static void *forward_signals(void *unused)
{
	for (;;) {
		/* Only this thread changes a witness. */
		struct pollfd inputs[] = {
			{ forwarder.signals_fd, POLLIN, 0 },
			{ forwarder.wake_fd, POLLIN, 0 },
			{ forwarder.witnesses[INSIDE].fd, POLLIN, 0 },
			{ forwarder.witnesses[OUTSIDE].fd, POLLIN, 0 },
		};
		eventfd_t wakes;
		int timeout_ms;

		pthread_mutex_lock(&forwarder.lock);
		eventfd_read(forwarder.wake_fd, &wakes);
		take_reports(witness_read);
		timeout_ms = decide_due();
		job_stop_if_due(forwarder.command);
		pthread_mutex_unlock(&forwarder.lock);
		poll(inputs, ARRAY_SIZE(inputs), timeout_ms);
	}
	return NULL;
}

static void end_witnesses(void)
{
	for (int i = 0; i < NR_WITNESSES; i++)
		witness_end(&forwarder.witnesses[i]);
}

void forward_start(void (*notify)(int signo))
{
	pthread_t thread;
	sigset_t taken;

	sigfillset(&taken);
	pthread_sigmask(SIG_SETMASK, &taken, NULL);
	sigdelset(&taken, FORWARD_WAKE_SIGNAL);
	forwarder.notify = notify;
	forwarder.signals_fd = signalfd(-1, &taken, SFD_NONBLOCK | SFD_CLOEXEC);
	forwarder.wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	if (forwarder.signals_fd < 0 || forwarder.wake_fd < 0)
		die("cannot watch for signals: %m");

	atexit(end_witnesses);
	witness_start_pair(&forwarder.witnesses[INSIDE], &forwarder.witnesses[OUTSIDE]);
	errno = pthread_create(&thread, NULL, forward_signals, NULL);
	if (errno)
		die("cannot start a thread to watch for signals: %m");
	pthread_sigmask(SIG_SETMASK, &taken, NULL);
}

/* What has come so far belongs to the state before the change. */
static void begin_change(void)
{
	pthread_mutex_lock(&forwarder.lock);
	take_own_signals();
}

static void end_change(void)
{
	pthread_mutex_unlock(&forwarder.lock);
	eventfd_write(forwarder.wake_fd, 1);
}

void forward_command_starts(void)
{
	begin_change();
	forwarder.starting = true;
	end_change();
}

void forward_command_runs(pid_t pid)
{
	struct sent_signal *sent;

	pthread_mutex_lock(&forwarder.lock);
	forwarder.starting = false;
	forwarder.command = pid;
	forwarder.latest_command = pid;
	/* CMD can run, and leave our group, before we learn its id. */
	TAILQ_FOREACH(sent, &forwarder.sent_signals, link)
		sent->side = side_of_command();
	for (int signo = 1; signo < NSIG; signo++) {
		if (sigismember(&forwarder.missed, signo) > 0)
			kill(pid, signo);
	}
	sigemptyset(&forwarder.missed);
	end_change();
}

void forward_command_ended(void)
{
	const struct sent_signal *sent;

	begin_change();
	forwarder.command = 0;
	TAILQ_FOREACH(sent, &forwarder.sent_signals, link) {
		if (sent->reached[SELF])
			forwarder.notify((int)sent->info.ssi_signo);
	}
	end_change();
}
