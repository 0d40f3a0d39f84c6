// SPDX-License-Identifier: GPL-2.0
/*
 * A user's thread is stopped dead at some point of its requests, and another user's
 * requests must still end. A real-time thread of higher priority on its CPU does
 * for good what idle priority or a cgroup's quota does for a while.
 */
#include <linux/capability.h>
#include <pthread.h>
#include <rawpmu-msr.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "counting.h"

#define STOPS	4
#define THREADS	50

static struct {
	atomic_int rounds;
	atomic_bool starving, should_starve;
	sem_t wake_hog;
} *shared;

static void (*members_round)(void);

static void run_on_cpu1(int priority)
{
	pin_to_cpu(1);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }));
}

static void be_hog(void)
{
	run_on_cpu1(2);
	for (;;) {
		must(sem_wait(&shared->wake_hog));
		shared->starving = true;
		while (shared->should_starve)
			;
		shared->starving = false;
	}
}

static void *stand_by(void *unused)
{
	pause();
	return unused;
}

static void be_member(void)
{
	pthread_t thread;

	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&thread, NULL, stand_by, NULL), 0);
	run_on_cpu1(1);
	become_user(CAP(DAC_OVERRIDE) | CAP(PERFMON) | CAP(SYS_ADMIN) | CAP(SYS_RAWIO));
	for (;; shared->rounds++)
		members_round();
}

static void starve(void (*round)(void))
{
	shared = shared_memory(sizeof(*shared));
	must(sem_init(&shared->wake_hog, 1, 0));
	members_round = round;
	pin_to_cpu(0);
	start_child(be_hog);
	start_child(be_member);

	for (int i = 0; i < STOPS; i++) {
		int rounds = shared->rounds;
		struct rawpmu_caps *caps;

		wait_until(shared->rounds > rounds);
		shared->should_starve = true;
		must(sem_post(&shared->wake_hog));
		wait_until(shared->starving);

		rounds = shared->rounds;
		rawpmu_close(open_context());
		caps = rawpmu_get_caps();
		require(caps, "%s", rawpmu_error());
		free(caps);
		assert_int_equal(shared->rounds, rounds);

		shared->should_starve = false;
		wait_until(!shared->starving);
	}
}

static void open_and_close(void)
{
	rawpmu_close(open_context());
}

static void attach_to_all_threads(void)
{
	struct tracer tracer = { .config.flags = RAWPMU_TRACE_NO_RING };

	start_tracer(&tracer);
	succeeds(rawpmu_attach(tracer.pmu, 0, RAWPMU_ATTACH_PROCESS));
	rawpmu_close(tracer.pmu);
}

/* The claim is kept, since pausing the watchdog has to run on the hog's CPU. */
static void count_and_write(void)
{
	struct rawpmu_counter_set set = {};
	struct rawpmu *pmu = open_context();

	add_event(&set, INSTRUCTIONS, USER);
	succeeds(rawpmu_count_cpus(pmu, &set, 0, NULL, 0));
	read_counts(pmu, RAWPMU_SCOPE_ALL);
	succeeds(rawpmu_count_end(pmu));
	succeeds(rawpmu_msr_write(pmu, 0, selector_address(0), INSTRUCTIONS));
	rawpmu_close(pmu);
}

static void while_opening(void)
{
	starve(open_and_close);
}

static void while_attaching(void)
{
	starve(attach_to_all_threads);
}

static void while_using_registers(void)
{
	succeeds(rawpmu_claim(open_context()));
	starve(count_and_write);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(while_opening),
		isolated_test(while_attaching),
		isolated_test(while_using_registers),
	};

	return run_cases(cases, argc, argv);
}
