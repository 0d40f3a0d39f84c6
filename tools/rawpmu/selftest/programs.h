/* SPDX-License-Identifier: GPL-2.0 */
/* Code with known answers. It is assembly, so that no compiler can change them. */
#ifndef SELFTEST_PROGRAMS_H
#define SELFTEST_PROGRAMS_H

#include <signal.h>
#include <stdint.h>
#include <unistd.h>

#include "rawpmu.h"

/* What each round of known_loop() after the first adds. */
enum {
	LOOP_INSTRUCTIONS = 18,
	LOOP_COND_TAKEN = 3,
	LOOP_COND_NOT_TAKEN = 5,
	LOOP_JUMPS = 2,
	LOOP_CALLS = 2,
	LOOP_RETURNS = 2,
	LOOP_TAKEN = LOOP_COND_TAKEN + LOOP_JUMPS + LOOP_CALLS + LOOP_RETURNS,
};

void known_loop(unsigned long rounds);

/* Each flip is a branch that no predictor can foresee. The sequence goes on from call to call. */
void flip_coins(unsigned long flips);

/* x86 only. Each load gives the offset of the next from base. The first is at offset 0. */
void chase(const void *base, unsigned long loads);

/* The known paths are made of legs. A leg is a fixed run of branches that ends in a syscall. */
#define NR_LEGS		6
#define BRANCHES_IN_LEG	7

/* The syscall that ends a leg. */
struct leg_end {
	long nr;
	long args[3];
	long result;
};

/* Each leg takes a conditional, a jump, an indirect jump, and both kinds of call with a return. */
void walk_path(struct leg_end ends[NR_LEGS]);
extern const struct rawpmu_branch path_branches[NR_LEGS * BRANCHES_IN_LEG];

/*
 * Each leg makes a call that returns, and one that stays open until the last leg has ended.
 * Only x86 has these, since no other recorder keeps a call stack.
 */
void nest_calls(struct leg_end ends[NR_LEGS]);
extern const struct rawpmu_branch open_calls[NR_LEGS];

/* All of the above lies between these two. */
extern const char programs_start[], programs_end[];

/* Raises SIGTRAP, and goes on after it. */
static inline void breakpoint(void)
{
#ifdef __x86_64__
	__asm__ __volatile__("int3" : : : "memory");
#else
	kill(getpid(), SIGTRAP);
#endif
}

#endif /* SELFTEST_PROGRAMS_H */
