// SPDX-License-Identifier: GPL-2.0
/* Fills in the reason and the fix of a diagnosis. */
#include <stdarg.h>

#include "doctor/diagnosis.h"

bool refuse(struct diagnosis *diagnosis, const char *fix, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(diagnosis->reason, sizeof(diagnosis->reason), format, args);
	va_end(args);
	snprintf(diagnosis->fix, sizeof(diagnosis->fix), "%s", fix ?: "");
	return false;
}

bool confirm(struct diagnosis *diagnosis, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(diagnosis->reason, sizeof(diagnosis->reason), format, args);
	va_end(args);
	return true;
}

bool confirm_counters(const json_t *facts, struct diagnosis *diagnosis)
{
	if (fact_is(facts, "module_loaded"))
		return confirm(diagnosis, "%ld general counters", fact_number(facts, "module_counters"));
	return confirm(diagnosis, "the CPU has counters");
}
