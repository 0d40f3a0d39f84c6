/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The sizes of the structures that callers allocate.
 *
 * A caller may have been built with an older or a newer header. So a call that
 * fills in such a structure is an inline function in the header, which passes
 * the caller's sizeof to an exported NAME_sized(). That never uses its own sizeof.
 */
#ifndef RAWPMU_ABI_H
#define RAWPMU_ABI_H

#include "rawpmu-count.h"

#define SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

/* Each structure as it was first released. Every caller has this much. */
#define FIRST_COUNTS_SIZE	SIZE_THROUGH(struct rawpmu_counts, running_ns)
#define FIRST_COUNT_RESET_SIZE	SIZE_THROUGH(struct rawpmu_count_reset, first_cpu)
#define FIRST_MEASUREMENT_SIZE	SIZE_THROUGH(struct rawpmu_measurement, median)
#define FIRST_UNTRACED_SIZE	SIZE_THROUGH(struct rawpmu_untraced, displaced)

/* The module takes no larger request on any architecture. */
#define MAX_STRUCT_SIZE	4096

/* Built programs have these sizes in them, and no call passes them. */
#define FROZEN(name, size) \
	_Static_assert(sizeof(struct name) == (size), "struct " #name " is frozen")

/* Fails with EINVAL unless some release could have a structure of @size bytes. */
int check_struct_size(size_t size, size_t first_size);

#endif
