/* SPDX-License-Identifier: GPL-2.0 */
/* A file that a run writes, and that stays as it was if the run does not start. */
#ifndef OUTPUT_FILE_H
#define OUTPUT_FILE_H

#include <stdbool.h>

struct output_file {
	const char *name;
	int fd;
	bool is_unused;		/* we created it, and the run has not started */
};

/* Dies if it cannot. @file must last until we exit, which removes a new file that is unused. */
void output_file_open(struct output_file *file, const char *path);

/* The run has started: empties the file and makes it its owner's alone. False with errno set. */
bool output_file_begin(struct output_file *file);

#endif /* OUTPUT_FILE_H */
