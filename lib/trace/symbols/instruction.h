/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the library alone asks about an instruction. */
#ifndef INSTRUCTION_H
#define INSTRUCTION_H

#include "rawpmu-symbols.h"

#define LONGEST_INSTRUCTION	15

/* The kind that rawpmu_decode() would give, or 0. It looks at little but the opcode. */
uint32_t instruction_kind(const uint8_t *code, size_t size, bool is_64bit);

#endif /* INSTRUCTION_H */
