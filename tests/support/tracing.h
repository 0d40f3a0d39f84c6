/* SPDX-License-Identifier: GPL-2.0 */
/* Tracing through librawpmu, with the checks that hold for every record. */
#ifndef SUPPORT_TRACING_H
#define SUPPORT_TRACING_H

#include <rawpmu.h>
#include <sys/resource.h>

#include "guest.h"
#include "hops.h"
#include "verify.h"

#define succeeds(call) require((call) >= 0, "%s: %s", #call, rawpmu_error())
#define refused(call, error) expect_refusal((call), error, #call, __FILE__, __LINE__)
void expect_refusal(long result, int error, const char *call, const char *file, int line);

struct tracer {
	struct rawpmu *pmu;
	struct rawpmu_trace_config config;
	uint64_t next_seq;
};

struct rawpmu *open_context(void);

/*
 * A perf that uses the registers of perfmon v6 ignores the claim. Only there
 * may the modes that depend on it be refused.
 */
bool claim_binds_perf(void);

/* Opens a context with @tracer->config, which may be all zero. On arm64 it records no branches. */
void start_tracer(struct tracer *tracer);

/* Before start_tracer(): record only the entries of syscall @nr. */
void choose_entries(struct tracer *tracer, int nr);

/* NULL at the end. Fails at a hole in seq, or a kernel address not asked for. */
const struct rawpmu_record *next_record(struct tracer *tracer);
const struct rawpmu_record *expect_record(struct tracer *tracer, int type);
const struct rawpmu_record *skip_to_record(struct tracer *tracer, int type);
void expect_end(const struct rawpmu_record *record, pid_t tid, int reason, int status);

/* A child that is traced from a little before @body. Its first records are of its start-up. */
pid_t start_traced_child(struct tracer *tracer, void (*body)(void), unsigned int flags);

/* One run of a known program. Set what differs from the default in the first part. */
struct known_trace {
	struct tracer tracer;
	struct known_rules rules;
	const char *path;		/* a copy of the program */
	int (*prepare)(void *unused);	/* as for rawpmu_spawn() */
	bool may_freeze;		/* a suspend or a stop signal may interrupt it */

	const struct known_run *run;
	struct known_verifier verifier;
	pid_t pid;
	bool reaped;
	unsigned int migrations, cpu;
	struct rusage usage;
};

/* A known_trace.prepare that leaves the program stopped under ptrace. */
int trace_me(void *unused);

const struct known_run *known_expectation(const char *name);
void start_known(struct known_trace *trace, const char *name);

/* Reads and verifies one record; NULL at the end. */
const struct rawpmu_record *step_known(struct known_trace *trace);
void finish_known(struct known_trace *trace);
void trace_known(struct known_trace *trace, const char *name);

#endif
