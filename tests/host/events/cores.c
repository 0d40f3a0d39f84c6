// SPDX-License-Identifier: GPL-2.0
/* The table of Intel's cores agrees with Intel's own tables of events. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "intel/table.h"
#include "rawpmu-events.h"

/* The tables of these cores list only the counters that a thread has with SMT on. */
#define LISTS_FOUR(core)	((core)->id < INTEL_CORE_SUNNY_COVE)

static unsigned int nr_events, nr_faults;

static void expect(bool holds, const struct rawpmu_event_info *info, const char *fault)
{
	if (!holds)
		print_message("%s: %s: %s\n", info->source, info->name, fault);
	nr_faults += !holds;
}

static bool reads_frontend(const struct intel_core *core, uint16_t code)
{
	const __u16 *known = core->frontend_codes;

	while (known && *known && *known != code)
		known++;
	return known && *known;
}

static void check_extra(const struct intel_core *core, const struct rawpmu_event_info *info)
{
	const struct rawpmu_encoding *event = &info->encoding;

	if (event->extra == RAWPMU_EVENT_OFFCORE)
		expect((event->offcore & 1 && !(event->config1 & ~core->offcore_bits[0])) ||
		       (event->offcore & 2 && !(event->config1 & ~core->offcore_bits[1])), info,
		       "no offcore register takes its value");
	if (event->extra == RAWPMU_EVENT_FRONTEND)
		expect(reads_frontend(core, event->config) && !(event->config1 & ~core->frontend_bits),
		       info, "the front-end register does not take it");
}

/* Intel lists some events a second time, with the counters that can sample them. */
static bool is_for_sampling(const struct rawpmu_event_info *info)
{
	const char *end = strrchr(info->name, '_');

	return (end && !strcmp(end, "_ps")) || info->encoding.extra == RAWPMU_EVENT_LDLAT;
}

static void check_counters(const struct intel_core *core, const struct rawpmu_event_info *info)
{
	const struct rawpmu_encoding *event = &info->encoding;
	unsigned int code = event->config & 0xff, umask = event->config >> 8 & 0xff;
	uint32_t ours = rawpmu_constrain(core->constraints, code, umask);
	uint32_t cautious = rawpmu_constrain(unlisted_limits, code, umask);
	bool is_big = core->id >= INTEL_CORE_SANDY_BRIDGE && core->id <= INTEL_CORE_PANTHER_COVE;
	/* The counters that the tables of all such cores speak of. */
	uint32_t existing = LISTS_FOUR(core) ? 0xf : core->id < INTEL_CORE_BONNELL ? 0xff : 0x3;

	if (!code || is_for_sampling(info))
		return;
	/* The module does not count these. */
	if (event->extra == RAWPMU_EVENT_OFFCORE && core->flags & INTEL_SMT_SHARES_REGISTERS)
		return;
	expect(ours & event->general, info, "we allow none of its counters");
	expect(!(ours & existing & ~event->general), info, "we allow a counter that it lacks");
	/* Haswell has 0xcd only on counter 3, where later cores have unit mask 2 on counter 0. */
	if (is_big && code != 0xcd)
		expect(!(cautious & existing & ~event->general), info,
		       "an unlisted core would get it wrong");
}

static int check_event(const struct rawpmu_event_info *info, void *arg)
{
	const struct intel_model *model = arg;
	unsigned int type = info->encoding.core_type;
	const struct intel_core *core =
		&intel_cores[type == RAWPMU_CORE_ATOM ? model->atom :
			     type == RAWPMU_CORE_LOW_POWER ? model->low_power : model->core];

	if (!strcmp(info->source, "generic") || !strcmp(info->source, "cache") ||
	    !strcmp(info->source, "preset") || info->encoding.source)
		return 0;
	check_extra(core, info);
	check_counters(core, info);
	nr_events++;
	return 0;
}

static void every_event_of_every_model_can_count(void **state)
{
	for (const struct intel_model *model = intel_models; model->name; model++) {
		struct rawpmu_catalog *catalog = rawpmu_catalog_open(model->name, NULL);

		assert_non_null(catalog);
		rawpmu_catalog_walk(catalog, check_event, (void *)model);
		rawpmu_catalog_close(catalog);
	}
	print_message("%u events\n", nr_events);
	assert_true(nr_events > 10000);
	assert_int_equal(nr_faults, 0);
}

int main(void)
{
	const struct CMUnitTest cases[] = {
		cmocka_unit_test(every_event_of_every_model_can_count),
	};

	return cmocka_run_group_tests(cases, NULL, NULL);
}
