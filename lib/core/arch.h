/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What librawpmu needs from a processor family. Each has a folder. */
#ifndef RAWPMU_LIB_ARCH_H
#define RAWPMU_LIB_ARCH_H

#include <stdbool.h>

/*
 * Guesses for when the module is not loaded. Only the module can try the
 * hardware, so these are false only where the CPU or perf's own test is certain.
 */
bool arch_may_have_counters(void);
bool arch_may_have_recorder(void);

/* Whether this is a virtual machine. */
bool arch_is_guest(void);

/* A function of one return instruction, whatever the compiler's options. */
void arch_only_return(void *unused);

#endif
