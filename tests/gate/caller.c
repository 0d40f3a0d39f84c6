// SPDX-License-Identifier: GPL-2.0
/*
 * usage: caller [STEP...] x86_64|i386|x32 NR [ARGUMENT...]
 *
 * Takes the steps, makes one raw syscall and exits with its errno, or with
 * STEP_FAILED. An argument is a number or else a string.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STEP_FAILED	200
#define X32_BIT		0x40000000
#define I386_SECCOMP	354

#define check(condition) ((condition) ? (void)0 : err(STEP_FAILED, "%s", #condition))

/* Each comes right after a jump of 2 bytes over 1, which the monitor can check. */
static long call(const char *abi, long nr, const long args[3])
{
	if (!strcmp(abi, "i386")) {
		asm volatile("jmp 1f; int3; 1: int $0x80"
			     : "+a"(nr) : "b"(args[0]), "c"(args[1]), "d"(args[2]) : "memory");
		return (int)nr;
	}
	if (!strcmp(abi, "x32"))
		nr |= X32_BIT;
	asm volatile("jmp 1f; int3; 1: syscall"
		     : "+a"(nr) : "D"(args[0]), "S"(args[1]), "d"(args[2]) : "rcx", "r11", "memory");
	return nr;
}

static void outlive(pid_t parent)
{
	while (getppid() == parent)
		usleep(10000);
}

static void kill_monitor(void)
{
	pid_t monitor = getppid();

	check(!kill(monitor, SIGKILL));
	outlive(monitor);
}

static void become_orphan(void)
{
	pid_t parent = getpid();

	if (fork())
		_exit(0);
	outlive(parent);
}

static struct sock_filter allow_all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
static struct sock_fprog permissive = { 1, &allow_all };

static void get_no_listener(void)
{
	const long args[] = {
		SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, (long)&permissive
	};

	check(call("x86_64", SYS_seccomp, args) == -EBUSY);
	check(call("x32", SYS_seccomp, args) == -EBUSY);
	check(call("i386", I386_SECCOMP, args) == -EBUSY);
}

static void add_filter(void)
{
	check(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &permissive));
}

/* Exits with one bit for each way that is open. */
static void reach_for_monitor(void)
{
	int pidfd = (int)syscall(SYS_pidfd_open, getppid(), 0);
	char memory[64];

	check(pidfd >= 0);
	snprintf(memory, sizeof(memory), "/proc/%d/mem", getppid());
	_exit((open(memory, O_RDWR) >= 0) | (syscall(SYS_pidfd_getfd, pidfd, 0, 0) >= 0) << 1 |
	      !ptrace(PTRACE_SEIZE, getppid(), 0, 0) << 2);
}

static void inherit_nothing(void)
{
	for (int fd = STDERR_FILENO + 1; fd < 64; fd++)
		check(fcntl(fd, F_GETFD) < 0);
}

static void take_recorder(void)
{
	struct perf_event_attr branches = {
		.size = sizeof(branches),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = 1 << 30,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_ANY,
	};

	check(syscall(SYS_perf_event_open, &branches, 0, -1, -1, 0) >= 0);
}

static void on_signal(int signo)
{
}

static void handle_signal(void)
{
	check(!sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL));
}

static void hide_memory(void)
{
	check(!prctl(PR_SET_DUMPABLE, 0));
}

static char **words;
static void *go_on(void *unused);

/* The process then ends only by that thread's exit(), or by a signal. */
static void change_thread(void)
{
	pthread_t thread;

	check(!pthread_create(&thread, NULL, go_on, NULL));
	for (;;)
		pause();
}

static bool take_step(const char *name)
{
	static const struct {
		const char *name;
		void (*take)(void);
	} steps[] = {
		{ "add-filter", add_filter },
		{ "become-orphan", become_orphan },
		{ "change-thread", change_thread },
		{ "get-no-listener", get_no_listener },
		{ "handle-signal", handle_signal },
		{ "hide-memory", hide_memory },
		{ "inherit-nothing", inherit_nothing },
		{ "kill-monitor", kill_monitor },
		{ "reach-for-monitor", reach_for_monitor },
		{ "take-recorder", take_recorder },
	};

	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
		if (!strcmp(name, steps[i].name)) {
			steps[i].take();
			return true;
		}
	}
	return false;
}

static void *go_on(void *unused)
{
	static char strings[3][256];
	long args[3] = {}, result;

	do {
		words++;
	} while (*words && take_step(*words));
	check(words[0] && words[1]);

	for (int i = 0; i < 3 && words[2 + i]; i++) {
		char *end;

		args[i] = strtol(words[2 + i], &end, 0);
		snprintf(strings[i], sizeof(strings[i]), "%s", words[2 + i]);
		if (*end)
			args[i] = (long)strings[i];
	}
	result = call(words[0], strtol(words[1], NULL, 0), args);
	exit(result < 0 ? (int)-result : 0);
}

int main(int argc, char **argv)
{
	words = argv;
	go_on(NULL);
}
