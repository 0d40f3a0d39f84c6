// SPDX-License-Identifier: GPL-2.0
/* Prints a JSON object for each record. jansson is too slow for that, and only escapes. */
#include <string.h>

#include "array-size.h"
#include "common/escape.h"
#include "common/output.h"
#include "print/history-cache.h"
#include "print/json-args.h"
#include "print/places.h"
#include "print/printer.h"
#include "print/read-loop.h"
#include "print/record-counts.h"
#include "print/syscall-signatures.h"
#include "print/times.h"
#include "print/view.h"
#include "rawpmu-syscalls.h"
#include "rawpmu-words.h"
#include "syscall-abi.h"

/* Room for all of a record and of a branch, but for names of code and counts. */
#define RECORD_ROOM	2048
#define BRANCH_ROOM	160
/* Parts of a record's room. */
#define THREAD_ROOM	208
#define USUAL_THREAD_ROOM 96
#define CALL_ROOM	112

#define NR_CACHED_CPUS	16
#define NR_CACHED_CALLS	251

/* Each of these writes what comes before a value, and then the value. They return the end. */
static inline char *put_bool(char *text, const char *key, bool value)
{
	text = stpcpy(text, key);
	return value ? stpcpy(text, "true") : stpcpy(text, "false");
}

static inline char *put_name(char *text, const char *key, const char *name)
{
	return stpcpy(stpcpy(stpcpy(stpcpy(text, key), "\""), name), "\"");
}

static inline char *put_address(char *text, const char *key, uint64_t value)
{
	return stpcpy(put_hex(stpcpy(stpcpy(text, key), "\""), value), "\"");
}

static char *put_keys(char *text, const struct place_text *keys)
{
	return mempcpy(text, keys->text, keys->length);
}

struct thread_keys {
	uint32_t pid, tid, cpu;
	bool has_identity;
	struct rawpmu_identity identity;
	size_t length, length_without_comm;
	char text[THREAD_ROOM];
};

static __attribute__((noinline)) void make_thread_keys(struct thread_keys *keys,
						       const struct rawpmu_record *record,
						       const struct rawpmu_identity *identity)
{
	char *end = put_unsigned(stpcpy(keys->text, ",\"pid\":"), record->pid);

	end = put_unsigned(stpcpy(end, ",\"tid\":"), record->tid);
	end = put_unsigned(stpcpy(end, ",\"cpu\":"), record->cpu);
	if (identity) {
		keys->identity = *identity;
		end = put_unsigned(stpcpy(end, ",\"uid\":"), identity->uid);
		if (identity->euid != identity->uid)
			end = put_unsigned(stpcpy(end, ",\"euid\":"), identity->euid);
	}
	keys->length_without_comm = end - keys->text;
	if (identity)
		end = stpcpy(put_json_escaped(stpcpy(end, ",\"comm\":\""), identity->comm), "\"");
	keys->length = end - keys->text;
	keys->pid = record->pid;
	keys->tid = record->tid;
	keys->cpu = record->cpu;
	keys->has_identity = identity;
}

/* Most records come from a thread that has just made one, on the same CPU. */
static char *put_thread(char *text, const struct rawpmu_record *record,
			const struct rawpmu_identity *identity)
{
	static struct thread_keys by_cpu[NR_CACHED_CPUS];
	struct thread_keys *keys = &by_cpu[record->cpu % NR_CACHED_CPUS];

	if (keys->pid != record->pid || keys->tid != record->tid || keys->cpu != record->cpu ||
	    !keys->length || keys->has_identity != !!identity ||
	    (identity && memcmp(&keys->identity, identity, sizeof(*identity))))
		make_thread_keys(keys, record, identity);
	/* A copy of fixed size needs no call. */
	if (keys->length <= USUAL_THREAD_ROOM)
		memcpy(text, keys->text, USUAL_THREAD_ROOM);
	else
		memcpy(text, keys->text, THREAD_ROOM);
	/* An exec has the name in a field of its own. */
	return text + (record->type == RAWPMU_RECORD_EXEC ? keys->length_without_comm : keys->length);
}

