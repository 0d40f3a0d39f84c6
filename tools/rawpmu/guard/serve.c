// SPDX-License-Identifier: GPL-2.0
/* Runs a command behind the gate, and answers its sensitive calls until it has ended. */
#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child/child.h"
#include "clocks.h"
#include "common/claim-note.h"
#include "common/message.h"
#include "common/output.h"
#include "common/untraced.h"
#include "guard/guard.h"
#include "proc.h"
#include "profile/sensitive.h"
#include "rawpmu-args.h"
#include "rawpmu-syscalls.h"

/* The longest that a signal or an orphan's end waits for us. */
#define IDLE_MS		100
/* How long CMD and its descendants get to die of a signal while still served. */
#define GRACE_MS	500

struct server {
	struct guard *guard;
	struct rawpmu_gate *gate;
	struct untraced untraced;
	FILE *file;
	pid_t command;		/* 0 once reaped */
	int status;
	long long leave_at_ms;	/* 0 unless a signal has just come */
};

/* Such a thread's sensitive calls break the rule "gap", whose line does not say why. */
static void explain_untraced(struct server *server, void (*say)(struct untraced *untraced))
{
	if (!server->guard->request.step)
		untraced_ask(&server->untraced, rawpmu_gate_context(server->gate));
	say(&server->untraced);
}

static enum rawpmu_verdict judge(const struct rawpmu_record *call, const char *name, void *arg)
{
	struct server *server = arg;
	struct rawpmu_gate *gate = server->gate;
	struct verdict verdict = {
		.call = call,
		.places = rawpmu_gate_places(gate),
		.nr = rawpmu_syscall_native(&call->syscall),
	};

	if (verdict.nr < 0)
		die("%s", rawpmu_error());
	if (!judge_call(server->guard, &verdict, rawpmu_rules_check_waiting(server->guard->rules, gate)))
		return RAWPMU_ALLOW;
	verdict.call = rawpmu_gate_read_payloads(gate) ?: call;
	verdict.identity = rawpmu_record_identity(verdict.call);
	/* A process that died as we read it has done nothing wrong. */
	if (!rawpmu_gate_still_waits(gate))
		return RAWPMU_DENY;

	if (verdict.finding.rule == RAWPMU_RULE_GAP)
		explain_untraced(server, untraced_note_first);
	report_verdict(server->file, server->guard, &verdict);
	return verdict.action;
}

static void open_gate(struct server *server)
{
	struct guard *guard = server->guard;
	struct rawpmu_trace_config *config = &guard->request.config;
	unsigned int flags = (guard->audit ? RAWPMU_GATE_ALLOW_GAPS : 0) |
			     (guard->request.step ? RAWPMU_GATE_STEP : 0);

	/* A verdict reads what it needs of these from the waiting thread. */
	if (!guard->record_path)
		config->flags &= ~(RAWPMU_TRACE_ARGS | RAWPMU_TRACE_IDENTITY);
	config->size = sizeof(*config);
	config->wakeup_bytes = RAWPMU_DEFAULT_RING_SIZE / 4;
	server->gate = rawpmu_gate_open_traced(config, flags, judge_follow, guard);
	if (!server->gate && guard->request.step)
		die("--step: %s", rawpmu_error());
	if (!server->gate)
		die_without_module();
	sensitive_choose(server->gate);
	judge_begin(guard, rawpmu_gate_source(server->gate));
	if (!guard->request.step)
		note_claim(rawpmu_gate_context(server->gate));
}

/* The gate reaps CMD, and we the orphans. */
static void reap_orphans(const struct server *server)
{
	for (;;) {
		siginfo_t ended = {};

		waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
		if (!ended.si_pid || ended.si_pid == server->command)
			return;
		waitpid(ended.si_pid, NULL, WNOHANG);
	}
}

/*
 * A signal that CMD does not outlive means that the user will not wait for the
 * rest. SIGHUP does not: it also tells a daemon to reload, or a terminal has closed.
 */
static bool asked_to_leave(struct server *server, long long now)
{
	int signo = take_stop_signal();

	if (signo && signo != SIGHUP)
		server->leave_at_ms = now + GRACE_MS;
	if (!server->leave_at_ms || now < server->leave_at_ms)
		return false;
	if (server->command)
		server->leave_at_ms = 0;
	return !server->command;
}

static void serve(struct server *server)
{
	long long now, tidy_at_ms = 0;
	int served;

	while ((served = rawpmu_gate_serve(server->gate, judge, server, IDLE_MS))) {
		if (served < 0 && errno != EAGAIN && errno != EINTR)
			die("%s", rawpmu_error());
		if (server->command && rawpmu_gate_status(server->gate) >= 0) {
			server->status = child_reaped(rawpmu_gate_status(server->gate));
			server->command = 0;
		}
		now = now_ms();
		if (served < 0 || now >= tidy_at_ms) {
			tidy_at_ms = now + IDLE_MS;
			reap_orphans(server);
			recording_flush();
		}
		if (asked_to_leave(server, now)) {
			note("leaving the command's descendants, whose sensitive calls now fail");
			return;
		}
	}
}

int guard_command_at_gate(struct guard *guard)
{
	const struct trace_request *request = &guard->request;
	struct server server = { .guard = guard };
	bool is_written;

	if (request->run.user)
		child_set_user(request->run.user);
	open_gate(&server);
	if (!proc_is_ours())
		die("cannot read the command's code: /proc is missing, or is another PID namespace's");
	server.file = output_open(request->run.output, STDERR_FILENO);

	/* Under Yama we may read only descendants, so orphans must stay ours. */
	if (prctl(PR_SET_CHILD_SUBREAPER, 1))
		die("cannot adopt the command's orphans: %m");
	child_before_spawn();
	server.command = child_after_spawn(rawpmu_gate_spawn(server.gate, request->argv,
							     child_prepare, NULL));
	/* A call must not wait for the network. CMD has its own copy. */
	unsetenv("DEBUGINFOD_URLS");
	allow_many_files();
	output_begin();
	recording_begin(guard->source);

	serve(&server);
	explain_untraced(&server, untraced_note_totals);
	is_written = recording_end(true);
	judge_end(guard);
	rawpmu_gate_close(server.gate);
	return output_close() && is_written ? server.status : failure_status();
}
