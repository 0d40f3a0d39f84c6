// SPDX-License-Identifier: GPL-2.0
/* Keeps and finds a profile's lines. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/exit-status.h"
#include "profile/lines.h"

#define COMPARE(a, b)	(((a) > (b)) - ((a) < (b)))

static int compare_texts(const void *a, const void *b)
{
	return a == b ? 0 : strcmp(a ?: "", b ?: "");
}

static int compare_locations(const struct location *a, const struct location *b)
{
	return COMPARE(a->offset, b->offset) ?: compare_texts(a->id, b->id);
}

/* The tree's order starts with this one, so it can be searched by either. */
static int compare_targets(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return COMPARE(a->type, b->type) ?: COMPARE(a->number, b->number) ?:
	       compare_locations(&a->to, &b->to);
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return compare_targets(a, b) ?: compare_locations(&a->from, &b->from) ?:
	       compare_texts(a->path, b->path) ?: memcmp(&a->view, &b->view, sizeof(a->view));
}

static const char *keep_text(struct profile *profile, const char *text)
{
	char **found;

	if (!text)
		return NULL;
	found = tfind(text, &profile->texts, compare_texts);
	if (!found)
		found = allocated(tsearch(allocated(strdup(text)), &profile->texts, compare_texts));
	return *found;
}

struct line *lines_find(const struct profile *profile, const struct line *key)
{
	struct line **found = tfind(key, &profile->tree, compare_lines);

	return found ? *found : NULL;
}

struct line *lines_find_target(const struct profile *profile, int number, struct location to)
{
	struct line **found = tfind(&(struct line){ .type = LINE_BRANCH, .number = number, .to = to }, &profile->tree,
				    compare_targets);

	return found ? *found : NULL;
}

struct line *lines_add(struct profile *profile, const struct line *key)
{
	struct line *line = lines_find(profile, key);
	size_t count = profile->nr_lines;

	if (line)
		return line;
	line = allocated(malloc(sizeof(*line)));
	*line = (struct line){
		.type = key->type,
		.number = key->number,
		.to = { keep_text(profile, key->to.id), key->to.offset },
		.from = { keep_text(profile, key->from.id), key->from.offset },
		.view = key->view,
		.path = keep_text(profile, key->path),
	};
	allocated(tsearch(line, &profile->tree, compare_lines));
	/* The array is full at each power of two. */
	if (!(count & (count - 1)))
		profile->lines = allocated(reallocarray(profile->lines, 2 * count ?: 1, sizeof(void *)));
	profile->lines[profile->nr_lines++] = line;
	return line;
}

static void free_line(void *node)
{
	struct line *line = node;

	free(line->comment);
	free(line->above);
	free(line);
}

void lines_clear(struct profile *profile)
{
	tdestroy(profile->tree, free_line);
	tdestroy(profile->texts, free);
	free(profile->lines);
	free(profile->head);
	free(profile->tail);
	*profile = (struct profile){};
}
