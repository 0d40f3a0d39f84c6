// SPDX-License-Identifier: GPL-2.0
/*
 * repeat FILE COUNT [vary]: writes a trace of at least COUNT records, by going on
 * with FILE's syscalls again and again. With "vary", no two take the same path.
 */
#include <err.h>
#include <rawpmu-file.h>
#include <stdlib.h>
#include <string.h>

#define MOST_KEPT	10000

struct kept {
	struct rawpmu_snapshot history;
	struct rawpmu_places places;
};

static struct rawpmu_file_writer *writer;
static uint64_t written, time_ns;

static void write_record(struct rawpmu_record *record, const struct rawpmu_places *places)
{
	record->seq = written++;
	time_ns += 1000;
	record->time_ns = time_ns;
	if (rawpmu_file_write(writer, record, places))
		errx(1, "%s", rawpmu_error());
}

static void swap_branches(struct kept *kept)
{
	long i = random() % kept->history.record.nr_branches;
	struct rawpmu_branch_places places = kept->places.branches[i];
	struct rawpmu_branch branch = kept->history.branches[i];

	kept->places.branches[i] = kept->places.branches[0];
	kept->history.branches[i] = kept->history.branches[0];
	kept->places.branches[0] = places;
	kept->history.branches[0] = branch;
}

int main(int argc, char **argv)
{
	static struct kept all[MOST_KEPT];
	FILE *input = argc > 2 ? fopen(argv[1], "r") : NULL;
	struct rawpmu_file_reader *reader = input ? rawpmu_file_open(input, 0) : NULL;
	const struct rawpmu_record *record;
	const struct rawpmu_places *places;
	size_t count = 0, wanted;

	if (!reader)
		errx(2, "usage: repeat FILE COUNT [vary]");
	wanted = strtoul(argv[2], NULL, 0);
	writer = rawpmu_file_create(stdout, rawpmu_file_get_info(reader));
	while (count < MOST_KEPT && rawpmu_file_read(reader, &record, &places) > 0) {
		uint64_t copy[(sizeof(*record) + RAWPMU_MAP_NAME_SIZE) / sizeof(uint64_t)];

		if (record->type != RAWPMU_RECORD_END)
			write_record(memcpy(copy, record, record->size), places);
		if (record->type <= RAWPMU_RECORD_EXIT && record->nr_branches && !record->nr_counts) {
			memcpy(&all[count].history, record, record->size);
			all[count++].places = *places;
		}
	}
	for (size_t i = 0; count && written < wanted; i = (i + 1) % count) {
		if (argc > 3)
			swap_branches(&all[i]);
		write_record(&all[i].history.record, &all[i].places);
	}
	if (rawpmu_file_finish(writer, true))
		errx(1, "%s", rawpmu_error());
	rawpmu_file_close(reader);
	return fclose(input) || fclose(stdout);
}
