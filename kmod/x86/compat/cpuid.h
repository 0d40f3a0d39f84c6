/* SPDX-License-Identifier: GPL-2.0 */
/* CPUID, whose header has moved. */
#ifndef RAWPMU_X86_COMPAT_CPUID_H
#define RAWPMU_X86_COMPAT_CPUID_H

#include <asm/processor.h>
#ifdef HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#endif
