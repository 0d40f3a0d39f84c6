// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads Go's table in each of its layouts. No number in it is trusted. */
#include <string.h>

#include "pclntab.h"

/* The first bytes, with no padding set and 1 as the size of the shortest instruction. */
#define MAGIC(last)	(0x0001000000000000 | 0xffffff00 | (last))
#define MAGIC_SIZE	7
#define HEADER_SIZE	8

/* The 32-bit fields of a function's details, which follow its address. */
enum field {
	FIELD_NAME = 0,
	FIELD_FILES = 4,
	FIELD_LINES = 5,
	FIELD_FIRST_FILE = 7,	/* of its compilation unit, from 1.16 */
};

/* Each read goes through here. Outside the table it gives 0. */
static uint64_t number_at(const struct pclntab *table, uint64_t offset, size_t size)
{
	uint64_t number = 0;

	if (offset <= table->size && size <= table->size - offset)
		memcpy(&number, table->bytes + offset, size);
	return number;
}

static uint64_t header_word(const struct pclntab *table, unsigned int index)
{
	return number_at(table, HEADER_SIZE + index * table->word_size, table->word_size);
}

static uint64_t pc_of(const struct pclntab *table, size_t index)
{
	return number_at(table, table->entries + 2 * index * table->pc_size, table->pc_size);
}

static uint64_t details_of(const struct pclntab *table, size_t index)
{
	return table->details +
	       number_at(table, table->entries + (2 * index + 1) * table->pc_size, table->pc_size);
}

static uint32_t field_of(const struct pclntab *table, size_t index, enum field field)
{
	return number_at(table, details_of(table, index) + table->pc_size + field * sizeof(uint32_t),
			 sizeof(uint32_t));
}

/* An entry and its details both have the address. */
static bool is_sound(const struct pclntab *table, size_t index)
{
	return details_of(table, index) > table->entries && details_of(table, index) < table->size &&
	       number_at(table, details_of(table, index), table->pc_size) == pc_of(table, index) &&
	       pc_of(table, index) < pc_of(table, index + 1);
}

/* At first, every offset counted from the table's start. */
static void find_old_parts(struct pclntab *table)
{
	table->entries = HEADER_SIZE + table->word_size;
	table->names_size = table->size;
	table->file_offsets = number_at(table, table->entries + (2 * table->nr_functions + 1) *
					table->pc_size, sizeof(uint32_t));
}

/* The header lists the parts in their order, from that word on. */
static void find_parts(struct pclntab *table, unsigned int word)
{
	table->names = header_word(table, word);
	table->file_offsets = header_word(table, word + 1);
	table->files = header_word(table, word + 2);
	table->pc_values = header_word(table, word + 3);
	table->entries = header_word(table, word + 4);
	table->details = table->entries;
	table->names_size = table->file_offsets - table->names;
}

bool pclntab_open(struct pclntab *table, const void *bytes, size_t size, size_t word_size)
{
	*table = (struct pclntab){ bytes, size, .word_size = word_size, .pc_size = word_size };
	if (number_at(table, MAGIC_SIZE, 1) != word_size)
		return false;
	table->nr_functions = header_word(table, 0);
	switch (number_at(table, 0, MAGIC_SIZE)) {
	case MAGIC(0xfb):
		table->version = 2;
		find_old_parts(table);
		break;
	case MAGIC(0xfa):
		table->version = 16;
		find_parts(table, 2);
		break;
	case MAGIC(0xf0):
	case MAGIC(0xf1):	/* 1.20 changed nothing that is read here */
		table->version = 18;
		table->pc_size = sizeof(uint32_t);
		table->text = header_word(table, 2);
		find_parts(table, 3);
		break;
	default:
		return false;
	}
	if (table->entries > size || table->names > size || table->names_size > size - table->names ||
	    !table->nr_functions ||
	    table->nr_functions >= (size - table->entries) / (2 * table->pc_size) || !is_sound(table, 0))
		return false;
	while (table->names_size && table->bytes[table->names + table->names_size - 1])
		table->names_size--;
	return true;
}

bool pclntab_function(const struct pclntab *table, size_t index, struct go_function *function)
{
	*function = (struct go_function){
		table->text + pc_of(table, index), table->text + pc_of(table, index + 1),
		field_of(table, index, FIELD_NAME),
	};
	return is_sound(table, index) && function->name < table->names_size &&
	       table->bytes[table->names + function->name];
}

/* Seven bits to a byte, lowest first. */
static uint32_t next_varint(const struct pclntab *table, uint64_t *at)
{
	uint32_t number = 0, byte = 0x80;

	for (unsigned int shift = 0; byte & 0x80 && shift < 32; shift += 7) {
		byte = number_at(table, (*at)++, 1);
		number |= (byte & 0x7f) << shift;
	}
	return number;
}

/*
 * A function has lists that give each of its bytes a value. Each step changes the value,
 * which starts as -1, and says for how many bytes it holds. Negative if there is none.
 */
static int32_t value_at(const struct pclntab *table, uint32_t list, uint64_t offset)
{
	uint64_t at = table->pc_values + list, end = 0;
	uint32_t value = -1;

	/* A real step covers at least a byte, except at times the first. */
	for (uint64_t step = 0; list && step <= offset + 1; step++) {
		uint32_t change = next_varint(table, &at);

		if (!change && step)
			break;
		/* The sign is in the lowest bit. */
		value += change & 1 ? ~(change >> 1) : change >> 1;
		end += next_varint(table, &at);
		if (offset < end)
			return (int32_t)value;
	}
	return -1;
}

static const char *file_name(const struct pclntab *table, size_t index, uint64_t file)
{
	uint64_t at;

	if (table->version >= 16)
		file += field_of(table, index, FIELD_FIRST_FILE);
	else if (!file || file >= number_at(table, table->file_offsets, sizeof(uint32_t)))
		return NULL;
	at = table->files + number_at(table, table->file_offsets + file * sizeof(uint32_t),
				      sizeof(uint32_t));
	if (at >= table->size || !table->bytes[at] || !memchr(table->bytes + at, 0, table->size - at))
		return NULL;
	return (const char *)table->bytes + at;
}

static bool find_index(const struct pclntab *table, uint64_t pc, size_t *found)
{
	size_t index = 0, after = table->nr_functions;

	while (after - index > 1) {
		size_t middle = index + (after - index) / 2;

		if (pc_of(table, middle) <= pc)
			index = middle;
		else
			after = middle;
	}
	*found = index;
	return pc >= pc_of(table, index) && pc < pc_of(table, index + 1) && is_sound(table, index);
}

bool pclntab_find(const struct pclntab *table, uint64_t address, struct go_function *function)
{
	size_t index;

	return find_index(table, address - table->text, &index) && pclntab_function(table, index, function);
}

const char *pclntab_line(const struct pclntab *table, uint64_t address, uint32_t *line)
{
	uint64_t pc = address - table->text;
	int32_t file, number;
	const char *name;
	size_t index;

	if (!find_index(table, pc, &index))
		return NULL;
	file = value_at(table, field_of(table, index, FIELD_FILES), pc - pc_of(table, index));
	number = value_at(table, field_of(table, index, FIELD_LINES), pc - pc_of(table, index));
	name = file >= 0 && number > 0 ? file_name(table, index, file) : NULL;
	if (name)
		*line = number;
	return name;
}
