// SPDX-License-Identifier: GPL-2.0
/*
 * The changes to a process's code that have no MAP records yet.
 *
 * Any task that shares the memory can make one, so the syscall probes of all
 * tasks come here. A change is pending from its syscall's entry until its MAP
 * records are made, and other threads can run the new code meanwhile. Most
 * mapping syscalls touch only data, and never become pending.
 *
 * An MMU notifier would spare us the syscalls, but would make every traced
 * process wait for a grace period at exec and exit.
 */
#include <linux/rawpmu.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "space.h"

/* A probe searches no more pending changes than this, and beyond it assumes the worst. */
#define MOST_SEARCHED	256

DEFINE_HASHTABLE(rawpmu_spaces, RAWPMU_SPACE_HASH_BITS);
/* For changing the table, which is read under RCU. No other lock is taken under it. */
static DEFINE_RAW_SPINLOCK(table_lock);

struct rawpmu_space rawpmu_unknown_space = {
	.mm_id = U64_MAX,
	.ref = REFCOUNT_INIT(1),
	.lock = __RAW_SPIN_LOCK_UNLOCKED(rawpmu_unknown_space.lock),
	.version = 1,
	.always_uncertain = true,
};

/* Each mapping syscall visits all spaces of its memory with interrupts off, so they are limited. */
static void add_to_table(struct rawpmu_space *space)
{
	struct hlist_head *bucket = rawpmu_space_bucket(space->mm_id);
	const struct rawpmu_space *other;
	unsigned int sharers = 0;

	raw_spin_lock_irq(&table_lock);
	hlist_for_each_entry(other, bucket, hash)
		sharers += other->mm_id == space->mm_id;
	if (sharers < RAWPMU_MAX_SHARERS)
		hlist_add_head_rcu(&space->hash, bucket);
	else
		space->always_uncertain = true;
	raw_spin_unlock_irq(&table_lock);
}

struct rawpmu_space *rawpmu_space_create(const struct rawpmu_context *ctx,
					 const struct task_struct *task, struct mm_struct *mm)
{
	struct rawpmu_space *space = kzalloc(sizeof(*space), RAWPMU_RANGES_GFP);

	if (RAWPMU_MM_ID_IS_POINTER)
		mmgrab(mm);
	space->mm_id = rawpmu_arch_mm_id(mm);
	space->ctx = ctx;
	space->process = task->signal;
	/* A thread that has seen no version has 0. */
	space->version = 1;
	refcount_set(&space->ref, 1);
	rawpmu_ranges_init(&space->known);
	raw_spin_lock_init(&space->lock);
	add_to_table(space);
	return space;
}

struct rawpmu_space *rawpmu_space_find(const struct rawpmu_context *ctx,
				       const struct task_struct *task, const struct mm_struct *mm)
{
	struct rawpmu_space *space;

	rcu_read_lock();
	hlist_for_each_entry_rcu(space, rawpmu_space_bucket(rawpmu_arch_mm_id(mm)), hash) {
		if (rawpmu_space_is_of(space, mm) && space->ctx == ctx &&
		    space->process == task->signal && refcount_inc_not_zero(&space->ref))
			break;
	}
	rcu_read_unlock();
	return space;
}

struct rawpmu_space *rawpmu_space_get(struct rawpmu_space *space)
{
	if (space)
		refcount_inc(&space->ref);
	return space;
}

static LLIST_HEAD(holding_mm);

/* The last reference to a struct mm_struct cannot be dropped in an RCU callback. */
static void drop_mms(struct work_struct *work)
{
	struct rawpmu_space *space, *next;

	llist_for_each_entry_safe(space, next, llist_del_all(&holding_mm), unused) {
		mmdrop((struct mm_struct *)(unsigned long)space->mm_id);
		kfree(space);
	}
}

static DECLARE_WORK(drop_work, drop_mms);

