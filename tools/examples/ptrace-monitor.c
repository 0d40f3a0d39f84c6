// SPDX-License-Identifier: GPL-2.0
/*
 * A monitor that already stops its target with ptrace gets the branches with
 * one call at each stop. It has no ring, so there is nothing to read and the
 * target never waits for room. For brevity it watches the first thread only.
 */
#include <err.h>
#include <rawpmu.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#define SYSCALL_STOP	(SIGTRAP | 0x80)

static int be_ptraced(void *unused)
{
	return (int)ptrace(PTRACE_TRACEME, 0, 0, 0);
}

static void on_syscall_stop(struct rawpmu *pmu, pid_t child)
{
	struct __ptrace_syscall_info info;
	struct rawpmu_snapshot snapshot;

	if (ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof(info), &info) < 0 ||
	    info.op != PTRACE_SYSCALL_INFO_ENTRY)
		return;
	if (rawpmu_snapshot(pmu, child, &snapshot))
		errx(125, "%s", rawpmu_error());
	if (snapshot.record.nr_branches)
		printf("thread %d: syscall %d after %#llx -> %#llx\n", child, (int)info.entry.nr,
		       snapshot.branches[0].from, snapshot.branches[0].to);
}

int main(int argc, char **argv)
{
	struct rawpmu_trace_config config = {
		.size = sizeof(config),
		.flags = RAWPMU_TRACE_NO_RING,
	};
	struct rawpmu *pmu = rawpmu_open();
	long signo = 0;
	pid_t child;
	int status;

	if (!pmu || rawpmu_trace(pmu, &config))
		errx(125, "%s", rawpmu_error());
	child = rawpmu_spawn(pmu, argv + 1, be_ptraced, NULL);
	if (child < 0)
		errx(125, "%s", rawpmu_error());

	/* The first stop is at the exec. */
	if (waitpid(child, &status, 0) < 0 ||
	    ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC))
		err(125, "ptrace");

	while (WIFSTOPPED(status)) {
		ptrace(PTRACE_SYSCALL, child, 0, signo);
		if (waitpid(child, &status, 0) < 0)
			err(125, "waitpid");
		signo = 0;
		if (WIFSTOPPED(status) && WSTOPSIG(status) == SYSCALL_STOP)
			on_syscall_stop(pmu, child);
		else if (WIFSTOPPED(status) && status >> 16 != PTRACE_EVENT_EXEC)
			signo = WSTOPSIG(status);
	}

	rawpmu_close(pmu);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
