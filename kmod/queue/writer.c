// SPDX-License-Identifier: GPL-2.0
/* Making a thread wait for its reader, so that no record is lost. */
#include <linux/sched/signal.h>

#include "task/lifecycle.h"
#include "writer.h"

/*
 * A waiting thread looks now and then for what does not wake it: SIGKILL to its reader,
 * or a freeze behind another signal. The more threads there are, the more seldom.
 */
#define RECHECK_MS		200
#define RECHECK_MS_PER_THREAD	10
#define MAX_RECHECK_MS		3000

/* The rest of the spare slots stay free for a freeze. */
#define READERS_SPARE_SLOTS	48
/* MAP records take no slots, and one syscall can make many. This bounds them during a freeze. */
#define MAX_FROZEN_RECORDS	1024

void rawpmu_writer_get(struct rawpmu_slots *slots)
{
	refcount_inc(&container_of(slots, struct rawpmu_writer, slots)->thread->ref);
}

void rawpmu_writer_put(struct rawpmu_slots *slots)
{
	struct rawpmu_thread *thread = container_of(slots, struct rawpmu_writer, slots)->thread;

	if (!slots->used || READ_ONCE(slots->spare))
		rcuwait_wake_up(&thread->wait);
	rawpmu_thread_put(thread);
}

/*
 * The reader must not wait for itself, and nobody must wait for one that is exiting.
 * It may be unable to, until a traced thread such as a FUSE server has answered it.
 */
bool rawpmu_writer_waits(const struct rawpmu_writer *writer)
{
	const struct signal_struct *reader = writer->thread->ctx->opener->signal;

	return writer->queue->slot_size && !writer->is_reader && atomic_read(&reader->live) &&
	       !(READ_ONCE(reader->flags) & SIGNAL_GROUP_EXIT);
}

static bool is_in_a_tracer(void)
{
	struct rawpmu_context *ctx;
	bool found = false;

	raw_spin_lock_irq(&rawpmu_thread_lock);
	list_for_each_entry(ctx, &rawpmu_following_contexts, following_node)
		found |= ctx->trace && same_thread_group(ctx->opener, current);
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	return found;
}

/*
 * Two kinds of thread must get on although their reader does not, and take spare slots.
 * One is being frozen, perhaps with its reader. The other reads a ring itself, and its
 * reader may be among those who wait for that.
 */
static bool skips_wait(struct rawpmu_writer *writer, unsigned int used)
{
	bool may_skip;

	/* Others only clear bits of taken, so a stale value is safe. */
	if (READ_ONCE(current->jobctl) & JOBCTL_TRAP_FREEZE)
		may_skip = used <= MAX_FROZEN_RECORDS &&
			   hweight64(READ_ONCE(writer->slots.taken)) <= RAWPMU_SPARE_SLOTS;
	else
		may_skip = used <= READERS_SPARE_SLOTS && is_in_a_tracer();
	return may_skip && rawpmu_queue_add_spare_slots(writer->queue, &writer->slots);
}

static bool may_go_on(const struct rawpmu_writer *writer)
{
	return !rawpmu_writer_is_behind(writer) || READ_ONCE(writer->slots.closed) ||
	       !rawpmu_writer_waits(writer) || rawpmu_task_is_dying() ||
	       fatal_signal_pending(current);
}

/* A freeze ends only an interruptible sleep, which is impossible while a signal is pending. */
static void sleep_once(struct rawpmu_writer *writer, unsigned int used, bool interruptible)
{
	struct rawpmu_thread *thread = writer->thread;
	unsigned int ms = RECHECK_MS + RECHECK_MS_PER_THREAD * atomic_read(&thread->ctx->nr_threads);

	prepare_to_rcuwait(&thread->wait);
	set_current_state(TASK_FREEZABLE |
			  (interruptible ? TASK_INTERRUPTIBLE : TASK_KILLABLE | TASK_NOLOAD));
	if (!may_go_on(writer) && READ_ONCE(writer->slots.used) == used)
		schedule_timeout(msecs_to_jiffies(min_t(unsigned int, ms, MAX_RECHECK_MS)));
	finish_rcuwait(&thread->wait);
}

bool rawpmu_writer_wait(struct rawpmu_writer *writer)
{
	while (!may_go_on(writer)) {
		unsigned int used = READ_ONCE(writer->slots.used);
		/* Before the look for a freeze, so that one just after it ends the sleep. */
		bool interruptible = !signal_pending(current);

		if (skips_wait(writer, used))
			break;
		sleep_once(writer, used, interruptible);
	}
	return !READ_ONCE(writer->thread->unlinked) && !rawpmu_task_is_dying() &&
	       !fatal_signal_pending(current);
}
