/* SPDX-License-Identifier: GPL-2.0 */
/* The runs of rawpmu stat. */
#ifndef STAT_RUN_H
#define STAT_RUN_H

#include "stat/request.h"

/* Counts and reports. Returns our exit status. */
int run_counters(const struct stat_request *request);

#endif /* STAT_RUN_H */
