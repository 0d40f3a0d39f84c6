// SPDX-License-Identifier: GPL-2.0
/*
 * usage: sensitive write|mprotect|mmap|mmap-file|execve MAPPINGS COUNT
 *
 * Maps its own code MAPPINGS times, and then makes COUNT calls that guard can check.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../bench.h"

#define CODE		(PROT_READ | PROT_EXEC)
#define PAGE		4096

static int program, null;
static void *page;

static void *map(void *address, int protection, int flags, int fd)
{
	void *mapped = mmap(address, PAGE, protection, MAP_PRIVATE | flags, fd, 0);

	if (mapped == MAP_FAILED)
		err(1, "mmap");
	return mapped;
}

static void call_write(void)
{
	MUST(write(null, "", 1));
}

static void call_mprotect(void)
{
	MUST(mprotect(page, PAGE, CODE));
}

static void call_mmap(void)
{
	map(page, CODE, MAP_FIXED | MAP_ANONYMOUS, -1);
}

static void call_mmap_file(void)
{
	map(page, CODE, MAP_FIXED, program);
}

/* A search of PATH is mostly such calls. Its branches fill a history, as a real one's do. */
static void call_execve(void)
{
	for (int i = 0; i < RAWPMU_MAX_DEPTH; i++)
		random();
	execv("absent", (char *[]){ "absent", NULL });
}

static const struct {
	const char *name;
	void (*call)(void);
} kinds[] = {
	{ "write", call_write },
	{ "mprotect", call_mprotect },
	{ "mmap", call_mmap },
	{ "mmap-file", call_mmap_file },
	{ "execve", call_execve },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 4 && i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(kinds[i].name, argv[1]) != 0)
			continue;
		program = MUST(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
		null = MUST(open("/dev/null", O_WRONLY | O_CLOEXEC));
		page = map(NULL, PROT_READ, MAP_ANONYMOUS, -1);
		for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
			map(NULL, CODE, 0, program);
		for (long left = strtol(argv[3], NULL, 10); left > 0; left--)
			kinds[i].call();
		return 0;
	}
	errx(2, "usage: sensitive write|mprotect|mmap|mmap-file|execve MAPPINGS COUNT");
}
