/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Debug files from the servers in DEBUGINFOD_URLS. Without it, nothing is loaded or asked. */
#ifndef NAMES_DEBUGINFOD_H
#define NAMES_DEBUGINFOD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool has_debug_servers(void);

/* Returns a descriptor, or -1. The caller must check that the file has that build id. */
int fetch_debug_file(const uint8_t *build_id, size_t size);

#endif /* NAMES_DEBUGINFOD_H */
