// SPDX-License-Identifier: LGPL-2.1-or-later
/* LIKWID's names. Most are the vendor's, with an underscore in place of the dot. */
#include <string.h>

#include "array-size.h"
#include "events/names/sources.h"

static const struct {
	enum vendor vendor;
	const char *name, *generic;
} renamed[] = {
	{ VENDOR_INTEL, "instr_retired_any", "instructions" },
	{ VENDOR_INTEL, "cpu_clk_unhalted_core", "cycles" },
	{ VENDOR_INTEL, "cpu_clk_unhalted_ref", "ref-cycles" },
	{ VENDOR_AMD, "retired_instructions", "instructions" },
	{ VENDOR_AMD, "cpu_clocks_unhalted", "cycles" },
	{ VENDOR_AMD, "retired_branch_instr", "branches" },
	{ VENDOR_AMD, "retired_misp_branch_instr", "branch-misses" },
};

int likwid_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		struct rawpmu_encoding *encoding)
{
	char dotted[RAWPMU_EVENT_NAME_SIZE], *underscore = dotted, *dot = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (renamed[i].vendor == catalog->cpu.vendor && !strcmp(name, renamed[i].name))
			return generic_find(catalog, core, renamed[i].generic, encoding);
	if (catalog->cpu.vendor != VENDOR_INTEL || strlen(name) >= sizeof(dotted))
		return 0;
	memcpy(dotted, name, strlen(name) + 1);
	for (; (underscore = strchr(underscore, '_')); *underscore++ = '_') {
		*underscore = '.';
		if (!tables_have(catalog, dotted))
			continue;
		/* It could stand for either of two events. */
		if (dot)
			return 0;
		dot = underscore;
	}
	if (!dot)
		return 0;
	*dot = '.';
	return tables_find(catalog, core, dotted, encoding);
}
