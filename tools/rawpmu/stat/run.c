// SPDX-License-Identifier: GPL-2.0
/* Running, waiting and reading for rawpmu stat. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "child/child.h"
#include "common/claim-note.h"
#include "common/message.h"
#include "common/output.h"
#include "common/untraced.h"
#include "count/stat.h"
#include "rawpmu-msr.h"

/* What gets a line for each event in the report: one CPU with -A, or else the sum. */
struct row {
	int scope;
	struct rawpmu_counts previous;
	struct stat_result *results;	/* one for each event */
};

struct counting {
	const struct stat_request *request;
	FILE *file;
	struct stat_schedule schedule;
	struct row *rows;
	size_t nr_rows;
	struct rawpmu *pmu;		/* of the run under way, as are the next two */
	const struct event_group *group;
	long long start_ns;
	struct stat_result elapsed_ns;
	bool begun, interrupted, disturbed, partial, on_some_cores;
	struct untraced untraced;	/* of the last run that left threads untraced */
};

bool stderr_is_for_people(const struct stat_request *request)
{
	return request->run.output || !(request->json || request->separator);
}

static void add_row(struct counting *counting, int scope)
{
	counting->rows = allocated(reallocarray(counting->rows, counting->nr_rows + 1,
						  sizeof(*counting->rows)));
	counting->rows[counting->nr_rows++] = (struct row){
		.scope = scope,
		.results = allocated(calloc(counting->request->nr_events,
					    sizeof(struct stat_result))),
	};
}

static void choose_rows(struct counting *counting)
{
	const struct count_scope *scope = &counting->request->scope;
	long nr_cpus = scope->cpus ? (long)scope->cpus_size * 8 : sysconf(_SC_NPROCESSORS_CONF);

	if (!counting->request->each_cpu) {
		add_row(counting, RAWPMU_SCOPE_ALL);
		return;
	}
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		if (!scope->cpus || CPU_ISSET_S(cpu, scope->cpus_size, scope->cpus))
			add_row(counting, cpu);
	}
}

/* How long an event ran since the previous read. With several counts, the shortest time. */
static uint64_t running_since(const struct rawpmu_counts *now, const struct rawpmu_counts *previous,
			      unsigned int first, unsigned int nr_counts)
{
	uint64_t least = UINT64_MAX;

	for (unsigned int i = first; i < first + nr_counts; i++) {
		uint64_t running_ns = now->running_ns[i] - previous->running_ns[i];

		least = running_ns < least ? running_ns : least;
	}
	return least;
}

/* Adds what was counted there since the previous read. */
static void read_row(struct counting *counting, struct row *row)
{
	const struct event_group *group = counting->group;
	const struct rawpmu_counts *previous = &row->previous;
	uint64_t values[RAWPMU_MAX_COUNTS];
	struct rawpmu_counts now;

	if (rawpmu_count_read(counting->pmu, row->scope, &now))
		die("%s", rawpmu_error());
	for (unsigned int i = 0; i < RAWPMU_MAX_COUNTS; i++)
		values[i] = now.values[i] - previous->values[i];

	for (unsigned int i = 0; i < group->nr_events; i++) {
		const struct rawpmu_event *event = group->events[i];
		struct stat_result *result = &row->results[event - counting->request->events];
		unsigned int first = group->first_count[i], nr_counts = rawpmu_event_nr_counts(event);
		uint64_t running_ns = running_since(&now, previous, first, nr_counts);
		uint64_t enabled_ns = now.time_ns - previous->time_ns;
		uint64_t its_counts = (1ULL << nr_counts) - 1;

		/* A process that slept throughout has truly counted nothing. */
		if (running_ns || !enabled_ns)
			result_add(result, group_value(group, i, values));
		result->reads++;
		result->enabled_ns += enabled_ns;
		result->running_ns += running_ns;
		result->disturbed |= !!(now.disturbed >> first & its_counts);
		result->partial |= !!(now.flags & RAWPMU_COUNTS_PARTIAL);
		counting->disturbed |= result->disturbed;
		counting->partial |= result->partial;
	}
	if (now.flags & RAWPMU_COUNTS_PARTIAL)
		untraced_ask(&counting->untraced, counting->pmu);
	row->previous = now;
}

