// SPDX-License-Identifier: LGPL-2.1-or-later
/* Explains why a name is unknown, and suggests the nearest ones. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "array-size.h"
#include "events/catalog/presets.h"
#include "events/names/sources.h"
#include "events/names/uncore.h"
#include "events/parse/nearest.h"
#include "events/text/text.h"
#include "rawpmu.h"

#define NR_NEAREST	3

struct search {
	char wanted[RAWPMU_EVENT_NAME_SIZE];
	const struct core *only;
	struct {
		unsigned int distance;
		char name[RAWPMU_EVENT_NAME_SIZE];
	} nearest[NR_NEAREST];
};

/* Case and the kind of separator make no difference. */
static void fold(char folded[RAWPMU_EVENT_NAME_SIZE], const char *name)
{
	snprintf(folded, RAWPMU_EVENT_NAME_SIZE, "%s", name);
	text_lower(folded);
	while ((folded = strpbrk(folded, ".:-")))
		*folded = '_';
}

static unsigned int edit_distance(const char *a, const char *b)
{
	unsigned int row[RAWPMU_EVENT_NAME_SIZE], length = strlen(b);

	for (unsigned int j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		unsigned int diagonal = row[0]++;

		for (unsigned int j = 1; j <= length; j++) {
			unsigned int replace = diagonal + (*a != b[j - 1]);

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

/* Keeps search->nearest sorted by distance. */
static int consider(const struct rawpmu_event_info *info, void *arg)
{
	struct search *search = arg;
	char name[RAWPMU_EVENT_NAME_SIZE];
	unsigned int distance, rank = 0;

	if (search->only && search->only->type != info->encoding.core_type)
		return 0;
	fold(name, info->name);
	distance = edit_distance(search->wanted, name);
	/* A name that contains the wanted one is close, however much longer it is. */
	if (strstr(name, search->wanted))
		distance = MIN(distance, 2 + distance / 16);
	for (; rank < NR_NEAREST && search->nearest[rank].distance <= distance; rank++)
		if (!strcmp(search->nearest[rank].name, info->name))
			return 0;
	if (rank == NR_NEAREST)
		return 0;
	memmove(&search->nearest[rank + 1], &search->nearest[rank],
		(NR_NEAREST - rank - 1) * sizeof(*search->nearest));
	search->nearest[rank].distance = distance;
	snprintf(search->nearest[rank].name, RAWPMU_EVENT_NAME_SIZE, "%s", info->name);
	return 0;
}

static bool is_software_event(const char *name)
{
	static const char *const names[] = {
		"task-clock", "cpu-clock", "page-faults", "faults", "minor-faults", "major-faults",
		"context-switches", "cs", "cpu-migrations", "migrations", "duration_time",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

int fail_unknown_name(const struct rawpmu_catalog *catalog, const struct core *only,
		      const char *name)
{
	unsigned int too_far = strlen(name) / 2 + 2;
	struct search search = { .only = only };
	const char *id = catalog->cpu.id;

	if (is_software_event(name))
		return rawpmu_fail(ENOENT, "the kernel counts that, not the PMU: use perf");
	if (!generic_is_name(name) && uncore_is_name(catalog, name))
		return fail_uncore();
	fold(search.wanted, name);
	for (int i = 0; i < NR_NEAREST; i++)
		search.nearest[i].distance = too_far;
	rawpmu_catalog_walk(catalog, consider, &search);

	if (generic_is_name(name) || cache_is_name(name))
		rawpmu_fail(ENOENT, "%s has no event for this generic name", id);
	else if (!strncmp(name, "papi_", strlen("papi_")) && !presets_exist(catalog))
		return rawpmu_fail(ENOENT,
				   "no presets are known for %s: give a papi_events.csv that has it with --events-file",
				   id);
	else
		rawpmu_fail(ENOENT, "%s has no such name", id);
	if (only && only->type)
		rawpmu_fail(ENOENT, "%s on %s", rawpmu_error(), rawpmu_core_type_name(only->type));
	for (int i = 0; i < NR_NEAREST && search.nearest[i].distance < too_far; i++)
		rawpmu_fail(ENOENT, "%s%s%s", rawpmu_error(), i ? ", " : "; the nearest: ",
			    search.nearest[i].name);
	if (!rawpmu_catalog_has_tables(catalog))
		return rawpmu_fail(ENOENT,
				   "%s; no event tables are installed: run 'make event-tables' in rawpmu's source tree",
				   rawpmu_error());
	if (search.nearest[0].distance == too_far)
		return rawpmu_fail(ENOENT, "%s; 'rawpmu events' lists them", rawpmu_error());
	return -1;
}
