/* SPDX-License-Identifier: GPL-2.0 */
/* What the printers have in common: a record's numbers as words. */
#ifndef RECORD_NAMES_H
#define RECORD_NAMES_H

#include <stdint.h>

#include "rawpmu.h"

/* NULL for a type that we do not know. */
const char *record_type_name(unsigned int type);

const char *end_reason_name(unsigned int reason);

/* Such as SIGSEGV. Valid until the next call. */
const char *signal_name(int signo);

/* The errno of a syscall's result, or 0 if it succeeded. */
static inline int syscall_error(const struct rawpmu_syscall *call)
{
	return call->ret < 0 && call->ret >= -4095 ? (int)-call->ret : 0;
}

/* Such as ENOENT, or NULL. Knows the kernel's own codes for an interrupted call. */
const char *error_name(int error);

#endif /* RECORD_NAMES_H */
