// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads a text file into memory. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/failure.h"
#include "events/text/read.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define MAX_FILE_MIB	32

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
	/* A pipe has no size, so allocate the limit. Untouched pages cost nothing. */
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
