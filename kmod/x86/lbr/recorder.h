/* SPDX-License-Identifier: GPL-2.0 */
/* The branch recorder, as the rest of the module sees it. */
#ifndef RAWPMU_X86_RECORDER_H
#define RAWPMU_X86_RECORDER_H

#include <linux/rawpmu_netlink.h>

#include "core/history.h"
#include "core/request.h"

/* What every core type of this machine has. */
struct rawpmu_recorder_caps {
	enum rawpmu_recorder kind;
	u32 depth;
	u32 filters;		/* RAWPMU_BRANCH_* */
	u32 timing;		/* RAWPMU_TIMING_CAP_* */
	const char *absence;	/* why there is none, or NULL */
};

/* How one context uses it. */
struct rawpmu_recorder_mode {
	u64 filter;		/* as the hardware takes it */
	struct rawpmu_history_shape shape;
	bool kernel;
	bool reads_memory;	/* a drain needs the code or the stack that made the entries */
	bool needs_claim;	/* a takeover by perf would not show */
};

void rawpmu_recorder_detect(void);
const struct rawpmu_recorder_caps *rawpmu_recorder_caps(void);

/* Checks the filter, depth and timing of @config, and fills in their defaults. */
int rawpmu_recorder_choose(struct rawpmu_call *call, struct rawpmu_trace_config *config,
			   struct rawpmu_recorder_mode *mode);

/*
 * The rest act on this CPU for the current task, with interrupts off. Whenever
 * the recorder is someone else's they leave it alone and flag a gap.
 */
void rawpmu_recorder_start(const struct rawpmu_recorder_mode *mode, struct rawpmu_history *history);
void rawpmu_recorder_drain(const struct rawpmu_recorder_mode *mode, struct rawpmu_history *history);
void rawpmu_recorder_stop(const struct rawpmu_recorder_mode *mode, struct rawpmu_history *history);

/* Turns it back on after a debug trap, if it was started. */
void rawpmu_recorder_resume(void);

#endif
