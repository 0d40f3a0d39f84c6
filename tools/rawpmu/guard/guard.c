// SPDX-License-Identifier: GPL-2.0
/* rawpmu guard: stops sensitive calls that were reached in an improper way. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "array-size.h"
#include "child/child.h"
#include "clocks.h"
#include "common/claim-note.h"
#include "common/command.h"
#include "common/message.h"
#include "common/output.h"
#include "common/run-options.h"
#include "common/untraced.h"
#include "guard/guard.h"
#include "proc.h"

/* The longest that a signal or an orphan's end waits for us. */
#define IDLE_MS		100
/* How long CMD and its descendants get to die of a signal while still served. */
#define GRACE_MS	500

enum {
	OPTION_AUDIT = OPTION_LONG_ONLY,
	OPTION_EXCLUSIVE,
	OPTION_JSON,
	OPTION_NO_JIT,
};

static const struct option_spec options[] = {
	{ OPTION_AUDIT, "audit", NULL, "only report: stop nothing" },
	{ OPTION_NO_JIT, "no-jit", NULL, "also stop calls from code that no file backs" },
	{ 'e', "syscalls", "LIST", "check these syscalls too, by x86-64 name" },
	JSON_OPTION(OPTION_JSON),
	OUTPUT_OR_STDERR_OPTION,
	USER_OPTION,
	{ OPTION_EXCLUSIVE, "exclusive", NULL, "keep perf from taking the recorder" },
	{}
};

/* The calls that bring in new code. With no bits, each such call. */
static const struct {
	const char *name;
	unsigned int argument;
	uint32_t bits;
} sensitive[] = {
	{ .name = "execve" },
	{ .name = "execveat" },
	{ "mmap", 2, PROT_EXEC },
	{ "mprotect", 2, PROT_EXEC },
	{ "pkey_mprotect", 2, PROT_EXEC },
	{ "shmat", 2, SHM_EXEC },
	{ "personality", 0, READ_IMPLIES_EXEC },
	{ .name = "ptrace" },
	{ .name = "process_vm_writev" },
	{ .name = "init_module" },
	{ .name = "finit_module" },
};

struct guard {
	bool audit, no_jit, json, exclusive;
	const char **extra_lists;
	size_t nr_extra_lists;
	struct run_options run;

	struct rawpmu_gate *gate;
	struct untraced untraced;
	FILE *file;
	pid_t command;		/* 0 once reaped */
	int status;
	long long leave_at_ms;	/* 0 unless a signal has just come */
};

static enum rawpmu_verdict verdict_for(const struct guard *guard, enum guard_rule rule)
{
	if (guard->audit || (rule == RULE_UNBACKED && !guard->no_jit))
		return RAWPMU_ALLOW;
	/* These two only say that we cannot tell. */
	return rule == RULE_GAP || rule == RULE_UNREADABLE ? RAWPMU_DENY : RAWPMU_KILL;
}

/* Such a thread's sensitive calls break the rule "gap", whose line does not say why. */
static void explain_untraced(struct guard *guard, void (*say)(struct untraced *untraced))
{
	untraced_ask(&guard->untraced, rawpmu_gate_context(guard->gate));
	say(&guard->untraced);
}

static enum rawpmu_verdict judge(const struct rawpmu_record *call, const char *name, void *arg)
{
	struct report report = { .call = call, .name = name, .finding = check_call(call) };
	struct guard *guard = arg;

	if (report.finding.rule == RULE_NONE)
		return RAWPMU_ALLOW;
	/* A process that died as we read it has done nothing wrong. */
	if (!rawpmu_gate_still_waits(guard->gate))
		return RAWPMU_DENY;

	if (report.finding.rule == RULE_GAP)
		explain_untraced(guard, untraced_note_first);
	report.verdict = verdict_for(guard, report.finding.rule);
	(guard->json ? report_json : report_text)(guard->file, &report);
	output_flush();
	return report.verdict;
}

static void take_option(struct guard *guard, int key)
{
	switch (key) {
	case 'e':
		guard->extra_lists[guard->nr_extra_lists++] = optarg;
		break;
	case OPTION_AUDIT:
		guard->audit = true;
		break;
	case OPTION_EXCLUSIVE:
		guard->exclusive = true;
		break;
	case OPTION_JSON:
		guard->json = true;
		break;
	case OPTION_NO_JIT:
		guard->no_jit = true;
		break;
	default:
		take_run_option(&guard->run, key);
	}
}

static void choose_extra(const char *name, void *gate)
{
	if (rawpmu_gate_choose(gate, name))
		usage_error("-e: %s", rawpmu_error());
}

