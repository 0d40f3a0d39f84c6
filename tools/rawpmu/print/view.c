// SPDX-License-Identifier: GPL-2.0
/* Trims histories, and remembers of each thread what durations and identities need. */
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/message.h"
#include "print/colour.h"
#include "print/view.h"

#define HISTORY_FLAGS	(RAWPMU_FLAG_OVERRUN | RAWPMU_FLAG_GAP | RAWPMU_FLAG_INEXACT)

struct thread {
	uint32_t tid;		/* first, so that a pointer to a tid is a key */
	bool is_in_call;
	bool is_told;
	uint8_t skipped_fresh;
	uint16_t skipped_overrun;
	int32_t nr;
	uint64_t entered_ns;
	uint64_t losses_at_entry;
	struct rawpmu_identity told;
};

struct view view = { .depth = UINT_MAX };

static void *threads;
static struct thread *latest;
static uint64_t nr_losses;
static unsigned int recorded_depth;

bool take_view_option(int key)
{
	switch (key) {
	case OPTION_FRESH:
		view.only_fresh = true;
		break;
	case OPTION_TIME:
		view.time_style = MAX(view.time_style, TIME_MICROSECONDS);
		view.durations = true;
		break;
	case 'T':
		view.durations = true;
		break;
	case 'Y':
		view.names_each_line = true;
		view.tells_identities = true;
		break;
	case 'c':
		view.totals = true;
		break;
	case OPTION_COLOR:
		choose_colour(optarg);
		break;
	default:
		return false;
	}
	return true;
}

void view_begin(const struct rawpmu_file_info *info)
{
	view.epoch_ns = info->epoch_ns;
	recorded_depth = info->depth ?: RAWPMU_MAX_DEPTH;
}

static int compare_tids(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static struct thread *thread_of(uint32_t tid)
{
	struct thread **found;

	if (latest && latest->tid == tid)
		return latest;
	found = tfind(&tid, &threads, compare_tids);
	latest = found ? *found : allocated(calloc(1, sizeof(*latest)));
	latest->tid = tid;
	if (!found)
		allocated(tsearch(latest, &threads, compare_tids));
	return latest;
}

static void forget(struct thread *thread)
{
	tdelete(thread, &threads, compare_tids);
	free(thread);
	latest = NULL;
}

/* A thread that execs takes over its process's id, in the middle of the call. */
static struct thread *thread_for(const struct rawpmu_record *record)
{
	if (record->type == RAWPMU_RECORD_EXEC && record->exec.old_tid != record->tid) {
		struct thread *old = thread_of(record->exec.old_tid), *new = thread_of(record->tid);

		*new = *old;
		new->tid = record->tid;
		forget(old);
	}
	return thread_of(record->tid);
}

static void follow_call(struct shown *shown, struct thread *thread, const struct rawpmu_record *record)
{
	if (record->type == RAWPMU_RECORD_ENTER) {
		thread->is_in_call = true;
		thread->nr = record->syscall.nr;
		thread->entered_ns = record->time_ns;
		thread->losses_at_entry = nr_losses;
	} else if (record->type == RAWPMU_RECORD_EXIT) {
		/* All threads outside our PID namespace have the id 0, so they cannot be told apart. */
		shown->had_entry = !record->tid || (thread->is_in_call && thread->nr == record->syscall.nr);
		shown->has_duration = record->tid && shown->had_entry &&
				      thread->losses_at_entry == nr_losses &&
				      record->time_ns >= thread->entered_ns;
		shown->duration_ns = shown->has_duration ? record->time_ns - thread->entered_ns : 0;
		thread->is_in_call = false;
	}
}

static void follow_identity(struct shown *shown, struct thread *thread,
			    const struct rawpmu_record *record)
{
	const struct rawpmu_identity *now = shown->identity;

	/* The line of an exec has the new name already. */
	shown->is_new_identity = !thread->is_told || thread->told.uid != now->uid ||
				 thread->told.euid != now->euid ||
				 (record->type != RAWPMU_RECORD_EXEC && strcmp(thread->told.comm, now->comm));
	thread->told = *now;
	thread->is_told = true;
}

static void add_skipped(struct shown *shown, struct thread *thread)
{
	unsigned int fresh = shown->fresh + thread->skipped_fresh;

	shown->flags |= thread->skipped_overrun;
	if (thread->skipped_fresh && fresh >= recorded_depth)
		shown->flags |= RAWPMU_FLAG_OVERRUN;
	shown->fresh = MIN(fresh, shown->nr_branches);
	thread->skipped_fresh = 0;
	thread->skipped_overrun = 0;
}

static void follow_thread(struct shown *shown, const struct rawpmu_record *record)
{
	struct thread *thread = thread_for(record);

	follow_call(shown, thread, record);
	if (view.tells_identities && shown->identity)
		follow_identity(shown, thread, record);
	add_skipped(shown, thread);
	if (record->type == RAWPMU_RECORD_END)
		forget(thread);
}

/* Gives what a trace with this depth would have recorded. */
static void trim(struct shown *shown, unsigned int depth)
{
	if (depth > shown->nr_branches)
		return;
	shown->flags &= depth ? ~RAWPMU_FLAG_GAP : ~HISTORY_FLAGS;
	if (depth && shown->fresh >= depth)
		shown->flags |= RAWPMU_FLAG_OVERRUN;
	shown->nr_branches = depth;
	shown->fresh = MIN(shown->fresh, depth);
}

void view_apply_options(struct shown *shown, const struct rawpmu_record *record)
{
	if (record->type == RAWPMU_RECORD_LOST)
		nr_losses++;
	else if (record->type != RAWPMU_RECORD_MAP)
		follow_thread(shown, record);
	trim(shown, view.depth);
	if (view.only_fresh)
		shown->nr_branches = shown->fresh;
}

void view_skip(const struct rawpmu_record *record)
{
	struct thread *thread;

	if (!view.only_fresh || record->type == RAWPMU_RECORD_MAP)
		return;
	thread = thread_for(record);
	thread->skipped_fresh = MIN(thread->skipped_fresh + record->fresh, RAWPMU_MAX_DEPTH);
	thread->skipped_overrun |= record->flags & RAWPMU_FLAG_OVERRUN;
	if (record->type == RAWPMU_RECORD_END)
		forget(thread);
}
