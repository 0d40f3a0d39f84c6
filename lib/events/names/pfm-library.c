// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Loads a private copy of libpfm4.
 *
 * libpfm4 encodes for another CPU only if a variable is in the environment, and
 * changing the program's would race with its other threads. So libpfm4 is loaded
 * into a namespace of its own. There it has a second C library, whose environment
 * is ours to set. It also shares nothing with a libpfm4 that the program uses.
 */
#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>

#include "events/names/pfm-library.h"

static typeof(pfm_get_os_event_encoding) *get_encoding;
static typeof(pfm_strerror) *describe;
static typeof(uselocale) *use_locale;

static void start(void)
{
	static const char *const variables[] = { "LIBPFM_ENCODE_INACTIVE=1", NULL };
	void *library = dlmopen(LM_ID_NEWLM, PFM_LIBRARY, RTLD_LAZY);
	typeof(pfm_initialize) *initialize;
	const char *const **environment;

	if (!library)
		return;
	environment = dlsym(library, "environ");
	use_locale = dlsym(library, "uselocale");
	initialize = dlsym(library, "pfm_initialize");
	describe = dlsym(library, "pfm_strerror");
	if (!environment || !use_locale || !initialize || !describe)
		return;
	*environment = variables;
	if (initialize() == PFM_SUCCESS)
		get_encoding = dlsym(library, "pfm_get_os_event_encoding");
}

bool pfm_library_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start);
	return get_encoding;
}

int pfm_library_encode(const char *name, pfm_pmu_encode_arg_t *result)
{
	/* The second C library never saw this thread start, so it may not know to lock. */
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int status;

	pthread_mutex_lock(&lock);
	/* Nor has it set up the thread's tables for <ctype.h>, which this does. */
	use_locale(LC_GLOBAL_LOCALE);
	status = get_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, result);
	pthread_mutex_unlock(&lock);
	return status;
}

const char *pfm_library_describe(int status)
{
	return describe(status);
}
