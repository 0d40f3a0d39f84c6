/* SPDX-License-Identifier: GPL-2.0 */
/* Ranges of addresses, and sets of them. */
#ifndef RAWPMU_MAPS_RANGES_H
#define RAWPMU_MAPS_RANGES_H

#include <linux/gfp.h>
#include <linux/rbtree.h>
#include <linux/spinlock.h>

/* The end is not part of it. */
struct rawpmu_range {
	unsigned long start;
	unsigned long end;
};

static inline bool rawpmu_range_is_empty(struct rawpmu_range range)
{
	return range.start >= range.end;
}

static inline bool rawpmu_range_overlaps(struct rawpmu_range a, struct rawpmu_range b)
{
	return max(a.start, b.start) < min(a.end, b.end);
}

/**
 * struct rawpmu_ranges - a set of addresses that a probe can search
 * @lock: guards the rest. No other lock is taken under it.
 * @pieces: ranges that do not overlap, by address
 * @bytes: their sizes, summed
 */
struct rawpmu_ranges {
	raw_spinlock_t lock;
	struct rb_root pieces;
	unsigned long bytes;
};

void rawpmu_ranges_init(struct rawpmu_ranges *set);
void rawpmu_ranges_destroy(struct rawpmu_ranges *set);

/* The part of @range that the lowest piece in it covers. Empty if there is none. */
struct rawpmu_range rawpmu_ranges_first(struct rawpmu_ranges *set, struct rawpmu_range range);

static inline bool rawpmu_ranges_overlap(struct rawpmu_ranges *set, struct rawpmu_range range)
{
	return !rawpmu_range_is_empty(rawpmu_ranges_first(set, range));
}

/*
 * With a piece missing, an unmapping would go unseen for good. The allocations are
 * small, and no more than the process has mappings, so they wait rather than fail.
 */
#define RAWPMU_RANGES_GFP	(GFP_KERNEL_ACCOUNT | __GFP_NOFAIL)

/* These may sleep. An added range becomes one piece. */
void rawpmu_ranges_add(struct rawpmu_ranges *set, struct rawpmu_range range);
void rawpmu_ranges_remove(struct rawpmu_ranges *set, struct rawpmu_range range);

#endif
