// SPDX-License-Identifier: GPL-2.0
/* rawpmu guard: stops sensitive calls that were reached in an improper way. */
#include "common/claim-note.h"
#include "common/command.h"
#include "common/message.h"
#include "guard/guard.h"
#include "profile/sensitive.h"
#include "trace/options.h"

enum {
	OPTION_AUDIT = OPTION_OWN,
	OPTION_JSON,
	OPTION_NO_JIT,
	OPTION_PROFILE,
	OPTION_RECORD,
};

static const struct option_spec options[] = {
	{ OPTION_AUDIT, "audit", NULL, "only report: stop nothing" },
	{ OPTION_NO_JIT, "no-jit", NULL, "also stop calls from code that no file backs" },
	{ OPTION_PROFILE, "profile", "PROFILE", "also stop departures from what 'learn' saw" },
	{ 'e', "syscalls", "LIST", "check these syscalls too, by x86-64 name" },
	{ OPTION_RECORD, "record", "FILE", "also keep a trace of every syscall" },
	{ 'p', "pid", "PID,...", "with --audit, attach to running processes" },
	{ OPTION_TREE, "tree", NULL, "with -p, also the descendants that exist already" },
	{ 'G', "cgroup", "CGROUP", "with --audit, all that is in this cgroup or below" },
	JSON_OPTION(OPTION_JSON),
	OUTPUT_OR_STDERR_OPTION,
	USER_OPTION,
	STEP_OPTION,
	{ OPTION_EXCLUSIVE, "exclusive", NULL, "keep perf from taking the recorder" },
	{}
};

static void take_option(struct guard *guard, int key)
{
	switch (key) {
	case 'e':
		sensitive_add_list(optarg);
		break;
	case OPTION_AUDIT:
		guard->audit = true;
		break;
	case OPTION_JSON:
		guard->json = true;
		break;
	case OPTION_NO_JIT:
		guard->no_jit = true;
		break;
	case OPTION_PROFILE:
		if (guard->profile)
			usage_error("--profile takes one profile: 'rawpmu learn' merges several");
		guard->profile = profile_load(optarg);
		break;
	case OPTION_RECORD:
		guard->record_path = optarg;
		break;
	default:
		take_trace_option(&guard->request, key);
	}
}

static int run_guard(int argc, char **argv)
{
	struct guard guard = { .request.config.filter = GUARD_FILTER };
	struct trace_request *request = &guard.request;
	const char *target;
	int key, status;

	while ((key = next_option(&guard_command, argc, argv)) != -1)
		take_option(&guard, key);
	target = target_option(&request->target);
	if (!target && !argv[optind])
		usage_error("nothing to guard: give -- CMD, or --audit with -p PID or -G CGROUP");
	if (target && !guard.audit)
		usage_error("%s needs --audit: only a command that guard starts can be stopped", target);
	take_trace_target(request, argv + optind);

	if (guard.record_path)
		recording_open(guard.record_path, request->run.output);
	else
		request->config.flags |= RAWPMU_TRACE_NO_EXIT;
	if (guard.json && !request->run.output)
		skip_claim_note();
	status = target ? guard_audit_running(&guard) : guard_command_at_gate(&guard);
	if (guard.profile)
		profile_free(guard.profile);
	return status;
}

const struct command guard_command = {
	.name = "guard",
	.synopsis = "[OPTION...] (-- CMD... | --audit -p PID[,PID...] | --audit -G CGROUP)",
	.summary = "Stop sensitive syscalls that were reached in an improper way",
	.options = options,
	.notes = "Checks exec, process creation, making memory executable, ptrace and module loading.\n"
		 "A stray return, indirect call or indirect jump on the way kills the process, and\n"
		 "code that no file backs is reported.\n"
		 "Exits with CMD's status, or 125 for its own failure.",
	.runs_cmd = true,
	.run = run_guard,
};
