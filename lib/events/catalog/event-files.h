/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads what a user's file or folder holds for the catalog's CPU. */
#ifndef RAWPMU_EVENTS_CATALOG_EVENT_FILES_H
#define RAWPMU_EVENTS_CATALOG_EVENT_FILES_H

#include "events/catalog/catalog.h"

/* Adds tables to catalog->files. The path may start with a core type, as in cpu_atom:FILE. */
int event_files_load(struct rawpmu_catalog *catalog, const char *path);

#endif
