// SPDX-License-Identifier: LGPL-2.1-or-later
/* Parses one event's text, and lists and groups of events. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/catalog/assign.h"
#include "events/names/modifiers.h"
#include "events/parse/resolve.h"
#include "events/parse/terms.h"
#include "events/text/text.h"
#include "rawpmu.h"

#define MAX_LIST	4096

/* Parses the modifiers after a closing slash or brace, with or without a colon. */
static int read_suffix(const struct rawpmu_catalog *catalog, const char *suffix,
		       struct modifiers *modifiers)
{
	char text[RAWPMU_EVENT_NAME_SIZE];

	snprintf(text, sizeof(text), "%s%s", *suffix && *suffix != ':' ? ":" : "", suffix);
	text_lower(text);
	if (modifiers_cut(catalog->cpu.vendor, text, modifiers))
		return -1;
	return *text ? rawpmu_fail(EINVAL, "'%s' is not a modifier such as u or k", suffix) : 0;
}

static int parse_terms(const struct rawpmu_catalog *catalog, char *text, char *open,
		       struct rawpmu_event *event)
{
	char *close = text_find_unquoted(open + 1, "/");
	struct modifiers modifiers;

	if (!close)
		return rawpmu_fail(EINVAL, "the closing / is missing");
	*open = '\0';
	*close = '\0';
	if (read_suffix(catalog, close + 1, &modifiers) ||
	    terms_parse(catalog, text, open + 1, event))
		return -1;
	modifiers_apply_all(&modifiers, event);
	return 0;
}

static int finish(const struct rawpmu_catalog *catalog, struct rawpmu_event *event)
{
	for (unsigned int i = 0; i < event->nr_encodings; i++) {
		struct rawpmu_encoding *encoding = &event->encodings[i];

		assign_finish(catalog, catalog_core(catalog, encoding->core_type), encoding);
		if (!encoding->general && !encoding->fixed)
			return rawpmu_fail(EINVAL,
					   "only a fixed counter counts it, and that has no cmask, edge or inv");
		event->has_mode |= !encoding->user || !encoding->kernel;
	}
	return 0;
}

/* group has the modifiers after the braces around the event, and is "" outside braces. */
static int parse_event(const struct rawpmu_catalog *catalog, const char *text, const char *group,
		       struct rawpmu_event *event)
{
	char copy[RAWPMU_EVENT_NAME_SIZE], *name, *slash;
	struct modifiers modifiers;

	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return rawpmu_fail(EINVAL, "event '%.32s...' is longer than %zu characters", text,
				   sizeof(copy) - 1);
	name = text_trim(copy);
	memset(event, 0, sizeof(*event));
	memcpy(event->name, name, strlen(name) + 1);
	slash = strchr(name, '/');
	if (read_suffix(catalog, group, &modifiers) ||
	    (slash ? parse_terms(catalog, name, slash, event) :
		     resolve_name(catalog, NULL, name, event)))
		goto fail;
	/* An event's own mode overrides its group's. */
	if (event->has_mode)
		modifiers.user = modifiers.kernel = MODE_DEFAULT;
	modifiers_apply_all(&modifiers, event);
	if (!finish(catalog, event))
		return 0;
fail:
	return rawpmu_fail(errno, "event '%.100s': %s", text, rawpmu_error());
}

int rawpmu_event_parse(const struct rawpmu_catalog *catalog, const char *text,
		       struct rawpmu_event *event)
{
	return parse_event(catalog, text, "", event);
}

/* Splits at a comma outside slashes and braces. */
static char *next_item(char **rest)
{
	bool in_terms = false, in_group = false;
	char *item = *rest, *end = item;

	for (; (end = text_find_unquoted(end, ",/{}")); end++) {
		if (*end == '/')
			in_terms = !in_terms;
		else if (*end != ',')
			in_group = *end == '{';
		else if (!in_terms && !in_group)
			break;
	}
	*rest = end ? end + 1 : NULL;
	if (end)
		*end = '\0';
	return text_trim(item);
}

struct list {
	const struct rawpmu_catalog *catalog;
	struct rawpmu_event *events;
	size_t nr_events;
};

static int append(struct list *list, const char *text, const char *group)
{
	struct rawpmu_event *events;

	if (!*text)
		return rawpmu_fail(EINVAL, "the list of events has an empty name");
	if (list->nr_events >= MAX_LIST)
		return rawpmu_fail(E2BIG, "a list holds at most %d events", MAX_LIST);
	events = reallocarray(list->events, list->nr_events + 1, sizeof(*events));
	if (!events)
		return rawpmu_fail(ENOMEM, "cannot hold the events: %m");
	list->events = events;
	return parse_event(list->catalog, text, group, &events[list->nr_events++]);
}

/* The events in braces must count at the same time, and share a modifier. */
static int append_group(struct list *list, char *text)
{
	char *close = text_find_unquoted(text, "}"), *rest = text + 1;
	size_t first = list->nr_events;

	if (!close)
		return rawpmu_fail(EINVAL, "group '%.100s': the closing } is missing", text);
	*close = '\0';
	while (rest)
		if (append(list, next_item(&rest), close + 1))
			return -1;
	for (size_t i = first + 1; i < list->nr_events; i++)
		list->events[i].with_previous = true;
	return 0;
}

int rawpmu_event_parse_list(const struct rawpmu_catalog *catalog, const char *text,
			    struct rawpmu_event **events, size_t *nr_events)
{
	struct list list = { catalog, *events, *nr_events };
	char *copy = strdup(text), *rest = copy;
	int failed = 0;

	if (!copy)
		return rawpmu_fail(ENOMEM, "cannot hold the events: %m");
	while (rest && !failed) {
		char *item = next_item(&rest);

		failed = *item == '{' ? append_group(&list, item) : append(&list, item, "");
	}
	free(copy);
	*events = list.events;
	if (!failed)
		*nr_events = list.nr_events;
	return failed;
}