static void open_gate(struct guard *guard)
{
	/* Direct branches cannot be diverted, and would only push the others out. */
	const struct rawpmu_trace_config config = {
		.flags = guard->exclusive ? RAWPMU_TRACE_EXCLUSIVE : 0,
		.filter = RAWPMU_BRANCH_RETURN | RAWPMU_BRANCH_IND_CALL | RAWPMU_BRANCH_IND_JUMP,
	};

	guard->gate = rawpmu_gate_open(&config, guard->audit ? RAWPMU_GATE_ALLOW_GAPS : 0);
	if (!guard->gate)
		die("%s", rawpmu_error());

	for (size_t i = 0; i < ARRAY_SIZE(sensitive); i++) {
		if (sensitive[i].bits ?
		    rawpmu_gate_choose_bits(guard->gate, sensitive[i].name, sensitive[i].argument,
					    sensitive[i].bits) :
		    rawpmu_gate_choose(guard->gate, sensitive[i].name))
			die("%s", rawpmu_error());
	}
	for (size_t i = 0; i < guard->nr_extra_lists; i++)
		parse_list("-e", guard->extra_lists[i], choose_extra, guard->gate);

	if (guard->json && !guard->run.output)
		skip_claim_note();
	note_claim(rawpmu_gate_context(guard->gate));
}

/* The gate reaps CMD, and we the orphans. */
static void reap(struct guard *guard)
{
	if (guard->command && rawpmu_gate_status(guard->gate) >= 0) {
		guard->status = child_reaped(rawpmu_gate_status(guard->gate));
		guard->command = 0;
	}
	for (;;) {
		siginfo_t ended = {};

		waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
		if (!ended.si_pid || ended.si_pid == guard->command)
			return;
		waitpid(ended.si_pid, NULL, WNOHANG);
	}
}

/*
 * A signal that CMD does not outlive means that the user will not wait for the
 * rest. SIGHUP does not: it also tells a daemon to reload, or a terminal has closed.
 */
static bool asked_to_leave(struct guard *guard)
{
	int signo = take_stop_signal();
	long long now = now_ms();

	if (signo && signo != SIGHUP)
		guard->leave_at_ms = now + GRACE_MS;
	if (!guard->leave_at_ms || now < guard->leave_at_ms)
		return false;
	if (guard->command)
		guard->leave_at_ms = 0;
	return !guard->command;
}

static void serve(struct guard *guard)
{
	int served;

	while ((served = rawpmu_gate_serve(guard->gate, judge, guard, IDLE_MS))) {
		if (served < 0 && errno != EAGAIN && errno != EINTR)
			die("%s", rawpmu_error());
		reap(guard);
		if (asked_to_leave(guard)) {
			note("leaving the command's descendants, whose sensitive calls now fail");
			return;
		}
	}
}

static int run_guard(int argc, char **argv)
{
	struct guard guard = { .extra_lists = allocated(calloc(argc, sizeof(char *))) };
	int key;

	while ((key = next_option(&guard_command, argc, argv)) != -1)
		take_option(&guard, key);
	if (!argv[optind])
		usage_error("nothing to guard: give -- CMD");
	if (guard.run.user)
		child_set_user(guard.run.user);
	open_gate(&guard);
	if (!proc_is_ours())
		die("cannot read the command's code: /proc is missing, or is another PID namespace's");
	free(guard.extra_lists);
	guard.file = output_open(guard.run.output, STDERR_FILENO);

	/* Under Yama we may read only descendants, so orphans must stay ours. */
	if (prctl(PR_SET_CHILD_SUBREAPER, 1))
		die("cannot adopt the command's orphans: %m");
	child_before_spawn();
	guard.command = child_after_spawn(rawpmu_gate_spawn(guard.gate, argv + optind,
							    child_prepare, NULL));
	output_begin();

	serve(&guard);
	explain_untraced(&guard, untraced_note_totals);
	rawpmu_gate_close(guard.gate);
	return output_close() ? guard.status : failure_status();
}

const struct command guard_command = {
	.name = "guard",
	.synopsis = "[OPTION...] -- CMD...",
	.summary = "Stop sensitive syscalls that were reached in an improper way",
	.options = options,
	.notes = "Checks exec, making memory executable, ptrace and module loading. A return that\n"
		 "follows no call kills the process, and code that no file backs is reported.\n"
		 "Exits with CMD's status, or 125 for its own failure.",
	.runs_cmd = true,
	.run = run_guard,
};
