// SPDX-License-Identifier: LGPL-2.1-or-later
/* The calls that work on any source of records. */
#include <errno.h>
#include <stdlib.h>

#include "clocks.h"
#include "core/failure.h"
#include "source.h"
#include "trace/common/config.h"
#include "trace/file/reader.h"
#include "trace/symbols/symbols.h"

struct rawpmu_source *source_new(const struct source_ops *ops, unsigned int flags)
{
	struct rawpmu_source *source;

	if (flags && flags != RAWPMU_SOURCE_LINES && flags != RAWPMU_SOURCE_NO_PLACES) {
		rawpmu_fail(EINVAL, "a source takes RAWPMU_SOURCE_LINES or RAWPMU_SOURCE_NO_PLACES, not the flags %#x",
			    flags);
		return NULL;
	}
	source = malloc(sizeof(*source));
	if (!source) {
		rawpmu_fail(ENOMEM, "%m");
		return NULL;
	}
	*source = (struct rawpmu_source){ .ops = ops, .flags = flags, .fd = -1, .abi = RAWPMU_ABI_NATIVE };
	return source;
}

static int follow_config(struct rawpmu_source *source, const struct rawpmu_trace_config *config)
{
	source->info = (struct rawpmu_file_info){
		.flags = config->flags,
		.filter = config->filter,
		.depth = config->depth,
		.epoch_ns = clock_ns(CLOCK_REALTIME) - now_ns(),
	};
	if (source->flags & RAWPMU_SOURCE_NO_PLACES) {
		source->bare_histories = calloc(1, sizeof(*source->bare_histories));
		return source->bare_histories ? 0 : rawpmu_fail(ENOMEM, "%m");
	}
	source->symbols = rawpmu_symbols_open(config, source_symbol_flags(source));
	return source->symbols ? 0 : -1;
}

struct rawpmu_source *source_open_live(const struct source_ops *ops,
				       int (*start)(struct rawpmu_source *source,
						    struct rawpmu_trace_config *config),
				       struct rawpmu_trace_config *config, unsigned int flags)
{
	struct rawpmu_trace_config ours;
	struct rawpmu_source *source;

	if (config_from_caller(&ours, config))
		return NULL;
	source = source_new(ops, flags);
	if (!source)
		return NULL;
	if (!(flags & RAWPMU_SOURCE_NO_PLACES))
		ours.flags |= RAWPMU_TRACE_MAPS;
	if (start(source, &ours) || follow_config(source, &ours)) {
		rawpmu_source_close(source);
		return NULL;
	}
	config_to_caller(config, &ours);
	return source;
}

static int refuse(const char *action)
{
	return rawpmu_fail(EINVAL, "cannot %s: the source is a trace file, or has stopped", action);
}

pid_t rawpmu_source_spawn(struct rawpmu_source *source, char *const argv[],
			  int (*prepare)(void *arg), void *arg)
{
	return source->ops->spawn ? source->ops->spawn(source, argv, prepare, arg) :
				    refuse("run a command");
}

int rawpmu_source_attach(struct rawpmu_source *source, pid_t pid)
{
	return source->ops->attach ? source->ops->attach(source, pid) : refuse("attach");
}

int rawpmu_source_detach(struct rawpmu_source *source)
{
	return source->ops->detach ? source->ops->detach(source) : refuse("detach");
}

int rawpmu_source_read(struct rawpmu_source *source, const struct rawpmu_record **record,
		       const struct rawpmu_places **places, int timeout_ms)
{
	int got = source->ops->read(source, record, places, timeout_ms);

	return got > 0 ? identities_follow(&source->identities, *record) : got;
}

const struct rawpmu_identity *rawpmu_source_identity(const struct rawpmu_source *source)
{
	return source->identities.current;
}

static uint64_t bare_history_id(struct histories *table, const struct rawpmu_record *record)
{
	static const struct rawpmu_branch_places none[RAWPMU_MAX_DEPTH];
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	size_t count = record->nr_branches;
	const struct history *history;

	if (!count || count > RAWPMU_MAX_DEPTH)
		return 0;
	history = histories_intern(table, history_hash(branches, count), branches, none, count);
	return history ? history->id : 0;
}

uint64_t rawpmu_source_history_id(const struct rawpmu_source *source)
{
	if (source->late.taken)
		return source->late.taken->history_id;
	if (source->bare_record)
		return bare_history_id(source->bare_histories, source->bare_record);
	if (source->reader)
		return source->reader->history_id;
	return source->symbols && source->symbols->history ? source->symbols->history->id : 0;
}

static int read_nothing(struct rawpmu_source *source, const struct rawpmu_record **record,
			const struct rawpmu_places **places, int timeout_ms)
{
	return 0;
}

void rawpmu_source_stop(struct rawpmu_source *source)
{
	static const struct source_ops stopped = { .read = read_nothing };

	if (source->ops->stop)
		source->ops->stop(source);
	source->ops = &stopped;
	source->fd = -1;
	source->bare_record = NULL;
}

void rawpmu_source_close(struct rawpmu_source *source)
{
	int error = errno;

	if (!source)
		return;
	rawpmu_source_stop(source);
	rawpmu_symbols_close(source->symbols);
	rawpmu_file_close(source->reader);
	if (source->bare_histories)
		histories_free(source->bare_histories);
	free(source->bare_histories);
	identities_free(&source->identities);
	free(source);
	errno = error;
}

const struct rawpmu_file_info *rawpmu_source_get_info(const struct rawpmu_source *source)
{
	return &source->info;
}

enum rawpmu_abi rawpmu_source_abi(const struct rawpmu_source *source)
{
	return source->abi;
}

int rawpmu_source_fd(const struct rawpmu_source *source)
{
	return source->fd;
}

struct rawpmu *rawpmu_source_context(const struct rawpmu_source *source)
{
	return source->pmu;
}
