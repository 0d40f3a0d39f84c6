/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* perf's names for the core types of a hybrid CPU. */
#ifndef RAWPMU_EVENTS_CPU_CORE_TYPE_H
#define RAWPMU_EVENTS_CPU_CORE_TYPE_H

#include <stddef.h>

/* The RAWPMU_EVENT_CPU_* that the first length characters name, such as cpu_atom, or 0. */
unsigned int core_type_named(const char *text, size_t length);

/* If the path starts with cpu_core: or the like, skips that and returns its type. Otherwise 0. */
unsigned int core_type_take_prefix(const char **path);

#endif
