// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A thread inside the code cache has a slot: a row of frames that it fills one after the
 * other. The tracer reads behind it, and the thread starts again when it next stops.
 */
#include <string.h>

#include "clocks.h"
#include "frames.h"
#include "syscall.h"
#include "thread/history.h"
#include "thread/stack.h"

/* The first threads get large slots, so they stop less often. */
#define NR_LARGE	16
#define LARGE_SIZE	(256U << 10)
#define SMALL_SIZE	(32U << 10)
/* A thread keeps its slot while it sleeps in a logged syscall. These are for those that run. */
#define NR_RESERVED	64

#define CPU_BITS	0xfff

_Static_assert(NR_LARGE * LARGE_SIZE + (STEP_NR_SLOTS - NR_LARGE) * SMALL_SIZE == CACHE_SIZE - CACHE_FRAMES,
	       "the slots fill their part of the cache");
_Static_assert(sizeof(struct cache_frame) <= SMALL_SIZE, "a slot holds a frame for call_stack");

/* The time stamp counter and the clock, at one moment. */
struct moment {
	uint64_t tsc;
	long long ns;
};

static struct moment first_moment;

static struct moment moment_now(void)
{
	uint32_t low, high;

	__asm__ __volatile__("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) :: "memory");
	return (struct moment){ (uint64_t)high << 32 | low, now_ns() };
}

static uint32_t slot_offset(unsigned int index)
{
	return CACHE_FRAMES + (index < NR_LARGE ? index * LARGE_SIZE :
						  NR_LARGE * LARGE_SIZE + (index - NR_LARGE) * SMALL_SIZE);
}

static struct cache_frame *frame_of(const struct step_thread *thread, unsigned int number)
{
	return (struct cache_frame *)((char *)thread->space->memory + slot_offset(thread->slot.index) +
				      number * CACHE_FRAME_SIZE);
}

uint64_t step_take_frames(struct step_thread *thread, bool logs_calls)
{
	struct step_space *space = thread->space;
	const bool *free_slot = memchr(space->is_taken, false, sizeof(space->is_taken));
	struct step_slot *slot = &thread->slot;

	if (!free_slot)
		return 0;
	if (!first_moment.ns)
		first_moment = moment_now();
	*slot = (struct step_slot){ .index = free_slot - space->is_taken, .nr_frames = 1 };
	if (logs_calls && slot->index < STEP_NR_SLOTS - NR_RESERVED)
		slot->nr_frames = (slot->index < NR_LARGE ? LARGE_SIZE : SMALL_SIZE) / CACHE_FRAME_SIZE;
	space->is_taken[slot->index] = true;
	space->nr_inside++;

	frame_of(thread, 0)->is_last = false;
	frame_of(thread, 0)->may_fault = !(thread->signals.mask & (STEP_SIGNAL(SIGSEGV) | STEP_SIGNAL(SIGBUS)));
	frame_of(thread, slot->nr_frames - 1)->is_last = true;
	return space->base + slot_offset(slot->index);
}

struct cache_frame *step_frame_at(const struct step_thread *thread, uint64_t gs_base)
{
	uint64_t offset = gs_base - thread->space->base - slot_offset(thread->slot.index);

	if (offset % CACHE_FRAME_SIZE || offset / CACHE_FRAME_SIZE >= thread->slot.nr_frames)
		return NULL;
	return frame_of(thread, offset / CACHE_FRAME_SIZE);
}

static void replay_events(struct step_thread *thread, const struct cache_frame *frame)
{
	const struct cache *cache = thread->space->cache;
	struct cache_event event;

	for (unsigned int age = cache_count_events(cache, frame); age--;) {
		if (cache_read_event(cache, frame, age, &event))
			step_stack_replay(thread, &event);
		else
			step_lose_history(thread);
	}
}

static void read_branches(struct step_thread *thread, const struct cache_frame *frame)
{
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	int count = cache_read_branches(thread->space->cache, frame, branches);

	if (count < 0)
		step_lose_history(thread);
	else
		step_add_branches(&thread->history, branches, count);
}

static uint64_t tsc_of(const struct cache_time *time)
{
	return (uint64_t)time->high << 32 | time->low;
}

/* The time of the thread's next entry or exit that is yet to be read, or NULL. */
static const struct cache_time *next_time(const struct step_thread *thread)
{
	const struct step_slot *slot = &thread->slot;
	const struct cache_call *call;
	uint32_t state;

	if (slot->reading + 1 >= slot->nr_frames)
		return NULL;
	call = &frame_of(thread, slot->reading)->call;
	state = __atomic_load_n(&call->state, __ATOMIC_ACQUIRE);
	if (slot->has_entered)
		return state == CACHE_LEFT ? &call->left : NULL;
	return state != CACHE_UNUSED ? &call->entered : NULL;
}

static long long ns_of(uint64_t tsc, struct moment now)
{
	double ns_each = (double)(now.ns - first_moment.ns) / (double)(now.tsc - first_moment.tsc + 1);

	return tsc >= now.tsc || tsc < first_moment.tsc ? now.ns :
							  now.ns - (long long)((double)(now.tsc - tsc) * ns_each);
}

static void read_next(struct step_thread *thread, const struct cache_time *time, struct moment now)
{
	struct step_slot *slot = &thread->slot;
	const struct cache_frame *frame = frame_of(thread, slot->reading);

	thread->logged_ns = ns_of(tsc_of(time), now);
	thread->cpu = time->processor & CPU_BITS;
	if (slot->has_entered) {
		step_logged_call_left(thread, &frame->call);
		slot->reading++;
	} else {
		read_branches(thread, frame);
		step_logged_call_entered(thread, &frame->call);
	}
	slot->has_entered = !slot->has_entered;
	thread->logged_ns = 0;
}

/* What is newer than the start could follow from a call that the scan has passed over. */
void step_read_frames(void)
{
	struct step_thread *busy = NULL;
	struct moment now = moment_now();

	for (struct step_thread *thread = step_tracer.threads; thread; thread = thread->next) {
		if (next_time(thread)) {
			thread->slot.next_busy = busy;
			busy = thread;
		}
	}
	while (busy) {
		const struct cache_time *earliest = NULL;
		struct step_thread *chosen = NULL;

		for (struct step_thread *thread = busy; thread; thread = thread->slot.next_busy) {
			const struct cache_time *time = next_time(thread);

			if (time && tsc_of(time) <= (earliest ? tsc_of(earliest) : now.tsc)) {
				earliest = time;
				chosen = thread;
			}
		}
		if (!chosen)
			break;
		read_next(chosen, earliest, now);
	}
}

bool step_sleeps_in_cache(const struct step_thread *thread)
{
	return thread->slot.has_entered && !next_time(thread);
}

void step_return_frames(struct step_thread *thread)
{
	struct step_space *space = thread->space;
	struct step_slot *slot = &thread->slot;
	const struct cache_time *time;

	if (next_time(thread))
		step_read_frames();
	/* Its CPU's counter may be ahead of ours. */
	while ((time = next_time(thread)))
		read_next(thread, time, moment_now());
	if (step_keeps_stacks())
		replay_events(thread, frame_of(thread, 0));
	else if (!slot->has_entered)
		read_branches(thread, frame_of(thread, slot->reading));

	for (unsigned int i = 0; i <= slot->reading; i++)
		cache_clear_frame(space->cache, frame_of(thread, i));
	space->is_taken[slot->index] = false;
	space->nr_inside--;
	*slot = (struct step_slot){};
}
