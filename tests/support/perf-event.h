/* SPDX-License-Identifier: GPL-2.0 */
/* Known programs under Linux's perf, on the type of core that "chip" names. */
#ifndef SUPPORT_PERF_EVENT_H
#define SUPPORT_PERF_EVENT_H

#include <linux/perf_event.h>
#include <stdio.h>

#include "chips.h"
#include "expect.h"

#define BRANCH_SAMPLE_TYPE (PERF_SAMPLE_READ | PERF_SAMPLE_BRANCH_STACK)

struct branch_sample {
	struct perf_event_header header;
	uint64_t total;		/* of the sampled event */
	uint64_t count;
	struct perf_branch_entry entries[];
};

/* Emulated interrupts are so slow that the kernel would lower perf's sample rate. */
void prevent_throttling(void);

/* A raw user-mode event that starts at its task's next exec. */
struct perf_event_attr raw_event(uint64_t config);
int open_event(struct perf_event_attr *attr, pid_t pid);
uint64_t read_event(int fd);

/* The known programs migrate, and an event cannot follow to another type of core. */
void stay_on_core_type(void);

/* A child that waits to exec a known program, until finish_waiting(). */
pid_t start_waiting(const char *name);
void finish_waiting(pid_t pid);

/* The output of "perf ARGUMENTS", with standard error. */
FILE *run_perf(const char *format, ...) PRINTF_LIKE(1, 2);
void finish_perf(FILE *output);

/* The emulator's rule, which docs/pmu-model.md states. */
bool is_mispredicted(const struct known_branch *branch);

#endif
