// SPDX-License-Identifier: GPL-2.0
/* Says once that the NMI watchdog is paused. */
#include "common/claim-note.h"
#include "common/message.h"
#include "rawpmu-msr.h"

static bool done;

void note_claim(struct rawpmu *pmu)
{
	int state = done ? 0 : rawpmu_claim_state(pmu);

	if (state > 0 && state & RAWPMU_CLAIM_STATE_WATCHDOG_PAUSED) {
		note("the NMI watchdog is paused while the PMU is claimed");
		done = true;
	}
}

void skip_claim_note(void)
{
	done = true;
}
