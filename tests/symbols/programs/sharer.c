// SPDX-License-Identifier: GPL-2.0
/*
 * Code that changes under a thread. The files "1" and "2" take turns at one
 * address, and each returns its own number. A mark is a getppid with that number
 * as its argument, straight after the return.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "raw-syscall.h"

#define ADDRESS		((char *)0x10001000)
#define PAGE		4096L
#define NR_THREADS	4

static int files[3], to_child[2], to_parent[2];
static long rounds;
static atomic_bool done;

static int make_file(char number)
{
	/* mov $number, %eax; ret */
	const char code[] = { '\xb8', number, 0, 0, 0, '\xc3' };
	const char name[] = { (char)('0' + number), '\0' };
	int fd = open(name, O_RDWR | O_CREAT | O_EXCL, 0700);

	if (fd < 0)
		fd = open(name, O_RDONLY);
	else if (write(fd, code, sizeof(code)) != sizeof(code))
		fd = -1;
	if (fd < 0)
		err(1, "%s", name);
	return fd;
}

static void map(long number)
{
	if (mmap(ADDRESS, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, files[number], 0) !=
	    ADDRESS)
		err(1, "mmap");
}

static void run(void)
{
	raw_syscall(SYS_getppid, ((int (*)(void))ADDRESS)(), 0, 0, 0, 0);
}

static void await(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		errx(1, "nothing to read");
}

static void wake(int fd)
{
	if (write(fd, "\n", 1) != 1)
		err(1, "write");
}

static void reap(pid_t child)
{
	int status;

	if (child < 0 || waitpid(child, &status, 0) != child || status)
		errx(1, "the child failed");
}

static pid_t start_sharer(int (*body)(void *), int flags)
{
	static char stack[1 << 16] __attribute__((aligned(16)));

	return clone(body, stack + sizeof(stack), CLONE_VM | SIGCHLD | flags, NULL);
}

static int replace(void *unused)
{
	map(2);
	return 0;
}

static int take_turn(void *unused)
{
	await(to_child[0]);
	run();
	map(1);
	wake(to_parent[1]);
	return 0;
}

/* Its marks are 1 2 2 2 1. */
static void share(void)
{
	pid_t child;

	run();
	reap(start_sharer(replace, 0));
	run();
	map(1);
	reap(start_sharer(replace, CLONE_VFORK));
	run();
	map(1);
	child = start_sharer(take_turn, 0);
	map(2);
	wake(to_child[1]);
	await(to_parent[0]);
	run();
	reap(child);
}

static int replace_later(void *unused)
{
	await(to_child[0]);
	return replace(NULL);
}

/* The child is there before a tracer attaches to its parent. The marks are 1 2. */
static void share_early(void)
{
	pid_t child = start_sharer(replace_later, 0);

	wake(STDOUT_FILENO);
	await(STDIN_FILENO);
	run();
	wake(to_child[1]);
	reap(child);
	run();
}

static void *flip(void *first)
{
	for (long i = (long)first; !done; i++)
		map(1 + i % 2);
	return NULL;
}

static void run_in_child(void)
{
	pid_t child = fork();

	if (!child) {
		run();
		_exit(0);
	}
	reap(child);
}

static void race(long nr_flippers, void (*action)(void))
{
	pthread_t threads[NR_THREADS];

	for (long i = 0; i < nr_flippers; i++)
		pthread_create(&threads[i], NULL, flip, (void *)i);
	for (long i = 0; i < rounds; i++)
		action();
	done = 1;
	for (long i = 0; i < nr_flippers; i++)
		pthread_join(threads[i], NULL);
	run();
	run();
}

/* No address is used twice, so no later mapping can stand in for an unmapping. */
static void *map_and_unmap(void *base)
{
	for (long i = 0; i < rounds; i++)
		munmap(mmap((char *)base + 2 * i * PAGE, PAGE, PROT_READ | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0), PAGE);
	return NULL;
}

static void churn(void)
{
	pthread_t threads[NR_THREADS];

	for (long i = 0; i < NR_THREADS; i++)
		pthread_create(&threads[i], NULL, map_and_unmap, (void *)((i + 1) << 40));
	for (long i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void probed(void)
{
}

/* For a uprobe on probed(). It then waits, with that still in its history. */
static void call_probed(void)
{
	char byte;

	probed();
	mark();
	raw_syscall(SYS_read, STDIN_FILENO, (long)&byte, 1, 0, 0);
}

/* A jz that is taken, alone in its page. */
void patched(void);
__asm__(".pushsection .text.patched, \"ax\"\n"
	".balign 4096\n"
	".type patched, @function\n"
	"patched: xor %eax, %eax; jz 1f; nop; 1: ret\n"
	".size patched, . - patched\n"
	".balign 4096\n"
	".popsection");

/* Its three marks follow the jz, a jmp in its place, and that again in writable code. */
static void rewrite(void)
{
	char *code = (char *)patched;

	patched();
	mark();
	mprotect(code, PAGE, PROT_READ | PROT_WRITE);
	code[2] = '\xeb';
	mprotect(code, PAGE, PROT_READ | PROT_EXEC);
	patched();
	mark();
	mprotect(code, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
	patched();
	mark();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	if (pipe(to_child) || pipe(to_parent))
		err(1, "pipe");
	files[1] = make_file(1);
	files[2] = make_file(2);
	map(1);

	if (!strcmp(mode, "share"))
		share();
	else if (!strcmp(mode, "share-early"))
		share_early();
	else if (!strcmp(mode, "race"))
		race(1, run);
	else if (!strcmp(mode, "race-two"))
		race(2, run);
	else if (!strcmp(mode, "race-fork"))
		race(1, run_in_child);
	else if (!strcmp(mode, "churn"))
		churn();
	else if (!strcmp(mode, "rewrite"))
		rewrite();
	else if (!strcmp(mode, "probed"))
		call_probed();
	else
		errx(2, "unknown mode '%s'", mode);
	return 0;
}