static void read_rows(struct counting *counting)
{
	for (size_t i = 0; i < counting->nr_rows; i++)
		read_row(counting, &counting->rows[i]);
}

/* On a hybrid, some cores may lack an event. With cpu_core/.../, the user chose that. */
static bool lacks_some_cores(const struct rawpmu_event *event, const struct stat_result *result)
{
	bool names_its_cores = !strncasecmp(event->name, "cpu_", 4) && strchr(event->name, '/');

	return !names_its_cores && result->runs && result->running_ns < result->enabled_ns;
}

/* Prints the results, and clears them. */
static bool report(struct counting *counting)
{
	const struct stat_request *request = counting->request;
	struct stat_line line = { .time_ns = now_ns() - counting->start_ns };

	for (size_t event = 0; event < request->nr_events; event++) {
		line.pass = request->passes ?
			    pass_of(&counting->schedule, &request->events[event]) : 0;
		for (size_t i = 0; i < counting->nr_rows; i++) {
			struct stat_result *result = &counting->rows[i].results[event];

			if (lacks_some_cores(&request->events[event], result))
				result->partial = counting->on_some_cores = true;
			line.event = request->events[event].name;
			line.cpu = counting->rows[i].scope;
			line.result = result;
			/* No line for a CPU that was offline all along. */
			if (!request->each_cpu || result->enabled_ns || !result->reads)
				stat_print_line(counting->file, request, &line);
			*result = (struct stat_result){};
		}
	}
	return output_flush();
}

/* Waits until deadline_ns, or for ever if that is 0. True if the run is over. */
static bool wait_until(struct counting *counting, struct pollfd ends[2], long long deadline_ns)
{
	bool has_command = counting->request->argv[0];
	sigset_t all, given;
	int ready = -1;

	/* Blocked outside ppoll(), so that none slips in just before it. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &given);
	while (ready < 0) {
		long long now = now_ns(), left = deadline_ns > now ? deadline_ns - now : 0;
		struct timespec timeout = { left / NS_PER_SECOND, left % NS_PER_SECOND };

		/* With CMD, the signal is forwarded, and the run lasts until CMD ends. */
		counting->interrupted |= !!take_stop_signal();
		if (counting->interrupted && !has_command)
			break;
		ready = ppoll(ends, 2, deadline_ns ? &timeout : NULL, &given);
		if (ready < 0 && errno != EINTR)
			die("cannot wait: %m");
	}
	sigprocmask(SIG_SETMASK, &given, NULL);
	return ready;
}

/* On a fixed grid, so that a late report does not delay the rest. 0 without -I. */
static long long next_report_ns(const struct counting *counting)
{
	long long interval_ns = counting->request->interval_ms * NS_PER_MS, now = now_ns();

	return interval_ns ? now + interval_ns - (now - counting->start_ns) % interval_ns : 0;
}

static void follow(struct counting *counting, pid_t child)
{
	const struct stat_request *request = counting->request;
	pid_t awaited = child ?: request->run.pid;
	struct pollfd ends[2] = {
		{ .fd = awaited ? (int)syscall(SYS_pidfd_open, awaited, 0) : -1, .events = POLLIN },
		/* For a -p that names a thread, or a process that is gone already. */
		{ .fd = child ? -1 : counting->pmu->fd },
	};

	if (child && ends[0].fd < 0)
		die("cannot wait for the command: %m");
	for (;;) {
		if (wait_until(counting, ends, next_report_ns(counting)))
			break;
		read_rows(counting);
		if (!report(counting))
			break;
	}
	if (ends[0].fd >= 0)
		close(ends[0].fd);
}

