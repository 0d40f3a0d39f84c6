// SPDX-License-Identifier: LGPL-2.1-or-later
/* Walks a comma-separated list. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "comma-list.h"
#include "core/failure.h"
#include "list.h"

int visit_list(const char *list, int (*visit)(const char *item, void *arg), void *arg)
{
	char *copy = strdup(list), *rest = copy;
	const char *item;
	int result = 0;

	if (!copy)
		return rawpmu_fail(ENOMEM, "%m");
	while (!result && (item = comma_list_next(&rest)))
		result = *item ? visit(item, arg) :
				 rawpmu_fail(EINVAL, "there is an empty item in '%s'", list);
	free(copy);
	return result;
}
