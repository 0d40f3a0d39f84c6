// SPDX-License-Identifier: GPL-2.0
#include "guest.h"
#include "hops.h"

void sleep_after_hops(void)
{
	hop_syscall(PAUSE_SYSCALL, 0, 0, 0);
}

static bool is_whole(const struct rawpmu_record *record, unsigned int least)
{
	if (record->flags & RAWPMU_FLAG_GAP)
		return false;
	/* On Power the newest branch may be indirect, and take two entries. */
	if (IS_POWER)
		return record->nr_branches >= hardware_depth() - 1;
	return is_amd() ? record->nr_branches >= least : record->nr_branches == hardware_depth();
}

void expect_hops(const struct rawpmu_record *record, unsigned int newer, const char *end)
{
	const struct rawpmu_branch *branch = rawpmu_branches(record);
	uint64_t to = (uintptr_t)end;

	require(is_whole(record, newer + 1), "record of type %u has %u branches and flags %#x",
		record->type, record->nr_branches, record->flags);
	for (unsigned int i = newer; i < record->nr_branches; i++, to -= HOP_BYTES)
		require(branch[i].from == to - HOP_BYTES && branch[i].to == to,
			"record of type %u: branch %u is %#llx>%#llx, expected %#lx>%#lx",
			record->type, i, branch[i].from, branch[i].to, to - HOP_BYTES, to);
}

void expect_syscall_hops(const struct rawpmu_record *record)
{
	expect_hops(record, 0, hop_syscall_at);
}

bool is_in_circle(const struct rawpmu_record *record)
{
	const uint64_t start = (uintptr_t)hop_circle, end = (uintptr_t)hop_circle_end;
	const struct rawpmu_branch *branch = rawpmu_branches(record);

	for (unsigned int i = 0; i < record->nr_branches; i++) {
		uint64_t from = branch[i].from;

		if (from < start || from > end || (i && branch[i].to != branch[i - 1].from) ||
		    branch[i].to != (from == end ? start : from + HOP_BYTES))
			return false;
	}
	return is_whole(record, 1);
}
