/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of rawpmu guard share. */
#ifndef GUARD_H
#define GUARD_H

#include "profile/profile.h"
#include "rawpmu-rules.h"
#include "trace/tracer.h"

struct guard {
	bool audit;
	bool no_jit;
	bool json;
	const char *record_path;	/* or NULL */
	struct profile *profile;	/* or NULL */
	struct trace_request request;

	/* From judge_begin() on. */
	struct rawpmu_source *source;
	struct rawpmu_rules *rules;
	struct departures *departures;	/* with a profile */
};

/* Why a call gets a report, and what becomes of it. */
struct verdict {
	enum rawpmu_verdict action;
	const struct rawpmu_record *call;
	const struct rawpmu_places *places;
	int nr;					/* in x86-64 */
	const struct rawpmu_identity *identity;	/* or NULL */
	struct rawpmu_finding finding;
	const struct departure *departure;	/* if set, the cause in place of a rule */
};

/* serve.c and audit.c. These return our exit status. */
int guard_command_at_gate(struct guard *guard);
int guard_audit_running(struct guard *guard);

/* judge.c */
void judge_begin(struct guard *guard, struct rawpmu_source *source);
void judge_end(struct guard *guard);

/* For each record of the source. @arg is the struct guard. */
void judge_follow(const struct rawpmu_record *record, const struct rawpmu_places *places, void *arg);

/*
 * Completes a verdict that has its call, places and number, from what the rules have
 * returned. False if there is nothing to report.
 */
bool judge_call(struct guard *guard, struct verdict *verdict, const struct rawpmu_finding *finding);

/* report.c */
void report_verdict(FILE *file, const struct guard *guard, const struct verdict *verdict);

/* recording.c: --record. Without recording_open(), the rest do nothing. */
void recording_open(const char *path, const char *output_path);
void recording_begin(const struct rawpmu_source *source);
void recording_add(const struct rawpmu_record *record, const struct rawpmu_places *places);
void recording_flush(void);

/* False if some of it could not be written. */
bool recording_end(bool is_whole);

#endif /* GUARD_H */
