// SPDX-License-Identifier: LGPL-2.1-or-later
/* A trace file as a source of records. */
#include <errno.h>

#include "core/failure.h"
#include "source.h"

static int file_read(struct rawpmu_source *source, const struct rawpmu_record **record,
		     const struct rawpmu_places **places, int timeout_ms)
{
	int got = rawpmu_file_read(source->reader, record, places);

	if (source->flags & RAWPMU_SOURCE_NO_PLACES)
		*places = NULL;
	/* These two would tell the caller to read again, but a reader's failure is final. */
	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return rawpmu_fail(EIO, "%s", rawpmu_error());
	return got;
}

static const struct source_ops file_ops = { .read = file_read };

struct rawpmu_source *rawpmu_source_open_file(FILE *stream, unsigned int flags)
{
	struct rawpmu_source *source = source_new(&file_ops, flags);

	if (!source)
		return NULL;
	source->reader = rawpmu_file_open(stream, source_symbol_flags(source));
	if (!source->reader) {
		rawpmu_source_close(source);
		return NULL;
	}
	source->info = *rawpmu_file_get_info(source->reader);
	source->abi = rawpmu_file_abi(source->reader);
	return source;
}
