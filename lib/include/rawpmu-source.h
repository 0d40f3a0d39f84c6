/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Sources of records
 *
 * A source gives records with their places. It stands for the module, for
 * stepping or for a trace file, so one loop serves all three. Link with
 * -lrawpmu-trace -lrawpmu.
 *
 *	struct rawpmu_source *source = rawpmu_source_open_module(NULL, 0);
 *	pid_t child = rawpmu_source_spawn(source, argv, NULL, NULL);
 *
 *	while (rawpmu_source_read(source, &record, &places, -1) > 0)
 *		show(record, places);
 *	rawpmu_source_close(source);
 *	waitpid(child, &status, 0);
 *
 * The first two kinds are live: they need a spawn or an attach. A call that fails
 * sets errno, and rawpmu_error() says why. One thread at a time may use a source.
 */
#ifndef RAWPMU_SOURCE_H
#define RAWPMU_SOURCE_H

#include <rawpmu-file.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct rawpmu_source;

/* Look up source lines too. */
#define RAWPMU_SOURCE_LINES	(1U << 0)
/* Give no places, which saves a live source the MAP records and the reading of files. */
#define RAWPMU_SOURCE_NO_PLACES	(1U << 1)

/**
 * rawpmu_source_open_module() - make a source that traces with the module
 * @config: as for rawpmu_trace(), with its size set; or NULL for the defaults.
 *	The values in use are written back. Places add %RAWPMU_TRACE_MAPS.
 * @flags: 0, %RAWPMU_SOURCE_LINES or %RAWPMU_SOURCE_NO_PLACES
 *
 * Unless @config has %RAWPMU_TRACE_DROP, the source has a thread, with all signals
 * blocked. While the caller takes no records, that moves them to a spool, so the
 * caller may wait for a traced thread. See rawpmu_source_on_full().
 *
 * %RAWPMU_TRACE_SAY_WHY adds %RAWPMU_TRACE_NO_BRANCHES if there is no branch recorder and
 * @config asks for no filter, depth, timing or exclusive use. Otherwise it is dropped.
 *
 * Return: a source, which rawpmu_source_close() frees; or NULL. errno is ENOENT
 * without the module or its device, ENODEV without a branch recorder, EOPNOTSUPP
 * if the recorder lacks a filter, EINVAL for wrong flags or %RAWPMU_TRACE_NO_RING,
 * or otherwise as from rawpmu_open() and rawpmu_trace().
 */
struct rawpmu_source *rawpmu_source_open_module(struct rawpmu_trace_config *config,
						unsigned int flags);

/**
 * rawpmu_source_open_step() - make a source that traces by single-stepping
 * @config: as for rawpmu_source_open_module()
 * @flags: 0, %RAWPMU_SOURCE_LINES or %RAWPMU_SOURCE_NO_PLACES
 *
 * It needs no module, and takes one spawn or one attach. A child process does
 * the stepping, so do not reap children with wait(-1).
 *
 * Return: a source, which rawpmu_source_close() frees; or NULL, with errno EINVAL
 * for wrong flags, or as from rawpmu_step_open().
 */
struct rawpmu_source *rawpmu_source_open_step(struct rawpmu_trace_config *config,
					      unsigned int flags);

/**
 * rawpmu_source_open_file() - make a source that reads a trace file
 * @stream: stays the caller's, to close after the source
 * @flags: 0, %RAWPMU_SOURCE_LINES or %RAWPMU_SOURCE_NO_PLACES
 *
 * Return: a source, which rawpmu_source_close() frees; or NULL, with errno EINVAL
 * for wrong flags, or as from rawpmu_file_open().
 */
struct rawpmu_source *rawpmu_source_open_file(FILE *stream, unsigned int flags);

/**
 * rawpmu_source_spawn() - run a command, and trace it from its exec on
 * @source: a live one
 * @argv: the command, as for rawpmu_spawn()
 * @prepare: runs in the child before the exec, as for rawpmu_spawn(); or NULL
 * @arg: for @prepare
 *
 * Return: the child's pid, for the caller to wait for; %RAWPMU_EXEC_FAILED with
 * errno from the exec; or -1, with errno EINVAL for a file or a stopped source,
 * or as from rawpmu_spawn() and rawpmu_step_spawn().
 */
pid_t rawpmu_source_spawn(struct rawpmu_source *source, char *const argv[],
			  int (*prepare)(void *arg), void *arg);

/**
 * rawpmu_source_attach() - trace a running process, and all that it creates
 * @source: a live one
 * @pid: the process, all of whose threads are traced
 *
 * Return: 0, or -1 with errno EINVAL for a file or a stopped source, or as from
 * rawpmu_attach() and rawpmu_step_attach().
 */
int rawpmu_source_attach(struct rawpmu_source *source, pid_t pid);

/**
 * rawpmu_source_read() - take the next record, with its places
 * @source: any
 * @record: gets the record, which is valid until the next read or stop
 * @places: gets its places, valid as long; or NULL with %RAWPMU_SOURCE_NO_PLACES.
 *	Each place that they point to lasts until the source is closed.
 * @timeout_ms: how long a live source waits for a record; for ever if negative.
 *	A file waits as its stream does.
 *
 * Skip records and payloads of types that you do not know. The module's source holds
 * records back for up to two seconds after one with %RAWPMU_ARG_PENDING, so that it
 * can put the late argument there.
 *
 * Return: 1; 0 after the last record; or -1. After errno EAGAIN for a timeout or
 * EINTR for a signal, a live source can be read again. A file gives EIO
 * in their place. Other values are those of rawpmu_read(), rawpmu_step_read(),
 * rawpmu_file_read() and rawpmu_symbols_follow().
 */
