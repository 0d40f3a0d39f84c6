// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <limits.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "harness.h"

#define EXIT_SKIPPED 77

static void enter_case(void)
{
	static const int caught_by_cmocka[] = { SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGSYS };

	setpgid(0, 0);
	/* Otherwise a failed assertion would go on to the next case in this process. */
	setenv("CMOCKA_TEST_ABORT", "1", 1);
	for (size_t i = 0; i < ARRAY_SIZE(caught_by_cmocka); i++)
		signal(caught_by_cmocka[i], SIG_DFL);
	alarm(PATIENCE_SECONDS);
}

void run_isolated(void **state)
{
	void (*body)(void) = (void (*)(void))*state;
	time_t start = time(NULL);
	int status;
	pid_t pid;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	fflush(NULL);
	pid = fork();
	assert_true(pid >= 0);
	if (!pid) {
		enter_case();
		body();
		fflush(NULL);
		_exit(0);
	}
	assert_int_equal(waitpid(pid, &status, 0), pid);
	kill(-pid, SIGKILL);
	while (waitpid(-pid, NULL, __WALL) > 0)
		;
	if (time(NULL) - start > 4)
		print_message("took %ld s\n", time(NULL) - start);

	if (WIFSIGNALED(status))
		fail_msg("%s", WTERMSIG(status) == SIGALRM ? "hung" : strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) == EXIT_SKIPPED)
		_skip(__FILE__, __LINE__);
	assert_int_equal(WEXITSTATUS(status), 0);
}

void choose_cases(int argc, char **argv)
{
	cmocka_set_test_filter(argc > 1 ? argv[1] : getenv("CASES"));
}

void skip_because(const char *reason)
{
	print_message("SKIP: %s\n", reason);
	_exit(EXIT_SKIPPED);
}

void fail_at(const char *file, int line, const char *format, ...)
{
	va_list ap;

	fprintf(stderr, "%s:%d: ", file, line);
	va_start(ap, format);
	vfprintf(stderr, format, ap);
	va_end(ap);
	fputc('\n', stderr);
	_exit(1);
}

char *built(const char *format, ...)
{
	static char path[PATH_MAX];
	char *end = NULL;
	va_list ap;

	require(realpath("/proc/self/exe", path), "cannot find this program");
	for (char *at = path; (at = strstr(at, "/tests/")); at++)
		end = at + 1;
	require(end, "%s is not in the build directory", path);
	va_start(ap, format);
	vsnprintf(end, path + sizeof(path) - end, format, ap);
	va_end(ap);
	return path;
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	require(memory != MAP_FAILED, "mmap: %s", strerror(errno));
	return memory;
}

pid_t start_child(void (*body)(void))
{
	pid_t pid = fork();

	must(pid);
	if (!pid) {
		body();
		_exit(0);
	}
	return pid;
}

static void expect_status(pid_t pid, int expected)
{
	int status;

	must(waitpid(pid, &status, 0));
	require((status & ~WCOREFLAG) == expected, "process %d has wait status %#x, expected %#x",
		pid, status, expected);
}

void expect_exit(pid_t pid, int code)
{
	expect_status(pid, W_EXITCODE(code, 0));
}

void expect_killed(pid_t pid, int signo)
{
	expect_status(pid, W_EXITCODE(0, signo));
}

static void read_task_file(pid_t tid, const char *name, char *line, int size)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);
	file = fopen(path, "re");
	require(file && fgets(line, size, file), "%s: %s", path, strerror(errno));
	fclose(file);
}

char task_state(pid_t tid)
{
	char line[128];

	read_task_file(tid, "stat", line, sizeof(line));
	return line[strcspn(line, ")") + 2];
}

bool is_asleep(pid_t tid)
{
	return strchr("SDI", task_state(tid));
}

bool is_in_syscall(pid_t tid, long nr)
{
	char line[32], *end;

	read_task_file(tid, "syscall", line, sizeof(line));
	return strtol(line, &end, 10) == nr && end != line;
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set));
}

static void set_caps(uint64_t effective, const uint64_t *permitted)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct data[2];

	must(syscall(SYS_capget, &header, data));
	for (int i = 0; i < 2; i++) {
		data[i].effective = effective >> 32 * i;
		if (permitted)
			data[i].permitted = *permitted >> 32 * i;
	}
	must(syscall(SYS_capset, &header, data));
}

void set_effective_caps(uint64_t caps)
{
	set_caps(caps, NULL);
}

void become_user(uint64_t caps)
{
	must(prctl(PR_SET_KEEPCAPS, 1));
	must(setgroups(0, NULL));
	must(setresgid(TEST_UID, TEST_UID, TEST_UID));
	must(setresuid(TEST_UID, TEST_UID, TEST_UID));
	set_caps(caps, &caps);
	/* As after the user's own exec. */
	must(prctl(PR_SET_DUMPABLE, 1));
}
