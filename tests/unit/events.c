// SPDX-License-Identifier: GPL-2.0
/* The calls of librawpmu-events that no command shows. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"
#include "rawpmu-events.h"
#include "rawpmu.h"

static struct rawpmu_catalog *open_catalog(const char *cpu, bool with_presets)
{
	char *path = NULL;
	struct rawpmu_catalog *catalog;

	if (with_presets)
		must(asprintf(&path, "%s/tests/events/fixtures/presets.csv",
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

static void libpfm4_starts_late_and_leaves_no_trace(void **state)
{
	struct rawpmu_catalog *catalog = open_catalog("skylake", false);
	struct rawpmu_event event;

	assert_int_equal(rawpmu_event_parse(catalog, "uops_retired.retire_slots", &event), 0);
	assert_null(dlopen("libpfm.so.4", RTLD_LAZY | RTLD_NOLOAD));
	assert_int_equal(rawpmu_event_parse(catalog, "UOPS_RETIRED:ALL", &event), 0);
	assert_non_null(dlopen("libpfm.so.4", RTLD_LAZY | RTLD_NOLOAD));
	assert_null(getenv("LIBPFM_ENCODE_INACTIVE"));
	rawpmu_catalog_close(catalog);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		/* First, since any unknown name loads that library. */
		cmocka_unit_test(libpfm4_starts_late_and_leaves_no_trace),
		cmocka_unit_test(formulas),
		cmocka_unit_test(core_types_add_up),
		cmocka_unit_test(a_failed_list_appends_nothing),
		cmocka_unit_test(codes_belong_to_a_core_type),
	};

	return run_cases(cases, argc, argv);
}
