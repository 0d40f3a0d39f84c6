// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * libpfm4's spelling. Relocating and starting that library takes longer than
 * all the rest of a look-up, so it is loaded only when a name gets this far.
 */
#include <dlfcn.h>
#include <errno.h>
#include <perfmon/pfmlib.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "selector.h"
#include "text.h"

#define LIBRARY		"libpfm.so.4"
/* Its only switch for encoding the events of a CPU that is not this one. */
#define OTHER_CPUS	"LIBPFM_ENCODE_INACTIVE"

static typeof(pfm_get_os_event_encoding) *get_encoding;
static typeof(pfm_strerror) *describe;

static void start(void)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY);
	typeof(pfm_initialize) *initialize;
	bool was_set = getenv(OTHER_CPUS);

	if (!library)
		return;
	initialize = dlsym(library, "pfm_initialize");
	describe = dlsym(library, "pfm_strerror");
	setenv(OTHER_CPUS, "1", 0);
	if (initialize && describe && initialize() == PFM_SUCCESS)
		get_encoding = dlsym(library, "pfm_get_os_event_encoding");
	/* A measured command must not inherit it. */
	if (!was_set)
		unsetenv(OTHER_CPUS);
}

static void convert(const struct rawpmu_catalog *catalog, const struct core *core,
		    const pfm_pmu_encode_arg_t *result, struct rawpmu_encoding *encoding)
{
	encoding->config = result->codes[0];
	encoding->config1 = result->count > 1 ? result->codes[1] : 0;
	if (encoding->config & (SELECTOR_USER | SELECTOR_KERNEL)) {
		encoding->user = encoding->config & SELECTOR_USER;
		encoding->kernel = encoding->config & SELECTOR_KERNEL;
	}
	place_selector(catalog, core, encoding);
	if (encoding->config1 && !encoding->extra)
		encoding->extra = place_other_extra(encoding->config);
}

int pfm_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
	     struct rawpmu_encoding *encoding)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const char *pmu = catalog->model ? catalog->model->pmu : NULL;
	const char *prefix_end = strstr(name, "::");
	char full[2 * RAWPMU_EVENT_NAME_SIZE];
	uint64_t codes[8];
	pfm_pmu_encode_arg_t result = {
		.codes = codes,
		.count = ARRAY_SIZE(codes),
		.size = sizeof(result),
	};
	int error;

	/* libpfm4 would take what stands before a comma, and ignore the rest. */
	if (!pmu || catalog->cpu.arch != ARCH_X86 || strchr(name, ',') ||
	    !strncmp(name, "perf::", strlen("perf::")))
		return 0;
	snprintf(full, sizeof(full), "%s::%s", pmu, prefix_end ? prefix_end + 2 : name);
	if (prefix_end && strcmp(full, name) != 0)
		return rawpmu_fail(EINVAL, "that is another model's event: libpfm4 calls %s '%s'",
				   catalog->cpu.id, pmu);
	pthread_once(&once, start);
	if (!get_encoding)
		return strchr(name, ':') ? rawpmu_fail(ELIBACC, "this spelling needs " LIBRARY) : 0;
	error = get_encoding(full, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &result);
	/* A mistyped name or unit mask is better answered with the nearest names. */
	if (error == PFM_ERR_NOTFOUND || error == PFM_ERR_ATTR || error == PFM_ERR_UMASK ||
	    error == PFM_ERR_INVAL)
		return 0;
	if (error)
		return rawpmu_fail(EINVAL, "libpfm4 refuses it: %s", describe(error));
	convert(catalog, core, &result, encoding);
	return 1;
}
