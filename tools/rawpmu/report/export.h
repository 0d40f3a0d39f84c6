/* SPDX-License-Identifier: GPL-2.0 */
/* Formats for other tools. */
#ifndef EXPORT_H
#define EXPORT_H

#include "rawpmu-file.h"

/* Each is for one format. */
struct export_options {
	unsigned int depth;	/* perfetto */
	bool by_time;		/* folded */
	bool has_arguments;	/* folded */
};

struct exporter {
	const char *name;
	/* Dies if it cannot. What it gets lasts until close(). */
	void (*open)(const char *path, const struct rawpmu_file_info *info,
		     const struct export_options *options);
	/*
	 * These two return false after a failure, which they have reported. add() takes
	 * every record, since those that were not chosen may carry mappings.
	 */
	bool (*add)(const struct rawpmu_record *record, const struct rawpmu_places *places,
		    bool is_chosen);
	bool (*close)(void);
};

extern const struct exporter ctf_exporter;
extern const struct exporter dot_exporter;
extern const struct exporter folded_exporter;
extern const struct exporter perf_exporter;
extern const struct exporter perfetto_exporter;

#endif /* EXPORT_H */
