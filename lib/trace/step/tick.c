// SPDX-License-Identifier: LGPL-2.1-or-later
/* A thread in the code cache may not stop for a long time, so some work is done by the clock. */
#include <sys/time.h>

#include "clocks.h"
#include "frames.h"
#include "records/send.h"
#include "thread/affinity.h"
#include "tick.h"

#define TICK_US		10000
/* How long a thread in the cache gets with a fast timer's signal blocked. */
#define DEFER_US	1000

static long period_us;
static long long next_tick_ns;

static void set_period(long us)
{
	if (us != period_us)
		setitimer(ITIMER_REAL, &(struct itimerval){ { 0, us }, { 0, us } }, NULL);
	period_us = us;
}

void step_start_ticking(void)
{
	set_period(TICK_US);
}

/* Returns whether any thread still has signals deferred. */
static bool end_deferrals(long long now)
{
	bool remain = false;

	for (struct step_thread *thread = step_tracer.threads; thread; thread = thread->next) {
		struct step_signals *signals = &thread->signals;

		if (!(signals->in_force & ~signals->mask) || !step_is_inside(thread))
			continue;
		signals->defer_until_ns = signals->defer_until_ns ?: now + DEFER_US * NS_PER_US / 2;
		if (now < signals->defer_until_ns) {
			remain = true;
		} else {
			signals->defer_stops = 0;
			step_ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0);
		}
	}
	return remain;
}

void step_tick(void)
{
	long long now = now_ns();

	if (end_deferrals(now))
		set_period(DEFER_US);
	else if (now >= next_tick_ns)
		set_period(TICK_US);
	if (now < next_tick_ns)
		return;

	/* The timer's next signal must find a tick due. */
	next_tick_ns = now + TICK_US * NS_PER_US * 9 / 10;
	step_read_frames();
	step_flush(false);
	step_review_pins();
	/* An untraced process can rename a thread. */
	step_tracer.identity_generation++;
}
