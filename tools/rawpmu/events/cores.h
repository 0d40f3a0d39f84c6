/* SPDX-License-Identifier: GPL-2.0 */
/* This machine's counters and architectural events, as the module reports them. */
#ifndef CORES_H
#define CORES_H

#include <stdbool.h>

/* Prints each kind of core to standard output. Fails as rawpmu_list_cores() does. */
int print_cores(bool json);

#endif /* CORES_H */
