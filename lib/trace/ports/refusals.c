// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Stepping, the gate and the rules work on x86 code. Elsewhere a program that uses them
 * still links, and fails to open them.
 */
#include <errno.h>

#include "core/failure.h"
#include "rawpmu-rules.h"
#include "rawpmu-step.h"

static int refuse(const char *what)
{
	return rawpmu_fail(EOPNOTSUPP, "%s is for x86-64 only", what);
}

#define NO_STEP		refuse("stepping")
#define NO_GATE		refuse("the gate")
#define NO_RULES	refuse("checking branches against the rules")
#define NO_POINTER(refusal)	((void)(refusal), NULL)

struct rawpmu_step *rawpmu_step_open(struct rawpmu_trace_config *config)
{
	return NO_POINTER(NO_STEP);
}

void rawpmu_step_close(struct rawpmu_step *step)
{
}

pid_t rawpmu_step_spawn(struct rawpmu_step *step, char *const argv[],
			int (*prepare)(void *arg), void *arg)
{
	return NO_STEP;
}

int rawpmu_step_attach(struct rawpmu_step *step, pid_t pid)
{
	return NO_STEP;
}

int rawpmu_step_detach(struct rawpmu_step *step)
{
	return NO_STEP;
}

int rawpmu_step_read(struct rawpmu_step *step, const struct rawpmu_record **record, int timeout_ms)
{
	return NO_STEP;
}

struct rawpmu_gate *rawpmu_gate_open(const struct rawpmu_trace_config *config, unsigned int flags)
{
	return NO_POINTER(NO_GATE);
}

struct rawpmu_gate *rawpmu_gate_open_traced(struct rawpmu_trace_config *config, unsigned int flags,
					    rawpmu_follower *follow, void *arg)
{
	return NO_POINTER(NO_GATE);
}

struct rawpmu_source *rawpmu_gate_source(struct rawpmu_gate *gate)
{
	return NULL;
}

void rawpmu_gate_close(struct rawpmu_gate *gate)
{
}

struct rawpmu *rawpmu_gate_context(struct rawpmu_gate *gate)
{
	return NULL;
}

int rawpmu_gate_choose(struct rawpmu_gate *gate, const char *name)
{
	return NO_GATE;
}

int rawpmu_gate_choose_bits(struct rawpmu_gate *gate, const char *name, unsigned int argument,
			    uint32_t bits)
{
	return NO_GATE;
}

int rawpmu_gate_choose_without_bits(struct rawpmu_gate *gate, const char *name,
				    unsigned int argument, uint32_t bits)
{
	return NO_GATE;
}

pid_t rawpmu_gate_spawn(struct rawpmu_gate *gate, char *const argv[], int (*prepare)(void *arg),
			void *arg)
{
	return NO_GATE;
}

int rawpmu_gate_serve(struct rawpmu_gate *gate, rawpmu_judge *judge, void *arg, int timeout_ms)
{
	return NO_GATE;
}

bool rawpmu_gate_still_waits(struct rawpmu_gate *gate)
{
	return false;
}

const struct rawpmu_places *rawpmu_gate_places(const struct rawpmu_gate *gate)
{
	return NULL;
}

const struct rawpmu_record *rawpmu_gate_read_payloads(struct rawpmu_gate *gate)
{
	return NO_POINTER(NO_GATE);
}

int rawpmu_gate_status(const struct rawpmu_gate *gate)
{
	return NO_GATE;
}

struct rawpmu_rules *rawpmu_rules_open(struct rawpmu_source *source, unsigned int flags)
{
	return NO_POINTER(NO_RULES);
}

void rawpmu_rules_close(struct rawpmu_rules *rules)
{
}

void rawpmu_rules_allow(struct rawpmu_rules *rules,
			bool (*allows)(const struct rawpmu_place *target, void *arg), void *arg)
{
}

int rawpmu_rules_follow(struct rawpmu_rules *rules, const struct rawpmu_record *record,
			const struct rawpmu_places *places, bool was_checked)
{
	return NO_RULES;
}

const struct rawpmu_finding *rawpmu_rules_check(struct rawpmu_rules *rules,
						const struct rawpmu_record *call,
						const struct rawpmu_places *places)
{
	return NO_POINTER(NO_RULES);
}

const struct rawpmu_finding *rawpmu_rules_check_waiting(struct rawpmu_rules *rules,
							struct rawpmu_gate *gate)
{
	return NO_POINTER(NO_RULES);
}
