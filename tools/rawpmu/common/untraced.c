// SPDX-License-Identifier: GPL-2.0
/* Counts untraced threads by cause, and explains them. */
#include <inttypes.h>

#include "common/message.h"
#include "common/untraced.h"

_Static_assert(RAWPMU_MAX_USER_THREADS == 8192, "the limit's message has the number");

static const struct {
	const char *name, *why;
} causes[NR_UNTRACED_CAUSES] = {
	[UNTRACED_AT_LIMIT] = {
		"limit", "a user may follow only 8192 threads at once, without CAP_SYS_RESOURCE"
	},
	[UNTRACED_NO_MEMORY] = { "memory", "memory ran out" },
	[UNTRACED_CLONE_FLAG] = {
		"clone_untraced", "CLONE_UNTRACED keeps a child from ptrace, and so from --step"
	},
	[UNTRACED_UNKNOWN] = {
		"unknown",
		"the file does not say whether for the limit on threads, lack of memory or CLONE_UNTRACED"
	},
	[UNTRACED_SECURE_EXEC] = {
		"exec", "following a setuid or other secure exec needs CAP_SYS_PTRACE"
	},
	[UNTRACED_DISPLACED] = { "displaced", "a tracer with CAP_SYS_PTRACE took over" },
	[UNTRACED_BUSY] = { "busy", "another tracer was there first; 'rawpmu status' lists the tracers" },
};

#define SENTENCE	"%" PRIu64 " thread%s went untraced, with any descendants: %s"

enum untraced_cause untraced_cause_of(const struct rawpmu_record *record)
{
	if (record->type == RAWPMU_RECORD_END && record->end.reason == RAWPMU_END_EXEC)
		return UNTRACED_SECURE_EXEC;
	if (record->type == RAWPMU_RECORD_END && record->end.reason == RAWPMU_END_DISPLACED)
		return UNTRACED_DISPLACED;
	if (record->type != RAWPMU_RECORD_FORK || !(record->fork.flags & RAWPMU_FORK_UNTRACED))
		return UNTRACED_NONE;
	if (record->fork.flags & RAWPMU_FORK_AT_LIMIT)
		return UNTRACED_AT_LIMIT;
	if (record->fork.flags & RAWPMU_FORK_NO_MEMORY)
		return UNTRACED_NO_MEMORY;
	if (record->fork.flags & RAWPMU_FORK_CLONE_UNTRACED)
		return UNTRACED_CLONE_FLAG;
	return UNTRACED_UNKNOWN;
}

const char *untraced_cause_name(enum untraced_cause cause)
{
	return causes[cause].name;
}

enum untraced_cause untraced_add(struct untraced *untraced, const struct rawpmu_record *record)
{
	enum untraced_cause cause = untraced_cause_of(record);

	if (cause)
		untraced->count[cause]++;
	return cause;
}

void untraced_ask(struct untraced *untraced, struct rawpmu *pmu)
{
	int64_t busy = rawpmu_get_busy(pmu);
	struct rawpmu_untraced threads;

	if (busy > 0)
		untraced->count[UNTRACED_BUSY] = busy;
	/* Only an older module refuses, and that leaves what the records have shown. */
	if (rawpmu_get_untraced(pmu, &threads))
		return;
	untraced->count[UNTRACED_AT_LIMIT] = threads.at_limit;
	untraced->count[UNTRACED_NO_MEMORY] = threads.no_memory;
	untraced->count[UNTRACED_SECURE_EXEC] = threads.secure_exec;
	untraced->count[UNTRACED_DISPLACED] = threads.displaced;
}

static void note_cause(struct untraced *untraced, int cause)
{
	uint64_t count = untraced->count[cause];

	if (count > untraced->told[cause])
		note(SENTENCE, count, count == 1 ? "" : "s", causes[cause].why);
	untraced->told[cause] = count;
}

void untraced_note_first(struct untraced *untraced)
{
	for (int cause = 0; cause < NR_UNTRACED_CAUSES; cause++) {
		if (!untraced->told[cause])
			note_cause(untraced, cause);
	}
}

void untraced_note_totals(struct untraced *untraced)
{
	for (int cause = 0; cause < NR_UNTRACED_CAUSES; cause++)
		note_cause(untraced, cause);
}

void untraced_print(const struct untraced *untraced, FILE *file, bool json)
{
	for (int cause = 0; cause < NR_UNTRACED_CAUSES; cause++) {
		uint64_t count = untraced->count[cause];

		if (count && json)
			fprintf(file, "{\"type\":\"untraced\",\"cause\":\"%s\",\"count\":%" PRIu64 "}\n",
				causes[cause].name, count);
		else if (count)
			fprintf(file, "!!! " SENTENCE " !!!\n", count, count == 1 ? "" : "s",
				causes[cause].why);
	}
}
