// SPDX-License-Identifier: GPL-2.0
/* CTF 1.8: a directory with the metadata, and one stream that has an event for each record. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "array-size.h"
#include "clocks.h"
#include "common/escape.h"
#include "common/message.h"
#include "common/output.h"
#include "print/places.h"
#include "print/record-counts.h"
#include "rawpmu-syscalls.h"
#include "report/export.h"

#define CTF_MAGIC	0xc1fc1fc1
#define PACKET_SIZE	(256 << 10)

static const char declarations[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 8; align = 8; } := u8;\n"
	"typealias integer { size = 16; align = 8; } := u16;\n"
	"typealias integer { size = 32; align = 8; } := u32;\n"
	"typealias integer { size = 64; align = 8; } := u64;\n"
	"typealias integer { size = 32; align = 8; signed = true; } := s32;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := s64;\n"
	"typealias integer { size = 64; align = 8; base = 16; } := x64;\n"
	"trace { major = 1; minor = 8; byte_order = le;\n"
	"\tpacket.header := struct { u32 magic; }; };\n"
	"env { tracer_name = \"rawpmu\"; };\n";

static const char stream_layout[] =
	"typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time;\n"
	"stream {\n"
	"\tpacket.context := struct {\n"
	"\t\ttime timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size;\n"
	"\t};\n"
	"\tevent.header := struct { u16 id; time timestamp; };\n"
	"\tevent.context := struct { u64 seq; u64 time_ns; u32 pid; u32 tid; u32 cpu; };\n"
	"};\n";

#define CALL_FIELDS	"s32 nr; string name; string abi; x64 args[6]; x64 ip;"

/* In the order that put_details() writes them. */
static const char *const own_fields[] = {
	[RAWPMU_RECORD_ENTER] = CALL_FIELDS,
	[RAWPMU_RECORD_EXIT] = (CALL_FIELDS " s64 ret;"),
	[RAWPMU_RECORD_FORK] = "u32 child; u8 thread; u8 followed;",
	[RAWPMU_RECORD_EXEC] = "u32 old_tid; string comm;",
	[RAWPMU_RECORD_SIGNAL] = "s32 signo; s32 code; x64 addr; x64 ip;",
	[RAWPMU_RECORD_END] = "string reason; u32 status;",
	[RAWPMU_RECORD_LOST] = "u64 count;",
	[RAWPMU_RECORD_MAP] = "x64 start; x64 end; x64 offset; u8 gone; string path;",
};

static struct {
	const struct rawpmu_file_info *info;
	FILE *stream;
	/* A packet starts with its size, so it is gathered first. */
	char *packet;
	size_t size;
	size_t room;
	uint64_t begin_ns;
	uint64_t end_ns;
} ctf;

static bool has_history(unsigned int type)
{
	return type != RAWPMU_RECORD_LOST && type != RAWPMU_RECORD_MAP;
}

static bool has_timing(void)
{
	return ctf.info->flags & RAWPMU_TRACE_TIMING;
}

/* A field's name is an identifier, and the number keeps it unique. */
static void declare_counts(FILE *file)
{
	for (uint32_t i = 0; i < ctf.info->nr_counts; i++) {
		fprintf(file, "\ts64 count%u_", i);
		for (const char *name = ctf.info->count_names[i]; *name; name++)
			putc(isalnum((unsigned char)*name) ? *name : '_', file);
		fputs(";\n", file);
	}
}

static void declare(FILE *file)
{
	long long epoch = ctf.info->epoch_ns > 0 ? ctf.info->epoch_ns : 0;

	fputs(declarations, file);
	fprintf(file, "clock { name = monotonic; freq = %lld; offset_s = %lld; offset = %lld; };\n",
		(long long)NS_PER_SECOND, epoch / NS_PER_SECOND, epoch % NS_PER_SECOND);
	fputs(stream_layout, file);
	fprintf(file, "struct branch {\n"
		"\tx64 from; x64 to; string kind; string from_sym; string from_obj; string from_line;\n"
		"\tstring to_sym; string to_obj; string to_line;%s\n};\n",
		has_timing() ? " u8 mispredicted; u16 cycles;" : "");
	for (unsigned int type = 0; type < ARRAY_SIZE(own_fields); type++) {
		if (!own_fields[type])
			continue;
		fprintf(file, "event { id = %u; name = \"%s\"; fields := struct {\n\t%s\n", type,
			record_type_name(type), own_fields[type]);
		if (has_history(type)) {
			declare_counts(file);
			fputs("\tu8 fresh; u8 overrun; u8 gap; u8 disturbed; u8 partial; u8 inexact;\n"
			      "\tu8 nr_branches; struct branch branches[nr_branches];\n", file);
		}
		fputs("}; };\n", file);
	}
}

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

static void ctf_open(const char *path, const struct rawpmu_file_info *info)
{
	ctf.info = info;
	make_directory(path);
	declare(open_part(path, "metadata"));
	if (!output_close())
		exit(STATUS_FAILURE);
	ctf.stream = open_part(path, "records");
}

static void put(const void *bytes, size_t size)
{
	if (ctf.size + size > ctf.room) {
		ctf.room = 2 * (ctf.size + size);
		ctf.packet = allocated(realloc(ctf.packet, ctf.room));
	}
	memcpy(ctf.packet + ctf.size, bytes, size);
	ctf.size += size;
}

