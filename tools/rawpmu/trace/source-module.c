// SPDX-License-Identifier: GPL-2.0
/* Records from the module. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../../../lib/core/no-module.h"
#include "common/claim-note.h"
#include "common/message.h"
#include "print/record-counts.h"
#include "trace/source.h"

static struct rawpmu *pmu;

/* Missing hardware comes first: no permission would help then. */
static _Noreturn void explain_refusal(const struct filter *filter)
{
	char *cause = allocated(strdup(rawpmu_error()));
	struct rawpmu_caps *caps = rawpmu_get_caps();

	if (!caps && errno == ENOENT && !pmu)
		die("%s; --step traces a small program without the module", cause);
	if (caps && caps->recorder == RAWPMU_RECORDER_NONE)
		die("no branch recorder (%s): use --step for a small program, or the emulator (tests/vm/run) for a large one",
		    caps->no_recorder_reason);
	if (caps && filter_lacking(filter, caps->filters))
		die("this CPU's branch recorder lacks the filter '%s': 'rawpmu status' lists those it has",
		    filter_lacking(filter, caps->filters));
	die("%s", cause);
}

static void module_open(struct rawpmu_trace_config *config, const struct filter *filter)
{
	/* Waking us for each record would cost the traced threads more than making it. */
	config->wakeup_bytes = (config->ring_size ?: RAWPMU_DEFAULT_RING_SIZE) / 8;
	pmu = rawpmu_open_to_trace();
	if (!pmu || rawpmu_trace(pmu, config))
		explain_refusal(filter);
	record_counts_start(pmu);
	note_claim(pmu);
}

static pid_t module_spawn(char *const argv[], int (*prepare)(void *arg))
{
	return rawpmu_spawn(pmu, argv, prepare, NULL);
}

static int module_attach(pid_t pid)
{
	return rawpmu_attach(pmu, pid, RAWPMU_ATTACH_PROCESS);
}

static int module_read(const struct rawpmu_record **record, int timeout_ms)
{
	return rawpmu_read(pmu, record, timeout_ms);
}

static int module_detach(void)
{
	return rawpmu_detach(pmu);
}

static void module_close(void)
{
	rawpmu_close(pmu);
}

static struct rawpmu *module_context(void)
{
	return pmu;
}

const struct source module_source = {
	.open = module_open,
	.spawn = module_spawn,
	.attach = module_attach,
	.read = module_read,
	.detach = module_detach,
	.close = module_close,
	.context = module_context,
};
