// SPDX-License-Identifier: LGPL-2.1-or-later
/* The list has no sizes. A function ends at the next, or where its module's code does. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "kallsyms.h"
#include "number.h"
#include "trace/common/table.h"

#define PAGE		4096
#define MODULE_SIZE	64

struct reading {
	FILE *functions;
	FILE *names;
	uint32_t names_size;
	/* Each module's lines come together, after the kernel's own. */
	char module[MODULE_SIZE];
	size_t first;		/* its first function */
	size_t count;
	uint64_t highest;
	uint64_t text_end;	/* only the kernel itself has a symbol there */
};

void kallsyms_empty(struct kallsyms *symbols)
{
	free(symbols->all);
	free(symbols->names);
	*symbols = (struct kallsyms){};
}

/* No other code shares a module's last page. */
static void end_module(struct kallsyms *symbols, struct reading *reading)
{
	if (fflush(reading->functions) || ferror(reading->functions))
		return;
	for (; reading->first < reading->count; reading->first++)
		symbols->all[reading->first].code_end = reading->text_end ?: (reading->highest | (PAGE - 1)) + 1;
	reading->highest = 0;
	reading->text_end = 0;
}

/* These stand for code that comes and goes with no change to /proc/modules. */
static bool is_generated(const char *module)
{
	return !strcmp(module, "[bpf]") || !strncmp(module, "[__builtin__", strlen("[__builtin__"));
}

/* A line is "ADDRESS TYPE NAME", and in a module a tab and "[MODULE]". */
static void add_line(struct kallsyms *symbols, struct reading *reading, char *line)
{
	struct kernel_function function = { .name = reading->names_size };
	const char *rest, *name;
	char *module;

	line[strcspn(line, "\n")] = '\0';
	module = strchrnul(line, '\t');
	if (*module)
		*module++ = '\0';
	if (number_parse(line, NUMBER_HEX, &function.start, &rest) || !function.start ||
	    strnlen(rest, 4) < 4 || !strchr("tTwW", rest[1]) || is_generated(module))
		return;
	name = rest + 3;
	if (strncmp(module, reading->module, MODULE_SIZE - 1) != 0) {
		end_module(symbols, reading);
		snprintf(reading->module, MODULE_SIZE, "%s", module);
	}
	if (!*module && !strcmp(name, "_etext"))
		reading->text_end = function.start;
	function.is_in_module = *module;
	reading->highest = MAX(reading->highest, function.start);
	reading->names_size += fwrite_unlocked(name, 1, strlen(name) + 1, reading->names);
	reading->count += fwrite_unlocked(&function, sizeof(function), 1, reading->functions);
}

/* Of several names for one address, the one that a programmer would have written is last. */
static int compare(const void *left, const void *right, void *names)
{
	const struct kernel_function *a = left, *b = right;
	const char *a_name = (char *)names + a->name, *b_name = (char *)names + b->name;

	if (a->start != b->start)
		return ORDER(a->start, b->start);
	return ORDER(strspn(b_name, "_"), strspn(a_name, "_")) ?: ORDER(strlen(b_name), strlen(a_name)) ?:
	       strcmp(b_name, a_name);
}

static bool close_stream(FILE *stream)
{
	bool is_whole = stream && !ferror(stream);

	return stream && !fclose(stream) && is_whole;
}

void kallsyms_read(struct kallsyms *symbols, FILE *file)
{
	struct reading reading = {};
	size_t room, functions_size, names_size;
	char *line = NULL;
	bool is_whole;

	reading.functions = open_memstream((char **)&symbols->all, &functions_size);
	reading.names = open_memstream(&symbols->names, &names_size);
	if (reading.functions && reading.names) {
		while (getline(&line, &room, file) > 0)
			add_line(symbols, &reading, line);
		end_module(symbols, &reading);
	}
	free(line);
	/* With some missing, those before them would seem longer than they are. */
	is_whole = close_stream(reading.functions) && feof(file);
	if (!close_stream(reading.names) || !is_whole) {
		kallsyms_empty(symbols);
		return;
	}
	symbols->count = reading.count;
	qsort_r(symbols->all, symbols->count, sizeof(*symbols->all), compare, symbols->names);
}

const struct kernel_function *kallsyms_find(const struct kallsyms *symbols, uint64_t address)
{
	size_t low = 0, high = symbols->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->all[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < symbols->all[low - 1].code_end ? &symbols->all[low - 1] : NULL;
}