static void free_space(struct rcu_head *rcu)
{
	struct rawpmu_space *space = container_of(rcu, struct rawpmu_space, rcu);

	rawpmu_ranges_destroy(&space->known);
	if (RAWPMU_MM_ID_IS_POINTER) {
		llist_add(&space->unused, &holding_mm);
		schedule_work(&drop_work);
	} else {
		kfree(space);
	}
}

void rawpmu_spaces_exit(void)
{
	flush_work(&drop_work);
}

void rawpmu_space_put(struct rawpmu_space *space)
{
	unsigned long flags;

	if (!space || !refcount_dec_and_test(&space->ref))
		return;
	raw_spin_lock_irqsave(&table_lock, flags);
	hlist_del_init_rcu(&space->hash);
	raw_spin_unlock_irqrestore(&table_lock, flags);
	call_rcu(&space->rcu, free_space);
}

/* Merges @new into @change, and makes that pending. */
static void add_pending(struct rawpmu_space *space, struct rawpmu_map_change *change,
			const struct rawpmu_map_change *new)
{
	if (!rawpmu_change_is_pending(change)) {
		*change = (struct rawpmu_map_change){};
		hlist_add_head(&change->node, &space->pending);
		space->nr_pending++;
		WRITE_ONCE(space->version, space->version + 1);
	}
	rawpmu_map_change_merge(change, new);
}

static void end_pending(struct rawpmu_space *space, struct rawpmu_map_change *change)
{
	if (!rawpmu_change_is_pending(change))
		return;
	hlist_del_init(&change->node);
	space->nr_pending--;
}

/* Ends @change, if it is pending, and merges it into @to. */
static void move_pending(struct rawpmu_space *space, struct rawpmu_map_change *change,
			 struct rawpmu_map_change *to)
{
	if (rawpmu_change_is_pending(change))
		add_pending(space, to, change);
	end_pending(space, change);
}

static bool touches(const struct rawpmu_map_change *change, struct rawpmu_range range)
{
	return rawpmu_range_overlaps(change->range, range) ||
	       rawpmu_range_overlaps(change->source, range);
}

static bool may_hold_code(struct rawpmu_space *space, struct rawpmu_range range)
{
	const struct rawpmu_map_change *other;

	if (rawpmu_range_is_empty(range))
		return false;
	if (space->nr_pending > MOST_SEARCHED || rawpmu_ranges_overlap(&space->known, range))
		return true;
	hlist_for_each_entry(other, &space->pending, node) {
		if (other->makes_code && touches(other, range))
			return true;
	}
	return false;
}

/* Records show the state after both changes, so code between the two would get none. */
static bool collides(struct rawpmu_space *space, const struct rawpmu_map_change *change)
{
	const struct rawpmu_map_change *other;

	if (space->nr_pending > MOST_SEARCHED)
		return change->replaces;
	hlist_for_each_entry(other, &space->pending, node) {
		if ((change->makes_code || other->makes_code) &&
		    (change->replaces || other->replaces || !change->makes_code) &&
		    (touches(other, change->range) || touches(other, change->source)))
			return true;
	}
	return false;
}

/* False if it touches no code. The exit looks again, since code may have come after the entry. */
static bool note_change(struct rawpmu_space *space, struct rawpmu_map_change *change,
			struct rawpmu_map_change new)
{
	if (!rawpmu_change_is_pending(change) || change == &space->unowned) {
		new.makes_code |= may_hold_code(space, new.source);
		if (!new.makes_code && !new.unbounded && !may_hold_code(space, new.range))
			return false;
		new.missed = collides(space, &new);
	}
	add_pending(space, change, &new);
	return true;
}

/* Returns current's entry, or else a free one, or else NULL. */
static struct rawpmu_outsider *find_outsider(struct rawpmu_space *space)
{
	struct rawpmu_outsider *outsider, *free = NULL;

	for (outsider = space->outsiders; outsider < space->outsiders + RAWPMU_SPACE_OUTSIDERS;
	     outsider++) {
		if (!rawpmu_change_is_pending(&outsider->change))
			free = outsider;
		else if (outsider->task == current)
			return outsider;
	}
	if (free)
		free->task = current;
	return free;
}