int rawpmu_source_read(struct rawpmu_source *source, const struct rawpmu_record **record,
		       const struct rawpmu_places **places, int timeout_ms);

/**
 * rawpmu_source_history_id() - number the history of the record that was read last
 * @source: any, whose last read returned 1
 *
 * Records with the same number have the same branches with the same places.
 * Their timing, and how many are fresh, may differ. So whatever is made from
 * a history can be kept under its number, and made only once.
 *
 * Numbers count up from 1 and are never reused. A source remembers a few
 * thousand histories, so one that comes again may get a new number.
 *
 * Return: the number; or 0 if the record has no branches, or memory ran out.
 */
uint64_t rawpmu_source_history_id(const struct rawpmu_source *source);

/**
 * rawpmu_source_identity() - say who made the record that was read last
 * @source: any, whose last read returned 1
 *
 * With %RAWPMU_TRACE_IDENTITY, a record has its thread's name and user only if
 * they have changed. The source remembers them for the records in between.
 *
 * Return: the identity, which is valid until the next read; or NULL if the trace
 * has none for that thread.
 */
const struct rawpmu_identity *rawpmu_source_identity(const struct rawpmu_source *source);

/**
 * rawpmu_source_on_full() - ask to be told when the spool is full
 * @source: any. Only the module's has a spool.
 * @tell: is called once, in the source's own thread, with the cause in words. It
 *	must not use @source, and should not block.
 * @arg: for @tell
 *
 * The spool takes 16 MiB in memory. The rest goes to a private file in $TMPDIR or
 * /tmp, of at most 1 GiB or half of the free space. When it is full no record is
 * lost, but traced threads wait until the caller reads on. Call this before the
 * spawn or attach.
 */
void rawpmu_source_on_full(struct rawpmu_source *source, void (*tell)(const char *cause, void *arg),
			   void *arg);

/**
 * rawpmu_source_detach() - let go of every thread, and keep their records
 * @source: a live one
 *
 * Each thread gets its END record. Read on until the records end.
 *
 * Return: 0, or -1 with errno EINVAL for a file or a stopped source, or as from
 * rawpmu_detach() and rawpmu_step_detach().
 */
int rawpmu_source_detach(struct rawpmu_source *source);

/**
 * rawpmu_source_stop() - let go of every thread, and drop the unread records
 * @source: any
 *
 * This is for a caller that will read no more but still needs the places, since
 * traced threads would otherwise wait for it. Further reads return 0.
 */
void rawpmu_source_stop(struct rawpmu_source *source);

/**
 * rawpmu_source_close() - stop a source and free it, with its objects and places
 * @source: any, or NULL
 */
void rawpmu_source_close(struct rawpmu_source *source);

/**
 * rawpmu_source_get_info() - say how a source's records are made
 * @source: any
 *
 * The result can be passed to rawpmu_file_create(). That of a live source names
 * no counts.
 *
 * Return: the source's own copy, valid until it is closed.
 */
const struct rawpmu_file_info *rawpmu_source_get_info(const struct rawpmu_source *source);

/**
 * rawpmu_source_abi() - tell on which architecture a source's records were made
 * @source: any
 *
 * Return: the syscall ABI of ordinary programs there. Only a file's can differ from
 * %RAWPMU_ABI_NATIVE.
 */
enum rawpmu_abi rawpmu_source_abi(const struct rawpmu_source *source);

/**
 * rawpmu_source_fd() - get a descriptor to wait for records with poll()
 * @source: any
 *
 * Wait only after a read has failed with EAGAIN. With %RAWPMU_TRACE_ARGS, wait with
 * a timeout: records that the source holds back do not make it readable.
 *
 * Return: a descriptor that the source owns, or -1 for a file or a stopped source.
 */
int rawpmu_source_fd(const struct rawpmu_source *source);

/**
 * rawpmu_source_context() - get the module's context behind a source
 * @source: any
 *
 * Use it to count events, or for rawpmu_get_untraced(). Do not read records from it.
 *
 * Return: the context, which the source closes when it stops; or NULL unless the
 * source is the module's and has not stopped.
 */
struct rawpmu *rawpmu_source_context(const struct rawpmu_source *source);

/**
 * rawpmu_snapshot_once_sized() - rawpmu_snapshot_once() for other languages' bindings
 * @tid: as for rawpmu_snapshot_once()
 * @snapshot: likewise
 * @size: the bytes at @snapshot
 *
 * Return: as rawpmu_snapshot_once().
 */
int rawpmu_snapshot_once_sized(pid_t tid, struct rawpmu_snapshot *snapshot, size_t size);

/**
 * rawpmu_snapshot_once() - read a traced thread's history, without a context
 * @tid: a thread that any context traces
 * @snapshot: gets a SNAPSHOT record with its branches
 *
 * Opens a context, calls rawpmu_snapshot() and closes it again.
 *
 * Return: 0, or -1 with errno ENODATA if the thread is not traced, or otherwise
 * as from rawpmu_open() and rawpmu_snapshot().
 */
static inline int rawpmu_snapshot_once(pid_t tid, struct rawpmu_snapshot *snapshot)
{
	return rawpmu_snapshot_once_sized(tid, snapshot, sizeof(*snapshot));
}

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_SOURCE_H */
