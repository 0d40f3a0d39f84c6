// SPDX-License-Identifier: GPL-2.0
/* Runs each pass, and decides when to read, to rotate and to report. */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "child/child.h"
#include "clocks.h"
#include "common/claim-note.h"
#include "common/message.h"
#include "common/output.h"
#include "stat/print.h"
#include "stat/report.h"
#include "stat/run.h"
#include "stat/sources.h"
#include "stat/wait.h"

/* How long each multiplexed set counts in its turn. */
#define TURN_NS		(4 * NS_PER_MS)

struct counting {
	struct stat_schedule schedule;
	struct stat_report report;
	struct stat_result elapsed_ns;
	struct untraced untraced;	/* of the last run that left threads untraced */
	bool begun, interrupted;
};

static void add_row(struct stat_report *report, int scope)
{
	report->rows = allocated(reallocarray(report->rows, report->nr_rows + 1,
					      sizeof(*report->rows)));
	report->rows[report->nr_rows++] = (struct stat_row){
		.scope = scope,
		.results = allocated(calloc(report->schedule->nr_counts + 1,
					    sizeof(struct stat_result))),
	};
}

static void choose_rows(struct stat_report *report, const struct stat_request *request)
{
	const struct count_scope *scope = &request->scope;
	long nr_cpus;

	if (!request->each_cpu) {
		add_row(report, RAWPMU_SCOPE_ALL);
		return;
	}
	nr_cpus = scope->cpus ? (long)scope->cpus_size * 8 : sysconf(_SC_NPROCESSORS_CONF);
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		if (!scope->cpus || CPU_ISSET_S(cpu, scope->cpus_size, scope->cpus))
			add_row(report, cpu);
	}
}

/* On a fixed grid, so that a late report does not delay the rest. */
static long long next_report_ns(const struct stat_request *request, long long start_ns)
{
	long long interval_ns = request->interval_ms * NS_PER_MS, now = now_ns();

	return interval_ns ? now + interval_ns - (now - start_ns) % interval_ns : FOR_EVER;
}

static void follow(struct counting *counting, struct stat_sources *sources, struct stat_wait *wait,
		   long long start_ns)
{
	const struct stat_request *request = counting->schedule.request;
	struct stat_context *core = &sources->contexts[SOURCE_CORE];
	long long report_ns = next_report_ns(request, start_ns);

	while (!wait_until(wait, core->nr_sets > 1 ? MIN(report_ns, now_ns() + TURN_NS) : report_ns)) {
		context_rotate(core);
		if (now_ns() < report_ns)
			continue;
		sources_read(sources);
		if (!report_results(&counting->report, now_ns() - start_ns))
			break;
		report_ns = next_report_ns(request, start_ns);
	}
}

static void begin_output(struct counting *counting)
{
	if (counting->begun)
		return;
	counting->begun = true;
	output_begin();
	if (counting->schedule.request->interval_ms)
		stat_print_heading(counting->report.file, counting->schedule.request);
}

/* Returns CMD's status. */
static int run_once(struct counting *counting, size_t run)
{
	const struct stat_request *request = counting->schedule.request;
	struct stat_sources sources = {
		.schedule = &counting->schedule,
		.run = run,
		.rows = counting->report.rows,
		.nr_rows = counting->report.nr_rows,
		.untraced = &counting->untraced,
	};
	pid_t child = sources_start(&sources);
	struct stat_wait wait;
	long long start_ns;
	int status = 0;
	bool counts;

	begin_output(counting);
	wait_begin(&wait, request, child);
	counts = !request->delay_ms ||
		 !wait_until(&wait, sources.read_ns + request->delay_ms * NS_PER_MS);
	if (request->delay_ms)
		sources_discard(&sources);
	start_ns = sources.read_ns;
	if (counts)
		follow(counting, &sources, &wait, start_ns);
	if (child)
		status = child_wait();

	if (counts)
		sources_read(&sources);
	result_add(&counting->elapsed_ns, sources.read_ns - start_ns);
	if (request->interval_ms)
		report_results(&counting->report, sources.read_ns - start_ns);
	sources_end(&sources);
	wait_end(&wait);
	counting->interrupted = wait.interrupted || take_stop_signal();
	return status;
}

int run_counters(const struct stat_request *request)
{
	struct counting counting = { .report.schedule = &counting.schedule };
	struct stat_report *report = &counting.report;
	int status = 0;
	size_t nr_runs;

	if (request->run.user)
		child_set_user(request->run.user);
	if (!stderr_is_for_people(request))
		skip_claim_note();
	report->file = output_open(request->run.output, STDERR_FILENO);
	schedule_make(&counting.schedule, request);
	choose_rows(report, request);
	if (request->argv[0])
		child_take_signals();
	else
		catch_stop_signals();

	nr_runs = schedule_nr_runs(&counting.schedule);
	for (size_t i = 0; i < request->runs * nr_runs && !counting.interrupted; i++) {
		int latest = run_once(&counting, i % nr_runs);

		status = status ?: latest;
	}

	if (!request->interval_ms) {
		stat_print_heading(report->file, request);
		report_results(report, 0);
		stat_print_elapsed(report->file, request, &counting.elapsed_ns);
	}
	if (!output_close())
		status = failure_status();
	if (stderr_is_for_people(request)) {
		report_caveats(report);
		untraced_note_totals(&counting.untraced);
	}
	while (report->nr_rows)
		free(report->rows[--report->nr_rows].results);
	free(report->rows);
	schedule_free(&counting.schedule);
	return status;
}
