// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The reader's and the spooling thread's ways to the ring.
 *
 * Both copy bytes from the tail, and then move it with a compare-and-swap. The one
 * that loses throws its copy away. So bytes between the reader's position and the
 * tail are in the spool. There is no lock, because the reader could be traced too,
 * and be made to wait while it held one.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/failure.h"
#include "core/ring.h"
#include "spool.h"
#include "spooler.h"

/* A reader that takes no record for this long is stuck. */
#define STUCK_MS	50
/* Once every thread has ended, only a new attach could bring more work. */
#define ENDED_MS	500
/* The reader copies this much at a time, which stays in the CPU's cache. */
#define BATCH_SIZE	(32 << 10)
#define STACK_SIZE	(256 << 10)

#define load(value)		__atomic_load_n(&(value), __ATOMIC_ACQUIRE)
#define store(value, new)	__atomic_store_n(&(value), new, __ATOMIC_RELEASE)

struct spooler {
	struct rawpmu *pmu;
	struct rawpmu_ring_header *header;
	const char *data;
	uint64_t ring_size;
	struct spool spool;

	pthread_t thread;
	pid_t owner;		/* fork() does not copy the thread */
	int stop_fd;
	void (*tell)(const char *cause, void *arg);
	void *tell_arg;

	/* Only the reader writes the rest. */
	uint64_t position;	/* in the ring's stream, of what comes after @end */
	char *next;		/* the next record in @batch; it may be incomplete */
	char *end;
	uint64_t nr_read;
	struct rawpmu_record *previous;		/* in @batch, or else @kept */
	struct rawpmu_snapshot kept;		/* without its payloads and counts */
	char batch[UINT16_MAX + BATCH_SIZE] __attribute__((aligned(8)));
};

static const char *ring_at(const struct spooler *spooler, uint64_t position)
{
	return spooler->data + (position & (spooler->ring_size - 1));
}

