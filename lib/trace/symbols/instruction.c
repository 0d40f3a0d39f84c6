// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which kind of branch an instruction is. The hardware does not always say. */
#include <Zydis/Zydis.h>

#include "rawpmu-symbols.h"

#define OPCODE_INDIRECT	0xff
#define VECTOR_SYSCALL	0x80

static uint32_t kind_of(const ZydisDecodedInstruction *decoded)
{
	bool indirect = decoded->opcode == OPCODE_INDIRECT;

	if (decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_SHORT &&
	    decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_NEAR)
		return 0;
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_RET:
		return RAWPMU_BRANCH_RETURN;
	case ZYDIS_MNEMONIC_CALL:
		return indirect ? RAWPMU_BRANCH_IND_CALL : RAWPMU_BRANCH_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return indirect ? RAWPMU_BRANCH_IND_JUMP : RAWPMU_BRANCH_JUMP;
	default:
		return RAWPMU_BRANCH_COND;
	}
}

bool rawpmu_decode(const void *code, size_t size, bool is_64bit,
		   struct rawpmu_instruction *instruction)
{
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	if (is_64bit)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, size, &decoded)))
		return false;

	*instruction = (struct rawpmu_instruction){
		.length = decoded.length,
		.kind = kind_of(&decoded),
		.displacement = decoded.raw.imm[0].is_relative ? decoded.raw.imm[0].value.s : 0,
		.is_syscall = decoded.mnemonic == ZYDIS_MNEMONIC_SYSCALL ||
			      decoded.mnemonic == ZYDIS_MNEMONIC_SYSENTER ||
			      (decoded.mnemonic == ZYDIS_MNEMONIC_INT &&
			       decoded.raw.imm[0].value.u == VECTOR_SYSCALL),
	};
	return true;
}

const char *rawpmu_kind_name(uint32_t kind)
{
	switch (kind) {
	case RAWPMU_BRANCH_COND:
		return "cond";
	case RAWPMU_BRANCH_JUMP:
		return "jump";
	case RAWPMU_BRANCH_IND_JUMP:
		return "ind_jmp";
	case RAWPMU_BRANCH_CALL:
		return "call";
	case RAWPMU_BRANCH_IND_CALL:
		return "ind_call";
	case RAWPMU_BRANCH_RETURN:
		return "ret";
	default:
		return "unknown";
	}
}
