// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A stop is far cheaper when tracer and thread share a CPU. A thread is pinned
 * only while it stops often, and never in a syscall that reads, sets or passes on its mask.
 */
#include <sched.h>

#include "affinity.h"

/* In one tick. At this rate, waking another CPU at each stop takes a fifth of the time. */
#define MANY_STOPS	50

static struct cpu_mask tracer_cpus, shared;
static unsigned int shared_cpu, nr_pinned;
static unsigned int nr_affinity_calls;

static bool get_cpus(pid_t tid, struct cpu_mask *cpus)
{
	return !sched_getaffinity(tid, sizeof(*cpus), cpus->sets);
}

static bool set_cpus(pid_t tid, const struct cpu_mask *cpus)
{
	return !sched_setaffinity(tid, sizeof(*cpus), cpus->sets);
}

static bool has_cpu(const struct cpu_mask *cpus, unsigned int cpu)
{
	return CPU_ISSET_S(cpu, sizeof(*cpus), cpus->sets);
}

/* Stays where the scheduler has put the tracer, if the thread may go there. */
static bool pin_tracer(const struct step_thread *thread)
{
	shared_cpu = sched_getcpu();
	if (!has_cpu(&thread->own_cpus, shared_cpu))
		shared_cpu = thread->cpu;
	CPU_ZERO_S(sizeof(shared), shared.sets);
	CPU_SET_S(shared_cpu, sizeof(shared), shared.sets);
	return get_cpus(0, &tracer_cpus) && set_cpus(0, &shared);
}

void step_pin(struct step_thread *thread)
{
	if (++thread->stops < MANY_STOPS || thread->pinned || nr_affinity_calls || thread->calls_to_watch ||
	    !get_cpus(thread->tid, &thread->own_cpus))
		return;
	if (!nr_pinned && !pin_tracer(thread))
		return;

	if (has_cpu(&thread->own_cpus, shared_cpu) && set_cpus(thread->tid, &shared)) {
		thread->pinned = true;
		thread->pinned_cpu = shared_cpu;
		nr_pinned++;
	} else if (!nr_pinned) {
		set_cpus(0, &tracer_cpus);
	}
}

void step_unpin(struct step_thread *thread)
{
	struct cpu_mask now;

	if (!thread->pinned)
		return;
	/* Keep a mask that was set from outside in the meantime. */
	if (get_cpus(thread->tid, &now) && CPU_EQUAL_S(sizeof(now), now.sets, shared.sets))
		set_cpus(thread->tid, &thread->own_cpus);
	thread->pinned = false;
	if (!--nr_pinned)
		set_cpus(0, &tracer_cpus);
}

void step_expect_stops(struct step_thread *thread)
{
	thread->stops = MANY_STOPS;
}

void step_review_pins(void)
{
	for (struct step_thread *thread = step_tracer.threads; thread; thread = thread->next) {
		if (thread->stops < MANY_STOPS)
			step_unpin(thread);
		thread->stops = 0;
	}
}

/* For as long as a syscall may read or set any thread's mask. */
void step_suspend_pinning(void)
{
	nr_affinity_calls++;
	for (struct step_thread *thread = step_tracer.threads; thread; thread = thread->next)
		step_unpin(thread);
}

void step_resume_pinning(void)
{
	nr_affinity_calls--;
}
