/* SPDX-License-Identifier: GPL-2.0 */
/* --cpu and --events-file, for every command that takes events. */
#ifndef EVENT_OPTIONS_H
#define EVENT_OPTIONS_H

#include "common/options.h"
#include "rawpmu-events.h"

/* Well above any command's own keys. */
enum { OPTION_CPU_ID = OPTION_LONG_ONLY + 1000, OPTION_EVENTS_FILE };

/* Entries for a table of options. A command that counts takes only the second. */
#define CPU_ID_OPTION \
	{ OPTION_CPU_ID, "cpu", "ID", "another CPU, such as GenuineIntel-6-5E-3 or skylake" }
#define EVENTS_FILE_OPTION \
	{ OPTION_EVENTS_FILE, "events-file", "PATH", "add perf's, Intel's, PAPI's or nanoBench's" }

/* Takes either option, with its value in optarg. False for any other key. */
bool take_event_option(int key);

/* Before event_catalog(): names and codes are those of one of a hybrid's types, unless it is 0. */
void use_core_type(unsigned int core_type);

/*
 * The catalog that the options chose, so call it after the last of them. The
 * first call opens it and prints its note, or exits.
 */
const struct rawpmu_catalog *event_catalog(void);

/* Parses a list such as that of -e and appends it to *events, or exits. */
void parse_events(const char *list, struct rawpmu_event **events, size_t *nr_events);

#endif /* EVENT_OPTIONS_H */
