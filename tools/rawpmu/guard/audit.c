// SPDX-License-Identifier: GPL-2.0
/* Judges the calls of programs that are running already. Nothing waits for these verdicts. */
#include "common/exit-status.h"
#include "guard/guard.h"
#include "print/read-loop.h"
#include "profile/sensitive.h"

static struct guard *auditor;
static bool is_recorded;

static void opened(struct rawpmu_source *source)
{
	judge_begin(auditor, source);
}

static void begin(FILE *file, const struct rawpmu_file_info *info)
{
	recording_begin(auditor->source);
}

static void take_record(FILE *file, const struct rawpmu_record *record,
			const struct rawpmu_places *places)
{
	int nr = record->type == RAWPMU_RECORD_ENTER ? sensitive_number(&record->syscall) : -1;

	if (nr >= 0) {
		struct verdict verdict = {
			.call = record, .places = places, .nr = nr, .identity = read_identity(record),
		};

		if (judge_call(auditor, &verdict, rawpmu_rules_check(auditor->rules, record, places)))
			report_verdict(file, auditor, &verdict);
	}
	judge_follow(record, places, auditor);
}

static void flush(FILE *file)
{
	recording_flush();
}

static void end(FILE *file, bool is_whole)
{
	is_recorded = recording_end(is_whole);
	judge_end(auditor);
}

int guard_audit_running(struct guard *guard)
{
	const struct printer printer = { .begin = begin, .print = take_record, .flush = flush, .end = end };
	int status;

	auditor = guard;
	guard->request.opened = opened;
	guard->request.printer = &printer;
	status = run_tracer(&guard->request);
	return is_recorded ? status : failure_status();
}
