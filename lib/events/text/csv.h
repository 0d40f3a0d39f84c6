/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Splits CSV text into rows and cells. */
#ifndef RAWPMU_EVENTS_TEXT_CSV_H
#define RAWPMU_EVENTS_TEXT_CSV_H

#include <stdbool.h>

#define CSV_MAX_CELLS	64

struct csv {
	char *rest;		/* the unread text; the reader writes into it */
	unsigned int line;	/* of the current row, from 1 */
	unsigned int nr_cells;
	char *cells[CSV_MAX_CELLS];
};

/* Moves to the next row that is neither empty nor a comment. False at the end. */
bool csv_next(struct csv *csv);

#endif
