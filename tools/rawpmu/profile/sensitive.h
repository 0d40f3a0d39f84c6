/* SPDX-License-Identifier: GPL-2.0 */
/* The syscalls that guard checks and that a profile covers. There is one set for the whole command. */
#ifndef SENSITIVE_H
#define SENSITIVE_H

#include "rawpmu-gate.h"

/* Adds every call of a syscall, by its x86-64 name. Returns false, and rawpmu_error() says why. */
bool sensitive_add(const char *name);

/* The same for the value of a -e. A mistake is a usage error. */
void sensitive_add_list(const char *list);

/* Whether that x86-64 syscall has been added. */
bool sensitive_was_added(int nr);

/* The x86-64 number of a sensitive call in any ABI, and -1 for another call. */
int sensitive_number(const struct rawpmu_syscall *call);

/* Makes all of them wait at the gate, or dies. */
void sensitive_choose(struct rawpmu_gate *gate);

#endif /* SENSITIVE_H */
