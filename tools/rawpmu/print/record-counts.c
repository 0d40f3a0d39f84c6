// SPDX-License-Identifier: GPL-2.0
/* Sets up the events of --count, and prints a record's counts. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/message.h"
#include "events/event-group.h"
#include "events/event-options.h"
#include "print/record-counts.h"

static const char **lists;
static size_t nr_lists;
static struct event_group group;

static const char *names[RAWPMU_MAX_COUNTS];
static unsigned int nr_names;

/* Escaped once, rather than for each record. */
static char *json_names[RAWPMU_MAX_COUNTS], *text_names[RAWPMU_MAX_COUNTS];

void record_counts_choose(const char *list)
{
	lists = allocated(reallocarray(lists, nr_lists + 1, sizeof(*lists)));
	lists[nr_lists++] = list;
}

bool record_counts_chosen(void)
{
	return nr_lists;
}

void record_counts_add_name(const char *name)
{
	json_t *string = json_text(name);

	json_names[nr_names] = allocated(json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
	text_names[nr_names] = escape_text(name);
	names[nr_names++] = name;
	json_decref(string);
}

const char *record_counts_name(unsigned int index)
{
	return index < nr_names ? names[index] : NULL;
}

static void add_event(const struct rawpmu_event *event)
{
	for (unsigned int i = 0; i < group.nr_events; i++) {
		if (!strcmp(group.events[i]->name, event->name))
			die("--count has '%s' twice", event->name);
	}
	if (!group_add(&group, event))
		die("--count: %s", rawpmu_error());
	record_counts_add_name(event->name);
}

void record_counts_start(struct rawpmu *pmu)
{
	static struct rawpmu_event *events;
	const struct count_scope scope = { .flags = RAWPMU_COUNT_MARK };
	size_t nr_events = 0;

	for (size_t i = 0; i < nr_lists; i++)
		parse_events(lists[i], &events, &nr_events);
	for (size_t i = 0; i < nr_events; i++)
		add_event(&events[i]);
	if (nr_events && !group_start(pmu, &group, &scope))
		die("--count: %s", rawpmu_error());
}

static bool has_counts(const struct rawpmu_record *record)
{
	return record->nr_counts && record->nr_counts == (group.set.nr_counts ?: nr_names);
}

int64_t record_counts_value(const struct rawpmu_record *record, unsigned int index)
{
	if (!has_counts(record))
		return 0;
	return group.nr_events ? group_value(&group, index, rawpmu_record_counts(record)) :
				 (int64_t)rawpmu_record_counts(record)[index];
}

void record_counts_print_json(FILE *file, const struct rawpmu_record *record)
{
	if (!has_counts(record))
		return;
	for (unsigned int i = 0; i < nr_names; i++) {
		int64_t value = record_counts_value(record, i);
		const char *before = i ? "," : ",\"counts\":{";

		if (value == NOT_COUNTED)
			fprintf(file, "%s%s:null", before, json_names[i]);
		else
			fprintf(file, "%s%s:%" PRId64, before, json_names[i], value);
	}
	putc('}', file);
}

static void print_count(FILE *file, const char *before, int64_t value, unsigned int index)
{
	if (value == NOT_COUNTED)
		fprintf(file, "%s<not counted> %s", before, text_names[index]);
	else
		fprintf(file, "%s%" PRId64 " %s", before, value, text_names[index]);
}

void record_counts_print_line(FILE *file, const struct rawpmu_record *record)
{
	if (!has_counts(record))
		return;
	for (unsigned int i = 0; i < nr_names; i++)
		print_count(file, i ? ", " : "    + ", record_counts_value(record, i), i);
	if (record->flags & RAWPMU_FLAG_PARTIAL)
		fputs(" (partial)", file);
	fputs(record->flags & RAWPMU_FLAG_DISTURBED ? " (disturbed)\n" : "\n", file);
}

void record_counts_print_call(FILE *file, const struct rawpmu_record *record)
{
	bool any = false;

	for (unsigned int i = 0; has_counts(record) && i < nr_names; i++) {
		int64_t value = record_counts_value(record, i);

		if (!value || value == NOT_COUNTED)
			continue;
		print_count(file, any ? ", " : " <", value, i);
		any = true;
	}
	if (any)
		fputs(record->flags & RAWPMU_FLAG_PARTIAL ? " (partial)>" : ">", file);
}
