// SPDX-License-Identifier: LGPL-2.1-or-later
/* Loads PAPI's preset file. It has groups of CPU lines, each followed by their presets. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/failure.h"
#include "events/tables/load-presets.h"
#include "events/text/csv.h"
#include "events/text/text.h"
#include "events/values/formula-papi.h"
#include "rawpmu.h"

#define MAX_CPUS	64
#define MAX_PRESETS	20000

enum column { KEYWORD, NAME, DERIVATION, REST };

struct reader {
	struct index *index;
	struct csv csv;
	bool after_preset;	/* so the next CPU line starts a new group */
	unsigned int nr_presets, nr_pmus;
	uint32_t pmus[MAX_CPUS];
};

static int read_cpu(struct reader *reader)
{
	if (reader->csv.nr_cells <= NAME)
		return rawpmu_fail(EINVAL, "CPU needs a name, such as skl");
	if (reader->after_preset)
		reader->nr_pmus = 0;
	reader->after_preset = false;
	if (reader->nr_pmus == MAX_CPUS)
		return rawpmu_fail(EINVAL, "more than %d CPU lines in a row", MAX_CPUS);
	text_lower(reader->csv.cells[NAME]);
	reader->pmus[reader->nr_pmus++] = index_add_string(reader->index, reader->csv.cells[NAME]);
	return 0;
}

static bool starts_description(const char *cell)
{
	return !strcasecmp(cell, "LDESC") || !strcasecmp(cell, "SDESC") ||
	       !strcasecmp(cell, "NOTE");
}

static int read_preset(struct reader *reader)
{
	char operands[FORMULA_MAX_OPERANDS * RAWPMU_EVENT_NAME_SIZE + 1] = "", *end = operands;
	char formula[RAWPMU_EVENT_FORMULA_SIZE], **cells = reader->csv.cells;
	unsigned int nr_cells = reader->csv.nr_cells, first = REST, last;
	const char *expression = "", *summary = "";
	struct index_preset preset = { .table = index_nr_tables(reader->index) };

	if (!reader->nr_pmus)
		return rawpmu_fail(EINVAL, "a preset needs a CPU line before it");
	if (nr_cells <= REST || !*cells[NAME])
		return rawpmu_fail(EINVAL, "expected PRESET,NAME,DERIVATION,EVENT...");
	reader->nr_presets += reader->nr_pmus;
	if (reader->nr_presets > MAX_PRESETS)
		return rawpmu_fail(E2BIG,
				   "more than %d presets, counting each once for each CPU line",
				   MAX_PRESETS);
	if (strcasestr(cells[DERIVATION], "FIX"))
		expression = cells[first++];
	for (last = first; last < nr_cells && !starts_description(cells[last]); last++)
		if (!*cells[last] || strlen(cells[last]) >= RAWPMU_EVENT_NAME_SIZE)
			return rawpmu_fail(EINVAL, "column %u is empty, or too long for a name",
					   last + 1);
	if (formula_from_papi(formula, cells[DERIVATION], expression, last - first))
		return -1;
	for (unsigned int i = first; i < last; i++)
		end += sprintf(end, "%s%s", i > first ? "," : "", cells[i]);
	if (last + 1 < nr_cells)
		summary = cells[last + 1];

	for (char *letter = cells[NAME]; *letter; letter++)
		if (*letter >= 'a' && *letter <= 'z')
			*letter -= 'a' - 'A';
	preset.name = index_add_string(reader->index, cells[NAME]);
	preset.formula = index_add_string(reader->index, formula);
	preset.operands = index_add_string(reader->index, operands);
	preset.summary = index_add_string(reader->index, summary);
	for (unsigned int i = 0; i < reader->nr_pmus; i++) {
		preset.pmu = reader->pmus[i];
		index_add(reader->index, INDEX_PRESETS, &preset, sizeof(preset));
	}
	reader->after_preset = true;
	return 0;
}

static int read_row(struct reader *reader)
{
	const char *keyword = reader->csv.cells[KEYWORD];

	if (!strcasecmp(keyword, "CPU"))
		return read_cpu(reader);
	if (!strcasecmp(keyword, "PRESET") || !strcasecmp(keyword, "EVENT"))
		return read_preset(reader);
	/* PAPI's GPU component starts its presets like this. None is for a CPU. */
	if (!strcasecmp(keyword, "cuda")) {
		reader->after_preset = true;
		reader->csv.cells[NAME] = reader->csv.cells[KEYWORD];
		return read_cpu(reader);
	}
	return rawpmu_fail(EINVAL,
			   "'%.40s' is neither JSON nor PAPI's CPU, PRESET or EVENT followed by a comma",
			   keyword);
}

int load_presets(struct loader *loader, const char *path, char *text)
{
	struct reader reader = { .index = loader->index, .csv.rest = text };

	while (csv_next(&reader.csv))
		if (read_row(&reader))
			return rawpmu_fail(errno, "%s:%u: %s", path, reader.csv.line,
					   rawpmu_error());
	return 0;
}