static bool move_tail(struct spooler *spooler, __u64 from, uint64_t size)
{
	return __atomic_compare_exchange_n(&spooler->header->tail, &from, from + size, false,
					   __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

/* Moves up to @most bytes to the spool if the ring is filling up. Returns whether it did. */
static bool spool_some(struct spooler *spooler, uint64_t most)
{
	uint64_t unread = load(spooler->position), tail = load(spooler->header->tail);
	uint64_t used = load(spooler->header->head) - tail;
	void (*tell)(const char *cause, void *arg);
	ssize_t size;

	if (used < spooler->ring_size / 2 || used > spooler->ring_size)
		return false;
	/* One byte stays, so that poll() tells the reader that there is more. */
	size = spool_write(&spooler->spool, unread, tail, ring_at(spooler, tail),
			   MIN(used - 1, most));
	if (size > 0)
		return move_tail(spooler, tail, size);

	tell = __atomic_exchange_n(&spooler->tell, NULL, __ATOMIC_ACQUIRE);
	if (tell)
		tell(rawpmu_error(), spooler->tell_arg);
	return false;
}

static void *watch_reader(void *arg)
{
	struct spooler *spooler = arg;
	struct pollfd fds[] = {
		{ .fd = spooler->stop_fd, .events = POLLIN },
		{ .fd = spooler->pmu->fd, .events = POLLIN },
	};
	uint64_t nr_seen = UINT64_MAX;
	int pause_ms = STUCK_MS;

	/* Polling the ring also moves in the records of waiting threads, which lets them go on. */
	while (poll(fds, 2, -1) < 0 || !fds[0].revents) {
		uint64_t nr_read = load(spooler->nr_read);

		if (!(fds[1].revents & POLLIN)) {
			pause_ms = ENDED_MS;
		} else if (nr_read != nr_seen) {
			/* While the reader works off the spool, threads still get on a little. */
			if (load(spooler->position) < load(spooler->header->tail))
				spool_some(spooler, BATCH_SIZE);
			pause_ms = STUCK_MS;
		} else if (spool_some(spooler, UINT64_MAX)) {
			pause_ms = 0;
		} else {
			pause_ms = MIN(2 * pause_ms + 1, STUCK_MS);
		}
		nr_seen = nr_read;
		if (pause_ms)
			poll(fds, 1, pause_ms);
	}
	return NULL;
}

/* Signals belong to the caller's threads. */
static int start_thread(struct spooler *spooler)
{
	pthread_attr_t attributes;
	sigset_t all;
	int error;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	error = pthread_attr_setsigmask_np(&attributes, &all) ?:
		pthread_create(&spooler->thread, &attributes, watch_reader, spooler);
	pthread_attr_destroy(&attributes);
	errno = error;
	return error;
}

static void spooler_free(struct spooler *spooler)
{
	if (spooler->stop_fd >= 0)
		close(spooler->stop_fd);
	spool_free(&spooler->spool);
	free(spooler);
}

struct spooler *spooler_start(struct rawpmu *pmu)
{
	struct spooler *spooler = malloc(sizeof(*spooler));

	if (!spooler) {
		rawpmu_fail(ENOMEM, "%m");
		return NULL;
	}
	memset(spooler, 0, offsetof(struct spooler, batch));
	spooler->pmu = pmu;
	spooler->header = rawpmu_ring_header(pmu);
	spooler->data = (const char *)spooler->header + spooler->header->data_offset;
	spooler->ring_size = spooler->header->data_size;
	spooler->owner = getpid();
	spooler->next = spooler->batch;
	spooler->end = spooler->batch;
	spooler->previous = &spooler->kept.record;
	store(spooler->header->keep_file_id, 1);

	spooler->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (!spool_init(&spooler->spool) && spooler->stop_fd >= 0 && !start_thread(spooler))
		return spooler;
	rawpmu_fail(errno, "cannot start the thread that spools records: %m");
	spooler_free(spooler);
	return NULL;
}

void spooler_stop(struct spooler *spooler)
{
	if (!spooler)
		return;
	if (spooler->owner == getpid()) {
		eventfd_write(spooler->stop_fd, 1);
		pthread_join(spooler->thread, NULL);
	}
	spooler_free(spooler);
}

void spooler_on_full(struct spooler *spooler, void (*tell)(const char *cause, void *arg),
		     void *arg)
{
	spooler->tell_arg = arg;
	store(spooler->tell, tell);
}

/* Copies the bytes at the reader's position to the batch's end. Returns how many, or -1. */
static ssize_t fetch(struct spooler *spooler)
{
	uint64_t position = spooler->position, tail = load(spooler->header->tail);

	if (position == tail) {
		uint64_t used = load(spooler->header->head) - tail;
		size_t size = MIN(used, MIN(BATCH_SIZE, spooler->ring_size));

		memcpy(spooler->end, ring_at(spooler, tail), size);
		if (move_tail(spooler, tail, size))
			return (ssize_t)size;
		tail = load(spooler->header->tail);
	}
	return spool_read(&spooler->spool, position, spooler->end, MIN(tail - position, BATCH_SIZE));
}

static bool has_record(const struct spooler *spooler)
{
	size_t left = spooler->end - spooler->next;

	return left >= sizeof(struct rawpmu_record) &&
	       left >= ((const struct rawpmu_record *)spooler->next)->size;
}

bool spooler_is_empty(const struct spooler *spooler)
{
	return spooler->next == spooler->end && spooler->position == load(spooler->header->head);
}

static size_t size_with_history(const struct rawpmu_record *record)
{
	size_t count = MIN(record->nr_branches, RAWPMU_MAX_DEPTH);
	size_t timing = record->flags & RAWPMU_FLAG_TIMING ? count * sizeof(struct rawpmu_timing) : 0;

	return sizeof(*record) + count * sizeof(struct rawpmu_branch) + roundup(timing, 8);
}

static __attribute__((noinline)) int refill(struct spooler *spooler, int timeout_ms)
{
	size_t left = spooler->end - spooler->next;

	spooler->previous = memmove(&spooler->kept, spooler->previous,
				    size_with_history(spooler->previous));
	spooler->next = memmove(spooler->batch, spooler->next, left);
	spooler->end = spooler->batch + left;
	/* The module can let go of the files of all records before these bytes. */
	store(spooler->header->keep_file_id, spooler->position - left + 1);

	while (!has_record(spooler)) {
		ssize_t size = fetch(spooler);

		if (size < 0)
			return -1;
		spooler->end += size;
		store(spooler->position, spooler->position + size);
		if (!size) {
			int more = rawpmu_ring_wait(spooler->pmu, timeout_ms);

			if (more <= 0)
				return more;
		}
	}
	return 1;
}

/* The caller is done with the previous record, so its branches can stay where they are. */
static void repeat_history(struct rawpmu_record *previous, const struct rawpmu_record *record)
{
	uint8_t nr_branches = previous->nr_branches;

	*previous = *record;
	previous->flags &= ~RAWPMU_FLAG_REPEATS;
	previous->nr_branches = nr_branches;
	previous->size = size_with_history(previous);
}

int spooler_read(struct spooler *spooler, const struct rawpmu_record **record, int timeout_ms)
{
	int got = has_record(spooler) ? 1 : refill(spooler, timeout_ms);
	struct rawpmu_record *next = (void *)spooler->next;

	if (got <= 0)
		return got;
	if (next->type == RAWPMU_RECORD_MAP && next->map.file_id)
		store(spooler->header->keep_file_id, next->map.file_id);
	spooler->next += next->size;
	store(spooler->nr_read, spooler->nr_read + 1);
	if (next->flags & RAWPMU_FLAG_REPEATS)
		repeat_history(spooler->previous, next);
	else
		spooler->previous = next;
	*record = spooler->previous;
	return 1;
}
