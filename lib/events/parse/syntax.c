// SPDX-License-Identifier: LGPL-2.1-or-later
/* Parses one event's text, and lists and groups of events. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/names/modifiers.h"
#include "events/parse/list.h"
#include "events/parse/resolve.h"
#include "events/parse/terms.h"
#include "events/text/text.h"
#include "rawpmu.h"

/* Parses the modifiers after a closing slash or brace, with or without a colon. */
static int read_suffix(const struct rawpmu_catalog *catalog, const char *suffix,
		       struct modifiers *modifiers)
{
	char text[RAWPMU_EVENT_NAME_SIZE];

	snprintf(text, sizeof(text), "%s%s", *suffix && *suffix != ':' ? ":" : "", suffix);
	text_lower(text);
	if (modifiers_cut(catalog, text, modifiers))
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
	return modifiers_apply_all(catalog, &modifiers, event);
}

static int parse_name(const struct rawpmu_catalog *catalog, const char *name,
		      struct rawpmu_event *event)
{
	int found = resolve_non_core(catalog, name, event);

	if (found)
		return found < 0 ? -1 : 0;
	return resolve_name(catalog, NULL, name, event);
}

/* An event takes those of its group's modifiers that it can have, and has not chosen itself. */
static int apply_group(const struct rawpmu_catalog *catalog, struct modifiers group,
		       struct rawpmu_event *event)
{
	enum rawpmu_event_source source = event->encodings[0].source;

	if (source)
		group = (struct modifiers){ .user = group.user, .kernel = group.kernel };
	if (event->has_mode || source == RAWPMU_EVENT_FREE_RUNNING)
		group.user = group.kernel = MODE_DEFAULT;
	return modifiers_apply_all(catalog, &group, event);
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
	    (slash ? parse_terms(catalog, name, slash, event) : parse_name(catalog, name, event)) ||
	    apply_group(catalog, modifiers, event) || resolve_finish(catalog, event))
		return rawpmu_fail(errno, "event '%.100s': %s", text, rawpmu_error());
	return 0;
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

static int append(struct list *list, const char *text, const char *group)
{
	struct rawpmu_event *event;

	if (!*text)
		return rawpmu_fail(EINVAL, "the list of events has an empty name");
	event = list_new_event(list);
	return event ? parse_event(list->catalog, text, group, event) : -1;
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
