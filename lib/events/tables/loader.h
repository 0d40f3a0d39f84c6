/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the readers of all formats share. */
#ifndef RAWPMU_EVENTS_TABLES_LOADER_H
#define RAWPMU_EVENTS_TABLES_LOADER_H

#include "events/cpu/cpu.h"
#include "events/tables/index.h"

struct loader {
	struct index *index;		/* receives what is read */
	enum arch arch;
	enum vendor vendor;		/* for nanoBench's codes */
	uint8_t core_type;		/* for the events that name none */
	const char *standard_folder;	/* has the files that ArchStdEvent refers to, or NULL */
	struct json_t *standard;	/* their events by name, loaded on first use */
	bool saw_uncore;
};

/* Calls load() for each of the folder's files with the suffix, in order of name. */
int loader_each_file(struct loader *loader, const char *folder, const char *suffix,
		     int (*load)(struct loader *loader, const char *path));

/* Frees what the loader has cached. The index is the caller's. */
void loader_end(struct loader *loader);

bool is_folder(const char *path);
bool has_suffix(const char *name, const char *suffix);

#endif