struct number_text {
	uint64_t value;
	size_t length;
	char text[32];
};

/* A register often holds what it did in the record before. */
static inline char *put_register(char *text, struct number_text *last, uint64_t value)
{
	if (last->value != value || !last->length) {
		last->value = value;
		last->length = put_hex(last->text, value) - last->text;
	}
	memcpy(text, last->text, sizeof(last->text));
	return text + last->length;
}

/* The upper digits change ten times a second. */
static char *put_time_ns(char *text, uint64_t ns)
{
	static struct number_text last;

	if (ns < TEN_TO_THE_8)
		return put_unsigned(text, ns);
	if (last.value != ns / TEN_TO_THE_8) {
		last.value = ns / TEN_TO_THE_8;
		last.length = put_unsigned(last.text, last.value) - last.text;
	}
	memcpy(text, last.text, sizeof(last.text));
	return put_eight_digits(text + last.length, ns % TEN_TO_THE_8);
}

static char *put_call_name(char *text, const struct rawpmu_syscall *call)
{
	static struct call_name {
		int32_t nr;
		uint32_t abi;
		size_t length;
		char text[CALL_ROOM];
	} names[NR_CACHED_CALLS];
	struct call_name *name = &names[(uint32_t)call->nr % NR_CACHED_CALLS];

	if (name->nr != call->nr || name->abi != call->abi || !name->length) {
		char *end = put_signed(stpcpy(name->text, ",\"nr\":"), call->nr);

		end = put_syscall_name(stpcpy(end, ",\"name\":\""), syscall_signature(call));
		name->length = put_name(end, "\",\"abi\":", rawpmu_abi_name(call->abi)) - name->text;
		name->nr = call->nr;
		name->abi = call->abi;
	}
	memcpy(text, name->text, sizeof(name->text));
	return text + name->length;
}

static char *put_name_and_registers(char *text, const struct rawpmu_syscall *call)
{
	static struct number_text last[ARRAY_SIZE(call->args)];

	text = stpcpy(put_call_name(text, call), ",\"args\":[\"");
#pragma GCC unroll 6
	for (size_t i = 0; i < ARRAY_SIZE(last); i++)
		text = stpcpy(put_register(text, &last[i], call->args[i]), "\",\"");
	return stpcpy(text - 2, "]");
}

static char *put_syscall(char *text, const struct rawpmu_record *record)
{
	const struct rawpmu_syscall *call = &record->syscall;
	const char *subcall = abi_has_subcalls(call->abi) ? rawpmu_syscall_subcall(call) : NULL;
	const char *error;

	text = put_name_and_registers(text, call);
	if (subcall)
		text = put_name(text, ",\"subcall\":", subcall);
	text = put_json_args(text, record);
	if (record->type != RAWPMU_RECORD_EXIT)
		return text;

	text = put_signed(stpcpy(text, ",\"ret\":"), call->ret);
	error = rawpmu_syscall_errno(call) ? rawpmu_errno_name(rawpmu_syscall_errno(call)) : NULL;
	return error ? put_name(text, ",\"error\":", error) : text;
}

static char *put_fork(char *text, const struct rawpmu_record *record)
{
	const char *cause = rawpmu_fork_cause_name(&record->fork);

	text = put_unsigned(stpcpy(text, ",\"child\":"), record->fork.child);
	text = put_bool(text, ",\"thread\":", record->fork.flags & RAWPMU_FORK_THREAD);
	text = put_bool(text, ",\"followed\":", !(record->fork.flags & RAWPMU_FORK_UNTRACED));
	return cause ? put_name(text, ",\"cause\":", cause) : text;
}

static char *put_exec(char *text, const struct rawpmu_exec *exec)
{
	char comm[sizeof(exec->comm) + 1] = {};

	memcpy(comm, exec->comm, sizeof(exec->comm));
	text = put_unsigned(stpcpy(text, ",\"old_tid\":"), exec->old_tid);
	return stpcpy(put_json_escaped(stpcpy(text, ",\"comm\":\""), comm), "\"");
}

