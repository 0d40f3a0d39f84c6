/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Trace files: records with their places, so that reading one needs neither the
 * module nor the traced programs. Calls fail as those of rawpmu.h do.
 */
#ifndef RAWPMU_FILE_H
#define RAWPMU_FILE_H

#include <linux/rawpmu_count.h>
#include <rawpmu-symbols.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct rawpmu_file_info {
	uint32_t flags;		/* these three are the configuration's */
	uint32_t filter;
	uint32_t depth;
	uint32_t nr_counts;
	int64_t epoch_ns;	/* add it to a record's time for CLOCK_REALTIME */
	const char *count_names[RAWPMU_MAX_COUNTS];
};

struct rawpmu_file_writer;
struct rawpmu_file_reader;

/* The stream stays the caller's, to flush and to close. */
struct rawpmu_file_writer *rawpmu_file_create(FILE *stream, const struct rawpmu_file_info *info);

/* All places must be of one handle, which outlasts the writer. */
int rawpmu_file_write(struct rawpmu_file_writer *writer, const struct rawpmu_record *record,
		      const struct rawpmu_places *places);

/* Frees the writer. Unless is_whole, readers will say that the file was cut short. */
int rawpmu_file_finish(struct rawpmu_file_writer *writer, bool is_whole);

/*
 * flags are RAWPMU_SYMBOLS_*. A place gets the names that it was recorded without
 * if its file is unchanged. The stream stays the caller's.
 */
struct rawpmu_file_reader *rawpmu_file_open(FILE *stream, unsigned int flags);

/* Accepts NULL. */
void rawpmu_file_close(struct rawpmu_file_reader *reader);

const struct rawpmu_file_info *rawpmu_file_get_info(const struct rawpmu_file_reader *reader);

/*
 * Takes the next record, which stays valid until the next call. Returns 1; 0 at
 * the end; or -1, with ENODATA if the file was cut short and EBADMSG if it is
 * damaged. All records before that are whole.
 */
int rawpmu_file_read(struct rawpmu_file_reader *reader, const struct rawpmu_record **record,
		     const struct rawpmu_places **places);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_FILE_H */
