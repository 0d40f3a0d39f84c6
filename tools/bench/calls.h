/* SPDX-License-Identifier: GPL-2.0 */
/* Syscalls after a known number of branches, between two readings of the meters. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include <linux/rawpmu.h>
#include <stddef.h>
#include <stdint.h>

/* More than any recorder holds. */
#define MAX_HOPS	40

/* The low halves, so that a difference is right across a wrap. */
struct call_meters {
	uint32_t work;		/* instructions, or TSC ticks */
	uint32_t msr_reads;
	uint32_t msr_writes;
};

/*
 * The syscall is made twice. The first time takes up every earlier branch, so
 * that exactly @hops are new at the second, which is the metered one.
 */
struct call {
	long nr;
	const void *arg;	/* the first; the second is zero */
	uint32_t hops;
	struct call_meters before, after;
};

/* Between one call and the next, both take one branch: the loop's. */
void make_counted_calls(struct call *calls, size_t count);
void make_timed_calls(struct call *calls, size_t count);

struct call_code {
	uint64_t first_hop;
	struct rawpmu_branch loop;
};

extern const struct call_code counted_calls_code, timed_calls_code;

struct rawpmu_branch hop_of(const struct call_code *code, unsigned int index);

#endif
