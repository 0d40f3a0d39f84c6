/* SPDX-License-Identifier: GPL-2.0 */
/* Traces a command or what is running already, and gives the records to a printer. */
#ifndef TRACER_H
#define TRACER_H

#include "common/run-options.h"
#include "print/printer.h"
#include "trace/target.h"

struct trace_request {
	struct rawpmu_trace_config config;
	unsigned int source_flags;	/* RAWPMU_SOURCE_* */
	bool no_args;
	bool step;
	struct run_options run;		/* without its pid */
	struct trace_target target;
	char **argv;			/* CMD; empty if there is a target */
	const struct printer *printer;
	void (*opened)(struct rawpmu_source *source);	/* before anything is traced; may be NULL */
};

/* After a call that opens the module has failed. */
_Noreturn void die_without_module(void);

/* Returns our exit status. */
int run_tracer(struct trace_request *request);

#endif /* TRACER_H */
