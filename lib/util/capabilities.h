/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calling thread's capabilities. */
#ifndef RAWPMU_UTIL_CAPABILITIES_H
#define RAWPMU_UTIL_CAPABILITIES_H

#include <stdint.h>

/* The effective ones that the module honours, with CAP_X at bit CAP_X. None in a user namespace. */
uint64_t own_capabilities(void);

#endif /* RAWPMU_UTIL_CAPABILITIES_H */
