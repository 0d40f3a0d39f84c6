// SPDX-License-Identifier: GPL-2.0
/* Each allocation and user copy fails in turn. The kernel's own checks find what leaks. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>

#include "tracing.h"

#define DEBUGFS "/sys/kernel/debug/"

/* Fails the @nth chance in @body, and returns whether there were that many. */
static bool with_failure(int nth, void (*body)(void))
{
	int fd = open("/proc/thread-self/fail-nth", O_RDWR | O_CLOEXEC);
	char left[16] = "0";
	bool reached;

	must(fd);
	must(dprintf(fd, "%d", nth));
	body();
	/* The read can be the call that fails. */
	reached = pread(fd, left, sizeof(left), 0) > 0 && left[0] == '0';
	while (write(fd, "0", 1) < 0)
		;
	close(fd);
	return reached;
}

static pid_t sleeper;
static int failures;

static void open_attach_and_close(void)
{
	struct rawpmu_trace_config config = {
		.size = sizeof(config), .ring_size = RAWPMU_MIN_RING_SIZE
	};
	struct rawpmu *pmu = rawpmu_open();
	struct rawpmu_snapshot snapshot;

	if (!pmu || rawpmu_trace(pmu, &config) ||
	    rawpmu_attach(pmu, sleeper, RAWPMU_ATTACH_PROCESS) ||
	    rawpmu_snapshot(pmu, sleeper, &snapshot) || rawpmu_detach(pmu)) {
		require(errno == ENOMEM || errno == EFAULT, "%s", rawpmu_error());
		failures++;
	}
	rawpmu_close(pmu);
}

static void while_setting_up(void)
{
	struct control_registers before;

	read_control_registers(&before);
	sleeper = start_child(sleep_after_hops);
	for (int nth = 1; with_failure(nth, open_attach_and_close); nth++)
		;
	assert_true(failures >= 5);
	expect_control_registers(&before);
	trace_known(&(struct known_trace){}, "small");
}

static void fork_twice(void)
{
	for (int i = 0; i < 2; i++) {
		pid_t child = (pid_t)hop_syscall(SYS_fork, 0, 0, 0);

		if (!child)
			_exit(0);
		if (child > 0)
			waitpid(child, NULL, 0);
	}
}

static void fork_with_each_failure(void)
{
	for (int nth = 1; with_failure(nth, fork_twice); nth++)
		;
}

/* A child is either followed to its end, or its fork record says that it is not. */
static void while_following_children(void)
{
	const struct rawpmu_record *record;
	int followed = 1, ends = 0;
	struct tracer tracer = {};
	pid_t pid;

	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	pid = start_traced_child(&tracer, fork_with_each_failure, 0);
	while ((record = next_record(&tracer))) {
		ends += record->type == RAWPMU_RECORD_END;
		if (record->type == RAWPMU_RECORD_FORK) {
			expect_syscall_hops(record);
			followed += !(record->fork.flags & RAWPMU_FORK_UNTRACED);
		}
	}
	expect_exit(pid, 0);
	assert_true(followed > 10);
	assert_int_equal(ends, followed);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(while_setting_up),
		isolated_test(while_following_children),
	};

	write_text(DEBUGFS "failslab/ignore-gfp-wait", "N");
	write_text(DEBUGFS "failslab/verbose", "0");
	write_text(DEBUGFS "fail_page_alloc/verbose", "0");
	write_text(DEBUGFS "fail_usercopy/verbose", "0");
	return run_cases(cases, argc, argv);
}
