/* SPDX-License-Identifier: GPL-2.0 */
/* How to print each syscall. */
#ifndef SYSCALL_SIGNATURES_H
#define SYSCALL_SIGNATURES_H

#include <stdbool.h>
#include <string.h>

#include "constants/decoders.h"
#include "rawpmu.h"

#define SYSCALL_NAME_SIZE	48

struct syscall_signature {
	char name[SYSCALL_NAME_SIZE];
	/*
	 * A letter for each argument. An int is d (decimal), o (octal) or x (hex). A
	 * long is l (signed), u (unsigned) or p (hex). An unknown call has six p.
	 */
	const char *letters;
	const struct decoded_call *decoded;	/* a decoder overrules its argument's letter */
	int32_t nr;
	uint32_t abi;
	uint8_t name_length;
	bool returns_address;
};

/* Valid until the next call. */
const struct syscall_signature *syscall_signature(const struct rawpmu_syscall *call);

/* Needs room for SYSCALL_NAME_SIZE. Returns the name's end. */
static inline char *put_syscall_name(char *text, const struct syscall_signature *signature)
{
	memcpy(text, signature->name, sizeof(signature->name));
	return text + signature->name_length;
}

#endif /* SYSCALL_SIGNATURES_H */
