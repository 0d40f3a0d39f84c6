// SPDX-License-Identifier: GPL-2.0
/* rawpmu selftest: known answers on this machine's own counters and recorder. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "array-size.h"
#include "child/child.h"
#include "common/claim-note.h"
#include "common/progress.h"
#include "events/event-options.h"
#include "rawpmu-msr.h"
#include "selftest/report.h"

#define DEFAULT_SECONDS	120
#define MAX_SECONDS	86400
#define MAX_CHECKS	64

static const struct option_spec options[] = {
	{ 't', "time-limit", "SECONDS", "stop after this long (default: 120)" },
	EVENTS_FILE_OPTION,
	{}
};

struct session {
	const struct check *checks[MAX_CHECKS];
	unsigned int nr_checks;
	struct core_type cores[MAX_CORE_TYPES];
	struct check_env envs[MAX_CORE_TYPES];
	unsigned int nr_types;
	struct outcome outcomes[MAX_CORE_TYPES][MAX_CHECKS];
};

static bool is_named(const char *name, char *const *names)
{
	while (*names && strcasecmp(*names, name) != 0)
		names++;
	return *names;
}

static void choose_checks(struct session *session, char *const *names)
{
	/* The registers come last, to see what the others have left in them. */
	static const struct check *const lists[] = {
		counter_checks, cache_checks, predictor_checks, history_checks, register_checks,
		control_checks
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const struct check *check = lists[i]; check->name; check++) {
			if (!*names || is_named(check->name, names))
				session->checks[session->nr_checks++] = check;
		}
	}
	for (; *names; names++) {
		unsigned int i = 0;

		while (i < session->nr_checks && strcasecmp(*names, session->checks[i]->name) != 0)
			i++;
		if (i == session->nr_checks)
			usage_error("there is no check '%s'", *names);
	}
}

/* Holds the claim throughout, so that neither perf nor the watchdog can spoil a check. */
static struct rawpmu *claim_pmu(struct session *session)
{
	struct check_env first = { .core = session->cores };
	struct rawpmu *pmu = rawpmu_open();
	struct rawpmu_caps *caps;

	if (!pmu && errno == EACCES)
		die("selftest needs root: run it with sudo");
	caps = pmu ? rawpmu_get_caps() : NULL;
	if (!caps)
		die("%s", rawpmu_error());
	session->nr_types = find_core_types(session->cores);
	if (!session->cores[0].info.general && caps->recorder == RAWPMU_RECORDER_NONE)
		die("this machine has no counters and no branch recorder to test: 'rawpmu doctor' says why");
	free(caps);

	if (examine_core(pmu, &first) || rawpmu_claim(pmu))
		die("%s%s", errno == EPERM ? "selftest needs root: " : "", rawpmu_error());
	note_claim(pmu);
	return pmu;
}

static void fill_env(struct rawpmu *pmu, struct check_env *env)
{
	const struct core_type *core = env->core;
	struct cpu_mask home = only_cpu(core->first_cpu);
	const char *hypervisor = hypervisor_signature();

	run_on(&home);
	env->catalog = event_catalog();
	/* Other hypervisors run guests on real caches. */
	env->emulated = hypervisor && !strcmp(hypervisor, TCG_SIGNATURE);
	examine_core(pmu, env);
}

static void run_checks(struct session *session, double deadline)
{
	unsigned int total = session->nr_types * session->nr_checks;
	bool stopped = false;

	for (unsigned int i = 0; i < total; i++) {
		unsigned int type = i / session->nr_checks, number = i % session->nr_checks;
		const struct check_env *env = &session->envs[type];
		struct outcome *outcome = &session->outcomes[type][number];

		stopped = stopped || take_stop_signal() || progress_seconds() >= deadline;
		if (stopped) {
			outcome->status = NOT_RUN;
			continue;
		}
		/* For every check, so that the last line names one that hangs the machine. */
		progress_show("check %u of %u: %s on CPU %d", i + 1, total,
			      session->checks[number]->name, env->core->first_cpu);
		*outcome = run_check(session->checks[number], env, deadline);
	}
	progress_clear();
}

static bool report(const struct session *session)
{
	report_machine(&session->envs[0]);
	for (unsigned int type = 0; type < session->nr_types; type++) {
		report_core_type(&session->envs[type]);
		for (unsigned int i = 0; i < session->nr_checks; i++)
			report_outcome(session->checks[i], &session->outcomes[type][i]);
		putchar('\n');
	}
	return report_result(progress_seconds());
}

static int run_selftest(int argc, char **argv)
{
	static struct session session;
	uint64_t seconds = DEFAULT_SECONDS;
	struct rawpmu_caps *caps;
	struct rawpmu *pmu;
	double deadline;
	bool passed;
	int key;

	while ((key = next_option(&selftest_command, argc, argv)) != -1) {
		if (!take_event_option(key))
			seconds = parse_number("--time-limit", optarg, 1, MAX_SECONDS);
	}
	choose_checks(&session, argv + optind);

	deadline = progress_seconds() + (double)seconds;
	catch_stop_signals();
	/* If it were ignored, a check's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	pmu = claim_pmu(&session);
	/* Whether perf respects the claim shows only while the PMU is claimed. */
	caps = rawpmu_get_caps();
	if (!caps)
		die("%s", rawpmu_error());
	for (unsigned int i = 0; i < session.nr_types; i++) {
		session.envs[i] = (struct check_env){ .core = &session.cores[i], .caps = caps };
		fill_env(pmu, &session.envs[i]);
	}

	run_checks(&session, deadline);
	rawpmu_close(pmu);
	passed = report(&session);
	free(caps);
	return passed ? 0 : STATUS_FAILURE;
}

const struct command selftest_command = {
	.name = "selftest",
	.synopsis = "[OPTION...] [CHECK...]",
	.summary = "Check this machine's counters and branch recorder against known answers",
	.options = options,
	.notes = "Needs root and the module. Runs every check, or those named as in its report, on the\n"
		 "first CPU of each core type that it may use, so taskset chooses others.\n"
		 "The report on standard output is fit to paste into a bug.\n"
		 "Exits with 1 if a check failed or was not run.",
	.run = run_selftest,
};
