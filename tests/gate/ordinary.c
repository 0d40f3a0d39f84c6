// SPDX-License-Identifier: GPL-2.0
/*
 * What proper programs do that looks improper. A sensitive call follows each at
 * once, while it is still in the history. Prints how many were made.
 */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define PAGE	4096
#define THREADS	4

#define check(condition) ((condition) ? (void)0 : err(1, "%s", #condition))

void sensitive(void);
void exceptions(void);

static atomic_int calls;
static void *page;

void sensitive(void)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): the signals come only from raise(). */
	check(!mprotect(page, PAGE, PROT_READ | PROT_EXEC));
	calls++;
}

static void on_signal(int signo)
{
	sensitive();
}

static void on_signal_with_info(int signo, siginfo_t *info, void *context)
{
	sensitive();
}

/* i386 has a restorer for each kind of handler. */
static void signals(void)
{
	const struct sigaction with_info = {
		.sa_sigaction = on_signal_with_info, .sa_flags = SA_SIGINFO
	};

	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	sensitive();
	sigaction(SIGUSR2, &with_info, NULL);
	raise(SIGUSR2);
	sensitive();
}

static sigjmp_buf resume;

static void leave_handler(int signo)
{
	siglongjmp(resume, 1);
}

static void long_jumps(void)
{
	static jmp_buf back;

	if (!setjmp(back))
		longjmp(back, 1);
	sensitive();
	signal(SIGUSR1, leave_handler);
	if (!sigsetjmp(resume, 1))
		raise(SIGUSR1);
	sensitive();
}

static ucontext_t outer, inner;

static void coroutine(void)
{
	sensitive();
	swapcontext(&inner, &outer);
	sensitive();
}

static void contexts(void)
{
	static char stack[1 << 16];

	for (int by_set = 0; by_set < 2; by_set++) {
		static volatile int entered;

		getcontext(&inner);
		inner.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
		inner.uc_link = &outer;
		makecontext(&inner, coroutine, 0);
		entered = 0;
		getcontext(&outer);
		if (!entered++)
			by_set ? setcontext(&inner) : swapcontext(&outer, &inner);
		swapcontext(&outer, &inner);
		sensitive();
	}
}

static void *in_thread(void *unused)
{
	sensitive();
	return NULL;
}

static void threads(void)
{
	pthread_t ids[THREADS];

	for (int i = 0; i < THREADS; i++)
		check(!pthread_create(&ids[i], NULL, in_thread, NULL));
	for (int i = 0; i < THREADS; i++)
		pthread_join(ids[i], NULL);
	sensitive();
}

static void wait_for_success(void)
{
	int status;

	check(wait(&status) > 0 && !status);
	sensitive();
}

static void children(void)
{
	static char *const argv[] = { "/bin/true", NULL };

	if (!vfork()) {		/* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
		execv(argv[0], argv);
		_exit(1);
	}
	wait_for_success();
	check(!posix_spawn(NULL, argv[0], NULL, NULL, argv, environ));
	wait_for_success();
}

static void vdso(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	sensitive();
}

/* The history then holds branches of code that is gone. */
static void unloading(void)
{
#ifndef STATIC
	void *library = dlopen("libresolv.so.2", RTLD_LAZY);

	check(library && !dlclose(library));
#endif
	sensitive();
}

int main(void)
{
	/* Called through memory, which makes retpolines. The first call is bound lazily. */
	static void (*volatile const parts[])(void) = {
		sensitive, signals, long_jumps, contexts, exceptions, threads, children, vdso,
		unloading,
	};

	page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
		parts[i]();
	printf("%d\n", calls);
	return 0;
}
