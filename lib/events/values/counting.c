// SPDX-License-Identifier: LGPL-2.1-or-later
/* Turns an event into counters for the module, and their counts into the event's value. */
#include <errno.h>

#include "core/failure.h"
#include "rawpmu-events-count.h"

/* Core types go to the module unconverted. */
_Static_assert(RAWPMU_EVENT_CPU_CORE == RAWPMU_CORE_BIG, "core types differ");
_Static_assert(RAWPMU_EVENT_CPU_ATOM == RAWPMU_CORE_ATOM, "core types differ");
_Static_assert(RAWPMU_EVENT_CPU_LOWPOWER == RAWPMU_CORE_LOW_POWER, "core types differ");

unsigned int rawpmu_event_nr_counts(const struct rawpmu_event *event)
{
	unsigned int nr_counts = 0;

	for (unsigned int i = 0; i < event->nr_encodings; i++) {
		if (event->encodings[i].operand >= nr_counts)
			nr_counts = event->encodings[i].operand + 1;
	}
	return nr_counts;
}

static struct rawpmu_counter counter_of(const struct rawpmu_encoding *encoding,
					unsigned int first_count)
{
	/* On cores without the register, the front-end codes are plain events. */
	bool frontend = encoding->extra == RAWPMU_EVENT_FRONTEND && encoding->config1;
	/* With no masks, the module picks from all counters that can count the event. */
	bool module_chooses = encoding->general == RAWPMU_EVENT_ANY_COUNTER ||
			      (!encoding->general && !(encoding->config & 0xff));

	if (encoding->source == RAWPMU_EVENT_FREE_RUNNING)
		return (struct rawpmu_counter){
			.config = encoding->config,
			.flags = RAWPMU_COUNTER_FREE_RUNNING | RAWPMU_COUNTER_USER |
				 RAWPMU_COUNTER_KERNEL,
			.count = first_count + encoding->operand,
		};
	return (struct rawpmu_counter){
		.config = encoding->config,
		.config1 = encoding->config1,
		.general = module_chooses ? 0 : encoding->general,
		.fixed = module_chooses ? 0 : encoding->fixed,
		.flags = (encoding->user ? RAWPMU_COUNTER_USER : 0) |
			 (encoding->kernel ? RAWPMU_COUNTER_KERNEL : 0) |
			 (encoding->extra == RAWPMU_EVENT_OFFCORE ? RAWPMU_COUNTER_OFFCORE : 0) |
			 (frontend ? RAWPMU_COUNTER_FRONTEND : 0),
		.count = first_count + encoding->operand,
		.core_type = encoding->core_type,
		.second_code = (uint16_t)encoding->second_config,
	};
}

static int check_countable(const struct rawpmu_encoding *encoding)
{
	if (encoding->source == RAWPMU_EVENT_SOFTWARE)
		return rawpmu_fail(EOPNOTSUPP,
				   "Linux counts that, and no hardware counter: only 'rawpmu stat' takes it");
	if (encoding->source == RAWPMU_EVENT_TOOL)
		return rawpmu_fail(EOPNOTSUPP,
				   "that is a time, and no hardware counter: only 'rawpmu stat' takes it");
	if (encoding->extra == RAWPMU_EVENT_LDLAT && encoding->config1)
		return rawpmu_fail(EOPNOTSUPP,
				   "load latency counts only while sampling with PEBS: use 'perf mem'");
	return 0;
}

int rawpmu_set_add_event(struct rawpmu_counter_set *set, const struct rawpmu_event *event)
{
	unsigned int first_count = set->nr_counts;

	for (unsigned int i = 0; i < event->nr_encodings; i++) {
		if (check_countable(&event->encodings[i]))
			return -1;
	}
	if (first_count + rawpmu_event_nr_counts(event) > RAWPMU_MAX_COUNTS ||
	    set->nr_counters + event->nr_encodings > RAWPMU_MAX_COUNTERS)
		return rawpmu_fail(ENOSPC, "at most %d events fit in a set", RAWPMU_MAX_COUNTS);

	for (unsigned int i = 0; i < event->nr_encodings; i++)
		set->counters[set->nr_counters++] = counter_of(&event->encodings[i], first_count);
	set->nr_counts += rawpmu_event_nr_counts(event);
	return (int)first_count;
}

int64_t rawpmu_event_from_counts(const struct rawpmu_event *event, const uint64_t *counts)
{
	uint64_t by_encoding[RAWPMU_EVENT_MAX_ENCODINGS];
	uint32_t seen = 0;

	if (!*event->formula)
		return (int64_t)counts[0];

	/* The module has already added up each operand's core types. */
	for (unsigned int i = 0; i < event->nr_encodings; i++) {
		unsigned int operand = event->encodings[i].operand;

		by_encoding[i] = seen & 1U << operand ? 0 : counts[operand];
		seen |= 1U << operand;
	}
	return rawpmu_event_value(event, by_encoding);
}
