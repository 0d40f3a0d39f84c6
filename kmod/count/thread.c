// SPDX-License-Identifier: GPL-2.0
/* What a followed thread keeps of its counts, and how they reach its records. */
#include <linux/sched/signal.h>

#include "compat/user_worker.h"
#include "cpu.h"
#include "thread.h"

size_t rawpmu_counted_record_size(const struct rawpmu_context *ctx)
{
	if (!ctx->features[RAWPMU_FEATURE_COUNT])
		return 0;
	return ctx->count->sets[0]->nr_counts * sizeof(u64);
}

static int permitted(struct rawpmu_request *req)
{
	const struct rawpmu_count *count = req->ctx->count;
	unsigned int i;
	int err = 0;

	/* Tracing can be set up after the sets were added. */
	if (req->ctx->trace && count->nr_sets > 1)
		return rawpmu_refuse(req, -EINVAL, "a context that traces has only one set");
	for (i = 0; !err && i < count->nr_sets; i++)
		err = rawpmu_set_permitted(req, count->sets[i]);
	return err;
}

static size_t state_size(const struct rawpmu_context *ctx)
{
	return sizeof(struct rawpmu_counted) + 2 * rawpmu_counted_record_size(ctx);
}

static bool share_registers(const struct rawpmu_count *one, const struct rawpmu_count *other)
{
	unsigned int kind;

	for (kind = 0; kind < RAWPMU_MAX_CORE_KINDS; kind++) {
		if (one->units[kind] & other->units[kind])
			return true;
	}
	return false;
}

/* Two contexts can count one task only on different registers. */
static struct rawpmu_thread *find_conflict(struct rawpmu_request *req, struct task_struct *task,
					   bool privileged)
{
	struct rawpmu_thread *other;

	rawpmu_for_each_thread(other, task) {
		if (rawpmu_counted_of(other) && other->ctx != req->ctx &&
		    share_registers(other->ctx->count, req->ctx->count))
			return ERR_PTR(rawpmu_refuse(req, -EBUSY,
						     "thread %d is already counted by %s, and the counters do not suffice for both",
						     rawpmu_visible_tid(task), other->ctx->comm));
	}
	return NULL;
}

/* RDPMC is only for a process that attaches itself, and for the threads that it then creates. */
static void init(struct rawpmu_thread *thread, struct task_struct *task,
		 const struct rawpmu_thread *creator)
{
	struct rawpmu_counted *counted = rawpmu_counted_of(thread);
	struct rawpmu_count *count = thread->ctx->count;
	bool wanted = creator ? rawpmu_counted_of(creator)->rdpmc :
				count->flags & RAWPMU_COUNT_RDPMC;

	counted->count = count;
	counted->rdpmc = wanted && task && same_thread_group(task, current) &&
			 !rawpmu_is_user_worker(task);
}

static void execed(struct rawpmu_thread *thread, u32 old_tid, const struct linux_binprm *bprm)
{
	rawpmu_counted_of(thread)->rdpmc = false;
}

static void load(struct rawpmu_thread *thread)
{
	rawpmu_count_load(rawpmu_counted_of(thread));
}

const struct rawpmu_feature rawpmu_count_feature = {
	.follows_workers = true,
	.permitted = permitted,
	.state_size = state_size,
	.find_conflict = find_conflict,
	.init = init,
	.load = load,
	.unload = rawpmu_count_unload,
	.exec = execed,
};

/* Since the thread's previous record: the counts that have run, and those that paused. */
struct activity {
	u32 ran;
	u32 paused;
};

static struct activity activity_of(const struct rawpmu_counted *counted)
{
	const struct rawpmu_set *set = counted->count->sets[0];
	struct activity activity = {};
	unsigned int kind;

	for (kind = 0; kind < RAWPMU_MAX_CORE_KINDS; kind++) {
		u32 growing = rawpmu_set_growing(set, &set->schedules[kind]);

		if (counted->time_ns[kind] == counted->reported_ns[kind])
			continue;
		activity.ran |= growing;
		activity.paused |= ~growing;
	}
	return activity;
}

void rawpmu_counted_describe(struct rawpmu_counted *counted, struct rawpmu_record *record)
{
	const struct rawpmu_set *set = counted->count->sets[0];

	if (counted->running)
		rawpmu_count_collect(counted->count);

	record->nr_counts = set->nr_counts;
	record->size += set->nr_counts * sizeof(u64);
	if (counted->newly_disturbed)
		record->flags |= RAWPMU_FLAG_DISTURBED;
	if (unlikely(set->some_cores)) {
		struct activity activity = activity_of(counted);

		if (activity.ran & activity.paused)
			record->flags |= RAWPMU_FLAG_PARTIAL;
	}
}

static void mark_not_counted(const struct rawpmu_counted *counted, u64 *out)
{
	struct activity activity = activity_of(counted);
	unsigned long never_ran = activity.paused & ~activity.ran;
	unsigned int i;

	for_each_set_bit(i, &never_ran, counted->count->sets[0]->nr_counts)
		out[i] = RAWPMU_NOT_COUNTED;
}

void rawpmu_counted_write(const struct rawpmu_counted *counted, void *record_end)
{
	const struct rawpmu_count *count = counted->count;
	unsigned int i, nr_counts = count->sets[0]->nr_counts;
	u64 *out = (u64 *)record_end - nr_counts;

	for (i = 0; i < nr_counts; i++)
		out[i] = counted->totals[i] - counted->totals[nr_counts + i];
	if (unlikely(count->sets[0]->some_cores) && count->flags & RAWPMU_COUNT_MARK)
		mark_not_counted(counted, out);
}

void rawpmu_counted_reported(struct rawpmu_counted *counted)
{
	const struct rawpmu_set *set = counted->count->sets[0];
	unsigned int nr_counts = set->nr_counts;

	memcpy(counted->totals + nr_counts, counted->totals, nr_counts * sizeof(u64));
	counted->newly_disturbed = false;
	if (unlikely(set->some_cores))
		memcpy(counted->reported_ns, counted->time_ns, sizeof(counted->reported_ns));
}
