// SPDX-License-Identifier: LGPL-2.1-or-later
/* The text of each thread's latest failure. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "failure.h"
#include "rawpmu.h"

static __thread char latest[RAWPMU_ERROR_SIZE];

const char *rawpmu_error(void)
{
	return latest;
}

int rawpmu_fail(int error, const char *format, ...)
{
	/* An argument may be the previous message. */
	char text[sizeof(latest)];
	va_list args;

	errno = error;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(latest, text, sizeof(latest));
	errno = error;
	return -1;
}
