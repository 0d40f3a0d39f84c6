// SPDX-License-Identifier: GPL-2.0
/* Runs one check in a child process, and collects its outcome. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child/child.h"
#include "common/progress.h"
#include "rawpmu-words.h"
#include "selftest/check.h"

/* Shared with the check's process. */
static struct outcome *outcome;

static bool judges_ranges;

static __printf(1, 0) void append_detail(const char *format, va_list args)
{
	size_t used = strlen(outcome->detail);

	if (used && used + 2 < sizeof(outcome->detail))
		used += sprintf(outcome->detail + used, "; ");
	vsnprintf(outcome->detail + used, sizeof(outcome->detail) - used, format, args);
}

void add_detail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append_detail(format, args);
	va_end(args);
}

void conclude(enum check_status status, const char *format, ...)
{
	va_list args;

	if (outcome->status != FAILED)
		outcome->status = status;
	va_start(args, format);
	append_detail(format, args);
	va_end(args);
	_exit(0);
}

void must(int result)
{
	if (result < 0)
		conclude(FAILED, "%s", rawpmu_error());
}

/* No check starts without the capabilities that it needs, so EPERM means lockdown. */
void must_unless_locked_down(int result)
{
	if (result < 0 && errno == EPERM)
		conclude(NOT_VERIFIED, "%s", rawpmu_error());
	must(result);
}

struct rawpmu *open_context(void)
{
	struct rawpmu *pmu = rawpmu_open();

	if (!pmu)
		conclude(FAILED, "%s", rawpmu_error());
	return pmu;
}

void expect_between(const char *what, int64_t value, int64_t low, int64_t high)
{
	if (!judges_ranges || (value >= low && value <= high)) {
		add_detail("%s %" PRId64, what, value);
		return;
	}
	outcome->status = FAILED;
	if (high == INT64_MAX)
		add_detail("%s %" PRId64 ", NOT %" PRId64 " or more", what, value, low);
	else
		add_detail("%s %" PRId64 ", NOT %" PRId64 " to %" PRId64, what, value, low, high);
}

void expect_about(const char *what, int64_t value, int64_t expected, unsigned int percent)
{
	int64_t slack = expected * percent / 100;

	expect_between(what, value, expected - slack, expected + slack);
}

void end_with_parent(pid_t parent)
{
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(1);
}

static _Noreturn void run_in_child(const struct check *check, const struct check_env *env,
			       pid_t parent)
{
	struct cpu_mask home = only_cpu(env->core->first_cpu);
	sigset_t all;

	/* The terminal's signals are for the parent. Here they would fail a sleep. */
	sigfillset(&all);
	sigdelset(&all, SIGTRAP);
	sigprocmask(SIG_SETMASK, &all, NULL);
	/* It shares the parent's claim, which must not outlast the parent. */
	end_with_parent(parent);
	/* No core file if it crashes. */
	prctl(PR_SET_DUMPABLE, 0);
	run_on(&home);
	/* QEMU's Power counts only some instructions, and in every mode. */
	judges_ranges = !env->emulated ||
			!(check->needs & (env->core->info.vendor == RAWPMU_VENDOR_IBM ?
					  NEEDS_SILICON | NEEDS_COUNTERS : NEEDS_SILICON));
	check->run(env);
	if (!judges_ranges)
		conclude(NOT_VERIFIED, "an emulator invents these");
	_exit(0);
}

/* Returns 1 once it has ended, 0 at the deadline, and -1 at a signal. */
static int await(pid_t pid, double deadline)
{
	struct pollfd end = { .fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN };
	double left = deadline - progress_seconds();
	int ready;

	if (end.fd < 0)
		die("cannot wait for a check: %m");
	ready = poll(&end, 1, left > 0 ? (int)(left * 1000) + 1 : 0);
	close(end.fd);
	return ready;
}

static void supervise(pid_t pid, double deadline)
{
	int status, ready = await(pid, deadline);

	if (ready <= 0)
		kill(pid, SIGKILL);
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		die("cannot wait for a check: %m");
	if (!status)
		return;

	if (outcome->status != FAILED)
		outcome->status = ready > 0 ? FAILED : NOT_RUN;
	if (ready <= 0)
		add_detail("stopped by %s", ready ? "a signal" : "the time limit");
	else if (WIFSIGNALED(status))
		add_detail("crashed with %s", rawpmu_signal_name(WTERMSIG(status)));
	else
		add_detail("ended with status %d", WEXITSTATUS(status));
}

struct outcome run_check(const struct check *check, const struct check_env *env,
			 double deadline)
{
	pid_t pid, parent = getpid();
	struct outcome result;

	if (check->needs & NEEDS_X86 && !IS_X86)
		return (struct outcome){ NOT_APPLICABLE, "x86 only" };
	if (check->needs & NEEDS_COUNTERS && !env->core->info.general)
		return (struct outcome){ NOT_APPLICABLE, "no counters" };
	if (check->needs & NEEDS_RECORDER && env->caps->recorder == RAWPMU_RECORDER_NONE)
		return (struct outcome){ NOT_APPLICABLE, "no recorder" };

	outcome = mmap(NULL, sizeof(*outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	pid = outcome == MAP_FAILED ? -1 : fork();
	if (pid < 0)
		die("cannot start a check: %m");
	if (!pid)
		run_in_child(check, env, parent);
	supervise(pid, deadline);
	result = *outcome;
	munmap(outcome, sizeof(*outcome));
	return result;
}
