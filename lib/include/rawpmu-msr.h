/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* librawpmu: the claim, raw MSRs, and hearing of others' use of them. */
#ifndef RAWPMU_MSR_H
#define RAWPMU_MSR_H

#include <linux/rawpmu_msr.h>

#include "rawpmu.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/*
 * Keeps perf and the NMI watchdog off the PMU until the context closes.
 * Counters and writes do that by themselves, for as long as they last.
 */
int rawpmu_claim(struct rawpmu *pmu);

/* The context's RAWPMU_CLAIM_STATE_*. WATCHDOG_PAUSED means that it was the one to pause it. */
int rawpmu_claim_state(struct rawpmu *pmu);

/*
 * Runs all ops on each CPU in turn, without interruption. Unless it is NULL,
 * values[cpu index * nr_ops + op index] becomes what each access found. A write
 * that the CPU ignores fails with EIO. A batch that fails has changed nothing.
 *
 * Writes last until the context closes, or with the flag RAWPMU_MSR_KEEP until
 * they are restored with that flag or the module is unloaded.
 */
int rawpmu_msr_batch(struct rawpmu *pmu, const uint32_t *cpus, uint32_t nr_cpus,
		     const struct rawpmu_msr_op *ops, uint32_t nr_ops,
		     uint64_t *values, uint32_t flags);

/* Batches of one. */
int rawpmu_msr_read(struct rawpmu *pmu, uint32_t cpu, uint32_t address, uint64_t *value);
int rawpmu_msr_write(struct rawpmu *pmu, uint32_t cpu, uint32_t address, uint64_t value);

/*
 * Undoes the context's writes, or with RAWPMU_MSR_KEEP the kept ones. Unlike
 * closing, it fails with EIO if a register does not take its original back.
 */
int rawpmu_msr_restore(struct rawpmu *pmu, uint32_t flags);

/* Replaces the rules that widen the built-in allowlist, for everyone. */
int rawpmu_msr_allow(struct rawpmu *pmu, const struct rawpmu_msr_rule *rules,
		     uint32_t nr_rules);

/*
 * These two return a number of rules, and an array for the caller to free():
 * all that holds on a CPU, and those of a file in msr-safe's format.
 */
int rawpmu_msr_allowed(struct rawpmu *pmu, uint32_t cpu, struct rawpmu_msr_rule **rules);
int rawpmu_msr_read_allowlist(const char *path, struct rawpmu_msr_rule **rules);

/* The library owns this structure, and adds fields only at the end. */
struct rawpmu_held_msr {
	uint64_t context;
	uint64_t value;		/* now */
	uint64_t original;
	uint32_t cpu;
	uint32_t address;
	uint8_t kept;		/* by RAWPMU_MSR_KEEP */
	uint8_t claims;		/* it belongs to the PMU, so it keeps the claim */
	uint8_t overwritten;	/* something else has changed written bits; never a counter */
	uint8_t offline;	/* its CPU is, and gets the value when it is back */
	uint64_t written;	/* what the last write left in it */
};

/* Visits the registers that are changed now. Needs CAP_SYS_RAWIO, and no context. */
int rawpmu_msr_list_held(void (*visit)(const struct rawpmu_held_msr *held, void *arg),
			 void *arg);

/* Names need neither the module nor the CPU that has the register. */

#define RAWPMU_MSR_NAME_SIZE	40

struct rawpmu_msr_field {
	const char *name;	/* NULL ends a list */
	uint8_t high;
	uint8_t low;
};

/* Takes any case, with or without the prefixes MSR_ and IA32_. */
int rawpmu_msr_address(const char *name, uint32_t *address);

/* Fills in and returns name, or NULL for an unknown register. */
char *rawpmu_msr_name(uint32_t address, char name[RAWPMU_MSR_NAME_SIZE]);

/* The list may be empty. */
const struct rawpmu_msr_field *rawpmu_msr_fields(uint32_t address);

/* The lowest address above this one that has a name, or 0. */
uint32_t rawpmu_msr_next_named(uint32_t address);

/* The library owns the next two structures, and adds fields only at the end. */
struct rawpmu_monitor {
	int fd;			/* for poll(); close-on-exec */
};

struct rawpmu_notice {
	enum rawpmu_notice_kind kind;
	uint32_t lost;		/* notices that were dropped just before this one */
	uint64_t time_ns;	/* CLOCK_MONOTONIC */
	uint64_t context;
	uint32_t pid;		/* 0 unless we are in the initial PID namespace */
	char comm[16];
	int32_t cpu;		/* -1 if it is about no one CPU */
	uint8_t has_register;	/* the rest is valid */
	uint32_t address;
	uint64_t before;
	uint64_t after;
};

/* Hears of claims, register writes and takeovers from now on. Needs CAP_SYS_ADMIN. */
struct rawpmu_monitor *rawpmu_monitor_open(void);

/*
 * Takes the next notice, which stays valid until the next call. Never waits.
 *
 * Returns 1; 0 once the module has been unloaded; or -1, with EAGAIN if there is
 * none yet, and once with ENOBUFS where some were lost to a slow reader.
 */
int rawpmu_monitor_read(struct rawpmu_monitor *handle, const struct rawpmu_notice **notice);

/* Accepts NULL. */
void rawpmu_monitor_close(struct rawpmu_monitor *handle);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_MSR_H */
