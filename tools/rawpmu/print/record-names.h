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

#define HEX_SIZE	sizeof("0xffffffffffffffff")

/* Writes 0x and the digits, several times faster than printf(). Returns their end. */
static inline char *put_hex(char *text, uint64_t value)
{
	char *end = text + 2 + (64 - __builtin_clzll(value | 1) + 3) / 4;
	char *digit = end;

	text[0] = '0';
	text[1] = 'x';
	do {
		*--digit = "0123456789abcdef"[value & 15];
		value >>= 4;
	} while (value);
	return end;
}

#endif /* RECORD_NAMES_H */
