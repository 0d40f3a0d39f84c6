/* SPDX-License-Identifier: GPL-2.0 */
/* What a syscall may do to a process's mappings. */
#ifndef RAWPMU_MAPS_CHANGE_H
#define RAWPMU_MAPS_CHANGE_H

#include <linux/list.h>

#include "ranges.h"

struct pt_regs;

#define RAWPMU_ALL_ADDRESSES	((struct rawpmu_range){ 0, ULONG_MAX & PAGE_MASK })

/**
 * struct rawpmu_map_change - what one or more syscalls may do to a process's code
 * @node: in its space's pending changes, or unhashed
 * @range: where they map, unmap or protect. Empty until the kernel has chosen.
 * @source: where mremap moves that from
 * @makes_code: memory may become executable
 * @replaces: what was in those ranges may go, not only change its protection
 * @unbounded: the change may reach from the start of @range to any higher address
 * @missed: it overlapped another pending change, so code may have come and gone with no record
 */
struct rawpmu_map_change {
	struct hlist_node node;
	struct rawpmu_range range;
	struct rawpmu_range source;
	bool makes_code;
	bool replaces;
	bool unbounded;
	bool missed;
};

/* Describes the syscall that current is entering or @leaving. False if it maps nothing. */
bool rawpmu_map_change_read(struct rawpmu_map_change *change, struct pt_regs *regs, bool leaving);

/* Widens @change to stand for @other too. */
void rawpmu_map_change_merge(struct rawpmu_map_change *change,
			     const struct rawpmu_map_change *other);

#endif
