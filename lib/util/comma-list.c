// SPDX-License-Identifier: LGPL-2.1-or-later
/* Splits a list at its commas. */
#include <ctype.h>
#include <string.h>

#include "comma-list.h"

char *comma_list_next(char **rest)
{
	char *item = strsep(rest, ","), *end;

	if (!item)
		return NULL;
	for (end = strchr(item, '\0'); end > item && isspace((unsigned char)end[-1]);)
		*--end = '\0';
	while (isspace((unsigned char)*item))
		item++;
	return item;
}
