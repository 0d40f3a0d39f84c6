// SPDX-License-Identifier: LGPL-2.1-or-later
/* The rules for one branch. */
#include "flow.h"

enum flow flow_check(struct image *from, uint64_t from_offset, struct image *to, uint64_t to_offset)
{
	struct code source, target;

	if (!code_read(from, from_offset, &source) || !code_read(to, to_offset, &target))
		return FLOW_UNREADABLE;
	if (code_branch_kind(&source) == RAWPMU_BRANCH_RETURN && !code_return_is_proper(&source, &target))
		return FLOW_BAD_RETURN;
	return FLOW_PROPER;
}

bool flow_find_frame(struct image *image, uint64_t offset, struct frame_rule *rule)
{
	return false;
}
