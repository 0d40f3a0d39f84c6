/* SPDX-License-Identifier: GPL-2.0 */
/* Counters that another program left enabled, in words. */
#ifndef LEFT_ENABLED_H
#define LEFT_ENABLED_H

#include "rawpmu-count.h"

/* As in "general counters 0,2 and fixed counter 1 on CPU 3". The caller frees it. */
char *describe_left_enabled(const struct rawpmu_count_reset *found);

#endif /* LEFT_ENABLED_H */
