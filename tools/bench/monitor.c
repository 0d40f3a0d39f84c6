// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "monitor.h"

static _Noreturn void work_when_told(const struct job *job, int go)
{
	char byte;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	pin_to_cpu(WORK_CPU);
	if (read(go, &byte, 1) != 1)
		_exit(1);
	if (job->monitor && job->monitor->prepare)
		job->monitor->prepare();
	job->work(job->arg);
	_exit(0);
}

void run_job(struct job *job)
{
	int go[2], status;

	MUST(pipe2(go, O_CLOEXEC));
	job->entries = 0;
	job->pid = MUST(fork());
	if (!job->pid) {
		close(go[1]);
		work_when_told(job, go[0]);
	}
	if (job->monitor)
		job->monitor->attach(job);
	MUST(write(go[1], "", 1));
	close(go[0]);
	close(go[1]);

	status = job->monitor ? job->monitor->follow(job) : wait_for(job->pid);
	if (status)
		errx(1, "the measured process failed, with wait status %#x", status);
}

void deliver(struct job *job, long nr, const struct rawpmu_branch *branches, unsigned int count)
{
	job->entries++;
	if (job->visit)
		job->visit(job->arg, nr, branches, count);
}

struct repeated_call {
	struct call call;
	size_t count;
	struct call_cost cost;
};

static void repeat_call(void *arg)
{
	struct repeated_call *repeated = arg;

	repeated->cost = cost_of_call(repeated->call, repeated->count);
}

struct call_cost cost_in_job(struct job *job, struct call call, size_t count)
{
	struct repeated_call *repeated = allocate_shared(sizeof(*repeated));

	repeated->call = call;
	repeated->count = count;
	job->work = repeat_call;
	job->arg = repeated;
	run_job(job);
	return repeated->cost;
}

int open_msr_device(void)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", WORK_CPU);
	if (access(path, F_OK))
		run_shell("modprobe msr");
	return must_not_fail(open(path, O_RDWR | O_CLOEXEC), path);
}
