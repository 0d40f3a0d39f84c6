/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tracer process's entry point. */
#ifndef STEP_TRACER_H
#define STEP_TRACER_H

#include "gated.h"

/* Returns its exit status: 0 or an errno. @gate may be NULL. */
int step_tracer_main(int fd, const struct rawpmu_trace_config *config, const struct step_gate *gate);

#endif /* STEP_TRACER_H */
