/* SPDX-License-Identifier: GPL-2.0 */
/* This machine's counters and architectural events, as the module reports them. */
#ifndef CORES_H
#define CORES_H

#include <stdbool.h>

/*
 * Prints each kind of core to standard output, with or without its events.
 * Returns how many there are, or -1 with the cause in rawpmu_error().
 */
int print_cores(bool json, bool with_events);

#endif /* CORES_H */
