// SPDX-License-Identifier: LGPL-2.1-or-later
/* Allocates and frees the lanes of a writer or a reader. */
#include "state.h"

struct lane *state_choose_lane(struct file_state *state, uint32_t tid)
{
	struct lane **lane = &state->lanes[tid % NR_LANES];

	if (!*lane) {
		*lane = calloc(1, sizeof(**lane));
		if (*lane) {
			(*lane)->older = state->newest_lane;
			state->newest_lane = *lane;
		}
	}
	state->tid = tid;
	state->lane = *lane;
	return *lane;
}

void state_free(struct file_state *state)
{
	while (state->newest_lane) {
		struct lane *lane = state->newest_lane;

		state->newest_lane = lane->older;
		history_hold(&lane->history, NULL);
		free(lane);
	}
	histories_free(&state->histories);
}
