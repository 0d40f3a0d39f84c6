// SPDX-License-Identifier: LGPL-2.1-or-later
/* Answers simple questions about a catalog. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "events/catalog/catalog.h"

void catalog_add_note(struct rawpmu_catalog *catalog, const char *format, ...)
{
	char text[sizeof(catalog->note)];
	size_t used = strlen(catalog->note);
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	snprintf(catalog->note + used, sizeof(catalog->note) - used, "%s%.*s", used ? "; " : "",
		 (int)sizeof(text) - 3, text);
}

const struct core *catalog_core(const struct rawpmu_catalog *catalog, unsigned int type)
{
	const struct core *core;

	for_each_core(core, catalog)
		if (core->type == type)
			return core;
	return catalog->cores;
}

bool rawpmu_catalog_has_tables(const struct rawpmu_catalog *catalog)
{
	return catalog->installed.sections[INDEX_ROWS].size;
}

const char *rawpmu_catalog_cpu(const struct rawpmu_catalog *catalog)
{
	return catalog->cpu.id;
}

bool rawpmu_catalog_is_x86(const struct rawpmu_catalog *catalog)
{
	return catalog->cpu.arch == ARCH_X86;
}

bool rawpmu_catalog_is_hybrid(const struct rawpmu_catalog *catalog)
{
	return catalog->nr_cores > 1;
}

const char *rawpmu_catalog_note(const struct rawpmu_catalog *catalog)
{
	return *catalog->note ? catalog->note : NULL;
}
