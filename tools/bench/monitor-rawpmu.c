// SPDX-License-Identifier: GPL-2.0
/* rawpmu as a monitor, through its library. */
#include <errno.h>

#include "monitor.h"

static struct rawpmu *pmu;

static void attach(struct job *job)
{
	/* As the command sets it up. */
	job->config.size = sizeof(job->config);
	job->config.flags |= RAWPMU_TRACE_MAPS;
	job->config.wakeup_bytes = RAWPMU_DEFAULT_RING_SIZE / 8;
	pmu = open_context();
	MUST_PMU(rawpmu_trace(pmu, &job->config));
	MUST_PMU(rawpmu_attach(pmu, job->pid, RAWPMU_ATTACH_PROCESS));
}

static int follow(struct job *job)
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

const struct monitor rawpmu_monitor = { .attach = attach, .follow = follow };
