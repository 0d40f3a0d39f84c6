/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The processor family that this is compiled for, as conditions for plain code. */
#ifndef RAWPMU_UTIL_FAMILY_H
#define RAWPMU_UTIL_FAMILY_H

#if defined(__aarch64__)
#define IS_X86		0
#define IS_ARM64	1
#define IS_POWER	0
#elif defined(__powerpc64__)
#define IS_X86		0
#define IS_ARM64	0
#define IS_POWER	1
#else
#define IS_X86		1
#define IS_ARM64	0
#define IS_POWER	0
#endif

#endif /* RAWPMU_UTIL_FAMILY_H */
