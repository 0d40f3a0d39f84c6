/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Trace files
 *
 * A trace file holds records with their places, so reading one needs neither the
 * module nor the traced programs. Link with -lrawpmu-trace -lrawpmu.
 *
 * A call that fails sets errno, and rawpmu_error() says why. One thread at a
 * time may use a writer or a reader.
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

/**
 * struct rawpmu_file_info - what holds for all records of a trace
 * @flags: RAWPMU_TRACE_*, from the configuration
 * @filter: RAWPMU_BRANCH_*, likewise
 * @depth: the longest history, likewise
 * @nr_counts: how many events were counted
 * @epoch_ns: add it to a record's time for CLOCK_REALTIME
 * @count_names: the events, in the order of a record's counts
 *
 * Callers allocate it, so it is frozen. Further facts get calls of their own.
 */
struct rawpmu_file_info {
	uint32_t flags;
	uint32_t filter;
	uint32_t depth;
	uint32_t nr_counts;
	int64_t epoch_ns;
	const char *count_names[RAWPMU_MAX_COUNTS];
};

struct rawpmu_file_writer;
struct rawpmu_file_reader;

/**
 * rawpmu_file_create() - start writing a trace file
 * @stream: stays the caller's, to flush and to close after rawpmu_file_finish()
 * @info: is written at once, and not kept
 *
 * The file also says which architecture this library was built for. If the
 * stream fails, the next call on the writer reports that.
 *
 * Return: a writer, which rawpmu_file_finish() frees; or NULL, with errno EINVAL
 * for too many counts or ENOMEM.
 */
struct rawpmu_file_writer *rawpmu_file_create(FILE *stream, const struct rawpmu_file_info *info);

/**
 * rawpmu_file_write() - add a record to a trace file
 * @writer: from rawpmu_file_create()
 * @record: is kept with its branches, timing, counts and payloads of any type
 * @places: the record's. All must come from one source, symbols handle or
 *	reader, which outlasts @writer.
 *
 * The stream gets the record at once, with a checksum of its own.
 *
 * Return: 0, or -1. errno is EINVAL for a record with too many branches or
 * counts. ENOMEM and the stream's errors, such as ENOSPC, fail all later calls too.
 */
int rawpmu_file_write(struct rawpmu_file_writer *writer, const struct rawpmu_record *record,
		      const struct rawpmu_places *places);

/**
 * rawpmu_file_append() - add a record to a trace file, and let the writer buffer it
 * @writer: from rawpmu_file_create()
 * @record: as for rawpmu_file_write()
 * @places: likewise
 * @history_id: the record's from rawpmu_source_history_id(), which saves the
 *	writer a search; or 0
 *
 * This takes less time and space than rawpmu_file_write(), because about 1 KiB
 * of records share a checksum. The stream gets them when there are that many,
 * or at rawpmu_file_write(), rawpmu_file_flush() or rawpmu_file_finish().
 *
 * Return: as rawpmu_file_write().
 */
int rawpmu_file_append(struct rawpmu_file_writer *writer, const struct rawpmu_record *record,
		       const struct rawpmu_places *places, uint64_t history_id);

/**
 * rawpmu_file_flush() - pass the buffered records to the stream, and flush that
 * @writer: from rawpmu_file_create()
 *
 * Return: 0, or -1 with errno ENOMEM or the stream's error if any write has failed.
 */
int rawpmu_file_flush(struct rawpmu_file_writer *writer);

/**
 * rawpmu_file_finish() - end a trace file and free its writer
 * @writer: from rawpmu_file_create(). It is freed even if the call fails.
 * @is_whole: if false, readers will say that the file was cut short
 *
 * Return: 0, or -1 with errno ENOMEM or the stream's error if any write has failed.
 */
int rawpmu_file_finish(struct rawpmu_file_writer *writer, bool is_whole);

/**
 * rawpmu_file_open() - start reading a trace file
 * @stream: stays the caller's, to close after the reader. It may be a pipe.
 * @flags: 0 or %RAWPMU_SYMBOLS_LINES
 *
 * A place gets the names that it was recorded without, if its file is unchanged.
 *
 * Return: a reader, which rawpmu_file_close() frees; or NULL. errno is EBADMSG
 * if it is no trace file, is damaged or was recorded on another architecture;
 * ENODATA if it is cut short; EPROTONOSUPPORT for a later version; ENOMEM; or the
 * stream's error.
 */
struct rawpmu_file_reader *rawpmu_file_open(FILE *stream, unsigned int flags);

/**
 * rawpmu_file_close() - free a reader, with its objects and places
 * @reader: from rawpmu_file_open(), or NULL
 */
void rawpmu_file_close(struct rawpmu_file_reader *reader);

/**
 * rawpmu_file_get_info() - say how a trace file was recorded
 * @reader: from rawpmu_file_open()
 *
 * Return: the reader's own copy, valid until it is closed.
 */
const struct rawpmu_file_info *rawpmu_file_get_info(const struct rawpmu_file_reader *reader);

/**
 * rawpmu_file_abi() - tell on which architecture a trace was recorded
 * @reader: from rawpmu_file_open()
 *
 * Return: the syscall ABI of ordinary programs there.
 */
enum rawpmu_abi rawpmu_file_abi(const struct rawpmu_file_reader *reader);

/**
 * rawpmu_file_read() - take the next record from a trace file
 * @reader: from rawpmu_file_open()
 * @record: gets the record, laid out as the module made it and valid until the next call
 * @places: gets its places, valid as long. Each place that they point to lasts
 *	until the reader is closed.
 *
 * Every record that is returned is whole. A failure ends the reading.
 *
 * Return: 1; 0 at the end; or -1, with errno ENODATA if the file was cut short,
 * EBADMSG if it is damaged, ENOMEM, or the stream's error.
 */
int rawpmu_file_read(struct rawpmu_file_reader *reader, const struct rawpmu_record **record,
		     const struct rawpmu_places **places);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_FILE_H */
