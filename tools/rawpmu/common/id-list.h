/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of processes or threads, as -p takes them. */
#ifndef ID_LIST_H
#define ID_LIST_H

#include <sys/types.h>

/* It starts as all zero, and has each id once. */
struct id_list {
	pid_t *ids;
	size_t count;
};

/* Appends ids with commas or blanks between them. Anything else is a usage error of the option. */
void id_list_add(struct id_list *list, const char *option, const char *text);

#endif /* ID_LIST_H */
