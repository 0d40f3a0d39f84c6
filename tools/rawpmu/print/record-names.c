// SPDX-License-Identifier: GPL-2.0
/* Names of record types, signals and errors. */
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "print/record-names.h"

/* The kernel's numbering. The C library keeps the first two for itself. */
#define FIRST_REALTIME_SIGNAL	32

const char *record_type_name(unsigned int type)
{
	static const char *const names[] = {
		[RAWPMU_RECORD_ENTER] = "enter",
		[RAWPMU_RECORD_EXIT] = "exit",
		[RAWPMU_RECORD_FORK] = "fork",
		[RAWPMU_RECORD_EXEC] = "exec",
		[RAWPMU_RECORD_SIGNAL] = "signal",
		[RAWPMU_RECORD_END] = "end",
		[RAWPMU_RECORD_LOST] = "lost",
		[RAWPMU_RECORD_SNAPSHOT] = "snapshot",
		[RAWPMU_RECORD_MAP] = "map",
	};

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}

const char *end_reason_name(unsigned int reason)
{
	static const char *const names[] = {
		[RAWPMU_END_EXIT] = "exit",
		[RAWPMU_END_KILLED] = "killed",
		[RAWPMU_END_EXEC] = "exec",
		[RAWPMU_END_DISPLACED] = "displaced",
		[RAWPMU_END_DETACHED] = "detached",
	};

	return reason < ARRAY_SIZE(names) ? names[reason] : "unknown";
}

const char *signal_name(int signo)
{
	static char name[sizeof("SIGRT_-2147483648")];
	const char *abbreviation = sigabbrev_np(signo);

	if (abbreviation)
		snprintf(name, sizeof(name), "SIG%s", abbreviation);
	else
		snprintf(name, sizeof(name), "SIGRT_%d", signo - FIRST_REALTIME_SIGNAL);
	return name;
}

const char *error_name(int error)
{
	switch (error) {
	case 512:
		return "ERESTARTSYS";
	case 513:
		return "ERESTARTNOINTR";
	case 514:
		return "ERESTARTNOHAND";
	case 516:
		return "ERESTART_RESTARTBLOCK";
	default:
		return strerrorname_np(error);
	}
}
