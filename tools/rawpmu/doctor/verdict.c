// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "doctor/verdict.h"

bool refuse(struct verdict *verdict, const char *fix, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(verdict->reason, sizeof(verdict->reason), format, args);
	va_end(args);
	snprintf(verdict->fix, sizeof(verdict->fix), "%s", fix ?: "");
	return false;
}

bool confirm(struct verdict *verdict, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(verdict->reason, sizeof(verdict->reason), format, args);
	va_end(args);
	return true;
}
