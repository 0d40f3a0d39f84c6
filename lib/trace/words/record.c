// SPDX-License-Identifier: LGPL-2.1-or-later
/* Names the types, flags, signals and errors of records. */
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "rawpmu-words.h"

/* The kernel's numbering. The C library keeps the first two for itself. */
#define FIRST_REALTIME_SIGNAL	32

const char *rawpmu_record_type_name(unsigned int type)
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

const char *rawpmu_flags_take_name(unsigned int *flags)
{
	static const struct {
		unsigned int flag;
		char name[12];
	} names[] = {
		{ RAWPMU_FLAG_OVERRUN, "overrun" },
		{ RAWPMU_FLAG_GAP, "gap" },
		{ RAWPMU_FLAG_INEXACT, "inexact" },
		{ RAWPMU_FLAG_DISTURBED, "disturbed" },
		{ RAWPMU_FLAG_PARTIAL, "partial" },
		{ RAWPMU_FLAG_NO_RECORDER, "no_recorder" },
	};

	for (size_t i = 0; *flags && i < ARRAY_SIZE(names); i++) {
		if (*flags & names[i].flag) {
			*flags &= ~names[i].flag;
			return names[i].name;
		}
	}
	return NULL;
}

const char *rawpmu_end_reason_name(unsigned int reason)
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

const char *rawpmu_fork_cause_name(const struct rawpmu_fork *fork)
{
	if (!(fork->flags & RAWPMU_FORK_UNTRACED))
		return NULL;
	if (fork->flags & RAWPMU_FORK_AT_LIMIT)
		return "limit";
	if (fork->flags & RAWPMU_FORK_NO_MEMORY)
		return "memory";
	return fork->flags & RAWPMU_FORK_CLONE_UNTRACED ? "clone_untraced" : NULL;
}

const char *rawpmu_signal_name(int signo)
{
	static __thread char name[sizeof("SIGRT_-2147483648")];
	const char *abbreviation = sigabbrev_np(signo);

	if (abbreviation)
		snprintf(name, sizeof(name), "SIG%s", abbreviation);
	else
		snprintf(name, sizeof(name), "SIGRT_%d", signo - FIRST_REALTIME_SIGNAL);
	return name;
}

const char *rawpmu_errno_name(int error)
{
	switch (error) {
	case 0:
		return NULL;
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
