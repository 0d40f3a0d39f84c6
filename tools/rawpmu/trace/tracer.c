// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "child/child.h"
#include "clocks.h"
#include "common/message.h"
#include "common/output.h"
#include "common/untraced.h"
#include "trace/tracer.h"

/* The longest that a record or a signal waits for us. */
#define IDLE_MS		100
/* How long CMD and its descendants get to die of a signal while still traced. */
#define GRACE_MS	500

struct tracer {
	const struct trace_request *request;
	FILE *file;
	struct rawpmu_symbols *symbols;	/* NULL for bare addresses */
	long long let_go_at_ms;		/* 0 until the first signal */
	bool outlived_signal;		/* CMD handled it, or is slow to die */
	bool detached;
	struct untraced untraced;
};

static void detach(struct tracer *tracer)
{
	if (!tracer->detached && tracer->request->source->detach())
		die("cannot stop tracing: %s", rawpmu_error());
	tracer->detached = true;
}

/*
 * A signal is CMD's business while CMD lives. Once that is gone, it means that
 * the user will not wait for the descendants, which may be daemons.
 */
static void heed_signals(void *arg)
{
	struct tracer *tracer = arg;

	if (take_stop_signal()) {
		if (tracer->request->pid)
			detach(tracer);
		else if (!tracer->let_go_at_ms || tracer->outlived_signal)
			tracer->let_go_at_ms = now_ms() + GRACE_MS;
		tracer->outlived_signal = false;
	}
	if (tracer->let_go_at_ms && now_ms() >= tracer->let_go_at_ms) {
		if (tracer->outlived_signal ? child_was_killed() : child_has_ended())
			detach(tracer);
		tracer->outlived_signal = true;
		tracer->let_go_at_ms = now_ms() + GRACE_MS;
	}
}

/* The record says it too, but nobody may be watching the output. */
static void explain_untraced(struct untraced *untraced, const struct rawpmu_record *record)
{
	enum untraced_cause cause = untraced_add(untraced, record);

	if (!cause)
		return;
	output_flush();
	if (record->type == RAWPMU_RECORD_FORK) {
		untraced_note_first(untraced);
		return;
	}

	untraced->told[cause]++;
	if (record->tid != record->pid)
		return;
	if (cause == UNTRACED_SECURE_EXEC)
		note("process %u runs on untraced: following a setuid or other secure exec needs CAP_SYS_PTRACE",
		     record->pid);
	else
		note("process %u runs on without us: a tracer with CAP_SYS_PTRACE took it over",
		     record->pid);
}

/* These causes are our own failures. The others are the rules of who may trace what. */
static bool lacked_resources(const struct untraced *untraced)
{
	return untraced->count[UNTRACED_AT_LIMIT] || untraced->count[UNTRACED_NO_MEMORY];
}

static void print_held_back(const struct tracer *tracer)
{
	if (tracer->request->printer->idle)
		tracer->request->printer->idle(tracer->file);
}

static bool print_record(struct tracer *tracer, const struct rawpmu_record *record)
{
	const struct source *source = tracer->request->source;
	const struct rawpmu_places *places = NULL;

	if (tracer->symbols) {
		places = rawpmu_symbols_follow(tracer->symbols,
					       source->context ? source->context() : NULL, record);
		if (!places) {
			note("%s", rawpmu_error());
			return false;
		}
	}
	tracer->request->printer->print(tracer->file, record, places);
	explain_untraced(&tracer->untraced, record);
	return output_end_record();
}

/* Until the records end, or false if reading or writing fails. */
static bool copy_records(struct tracer *tracer)
{
	const struct trace_request *request = tracer->request;
	const struct rawpmu_record *record;
	int timeout_ms = 0;
	bool written = true;

	while (written) {
		int got = request->source->read(&record, timeout_ms);

		if (!got)
			return true;
		if (got > 0) {
			written = print_record(tracer, record);
			timeout_ms = 0;
		} else if (errno == EAGAIN) {
			/* Flush before we sleep, and hold nothing back once we have. */
			if (timeout_ms)
				print_held_back(tracer);
			written = output_flush();
			timeout_ms = IDLE_MS;
		} else if (errno != EINTR) {
			note("%s", rawpmu_error());
			return false;
		}
		heed_signals(tracer);
	}
	return false;
}

static void start(const struct trace_request *request)
{
	if (request->pid) {
		catch_stop_signals();
		if (request->source->attach(request->pid))
			die("cannot attach to process %d: %s", request->pid, rawpmu_error());
	} else {
		child_before_spawn();
		child_after_spawn(request->source->spawn(request->argv, child_prepare));
	}
}

/* Each mapped file stays open. CMD has started, and keeps the limit that it was given. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int run_tracer(struct trace_request *request)
{
	struct tracer tracer = { .request = request };
	bool whole;
	int status;

	if (request->user)
		child_set_user(request->user);
	request->config.size = sizeof(request->config);
	request->config.filter = request->filter.bits;
	if (!request->no_symbols)
		request->config.flags |= RAWPMU_TRACE_MAPS;
	request->source->open(&request->config, &request->filter);
	if (!request->no_symbols)
		tracer.symbols = allocated(rawpmu_symbols_open(&request->config,
							       request->symbol_flags));
	tracer.file = output_open(request->output, STDERR_FILENO);
	start(request);
	allow_many_files();
	output_begin();
	if (request->printer->begin)
		request->printer->begin(tracer.file, &request->config);
	output_while_blocked(heed_signals, &tracer);

	whole = copy_records(&tracer);
	/* A fork record may have been dropped. */
	if (request->source->context)
		untraced_ask(&tracer.untraced, request->source->context());
	/* After a failure, this is what lets the threads run on. */
	request->source->close();
	output_while_blocked(NULL, NULL);
	print_held_back(&tracer);
	if (request->printer->end)
		request->printer->end(tracer.file, whole);
	whole &= output_close();
	rawpmu_symbols_close(tracer.symbols);
	untraced_note_totals(&tracer.untraced);

	status = request->pid ? 0 : child_wait();
	return whole && !lacked_resources(&tracer.untraced) ? status : failure_status();
}
