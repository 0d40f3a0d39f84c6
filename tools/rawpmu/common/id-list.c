// SPDX-License-Identifier: GPL-2.0
/* Parses lists of processes or threads. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/id-list.h"
#include "common/message.h"
#include "common/options.h"

struct parsing {
	struct id_list *list;
	const char *option;
};

static void add_id(struct id_list *list, pid_t id)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->ids[i] == id)
			return;
	}
	list->ids = allocated(reallocarray(list->ids, list->count + 1, sizeof(id)));
	list->ids[list->count++] = id;
}

/* pidof and pgrep separate ids by blanks and newlines. */
static void add_words(const char *item, void *arg)
{
	char *copy = allocated(strdup(item)), *rest = copy;
	const struct parsing *parsing = arg;

	for (const char *word; (word = strsep(&rest, " \t\r\n"));) {
		if (*word)
			add_id(parsing->list, (pid_t)parse_number(parsing->option, word, 1, INT_MAX));
	}
	free(copy);
}

void id_list_add(struct id_list *list, const char *option, const char *text)
{
	parse_list(option, text, add_words, &(struct parsing){ list, option });
}
