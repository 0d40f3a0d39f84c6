// SPDX-License-Identifier: GPL-2.0
/* Records from single-stepping. */
#include "common/message.h"
#include "print/record-counts.h"
#include "rawpmu-step.h"
#include "trace/source.h"

static struct rawpmu_step *step;

static void step_open(struct rawpmu_trace_config *config, const struct filter *filter)
{
	const char *lacking = filter_lacking(filter, ~RAWPMU_BRANCH_KERNEL);

	if (lacking)
		die("--step lacks the filter '%s': it sees user mode only", lacking);
	if (record_counts_chosen())
		die("--count needs the module and its counters, so it does not go with --step");
	step = rawpmu_step_open(config);
	if (!step)
		die("--step: %s", rawpmu_error());
}

static pid_t step_spawn(char *const argv[], int (*prepare)(void *arg))
{
	return rawpmu_step_spawn(step, argv, prepare, NULL);
}

static int step_attach(pid_t pid)
{
	return rawpmu_step_attach(step, pid);
}

static int step_read(const struct rawpmu_record **record, int timeout_ms)
{
	return rawpmu_step_read(step, record, timeout_ms);
}

static int step_detach(void)
{
	return rawpmu_step_detach(step);
}

static void step_close(void)
{
	rawpmu_step_close(step);
}

const struct source step_source = {
	.open = step_open,
	.spawn = step_spawn,
	.attach = step_attach,
	.read = step_read,
	.detach = step_detach,
	.close = step_close,
};
