/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the PMU is as it was, seen through the msr device, perf and /proc. */
#ifndef SUPPORT_PMU_STATE_H
#define SUPPORT_PMU_STATE_H

#include <rawpmu-msr.h>

#include "msr-device.h"
#include "tracing.h"

#define WATCHDOG_SWITCH		"/proc/sys/kernel/nmi_watchdog"

/* Retired instructions in user mode, enabled: the same on Intel and AMD. */
#define COUNT_INSTRUCTIONS	0x4100c0
#define SELECTOR_INTERRUPT	0x100000

/* Two MSRs that tests may overwrite: QEMU has them on every model, and the guest needs neither. */
#define MSR_SPARE		0x20c		/* the bases of the last two MTRRs */
#define MSR_SPARE_2		0x20e

/* An MSR that no model has. */
#define MSR_ABSENT		0x195

/* The MSRs of general counter @n: at its original address, and at an alias. */
uint32_t selector_msr(unsigned int n);
uint32_t counter_msr(unsigned int n);
uint32_t counter_alias(unsigned int n);

#define WATCHED_MSRS	24

struct pmu_state {
	uint64_t value[GUEST_CPUS][WATCHED_MSRS];
};

void read_pmu_state(struct pmu_state *state);
void expect_pmu_state(const struct pmu_state *before);

/* Linux has a driver for this PMU, and so a watchdog. */
bool perf_has_driver(void);

/* Linux 6.12 uses perfmon v6's own addresses, and reserves none of them. */
bool perf_ignores_claim(void);

/* A perf event for the caller's instructions, or -1. */
int open_instructions_event(void);
void expect_perf_counts(void);

/*
 * A case that expects NMIs must hurry the watchdog before it takes the claim:
 * doing so restarts it, which would hide a failure to resume.
 */
void hurry_watchdog(void);
void expect_watchdog_nmis(int cpu);
int calm_watchdog(void **state);	/* a cmocka teardown */

/* The machine's RAWPMU_CLAIM_STATE_*, and how many registers are changed. */
uint32_t claim_state(void);
unsigned int count_held_msrs(void);

#define expect_cause(words) \
	require(strstr(rawpmu_error(), words), "\"%s\" lacks \"%s\"", rawpmu_error(), words)

#define WRITE_OP(address, value)	{ address, RAWPMU_MSR_OP_WRITE, value, 0 }
#define READ_OP(address)		{ address, 0, 0, 0 }

/* Runs a batch of MSR operations on both of the guest's CPUs. */
int on_both_cpus(struct rawpmu *pmu, const struct rawpmu_msr_op *ops, uint32_t nr_ops,
		 uint32_t flags);

#endif
