/* SPDX-License-Identifier: GPL-2.0 */
/* What the program "answer" writes for each signal, and for each byte of its input. */
#ifndef SIGNALS_ANSWER_H
#define SIGNALS_ANSWER_H

#define ANSWERS_FD	9

/* This signal makes it exec, and then exit with 0. */
#define LAST		(SIGRTMIN + 3)

struct answer {
	int signo;	/* 0 for a byte, and for the first answer */
	int value;	/* the signal's, or the byte, or first of all its process id */
};

#endif
