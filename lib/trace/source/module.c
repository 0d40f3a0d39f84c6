// SPDX-License-Identifier: LGPL-2.1-or-later
/* The module as a source of records. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "clocks.h"
#include "core/failure.h"
#include "core/no-module.h"
#include "rawpmu-filter.h"
#include "source.h"
#include "spooler.h"

#define LOOK_EVERY_MS	20

/* The first name in @filter that the recorder lacks, alone or with those before it; or NULL. */
static const char *find_unsupported(uint32_t filter, const struct rawpmu_caps *caps, bool *is_alone)
{
	for (uint32_t rest = filter; !rawpmu_caps_have_filter(caps, filter);) {
		uint32_t before = rest;
		const char *name = rawpmu_filter_take_name(&rest);

		*is_alone = !rawpmu_caps_have_filter(caps, before ^ rest);
		if (!name || *is_alone || !rawpmu_caps_have_filter(caps, filter ^ rest))
			return name;
	}
	return NULL;
}

/* Missing hardware replaces any other cause, since no permission would help then. */
static int explain_refusal(const struct rawpmu_trace_config *config)
{
	char cause[RAWPMU_ERROR_SIZE];
	struct rawpmu_caps *caps;
	const char *unsupported;
	bool is_alone = true;
	int error = errno;

	if (config->flags & RAWPMU_TRACE_NO_BRANCHES)
		return -1;
	snprintf(cause, sizeof(cause), "%s", rawpmu_error());
	caps = rawpmu_get_caps();
	unsupported = caps ? find_unsupported(config->filter, caps, &is_alone) : NULL;
	if (caps && caps->recorder == RAWPMU_RECORDER_NONE)
		rawpmu_fail(ENODEV, "no branch recorder (%s)", caps->no_recorder_reason);
	else if (unsupported)
		rawpmu_fail(EOPNOTSUPP, "this CPU's branch recorder lacks the filter '%s'%s: 'rawpmu status' lists those it has",
			    unsupported, is_alone ? "" : " together with another");
	else
		rawpmu_fail(error, "%s", cause);
	free(caps);
	return -1;
}

/* With RAWPMU_TRACE_SAY_WHY, a trace that asks nothing of the recorder can do without one. */
static int start_trace(struct rawpmu *pmu, struct rawpmu_trace_config *config)
{
	bool may_do_without = config->flags & RAWPMU_TRACE_SAY_WHY && !config->filter && !config->depth &&
			      !(config->flags & (RAWPMU_TRACE_TIMING | RAWPMU_TRACE_EXCLUSIVE));

	if (config->flags & RAWPMU_TRACE_NO_BRANCHES)
		return rawpmu_trace(pmu, config);
	config->flags &= ~RAWPMU_TRACE_SAY_WHY;
	if (!rawpmu_trace(pmu, config))
		return 0;
	if (errno != ENODEV || !may_do_without)
		return -1;
	config->flags |= RAWPMU_TRACE_SAY_WHY | RAWPMU_TRACE_NO_BRANCHES;
	return rawpmu_trace(pmu, config);
}

static int module_start(struct rawpmu_source *source, struct rawpmu_trace_config *config)
{
	if (config->flags & RAWPMU_TRACE_NO_RING)
		return rawpmu_fail(EINVAL, "a source needs a ring, so it cannot have RAWPMU_TRACE_NO_RING");
	/* Only the spooler keeps the previous record, and our caller never sees the flag. */
	config->flags &= ~RAWPMU_TRACE_REPEATS;
	if (!(config->flags & RAWPMU_TRACE_DROP))
		config->flags |= RAWPMU_TRACE_REPEATS;
	source->pmu = rawpmu_open_to_trace();
	if (!source->pmu || start_trace(source->pmu, config))
		return explain_refusal(config);
	config->flags &= ~RAWPMU_TRACE_REPEATS;
	source->fd = source->pmu->fd;
	/* Threads that never wait need nobody to make room for them. */
	if (config->flags & RAWPMU_TRACE_DROP)
		return 0;
	source->spooler = spooler_start(source->pmu);
	return source->spooler ? 0 : -1;
}

static pid_t module_spawn(struct rawpmu_source *source, char *const argv[],
			  int (*prepare)(void *arg), void *arg)
{
	return rawpmu_spawn(source->pmu, argv, prepare, arg);
}

