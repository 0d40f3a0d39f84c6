// SPDX-License-Identifier: GPL-2.0
/*
 * Known numbers of calls: a child calls leaf() 7 times, and then its parent 20
 * times. Every syscall is made in the C library, so no sample is in this file.
 */
#include <sys/wait.h>
#include <unistd.h>

static void leaf(void)
{
	getppid();
}

static void middle(int rounds)
{
	for (int i = 0; i < rounds; i++)
		leaf();
}

int main(void)
{
	if (!fork()) {
		middle(7);
		_exit(0);
	}
	wait(NULL);
	middle(20);
	_exit(0);
}
