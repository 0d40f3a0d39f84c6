// SPDX-License-Identifier: LGPL-2.1-or-later
/* Recognises uncore names, so that the error says "uncore" and not "unknown". */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "array-size.h"
#include "events/names/uncore.h"

bool uncore_is_pmu(const char *pmu)
{
	/* perf's names, then libpfm4's. */
	static const char *const patterns[] = {
		"uncore*", "amd_l3", "amd_df", "amd_umc*", "amd_nb", "hisi_*", "arm_cmn*",
		"arm_dsu*", "nest_*", "*_unc", "*_unc_*", "amd64_*_l3", "amd64_*_nb", "*rapl",
		"cstate_*", "cha", "cha_*", "cbox*", "imc*", "pcu*", "hv_24x7",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], pmu, FNM_CASEFOLD))
			return true;
	return false;
}

/* libpfm4 writes a colon where the tables have a dot. */
static bool same_name(const char *listed, const char *name)
{
	size_t length = strcspn(name, ":");

	if (!name[length])
		return !strcasecmp(listed, name);
	return !strncasecmp(listed, name, length) && listed[length] == '.' &&
	       !strcasecmp(listed + length + 1, name + length + 1);
}

bool uncore_is_name(const struct rawpmu_catalog *catalog, const char *name)
{
	const struct index_uncore *row;
	const struct layer *layer;

	if (!strncasecmp(name, UNCORE_PREFIX, strlen(UNCORE_PREFIX)))
		return true;
	for_each_layer(layer, catalog) {
		index_for_each(row, layer->index, INDEX_UNCORE)
			if (row->table == index_table_number(layer->index, layer->table) &&
			    same_name(index_string(layer->index, row->name), name))
				return true;
	}
	return false;
}

int fail_uncore(void)
{
	return rawpmu_fail(ENOENT,
			   "that is an uncore event, and rawpmu counts only the cores': use perf");
}
