// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads map files, and matches their rows against a CPU. */

/* sparse cannot read the array bound in glibc's regexec(). */
#define _REGEX_NELTS(...)

#include <errno.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/failure.h"
#include "events/tables/map.h"
#include "events/text/csv.h"
#include "events/text/read.h"
#include "number.h"
#include "rawpmu-events.h"
#include "rawpmu.h"

#define MAX_PATTERN	200
#define MAX_REPEATS	2
#define MAX_ROWS	4096

enum column { PATTERN, VERSION, FILENAME, EVENT_TYPE, CORE_TYPE, NATIVE_MODEL, ROLE };

/* regcomp() takes exponential time over nested repeats, which no CPU id needs. */
static bool has_few_repeats(const char *pattern)
{
	unsigned int repeats = 0;

	for (; (pattern = strpbrk(pattern, "*+?{")); pattern++) {
		repeats++;
		if (*pattern == '{' && (!pattern[1] || pattern[2] != '}'))
			return false;
	}
	return repeats <= MAX_REPEATS;
}

static int compile(regex_t *regex, const char *pattern)
{
	char whole[MAX_PATTERN + sizeof("^()$")];

	if (snprintf(whole, sizeof(whole), "^(%s)$", pattern) >= (int)sizeof(whole))
		return REG_ESPACE;
	return regcomp(regex, whole, REG_EXTENDED | REG_ICASE | REG_NOSUB);
}

static bool matches(const char *pattern, const char *id, const char *model_id)
{
	size_t literal = strcspn(pattern, "[(.?*+{|\\");
	regex_t regex;
	bool found;

	if (!pattern[literal])
		return !strcasecmp(pattern, id) || !strcasecmp(pattern, model_id);
	/* Compiling costs more than the rest of a look-up, so rule out what we can. */
	if (strchr("[(", pattern[literal]) && strncasecmp(pattern, id, literal) != 0)
		return false;
	if (compile(&regex, pattern))
		return false;
	found = !regexec(&regex, id, 0, NULL, 0) || !regexec(&regex, model_id, 0, NULL, 0);
	regfree(&regex);
	return found;
}

bool map_row_matches(const struct index *index, const struct index_row *row, const struct cpu *cpu)
{
	return matches(index_string(index, row->pattern), cpu->id, cpu->model_id);
}

bool map_row_is_catch_all(const struct index *index, const struct index_row *row,
			  const struct cpu *cpu)
{
	char impossible[CPU_ID_SIZE];

	if (cpu->arch != ARCH_X86)
		return false;
	snprintf(impossible, sizeof(impossible), "%.12s-%u-FFF", cpu->id, cpu->family);
	return matches(index_string(index, row->pattern), impossible, impossible);
}

/* Intel adds new types of row, which we skip. A misspelt "core" must be an error instead. */
static bool is_misspelt(const char *type)
{
	return strcasestr(type, "core") && strcasecmp(type, "core") != 0 &&
	       !strcasestr(type, "uncore") && !strcasestr(type, "offcore");
}

static int add_row(struct index *index, const struct csv *csv)
{
	char *const *cells = csv->cells;
	struct index_row row = {};
	uint64_t core_type = 0;
	regex_t regex;

	if (csv->nr_cells <= EVENT_TYPE)
		return rawpmu_fail(EINVAL,
				   "expected Family-model,Version,Filename,EventType with commas between them");
	row.is_metrics = !strcasecmp(cells[EVENT_TYPE], "metrics");
	if (!strcasecmp(cells[EVENT_TYPE], "hybridcore") ||
	    (row.is_metrics && csv->nr_cells > CORE_TYPE && *cells[CORE_TYPE])) {
		if (csv->nr_cells <= CORE_TYPE ||
		    number_parse(cells[CORE_TYPE], NUMBER_DECIMAL_OR_HEX, &core_type, NULL) ||
		    (core_type != RAWPMU_EVENT_CPU_ATOM && core_type != RAWPMU_EVENT_CPU_CORE))
			return rawpmu_fail(EINVAL, "a hybridcore's Core Type is 0x20 or 0x40");
	} else if (is_misspelt(cells[EVENT_TYPE])) {
		return rawpmu_fail(EINVAL, "EventType '%.40s' is neither core nor hybridcore",
				   cells[EVENT_TYPE]);
	} else if (!row.is_metrics && strcasecmp(cells[EVENT_TYPE], "core") != 0) {
		return 0;
	}
	if (index->sections[INDEX_ROWS].size == MAX_ROWS * sizeof(row))
		return rawpmu_fail(E2BIG, "more than %d rows for cores", MAX_ROWS);
	if (!has_few_repeats(cells[PATTERN]))
		return rawpmu_fail(EINVAL, "a pattern has at most %d repeats, of * + ? or {DIGIT}",
				   MAX_REPEATS);
	if (compile(&regex, cells[PATTERN]))
		return rawpmu_fail(EINVAL,
				   "'%.64s' is not a POSIX pattern of at most %d characters",
				   cells[PATTERN], MAX_PATTERN);
	regfree(&regex);
	row.pattern = index_add_string(index, cells[PATTERN]);
	row.table = index_add_string(index, cells[FILENAME]);
	row.core_type = core_type;
	if (csv->nr_cells > ROLE && !strcasecmp(cells[ROLE], "LowPower_Atom"))
		row.core_type = RAWPMU_EVENT_CPU_LOWPOWER;
	index_add(index, INDEX_ROWS, &row, sizeof(row));
	return 0;
}

int map_load(struct index *index, const char *folder)
{
	char path[PATH_MAX], *text;
	struct csv csv = {};
	int failed = 0;

	snprintf(path, sizeof(path), "%s/" MAP_FILE, folder);
	text = text_read(path);
	if (!text)
		return -1;
	for (csv.rest = text; !failed && csv_next(&csv);)
		if (add_row(index, &csv))
			failed = rawpmu_fail(errno, "%s:%u: %s", path, csv.line, rawpmu_error());
	free(text);
	return failed ?: index_check(index, path);
}
