// SPDX-License-Identifier: GPL-2.0
/* A set of addresses. The kernel's maple tree has no lock that a probe may take. */
#include <linux/sched.h>
#include <linux/slab.h>

#include "ranges.h"

struct piece {
	struct rb_node node;
	struct rawpmu_range range;
};

#define piece_of(link)	rb_entry_safe(link, struct piece, node)

void rawpmu_ranges_init(struct rawpmu_ranges *set)
{
	raw_spin_lock_init(&set->lock);
	set->pieces = RB_ROOT;
	set->bytes = 0;
}

void rawpmu_ranges_destroy(struct rawpmu_ranges *set)
{
	struct piece *piece, *next;

	rbtree_postorder_for_each_entry_safe(piece, next, &set->pieces, node)
		kfree(piece);
}

static int compare(const void *key, const struct rb_node *node)
{
	const struct rawpmu_range *range = key, *other = &piece_of(node)->range;

	return range->end <= other->start ? -1 : range->start >= other->end;
}

static bool is_below(struct rb_node *a, const struct rb_node *b)
{
	return piece_of(a)->range.start < piece_of(b)->range.start;
}

static struct piece *first_in(struct rawpmu_ranges *set, struct rawpmu_range range)
{
	if (rawpmu_range_is_empty(range))
		return NULL;
	return piece_of(rb_find_first(&range, &set->pieces, compare));
}

struct rawpmu_range rawpmu_ranges_first(struct rawpmu_ranges *set, struct rawpmu_range range)
{
	struct rawpmu_range found = {};
	const struct piece *piece;
	unsigned long flags;

	raw_spin_lock_irqsave(&set->lock, flags);
	piece = first_in(set, range);
	if (piece) {
		found.start = max(piece->range.start, range.start);
		found.end = min(piece->range.end, range.end);
	}
	raw_spin_unlock_irqrestore(&set->lock, flags);
	return found;
}

/* Takes @range out of @piece. Uses up @spare if that splits it. True if nothing is left. */
static bool cut(struct rawpmu_ranges *set, struct piece *piece, struct rawpmu_range range,
		struct piece **spare)
{
	struct rawpmu_range old = piece->range;

	set->bytes -= min(old.end, range.end) - max(old.start, range.start);
	if (old.start < range.start) {
		piece->range.end = range.start;
		if (old.end > range.end) {
			(*spare)->range = (struct rawpmu_range){ range.end, old.end };
			rb_add(&(*spare)->node, &set->pieces, is_below);
			*spare = NULL;
		}
	} else if (old.end > range.end) {
		piece->range.start = range.end;
	} else {
		rb_erase(&piece->node, &set->pieces);
		return true;
	}
	return false;
}

/* Empties @range, a piece at a time to keep interrupts off only briefly, and puts @new there. */
static void replace(struct rawpmu_ranges *set, struct rawpmu_range range, struct piece *new)
{
	struct piece *spare = NULL, *piece;
	bool done;

	do {
		spare = spare ?: kmalloc(sizeof(*spare), RAWPMU_RANGES_GFP);
		raw_spin_lock_irq(&set->lock);
		piece = first_in(set, range);
		if (piece && !cut(set, piece, range, &spare))
			piece = NULL;
		done = !first_in(set, range);
		if (done && new) {
			rb_add(&new->node, &set->pieces, is_below);
			set->bytes += range.end - range.start;
		}
		raw_spin_unlock_irq(&set->lock);
		kfree(piece);
		cond_resched();
	} while (!done);
	kfree(spare);
}

void rawpmu_ranges_add(struct rawpmu_ranges *set, struct rawpmu_range range)
{
	struct piece *new = kmalloc(sizeof(*new), RAWPMU_RANGES_GFP);

	new->range = range;
	replace(set, range, new);
}

void rawpmu_ranges_remove(struct rawpmu_ranges *set, struct rawpmu_range range)
{
	replace(set, range, NULL);
}