static char *put_signal(char *text, const struct rawpmu_signal *signal)
{
	text = put_signed(stpcpy(text, ",\"signo\":"), signal->signo);
	text = put_name(text, ",\"signal\":", rawpmu_signal_name(signal->signo));
	text = put_signed(stpcpy(text, ",\"code\":"), signal->code);
	return put_address(text, ",\"addr\":", signal->addr);
}

static char *put_map(char *text, const struct rawpmu_record *record,
		     const struct rawpmu_places *places)
{
	const struct rawpmu_map *map = &record->map;
	const char *name = rawpmu_map_name(record);

	text = put_address(text, ",\"start\":", map->start);
	text = put_address(text, ",\"end\":", map->end);
	text = put_bool(text, ",\"gone\":", map->flags & RAWPMU_MAP_GONE);
	if (map->flags & RAWPMU_MAP_GONE)
		return text;
	text = put_json_escaped(stpcpy(text, ",\"path\":\""), *name ? name : "[anon]");
	text = put_address(text, "\",\"offset\":", map->offset);
	text = put_bool(text, ",\"writable\":", map->flags & RAWPMU_MAP_WRITABLE);
	text = put_bool(text, ",\"shared\":", map->flags & RAWPMU_MAP_SHARED);
	text = put_bool(text, ",\"unlinked\":", map->flags & RAWPMU_MAP_UNLINKED);
	if (!places || !places->mapped->build_id_size)
		return text;
	text = stpcpy(text, ",\"build_id\":\"");
	text = put_hex_bytes(text, places->mapped->build_id, places->mapped->build_id_size);
	return stpcpy(text, "\"");
}

static char *put_details(char *text, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	switch (record->type) {
	case RAWPMU_RECORD_ENTER:
	case RAWPMU_RECORD_EXIT:
		return put_syscall(text, record);
	case RAWPMU_RECORD_FORK:
		return put_fork(text, record);
	case RAWPMU_RECORD_EXEC:
		return put_json_args(put_exec(text, &record->exec), record);
	case RAWPMU_RECORD_SIGNAL:
		return put_signal(text, &record->signal);
	case RAWPMU_RECORD_END:
		text = put_name(text, ",\"reason\":", rawpmu_end_reason_name(record->end.reason));
		return put_unsigned(stpcpy(text, ",\"status\":"), record->end.status);
	case RAWPMU_RECORD_LOST:
		return put_unsigned(stpcpy(text, ",\"count\":"), record->lost.count);
	case RAWPMU_RECORD_MAP:
		return put_map(text, record, places);
	default:
		return text;
	}
}

/* A key is left out where the hardware did not say. */
static char *put_timing(char *text, const struct rawpmu_timing *timing)
{
	if (timing->flags & (RAWPMU_TIMING_PREDICTED | RAWPMU_TIMING_MISPREDICTED))
		text = put_bool(text, ",\"mispredicted\":", timing->flags & RAWPMU_TIMING_MISPREDICTED);
	if (timing->cycles)
		text = put_unsigned(stpcpy(text, ",\"cycles\":"), timing->cycles);
	if (timing->flags & RAWPMU_TIMING_IN_TX)
		text = stpcpy(text, ",\"in_tx\":true");
	if (timing->flags & RAWPMU_TIMING_ABORT)
		text = stpcpy(text, ",\"abort\":true");
	return text;
}

static char *put_flags(char *text, unsigned int flags)
{
	text = stpcpy(text, ",\"flags\":[");
	flags &= ~RAWPMU_FLAG_PAYLOAD;
	if (flags == RAWPMU_FLAG_OVERRUN)
		return stpcpy(text, "\"overrun\"]");
	for (const char *name; flags && (name = rawpmu_flags_take_name(&flags));)
		text = put_name(text, text[-1] == '[' ? "" : ",", name);
	return stpcpy(text, "]");
}

