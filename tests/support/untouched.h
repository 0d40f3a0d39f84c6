/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a request that failed has changed nothing, and closing has left nothing. */
#ifndef SUPPORT_UNTOUCHED_H
#define SUPPORT_UNTOUCHED_H

#include "pmu-state.h"

/* Hashes of what the module tells of itself. Taking them needs every capability. */
struct module_state {
	uint64_t contexts, held_msrs, claim, allowlist;
};

struct module_state read_module_state(void);

/* The name of the first part that differs now, or NULL. */
const char *module_change(const struct module_state *before);

/* The module's state, with what the kernel and the registers show. It is much slower to read. */
struct machine_state {
	struct module_state module;
	struct pmu_state registers;
	long references;	/* to the module */
	long pinned_pages;
	long watchdog;
};

void read_machine_state(struct machine_state *state);
void expect_machine_state(const struct machine_state *before);

/*
 * A context that traces one sleeping thread. It keeps the claim taken and the probes
 * registered, so that other requests are spared their slowest steps.
 */
struct anchor {
	struct rawpmu *pmu;
	pid_t sleeper;
};

struct anchor drop_anchor(void);
void raise_anchor(struct anchor anchor);

/* A child that sleeps until it is killed, and holds none of the caller's files. */
pid_t start_sleeper(void);

#endif
