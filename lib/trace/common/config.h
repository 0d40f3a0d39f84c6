/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A caller's struct rawpmu_trace_config, which may be from an older or a newer header. */
#ifndef TRACE_COMMON_CONFIG_H
#define TRACE_COMMON_CONFIG_H

#include "rawpmu.h"

/*
 * Copies it by the module's rules: missing fields are zero, and unknown ones must
 * be. NULL stands for the defaults. Fails with EINVAL or E2BIG.
 */
int config_from_caller(struct rawpmu_trace_config *ours, const struct rawpmu_trace_config *theirs);

/* Writes back the fields that the caller has. It may be NULL. */
void config_to_caller(struct rawpmu_trace_config *theirs, const struct rawpmu_trace_config *ours);

#endif /* TRACE_COMMON_CONFIG_H */
