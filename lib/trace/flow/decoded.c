// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the rules ask Zydis about operands. */
#include "decoded.h"

bool decode_fully(const uint8_t *bytes, size_t size, bool is_64bit, struct decoded *insn)
{
	ZydisDecoder decoder;

	if (is_64bit)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &insn->instruction, insn->operands));
}

unsigned int register_set(ZydisRegister name)
{
	if (name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15)
		return 1U << (name - ZYDIS_REGISTER_RAX);
	if (name >= ZYDIS_REGISTER_EAX && name <= ZYDIS_REGISTER_R15D)
		return 1U << (name - ZYDIS_REGISTER_EAX);
	return 0;
}

unsigned int decoded_written(const struct decoded *insn)
{
	unsigned int written = 0;

	for (size_t i = 0; i < insn->instruction.operand_count; i++) {
		if (insn->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			written |= operand_register(&insn->operands[i]);
	}
	return written;
}

/* i386's assemblers pad with a lea of a register into itself. */
bool decoded_does_nothing(const struct decoded *insn)
{
	const ZydisDecodedOperand *to = &insn->operands[0], *from = &insn->operands[1];

	return insn->instruction.mnemonic == ZYDIS_MNEMONIC_NOP ||
	       (insn->instruction.mnemonic == ZYDIS_MNEMONIC_LEA && from->mem.base == to->reg.value &&
		!from->mem.index && !from->mem.disp.value);
}

bool decoded_sums(const struct decoded *insn)
{
	const ZydisDecodedOperand *from = &insn->operands[1];

	if (insn->instruction.mnemonic == ZYDIS_MNEMONIC_LEA)
		return from->mem.base && from->mem.index;
	return insn->instruction.mnemonic == ZYDIS_MNEMONIC_ADD && from->type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
}
