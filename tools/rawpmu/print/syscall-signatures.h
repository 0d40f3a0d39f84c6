/* SPDX-License-Identifier: GPL-2.0 */
/* How to print each syscall's arguments. */
#ifndef SYSCALL_SIGNATURES_H
#define SYSCALL_SIGNATURES_H

#include "rawpmu.h"

/*
 * Returns a letter for each argument. An int is d (decimal), o (octal) or x (hex).
 * A long is l (signed), u (unsigned) or p (hex). An unknown call has six p.
 */
const char *syscall_signature(enum rawpmu_abi abi, const char *name);

#endif /* SYSCALL_SIGNATURES_H */
