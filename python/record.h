/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A record of a trace, as a Python object. */
#ifndef RAWPMU_PYTHON_RECORD_H
#define RAWPMU_PYTHON_RECORD_H

#include "binding.h"

#include "rawpmu-source.h"

/* Trace and TraceFile. Records refer to it, since their places last until the C source is closed. */
struct source {
	PyObject ob_base;
	struct rawpmu_source *source;
	FILE *stream;			/* of a file */
	struct event_list counted;	/* in a live trace */
	pid_t child;			/* 0 if there is none to wait for */
	PyObject *returncode;		/* NULL until it has ended */
	bool busy;			/* a thread waits in it, without the GIL */
};

/* Copies the record that was read last. */
PyObject *record_create(struct source *source, const struct rawpmu_record *record,
			const struct rawpmu_places *places);

#endif
