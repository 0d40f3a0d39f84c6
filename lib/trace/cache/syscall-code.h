/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The code that every copied syscall instruction jumps to. */
#ifndef CACHE_SYSCALL_CODE_H
#define CACHE_SYSCALL_CODE_H

#include "internal.h"

/* Also fills in cache->syscall. */
void emit_syscall_code(struct cache *cache);

#endif /* CACHE_SYSCALL_CODE_H */
