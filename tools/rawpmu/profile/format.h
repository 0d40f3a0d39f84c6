/* SPDX-License-Identifier: GPL-2.0 */
/* A profile as text. */
#ifndef PROFILE_FORMAT_H
#define PROFILE_FORMAT_H

#include <stdio.h>

#include "profile/lines.h"

#define PROFILE_MAGIC		"rawpmu-profile"
#define PROFILE_VERSION		1
#define PROFILE_LONGEST_LINE	65536
#define PROFILE_MOST_BYTES	(64 << 20)

/* The first word of each type of line, and for LINE_ALLOW_UNBACKED the first two. */
const char *line_keyword(enum line_type type);

/*
 * Adds a file's lines. Their comments replace those that the profile has for the same lines.
 * Returns NULL, or the cause of a failure for the caller to free. @name is for that.
 */
char *profile_read(struct profile *profile, FILE *file, const char *name);

/* The text of one line, without the comments above it or a newline. The caller frees it. */
char *line_text(const struct line *line);

void profile_write(const struct profile *profile, FILE *file);

#endif /* PROFILE_FORMAT_H */
