// SPDX-License-Identifier: GPL-2.0
/* Running, waiting and reading for rawpmu stat. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "child.h"
#include "claim-note.h"
#include "message.h"
#include "output.h"
#include "rawpmu-msr.h"
#include "stat.h"
#include "untraced.h"

#define NS_PER_MS	1000000LL

/* A CPU that has lines of its own, or all of them together. */
struct place {
	int scope;
	struct rawpmu_counts previous;
	struct stat_result *results;	/* one for each event */
};

struct counting {
	const struct stat_request *request;
	FILE *file;
	struct event_group *groups;
	size_t nr_groups;
	struct place *places;
	size_t nr_places;
	struct rawpmu *pmu;		/* of the run under way, as are the next two */
	const struct event_group *group;
	long long start_ns;
	struct stat_result elapsed_ns;
	bool begun, interrupted, disturbed, partial;
	struct untraced untraced;	/* of the last run in which threads got away */
};

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* A note there would break what a script reads. */
static bool stderr_is_for_people(const struct stat_request *request)
{
	return request->output || !(request->json || request->separator);
}

static struct event_group *add_group(struct counting *counting)
{
	counting->groups = allocated(reallocarray(counting->groups, counting->nr_groups + 1,
						  sizeof(*counting->groups)));
	return memset(&counting->groups[counting->nr_groups++], 0, sizeof(*counting->groups));
}

static bool join_if_it_fits(struct rawpmu *pmu, struct event_group *group,
			    const struct rawpmu_event *event, struct count_scope scope)
{
	struct event_group larger = *group;

	scope.flags |= RAWPMU_COUNT_TRY;
	if (!group_add(&larger, event) || !group_start(pmu, &larger, &scope))
		return false;
	*group = larger;
	return true;
}

static void plan_passes(struct counting *counting, struct rawpmu *pmu)
{
	const struct stat_request *request = counting->request;

	for (size_t i = 0; i < request->nr_events; i++) {
		const struct rawpmu_event *event = &request->events[i];
		size_t pass = 0;

		while (pass < counting->nr_groups &&
		       !join_if_it_fits(pmu, &counting->groups[pass], event, request->scope))
			pass++;
		if (pass == counting->nr_groups &&
		    !join_if_it_fits(pmu, add_group(counting), event, request->scope))
			die("cannot count '%s' even alone: %s", event->name, rawpmu_error());
	}
}

static _Noreturn void die_crowded(const struct stat_request *request)
{
	die("%s%s", rawpmu_error(),
	    request->passes ? "" : ": ask for fewer, or rerun a command for the rest with --passes");
}

/* If there are more than a set holds, those that it does hold are refused too. */
static void plan_one_pass(struct counting *counting)
{
	const struct stat_request *request = counting->request;
	struct event_group *group = add_group(counting);
	struct count_scope trial = request->scope;

	trial.flags |= RAWPMU_COUNT_TRY;
	for (size_t i = 0; i < request->nr_events; i++) {
		if (!group_add(group, &request->events[i])) {
			group_start(open_for_counting(), group, &trial);
			die_crowded(request);
		}
	}
}

static void add_place(struct counting *counting, int scope)
{
	counting->places = allocated(reallocarray(counting->places, counting->nr_places + 1,
						  sizeof(*counting->places)));
	counting->places[counting->nr_places++] = (struct place){
		.scope = scope,
		.results = allocated(calloc(counting->request->nr_events,
					    sizeof(struct stat_result))),
	};
}

static void choose_places(struct counting *counting)
{
	const struct count_scope *scope = &counting->request->scope;
	long nr_cpus = scope->cpus ? (long)scope->cpus_size * 8 : sysconf(_SC_NPROCESSORS_CONF);

	if (!counting->request->each_cpu) {
		add_place(counting, RAWPMU_SCOPE_ALL);
		return;
	}
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		if (!scope->cpus || CPU_ISSET_S(cpu, scope->cpus_size, scope->cpus))
			add_place(counting, cpu);
	}
}

