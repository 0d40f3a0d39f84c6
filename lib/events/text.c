// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/failure.h"
#include "text.h"

#define BLANKS		" \t\r\n"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define MAX_FILE_MIB	32

char *text_trim(char *text)
{
	size_t length;

	text += strspn(text, BLANKS);
	length = strlen(text);
	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text;
}

void text_lower(char *text)
{
	for (; *text; text++)
		if (*text >= 'A' && *text <= 'Z')
			*text += 'a' - 'A';
}

bool text_number(const char *text, int base, uint64_t *value)
{
	if (!strncasecmp(text, "0x", 2) && base != 10) {
		text += 2;
		base = 16;
	}
	if (!*text || text[strspn(text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	*value = strtoull(text, NULL, base ?: 10);
	return !errno;
}

static int read_into(char *text, size_t limit, const char *path)
{
	FILE *file = fopen(path, "re");
	size_t size, mark = strlen(BYTE_ORDER_MARK);
	int error;

	if (!file)
		return rawpmu_fail(errno, "%s: %m", path);
	size = fread(text, 1, limit + 1, file);
	error = ferror(file) ? errno : 0;
	fclose(file);
	if (error)
		return rawpmu_fail(error, "%s: %m", path);
	if (size > limit)
		return rawpmu_fail(EFBIG, "%s: larger than %d MiB", path, MAX_FILE_MIB);
	if (memchr(text, '\0', size))
		return rawpmu_fail(EINVAL, "%s:1: binary or UTF-16: save it as UTF-8 text", path);
	text[size] = '\0';
	if (!strncmp(text, BYTE_ORDER_MARK, mark))
		memmove(text, text + mark, size - mark + 1);
	return 0;
}

char *text_read(const char *path)
{
	/* A pipe has no size, and untouched pages cost nothing. */
	size_t limit = (size_t)MAX_FILE_MIB << 20;
	char *text = malloc(limit + 1);

	if (!text) {
		rawpmu_fail(ENOMEM, "%s: %m", path);
		return NULL;
	}
	if (read_into(text, limit, path)) {
		free(text);
		return NULL;
	}
	return text;
}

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
