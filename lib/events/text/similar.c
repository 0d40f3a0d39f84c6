// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds the names that are nearest to a misspelt one. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "core/failure.h"
#include "events/text/similar.h"
#include "events/text/text.h"
#include "rawpmu.h"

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

void similar_start(struct similar *similar, const char *wanted)
{
	fold(similar->wanted, wanted);
	for (int i = 0; i < NR_NEAREST; i++) {
		similar->nearest[i].distance = strlen(wanted) / 2 + 2;
		*similar->nearest[i].name = '\0';
	}
}

/* Keeps similar->nearest sorted by distance. */
void similar_consider(struct similar *similar, const char *name)
{
	char folded[RAWPMU_EVENT_NAME_SIZE];
	unsigned int distance, rank = 0;

	fold(folded, name);
	distance = edit_distance(similar->wanted, folded);
	/* A name that contains the wanted one is close, however much longer it is. */
	if (strstr(folded, similar->wanted))
		distance = MIN(distance, 2 + distance / 16);
	for (; rank < NR_NEAREST && similar->nearest[rank].distance <= distance; rank++)
		if (!strcmp(similar->nearest[rank].name, name))
			return;
	if (rank == NR_NEAREST)
		return;
	memmove(&similar->nearest[rank + 1], &similar->nearest[rank],
		(NR_NEAREST - rank - 1) * sizeof(*similar->nearest));
	similar->nearest[rank].distance = distance;
	snprintf(similar->nearest[rank].name, RAWPMU_EVENT_NAME_SIZE, "%s", name);
}

bool similar_add_to_error(const struct similar *similar)
{
	for (int i = 0; i < NR_NEAREST && *similar->nearest[i].name; i++)
		rawpmu_fail(ENOENT, "%s%s%s", rawpmu_error(), i ? ", " : "; the nearest: ",
			    similar->nearest[i].name);
	return *similar->nearest[0].name;
}
