/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the library alone asks about an instruction. */
#ifndef INSTRUCTION_H
#define INSTRUCTION_H

#include "rawpmu-symbols.h"

#define LONGEST_INSTRUCTION	15

/* The kind that rawpmu_decode() would give, or 0. It looks at little but the opcode. */
uint32_t instruction_kind(const uint8_t *code, size_t size, bool is_64bit);

/* rawpmu_decode() for Power. A conditional call or return has both kinds. */
bool instruction_decode_power(const uint8_t *code, size_t size, struct rawpmu_instruction *instruction);

#endif /* INSTRUCTION_H */
