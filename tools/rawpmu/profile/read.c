// SPDX-License-Identifier: GPL-2.0
/* Reads a profile. Its lines may come in any order and more than once, as after cat or sort. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "number.h"
#include "profile/format.h"
#include "profile/paths.h"
#include "rawpmu-filter.h"
#include "rawpmu-syscalls.h"

#define BLANKS		" \t\r"
#define DIGITS		"0123456789"
#define UTF8_BOM	"\xef\xbb\xbf"

struct reader {
	struct profile *profile;
	FILE *file;
	const char *name;
	char *error;
	unsigned long number;	/* of the line */
	size_t nr_bytes;
	bool has_version;
	bool has_lines;
	char *rest;		/* of the line */
	/* The comments since the last other line. */
	FILE *above;
	char *above_text;
	size_t above_size;
	char line[PROFILE_LONGEST_LINE + 1];
};

static __printf(2, 3) bool refuse(struct reader *reader, const char *format, ...)
{
	char cause[256];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	if (asprintf(&reader->error, "%s:%lu: %s", reader->name, reader->number, cause) < 0)
		allocated(NULL);
	return false;
}

static bool refuse_file(struct reader *reader, const char *cause)
{
	if (asprintf(&reader->error, "%s: %s", reader->name, cause) < 0)
		allocated(NULL);
	return false;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* False at the end, or after an error. */
static bool next_line(struct reader *reader)
{
	size_t size = 0;
	int byte;

	reader->number++;
	while ((byte = getc_unlocked(reader->file)) != EOF && byte != '\n' && byte) {
		if (size == PROFILE_LONGEST_LINE)
			return refuse(reader, "a line can have at most %d bytes", PROFILE_LONGEST_LINE);
		reader->line[size++] = (char)byte;
	}
	reader->line[size] = '\0';
	reader->nr_bytes += size + 1;
	if (ferror(reader->file))
		return refuse_file(reader, strerror(errno));
	if (starts_with(reader->line, "\xff\xfe") || starts_with(reader->line, "\xfe\xff"))
		return refuse_file(reader, "it is in UTF-16: save it as UTF-8");
	if (starts_with(reader->line, "\x89RAWPMU"))
		return refuse_file(reader, "it is a trace file, not a profile: 'rawpmu learn' makes one from it");
	if (!byte)
		return refuse(reader, "a NUL byte, but a profile is UTF-8 text");
	if (reader->nr_bytes > PROFILE_MOST_BYTES)
		return refuse(reader, "a profile can have at most %d MiB", PROFILE_MOST_BYTES >> 20);

	while (size && strchr(BLANKS, reader->line[size - 1]))
		reader->line[--size] = '\0';
	if (memchr(reader->line, '\r', size))
		return refuse(reader, "a carriage return within the line: end lines with LF or CRLF");
	reader->rest = reader->line + (starts_with(reader->line, UTF8_BOM) ? strlen(UTF8_BOM) : 0);
	reader->rest += strspn(reader->rest, BLANKS);
	return size || byte != EOF;
}

/* Empty at the line's end or its comment. */
static char *next_word(struct reader *reader)
{
	char *word = reader->rest, *end = word + strcspn(word, BLANKS);

	if (*word == '#')
		return strchr(word, '\0');
	reader->rest = end + strspn(end, BLANKS);
	*end = '\0';
	return word;
}

static bool expected(struct reader *reader, const char *what, const char *word)
{
	return *word ? refuse(reader, "expected %s, not '%.100s'", what, word) :
		       refuse(reader, "the line ends before %s", what);
}

static bool read_syscall(struct reader *reader, struct line *line)
{
	const char *word = next_word(reader);

	line->number = rawpmu_syscall_parse_native(word);
	return line->number >= 0 || expected(reader, "the name of an x86-64 syscall", word);
}

/* The length of the build id or SIZE@TIME that starts the word, or 0. Makes it lower case. */
static size_t take_id(char *word)
{
	size_t length = strspn(word, DIGITS);

	if (length && word[length] == '@' && isdigit((unsigned char)word[length + 1]))
		return length + 1 + strspn(word + length + 1, DIGITS);
	for (length = 0; isxdigit((unsigned char)word[length]); length++)
		word[length] = (char)tolower(word[length]);
	return length % 2 || length > 2UL * RAWPMU_MAX_BUILD_ID ? 0 : length;
}

static bool parse_location(struct reader *reader, char *word, struct location *location)
{
	size_t length;

	location->id = word;
	if (word[0] == '[' && !strcmp(word + 1 + strspn(word + 1, "abcdefghijklmnopqrstuvwxyz"), "]"))
		return true;
	length = take_id(word);
	if (!length || word[length] != '+' || !number_has_0x(word + length + 1) ||
	    number_parse(word + length + 1, NUMBER_HEX, &location->offset, NULL))
		return expected(reader, "a place such as BUILD-ID+0x1f0", word);
	word[length] = '\0';
	return true;
}

static bool read_location(struct reader *reader, struct location *location)
{
	return parse_location(reader, next_word(reader), location);
}

static bool read_allow(struct reader *reader, struct line *line)
{
	char *word = next_word(reader);

	if (strcmp(word, "unbacked") != 0)
		return parse_location(reader, word, &line->to);
	line->type = LINE_ALLOW_UNBACKED;
	return true;
}

static bool read_file(struct reader *reader, struct line *line)
{
	char *id = next_word(reader), *end = reader->rest;

	if (!*id || id[take_id(id)])
		return expected(reader, "a build id", id);
	if (*end != '"')
		return expected(reader, "a path in double quotes", end);
	line->to.id = id;
	line->path = ++end;
	for (; *end != '"'; end++) {
		end += *end == '\\';
		if (!*end)
			return refuse(reader, "the path lacks its closing quote");
	}
	*end++ = '\0';
	reader->rest = end + strspn(end, BLANKS);
	return true;
}

static bool read_view(struct reader *reader, struct trace_view *view)
{
	const char *word = next_word(reader);
	uint32_t kinds = 0;
	uint64_t depth;

	if (rawpmu_filter_parse(&kinds, word) || kinds & ~RAWPMU_BRANCH_ANY ||
	    (kinds & PATH_KINDS) != PATH_KINDS)
		return expected(reader, "a filter that includes any_ret,ind_call,ind_jmp", word);
	word = next_word(reader);
	if (number_parse(word, NUMBER_DECIMAL, &depth, NULL) || !depth || depth > RAWPMU_MAX_DEPTH)
		return expected(reader, "a depth from 1 to 32", word);
	word = next_word(reader);
	*view = (struct trace_view){ kinds, depth, !strcmp(word, "chosen") };
	return view->is_chosen || !strcmp(word, "all") || expected(reader, "'all' or 'chosen'", word);
}

static bool read_fields(struct reader *reader, struct line *line)
{
	switch (line->type) {
	case LINE_ALLOW:
		return read_allow(reader, line);
	case LINE_BRANCH:
		return read_syscall(reader, line) && read_location(reader, &line->from) &&
		       read_location(reader, &line->to);
	case LINE_FILE:
		return read_file(reader, line);
	case LINE_RECORDED:
		return read_view(reader, &line->view);
	case LINE_SITE:
		return read_syscall(reader, line) && read_location(reader, &line->to);
	case LINE_SYSCALL:
		return read_syscall(reader, line);
	default:
		return true;
	}
}

static bool is_at_end(struct reader *reader)
{
	return !*reader->rest || *reader->rest == '#' || expected(reader, "the end of the line", reader->rest);
}

static void replace(char **text, const char *by)
{
	if (!*by)
		return;
	free(*text);
	*text = allocated(strdup(by));
}

static void take_comments(struct reader *reader, char **text)
{
	if (fputc('\0', reader->above) == EOF || fflush(reader->above))
		allocated(NULL);
	replace(text, reader->above_text);
	rewind(reader->above);
}

static bool read_version(struct reader *reader)
{
	const char *word = next_word(reader);
	uint64_t version;

	if (number_parse(word, NUMBER_DECIMAL, &version, NULL))
		return expected(reader, "a version", word);
	if (version != PROFILE_VERSION)
		return refuse(reader, "the profile has version %s, and this rawpmu reads only version %d",
			      word, PROFILE_VERSION);
	if (!reader->has_version && !reader->has_lines)
		take_comments(reader, &reader->profile->head);
	reader->has_version = true;
	return is_at_end(reader);
}

static bool is_conflict_mark(const char *word)
{
	return strchr("<=>|", *word) && strspn(word, (char[]){ *word, '\0' }) >= strlen("<<<<<<<");
}

static bool read_line(struct reader *reader)
{
	const char *word = next_word(reader);
	struct line key = {}, *line;

	if (!*word) {
		if (*reader->rest)
			fprintf(reader->above, "%s\n", reader->rest);
		return true;
	}
	if (!strcmp(word, PROFILE_MAGIC))
		return read_version(reader);
	if (is_conflict_mark(word))
		return refuse(reader, "the mark of a merge conflict: remove the marks, and keep the lines of both sides");
	while (strcmp(word, line_keyword(key.type)) != 0) {
		if (key.type++ != LINE_UNBACKED)
			continue;
		if (reader->has_version || reader->has_lines)
			return refuse(reader, "no line starts with '%.100s'", word);
		return refuse(reader, "not a profile, which starts with '" PROFILE_MAGIC " %d'", PROFILE_VERSION);
	}
	if (!read_fields(reader, &key) || !is_at_end(reader))
		return false;

	line = lines_add(reader->profile, &key);
	replace(&line->comment, reader->rest);
	take_comments(reader, &line->above);
	reader->has_lines = true;
	return true;
}

char *profile_read(struct profile *profile, FILE *file, const char *name)
{
	struct reader *reader = allocated(calloc(1, sizeof(*reader)));
	char *error;

	reader->profile = profile;
	reader->file = file;
	reader->name = name;
	reader->above = allocated(open_memstream(&reader->above_text, &reader->above_size));
	while (next_line(reader) && read_line(reader))
		;
	if (!reader->error && !reader->has_version)
		refuse_file(reader, "not a profile: it lacks the line '" PROFILE_MAGIC " 1'");
	take_comments(reader, &profile->tail);

	error = reader->error;
	fclose(reader->above);
	free(reader->above_text);
	free(reader);
	return error;
}
