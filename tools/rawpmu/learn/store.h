/* SPDX-License-Identifier: GPL-2.0 */
/* The profile that learn adds to. A path of "-" is standard output. */
#ifndef STORE_H
#define STORE_H

#include "profile/lines.h"

/* Reads it if it exists. Dies if it is no profile, or could not be replaced. */
void store_load(struct profile *profile, const char *path);

/*
 * Adds what the file holds by now to @profile, and replaces the file in one step. Returns
 * how many lines it lacked. After a failure, dies with the file as it was.
 */
size_t store_save(struct profile *profile, const char *path);

#endif /* STORE_H */
