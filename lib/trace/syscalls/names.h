/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Syscall names, for callers that must tell a missing name from a lack of memory. */
#ifndef TRACE_SYSCALLS_NAMES_H
#define TRACE_SYSCALLS_NAMES_H

#include "abi.h"

/* A syscall that has no name is shown as this and its number. */
#define NUMBERED_PREFIX	"syscall_"

/* These two return "" if there is no name, and NULL if memory ran out. Names last. */
const char *syscall_name_at(enum rawpmu_abi abi, unsigned int index);
const char *subcall_name(int multiplexer, uint64_t first_argument);

/* The x86-64 number of a name, or -1. */
int syscall_find_native(const char *name);

/* Whether libseccomp lacks the name of this x86-64 syscall. */
bool syscall_is_recent(int nr);

/* i386's socketcall or ipc, if the name is one of their subcalls. Otherwise -1. */
int syscall_find_multiplexer(const char *name);

#endif /* TRACE_SYSCALLS_NAMES_H */
