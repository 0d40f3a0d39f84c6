// SPDX-License-Identifier: GPL-2.0
/* Waits for CMD, for all of some processes or threads, or for a signal. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "child/child.h"
#include "clocks.h"
#include "common/message.h"
#include "proc-task.h"
#include "stat/wait.h"

/* A thread has no pidfd before Linux 6.9, so we look at it this often. */
#define THREAD_POLL_NS	(50 * NS_PER_MS)

static void await_process(struct stat_wait *wait, pid_t pid)
{
	int fd = (int)syscall(SYS_pidfd_open, pid, 0);

	if (fd >= 0)
		wait->pidfds[wait->nr_pidfds++] = fd;
	else if (errno != ESRCH)
		die("cannot wait for process %d: %m", pid);
}

void wait_begin(struct stat_wait *wait, const struct stat_request *request, pid_t child)
{
	struct task_status status;

	*wait = (struct stat_wait){
		.request = request,
		.pidfds = allocated(calloc(request->pids.count + 1, sizeof(int))),
		.nr_threads = child ? 0 : request->tids.count,
		.endless = !child && !request->pids.count && !request->tids.count,
	};
	if (child)
		await_process(wait, child);
	/* -p may name a process by any of its threads. */
	for (size_t i = 0; !child && i < request->pids.count; i++) {
		if (task_read_status(request->pids.ids[i], &status))
			await_process(wait, status.pid);
	}
}

static bool all_have_ended(struct stat_wait *wait)
{
	struct task_status status;

	while (wait->nr_threads &&
	       (!task_read_status(wait->request->tids.ids[wait->nr_threads - 1], &status) ||
		status.dead))
		wait->nr_threads--;
	return !wait->endless && !wait->nr_pidfds && !wait->nr_threads;
}

static void poll_once(struct stat_wait *wait, long long deadline_ns, const sigset_t *mask)
{
	struct pollfd end = {
		.fd = wait->nr_pidfds ? wait->pidfds[wait->nr_pidfds - 1] : -1,
		.events = POLLIN,
	};
	long long now = now_ns(), left = MAX(deadline_ns - now, 0);
	struct timespec timeout;

	left = wait->nr_threads ? MIN(left, THREAD_POLL_NS) : left;
	timeout = (struct timespec){ left / NS_PER_SECOND, left % NS_PER_SECOND };
	if (ppoll(&end, 1, deadline_ns == FOR_EVER && !wait->nr_threads ? NULL : &timeout, mask) < 0 &&
	    errno != EINTR)
		die("cannot wait: %m");
	if (end.revents)
		close(wait->pidfds[--wait->nr_pidfds]);
}

bool wait_until(struct stat_wait *wait, long long deadline_ns)
{
	bool over, polled = false;
	sigset_t all, given;

	/* Blocked outside ppoll(), so that none slips in just before it. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &given);
	for (;; polled = true) {
		/* With CMD, the signal is forwarded, and the run lasts until CMD ends. */
		wait->interrupted |= !!take_stop_signal();
		over = (wait->interrupted && !wait->request->argv[0]) || all_have_ended(wait);
		if (over || (polled && now_ns() >= deadline_ns))
			break;
		poll_once(wait, deadline_ns, &given);
	}
	sigprocmask(SIG_SETMASK, &given, NULL);
	return over;
}

void wait_end(struct stat_wait *wait)
{
	while (wait->nr_pidfds)
		close(wait->pidfds[--wait->nr_pidfds]);
	free(wait->pidfds);
}
