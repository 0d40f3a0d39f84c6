/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The format of nanoBench's configuration files. A line has a code and a name, as
 * in "0E.01.CMSK=1.INV UOPS_ISSUED.STALL_CYCLES".
 */
#ifndef RAWPMU_EVENTS_TABLES_NANOBENCH_H
#define RAWPMU_EVENTS_TABLES_NANOBENCH_H

#include "events/cpu/cpu.h"
#include "rawpmu-events.h"

/* What a code says. */
struct nanobench_code {
	uint64_t config, config1;
	enum rawpmu_event_extra extra;
	uint8_t offcore;	/* as in struct rawpmu_encoding */
	uint32_t general;	/* the counter of CTR= as a mask, or 0 */
};

struct nanobench_line {
	struct nanobench_code code;
	const char *name;	/* the code's text, if the line has no name */
	const char *comment;	/* from the line just before it; may be empty */
};

/* Whether the text starts with an event code and a unit mask. */
bool nanobench_is_code(const char *text);

/* Whether the first line that is no comment starts so. */
bool nanobench_is_file(const char *text);

int nanobench_parse_code(enum vendor vendor, const char *text, struct nanobench_code *code);

/*
 * Cuts a file's text up, and calls take() for each event until that fails. The
 * error then starts with the path and the line's number.
 */
int nanobench_each_line(enum vendor vendor, const char *path, char *text,
			int (*take)(const struct nanobench_line *line, void *arg), void *arg);

#endif
