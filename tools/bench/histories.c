// SPDX-License-Identifier: GPL-2.0
/* How many histories each monitor gets right for a process that sometimes sleeps. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "monitor.h"

/* The first only fills the recorder. */
#define CALLS		151
#define SLEEP_EVERY	10
#define MOST_HOPS	12
#define JUDGED		(2 * (CALLS - 1))

struct exam {
	struct call calls[CALLS];
	unsigned int needed;	/* the newest branches that a history must have */
	unsigned int seen, right;
	unsigned int taken;
	struct rawpmu_branch path[CALLS * (MAX_HOPS + 1)];	/* oldest first */
};

static void sit(void *arg)
{
	struct exam *exam = arg;

	make_calls(exam->calls, CALLS);
}

/* Extends the path to the next entry, from the code alone. Each call is made twice. */
static void walk(struct exam *exam)
{
	if (exam->seen % 2 == 0) {
		exam->path[exam->taken++] = call_code()->loop;
		return;
	}
	for (unsigned int i = 0; i < exam->calls[exam->seen / 2].hops; i++)
		exam->path[exam->taken++] = hop_of(call_code(), i);
}

static void mark(void *arg, long nr, const struct rawpmu_branch *branches, unsigned int count)
{
	struct exam *exam = arg;
	bool right = count >= exam->needed;

	if ((nr != SYS_getppid && nr != SYS_nanosleep) || exam->seen == 2 * CALLS)
		return;
	walk(exam);
	if (exam->seen++ < 2)
		return;
	for (unsigned int age = 0; age < count && right; age++)
		right = !memcmp(&branches[age], &exam->path[exam->taken - 1 - age],
				sizeof(*branches));
	exam->right += right;
}

static unsigned int right_histories(const struct monitor *monitor)
{
	static const struct timespec nap = { .tv_nsec = 20000000 };
	struct exam *exam = allocate(sizeof(*exam));
	unsigned int right;

	exam->needed = recorder_depth() / 2;
	for (int i = 0; i < CALLS; i++)
		exam->calls[i] = (struct call){
			.nr = i % SLEEP_EVERY == 1 ? SYS_nanosleep : SYS_getppid,
			.arg = &nap,
			.hops = i ? 1 + i * 7 % MOST_HOPS : MAX_HOPS,
		};
	run_job(&(struct job){ .monitor = monitor, .work = sit, .arg = exam, .visit = mark });
	if (exam->seen != 2 * CALLS)
		errx(1, "a monitor delivered %u of %d entries", exam->seen, 2 * CALLS);
	right = exam->right;
	free(exam);
	return right;
}

void bench_histories(void)
{
	unsigned int ours = right_histories(&rawpmu_monitor), bpf = right_histories(&bpf_monitor);

	print_row("Exact histories, one call in ten sleeping", "-", NO_TARGET,
		  "%u of %d; BPF %u, ptrace %u", ours, JUDGED, bpf,
		  right_histories(&ptrace_monitor));
}
