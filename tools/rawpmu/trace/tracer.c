// SPDX-License-Identifier: GPL-2.0
/* Runs a trace: opens the source, starts the target, and deals with signals until the end. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "child/child.h"
#include "clocks.h"
#include "common/claim-note.h"
#include "common/message.h"
#include "common/output.h"
#include "common/untraced.h"
#include "family.h"
#include "print/read-loop.h"
#include "print/record-counts.h"
#include "trace/tracer.h"

/* How long CMD and its descendants get to die of a signal while still traced. */
#define GRACE_MS	500
/* A signal that comes this long after we detached is a new one, and not the same sent twice. */
#define INSIST_MS	1000
/* While records keep coming, we look for signals at every so many. */
#define SIGNALS_EVERY	16
/* Nothing waits for us with -a, so the ring must hold all that comes while we are held up. */
#define MACHINE_RING_SIZE	(16U << 20)

struct tracer {
	const struct trace_request *request;
	FILE *file;
	struct rawpmu_source *source;
	long long let_go_at_ms;		/* 0 until the first signal */
	bool outlived_signal;		/* CMD handled it, or is slow to die */
	long long detached_at_ms;	/* 0 until then */
	char *full_cause;		/* why the spool is full, until that has been told */
	struct untraced untraced;
	uint64_t dropped;		/* records */
};

static void detach(struct tracer *tracer)
{
	if (tracer->detached_at_ms)
		return;
	if (rawpmu_source_detach(tracer->source))
		die("cannot stop tracing: %s", rawpmu_error());
	tracer->detached_at_ms = now_ms();
}

/* Standard error may be the very pipe that is stuck. */
static bool can_note(void)
{
	return poll(&(struct pollfd){ .fd = STDERR_FILENO, .events = POLLOUT }, 1, 0) > 0;
}

static void tell_full(struct tracer *tracer)
{
	char *cause = __atomic_exchange_n(&tracer->full_cause, NULL, __ATOMIC_ACQUIRE);

	if (cause)
		note("the spool is full, so traced threads wait for the output: %s", cause);
	free(cause);
}

/* In the source's thread. */
static void on_full(const char *cause, void *arg)
{
	struct tracer *tracer = arg;

	__atomic_store_n(&tracer->full_cause, strdup(cause), __ATOMIC_RELEASE);
	if (can_note())
		tell_full(tracer);
}

/* A slow terminal could take hours over what is in the spool. */
static void give_up(void)
{
	if (can_note())
		note("interrupted again: the rest of the trace is not written");
	_exit(failure_status());
}

/*
 * While CMD lives, a signal is left to it. Once CMD is gone, a signal means that
 * the user will not wait for its descendants, which may be daemons.
 */
