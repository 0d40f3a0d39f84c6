/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads PAPI's preset file. */
#ifndef RAWPMU_EVENTS_TABLES_LOAD_PRESETS_H
#define RAWPMU_EVENTS_TABLES_LOAD_PRESETS_H

#include "events/tables/loader.h"

/* text is the file's content, and is overwritten. path is only for error messages. */
int load_presets(struct loader *loader, const char *path, char *text);

#endif
