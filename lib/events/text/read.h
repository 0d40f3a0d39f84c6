/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a text file into memory. */
#ifndef RAWPMU_EVENTS_TEXT_READ_H
#define RAWPMU_EVENTS_TEXT_READ_H

/* Returns the text without any byte order mark, for the caller to free. NULL on failure. */
char *text_read(const char *path);

#endif
