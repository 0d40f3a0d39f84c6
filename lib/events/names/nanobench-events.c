// SPDX-License-Identifier: LGPL-2.1-or-later
/* nanoBench's codes as events. */
#include <errno.h>
#include <inttypes.h>

#include "events/catalog/assign.h"
#include "events/cpu/intel.h"
#include "events/names/nanobench-events.h"
#include "events/names/sources.h"

static bool reads_register(const struct nanobench_code *code,
			   const struct rawpmu_encoding *encoding)
{
	/* The first code may move to the second register, but as it stands it reads the first. */
	if (code->extra == RAWPMU_EVENT_OFFCORE)
		return code->offcore == (encoding->offcore & -encoding->offcore);
	return code->extra == intel_frontend_or_ldlat(encoding->config);
}

int nanobench_encode(const struct rawpmu_catalog *catalog, const struct core *core,
		     const struct nanobench_code *code, struct rawpmu_encoding *encoding)
{
	encoding->config = code->config;
	encoding->config1 = code->config1;
	assign_counters(catalog, core, encoding);
	if (code->general)
		encoding->general = code->general;
	if (!code->extra)
		return 0;
	/* On an unlisted model the user knows best. */
	if (catalog->model && !reads_register(code, encoding))
		return rawpmu_fail(EINVAL, "selector %#" PRIx64 " does not read that MSR on %s",
				   encoding->config, catalog->cpu.id);
	encoding->extra = code->extra;
	if (code->extra == RAWPMU_EVENT_OFFCORE && !encoding->offcore)
		encoding->offcore = 1;
	return 0;
}

int nanobench_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		   struct rawpmu_encoding *encoding)
{
	struct nanobench_code code;

	if (!nanobench_is_code(name))
		return 0;
	if (nanobench_parse_code(catalog->cpu.vendor, name, &code) ||
	    nanobench_encode(catalog, core, &code, encoding))
		return -1;
	return 1;
}
