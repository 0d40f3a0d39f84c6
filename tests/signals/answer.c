// SPDX-License-Identifier: GPL-2.0
/*
 * answer plain | own-group | terminal
 *
 * The command of system/cli/signals.c. Only on a terminal does it read its
 * input, and let SIGTSTP and SIGTTIN stop it.
 */
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "answer.h"

static void answer(int signo, int value)
{
	if (write(ANSWERS_FD, &(struct answer){ signo, value }, sizeof(struct answer)) < 0)
		err(1, "write");
}

static int take_signals(bool on_terminal)
{
	sigset_t taken;

	sigfillset(&taken);
	if (on_terminal) {
		sigdelset(&taken, SIGTSTP);
		sigdelset(&taken, SIGTTIN);
	}
	sigdelset(&taken, SIGTRAP);
	sigprocmask(SIG_SETMASK, &taken, NULL);
	return signalfd(-1, &taken, 0);
}

static _Noreturn void serve(const char *self, bool on_terminal)
{
	struct pollfd inputs[] = {
		{ take_signals(on_terminal), POLLIN },
		{ on_terminal ? STDIN_FILENO : -1, POLLIN },
	};
	struct signalfd_siginfo info;
	char byte;

	answer(0, getpid());
	for (;;) {
		if (poll(inputs, 2, -1) < 0)
			continue;
		if (!inputs[0].revents) {
			if (read(STDIN_FILENO, &byte, 1) != 1)
				err(1, "the terminal");
			answer(0, byte);
		} else if (read(inputs[0].fd, &info, sizeof(info)) < 0) {
			err(1, "signalfd");
		} else if ((int)info.ssi_signo != LAST) {
			answer((int)info.ssi_signo, info.ssi_int);
		} else {
			/* Under guard, this needs a monitor that is still there. */
			execl(self, self, NULL);
			err(1, "exec");
		}
	}
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 0;
	if (!strcmp(argv[1], "own-group"))
		setpgid(0, 0);
	serve(argv[0], !strcmp(argv[1], "terminal"));
}