/* Adds what was counted there since the previous read. */
static void read_place(struct counting *counting, struct place *place)
{
	const struct event_group *group = counting->group;
	const struct rawpmu_counts *previous = &place->previous;
	uint64_t values[RAWPMU_MAX_COUNTS];
	struct rawpmu_counts now;

	if (rawpmu_count_read(counting->pmu, place->scope, &now))
		die("%s", rawpmu_error());
	for (unsigned int i = 0; i < RAWPMU_MAX_COUNTS; i++)
		values[i] = now.values[i] - previous->values[i];

	for (unsigned int i = 0; i < group->nr_events; i++) {
		const struct rawpmu_event *event = group->events[i];
		struct stat_result *result = &place->results[event - counting->request->events];
		uint64_t its_counts = (1ULL << rawpmu_event_nr_counts(event)) - 1;
		unsigned int first = group->first_count[i];

		result_add(result, group_value(group, i, values));
		result->enabled_ns += now.time_ns - previous->time_ns;
		result->running_ns += now.running_ns[first] - previous->running_ns[first];
		result->disturbed |= !!(now.disturbed >> first & its_counts);
		result->partial |= !!(now.flags & RAWPMU_COUNTS_PARTIAL);
		counting->disturbed |= result->disturbed;
		counting->partial |= result->partial;
	}
	if (now.flags & RAWPMU_COUNTS_PARTIAL)
		untraced_ask(&counting->untraced, counting->pmu);
	place->previous = now;
}

static void read_places(struct counting *counting)
{
	for (size_t i = 0; i < counting->nr_places; i++)
		read_place(counting, &counting->places[i]);
}

/* Prints the results, and clears them. */
static bool report(struct counting *counting)
{
	const struct stat_request *request = counting->request;
	struct stat_line line = { .time_ns = now_ns() - counting->start_ns };

	for (size_t event = 0; event < request->nr_events; event++) {
		for (size_t i = 0; i < counting->nr_places; i++) {
			struct stat_result *result = &counting->places[i].results[event];

			line.event = request->events[event].name;
			line.cpu = counting->places[i].scope;
			line.result = result;
			/* No line for a CPU that was offline all along. */
			if (!request->each_cpu || result->enabled_ns || !result->runs)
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

		/* A signal is CMD's business while CMD lives. */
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
	pid_t awaited = child ?: request->pid;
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
		read_places(counting);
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
	bool counts_command = !request->pid && !(request->scope.flags & RAWPMU_COUNT_PER_CPU);

	if (request->argv[0])
		child_take_signals();
	else
		catch_stop_signals();
	counting->pmu = open_for_counting();
	if (!group_start(counting->pmu, counting->group, &request->scope))
		die_crowded(request);
	if (request->pid && rawpmu_attach(counting->pmu, request->pid, RAWPMU_ATTACH_PROCESS))
		die("cannot attach to process %d: %s", request->pid, rawpmu_error());
	note_claim(counting->pmu);

	for (size_t i = 0; i < counting->nr_places; i++)
		counting->places[i].previous = (struct rawpmu_counts){};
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
	read_places(counting);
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

	/* Its refusals say more than the claim's own. */
	trial.flags |= RAWPMU_COUNT_TRY;
	group_add(&first, &request->events[0]);
	group_start(pmu, &first, &trial);
	if (rawpmu_claim(pmu))
		die("%s", rawpmu_error());
	note_claim(pmu);
	return pmu;
}

static void explain_flaws(struct counting *counting)
{
	if (!stderr_is_for_people(counting->request))
		return;
	if (counting->disturbed)
		note("a count was disturbed: something else, such as perf or wrmsr, used its registers");
	if (counting->partial)
		note("the counts are partial, since they lack what untraced threads did");
	untraced_note_totals(&counting->untraced);
}

static void free_counting(struct counting *counting)
{
	for (size_t i = 0; i < counting->nr_places; i++)
		free(counting->places[i].results);
	free(counting->places);
	free(counting->groups);
}

int run_counters(const struct stat_request *request)
{
	struct counting counting = { .request = request };
	struct rawpmu *keeper = NULL;
	int status = 0;

	if (request->user)
		child_set_user(request->user);
	if (!stderr_is_for_people(request))
		skip_claim_note();
	counting.file = output_open(request->output, STDERR_FILENO);
	choose_places(&counting);
	if (request->passes || request->runs > 1)
		keeper = claim_for_all_runs(request);
	if (request->passes)
		plan_passes(&counting, keeper);
	else
		plan_one_pass(&counting);

	for (size_t i = 0; i < request->runs * counting.nr_groups && !counting.interrupted; i++) {
		int latest = run_once(&counting, &counting.groups[i % counting.nr_groups]);

		status = status ?: latest;
	}
	rawpmu_close(keeper);

	if (!request->interval_ms) {
		stat_print_heading(counting.file, request);
		report(&counting);
		stat_print_elapsed(counting.file, request, &counting.elapsed_ns);
	}
	if (!output_close())
		status = failure_status();
	explain_flaws(&counting);
	free_counting(&counting);
	return status;
}
