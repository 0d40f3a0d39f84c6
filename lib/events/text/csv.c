// SPDX-License-Identifier: LGPL-2.1-or-later
/* Splits CSV text into rows and cells. */
#include <string.h>

#include "events/text/csv.h"
#include "events/text/text.h"

static char *next_line(struct csv *csv)
{
	char *line = csv->rest, *end = line + strcspn(line, "\r\n");

	csv->rest = end + (!strncmp(end, "\r\n", 2) ? 2 : !!*end);
	csv->line++;
	*end = '\0';
	return line;
}

/* Unquotes the cell at *rest in place. *rest is NULL after the last one. */
static char *next_cell(char **rest)
{
	char *cell = *rest, *in = cell, *out = cell;
	bool quoted = false;

	for (; *in && (quoted || *in != ','); in++) {
		if (*in != '"')
			*out++ = *in;
		else if (quoted && in[1] == '"')
			*out++ = *in++;
		else
			quoted = !quoted;
	}
	*rest = *in ? in + 1 : NULL;
	*out = '\0';
	return text_trim(cell);
}

bool csv_next(struct csv *csv)
{
	while (*csv->rest) {
		char *rest = next_line(csv);

		csv->nr_cells = 0;
		while (rest && csv->nr_cells < CSV_MAX_CELLS)
			csv->cells[csv->nr_cells++] = next_cell(&rest);
		/* Spreadsheets pad every row to the longest. */
		while (csv->nr_cells && !*csv->cells[csv->nr_cells - 1])
			csv->nr_cells--;
		if (csv->nr_cells && *csv->cells[0] != '#')
			return true;
	}
	return false;
}
