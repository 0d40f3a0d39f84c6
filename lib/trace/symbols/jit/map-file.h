/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A perf map that is read as it grows. It need not exist yet. */
#ifndef JIT_MAP_FILE_H
#define JIT_MAP_FILE_H

#include "lines.h"
#include "owner.h"

#define MAP_ENDING_SIZE	128

struct map_file {
	struct jit_lines lines;
	uint64_t version;	/* grows with each change to the lines */
	int64_t checked_ns;	/* all lines that were written before then have been read */
	unsigned int users;	/* its process, and those that have inherited code from it */
	size_t *bytes_of_all;	/* what the lines of all maps take */
	bool has_failed;	/* it has no lines, since those that are missing could replace any */

	int dir;
	char name[sizeof("perf-4294967295.map")];
	struct stat seen;	/* when it was last read; st_ino is 0 before that */
	off_t offset;		/* of the first line that is not yet whole */
	bool is_in_long_line;	/* the rest of which is passed over */
	struct jit_line *unfinished;	/* that line, if it was taken without its newline */
	uint64_t bytes_read;
	/* The last bytes that were seen. If they change, the file was written anew. */
	char ending[MAP_ENDING_SIZE];
};

/* Takes over @dir, and has one user. NULL if memory ran out. */
struct map_file *map_file_new(int dir, uint32_t own_pid, size_t *bytes_of_all);
/* It may be NULL. */
void map_file_put(struct map_file *file);

bool map_file_is_at(const struct map_file *file, int dir, uint32_t own_pid);

/* Reads what is new. */
void map_file_update(struct map_file *file, struct map_owner *owner);

#endif /* JIT_MAP_FILE_H */
