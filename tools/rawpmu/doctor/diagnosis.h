/* SPDX-License-Identifier: GPL-2.0 */
/* The questions that the doctor asks about each feature. */
#ifndef DOCTOR_DIAGNOSIS_H
#define DOCTOR_DIAGNOSIS_H

#include "common/message.h"
#include "doctor/facts.h"

/* What the doctor says about one feature. */
struct diagnosis {
	bool hardware;		/* the machine has it, whatever else is in the way */
	bool available;		/* this user can use it now */
	char reason[512];
	char fix[512];
};

/* Missing hardware comes first, since nothing else would help then. A list ends with an empty one. */
struct feature {
	const char *name;
	bool (*exists)(const json_t *facts, struct diagnosis *diagnosis);
	bool (*allowed)(const json_t *facts, struct diagnosis *diagnosis);
};

/* For a machine that is not x86. */
extern const struct feature other_features[];

/* Sets the reason and the fix, which may be NULL, and returns false. */
__printf(3, 4) bool refuse(struct diagnosis *diagnosis, const char *fix, const char *format, ...);

/* Sets the reason and returns true. */
__printf(2, 3) bool confirm(struct diagnosis *diagnosis, const char *format, ...);

/* Likewise, for a machine that has counters. The module knows how many. */
bool confirm_counters(const json_t *facts, struct diagnosis *diagnosis);

/* hardware.c: whether an x86 machine has each thing. */
bool has_counters(const json_t *facts, struct diagnosis *diagnosis);
bool has_recorder(const json_t *facts, struct diagnosis *diagnosis);
bool has_offcore(const json_t *facts, struct diagnosis *diagnosis);
bool has_memory_sampling(const json_t *facts, struct diagnosis *diagnosis);
bool has_msrs(const json_t *facts, struct diagnosis *diagnosis);

/* access.c: whether anything stands in the way. */
bool may_use_module(const json_t *facts, struct diagnosis *diagnosis);
bool may_count(const json_t *facts, struct diagnosis *diagnosis);
bool may_use_msrs(const json_t *facts, struct diagnosis *diagnosis);
bool may_use_perf(const json_t *facts, struct diagnosis *diagnosis);
bool may_sample_memory(const json_t *facts, struct diagnosis *diagnosis);

#endif
