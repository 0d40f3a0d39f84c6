// SPDX-License-Identifier: GPL-2.0
/* CPU ids, event names, and the files that names come from. */
#include <rawpmu.h>

#include "fuzz.h"
#include "lib/events/cpu.h"
#include "rawpmu-events.h"

/* USR, OS, INT and EN, in both vendors' manuals. */
#define CONTROL_BITS	0x530000

/* The library looks beside the program's link here, so only the fixtures give names. */
#define INDEX_FILE	"rawpmu/events.index"

#define MOST_NAMES	24
#define LONGEST_FILE	8192

char *__real_text_read(const char *path);
char *__wrap_text_read(const char *path);

/*
 * The library reads a file into 32 MiB, where ASan would see no overrun. Its
 * own reader still gets files with a NUL or a byte order mark.
 */
char *__wrap_text_read(const char *path)
{
	FILE *file = fopen(path, "re");
	char text[LONGEST_FILE];
	size_t size = file ? fread(text, 1, sizeof(text), file) : 0;

	if (file)
		fclose(file);
	if (!size || size == sizeof(text) || memchr(text, '\0', size) || text[0] & 0x80)
		return __real_text_read(path);
	return strndup(text, size);
}

void fuzz_cpu_id(struct input input)
{
	struct cpu cpu, again;

	if (cpu_identify(&cpu, input.bytes)) {
		require_cause();
		return;
	}
	require(!cpu_identify(&again, cpu.id), "%s", rawpmu_error());
	require(!strcmp(again.id, cpu.id) && again.vendor == cpu.vendor &&
		again.family == cpu.family && again.model == cpu.model,
		"%s does not name itself", cpu.id);
}

static void check_event(const struct rawpmu_catalog *catalog, const struct rawpmu_event *event)
{
	struct rawpmu_event_field fields[RAWPMU_EVENT_MAX_FIELDS];
	uint64_t counts[RAWPMU_EVENT_MAX_ENCODINGS];

	require(event->nr_encodings <= RAWPMU_EVENT_MAX_ENCODINGS, "too many encodings");
	for (unsigned int i = 0; i < event->nr_encodings; i++) {
		const struct rawpmu_encoding *encoding = &event->encodings[i];

		require(encoding->general || encoding->fixed, "%s has no counter", event->name);
		require(encoding->user || encoding->kernel, "%s has no mode", event->name);
		rawpmu_catalog_fields(catalog, encoding->core_type, RAWPMU_EVENT_NO_EXTRA,
				      encoding->config, fields);
		rawpmu_catalog_fields(catalog, encoding->core_type, encoding->extra,
				      encoding->config1, fields);
		counts[i] = UINT64_MAX * i;
	}
	rawpmu_event_value(event, counts);
}

static void check_typed_event(const struct rawpmu_catalog *catalog,
			      const struct rawpmu_event *event)
{
	check_event(catalog, event);
	require(event->nr_encodings && *event->name, "'%s' is empty", event->name);
	for (unsigned int i = 0; rawpmu_catalog_is_x86(catalog) && i < event->nr_encodings; i++)
		require(!(event->encodings[i].config & CONTROL_BITS), "%s has control bits",
			event->name);
}

void fuzz_event_syntax(struct input input)
{
	static const struct {
		const char *id, *files[3];
	} cpus[] = {
		{ "skylake", { "newlake", "presets.csv" } },
		{ "GenuineIntel-18-FC",
		  { "cpu_core:newlake_big.json", "cpu_atom:newlake_small.json" } },
		{ "amdzen4" },
		{ "0x410fd0c0" },
		{ "0x00800200" },
	};
	static struct rawpmu_catalog *catalogs[ARRAY_SIZE(cpus)];

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		struct rawpmu_event *events = NULL;
		size_t count = 0;

		catalogs[i] = catalogs[i] ?: rawpmu_catalog_open(cpus[i].id, cpus[i].files);
		require(catalogs[i], "%s", rawpmu_error());
		if (rawpmu_event_parse_list(catalogs[i], input.bytes, &events, &count)) {
			require_cause();
			require(!count, "a failure added %zu events", count);
		}
		for (size_t n = 0; n < count; n++)
			check_typed_event(catalogs[i], &events[n]);
		free(events);
	}
}

struct walk {
	const struct rawpmu_catalog *catalog;
	unsigned int nr_names;
};

static int use_name(const struct rawpmu_event_info *info, void *arg)
{
	struct walk *walk = arg;
	struct rawpmu_event event;

	require(info->name && info->summary && info->details && info->source, "a NULL string");
	if (!strcmp(info->source, "generic") || !strcmp(info->source, "cache"))
		return 0;
	if (rawpmu_event_parse(walk->catalog, info->name, &event))
		require_cause();
	else
		check_event(walk->catalog, &event);
	return ++walk->nr_names == MOST_NAMES;
}

static void use_catalog(const char *cpu, const char *file)
{
	struct rawpmu_catalog *catalog = rawpmu_catalog_open(cpu, WORDS(file));

	if (!catalog) {
		require_cause();
		return;
	}
	rawpmu_catalog_walk(catalog, use_name, &(struct walk){ .catalog = catalog });
	rawpmu_catalog_close(catalog);
}

void fuzz_event_json(struct input input)
{
	save("input.json", input);
	use_catalog("GenuineIntel-18-FC", "input.json");
	use_catalog("AuthenticAMD-27-1", "input.json");
	use_catalog("0x410fd0c0", "input.json");
}

void fuzz_event_presets(struct input input)
{
	use_catalog("skylake", save("input.csv", input));
}

/* The rows may name the fixtures, which are here. No row may lead elsewhere. */
void fuzz_event_map(struct input input)
{
	if (strstr(input.bytes, ".."))
		return;
	save("mapfile.csv", input);
	use_catalog("GenuineIntel-18-FC", "mapfile.csv");
	use_catalog("GenuineIntel-6-FA-1", "newlake");
}

void fuzz_event_index(struct input input)
{
	save(INDEX_FILE, input);
	use_catalog("GenuineIntel-6-FA-1", NULL);
	use_catalog("skylake", NULL);
}