/* Returns CMD's pid, or 0. */
static pid_t start(struct counting *counting)
{
	const struct stat_request *request = counting->request;
	bool counts_command = !request->run.pid && !(request->scope.flags & RAWPMU_COUNT_PER_CPU);

	if (request->argv[0])
		child_take_signals();
	else
		catch_stop_signals();
	counting->pmu = open_for_counting();
	if (!group_start(counting->pmu, counting->group, &request->scope))
		die_no_room(request);
	if (request->run.pid && rawpmu_attach(counting->pmu, request->run.pid, RAWPMU_ATTACH_PROCESS))
		die("cannot attach to process %d: %s", request->run.pid, rawpmu_error());
	note_claim(counting->pmu);

	for (size_t i = 0; i < counting->nr_rows; i++)
		counting->rows[i].previous = (struct rawpmu_counts){};
	counting->start_ns = now_ns();
	if (!request->argv[0])
		return 0;
	return child_start(counts_command ? counting->pmu : NULL, request->argv);
}

/* Returns CMD's status. */
static int run_once(struct counting *counting, const struct event_group *group)
{
	int status = 0;
	pid_t child;

	counting->group = group;
	child = start(counting);
	if (!counting->begun) {
		counting->begun = true;
		output_begin();
		if (counting->request->interval_ms)
			stat_print_heading(counting->file, counting->request);
	}

	follow(counting, child);
	if (child)
		status = child_wait();
	result_add(&counting->elapsed_ns, now_ns() - counting->start_ns);
	read_rows(counting);
	if (counting->request->interval_ms)
		report(counting);
	rawpmu_close(counting->pmu);
	counting->interrupted |= !!take_stop_signal();
	return status;
}

/* Between runs, perf and the watchdog must not come back. */
static struct rawpmu *claim_for_all_runs(const struct stat_request *request)
{
	struct rawpmu *pmu = open_for_counting();
	struct count_scope trial = request->scope;
	struct event_group first = {};

	/* Try an event first, since that gives a more helpful error than the claim does. */
	trial.flags |= RAWPMU_COUNT_TRY;
	group_add(&first, &request->events[0]);
	group_start(pmu, &first, &trial);
	if (rawpmu_claim(pmu))
		die("%s", rawpmu_error());
	note_claim(pmu);
	return pmu;
}

static void explain_caveats(struct counting *counting)
{
	if (!stderr_is_for_people(counting->request))
		return;
	if (counting->disturbed)
		note("a count was disturbed: something else, such as perf or wrmsr, used its registers");
	if (counting->on_some_cores)
		note("a count is partial, since only some of the cores have its event: keep to those with taskset or -C");
	if (counting->partial)
		note("the counts are partial, since they lack what untraced threads did");
	untraced_note_totals(&counting->untraced);
}

static void free_counting(struct counting *counting)
{
	for (size_t i = 0; i < counting->nr_rows; i++)
		free(counting->rows[i].results);
	free(counting->rows);
	free(counting->schedule.passes);
}

int run_counters(const struct stat_request *request)
{
	struct counting counting = { .request = request };
	struct stat_schedule *schedule = &counting.schedule;
	struct rawpmu *claim = NULL;
	int status = 0;

	if (request->run.user)
		child_set_user(request->run.user);
	if (!stderr_is_for_people(request))
		skip_claim_note();
	counting.file = output_open(request->run.output, STDERR_FILENO);
	choose_rows(&counting);
	if (request->passes || request->runs > 1)
		claim = claim_for_all_runs(request);
	*schedule = request->passes ? schedule_passes(request, claim) : schedule_one_pass(request);

	for (size_t i = 0; i < request->runs * schedule->nr_passes && !counting.interrupted; i++) {
		int latest = run_once(&counting, &schedule->passes[i % schedule->nr_passes]);

		status = status ?: latest;
	}
	rawpmu_close(claim);

	if (!request->interval_ms) {
		stat_print_heading(counting.file, request);
		report(&counting);
		stat_print_elapsed(counting.file, request, &counting.elapsed_ns);
	}
	if (!output_close())
		status = failure_status();
	explain_caveats(&counting);
	free_counting(&counting);
	return status;
}