static void put_integer(uint64_t value, int bits)
{
	put(&value, bits / 8);
}

static void put_string(const char *text)
{
	put(text, strlen(text) + 1);
}

static void put_name(const char *name, size_t longest)
{
	char *copy = allocated(strndup(name, longest)), *text = escape_text(copy);

	put_string(text);
	free(text);
	free(copy);
}

static void put_call(const struct rawpmu_record *record)
{
	const struct rawpmu_syscall *call = &record->syscall;

	put_integer(call->nr, 32);
	put_string(rawpmu_syscall_name(call->abi, call->nr));
	put_string(rawpmu_abi_name(call->abi));
	put(call->args, sizeof(call->args));
	put_integer(record->ip, 64);
	if (record->type == RAWPMU_RECORD_EXIT)
		put_integer(call->ret, 64);
}

static void put_details(const struct rawpmu_record *record)
{
	switch (record->type) {
	case RAWPMU_RECORD_FORK:
		put_integer(record->fork.child, 32);
		put_integer(!!(record->fork.flags & RAWPMU_FORK_THREAD), 8);
		put_integer(!(record->fork.flags & RAWPMU_FORK_UNTRACED), 8);
		break;
	case RAWPMU_RECORD_EXEC:
		put_integer(record->exec.old_tid, 32);
		put_name(record->exec.comm, sizeof(record->exec.comm));
		break;
	case RAWPMU_RECORD_SIGNAL:
		put_integer(record->signal.signo, 32);
		put_integer(record->signal.code, 32);
		put_integer(record->signal.addr, 64);
		put_integer(record->ip, 64);
		break;
	case RAWPMU_RECORD_END:
		put_string(end_reason_name(record->end.reason));
		put_integer(record->end.status, 32);
		break;
	case RAWPMU_RECORD_LOST:
		put_integer(record->lost.count, 64);
		break;
	case RAWPMU_RECORD_MAP:
		put_integer(record->map.start, 64);
		put_integer(record->map.end, 64);
		put_integer(record->map.offset, 64);
		put_integer(!!(record->map.flags & RAWPMU_MAP_GONE), 8);
		put_name(rawpmu_map_name(record), RAWPMU_MAP_NAME_SIZE);
		break;
	default:
		put_call(record);
	}
}

static void put_words(const struct rawpmu_place *place)
{
	const struct place_words *words = place_words(place);

	put_string(words->function);
	put_string(words->file);
	/* babeltrace2 2.0 shows an empty string as what the field held before. */
	put_string(words->line ?: "-");
}

static void put_history(const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);

	for (uint32_t i = 0; i < ctf.info->nr_counts; i++)
		put_integer(record_counts_value(record, i), 64);
	put_integer(record->fresh, 8);
	put_integer(!!(record->flags & RAWPMU_FLAG_OVERRUN), 8);
	put_integer(!!(record->flags & RAWPMU_FLAG_GAP), 8);
	put_integer(!!(record->flags & RAWPMU_FLAG_DISTURBED), 8);
	put_integer(!!(record->flags & RAWPMU_FLAG_PARTIAL), 8);
	put_integer(!!(record->flags & RAWPMU_FLAG_INEXACT), 8);
	put_integer(record->nr_branches, 8);
	for (int i = 0; i < record->nr_branches; i++) {
		put(&rawpmu_branches(record)[i], sizeof(struct rawpmu_branch));
		put_string(rawpmu_kind_name(places->branches[i].from->kind));
		put_words(places->branches[i].from);
		put_words(places->branches[i].to);
		if (has_timing()) {
			put_integer(timings && timings[i].flags & RAWPMU_TIMING_MISPREDICTED, 8);
			put_integer(timings ? timings[i].cycles : 0, 16);
		}
	}
}

static bool send_packet(void)
{
	const uint32_t magic = CTF_MAGIC;
	uint64_t context[4] = { ctf.begin_ns, ctf.end_ns };

	context[2] = 8 * (sizeof(magic) + sizeof(context) + ctf.size);
	context[3] = context[2];
	fwrite(&magic, sizeof(magic), 1, ctf.stream);
	fwrite(context, sizeof(context), 1, ctf.stream);
	fwrite(ctf.packet, 1, ctf.size, ctf.stream);
	ctf.size = 0;
	return output_flush();
}

static bool ctf_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
		    bool is_chosen)
{
	if (!is_chosen || record->type >= ARRAY_SIZE(own_fields) || !own_fields[record->type])
		return true;
	/* A stream's clock may not go back, as that of records from two CPUs can. */
	if (record->time_ns > ctf.end_ns)
		ctf.end_ns = record->time_ns;
	if (!ctf.size)
		ctf.begin_ns = ctf.end_ns;
	put_integer(record->type, 16);
	put_integer(ctf.end_ns, 64);
	put_integer(record->seq, 64);
	put_integer(record->time_ns, 64);
	put_integer(record->pid, 32);
	put_integer(record->tid, 32);
	put_integer(record->cpu, 32);
	put_details(record);
	if (has_history(record->type))
		put_history(record, places);
	return ctf.size < PACKET_SIZE || send_packet();
}

static bool ctf_close(void)
{
	if (ctf.size)
		send_packet();
	free(ctf.packet);
	return output_close();
}

const struct exporter ctf_exporter = { "ctf", ctf_open, ctf_add, ctf_close };
