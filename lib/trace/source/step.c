// SPDX-License-Identifier: LGPL-2.1-or-later
/* Single-stepping as a source of records. */
#include "rawpmu-step.h"
#include "source.h"

static int step_start(struct rawpmu_source *source, struct rawpmu_trace_config *config)
{
	source->step = rawpmu_step_open(config);
	if (!source->step)
		return -1;
	source->fd = source->step->fd;
	return 0;
}

static pid_t step_spawn(struct rawpmu_source *source, char *const argv[],
			int (*prepare)(void *arg), void *arg)
{
	return rawpmu_step_spawn(source->step, argv, prepare, arg);
}

static int step_attach(struct rawpmu_source *source, pid_t pid)
{
	return rawpmu_step_attach(source->step, pid);
}

static int step_detach(struct rawpmu_source *source)
{
	return rawpmu_step_detach(source->step);
}

static int step_read(struct rawpmu_source *source, const struct rawpmu_record **record,
		     const struct rawpmu_places **places, int timeout_ms)
{
	int got = rawpmu_step_read(source->step, record, timeout_ms);

	return got > 0 ? source_find_places(source, *record, places) : got;
}

static void step_stop(struct rawpmu_source *source)
{
	rawpmu_step_close(source->step);
	source->step = NULL;
}

static const struct source_ops step_ops = {
	.spawn = step_spawn,
	.attach = step_attach,
	.detach = step_detach,
	.read = step_read,
	.stop = step_stop,
};

struct rawpmu_source *rawpmu_source_open_step(struct rawpmu_trace_config *config,
					      unsigned int flags)
{
	return source_open_live(&step_ops, step_start, config, flags);
}