static int module_attach(struct rawpmu_source *source, pid_t pid)
{
	return rawpmu_attach(source->pmu, pid, RAWPMU_ATTACH_PROCESS);
}

static int module_detach(struct rawpmu_source *source)
{
	return rawpmu_detach(source->pmu);
}

static inline int read_next(struct rawpmu_source *source, const struct rawpmu_record **record,
			    const struct rawpmu_places **places, int timeout_ms)
{
	int got = source->spooler ? spooler_read(source->spooler, record, timeout_ms) :
				    rawpmu_read(source->pmu, record, timeout_ms);

	if (got <= 0)
		return got;
	/* The record is ours to write, in the ring too. */
	if (source->late.left_out)
		((struct rawpmu_record *)*record)->seq -= source->late.left_out;
	return source_find_places(source, *record, places);
}

static __attribute__((noinline)) int hold(struct rawpmu_source *source,
					  const struct rawpmu_record *record,
					  const struct rawpmu_places *places)
{
	return late_hold(&source->late, record, places, rawpmu_source_history_id(source),
			 source->info.flags & RAWPMU_TRACE_NO_EXIT);
}

/* Reads on until the first of the held records is due, and gives that. */
static __attribute__((noinline)) int
read_held(struct rawpmu_source *source, const struct rawpmu_record **record,
	  const struct rawpmu_places **places, int timeout_ms)
{
	struct late *late = &source->late;
	const struct held *held;
	int wait_ms = 0;

	/* A reader that is behind goes by the records' own time, not by the clock. */
	while (late_wait_ms(late, late->last->record->time_ns)) {
		int got = read_next(source, record, places, wait_ms);

		wait_ms = 0;
		if (got > 0) {
			if (hold(source, *record, *places))
				return -1;
			continue;
		}
		if (got < 0 && errno != EAGAIN)
			return -1;
		wait_ms = got ? late_wait_ms(late, now_ns()) : 0;
		if (!wait_ms)
			break;
		if (!timeout_ms)
			return -1;
		/* The ring may wake us only when it is much fuller. */
		wait_ms = MIN(wait_ms, LOOK_EVERY_MS);
		if (timeout_ms > 0) {
			wait_ms = MIN(wait_ms, timeout_ms);
			timeout_ms -= wait_ms;
		}
	}
	held = late_take(late);
	*record = held->record;
	*places = held->has_places ? &held->places : NULL;
	return 1;
}

static int module_read(struct rawpmu_source *source, const struct rawpmu_record **record,
		       const struct rawpmu_places **places, int timeout_ms)
{
	int got;

	if (source->late.taken)
		late_release(&source->late);
	if (!source->late.first) {
		got = read_next(source, record, places, timeout_ms);
		if (got <= 0 || !late_is_awaited(*record))
			return got;
		if (hold(source, *record, *places))
			return -1;
	}
	return read_held(source, record, places, timeout_ms);
}

static void module_stop(struct rawpmu_source *source)
{
	late_free(&source->late);
	spooler_stop(source->spooler);
	source->spooler = NULL;
	rawpmu_close(source->pmu);
	source->pmu = NULL;
}

static const struct source_ops module_ops = {
	.spawn = module_spawn,
	.attach = module_attach,
	.detach = module_detach,
	.read = module_read,
	.stop = module_stop,
};

struct rawpmu_source *rawpmu_source_open_module(struct rawpmu_trace_config *config,
						unsigned int flags)
{
	return source_open_live(&module_ops, module_start, config, flags);
}

void rawpmu_source_on_full(struct rawpmu_source *source, void (*tell)(const char *cause, void *arg),
			   void *arg)
{
	if (source->spooler)
		spooler_on_full(source->spooler, tell, arg);
}

int rawpmu_snapshot_once_sized(pid_t tid, struct rawpmu_snapshot *snapshot, size_t size)
{
	struct rawpmu *pmu = rawpmu_open_to_trace();
	int result, error;

	if (!pmu)
		return -1;
	result = rawpmu_snapshot_sized(pmu, tid, snapshot, size);
	error = errno;
	rawpmu_close(pmu);
	if (result)
		rawpmu_fail(error, "cannot take a snapshot of thread %d: %s", tid, rawpmu_error());
	return result;
}
