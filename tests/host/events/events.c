// SPDX-License-Identifier: GPL-2.0
/* The calls of librawpmu-events that no command shows. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"
#include "rawpmu-events.h"
#include "rawpmu.h"

static struct rawpmu_catalog *open_catalog(const char *cpu, bool with_presets)
{
	char *path = NULL;
	struct rawpmu_catalog *catalog;

	if (with_presets)
		must(asprintf(&path, "%s/tests/fixtures/events/presets.csv",
			      getenv("ROOT") ?: "."));
	catalog = rawpmu_catalog_open(cpu, (const char *[]){ path, NULL });
	require(catalog, "%s", rawpmu_error());
	free(path);
	return catalog;
}

static int64_t value_of(const struct rawpmu_catalog *catalog, const char *name, uint64_t first,
			uint64_t second, uint64_t third)
{
	struct rawpmu_event event;

	require(!rawpmu_event_parse(catalog, name, &event), "%s", rawpmu_error());
	return rawpmu_event_value(&event, (uint64_t[]){ first, second, third });
}

static void formulas(void **state)
{
	struct rawpmu_catalog *catalog = open_catalog("skylake", true);

	assert_int_equal(value_of(catalog, "PAPI_SUM", 100, 20, 3), 123);
	assert_int_equal(value_of(catalog, "PAPI_REST", 100, 20, 3), 77);
	assert_true(value_of(catalog, "PAPI_REST", 1, 20, 3) == -22);
	assert_int_equal(value_of(catalog, "PAPI_WIDE", 100, 20, 0), 180);
	assert_int_equal(value_of(catalog, "PAPI_TAGGED", 100, 20, 0), 100);
	assert_int_equal(value_of(catalog, "ratio", 100, 20, 4), 51);
	assert_int_equal(value_of(catalog, "ratio", 100, 20, 0), 1);
	assert_int_equal(value_of(catalog, "PAPI_SUM", 1ULL << 62, 1, 2), (1ULL << 62) + 3);
	assert_int_equal(value_of(catalog, "PAPI_WIDE", 0, 1ULL << 62, 0), INT64_MAX);
	rawpmu_catalog_close(catalog);
}

static void core_types_add_up(void **state)
{
	struct rawpmu_catalog *catalog = open_catalog("alderlake", false);

	assert_int_equal(value_of(catalog, "instructions", 100, 20, 3), 120);
	rawpmu_catalog_close(catalog);
}

static void a_failed_list_appends_nothing(void **state)
{
	struct rawpmu_catalog *catalog = open_catalog("skylake", false);
	struct rawpmu_event *events = NULL;
	size_t count = 0;

	assert_int_equal(rawpmu_event_parse_list(catalog, "cycles:u", &events, &count), 0);
	assert_int_equal(rawpmu_event_parse_list(catalog, "branches,nope", &events, &count), -1);
	assert_int_equal(errno, ENOENT);
	assert_int_equal(rawpmu_event_parse_list(catalog, "instructions", &events, &count), 0);
	assert_int_equal(count, 2);
	assert_true(events[0].has_mode && !events[1].has_mode);
	assert_string_equal(events[1].name, "instructions");
	free(events);
	rawpmu_catalog_close(catalog);
}

/* The numbers are those of the first release's header, on a 64-bit machine. */
static void callers_structs_are_frozen(void **state)
{
	assert_int_equal(sizeof(struct rawpmu_encoding), 40);
	assert_int_equal(offsetof(struct rawpmu_encoding, general), 24);
	assert_int_equal(offsetof(struct rawpmu_encoding, extra), 32);
	assert_int_equal(offsetof(struct rawpmu_encoding, kernel), 37);
	assert_int_equal(sizeof(struct rawpmu_event), 1800);
	assert_int_equal(offsetof(struct rawpmu_event, has_mode), 512);
	assert_int_equal(offsetof(struct rawpmu_event, nr_encodings), 516);
	assert_int_equal(offsetof(struct rawpmu_event, encodings), 520);
	assert_int_equal(sizeof(struct rawpmu_event_field), 24);
	assert_int_equal(RAWPMU_EVENT_MAX_FIELDS, 64);
	/* This one may grow, but only at the end. */
	assert_int_equal(offsetof(struct rawpmu_event_info, encoding), 40);
}

#define POISON	0xa5

/* Parses into poisoned memory, and checks what the library did to it. Returns errno or 0. */
static int parse_guarded(const struct rawpmu_catalog *catalog, const char *text)
{
	struct {
		struct rawpmu_event event;
		uint8_t after[sizeof(struct rawpmu_encoding)];
	} memory;
	const struct rawpmu_event *event = &memory.event;
	int error;

	memset(&memory, POISON, sizeof(memory));
	error = rawpmu_event_parse(catalog, text, &memory.event) ? errno : 0;
	for (size_t i = 0; i < sizeof(memory.after); i++)
		assert_int_equal(memory.after[i], POISON);
	if (error)
		return error;
	assert_memory_equal(event->reserved, "\0\0", 2);
	for (unsigned int i = 0; i < event->nr_encodings; i++)
		assert_int_equal(event->encodings[i].reserved, 0);
	return 0;
}

