// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Names in libpfm4's spelling. Loading that library takes longer than all the
 * rest of a look-up, so it happens only when no other source has the name.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "events/catalog/assign.h"
#include "events/cpu/intel.h"
#include "events/cpu/selector.h"
#include "events/names/pfm-library.h"
#include "events/names/sources.h"

static void convert(const struct rawpmu_catalog *catalog, const struct core *core,
		    const pfm_pmu_encode_arg_t *result, struct rawpmu_encoding *encoding)
{
	encoding->config = result->codes[0];
	encoding->config1 = result->count > 1 ? result->codes[1] : 0;
	if (encoding->config & (SELECTOR_USER | SELECTOR_KERNEL)) {
		encoding->user = encoding->config & SELECTOR_USER;
		encoding->kernel = encoding->config & SELECTOR_KERNEL;
	}
	assign_counters(catalog, core, encoding);
	if (encoding->config1 && !encoding->extra)
		encoding->extra = intel_frontend_or_ldlat(encoding->config);
}

int pfm_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
	     struct rawpmu_encoding *encoding)
{
	const char *pmu = catalog->model ? catalog->model->pmu : NULL;
	char full[2 * RAWPMU_EVENT_NAME_SIZE];
	uint64_t codes[8];
	pfm_pmu_encode_arg_t result = {
		.codes = codes,
		.count = ARRAY_SIZE(codes),
		.size = sizeof(result),
	};
	int error;

	/* libpfm4 would take what stands before a comma, and ignore the rest. */
	if (!pmu || catalog->cpu.arch != ARCH_X86 || strchr(name, ',') || strstr(name, "::"))
		return 0;
	if (!pfm_library_start())
		return strchr(name, ':') ?
		       rawpmu_fail(ELIBACC, "this spelling needs " PFM_LIBRARY) : 0;
	snprintf(full, sizeof(full), "%s::%s", pmu, name);
	error = pfm_library_encode(full, &result);
	/* A mistyped name or unit mask is better answered with the nearest names. */
	if (error == PFM_ERR_NOTFOUND || error == PFM_ERR_ATTR || error == PFM_ERR_UMASK ||
	    error == PFM_ERR_INVAL)
		return 0;
	if (error)
		return rawpmu_fail(EINVAL, "libpfm4 refuses it: %s", pfm_library_describe(error));
	convert(catalog, core, &result, encoding);
	return 1;
}
