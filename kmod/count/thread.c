// SPDX-License-Identifier: GPL-2.0
/* What a followed thread keeps of its counts, and how they reach its records. */
#include "count.h"
#include "task/thread.h"

size_t rawpmu_count_record_size(const struct rawpmu_count *count)
{
	return rawpmu_counts_threads(count) ? count->nr_counts * sizeof(u64) : 0;
}

size_t rawpmu_count_thread_size(const struct rawpmu_count *count)
{
	if (!rawpmu_counts_threads(count))
		return 0;
	return sizeof(struct rawpmu_thread_counts) + 2 * rawpmu_count_record_size(count);
}

static bool share_registers(const struct rawpmu_count *one, const struct rawpmu_count *other)
{
	unsigned int kind;

	for (kind = 0; kind < RAWPMU_MAX_PMUS; kind++) {
		if (rawpmu_plan_units(&one->plans[kind]) & rawpmu_plan_units(&other->plans[kind]))
			return true;
	}
	return false;
}

int rawpmu_count_check_rivals(struct rawpmu_call *call, struct task_struct *task)
{
	struct rawpmu_thread *rival;

	if (!rawpmu_counts_threads(call->ctx->count))
		return 0;
	rawpmu_for_each_thread(rival, task) {
		if (rival->counts && rival->ctx != call->ctx &&
		    share_registers(rival->ctx->count, call->ctx->count))
			return rawpmu_refuse(call, -EBUSY,
					     "thread %d is already counted by %s, and the counters do not suffice for both",
					     rawpmu_visible_tid(task), rival->ctx->comm);
	}
	return 0;
}

void rawpmu_count_grant(struct rawpmu_thread *thread, bool entitled)
{
	if (thread->counts)
		thread->counts->rdpmc = entitled && thread->ctx->count->flags & RAWPMU_COUNT_RDPMC;
}

void rawpmu_count_lose(struct rawpmu_count *count)
{
	if (rawpmu_counts_threads(count))
		WRITE_ONCE(count->partial, true);
}

/* The counts that have run since the thread's previous record, and those that have had to pause. */
struct activity {
	u32 ran;
	u32 paused;
};

static struct activity activity_of(const struct rawpmu_thread *thread)
{
	const struct rawpmu_plan *plans = thread->ctx->count->plans;
	struct activity activity = {};
	unsigned int kind;

	for (kind = 0; kind < RAWPMU_MAX_PMUS; kind++) {
		if (thread->counts->time_ns[kind] == thread->counts->reported_ns[kind])
			continue;
		activity.ran |= plans[kind].counts;
		activity.paused |= ~plans[kind].counts;
	}
	return activity;
}

void rawpmu_count_describe(struct rawpmu_thread *thread, struct rawpmu_record *record)
{
	struct rawpmu_count *count = thread->ctx->count;

	/* If so, we are in one of its probes. */
	if (thread->counts->tally)
		rawpmu_count_collect(count);

	record->nr_counts = count->nr_counts;
	record->size += rawpmu_count_record_size(count);
	if (thread->counts->untold)
		record->flags |= RAWPMU_FLAG_DISTURBED;
	if (unlikely(count->some_cores)) {
		struct activity activity = activity_of(thread);

		if (activity.ran & activity.paused)
			record->flags |= RAWPMU_FLAG_PARTIAL;
	}
}

static void mark_not_counted(const struct rawpmu_thread *thread, u64 *out)
{
	struct activity activity = activity_of(thread);
	unsigned long never_ran = activity.paused & ~activity.ran;
	unsigned int i;

	for_each_set_bit(i, &never_ran, thread->ctx->count->nr_counts)
		out[i] = RAWPMU_NOT_COUNTED;
}

void rawpmu_count_write(const struct rawpmu_thread *thread, void *record_end)
{
	unsigned int i, nr_counts = thread->ctx->count->nr_counts;
	const u64 *totals = thread->counts->totals;
	u64 *out = (u64 *)record_end - nr_counts;

	for (i = 0; i < nr_counts; i++)
		out[i] = totals[i] - totals[nr_counts + i];
	if (unlikely(thread->ctx->count->some_cores) && thread->ctx->count->flags & RAWPMU_COUNT_MARK)
		mark_not_counted(thread, out);
}

void rawpmu_count_reported(struct rawpmu_thread *thread)
{
	unsigned int nr_counts = thread->ctx->count->nr_counts;
	u64 *totals = thread->counts->totals;

	memcpy(totals + nr_counts, totals, nr_counts * sizeof(*totals));
	thread->counts->untold = false;
	if (unlikely(thread->ctx->count->some_cores))
		memcpy(thread->counts->reported_ns, thread->counts->time_ns,
		       sizeof(thread->counts->reported_ns));
}
