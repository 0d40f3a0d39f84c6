/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads event files into an index. The caller ends the table. */
#ifndef RAWPMU_EVENTS_LOAD_H
#define RAWPMU_EVENTS_LOAD_H

#include "index.h"

/* The table that adds to another has its name after this. */
#define SUPPLEMENT_PREFIX	"supplement/"

struct loader {
	struct index *index;
	enum arch arch;
	uint8_t unit;			/* for the events that name none */
	const char *standard_folder;	/* where ArchStdEvent points, or NULL */
	struct json_t *standard;	/* its events by name, once one is needed */
	bool saw_uncore;
};

/* Reads a file of either kind, or those in a folder. */
int load_path(struct loader *loader, const char *path);

/* Calls load() for each of the folder's files with the suffix, by name. */
int load_each(struct loader *loader, const char *folder, const char *suffix,
	      int (*load)(struct loader *loader, const char *path));

void load_end(struct loader *loader);

/* perf's or Intel's JSON */
int load_json(struct loader *loader, const char *path, const char *text);

/* PAPI's presets. Cuts up the text. */
int load_presets(struct loader *loader, const char *path, char *text);

bool is_folder(const char *path);

/* The core type that perf calls by the text's first length characters, or 0. */
unsigned int unit_named(const char *text, size_t length);

#endif
