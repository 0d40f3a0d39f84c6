/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process that a perf map belongs to, and where that map is. */
#ifndef JIT_OWNER_H
#define JIT_OWNER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#define NR_ANCESTORS	6

/* What records and /proc have said. It starts as all zero but for @pid. */
struct map_owner {
	uint32_t pid;
	uint32_t own_pid;	/* in its own namespace; 0 if it is not known */
	int64_t started_ns;	/* its fork or its last exec; 0 if it is not known */
	bool has_uids;
	uid_t uid;
	uid_t euid;
	uint32_t ancestors[NR_ANCESTORS];	/* its parent first; 0 where they are not known */
	int writing_fd;		/* where it last had the map open */
};

/*
 * Opens the process's /tmp with O_PATH, and fills in what /proc knows. Thread @tid
 * was alive at @time_ns. Returns -1 if the process has gone.
 */
int owner_open_tmp(struct map_owner *owner, uint32_t tid, int64_t time_ns);

/* For a process that has gone: the /tmp that it most likely had, or -1. */
int owner_guess_tmp(const struct map_owner *owner);

/* Whether that is a regular file which the process could read, and no other user wrote. */
bool owner_trusts(const struct map_owner *owner, const struct stat *info);

/* Whether it may still have a file of that name open. */
bool owner_has_open(struct map_owner *owner, const char *name);

#endif /* JIT_OWNER_H */
