// SPDX-License-Identifier: GPL-2.0
/* CTF 1.8: a directory with the metadata, and one stream that has an event for each record. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/message.h"
#include "common/output.h"
#include "print/history-cache.h"
#include "print/read-loop.h"
#include "print/record-counts.h"
#include "print/syscall-signatures.h"
#include "rawpmu-syscalls.h"
#include "rawpmu-words.h"
#include "report/export-args.h"
#include "report/export-ctf.h"
#include "report/export.h"

#define CTF_MAGIC	0xc1fc1fc1
#define PACKET_SIZE	(256 << 10)
#define TIMING_SIZE	3

/* Room for all of an event but its names of code, and for the bytes that put_integer() spills. */
#define EVENT_ROOM	(1024 + RAWPMU_MAP_NAME_SIZE * LONGEST_ESCAPE + 64 * RAWPMU_MAX_DEPTH)

struct packet_head {
	uint32_t magic;
	uint64_t begin_ns, end_ns;
	uint64_t content_bits, packet_bits;
} __attribute__((packed));

static struct {
	const struct rawpmu_file_info *info;
	const char *path;
	FILE *stream;
	/* A packet starts with its size, so it is gathered first. */
	char *packet;
	size_t size;
	size_t room;
	uint64_t begin_ns;
	uint64_t end_ns;
} ctf;

/* Readers take every file there for a stream. */
static void make_directory(const char *path)
{
	const struct dirent *entry;
	DIR *directory;

	if (mkdir(path, 0700) && errno != EEXIST)
		die("cannot make the directory '%s': %m", path);
	directory = opendir(path);
	if (!directory)
		die("cannot use '%s' as the trace's directory: %m", path);
	while ((entry = readdir(directory))) {
		if (entry->d_name[0] != '.' && strcmp(entry->d_name, "metadata") != 0 &&
		    strcmp(entry->d_name, "records") != 0)
			die("'%s' holds '%s', and a CTF trace needs a directory of its own", path,
			    entry->d_name);
	}
	closedir(directory);
}

static FILE *open_part(const char *directory, const char *name)
{
	static char *path;
	FILE *file;

	free(path);
	if (asprintf(&path, "%s/%s", directory, name) < 0)
		allocated(NULL);
	file = output_open(path, -1);
	output_begin();
	return file;
}

/* The metadata is known only at the end. Until then, that of an earlier trace must not stay. */
static void ctf_open(const char *path, const struct rawpmu_file_info *info,
		     const struct export_options *options)
{
	memset(&ctf, 0, sizeof(ctf));
	ctf.info = info;
	ctf.path = path;
	make_directory(path);
	open_part(path, "metadata");
	if (!output_close())
		exit(STATUS_FAILURE);
	ctf.stream = open_part(path, "records");
}

/* Returns the packet's end, with room for size bytes and for an event. The packet may move. */
static char *reserve(size_t size)
{
	if (ctf.size + size + EVENT_ROOM > ctf.room) {
		ctf.room = 2 * (ctf.size + size + EVENT_ROOM);
		ctf.packet = allocated(realloc(ctf.packet, ctf.room));
	}
	return ctf.packet + ctf.size;
}

static void commit(const char *end)
{
	ctf.size = end - ctf.packet;
}

/* The functions named put_*() return the end of what they wrote. */
static inline char *put_integer(char *at, uint64_t value, int bits)
{
	memcpy(at, &value, sizeof(value));
	return at + bits / 8;
}

static char *put_string(char *at, const char *text)
{
	return stpcpy(at, text) + 1;
}

static char *put_name(char *at, const char *name, size_t longest)
{
	char *copy = allocated(strndup(name, longest));

	at = put_string(put_escaped(at, copy), "");
	free(copy);
	return at;
}

/* Ends the escaped text from start to end. An empty one and a lone dash get other spellings. */
static char *end_text(char *start, char *end)
{
	if (end == start)
		return put_string(start, "\"\"");
	if (end == start + 1 && *start == *CTF_NONE)
		return put_string(start, "\\x2d");
	return put_string(end, "");
}

static char *put_identity(char *at, const struct rawpmu_identity *identity)
{
	if (!identity)
		return put_integer(put_string(at, CTF_NONE), -1, 64);
	return put_integer(end_text(at, put_escaped(at, identity->comm)), identity->uid, 64);
}

static char *put_argument(char *at, enum record_arg kind, const struct rawpmu_arg *arg)
{
	char *end;

	if (!arg->data)
		return put_string(at, CTF_NONE);
	end = put_bare_argument(at, kind, arg);
	return end_text(at, arg->flags & RAWPMU_ARG_CUT ? stpcpy(end, "...") : end);
}

static char *put_argv(char *at, struct rawpmu_arg argv)
{
	char *end = at + sizeof(uint16_t);
	struct rawpmu_arg string;
	uint16_t count = 0;

	for (; rawpmu_argv_take(&argv, &string); count++)
		end = put_argument(end, ARG_ARGV, &string);
	memcpy(at, &count, sizeof(count));
	return end;
}

