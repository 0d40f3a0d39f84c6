/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An instruction with its operands. A set of general registers has a bit for each one's number. */
#ifndef TRACE_FLOW_DECODED_H
#define TRACE_FLOW_DECODED_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

struct decoded {
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool decode_fully(const uint8_t *bytes, size_t size, bool is_64bit, struct decoded *insn);

/* Empty unless it is a general register of 32 or 64 bits. */
unsigned int register_set(ZydisRegister name);

static inline unsigned int operand_register(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_set(operand->reg.value) : 0;
}

static inline bool operand_is_memory(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
}

unsigned int decoded_written(const struct decoded *insn);
bool decoded_does_nothing(const struct decoded *insn);

/* Whether it adds two values, neither of them a constant. */
bool decoded_sums(const struct decoded *insn);

#endif /* TRACE_FLOW_DECODED_H */
