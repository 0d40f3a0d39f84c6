// SPDX-License-Identifier: GPL-2.0
/* The metadata of a CTF trace: its events, and the names of code as labels of enumerations. */
#include <ctype.h>
#include <string.h>

#include "array-size.h"
#include "clocks.h"
#include "common/output.h"
#include "rawpmu-words.h"
#include "report/export-ctf.h"

static const char declarations[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 8; align = 8; } := u8;\n"
	"typealias integer { size = 16; align = 8; } := u16;\n"
	"typealias integer { size = 32; align = 8; } := u32;\n"
	"typealias integer { size = 64; align = 8; } := u64;\n"
	"typealias integer { size = 32; align = 8; signed = true; } := s32;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := s64;\n"
	"typealias integer { size = 64; align = 8; base = 16; } := x64;\n"
	"typealias integer { size = 48; align = 8; base = 16; } := x48;\n"
	"trace { major = 1; minor = 8; byte_order = le;\n"
	"\tpacket.header := struct { u32 magic; }; };\n"
	"env { tracer_name = \"rawpmu\"; };\n";

/* The context's last fields depend on the trace. */
static const char stream_layout[] =
	"typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time;\n"
	"stream {\n"
	"\tpacket.context := struct {\n"
	"\t\ttime timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size;\n"
	"\t};\n"
	"\tevent.header := struct { u16 id; time timestamp; };\n"
	"\tevent.context := struct { u64 seq; u64 time_ns; u32 pid; u32 tid; u32 cpu;";

#define CALL_FIELDS	"s32 nr; string name; string abi; x64 args[6]; x64 ip;"
#define IDENTITY_FIELDS	" string comm; s64 uid;"
#define ARGUMENT_FIELDS	"\tstring path; string path2; u16 argc; string argv[argc]; string sockaddr;\n" \
			"\tu8 cut; u8 unread;\n"

/* In the order that export-ctf.c writes them. */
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

_Static_assert(ARRAY_SIZE(own_fields) <= 16, "an event's id has four bits for the type");

static const char *const field_names[CTF_NR_ENDS][NR_PLACE_WORDS] = {
	[PLACE_FROM] = { "from_sym", "from_obj", "from_line" },
	[PLACE_TO] = { "to_sym", "to_obj", "to_line" },
};

bool ctf_has_event(unsigned int type)
{
	return type < ARRAY_SIZE(own_fields) && own_fields[type];
}

/* A label was escaped for a terminal, so it has no control character. */
static void declare_label(FILE *file, const char *label, unsigned int value, bool is_first)
{
	char *text = output_reserve(file, 2 * strlen(label) + sizeof(",\n\t\t\"\" = ") + DECIMAL_SIZE);

	text = stpcpy(is_first ? text : stpcpy(text, ","), "\n\t\t\"");
	while (*label) {
		size_t plain = strcspn(label, "\\\"");

		text = mempcpy(text, label, plain);
		label += plain;
		if (*label) {
			*text++ = '\\';
			*text++ = *label++;
		}
	}
	output_commit(file, put_unsigned(stpcpy(text, "\" = "), value));
	output_end_record();
}

static void declare_kinds(FILE *file)
{
	output_printf(file, "enum kind : u8 {");
	declare_label(file, rawpmu_kind_name(0), 0, true);
	for (uint32_t kind = 1; kind; kind <<= 1) {
		if (kind & RAWPMU_BRANCH_ANY)
			declare_label(file, rawpmu_kind_name(kind), ctf_kind_value(kind), false);
	}
	output_printf(file, "\n};\n");
}

static void declare_enumeration(FILE *file, const struct ctf_dictionary *dictionary,
				enum place_role end, enum rawpmu_place_word word)
{
	output_printf(file, "\tenum : u8 {");
	if (word == RAWPMU_PLACE_LINE)
		declare_label(file, CTF_NONE, 0, true);
	for (unsigned int value = 1; value <= dictionary->counts[end]; value++) {
		const char *label = place_word(dictionary->places[end][value], word);

		if (label)
			declare_label(file, label, value, value == 1 && word != RAWPMU_PLACE_LINE);
	}
	output_printf(file, "\n\t} %s;\n", field_names[end][word]);
}

static void declare_branch(FILE *file, const struct rawpmu_file_info *info,
			   const struct ctf_dictionary *dictionary)
{
	bool has_strings = dictionary->number == CTF_STRINGS;

	output_printf(file, "struct branch%u {\n\tx%u from; x%u to; %s kind;\n", dictionary->number,
		      dictionary->address_bits, dictionary->address_bits,
		      has_strings ? "string" : "enum kind");
	for (int end = 0; end < CTF_NR_ENDS; end++) {
		for (int word = 0; word < NR_PLACE_WORDS; word++) {
			if (has_strings)
				output_printf(file, "\tstring %s;\n", field_names[end][word]);
			else
				declare_enumeration(file, dictionary, end, word);
		}
	}
	output_printf(file, "%s};\n",
		      info->flags & RAWPMU_TRACE_TIMING ? "\tu8 mispredicted; u16 cycles;\n" : "");
}

/* A field's name is an identifier, and the number keeps it unique. */
static void declare_counts(FILE *file, const struct rawpmu_file_info *info)
{
	for (uint32_t i = 0; i < info->nr_counts; i++) {
		fprintf(file, "\ts64 count%u_", i);
		for (const char *name = info->count_names[i]; *name; name++)
			putc(isalnum((unsigned char)*name) ? *name : '_', file);
		fputs(";\n", file);
	}
}

static void declare_event(FILE *file, const struct rawpmu_file_info *info, unsigned int type,
			  const struct ctf_dictionary *dictionary)
{
	fprintf(file, "event { id = %u; name = \"%s\"; fields := struct {\n\t%s\n",
		ctf_event_id(type, dictionary), rawpmu_record_type_name(type), own_fields[type]);
	if (ctf_has_arguments(info, type))
		fputs(ARGUMENT_FIELDS, file);
	if (ctf_has_history(type)) {
		declare_counts(file, info);
		fprintf(file, "\tu8 fresh; u8 overrun; u8 gap; u8 disturbed; u8 partial; u8 inexact;\n"
			"\tu8 nr_branches; struct branch%u branches[nr_branches];\n", dictionary->number);
	}
	fputs("}; };\n", file);
}

void ctf_declare(FILE *file, const struct rawpmu_file_info *info)
{
	const struct ctf_dictionary *dictionary;
	long long epoch = info->epoch_ns > 0 ? info->epoch_ns : 0;

	fputs(declarations, file);
	fprintf(file, "clock { name = monotonic; freq = %lld; offset_s = %lld; offset = %lld; };\n",
		(long long)NS_PER_SECOND, epoch / NS_PER_SECOND, epoch % NS_PER_SECOND);
	fputs(stream_layout, file);
	fprintf(file, "%s };\n};\n", info->flags & RAWPMU_TRACE_IDENTITY ? IDENTITY_FIELDS : "");
	declare_kinds(file);
	for (unsigned int i = 0; (dictionary = ctf_dictionary(i)); i++) {
		declare_branch(file, info, dictionary);
		/* A reader copies the enumerations for each class, so only those in use are declared. */
		for (unsigned int type = 0; type < ARRAY_SIZE(own_fields); type++) {
			if (i == CTF_STRINGS ? ctf_has_event(type) : dictionary->types & 1U << type)
				declare_event(file, info, type, dictionary);
		}
	}
}
