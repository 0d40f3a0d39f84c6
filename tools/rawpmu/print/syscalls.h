/* SPDX-License-Identifier: GPL-2.0 */
/* Syscalls by name and number, in each ABI. */
#ifndef SYSCALLS_H
#define SYSCALLS_H

#include <stdbool.h>

#include "rawpmu.h"

const char *abi_name(enum rawpmu_abi abi);

/* "syscall_NR" if it has none. Valid until the next call. */
const char *syscall_name(enum rawpmu_abi abi, int nr);

/* The call that i386's socketcall or ipc stands for, or NULL. Valid until the next call. */
const char *syscall_subcall(const struct rawpmu_syscall *call);

/*
 * A letter for each argument: int in d decimal, o octal or x hexadecimal; long
 * in l signed decimal, u unsigned decimal or p hexadecimal. Six p if unknown.
 */
const char *syscall_signature(enum rawpmu_abi abi, const char *name);

/* Adds the list of -e to the chosen syscalls. An unknown one is a usage error. */
void choose_syscalls(struct rawpmu_trace_config *config, const char *list);

/* Whether a call is among the chosen. All are, until one is chosen. */
bool syscall_is_chosen(const struct rawpmu_trace_config *config, const struct rawpmu_syscall *call);

#endif /* SYSCALLS_H */
