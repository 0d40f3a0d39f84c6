// SPDX-License-Identifier: LGPL-2.1-or-later
/* perf's names for the core types of a hybrid CPU. */
#include <string.h>

#include "array-size.h"
#include "events/cpu/core-type.h"
#include "rawpmu-events.h"

static const struct {
	unsigned int type;
	const char *name;
} core_types[] = {
	{ RAWPMU_EVENT_CPU_CORE, "cpu_core" },
	{ RAWPMU_EVENT_CPU_ATOM, "cpu_atom" },
	{ RAWPMU_EVENT_CPU_LOWPOWER, "cpu_lowpower" },
};

const char *rawpmu_core_type_name(unsigned int core_type)
{
	for (size_t i = 0; i < ARRAY_SIZE(core_types); i++)
		if (core_types[i].type == core_type)
			return core_types[i].name;
	return "cpu";
}

unsigned int core_type_named(const char *text, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(core_types); i++) {
		const char *name = core_types[i].name;

		if (strlen(name) == length && !strncasecmp(text, name, length))
			return core_types[i].type;
	}
	return RAWPMU_EVENT_ANY_CORE;
}

unsigned int core_type_take_prefix(const char **path)
{
	size_t length = strcspn(*path, ":");
	unsigned int core_type = (*path)[length] ? core_type_named(*path, length) : 0;

	if (core_type)
		*path += length + 1;
	return core_type;
}
