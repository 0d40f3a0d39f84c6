// SPDX-License-Identifier: GPL-2.0
/*
 * A timeline for Perfetto, in the Trace Event format, which is JSON. Each syscall is a
 * slice on its thread's track. Readers sort the events, so a call is written when it ends.
 */
#include <string.h>
#include <sys/param.h>

#include "common/output.h"
#include "print/call.h"
#include "print/history-cache.h"
#include "print/places.h"
#include "print/read-loop.h"
#include "print/record-counts.h"
#include "print/syscall-signatures.h"
#include "rawpmu-syscalls.h"
#include "rawpmu-words.h"
#include "report/export-args.h"
#include "report/export-stack.h"
#include "report/export-threads.h"
#include "report/export.h"
#include "syscall-abi.h"

/* Room for all of an event but its call, its counts and its code path. */
#define EVENT_ROOM	1024
#define NS_PER_US	1000

static struct {
	FILE *file;
	const struct rawpmu_file_info *info;
	unsigned int depth;
	const char *before_event;
} timeline;

/*
 * Each put_*() returns the end of what it wrote. A viewer shows a name as it is, so all
 * text is first escaped for a terminal, in here. JSON then needs at most twice the room.
 */
static char scratch[CALL_TEXT_SIZE + STACK_TEXT_SIZE];

static char *put_scratch(char *text, const char *start, char *end)
{
	for (*end = '\0'; start < end; start++) {
		size_t plain = strcspn(start, "\\\"");

		text = mempcpy(text, start, plain);
		start += plain;
		if (*start) {
			*text++ = '\\';
			*text++ = *start;
		}
	}
	return text;
}

/* The key comes with its comma and its colon. The value is in the scratch, up to end. */
static char *put_member(char *text, const char *key, char *end)
{
	return stpcpy(put_scratch(stpcpy(stpcpy(text, key), "\""), scratch, end), "\"");
}

static char *put_comm(char *text, const char *key, const char *comm)
{
	char name[COMM_SIZE] = {};

	memcpy(name, comm, COMM_SIZE - 1);
	return put_member(text, key, put_escaped(scratch, name));
}

static char *put_microseconds(char *text, const char *key, uint64_t ns)
{
	text = put_unsigned(stpcpy(text, key), ns / NS_PER_US);
	*text++ = '.';
	for (unsigned int unit = NS_PER_US / 10; unit; unit /= 10)
		*text++ = (char)('0' + ns / unit % 10);
	return text;
}

/* The name needs no escape. */
static char *start_event(size_t room, const char *name, uint32_t pid, uint32_t tid)
{
	char *text = output_reserve(timeline.file, EVENT_ROOM + room);

	text = stpcpy(stpcpy(stpcpy(text, timeline.before_event), "{\"name\":\""), name);
	timeline.before_event = ",\n";
	text = put_unsigned(stpcpy(text, "\",\"pid\":"), pid);
	return put_unsigned(stpcpy(text, ",\"tid\":"), tid);
}

/* Without a duration, the event is an instant. This opens its args. */
static char *put_time(char *text, const char *category, const struct rawpmu_record *record,
		      int64_t duration_ns)
{
	text = put_microseconds(stpcpy(stpcpy(text, ",\"cat\":\""), category), "\",\"ts\":",
				record->time_ns);
	if (duration_ns >= 0)
		text = put_microseconds(text, ",\"ph\":\"X\",\"dur\":", duration_ns);
	else if (record->type == RAWPMU_RECORD_LOST)
		text = stpcpy(text, ",\"ph\":\"i\",\"s\":\"g\"");
	else
		text = stpcpy(text, ",\"ph\":\"i\",\"s\":\"t\"");
	return put_unsigned(stpcpy(text, ",\"args\":{\"seq\":"), record->seq);
}

/* The branches are one string, which Perfetto keeps only once for all the slices that share it. */
static void end_with_code_path(char *text, const struct rawpmu_record *record,
			       const struct rawpmu_places *places, uint64_t history_id)
{
	struct history_key key = { history_id, (uint64_t)places->ip->id << 16 | record->flags };
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	const size_t count = MIN(record->nr_branches, timeline.depth);
	size_t size;
	const char *cached = history_cache_find(key, &size);
	char *start;

	output_commit(timeline.file, text);
	if (cached) {
		output_write(timeline.file, cached, size);
		return;
	}
	start = output_reserve(timeline.file, EVENT_ROOM + 2 * (STACK_TEXT_SIZE + count * BRANCH_TEXT_SIZE));
	text = put_member(start, ",\"stack\":", put_stack(scratch, record, places, timeline.info));
	if (record->flags & RAWPMU_FLAG_GAP)
		text = stpcpy(text, ",\"gap\":true");
	for (size_t i = 0; i < count; i++) {
		text = stpcpy(text, i ? "\\n" : ",\"branches\":\"");
		text = put_scratch(text, scratch, put_branch(scratch, &branches[i], &places->branches[i]));
	}
	text = stpcpy(text, count ? "\"}}" : "}}");
	history_cache_add(key, start, text - start);
	output_commit(timeline.file, text);
}

