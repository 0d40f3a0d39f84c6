// SPDX-License-Identifier: GPL-2.0
/*
 * usage: crowd syscalls|paths|threads|mappings COUNT
 *
 * Gives a tracer COUNT of one thing to keep track of.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../bench.h"

#define RET	0xc3

static void make_syscalls(unsigned int count)
{
	while (count--)
		getppid();
}

/* Each bit of a random number decides a branch, so hardly any history comes twice. */
static void take_paths(unsigned int count)
{
	while (count--) {
		long bits = random();

		__asm__ __volatile__(".rept 31; shr %0; jc .+3; nop; .endr" : "+r"(bits) : : "cc");
		getppid();
	}
}

/* Each is of the file "code" in the current directory, and is called once. */
static void make_mappings(unsigned int count)
{
	int fd = MUST(open("code", O_RDWR | O_CREAT | O_CLOEXEC, 0600));

	MUST(write(fd, (unsigned char []){ RET }, 1));
	while (count--) {
		void *code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

		if (code == MAP_FAILED)
			err(1, "mmap");
		((void (*)(void))code)();
	}
}

static const struct {
	const char *name;
	void (*make)(unsigned int count);
} kinds[] = {
	{ "syscalls", make_syscalls },
	{ "paths", take_paths },
	{ "threads", start_threads },
	{ "mappings", make_mappings },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(kinds[i].name, argv[1])) {
			kinds[i].make(strtoul(argv[2], NULL, 10));
			return 0;
		}
	}
	errx(2, "usage: crowd syscalls|paths|threads|mappings COUNT");
}
