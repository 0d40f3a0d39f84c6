// SPDX-License-Identifier: GPL-2.0
/*
 * Runs alpha.so and then beta.so at one address, and unmaps that, all within
 * one history. It calls getppid after each of the last two steps.
 */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "raw-syscall.h"

#define ADDRESS	0x10000000L
#define SIZE	0x4000

void start(void);

/* Each file has "enter" as its entry point. */
static void run(const char *path)
{
	long fd = raw_syscall(SYS_open, (long)path, O_RDONLY, 0, 0, 0);
	char *base = (char *)raw_syscall(SYS_mmap, ADDRESS, SIZE, PROT_READ | PROT_EXEC,
					 MAP_PRIVATE | MAP_FIXED, fd);

	((void (*)(int))(base + ((Elf64_Ehdr *)base)->e_entry))(0);
}

void start(void)
{
	run("alpha.so");
	run("beta.so");
	mark();
	((void (*)(int))(ADDRESS + ((Elf64_Ehdr *)ADDRESS)->e_entry))(0);
	raw_syscall(SYS_munmap, ADDRESS, SIZE, 0, 0, 0);
	mark();
	raw_syscall(SYS_exit, 0, 0, 0, 0, 0);
}
