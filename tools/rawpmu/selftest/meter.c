// SPDX-License-Identifier: GPL-2.0
/* Counts events around a piece of work, for the checks. */
#include <stdio.h>
#include <string.h>

#include "rawpmu-events-count.h"
#include "selftest/meter.h"

#define RUNS	5

struct rawpmu_counter *meter_add(struct meter *meter, uint64_t config)
{
	struct rawpmu_counter *counter = &meter->set.counters[meter->set.nr_counters];

	must(rawpmu_set_add(&meter->set, config, 0, RAWPMU_COUNTER_USER));
	counter->core_type = meter->env->core->type;
	return counter;
}

bool meter_add_named(struct meter *meter, const char *name)
{
	char text[RAWPMU_EVENT_NAME_SIZE];
	struct rawpmu_event event;

	snprintf(text, sizeof(text), "%s/%s/u", rawpmu_core_type_name(meter->env->core->type),
		 name);
	if (rawpmu_event_parse(meter->env->catalog, text, &event))
		return false;
	/* An Arm core may lack any of the first 64 events. */
	if (meter->env->core->info.vendor == RAWPMU_VENDOR_ARM && event.encodings[0].config < 64 &&
	    !(meter->env->core->info.common_events[0] >> event.encodings[0].config & 1))
		return false;
	/* Some of perf's names ask for offcore bits that only the server parts have. */
	if (event.encodings[0].extra == RAWPMU_EVENT_OFFCORE &&
	    event.encodings[0].config1 & ~meter->env->core->info.offcore_bits[0])
		return false;
	must(rawpmu_set_add_event(&meter->set, &event));
	return true;
}

void meter_start(struct meter *meter)
{
	meter->pmu = open_context();
	if (meter->uses_rdpmc) {
		must(rawpmu_count_self(meter->pmu, &meter->set, 0, &meter->reader));
		return;
	}
	must(rawpmu_count_threads(meter->pmu, &meter->set, 0));
	must(rawpmu_attach(meter->pmu, 0, 0));
}

void meter_stop(struct meter *meter)
{
	rawpmu_close(meter->pmu);
	*meter = (struct meter){ .env = meter->env };
}

static void read_counts(const struct meter *meter, struct rawpmu_counts *counts)
{
	if (meter->uses_rdpmc) {
		rawpmu_fence();
		for (unsigned int i = 0; i < meter->set.nr_counts; i++)
			counts->values[i] = rawpmu_rdpmc(&meter->reader, i);
		rawpmu_fence();
		return;
	}
	must(rawpmu_count_read(meter->pmu, RAWPMU_SCOPE_SELF, counts));
	if (counts->disturbed)
		conclude(FAILED, "something else, such as firmware or perf, used the counters");
}

void meter_once(struct meter *meter, void (*work)(unsigned long amount), unsigned long amount)
{
	uint64_t mask = meter->uses_rdpmc ? meter->reader.mask : UINT64_MAX;
	struct rawpmu_counts before = {}, after = {};

	if (meter->before_run)
		meter->before_run();
	read_counts(meter, &before);
	work(amount);
	read_counts(meter, &after);
	for (unsigned int i = 0; i < RAWPMU_MAX_COUNTS; i++)
		meter->counts[i] = (int64_t)((after.values[i] - before.values[i]) & mask);
}

void meter_least(struct meter *meter, void (*work)(unsigned long amount), unsigned long amount)
{
	int64_t least[RAWPMU_MAX_COUNTS];

	for (int run = 0; run < RUNS; run++) {
		meter_once(meter, work, amount);
		for (unsigned int i = 0; i < RAWPMU_MAX_COUNTS; i++) {
			if (!run || meter->counts[i] < least[i])
				least[i] = meter->counts[i];
		}
	}
	memcpy(meter->counts, least, sizeof(least));
}

void meter_rounds(struct meter *meter, void (*work)(unsigned long rounds), unsigned long rounds)
{
	int64_t overhead[RAWPMU_MAX_COUNTS];

	meter_least(meter, work, 1);
	memcpy(overhead, meter->counts, sizeof(overhead));
	meter_least(meter, work, rounds + 1);
	for (unsigned int i = 0; i < RAWPMU_MAX_COUNTS; i++)
		meter->counts[i] -= overhead[i];
}
