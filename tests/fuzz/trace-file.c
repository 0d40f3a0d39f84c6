// SPDX-License-Identifier: GPL-2.0
/* Trace files: reading them, and all that the command makes of their records. */
#include <zlib.h>

#include "fuzz.h"
#include "lib/trace/file/format.h"
#include "tools/rawpmu/common/command.h"

/* Otherwise no changed entry would get past its checksum. */
static struct input with_checksums(struct input input)
{
	size_t at = FILE_MAGIC_SIZE + sizeof(uint32_t);

	while (at + ENTRY_HEAD_SIZE <= input.size) {
		const uint8_t *entry = (uint8_t *)input.bytes + at;
		size_t size = ENTRY_HEAD_SIZE + entry[1] + (entry[2] << 8);
		uint32_t crc;

		at += size + ENTRY_CRC_SIZE;
		if (at > input.size)
			break;
		crc = crc32(0, entry, size);
		memcpy(input.bytes + at - sizeof(crc), &crc, sizeof(crc));
	}
	return input;
}

static void describe_place(FILE *out, const struct rawpmu_place *place)
{
	fprintf(out, "%.1000s+%lx %.1000s+%lx %.1000s:%u %x\n", place->object->path, place->offset,
		place->symbol ?: "", place->symbol_offset, place->source ?: "", place->line,
		place->kind);
}

static void describe(FILE *out, const struct rawpmu_record *record,
		     const struct rawpmu_places *places)
{
	struct rawpmu_record head = *record;

	require(record->size % 8 == 0 && record->fresh <= record->nr_branches &&
		record->size >= sizeof(*record) + record->nr_counts * sizeof(uint64_t) +
				record->nr_branches * sizeof(struct rawpmu_branch),
		"record %llu does not hold its parts", record->seq);
	if (record->type == RAWPMU_RECORD_MAP) {
		/* A file keeps neither the id nor what follows the name's end. */
		head.map.file_id = 0;
		head.size = 0;
		fprintf(out, "%s %.1000s\n", rawpmu_map_name(record), places->mapped->path);
	} else {
		fwrite(record + 1, 1, record->size - sizeof(*record), out);
	}
	fwrite(&head, sizeof(head), 1, out);
	describe_place(out, places->ip);
	for (int i = 0; i < record->nr_branches; i++) {
		describe_place(out, places->branches[i].from);
		describe_place(out, places->branches[i].to);
	}
}

struct reading {
	struct input contents;	/* all that the reader gave */
	struct input copy;	/* the same, written as a new file */
	bool is_whole;
};

static void copy_records(struct rawpmu_file_reader *reader, struct reading *reading)
{
	FILE *contents = open_memstream(&reading->contents.bytes, &reading->contents.size);
	FILE *copy = open_memstream(&reading->copy.bytes, &reading->copy.size);
	struct rawpmu_file_writer *writer = rawpmu_file_create(copy, rawpmu_file_get_info(reader));
	const struct rawpmu_record *record;
	const struct rawpmu_places *places;
	int got;

	require(writer, "%s", rawpmu_error());
	while ((got = rawpmu_file_read(reader, &record, &places)) > 0) {
		describe(contents, record, places);
		require(!rawpmu_file_write(writer, record, places), "%s", rawpmu_error());
	}
	require(!got || errno == ENODATA || errno == EBADMSG, "%s", rawpmu_error());
	reading->is_whole = !got;
	require(!rawpmu_file_finish(writer, true), "%s", rawpmu_error());
	fclose(contents);
	fclose(copy);
}

static struct reading read_file(struct input file)
{
	FILE *stream = fmemopen(file.bytes, file.size, "r");
	struct rawpmu_file_reader *reader = rawpmu_file_open(stream, RAWPMU_SYMBOLS_LINES);
	struct reading reading = {};

	if (reader)
		copy_records(reader, &reading);
	else
		require_cause();
	rawpmu_file_close(reader);
	fclose(stream);
	return reading;
}

/* Whatever the reader takes from a file, the writer keeps unchanged. */
void fuzz_trace_file(struct input input)
{
	struct reading first = read_file(with_checksums(input)), second;

	if (!first.copy.bytes)
		return;
	second = read_file(first.copy);
	require(second.is_whole, "the copy is unreadable: %s", rawpmu_error());
	require(first.contents.size == second.contents.size &&
		!memcmp(first.contents.bytes, second.contents.bytes, first.contents.size),
		"the copy has other records");
	free(first.contents.bytes);
	free(first.copy.bytes);
	free(second.contents.bytes);
	free(second.copy.bytes);
}

static const char *save_trace(struct input input)
{
	return save("input", with_checksums(input));
}

void fuzz_report_text(struct input input)
{
	run_command(&report_command, WORDS("--lines", save_trace(input)));
}

void fuzz_report_json(struct input input)
{
	run_command(&report_command, WORDS("--json", "--lines", save_trace(input)));
}

void fuzz_report_summary(struct input input)
{
	run_command(&report_command, WORDS("--summary", save_trace(input)));
	run_command(&report_command, WORDS("--json", "--summary", "input"));
}

void fuzz_export_perf(struct input input)
{
	run_command(&export_command, WORDS("--to=perf", "-o", "perf.data", save_trace(input)));
}

void fuzz_export_ctf(struct input input)
{
	run_command(&export_command, WORDS("--to=ctf", "--lines", "-o", "ctf", save_trace(input)));
}

void fuzz_export_dot(struct input input)
{
	run_command(&export_command, WORDS("--to=dot", "-o", "-", save_trace(input)));
}
