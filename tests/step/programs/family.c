// SPDX-License-Identifier: GPL-2.0
/* A small dynamically linked program whose every run takes the same branches. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void greet(int signo)
{
	getppid();
}

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int main(void)
{
	int numbers[] = { 5, 3, 8, 1 };
	int status;

	qsort(numbers, sizeof(numbers) / sizeof(*numbers), sizeof(*numbers), compare);
	printf("%d is the least\n", numbers[0]);
	signal(SIGUSR1, greet);
	raise(SIGUSR1);

	if (!fork())
		__asm__ __volatile__("call *%0" :: "r"(NULL));
	wait(&status);
	return WTERMSIG(status) != SIGSEGV;
}
