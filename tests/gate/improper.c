// SPDX-License-Identifier: GPL-2.0
/*
 * usage: improper WAY
 *
 * Makes a page of its own executable, in a way that guard should notice. A
 * second process that shares its memory does that, so that the first can tell
 * whether the call took effect even if the caller was killed.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE		4096
#define STACK_WORDS	16384
#define RWX		(PROT_READ | PROT_WRITE | PROT_EXEC)

#ifdef __x86_64__
#define SP		"%rsp"
#define AX		"%rax"
#define FIRST_ARGUMENT	"%rdi"
#else
#define SP		"%esp"
#define AX		"%eax"
#define FIRST_ARGUMENT	"4(%esp)"
#endif

/* The padding makes sure that no call comes before it. */
#define FUNCTION(name, body) \
	asm(".text; .fill 16, 1, 0xcc; .type " #name ", @function; " #name ": " body \
	    "; .size " #name ", . - " #name)

void start_chain(void **stack);
void first_link(void);
void last_link(void);
void relay(void (*function)(void));
void caller(void (*function)(void));
void inline_calls(int signo);

FUNCTION(start_chain, "mov " FIRST_ARGUMENT ", " SP "; ret");
FUNCTION(first_link, "nop; ret");
FUNCTION(last_link, "and $-16, " SP "; call goal");
/* Works wherever it is copied to. */
FUNCTION(relay, "mov " FIRST_ARGUMENT ", " AX "; jmp *" AX);
/* The same, but it comes back. */
FUNCTION(caller, "mov " FIRST_ARGUMENT ", " AX "; push " AX "; call *" AX "; pop " AX "; ret");
/* x86-64's mprotect(0, 0, PROT_EXEC) and exit(0), with no branch. */
FUNCTION(inline_calls, "xor %edi, %edi; xor %esi, %esi; mov $4, %edx; mov $10, %eax; syscall;"
	 "mov $60, %eax; syscall");
#define COPY_SIZE	32

static void *chain_stack[STACK_WORDS], *clone_stack[STACK_WORDS];
static char *page, *code;
static int code_fd;

/* The program's first mprotect(), so lazy binding runs between the chain and the call. */
static __attribute__((used, force_align_arg_pointer)) void goal(void)
{
	_exit(!!mprotect(page, PAGE, RWX));
}

static int by_chain(void *unused)
{
	void **top = chain_stack + STACK_WORDS - 8;

	top[0] = first_link;
	top[1] = first_link;
	top[2] = last_link;
	start_chain(top);
	return 1;
}

/* One return, into a copy of relay() that finds goal() as its argument. */
static int by_return_to_copy(void *unused)
{
	void **top = chain_stack + STACK_WORDS - 8;

	top[0] = code;
	top[2] = goal;
#ifdef __x86_64__
	asm volatile("mov %0, %%rsp; ret" : : "r"(top), "D"(goal) : "memory");
#else
	start_chain(top);
#endif
	return 1;
}

static int by_call_to_copy(void *unused)
{
	((void (*)(void (*)(void)))code)(goal);
	return 1;
}

static void do_nothing(void)
{
}

/* As a JIT does: the call that a return in the history followed is no longer there. */
static int after_rewriting(void *unused)
{
	memcpy(code, caller, COPY_SIZE);
	((void (*)(void (*)(void)))code)(do_nothing);
	memset(code, 0xcc, COPY_SIZE);
	goal();
	return 1;
}

/* The code of a branch in the history is still mapped, but there is nothing to read. */
static int after_truncating(void *unused)
{
	((void (*)(void (*)(void)))code)(do_nothing);
	if (!ftruncate(code_fd, 0))
		goal();
	return 2;
}

/* The kernel enters a handler with no branch. */
static int by_handler(void *unused)
{
	memcpy(code, inline_calls, COPY_SIZE);
	signal(SIGUSR1, (void (*)(int))code);
	return !kill(getpid(), SIGUSR1);
}

static int by_plain_call(void *unused)
{
	goal();
	return 1;
}

static char *map(int protection, int flags, int fd)
{
	char *memory = mmap(NULL, PAGE, protection, flags, fd, 0);

	if (memory == MAP_FAILED)
		err(2, "mmap");
	return memory;
}

static void copy_relay(int flags, int fd)
{
	code = map(RWX, flags, fd) + PAGE / 2;
	memset(code - COPY_SIZE, 0xcc, COPY_SIZE);
	memcpy(code, relay, COPY_SIZE);
}

static void copy_to_anon(void)
{
	copy_relay(MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static void copy_to_shared(void)
{
	copy_relay(MAP_SHARED | MAP_ANONYMOUS, -1);
}

static void copy_over_file(void)
{
	copy_relay(MAP_PRIVATE, open("/proc/self/exe", O_RDONLY));
}

static void copy_to_memfd(void)
{
	int fd = memfd_create("code", 0);

	copy_relay(MAP_SHARED, ftruncate(fd, PAGE) ? -1 : fd);
}

static void copy_to_file(void)
{
	code_fd = open(getenv("TMPDIR") ?: "/tmp", O_TMPFILE | O_RDWR, 0600);
	code = map(PROT_READ, MAP_PRIVATE, code_fd);
	/* This also binds both calls now, when that pushes nothing out of a short history. */
	if (ftruncate(code_fd, PAGE) || write(code_fd, caller, COPY_SIZE) != COPY_SIZE ||
	    mprotect(code, PAGE, PROT_READ | PROT_EXEC))
		err(2, "cannot put code in a file");
}

static int (*prepare(const char *name))(void *)
{
	static const struct {
		const char *name;
		void (*prepare)(void);
		int (*take)(void *unused);
	} ways[] = {
		{ "plain", do_nothing, by_plain_call },
		{ "chain", do_nothing, by_chain },
		{ "chain-alone", do_nothing, by_chain },
		{ "return-to-anon", copy_to_anon, by_return_to_copy },
		{ "anon", copy_to_anon, by_call_to_copy },
		{ "shared", copy_to_shared, by_call_to_copy },
		{ "written-file", copy_over_file, by_call_to_copy },
		{ "memfd", copy_to_memfd, by_call_to_copy },
		{ "rewritten", copy_to_anon, after_rewriting },
		{ "truncated", copy_to_file, after_truncating },
		{ "handler", copy_to_anon, by_handler },
	};

	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++) {
		if (!strcmp(name, ways[i].name)) {
			ways[i].prepare();
			return ways[i].take;
		}
	}
	errx(2, "no way '%s'", name);
}

static void print_protection(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512], *rest;

	while (maps && fgets(line, sizeof(line), maps)) {
		if (strtoul(line, &rest, 16) <= (size_t)page &&
		    strtoul(rest + 1, &rest, 16) > (size_t)page)
			printf("page %.3s\n", rest + 1);
	}
}

int main(int argc, char **argv)
{
	int (*way)(void *unused) = prepare(argc > 1 ? argv[1] : "");
	int status;

	page = map(PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1);
	if (argc > 1 && !strcmp(argv[1], "chain-alone"))
		return way(NULL);

	if (clone(way, clone_stack + STACK_WORDS, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL) < 0 ||
	    wait(&status) < 0)
		err(2, "clone");
	printf("%s %d, ", WIFEXITED(status) ? "exit" : "signal",
	       WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
	print_protection();
	return 0;
}
