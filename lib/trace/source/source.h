/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the three kinds of source share. Each kind fills in a struct source_ops. */
#ifndef TRACE_SOURCE_H
#define TRACE_SOURCE_H

#include "identities.h"
#include "late.h"
#include "rawpmu-source.h"

/* The public calls of the same names. A source that is not live lacks the first three. */
struct source_ops {
	pid_t (*spawn)(struct rawpmu_source *source, char *const argv[],
		       int (*prepare)(void *arg), void *arg);
	int (*attach)(struct rawpmu_source *source, pid_t pid);
	int (*detach)(struct rawpmu_source *source);
	int (*read)(struct rawpmu_source *source, const struct rawpmu_record **record,
		    const struct rawpmu_places **places, int timeout_ms);
	void (*stop)(struct rawpmu_source *source);	/* may be NULL */
};

struct rawpmu_source {
	const struct source_ops *ops;
	unsigned int flags;
	int fd;
	struct rawpmu_file_info info;
	enum rawpmu_abi abi;

	/* One of these makes the records. */
	struct rawpmu *pmu;
	struct spooler *spooler;	/* of @pmu's ring, unless records may be dropped */
	struct rawpmu_step *step;
	struct rawpmu_file_reader *reader;

	struct rawpmu_symbols *symbols;	/* of a live source that gives places */
	/* One that gives none numbers the history of its latest record only when asked. */
	struct histories *bare_histories;
	const struct rawpmu_record *bare_record;

	struct identities identities;
	struct late late;		/* the module's records that are held back */
};

/* NULL after a failure. From here on, rawpmu_source_close() undoes any part of the setup. */
struct rawpmu_source *source_new(const struct source_ops *ops, unsigned int flags);

/* Opens a live source. start() sets up what makes the records, and writes back the values in use. */
struct rawpmu_source *source_open_live(const struct source_ops *ops,
				       int (*start)(struct rawpmu_source *source,
						    struct rawpmu_trace_config *config),
				       struct rawpmu_trace_config *config, unsigned int flags);

/* Finishes a live source's read, once it has a record. Returns 1 or -1. */
static inline int source_find_places(struct rawpmu_source *source,
				     const struct rawpmu_record *record,
				     const struct rawpmu_places **places)
{
	if (!source->symbols) {
		source->bare_record = record;
		*places = NULL;
		return 1;
	}
	*places = rawpmu_symbols_follow(source->symbols, source->pmu, record);
	return *places ? 1 : -1;
}

static inline unsigned int source_symbol_flags(const struct rawpmu_source *source)
{
	return source->flags & RAWPMU_SOURCE_LINES ? RAWPMU_SYMBOLS_LINES : 0;
}

#endif /* TRACE_SOURCE_H */