static char *put_all_arguments(char *at, const struct rawpmu_record *record)
{
	static const char none[] = CTF_NONE "\0" CTF_NONE "\0\0\0" CTF_NONE "\0\0";
	struct record_args args;
	unsigned int flags;

	find_record_args(&args, record);
	if (!args.present)
		return mempcpy(at, none, sizeof(none));
	commit(at);
	at = reserve(ARGUMENTS_TEXT_SIZE);
	for (enum record_arg kind = 0; kind < NR_RECORD_ARGS; kind++) {
		struct rawpmu_arg arg = has_record_arg(&args, kind) ? args.of[kind] : (struct rawpmu_arg){};

		at = kind == ARG_ARGV ? put_argv(at, arg) : put_argument(at, kind, &arg);
	}
	flags = arguments_flags(&args);
	at = put_integer(at, !!(flags & RAWPMU_ARG_CUT), 8);
	return put_integer(at, !!(flags & RAWPMU_ARG_UNREAD), 8);
}

static char *put_call(char *at, const struct rawpmu_record *record)
{
	const struct rawpmu_syscall *call = &record->syscall;

	at = put_integer(at, call->nr, 32);
	at = put_string(put_syscall_name(at, syscall_signature(call)), "");
	at = put_string(at, rawpmu_abi_name(call->abi));
	at = mempcpy(at, call->args, sizeof(call->args));
	at = put_integer(at, record->ip, 64);
	return record->type == RAWPMU_RECORD_EXIT ? put_integer(at, call->ret, 64) : at;
}

static char *put_details(char *at, const struct rawpmu_record *record)
{
	switch (record->type) {
	case RAWPMU_RECORD_FORK:
		at = put_integer(at, record->fork.child, 32);
		at = put_integer(at, !!(record->fork.flags & RAWPMU_FORK_THREAD), 8);
		return put_integer(at, !(record->fork.flags & RAWPMU_FORK_UNTRACED), 8);
	case RAWPMU_RECORD_EXEC:
		at = put_integer(at, record->exec.old_tid, 32);
		return put_name(at, record->exec.comm, sizeof(record->exec.comm));
	case RAWPMU_RECORD_SIGNAL:
		at = put_integer(at, record->signal.signo, 32);
		at = put_integer(at, record->signal.code, 32);
		at = put_integer(at, record->signal.addr, 64);
		return put_integer(at, record->ip, 64);
	case RAWPMU_RECORD_END:
		at = put_string(at, rawpmu_end_reason_name(record->end.reason));
		return put_integer(at, record->end.status, 32);
	case RAWPMU_RECORD_LOST:
		return put_integer(at, record->lost.count, 64);
	case RAWPMU_RECORD_MAP:
		at = put_integer(at, record->map.start, 64);
		at = put_integer(at, record->map.end, 64);
		at = put_integer(at, record->map.offset, 64);
		at = put_integer(at, !!(record->map.flags & RAWPMU_MAP_GONE), 8);
		return put_name(at, rawpmu_map_name(record), RAWPMU_MAP_NAME_SIZE);
	default:
		return put_call(at, record);
	}
}

static char *put_counts_and_flags(char *at, const struct rawpmu_record *record)
{
	for (uint32_t i = 0; i < ctf.info->nr_counts; i++)
		at = put_integer(at, record_counts_value(record, i), 64);
	at = put_integer(at, record->fresh, 8);
	at = put_integer(at, !!(record->flags & RAWPMU_FLAG_OVERRUN), 8);
	at = put_integer(at, !!(record->flags & RAWPMU_FLAG_GAP), 8);
	at = put_integer(at, !!(record->flags & RAWPMU_FLAG_DISTURBED), 8);
	at = put_integer(at, !!(record->flags & RAWPMU_FLAG_PARTIAL), 8);
	at = put_integer(at, !!(record->flags & RAWPMU_FLAG_INEXACT), 8);
	return put_integer(at, record->nr_branches, 8);
}

static char *put_words(char *at, const struct rawpmu_place *place)
{
	for (int word = 0; word < NR_PLACE_WORDS; word++) {
		const char *text = place_word(place, word) ?: CTF_NONE;

		commit(at);
		at = put_string(reserve(strlen(text)), text);
	}
	return at;
}

/* The function, the file and the line. */
static char *put_values(char *at, const struct rawpmu_place *place, uint8_t value)
{
	*at++ = (char)value;
	*at++ = (char)value;
	*at++ = (char)(place->source ? value : 0);
	return at;
}

static bool has_timing(void)
{
	return ctf.info->flags & RAWPMU_TRACE_TIMING;
}

static char *put_timing(char *at, const struct rawpmu_timing *timings, int index)
{
	uint16_t cycles = timings ? timings[index].cycles : 0;

	*at = (char)(timings && timings[index].flags & RAWPMU_TIMING_MISPREDICTED);
	return mempcpy(at + 1, &cycles, sizeof(cycles));
}