static void check_signals(void *arg)
{
	struct tracer *tracer = arg;

	if (take_stop_signal()) {
		if (tracer->detached_at_ms && now_ms() >= tracer->detached_at_ms + INSIST_MS)
			give_up();
		if (!tracer->request->argv[0])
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

/*
 * Tells what is missing, and returns whether that counts as our own failure. It does not if
 * it follows from who may trace what, or from --drop for a command or processes.
 */
static bool tell_losses(struct tracer *tracer)
{
	bool dropped = tracer->dropped && target_is_scope(&tracer->request->target);
	const uint64_t *untraced = tracer->untraced.count;

	untraced_note_totals(&tracer->untraced);
	if (dropped)
		note("%" PRIu64 " record%s lost, since the ring was full: choose syscalls with -e, or raise --ring-size",
		     tracer->dropped, tracer->dropped == 1 ? " was" : "s were");
	return dropped || untraced[UNTRACED_AT_LIMIT] || untraced[UNTRACED_NO_MEMORY] ||
	       untraced[UNTRACED_BUSY];
}

static void print_held_back(const struct tracer *tracer)
{
	if (tracer->request->printer->idle)
		tracer->request->printer->idle(tracer->file);
}

static bool print_record(const struct rawpmu_record *record, const struct rawpmu_places *places,
			 void *arg)
{
	struct tracer *tracer = arg;
	bool written;

	tracer->request->printer->print(tracer->file, record, places);
	if (record->type == RAWPMU_RECORD_LOST)
		tracer->dropped += record->lost.count;
	if (record->type == RAWPMU_RECORD_FORK || record->type == RAWPMU_RECORD_END)
		explain_untraced(&tracer->untraced, record);
	written = output_end_record();
	if (record->seq % SIGNALS_EVERY == 0)
		check_signals(tracer);
	return written;
}

/* Flush before we sleep, and hold nothing back once we have. */
static bool flush_output(bool timed_out, void *arg)
{
	struct tracer *tracer = arg;
	bool written;

	if (timed_out)
		print_held_back(tracer);
	if (tracer->request->printer->flush)
		tracer->request->printer->flush(tracer->file);
	written = output_flush();
	tell_full(tracer);
	check_signals(tracer);
	return written;
}

static struct rawpmu_source *open_step(struct trace_request *request)
{
	struct rawpmu_source *source;

	if (request->config.filter & RAWPMU_BRANCH_KERNEL)
		die("--step lacks the filter 'k': it sees user mode only");
	if (record_counts_chosen())
		die("--count needs the module and its counters, so it does not go with --step");
	source = rawpmu_source_open_step(&request->config, request->source_flags);
	if (!source)
		die("--step: %s", rawpmu_error());
	return source;
}

static struct rawpmu_source *open_with_ring(struct trace_request *request, uint32_t size)
{
	struct rawpmu_trace_config *config = &request->config;

	config->ring_size = size;
	/*
	 * Waking us for each record would cost the traced threads more than making it. But
	 * a ring that nobody waits for should stay nearly empty.
	 */
	config->wakeup_bytes = size / (request->target.all ? 64 : 4);
	return rawpmu_source_open_module(config, request->source_flags);
}

void die_without_module(void)
{
	if (!IS_X86 && errno == ENODEV)
		die("%s; --count or --depth 0 traces without one", rawpmu_error());
	if (IS_X86 && (errno == ENOENT || errno == ENODEV))
		die("%s; --step needs neither the module nor a recorder", rawpmu_error());
	die("%s", rawpmu_error());
}

static struct rawpmu_source *open_module(struct trace_request *request)
{
	uint32_t least = request->config.ring_size ?: RAWPMU_DEFAULT_RING_SIZE;
	uint32_t size = request->target.all && !request->config.ring_size ? MACHINE_RING_SIZE : least;
	struct rawpmu_source *source = open_with_ring(request, size);

	/* Without CAP_IPC_LOCK, ulimit -l may allow less. */
	while (!source && errno == ENOMEM && size > least) {
		size /= 2;
		source = open_with_ring(request, size);
	}
	if (!source)
		die_without_module();
	record_counts_start(rawpmu_source_context(source));
	note_claim(rawpmu_source_context(source));
	return source;
}

static void start(struct tracer *tracer)
{
	const struct trace_request *request = tracer->request;

	if (request->argv[0]) {
		child_before_spawn();
		child_after_spawn(rawpmu_source_spawn(tracer->source, request->argv, child_prepare,
						      NULL));
		return;
	}
	catch_stop_signals();
	target_attach(&request->target, tracer->source, request->step);
	if (target_is_scope(&request->target)) {
		untraced_ask(&tracer->untraced, rawpmu_source_context(tracer->source));
		untraced_note_first(&tracer->untraced);
	}
}

/* Returns whether every record was read and written. */
static bool print_records(struct tracer *tracer)
{
	static const struct record_handler handler = { print_record, flush_output };
	enum read_result result = read_records(tracer->source, &handler, tracer);

	if (result == READ_SOURCE_FAILED)
		note("%s", rawpmu_error());
	/* A fork record may have been dropped. */
	if (rawpmu_source_context(tracer->source))
		untraced_ask(&tracer->untraced, rawpmu_source_context(tracer->source));
	/* After a failure, this is what lets the threads run on. */
	rawpmu_source_stop(tracer->source);
	return result == READ_ALL;
}

int run_tracer(struct trace_request *request)
{
	struct tracer tracer = { .request = request };
	bool whole;
	int status;

	if (request->run.user)
		child_set_user(request->run.user);
	request->config.size = sizeof(request->config);
	tracer.source = request->step ? open_step(request) : open_module(request);
	rawpmu_source_on_full(tracer.source, on_full, &tracer);
	if (request->opened)
		request->opened(tracer.source);
	tracer.file = output_open(request->run.output, STDERR_FILENO);
	start(&tracer);
	/* Each mapped file stays open. */
	allow_many_files();
	output_begin();
	if (request->printer->begin)
		request->printer->begin(tracer.file, rawpmu_source_get_info(tracer.source));

	output_while_blocked(check_signals, &tracer);
	whole = print_records(&tracer);
	output_while_blocked(NULL, NULL);
	print_held_back(&tracer);
	if (request->printer->end)
		request->printer->end(tracer.file, whole);
	whole &= output_close();
	rawpmu_source_close(tracer.source);
	tell_full(&tracer);
	whole &= !tell_losses(&tracer);

	status = request->argv[0] ? child_wait() : 0;
	return whole ? status : failure_status();
}
