// SPDX-License-Identifier: GPL-2.0
/* Sets up the events of --count, and prints a record's counts. */
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/message.h"
#include "common/numbers.h"
#include "events/event-group.h"
#include "events/event-options.h"
#include "print/record-counts.h"

static const char **lists;
static size_t nr_lists;
static struct event_group group;
static bool has_formula;

static const char *names[RAWPMU_MAX_COUNTS];
static unsigned int nr_names;

/* Escaped once, rather than for each record. */
static char *json_names[RAWPMU_MAX_COUNTS], *text_names[RAWPMU_MAX_COUNTS];
static size_t room;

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
	room += strlen(name) * LONGEST_ESCAPE + DECIMAL_SIZE + sizeof("    + (partial) (disturbed)\n");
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
	has_formula |= *event->formula || rawpmu_event_nr_counts(event) != 1;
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

bool record_counts_are_values(const struct rawpmu_record *record)
{
	return !has_formula && has_counts(record);
}

int64_t record_counts_value(const struct rawpmu_record *record, unsigned int index)
{
	if (!has_counts(record))
		return 0;
	return has_formula ? group_value(&group, index, rawpmu_record_counts(record)) :
			     (int64_t)rawpmu_record_counts(record)[index];
}

size_t record_counts_room(void)
{
	return room;
}

char *record_counts_put_json(char *text, const struct rawpmu_record *record)
{
	if (!has_counts(record))
		return text;
	for (unsigned int i = 0; i < nr_names; i++) {
		int64_t value = record_counts_value(record, i);

		text = i ? stpcpy(text, ",") : stpcpy(text, ",\"counts\":{");
		text = stpcpy(stpcpy(text, json_names[i]), ":");
		text = value == NOT_COUNTED ? stpcpy(text, "null") : put_signed(text, value);
	}
	return stpcpy(text, "}");
}

static char *put_count(char *text, int64_t value, unsigned int index)
{
	text = value == NOT_COUNTED ? stpcpy(text, "<not counted>") : put_signed(text, value);
	return stpcpy(stpcpy(text, " "), text_names[index]);
}

char *record_counts_put_line(char *text, const struct rawpmu_record *record)
{
	if (!has_counts(record))
		return text;
	for (unsigned int i = 0; i < nr_names; i++) {
		text = i ? stpcpy(text, ", ") : stpcpy(text, "    + ");
		text = put_count(text, record_counts_value(record, i), i);
	}
	if (record->flags & RAWPMU_FLAG_PARTIAL)
		text = stpcpy(text, " (partial)");
	if (record->flags & RAWPMU_FLAG_DISTURBED)
		text = stpcpy(text, " (disturbed)");
	return stpcpy(text, "\n");
}

char *record_counts_put_call(char *text, const struct rawpmu_record *record)
{
	const char *start = text;

	if (!has_counts(record))
		return text;
	for (unsigned int i = 0; i < nr_names; i++) {
		int64_t value = record_counts_value(record, i);

		if (value && value != NOT_COUNTED)
			text = put_count(stpcpy(text, text == start ? " <" : ", "), value, i);
	}
	if (text == start)
		return text;
	return stpcpy(text, record->flags & RAWPMU_FLAG_PARTIAL ? " (partial)>" : ">");
}
