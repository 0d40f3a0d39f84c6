/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of the chips that the guest's CPU models stand for. */
#ifndef SUPPORT_CHIPS_H
#define SUPPORT_CHIPS_H

#include "guest.h"

enum recorder { NO_RECORDER, FORMAT_4, FORMAT_5, ARCH_LBR, AMD_LBR };

/* Raw perf configs, from the vendors' event tables, or 0 where a chip lacks the event. */
struct chip_events {
	uint64_t cycles, instructions, branches, mispredicts;
	uint64_t taken, conditional, calls, returns, far;
	uint64_t offcore, frontend;
	uint64_t unlisted;
};

/* One type of core. */
struct chip {
	const char *name;
	unsigned int family, model;
	const char *pmu;		/* its name in sysfs */
	int cpu;			/* a CPU of this type */
	const char *banner[2];		/* in the boot message of perf's driver */
	unsigned int general, fixed;	/* bitmaps */
	enum recorder recorder;
	unsigned int depth;
	const struct chip_events *events;
};

/* The type of core that a test is running on. */
extern const struct chip *chip;

/* An isolated_test() that runs once for each type of core, pinned to it. */
#define core_test(f) { #f, run_on_each_core_type, NULL, NULL, (void *)(f) }
void run_on_each_core_type(void **state);

/* Whether perf has a PMU for each type of core. On a hybrid that it does not know, it has one. */
bool is_hybrid(void);
bool has_other_cores(void);

/* Whether the model has XSAVES, with the recorder as a component. It needs no "chip". */
bool has_xsaves(void);

/* Through the msr device, on chip->cpu. The try_ forms return false for #GP. */
bool try_rdmsr(uint32_t msr, uint64_t *value);
bool try_wrmsr(uint32_t msr, uint64_t value);
uint64_t rdmsr(uint32_t msr);
void wrmsr(uint32_t msr, uint64_t value);

uint64_t rdpmc(uint32_t index);

/* Indexes of RDPMC that work the emulator's energy clock. */
#define ENERGY_STOP		0x2000
#define ENERGY_RUN		0x2001
#define ENERGY_SPEND(seconds)	(0x10000 + (seconds))

#define expect_equal(what, actual, expected) \
	expect_equal_at(__FILE__, __LINE__, what, actual, expected)
void expect_equal_at(const char *file, int line, const char *what, uint64_t actual,
		     uint64_t expected);

#endif
