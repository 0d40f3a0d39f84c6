/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads a file or folder of events, whatever the format. */
#ifndef RAWPMU_EVENTS_TABLES_LOAD_H
#define RAWPMU_EVENTS_TABLES_LOAD_H

#include "events/tables/loader.h"

/* Adds the events and presets to the index. The caller then calls index_end_table(). */
int load_path(struct loader *loader, const char *path);

#endif
