/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Classes of syscalls, by strace's names for them. */
#ifndef TRACE_SYSCALLS_CLASSES_H
#define TRACE_SYSCALLS_CLASSES_H

#include <stdbool.h>

struct syscall_class;

/* Takes "%file", or an older spelling such as "file". NULL if there is no such class. */
const struct syscall_class *syscall_class_find(const char *spelling);

bool syscall_class_has(const struct syscall_class *class, const char *name);

#endif /* TRACE_SYSCALLS_CLASSES_H */
