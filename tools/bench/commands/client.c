// SPDX-License-Identifier: GPL-2.0
/*
 * usage: client USE ARG...
 *
 * Uses one feature of the libraries as a user's program would, for "meter" to measure.
 */
#include <rawpmu-count.h>
#include <rawpmu-events.h>
#include <rawpmu-gate.h>
#include <rawpmu-msr.h>
#include <rawpmu-source.h>
#include <stdlib.h>
#include <string.h>

#include "../bench.h"

/* For calls that fail with NULL. */
#define MADE(call)	({ __auto_type made = (call); MUST_PMU(made ? 0 : -1); made; })

#define IA32_TSC	0x10

static const struct rawpmu_record *record;
static const struct rawpmu_places *places;

static void must_succeed(int status)
{
	if (status)
		errx(1, "the command failed, with wait status %#x", status);
}

static void read_bare(char **command)
{
	struct rawpmu_trace_config config = {
		.size = sizeof(config), .wakeup_bytes = RAWPMU_DEFAULT_RING_SIZE / 8
	};
	struct rawpmu *pmu = open_context();
	pid_t pid;
	int got;

	MUST_PMU(rawpmu_trace(pmu, &config));
	MUST_PMU(pid = rawpmu_spawn(pmu, command, NULL, NULL));
	do {
		MUST_PMU(got = rawpmu_read(pmu, &record, -1));
	} while (got);
	must_succeed(wait_for(pid));
}

static void follow_source(struct rawpmu_source *source, char **command)
{
	pid_t pid;
	int got;

	MUST_PMU(pid = rawpmu_source_spawn(source, command, NULL, NULL));
	do {
		MUST_PMU(got = rawpmu_source_read(source, &record, &places, -1));
	} while (got);
	rawpmu_source_close(source);
	must_succeed(wait_for(pid));
}

static void read_source(char **command)
{
	struct rawpmu_trace_config config = { .size = sizeof(config) };

	follow_source(MADE(rawpmu_source_open_module(&config, 0)), command);
}

static void step(char **command)
{
	struct rawpmu_trace_config config = { .size = sizeof(config) };

	follow_source(MADE(rawpmu_source_open_step(&config, 0)), command);
}

static enum rawpmu_verdict allow(const struct rawpmu_record *call, const char *name, void *arg)
{
	return RAWPMU_ALLOW;
}

/* The syscall's name, then the command. */
static void serve_gate(char **args)
{
	struct rawpmu_gate *gate = MADE(rawpmu_gate_open(NULL, 0));
	int got;

	MUST_PMU(rawpmu_gate_choose(gate, args[0]));
	MUST_PMU(rawpmu_gate_spawn(gate, args + 1, NULL, NULL));
	do {
		MUST_PMU(got = rawpmu_gate_serve(gate, allow, NULL, -1));
	} while (got);
	must_succeed(rawpmu_gate_status(gate));
}

static struct rawpmu_file_reader *open_trace(const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file)
		err(1, "%s", path);
	return MADE(rawpmu_file_open(file, 0));
}

static bool read_record(struct rawpmu_file_reader *reader)
{
	int got = rawpmu_file_read(reader, &record, &places);

	MUST_PMU(got);
	return got;
}

/* Prints the numbers of records, of syscalls, and of those with a whole new stack. */
static void tally_file(char **path)
{
	struct rawpmu_file_reader *reader = open_trace(*path);
	unsigned int depth = rawpmu_file_get_info(reader)->depth;
	unsigned long records = 0, calls = 0, full = 0;

	for (; read_record(reader); records++) {
		if (record->type == RAWPMU_RECORD_ENTER) {
			calls++;
			full += record->fresh >= depth || record->flags & RAWPMU_FLAG_OVERRUN;
		}
	}
	printf("%lu %lu %lu\n", records, calls, full);
}

/* From the first path to the second. */
static void copy_file(char **paths)
{
	struct rawpmu_file_reader *reader = open_trace(paths[0]);
	FILE *file = fopen(paths[1], "we");
	struct rawpmu_file_writer *writer;

	if (!file)
		err(1, "%s", paths[1]);
	writer = MADE(rawpmu_file_create(file, rawpmu_file_get_info(reader)));
	while (read_record(reader))
		MUST_PMU(rawpmu_file_write(writer, record, places));
	MUST_PMU(rawpmu_file_finish(writer, true));
	MUST(fclose(file));
}

static void take_snapshots(char **times)
{
	struct rawpmu *pmu = trace_this_thread();
	struct rawpmu_snapshot snapshot;

	for (long left = strtol(*times, NULL, 10); left > 0; left--)
		MUST_PMU(rawpmu_snapshot_self(pmu, &snapshot));
}

static void read_counts(char **times)
{
	struct rawpmu *pmu = open_context();
	struct rawpmu_counter_set set = {};
	struct rawpmu_counts counts;
	struct rawpmu_reader reader;

	/* Instructions, on Intel and AMD alike. */
	MUST_PMU(rawpmu_set_add(&set, 0xc0, 0, RAWPMU_COUNTER_USER));
	MUST_PMU(rawpmu_count_self(pmu, &set, 0, &reader));
	for (long left = strtol(*times, NULL, 10); left > 0; left--)
		MUST_PMU(rawpmu_count_read(pmu, RAWPMU_SCOPE_SELF, &counts));
}

static void read_msrs(char **times)
{
	struct rawpmu_msr_op op = { .address = IA32_TSC };
	struct rawpmu *pmu = open_context();
	uint32_t cpu = 0;
	uint64_t value;

	for (long left = strtol(*times, NULL, 10); left > 0; left--)
		MUST_PMU(rawpmu_msr_batch(pmu, &cpu, 1, &op, 1, &value, 0));
}

/* The CPU's id, then the names. */
static void parse_events(char **args)
{
	struct rawpmu_catalog *catalog = MADE(rawpmu_catalog_open(*args, NULL));
	struct rawpmu_event event;

	while (*++args)
		MUST_PMU(rawpmu_event_parse(catalog, *args, &event));
}

static const struct {
	const char *name;
	void (*run)(char **args);
} uses[] = {
	{ "read", read_bare },
	{ "source", read_source },
	{ "step", step },
	{ "gate", serve_gate },
	{ "tally", tally_file },
	{ "copy", copy_file },
	{ "snapshots", take_snapshots },
	{ "counts", read_counts },
	{ "msrs", read_msrs },
	{ "events", parse_events },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 2 && i < ARRAY_SIZE(uses); i++) {
		if (!strcmp(uses[i].name, argv[1])) {
			uses[i].run(argv + 2);
			return 0;
		}
	}
	errx(2, "usage: client USE ARG...");
}