/* A call's text has them too, but a query finds them more easily on their own. */
static char *put_copies(char *text, const struct record_args *args)
{
	for (enum record_arg kind = 0; kind < NR_RECORD_ARGS; kind++) {
		if (!has_record_arg(args, kind))
			continue;
		text = stpcpy(stpcpy(text, ",\""), argument_name(kind));
		if (!args->of[kind].data)
			text = stpcpy(text, "\":null");
		else if (kind == ARG_ARGV)
			text = put_member(text, "\":", put_copy(scratch, args, kind));
		else
			text = put_member(text, "\":", put_bare_argument(scratch, kind, &args->of[kind]));
	}
	return arguments_flags(args) & RAWPMU_ARG_CUT ? stpcpy(text, ",\"cut\":true") : text;
}

static void add_call(const struct whole_call *call)
{
	const struct rawpmu_record *record = call->first;
	char *text = start_event(2 * (CALL_TEXT_SIZE + ARGUMENTS_TEXT_SIZE) + record_counts_room(),
				 syscall_signature(&record->syscall)->name, record->pid, record->tid);
	struct record_args args;

	text = put_time(text, "syscall", record, call->duration_ns);
	text = put_member(text, ",\"call\":", put_call(scratch, record, call->later));
	if (call->exit) {
		char *end = put_result(scratch, &call->exit->syscall);

		text = put_scratch(stpcpy(text, ",\"result\":\""), scratch + strlen(" = "), end);
		text = record_counts_put_json(stpcpy(text, "\""), call->exit);
	}
	if (record->type == RAWPMU_RECORD_EXIT)
		text = stpcpy(text, ",\"resumed\":true");
	if (!abi_is_native(record->syscall.abi))
		text = put_member(text, ",\"abi\":", stpcpy(scratch, rawpmu_abi_name(record->syscall.abi)));
	find_call_args(&args, call);
	text = put_copies(text, &args);
	if (*call->names.thread)
		text = put_comm(text, ",\"comm\":", call->names.thread);
	if (call->uid >= 0)
		text = put_signed(stpcpy(text, ",\"uid\":"), call->uid);
	end_with_code_path(text, record, call->places, call->history_id);
}

static char *put_details(char *text, const struct rawpmu_record *record)
{
	struct record_args args;

	switch (record->type) {
	case RAWPMU_RECORD_FORK:
		return put_unsigned(stpcpy(text, ",\"child\":"), record->fork.child);
	case RAWPMU_RECORD_EXEC:
		find_record_args(&args, record);
		return put_copies(put_comm(text, ",\"comm\":", record->exec.comm), &args);
	case RAWPMU_RECORD_SIGNAL:
		text = put_signed(stpcpy(text, ",\"code\":"), record->signal.code);
		return put_member(text, ",\"addr\":", put_hex(scratch, record->signal.addr));
	case RAWPMU_RECORD_END:
		text = put_member(text, ",\"reason\":",
				  stpcpy(scratch, rawpmu_end_reason_name(record->end.reason)));
		return put_unsigned(stpcpy(text, ",\"status\":"), record->end.status);
	default:
		return put_unsigned(stpcpy(text, ",\"count\":"), record->lost.count);
	}
}

static void add_instant(const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	const char *type = rawpmu_record_type_name(record->type);
	bool is_signal = record->type == RAWPMU_RECORD_SIGNAL;
	char *text = start_event(2 * ARGUMENTS_TEXT_SIZE,
				 is_signal ? rawpmu_signal_name(record->signal.signo) : type,
				 record->pid, record->tid);

	text = put_details(put_time(text, type, record, -1), record);
	if (is_signal)
		end_with_code_path(text, record, places, read_history_id(record));
	else
		output_commit(timeline.file, stpcpy(text, "}}"));
}

static void add_name(const char *event, uint32_t pid, uint32_t tid, const char *name)
{
	char *text;

	if (!*name)
		return;
	text = put_comm(start_event(0, event, pid, tid), ",\"ph\":\"M\",\"args\":{\"name\":", name);
	output_commit(timeline.file, stpcpy(text, "}}"));
}

static void name_thread(uint32_t pid, uint32_t tid, const char *name)
{
	add_name("thread_name", pid, tid, name);
}

static void name_process(uint32_t pid, const char *name)
{
	add_name("process_name", pid, pid, name);
}

static void perfetto_open(const char *path, const struct rawpmu_file_info *info,
			  const struct export_options *options)
{
	static const struct thread_handler handler = { add_call, name_thread, name_process };

	timeline.file = output_open(path, -1);
	timeline.info = info;
	timeline.depth = options->depth;
	timeline.before_event = "\n";
	threads_begin(&handler, info);
	output_begin();
	output_printf(timeline.file, "{\"traceEvents\":[");
}

static bool perfetto_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
			 bool is_chosen)
{
	threads_add(record, places, is_chosen);
	if (is_chosen && record->type >= RAWPMU_RECORD_FORK && record->type <= RAWPMU_RECORD_LOST)
		add_instant(record, places);
	return output_end_record();
}

static bool perfetto_close(void)
{
	threads_end();
	output_printf(timeline.file, "\n]}\n");
	return output_close();
}

const struct exporter perfetto_exporter = { "perfetto", perfetto_open, perfetto_add, perfetto_close };
