// SPDX-License-Identifier: LGPL-2.1-or-later
/* Allowlist files, whose lines are "0xADDRESS 0xMASK [@GROUP] # comment". */
#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "number.h"
#include "rawpmu-msr.h"

#define MAX_FILE_SIZE	(1 << 20)
#define UTF8_BOM	"\xef\xbb\xbf"
#define BLANKS		" \t\f\v"
#define QUOTED		"'%.40s'"

/* Returns 0 or -1. The caller adds the file and line to the error's text. */
static int parse_hex(const char *what, const char *word, int bits, uint64_t *value)
{
	int error = number_parse(word, NUMBER_HEX, value, NULL);

	if (!number_has_0x(word) || error == -EINVAL)
		return rawpmu_fail(EINVAL, "the %s " QUOTED " is not 0x and hexadecimal digits",
				   what, word);
	if (error || *value > UINT64_MAX >> (64 - bits))
		return rawpmu_fail(EINVAL, "the %s " QUOTED " has more than %d bits", what, word,
				   bits);
	return 0;
}

static int parse_group(const char *name, uint32_t *gid)
{
	struct group group, *found = NULL;
	size_t size = BUFSIZ;
	uint64_t number;
	int error;

	if (!number_parse(name, NUMBER_DECIMAL, &number, NULL) && number < RAWPMU_MSR_NO_GROUP) {
		*gid = number;
		return 0;
	}
	/* The buffer must hold the names of all members. */
	do {
		char *buffer = malloc(size *= 2);

		error = buffer ? getgrnam_r(name, &group, buffer, size, &found) : ENOMEM;
		free(buffer);
	} while (error == ERANGE);
	if (!found)
		return rawpmu_fail(EINVAL, "there is no group " QUOTED, name);
	*gid = group.gr_gid;
	return 0;
}

/* Returns how many rules the line has, which is 0 or 1, or -1. */
static int parse_line(char *line, uint32_t gid, struct rawpmu_msr_grant *rule)
{
	const char *address_word, *mask_word, *excess;
	uint64_t address, mask;
	char *rest;

	line[strcspn(line, "#")] = '\0';
	address_word = strtok_r(line, BLANKS, &rest);
	if (!address_word)
		return 0;
	mask_word = strtok_r(NULL, BLANKS, &rest);
	excess = strtok_r(NULL, BLANKS, &rest);

	if (parse_hex("address", address_word, 32, &address))
		return -1;
	if (!mask_word)
		return rawpmu_fail(EINVAL, "the address has no write mask after it");
	if (parse_hex("write mask", mask_word, 64, &mask))
		return -1;
	if (excess && *excess == '@') {
		if (parse_group(excess + 1, &gid))
			return -1;
		excess = strtok_r(NULL, BLANKS, &rest);
	}
	if (excess)
		return rawpmu_fail(EINVAL,
				   QUOTED " follows the write mask: a comment starts with #, and a group with @",
				   excess);
	*rule = (struct rawpmu_msr_grant){ (uint32_t)address, gid, mask };
	return 1;
}

/* Ends the line at LF, CRLF or CR, and returns the next. */
static char *cut_line(char *line)
{
	char *end = line + strcspn(line, "\r\n");
	char *next = end + !!*end + !strncmp(end, "\r\n", 2);

	*end = '\0';
	return next;
}

/* @rules has room for one more than the limits, to notice an excess. */
static int parse_text(const char *path, char *text, uint32_t gid, struct rawpmu_msr_grant *rules)
{
	int count = 0, nr_grants = 0;

	if (!strncmp(text, UTF8_BOM, strlen(UTF8_BOM)))
		text += strlen(UTF8_BOM);
	for (int number = 1; *text; number++) {
		char *line = text;
		int found;

		text = cut_line(line);
		found = parse_line(line, gid, &rules[count]);
		if (found < 0)
			return rawpmu_fail(EINVAL, "%s:%d: %s", path, number, rawpmu_error());
		nr_grants += found && rules[count].gid != RAWPMU_MSR_NO_GROUP;
		count += found;
		if (count - nr_grants > RAWPMU_MSR_MAX_RULES || nr_grants > RAWPMU_MSR_MAX_GRANTS)
			return rawpmu_fail(EINVAL,
					   "%s:%d: an allowlist has at most %d rules, and %d more for groups",
					   path, number, RAWPMU_MSR_MAX_RULES, RAWPMU_MSR_MAX_GRANTS);
	}
	return count;
}

/* @text is zeroed, and has room for one byte more than the limit. */
static int read_text(const char *path, char *text)
{
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;
	int error = !file || ferror(file) ? errno : 0;

	if (file)
		fclose(file);
	if (error)
		return rawpmu_fail(error, "%s: %m", path);
	if (size > MAX_FILE_SIZE)
		return rawpmu_fail(EFBIG, "%s: an allowlist has at most %d bytes", path,
				   MAX_FILE_SIZE);
	if (memchr(text, '\0', size))
		return rawpmu_fail(EINVAL, "%s: holds NUL bytes, as UTF-16 does: save it as UTF-8",
				   path);
	return 0;
}

int rawpmu_msr_read_grants(const char *path, const char *group, struct rawpmu_msr_grant **lines)
{
	struct rawpmu_msr_grant *array = calloc(RAWPMU_MSR_MAX_RULES + RAWPMU_MSR_MAX_GRANTS + 1,
						sizeof(*array));
	char *text = calloc(1, MAX_FILE_SIZE + 1);
	uint32_t gid = RAWPMU_MSR_NO_GROUP;
	int count;

	if (!array || !text)
		count = rawpmu_fail(ENOMEM, "%m");
	else
		count = (group ? parse_group(group, &gid) : 0) ?: read_text(path, text) ?:
			parse_text(path, text, gid, array);

	free(text);
	if (count < 0)
		free(array);
	else
		*lines = array;
	return count;
}

int rawpmu_msr_read_allowlist(const char *path, struct rawpmu_msr_rule **rules)
{
	struct rawpmu_msr_grant *lines;
	int count = rawpmu_msr_read_grants(path, NULL, &lines);
	struct rawpmu_msr_rule *array;

	if (count < 0)
		return -1;
	array = calloc(count + 1, sizeof(*array));
	for (int i = 0; array && i < count; i++)
		array[i] = (struct rawpmu_msr_rule){ lines[i].address, 0, lines[i].mask };
	free(lines);
	if (!array)
		return rawpmu_fail(ENOMEM, "%m");
	*rules = array;
	return count;
}