static void reserved_members_are_zero(void **state)
{
	struct rawpmu_catalog *catalog = open_catalog("skylake", true);

	assert_int_equal(parse_guarded(catalog, "cycles:u"), 0);
	assert_int_equal(parse_guarded(catalog, "cpu/event=0xc4/"), 0);
	assert_int_equal(parse_guarded(catalog, "PAPI_SUM"), 0);
	rawpmu_catalog_close(catalog);
}

/* Defines the preset with that many operands, and parses it. */
static int parse_wide_preset(const char *cpu, const char *name, int nr_operands)
{
	int fd = memfd_create("presets", MFD_CLOEXEC), error;
	struct rawpmu_catalog *catalog;
	char path[32];

	must(fd);
	dprintf(fd, "CPU,%s\nPRESET,%s,DERIVED_CMPD", cpu, name);
	while (nr_operands--)
		dprintf(fd, ",cycles");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	catalog = rawpmu_catalog_open(cpu, (const char *[]){ path, NULL });
	require(catalog, "%s", rawpmu_error());
	error = parse_guarded(catalog, name);
	rawpmu_catalog_close(catalog);
	close(fd);
	return error;
}

/* Each operand takes one of the event's 32 encodings for each type of core. */
static void a_wide_preset_stays_within_the_event(void **state)
{
	/* The second is a generic name too. */
	static const char *const names[] = { "PAPI_WIDE", "PAPI_TOT_CYC" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_int_equal(parse_wide_preset("skylake", names[i], 32), 0);
		assert_int_equal(parse_wide_preset("alderlake", names[i], 16), 0);
		assert_int_equal(parse_wide_preset("alderlake", names[i], 32), E2BIG);
		assert_int_equal(parse_wide_preset("alderlake", names[i], 17), E2BIG);
		assert_int_equal(parse_wide_preset("arrowlake-h", names[i], 16), E2BIG);
	}
}

static int stop_at_near_taken(const struct rawpmu_event_info *info, void *arg)
{
	return strcmp(info->name, "br_inst_retired.near_taken") ? 0 : info->encoding.core_type;
}

static void codes_belong_to_a_core_type(void **state)
{
	struct rawpmu_catalog *catalog = open_catalog("alderlake", false);

	assert_int_equal(rawpmu_catalog_find_code(catalog, RAWPMU_EVENT_ANY_CORE, 0x100c0c4,
						  stop_at_near_taken, NULL), RAWPMU_EVENT_CPU_ATOM);
	assert_int_equal(rawpmu_catalog_find_code(catalog, RAWPMU_EVENT_CPU_CORE, 0xc0c4,
						  stop_at_near_taken, NULL), 0);
	rawpmu_catalog_close(catalog);
}

static bool libpfm4_is_mapped(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	bool found = false;
	char line[512];

	require(maps, "%m");
	while (fgets(line, sizeof(line), maps))
		found |= strstr(line, "/libpfm.so") != NULL;
	fclose(maps);
	return found;
}

/* Adding a variable moves the array, even if it is then removed. */
static void libpfm4_starts_late_and_leaves_the_environment(void **state)
{
	struct rawpmu_catalog *catalog = open_catalog("skylake", false);
	char variable[] = "ONE=1";
	char *ours[2] = { variable }, **before = environ, **after;
	struct rawpmu_event event;
	int failed;

	assert_int_equal(rawpmu_event_parse(catalog, "uops_retired.retire_slots", &event), 0);
	assert_false(libpfm4_is_mapped());
	environ = ours;
	failed = rawpmu_event_parse(catalog, "UOPS_RETIRED:ALL", &event);
	after = environ;
	environ = before;
	assert_int_equal(failed, 0);
	assert_true(libpfm4_is_mapped());
	assert_ptr_equal(after, ours);
	rawpmu_catalog_close(catalog);
}

/* Returns NULL if every look-up was right. */
static void *look_up(void *catalog)
{
	struct rawpmu_event event;

	for (int i = 0; i < 200; i++)
		if (rawpmu_event_parse(catalog, "UOPS_RETIRED:c=0x2:ALL", &event) ||
		    event.encodings[0].config != 0x20001c2)
			return catalog;
	return NULL;
}

static void threads_share_libpfm4(void **state)
{
	struct rawpmu_catalog *catalog = open_catalog("skylake", false);
	pthread_t threads[4];
	void *wrong;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, look_up, catalog), 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		assert_int_equal(pthread_join(threads[i], &wrong), 0);
		assert_null(wrong);
	}
	rawpmu_catalog_close(catalog);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		/* First, since any unknown name loads that library. */
		cmocka_unit_test(libpfm4_starts_late_and_leaves_the_environment),
		cmocka_unit_test(threads_share_libpfm4),
		cmocka_unit_test(formulas),
		cmocka_unit_test(core_types_add_up),
		cmocka_unit_test(a_failed_list_appends_nothing),
		cmocka_unit_test(callers_structs_are_frozen),
		cmocka_unit_test(reserved_members_are_zero),
		cmocka_unit_test(a_wide_preset_stays_within_the_event),
		cmocka_unit_test(codes_belong_to_a_core_type),
	};

	return run_cases(cases, argc, argv);
}
