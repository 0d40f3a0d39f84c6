/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The number of elements in an array. */
#ifndef RAWPMU_UTIL_ARRAY_SIZE_H
#define RAWPMU_UTIL_ARRAY_SIZE_H

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

#endif /* RAWPMU_UTIL_ARRAY_SIZE_H */
