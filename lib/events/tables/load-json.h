/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads perf's and Intel's JSON event files. */
#ifndef RAWPMU_EVENTS_TABLES_LOAD_JSON_H
#define RAWPMU_EVENTS_TABLES_LOAD_JSON_H

#include "events/tables/loader.h"

/* text is the file's content. path is only for error messages. */
int load_json(struct loader *loader, const char *path, const char *text);

#endif
