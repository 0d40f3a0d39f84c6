// SPDX-License-Identifier: LGPL-2.1-or-later
/* The error when the module is not loaded, which says whether loading it would help. */
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "arch.h"
#include "failure.h"
#include "no-module.h"

#define OLDEST_KERNEL	"6.1"
#define NOT_LOADED	"the rawpmu module is not loaded"

static const char *machine(void)
{
	return arch_is_guest() ? "this virtual machine" : "this CPU";
}

/* An older kernel is fine if a module was built for it: then it has the needed backports. */
static bool is_too_old(const char *release)
{
	char pattern[160];
	glob_t found;
	bool installed;

	if (strverscmp(release, OLDEST_KERNEL) >= 0)
		return false;
	snprintf(pattern, sizeof(pattern), "/lib/modules/%s/{extra,updates}/{,*/}rawpmu.ko*", release);
	installed = !glob(pattern, GLOB_BRACE, NULL, &found);
	globfree(&found);
	return !installed;
}

int rawpmu_fail_no_module(void)
{
	struct utsname kernel;

	if (!uname(&kernel) && is_too_old(kernel.release))
		return rawpmu_fail(ENOENT, "the rawpmu module needs Linux %s or later, and this is %s",
				   OLDEST_KERNEL, kernel.release);
	if (!arch_may_have_counters() && !arch_may_have_recorder())
		return rawpmu_fail(ENOENT,
				   "%s, and would give only raw MSRs, as %s has no performance counters and no branch recorder: see 'rawpmu doctor'",
				   NOT_LOADED, machine());
	return rawpmu_fail(ENOENT, NOT_LOADED ": run 'modprobe rawpmu' as root");
}

void explain_if_no_recorder(void)
{
	if (access("/sys/module/rawpmu", F_OK) && !arch_may_have_recorder())
		rawpmu_fail(ENOENT,
			    "%s, and could not trace, as %s has no branch recorder: see 'rawpmu doctor'",
			    NOT_LOADED, machine());
}
