// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Lines may overlap in any way. One of at most 2^N bytes has the level N, and is kept
 * under the block of 2^N bytes that it starts in. So an address has two blocks to
 * look in at each level, and adding a line takes constant time.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lines.h"
#include "number.h"

#define BLANKS		" \t"
#define LOWEST_LEVEL	4
#define LEVEL_BITS	6
#define USER_END	(1ULL << 57)
/* A search looks at no more of a block's lines, and takes no more that cover its address. */
#define MOST_LINES	128

static void free_block(void *newest)
{
	for (struct jit_line *line = newest, *older; line; line = older) {
		older = line->older;
		free(line);
	}
}

void jit_lines_empty(struct jit_lines *lines)
{
	table_clear(&lines->newest, free_block);
	*lines = (struct jit_lines){};
}

static unsigned int level_of(uint64_t size)
{
	return size <= 1 << LOWEST_LEVEL ? LOWEST_LEVEL : 64 - __builtin_clzll(size - 1);
}

/* Our own address is in the key, so that a traced program cannot make keys collide. */
static uint64_t key_of(const struct jit_lines *lines, uint64_t address, unsigned int level)
{
	uint64_t key = ((address >> level << LEVEL_BITS | level) ^ (uintptr_t)lines) * HASH_MULTIPLIER;

	return key ^ key >> 32;
}

/* A number and the blanks that must follow it. */
static bool take_number(const char **text, uint64_t *number)
{
	const char *end;

	if (number_parse(*text, NUMBER_HEX, number, &end))
		return false;
	*text = end + strspn(end, BLANKS);
	return *text != end;
}

/* Returns the name's length, or 0 if the line is not valid. */
static size_t parse(const char **text, uint64_t *start, uint64_t *size)
{
	size_t length;

	*text += strspn(*text, BLANKS);
	if (!take_number(text, start) || !take_number(text, size) || !*size || *start >= USER_END ||
	    *size > USER_END - *start)
		return 0;
	length = strnlen(*text, LONGEST_JIT_NAME);
	while (length && strchr(BLANKS "\r", (*text)[length - 1]))
		length--;
	return length;
}

struct jit_line *jit_lines_add(struct jit_lines *lines, const char *text, struct period written)
{
	uint64_t start, size, key;
	size_t length = parse(&text, &start, &size);
	struct jit_line *line;

	if (!length) {
		errno = EINVAL;
		return NULL;
	}
	line = malloc(sizeof(*line) + length + 1);
	if (!line)
		return NULL;
	key = key_of(lines, start, level_of(size));
	*line = (struct jit_line){ start, size, written, .older = table_get(&lines->newest, key) };
	*(char *)mempcpy(line->name, text, length) = '\0';
	if (line->older) {
		table_slot_of(&lines->newest, key)->value = line;
	} else if (!table_add(&lines->newest, key, line)) {
		free(line);
		return NULL;
	}
	line->number = ++lines->count;
	lines->levels |= 1ULL << level_of(size);
	/* The table is at least a quarter full. */
	lines->bytes += sizeof(*line) + length + 4 * sizeof(struct table_slot);
	return line;
}

void jit_lines_remove(struct jit_lines *lines, struct jit_line *line)
{
	uint64_t key = key_of(lines, line->start, level_of(line->size));

	if (line->older)
		table_slot_of(&lines->newest, key)->value = line->older;
	else
		table_take(&lines->newest, key);
	free(line);
}

struct search {
	struct stale_lines stale;
	uint64_t address;
	uint32_t unseen;	/* the number of the newest line that was left out, or 0 */
	size_t count;
	const struct jit_line *covering[MOST_LINES];
};

static void search_block(struct search *search, const struct jit_line *line)
{
	for (int seen = 0; line; line = line->older, seen++) {
		if (line->number <= search->stale.count || line->written.until_ns <= search->stale.until_ns)
			return;
		if (seen == MOST_LINES || search->count == MOST_LINES) {
			search->unseen = MAX(search->unseen, line->number);
			return;
		}
		if (search->address - line->start < line->size)
			search->covering[search->count++] = line;
	}
}

/*
 * Takes the lines from the number @first on that may have been written by @until_ns.
 * Returns how many they are, and sets @oldest to NULL unless all give the same name.
 */
static size_t agree(const struct search *search, uint32_t first, int64_t until_ns,
		    const struct jit_line **oldest)
{
	size_t count = 0;

	*oldest = NULL;
	for (size_t i = 0; i < search->count; i++) {
		const struct jit_line *line = search->covering[i];

		if (line->number < first || line->written.from_ns > until_ns)
			continue;
		if (count++ && ((*oldest)->start != line->start || strcmp((*oldest)->name, line->name))) {
			*oldest = NULL;
			break;
		}
		if (!*oldest || line->number < (*oldest)->number)
			*oldest = line;
	}
	return count;
}

struct jit_answer jit_lines_find(const struct jit_lines *lines, struct stale_lines stale,
				 uint64_t address, struct period ran)
{
	struct search search = { stale, .address = address };
	const struct jit_line *line;
	uint32_t certain = 0;

	for (uint64_t levels = lines->levels; levels && address < USER_END; levels &= levels - 1) {
		unsigned int level = __builtin_ctzll(levels);

		search_block(&search, table_get(&lines->newest, key_of(lines, address, level)));
		if (address >> level)
			search_block(&search, table_get(&lines->newest,
							key_of(lines, address - (1ULL << level), level)));
	}
	/* If only one name was ever given, it holds from its first line on. */
	if (!search.unseen &&
	    (!agree(&search, 0, INT64_MAX, &line) || (line && line->written.from_ns <= ran.until_ns)))
		return (struct jit_answer){ line, false };

	/* The last line that was certainly there replaces those before it. */
	for (size_t i = 0; i < search.count; i++) {
		if (search.covering[i]->written.until_ns <= ran.from_ns)
			certain = MAX(certain, search.covering[i]->number);
	}
	agree(&search, certain, ran.until_ns, &line);
	return (struct jit_answer){ certain < search.unseen ? NULL : line, true };
}
