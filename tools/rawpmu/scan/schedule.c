// SPDX-License-Identifier: GPL-2.0
/* Which codes share a run. The tables and the module both know placement limits. */
#include <errno.h>
#include <inttypes.h>

#include "common/command.h"
#include "common/message.h"
#include "common/progress.h"
#include "scan/scan.h"

/* Values that every core with such a register takes. */
#define DEMAND_READS_ANY_RESPONSE	0x10001
#define DECODED_CACHE_MISSES		0x11

enum fit { FITS, NO_ROOM, REFUSED };

/* Adds the counter to the set if the module would take them together. */
static enum fit try_counter(const struct scan *scan, struct rawpmu_counter_set *set,
			    struct rawpmu_counter counter)
{
	counter.count = set->nr_counts++;
	set->counters[set->nr_counters++] = counter;
	if (!rawpmu_count_threads(scan->claim, set, RAWPMU_COUNT_TRY))
		return FITS;

	set->nr_counts--;
	set->nr_counters--;
	if (errno == ENOSPC)
		return NO_ROOM;
	if (errno != EINVAL && errno != EOPNOTSUPP) {
		progress_clear();
		die("%s%s", rawpmu_error(), errno == EPERM && scan->modes & RAWPMU_COUNTER_KERNEL ?
		    " (--only user leaves kernel mode out)" : "");
	}
	return REFUSED;
}

static uint32_t eligible_counters(const struct scan *scan, uint64_t config)
{
	struct rawpmu_event event;
	char text[64];

	snprintf(text, sizeof(text), "%s/config=%#" PRIx64 "/",
		 rawpmu_core_type_name(scan->core->type), config);
	if (rawpmu_event_parse(scan->catalog, text, &event))
		return RAWPMU_EVENT_ANY_COUNTER;
	return event.encodings[0].general & scan->core->info.general ?: RAWPMU_EVENT_ANY_COUNTER;
}

static int take_frontend_value(const struct rawpmu_event_info *info, void *value)
{
	uint64_t *least = value;

	if (info->encoding.extra == RAWPMU_EVENT_FRONTEND && info->encoding.config1 &&
	    (!*least || info->encoding.config1 < *least))
		*least = info->encoding.config1;
	return 0;
}

/* A code that reads an extra register counts nothing, and is refused, until that has a value. */
static enum fit try_code(const struct scan *scan, struct rawpmu_counter_set *set, uint64_t config,
			 uint32_t general)
{
	struct rawpmu_counter counter = {
		.config = config,
		.general = general,
		.flags = scan->modes,
		.core_type = scan->core->type,
	};
	enum fit fit = try_counter(scan, set, counter);
	uint64_t listed = 0;

	if (fit != REFUSED || errno != EINVAL)
		return fit;
	counter.flags = scan->modes | RAWPMU_COUNTER_OFFCORE;
	counter.config1 = DEMAND_READS_ANY_RESPONSE;
	fit = try_counter(scan, set, counter);
	if (fit != REFUSED)
		return fit;

	rawpmu_catalog_find_code(scan->catalog, scan->core->type, config, take_frontend_value,
				 &listed);
	counter.flags = scan->modes | RAWPMU_COUNTER_FRONTEND;
	counter.config1 = listed ?: DECODED_CACHE_MISSES;
	return try_counter(scan, set, counter);
}

static uint64_t config_at(const struct scan *scan, unsigned int index)
{
	return scan_config(scan->events[index / scan->nr_umasks],
			   scan->umasks[index % scan->nr_umasks]);
}

/*
 * Offcore events with the same value share one register, and the module changes their codes
 * to suit. So a run may have only one of them, or the second code would not be tried.
 */
static bool has_offcore(const struct rawpmu_counter_set *set, unsigned int nr_counters)
{
	for (unsigned int i = 0; i < nr_counters; i++) {
		if (set->counters[i].flags & RAWPMU_COUNTER_OFFCORE)
			return true;
	}
	return false;
}

/* False if the code must wait for another run. */
static bool assign_code(struct scan *scan, struct rawpmu_counter_set *set, uint64_t config)
{
	unsigned int others = set->nr_counters;
	uint32_t eligible = eligible_counters(scan, config);
	enum fit fit = try_code(scan, set, config, eligible);

	/* Where the tables and the module disagree, the module has the last word. */
	if (fit == REFUSED && eligible != RAWPMU_EVENT_ANY_COUNTER)
		fit = try_code(scan, set, config, RAWPMU_EVENT_ANY_COUNTER);
	if (fit == FITS && set->counters[others].flags & RAWPMU_COUNTER_OFFCORE &&
	    has_offcore(set, others)) {
		set->nr_counts--;
		set->nr_counters--;
		return false;
	}
	if (fit == NO_ROOM && others)
		return false;
	if (fit != FITS)
		scan_print_skipped(scan, config, rawpmu_error());
	return true;
}

static void assign_everywhere(struct scan *scan, struct rawpmu_counter_set *set, uint64_t config)
{
	for (uint32_t left = scan->core->info.general; left; left &= left - 1)
		try_code(scan, set, config, left & -left);
	/* One of AMD's events needs a pair of counters. */
	if (!set->nr_counters)
		assign_code(scan, set, config);
}

unsigned int scan_schedule_run(struct scan *scan, struct rawpmu_counter_set *set)
{
	unsigned int room = __builtin_popcount(scan->core->info.general);
	unsigned int left = scan->end - scan->next;

	*set = (struct rawpmu_counter_set){};
	if (scan->every_counter) {
		assign_everywhere(scan, set, config_at(scan, scan->next++));
		return 1;
	}

	while (scan->next < scan->end && set->nr_counters < room &&
	       assign_code(scan, set, config_at(scan, scan->next)))
		scan->next++;
	/* Adjacent codes tend to need the same counters, so fill the idle ones from the far end. */
	while (scan->next < scan->end && set->nr_counters < room &&
	       assign_code(scan, set, config_at(scan, scan->end - 1)))
		scan->end--;
	return left - (scan->end - scan->next);
}
