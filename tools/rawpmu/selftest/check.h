/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A check runs in a process of its own, on the first CPU of a core type. So a
 * crash or a hang costs one result, and its contexts close when it ends.
 */
#ifndef SELFTEST_CHECK_H
#define SELFTEST_CHECK_H

#include "common/command.h"
#include "common/core-types.h"
#include "common/message.h"
#include "common/x86-cpuid.h"
#include "family.h"
#include "rawpmu-events.h"

#define MAX_CONTROLS	48

/* The registers that say what the PMU does. */
struct controls {
	unsigned int count;
	uint32_t address[MAX_CONTROLS];
	uint64_t value[MAX_CONTROLS];
};

/* What the checks of one core type know beforehand. */
struct check_env {
	const struct core_type *core;
	const struct rawpmu_caps *caps;
	const struct rawpmu_catalog *catalog;
	bool emulated;			/* by QEMU's TCG, which has no caches or predictors */
	uint64_t instructions;		/* that event's code */
	struct cpuid_leaf perfmon;	/* leaf 0xA, or AMD's 0x80000022 */
	uint64_t capabilities;		/* IA32_PERF_CAPABILITIES, or 0 */
	struct controls controls;	/* before the first check */
};

enum check_needs {
	NEEDS_COUNTERS = 1 << 0,
	NEEDS_RECORDER = 1 << 1,
	NEEDS_SILICON = 1 << 2,		/* without it, ranges are measured but not judged */
	NEEDS_X86 = 1 << 3,
};

/* A list ends with an empty entry. A check passes by returning with no failure noted. */
struct check {
	const char *name;
	unsigned int needs;
	void (*run)(const struct check_env *env);
};

extern const struct check counter_checks[], cache_checks[], predictor_checks[], history_checks[],
			  register_checks[], control_checks[];

enum check_status { PASSED, FAILED, NOT_VERIFIED, NOT_APPLICABLE, NOT_RUN, NR_CHECK_STATUSES };

struct outcome {
	enum check_status status;
	char detail[1024];
};

/* Kills the check at the deadline, which is in progress_seconds(), or at a stop signal. */
struct outcome run_check(const struct check *check, const struct check_env *env,
			 double deadline);

/* The rest is for a running check. This adds to its line of the report. Show no address there. */
__printf(1, 2) void add_detail(const char *format, ...);

/* Ends the check. A failure that was noted earlier stands. */
__printf(2, 3) _Noreturn void conclude(enum check_status status, const char *format, ...);

/* Fails it with rawpmu_error() if a call of the library has failed. */
void must(int result);

/* The same, for what lockdown forbids: that leaves it not verified. */
void must_unless_locked_down(int result);

struct rawpmu *open_context(void);

/* In a new child: has it killed when the parent ends, or exits if that has happened. */
void end_with_parent(pid_t parent);

/* These note the value, and a failure if it is out of range. */
void expect_between(const char *what, int64_t value, int64_t low, int64_t high);
void expect_about(const char *what, int64_t value, int64_t expected, unsigned int percent);

/*
 * From the processor family: fills in what @env has of it, while we run on its CPU.
 * Fails if raw access to registers is refused.
 */
int examine_core(struct rawpmu *pmu, struct check_env *env);

/* Notes a control register's value, unless the CPU lacks it. */
void add_control(struct rawpmu *pmu, struct check_env *env, uint32_t address);

#endif /* SELFTEST_CHECK_H */
