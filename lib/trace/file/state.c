// SPDX-License-Identifier: LGPL-2.1-or-later
/* Allocates and frees the lanes of a writer or a reader. */
#include "state.h"

struct lane *state_choose_lane(struct file_state *state, uint32_t tid)
{
	struct lane **lane = &state->lanes[tid % NR_LANES];

	if (!*lane)
		*lane = calloc(1, sizeof(**lane));
	state->tid = tid;
	state->lane = *lane;
	return *lane;
}

void state_free(struct file_state *state)
{
	for (size_t i = 0; i < NR_LANES; i++) {
		if (state->lanes[i]) {
			history_hold(&state->lanes[i]->history, NULL);
			free(state->lanes[i]);
		}
	}
	histories_free(&state->histories);
}
