/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A private copy of libpfm4, which encodes for any CPU that it knows. */
#ifndef RAWPMU_EVENTS_NAMES_PFM_LIBRARY_H
#define RAWPMU_EVENTS_NAMES_PFM_LIBRARY_H

#include <perfmon/pfmlib.h>
#include <stdbool.h>

#define PFM_LIBRARY	"libpfm.so.4"

/* The first call loads it. The others may be called only after this returns true. */
bool pfm_library_start(void);

/* Returns libpfm4's status. Any thread may call it. */
int pfm_library_encode(const char *name, pfm_pmu_encode_arg_t *result);

const char *pfm_library_describe(int status);

#endif
