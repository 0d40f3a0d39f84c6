// SPDX-License-Identifier: GPL-2.0
/* Formats times. The C library is asked only when the second has changed. */
#include <stdbool.h>
#include <string.h>
#include <time.h>

#include "clocks.h"
#include "common/numbers.h"
#include "print/times.h"

static char *put_second(char *text, uint64_t ns, bool is_utc)
{
	static struct second {
		time_t value;
		size_t length;
		char text[24];
	} latest[2];
	struct second *last = &latest[is_utc];
	struct tm parts;

	if (last->value != (time_t)(ns / NS_PER_SECOND) || !last->length) {
		last->value = (time_t)(ns / NS_PER_SECOND);
		last->length = strftime(last->text, sizeof(last->text), is_utc ? "%FT%T" : "%T",
					(is_utc ? gmtime_r : localtime_r)(&last->value, &parts));
	}
	memcpy(text, last->text, sizeof(last->text));
	return text + last->length;
}

/* Writes a point and nine digits. A leading 1 keeps the zeros, and the point replaces it. */
static char *put_fraction(char *text, uint64_t ns)
{
	char *end = put_unsigned(text, NS_PER_SECOND + ns % NS_PER_SECOND);

	*text = '.';
	return end;
}

static char *put_microseconds(char *text, uint64_t ns)
{
	return put_fraction(text, ns) - 3;
}

char *put_seconds(char *text, uint64_t ns)
{
	return put_microseconds(put_unsigned(text, ns / NS_PER_SECOND), ns);
}

char *put_time(char *text, uint64_t ns, enum time_style style)
{
	if (style == TIME_SINCE_EPOCH)
		return put_seconds(text, ns);
	text = put_second(text, ns, false);
	return style == TIME_SECONDS ? text : put_microseconds(text, ns);
}

char *put_utc(char *text, uint64_t ns)
{
	return stpcpy(put_fraction(put_second(text, ns, true), ns), "Z");
}
