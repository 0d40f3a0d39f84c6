// SPDX-License-Identifier: GPL-2.0
/* Started with SIGTRAP ignored, it finds that so, and waits through ignored signals. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static void check_trap(void)
{
	char status[8192] = "";
	const char *line;

	if (read(open("/proc/self/status", O_RDONLY), status, sizeof(status) - 1) < 0)
		err(1, "/proc/self/status");
	line = strstr(status, "SigIgn:");
	if (!line || !(strtoull(line + strlen("SigIgn:"), NULL, 16) >> (SIGTRAP - 1) & 1))
		errx(1, "/proc says that SIGTRAP is not ignored");
	if (signal(SIGTRAP, SIG_IGN) != SIG_IGN)
		errx(1, "sigaction says that SIGTRAP is not ignored");
#ifdef SYS_signal
	if (syscall(SYS_signal, SIGTRAP, SIG_DFL) != (long)SIG_IGN ||
	    syscall(SYS_signal, SIGTRAP, SIG_DFL) != (long)SIG_DFL)
		errx(1, "signal gives the wrong action");
#endif
}

static void check_waits(void)
{
	const struct timespec timeout = { .tv_nsec = 100000000 };
	struct epoll_event event;
	sigset_t none;

	signal(SIGALRM, SIG_IGN);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 20000 }, { 0, 20000 } }, NULL);
	if (epoll_wait(epoll_create1(0), &event, 1, 100))
		err(1, "epoll_wait");
	sigemptyset(&none);
	if (sigtimedwait(&none, NULL, &timeout) >= 0 || errno != EAGAIN)
		err(1, "sigtimedwait");
}

int main(void)
{
	check_trap();
	check_waits();
	return 0;
}