/* Timing is no part of a history's id. It ends each branch, and those have one size. */
static void renew_timing(char *at, size_t size, const struct rawpmu_record *record)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);
	const int count = record->nr_branches;

	for (int i = 0; i < count; i++)
		at = put_timing(at + size / count - TIMING_SIZE, timings, i);
}

/* Adds the branches to the packet, and returns the dictionary of their names. */
static struct ctf_dictionary *add_branches(const struct rawpmu_record *record,
					   const struct rawpmu_places *places)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	uint8_t values[RAWPMU_MAX_DEPTH][CTF_NR_ENDS];
	struct ctf_dictionary *dictionary = ctf_dictionary_for(record, places, values);
	char *at = reserve(0);

	for (int i = 0; i < record->nr_branches; i++) {
		const struct rawpmu_place *from = places->branches[i].from;
		const struct rawpmu_place *to = places->branches[i].to;

		at = put_integer(at, branches[i].from, dictionary->address_bits);
		at = put_integer(at, branches[i].to, dictionary->address_bits);
		if (dictionary->number == CTF_STRINGS) {
			at = put_words(put_words(put_string(at, rawpmu_kind_name(from->kind)), from), to);
		} else {
			at = put_integer(at, ctf_kind_value(from->kind), 8);
			at = put_values(at, from, values[i][PLACE_FROM]);
			at = put_values(at, to, values[i][PLACE_TO]);
		}
		if (has_timing())
			at = put_timing(at, rawpmu_timings(record), i);
	}
	commit(at);
	return dictionary;
}

/* The same, from the cache if it can. There, the dictionary's number follows the branches. */
static struct ctf_dictionary *add_history(const struct rawpmu_record *record,
					  const struct rawpmu_places *places)
{
	struct history_key key = { .id = read_history_id(record) };
	size_t size, start = ctf.size;
	const char *cached = history_cache_find(key, &size);
	struct ctf_dictionary *dictionary;
	uint16_t number;

	if (!cached) {
		dictionary = add_branches(record, places);
		number = dictionary->number;
		memcpy(reserve(0), &number, sizeof(number));
		if (number != CTF_STRINGS || !has_timing())
			history_cache_add(key, ctf.packet + start, ctf.size - start + sizeof(number));
		return dictionary;
	}
	size -= sizeof(number);
	memcpy(&number, cached + size, sizeof(number));
	commit(mempcpy(reserve(size), cached, size));
	if (has_timing())
		renew_timing(ctf.packet + start, size, record);
	return ctf_dictionary(number);
}

static bool send_packet(void)
{
	struct packet_head head = { CTF_MAGIC, ctf.begin_ns, ctf.end_ns, 8 * ctf.size, 8 * ctf.size };

	memcpy(ctf.packet, &head, sizeof(head));
	output_write(ctf.stream, ctf.packet, ctf.size);
	ctf.size = 0;
	return output_flush();
}

static bool ctf_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
		    bool is_chosen)
{
	struct ctf_dictionary *dictionary;
	size_t start;
	uint16_t id;
	char *at;

	if (!is_chosen || !ctf_has_event(record->type))
		return true;
	/* A stream's clock may not go back, as that of records from two CPUs can. */
	if (record->time_ns > ctf.end_ns)
		ctf.end_ns = record->time_ns;
	if (!ctf.size) {
		ctf.begin_ns = ctf.end_ns;
		ctf.size = sizeof(struct packet_head);
	}
	/* The id comes first, but follows from the branches. */
	start = ctf.size;
	at = put_integer(reserve(0) + sizeof(id), ctf.end_ns, 64);
	at = put_integer(at, record->seq, 64);
	at = put_integer(at, record->time_ns, 64);
	at = put_integer(at, record->pid, 32);
	at = put_integer(at, record->tid, 32);
	at = put_integer(at, record->cpu, 32);
	if (ctf.info->flags & RAWPMU_TRACE_IDENTITY)
		at = put_identity(at, read_identity(record));
	at = put_details(at, record);
	if (ctf_has_arguments(ctf.info, record->type))
		at = put_all_arguments(at, record);
	if (ctf_has_history(record->type)) {
		commit(put_counts_and_flags(at, record));
		dictionary = add_history(record, places);
	} else {
		commit(at);
		dictionary = ctf_dictionary(CTF_STRINGS);
	}
	id = ctf_event_id(record->type, dictionary);
	memcpy(ctf.packet + start, &id, sizeof(id));
	dictionary->types |= 1U << record->type;
	return ctf.size < PACKET_SIZE || send_packet();
}

static bool ctf_close(void)
{
	bool written;

	if (ctf.size)
		send_packet();
	free(ctf.packet);
	written = output_close();
	/* After a failure, the metadata still serves the packets that were written. */
	ctf_declare(open_part(ctf.path, "metadata"), ctf.info);
	ctf_free_dictionaries();
	return output_close() && written;
}

const struct exporter ctf_exporter = { "ctf", ctf_open, ctf_add, ctf_close };