/* Prints as many branches as the key's variant says, and ends the record. */
static void print_branches(FILE *file, const struct rawpmu_record *record,
			   const struct rawpmu_places *places, struct history_key key)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	const struct place_text *from[RAWPMU_MAX_DEPTH], *to[RAWPMU_MAX_DEPTH];
	const size_t count = key.variant;
	size_t room = (count + 1) * BRANCH_ROOM;
	char *start, *text;

	for (size_t i = 0; places && i < count; i++) {
		from[i] = place_json(places->branches[i].from, PLACE_FROM);
		to[i] = place_json(places->branches[i].to, PLACE_TO);
		room += from[i]->length + to[i]->length;
	}
	start = output_reserve(file, room);
	text = stpcpy(start, ",\"branches\":[");
	for (size_t i = 0; i < count; i++) {
		text = put_hex(stpcpy(text, "{\"from\":\""), branches[i].from);
		text = put_hex(stpcpy(text, "\",\"to\":\""), branches[i].to);
		*text++ = '"';
		if (places)
			text = put_keys(put_keys(text, from[i]), to[i]);
		if (timings)
			text = put_timing(text, &timings[i]);
		text = mempcpy(text, "},", 2);
	}
	/* The last branch has no comma. */
	text = stpcpy(count ? text - 1 : text, "]}\n");
	history_cache_add(key, start, text - start);
	output_commit(file, text);
}

static void print_history(FILE *file, const struct rawpmu_record *record,
			  const struct rawpmu_places *places, unsigned int count)
{
	struct history_key key = { rawpmu_timings(record) || !count ? 0 : read_history_id(record), count };
	size_t size;
	const char *cached = history_cache_find(key, &size);

	/* All that we add to the cache is output too, so a flush comes before the bytes change. */
	if (!cached)
		print_branches(file, record, places, key);
	else if (history_cache_will_last(key))
		output_in_place(file, cached, size);
	else
		output_write(file, cached, size);
}

static void print_record(FILE *file, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	static struct number_text last_ip;
	const struct place_text *ip = NULL;
	const char *type = rawpmu_record_type_name(record->type);
	size_t room = RECORD_ROOM + (record->nr_counts ? record_counts_room() : 0);
	struct shown shown;
	char *text;

	if (!type)
		return;
	view_record(&shown, record);
	if (places && rawpmu_record_has_ip(record)) {
		ip = place_json(places->ip, PLACE_IP);
		room += ip->length;
	}
	/* Arguments and the name of a map are within their record. */
	text = output_reserve(file, room + (size_t)record->size * JSON_ARG_GROWTH);

	/* A constant string needs no call. */
	if (record->type == RAWPMU_RECORD_ENTER)
		text = put_name(text, "{\"type\":", "enter");
	else if (record->type == RAWPMU_RECORD_EXIT)
		text = put_name(text, "{\"type\":", "exit");
	else
		text = put_name(text, "{\"type\":", type);
	text = put_unsigned(stpcpy(text, ",\"seq\":"), record->seq);
	text = put_thread(text, record, shown.identity);
	text = put_time_ns(stpcpy(text, ",\"time_ns\":"), record->time_ns);
	if (view.time_style)
		text = stpcpy(put_utc(stpcpy(text, ",\"time\":\""), record->time_ns + view.epoch_ns), "\"");
	text = put_details(text, record, places);
	if (view.durations && shown.has_duration)
		text = put_unsigned(stpcpy(text, ",\"duration_ns\":"), shown.duration_ns);
	if (rawpmu_record_has_ip(record))
		text = stpcpy(put_register(stpcpy(text, ",\"ip\":\""), &last_ip, record->ip), "\"");
	if (ip)
		text = put_keys(text, ip);
	if (record->nr_counts)
		text = record_counts_put_json(text, record);
	if (record->type == RAWPMU_RECORD_LOST) {
		output_commit(file, stpcpy(text, "}\n"));
		return;
	}
	text = put_unsigned(stpcpy(text, ",\"fresh\":"), shown.fresh);
	output_commit(file, put_flags(text, shown.flags));
	print_history(file, record, places, shown.nr_branches);
}

static void begin(FILE *file, const struct rawpmu_file_info *info)
{
	view_begin(info);
}

const struct printer json_printer = { .begin = begin, .print = print_record };
