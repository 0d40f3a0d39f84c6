// SPDX-License-Identifier: GPL-2.0
/* rawpmu as a monitor: through its library, and as the command. */
#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>

#include "monitor.h"

static struct rawpmu *pmu;

static void attach_library(struct job *job)
{
	/* As the command sets it up. */
	job->config.size = sizeof(job->config);
	job->config.flags |= RAWPMU_TRACE_MAPS;
	job->config.wakeup_bytes = RAWPMU_DEFAULT_RING_SIZE / 8;
	pmu = open_context();
	MUST_PMU(rawpmu_trace(pmu, &job->config));
	MUST_PMU(rawpmu_attach(pmu, job->pid, RAWPMU_ATTACH_PROCESS));
}

static int follow_library(struct job *job)
{
	const struct rawpmu_record *record;
	int got;

	while ((got = rawpmu_read(pmu, &record, 100))) {
		if (got < 0 && errno != EAGAIN)
			errx(1, "%s", rawpmu_error());
		if (got > 0 && record->type == RAWPMU_RECORD_ENTER)
			deliver(job, record->syscall.nr, rawpmu_branches(record),
				record->nr_branches);
	}
	rawpmu_close(pmu);
	return wait_for(job->pid);
}

const struct monitor rawpmu_monitor = { .attach = attach_library, .follow = follow_library };

static pid_t recorder;

static void note_attached(const struct rawpmu_context_info *info, void *attached)
{
	if (info->pid == (uint32_t)recorder && info->threads)
		*(bool *)attached = true;
}

static void attach_command(struct job *job)
{
	bool attached = false;
	char command[80];

	snprintf(command, sizeof(command), "exec rawpmu record -o \"$SCRATCH/trace\" -p %d",
		 job->pid);
	recorder = start_shell(command);
	while (!attached) {
		if (waitpid(recorder, NULL, WNOHANG))
			errx(1, "failed: %s", command);
		usleep(20000);
		MUST_PMU(rawpmu_list_contexts(note_attached, &attached));
	}
}

static int follow_command(struct job *job)
{
	if (wait_for(recorder))
		errx(1, "rawpmu record failed");
	return wait_for(job->pid);
}

const struct monitor record_monitor = { .attach = attach_command, .follow = follow_command };
