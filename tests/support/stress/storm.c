// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/wait.h>

#include "storm.h"

#define SLICE_US	1000000

struct storm *storm;

unsigned int pick(unsigned int choices)
{
	return random() % choices;
}

void nap(unsigned int most)
{
	/* In slices, to notice the end. */
	for (long us = pick(most) * storm->pace_ms; us > 0 && !storm->over; us -= SLICE_US)
		usleep(us < SLICE_US ? us : SLICE_US);
}

bool is_wanted(enum goal goal)
{
	return storm->goals[goal] < storm->rounds;
}

bool check_outcome(long result, const int *errors, const char *call, const char *file, int line)
{
	if (result >= 0)
		return true;
	for (; *errors; errors++)
		if (errno == *errors)
			return false;
	fail_at(file, line, "%s gave %s; the library last said: %s", call, strerrorname_np(errno),
		rawpmu_error());
}

struct rawpmu *open_in_storm(void)
{
	struct rawpmu *pmu = rawpmu_open();

	/* The library reports a device that has just gone as missing, too. */
	if (happened(pmu ? 0 : -1, ENOENT, ENODEV, ENXIO) && !storm->lull)
		return pmu;
	rawpmu_close(pmu);
	nap(500);
	return NULL;
}

bool run_killable(void (*body)(void), atomic_int *slot)
{
	siginfo_t ending;
	pid_t pid;

	/* The child would otherwise repeat its predecessor's choices. */
	srandom(random());
	pid = start_child(body);
	*slot = pid;
	must(waitid(P_PID, pid, &ending, WEXITED | WNOWAIT));
	*slot = 0;
	if (ending.si_code == CLD_KILLED)
		expect_killed(pid, SIGKILL);
	else
		expect_exit(pid, 0);
	return ending.si_code == CLD_KILLED;
}
