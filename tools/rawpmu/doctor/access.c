// SPDX-License-Identifier: GPL-2.0
/* What stands between this user and hardware that is there. */
#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>

#include "doctor/diagnosis.h"

#define SIGN_IT	"sign rawpmu.ko with a key enrolled by 'mokutil --import', then run 'modprobe rawpmu'"

static long file_number(const json_t *facts, const char *path)
{
	return strtol(fact_file(facts, path) ?: "", NULL, 10);
}

/* Elsewhere it mostly needs none. Where it does, the module refuses the claim and says so. */
static bool watchdog_has_counter(const json_t *facts)
{
	return is_x86(facts) && file_number(facts, FILE_WATCHDOG);
}

/* The mode in force stands in brackets. */
static bool is_locked_down(const json_t *facts)
{
	const char *modes = fact_file(facts, FILE_LOCKDOWN);

	return modes && !strstr(modes, "[none]");
}

static const char *lockdown_cause(const json_t *facts)
{
	return fact_is(facts, "secure_boot") ? "Secure Boot has locked the kernel down" :
					       "the kernel is locked down";
}

static bool explain_missing_module(const json_t *facts, struct diagnosis *diagnosis)
{
	const char *release = fact_file(facts, FILE_RELEASE) ?: "";
	char fix[sizeof(diagnosis->fix)];

	/* A module that was built for an older kernel shows that it has the backports. */
	if (*release && strverscmp(release, "6.1") < 0 && !fact_is(facts, "module_installed"))
		return refuse(diagnosis, strcasestr(release, "microsoft") ?
			      "run 'wsl --update' in Windows" : "boot a newer kernel",
			      "the module needs Linux 6.1 or later, and this is %s", release);
	if (file_number(facts, FILE_NO_MODULES))
		return refuse(diagnosis, "load it at boot, before kernel.modules_disabled is set",
			      "the module is not loaded, and loading modules has been turned off");
	if (is_locked_down(facts))
		return refuse(diagnosis, SIGN_IT,
			      "the module is not loaded, and %s, so it takes only signed modules",
			      lockdown_cause(facts));
	if (!strcmp(fact_file(facts, FILE_SIGNED) ?: "", "Y"))
		return refuse(diagnosis, SIGN_IT,
			      "the module is not loaded, and the kernel takes only signed modules");
	if (fact_is(facts, "module_installed"))
		return refuse(diagnosis, "run 'modprobe rawpmu' as root",
			      "the module is not loaded");
	if (fact_is(facts, "kernel_headers"))
		return refuse(diagnosis, "run 'make', then as root 'make install' and 'modprobe rawpmu'",
			      "the module is not installed for this kernel");

	if (strcasestr(release, "microsoft"))
		snprintf(fix, sizeof(fix),
			 "build Microsoft's WSL2 kernel from source, then run 'make KDIR=its-folder'");
	else
		snprintf(fix, sizeof(fix),
			 "install them (Debian: linux-headers-%s), then run 'make' and 'make install'",
			 release);
	return refuse(diagnosis, fix,
		      "the module is not installed, and the kernel headers to build it are missing");
}

bool may_use_module(const json_t *facts, struct diagnosis *diagnosis)
{
	int error = (int)fact_number(facts, "device_errno");

	if (!fact_is(facts, "module_loaded"))
		return explain_missing_module(facts, diagnosis);
	if (error == EACCES || error == EPERM)
		return refuse(diagnosis, "run as root, or join the group rawpmu",
			      "this user may not open /dev/rawpmu");
	if (error)
		return refuse(diagnosis, "in a container, pass the device in",
			      "the module is loaded, but /dev/rawpmu does not open: %s",
			      strerror(error));
	return true;
}

static bool has_perfmon(const json_t *facts)
{
	return fact_capable(facts, CAP_PERFMON) || fact_capable(facts, CAP_SYS_ADMIN);
}

bool may_count(const json_t *facts, struct diagnosis *diagnosis)
{
	if (!may_use_module(facts, diagnosis))
		return false;
	if (!has_perfmon(facts))
		return refuse(diagnosis, "run as root", "counting needs CAP_PERFMON");
	if (fact_text(facts, "claim_refused"))
		return refuse(diagnosis, "wait for that to end, or stop it", "%s",
			      fact_text(facts, "claim_refused"));
	if (watchdog_has_counter(facts) && !fact_capable(facts, CAP_SYS_ADMIN))
		return refuse(diagnosis, "run as root, or set kernel.nmi_watchdog=0",
			      "the NMI watchdog holds the PMU, and pausing it needs CAP_SYS_ADMIN");
	if (fact_text(facts, "stray_counters"))
		return refuse(diagnosis, "unless it still runs, run 'rawpmu stat --reset' as root",
			      "another program, or firmware, has left %s enabled",
			      fact_text(facts, "stray_counters"));
	return true;
}

bool may_use_msrs(const json_t *facts, struct diagnosis *diagnosis)
{
	if (!may_use_module(facts, diagnosis))
		return false;
	if (!fact_capable(facts, CAP_SYS_RAWIO))
		return refuse(diagnosis, "run as root", "raw MSR access needs CAP_SYS_RAWIO");
	if (is_locked_down(facts))
		return refuse(diagnosis, fact_is(facts, "secure_boot") ?
			      "turn Secure Boot off in the firmware's settings" :
			      "boot without the lockdown= parameter",
			      "%s, so MSRs can be read but not written", lockdown_cause(facts));
	return true;
}

static bool paranoid_level_allows(const json_t *facts, struct diagnosis *diagnosis, long most)
{
	long paranoid = file_number(facts, FILE_PARANOID);
	char fix[sizeof(diagnosis->fix)];

	if (paranoid <= most || has_perfmon(facts))
		return true;
	snprintf(fix, sizeof(fix), "run perf as root, or set kernel.perf_event_paranoid=%ld", most);
	return refuse(diagnosis, fix, "kernel.perf_event_paranoid is %ld", paranoid);
}

bool may_use_perf(const json_t *facts, struct diagnosis *diagnosis)
{
	const char *users = fact_text(facts, "perf_users");

	if (!fact_perf_driver(facts))
		return refuse(diagnosis, "use 'rawpmu stat', which needs no such driver",
			      "the kernel has no perf driver for this PMU");
	if (fact_is(facts, "pmu_claimed"))
		return refuse(diagnosis, "end the contexts that 'rawpmu status' lists",
			      "rawpmu has claimed the PMU, which keeps perf off it");
	return paranoid_level_allows(facts, diagnosis, 2) &&
	       confirm(diagnosis, "perf can count%s%s%s",
		       watchdog_has_counter(facts) ? "; the NMI watchdog holds a counter" : "",
		       users ? "; events are open in " : "", users ?: "");
}

bool may_sample_memory(const json_t *facts, struct diagnosis *diagnosis)
{
	struct diagnosis counting = *diagnosis;

	/* IBS needs no counter, but cannot leave out the kernel, so perf samples whole CPUs. */
	if (!is_intel(facts))
		return paranoid_level_allows(facts, diagnosis, 0);
	if (may_use_perf(facts, &counting))
		return true;
	*diagnosis = counting;
	return false;
}
