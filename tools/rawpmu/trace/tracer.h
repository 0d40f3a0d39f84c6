/* SPDX-License-Identifier: GPL-2.0 */
/* Traces a command or a process, from a source to a printer. */
#ifndef TRACER_H
#define TRACER_H

#include "print/printer.h"
#include "trace/source.h"

struct trace_request {
	struct rawpmu_trace_config config;
	struct filter filter;
	const struct source *source;
	const struct printer *printer;
	const char *output;	/* NULL for standard error */
	char **argv;		/* CMD, unless there is a pid */
	const char *user;	/* to run CMD as, or NULL */
	pid_t pid;
	bool no_symbols;
	unsigned int symbol_flags;	/* RAWPMU_SYMBOLS_* */
};

/* Returns our exit status. */
int run_tracer(struct trace_request *request);

#endif /* TRACER_H */