void rawpmu_spaces_note_syscall(struct pt_regs *regs, bool leaving, const struct rawpmu_space *own,
				struct rawpmu_map_change *own_change)
{
	struct rawpmu_outsider *outsider;
	struct rawpmu_map_change new;
	struct rawpmu_space *space;
	unsigned long flags;

	if (!rawpmu_map_change_read(&new, regs, leaving))
		return;

	rcu_read_lock();
	hlist_for_each_entry_rcu(space, rawpmu_space_bucket(rawpmu_arch_mm_id(current->mm)), hash) {
		if (!rawpmu_space_is_of(space, current->mm))
			continue;
		raw_spin_lock_irqsave(&space->lock, flags);
		/* A thread that was attached during a syscall entered it as an outsider. */
		outsider = space != own || space->nr_pending ? find_outsider(space) : NULL;
		if (space == own)
			note_change(space, own_change, new);
		else if (outsider)
			note_change(space, &outsider->change, new);
		else if (note_change(space, &space->unowned, new) && !leaving)
			/* It could be reported before it has happened. */
			WRITE_ONCE(space->always_uncertain, true);
		if (leaving && outsider)
			move_pending(space, &outsider->change, &space->unowned);
		raw_spin_unlock_irqrestore(&space->lock, flags);
	}
	rcu_read_unlock();
}

bool rawpmu_space_take_unowned(struct rawpmu_space *space, struct rawpmu_map_change *change)
{
	raw_spin_lock_irq(&space->lock);
	move_pending(space, &space->unowned, change);
	raw_spin_unlock_irq(&space->lock);
	return rawpmu_change_is_pending(change);
}

void rawpmu_space_finish(struct rawpmu_space *space, struct rawpmu_map_change *change,
			 bool reported)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&space->lock, flags);
	if (reported)
		end_pending(space, change);
	else
		move_pending(space, change, &space->unowned);
	raw_spin_unlock_irqrestore(&space->lock, flags);
}

void rawpmu_space_read_version(struct rawpmu_space *space, unsigned long *version)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&space->lock, flags);
	if (rawpmu_space_is_settled(space))
		WRITE_ONCE(*version, space->version);
	raw_spin_unlock_irqrestore(&space->lock, flags);
}

void rawpmu_space_invalidate(struct rawpmu_space *space)
{
	raw_spin_lock_irq(&space->lock);
	WRITE_ONCE(space->version, space->version + 1);
	raw_spin_unlock_irq(&space->lock);
}

void rawpmu_space_needs_describing(struct rawpmu_space *space)
{
	const struct rawpmu_map_change all = {
		.range = RAWPMU_ALL_ADDRESSES, .makes_code = true, .replaces = true,
	};

	raw_spin_lock_irq(&space->lock);
	add_pending(space, &space->unowned, &all);
	raw_spin_unlock_irq(&space->lock);
}

bool rawpmu_space_is_uncertain(struct rawpmu_space *space, unsigned long address,
			       const struct rawpmu_map_change *own)
{
	struct rawpmu_range byte = { address, address + 1 };
	const struct rawpmu_map_change *change;
	bool uncertain, makes_code = false, may_be_gone = false;

	lockdep_assert_irqs_disabled();
	if (address >= TASK_SIZE_MAX)
		return false;

	raw_spin_lock(&space->lock);
	uncertain = space->always_uncertain || space->nr_pending > MOST_SEARCHED;
	hlist_for_each_entry(change, &space->pending, node) {
		bool within_reach = change->unbounded && address >= change->range.start;

		if (uncertain)
			break;
		if (change == own)
			continue;
		uncertain = (change->replaces || change->missed) &&
			(within_reach || touches(change, byte));
		may_be_gone |= within_reach;
		makes_code |= change->makes_code;
	}
	/* New code can appear in any hole, where the reader may still assume older code. */
	if (makes_code && !uncertain)
		uncertain = may_be_gone || !rawpmu_ranges_overlap(&space->known, byte);
	raw_spin_unlock(&space->lock);
	return uncertain;
}
