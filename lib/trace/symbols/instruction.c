// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which kind of branch an instruction is. The hardware does not always say. */
#include <Zydis/Zydis.h>
#include <insn/powerpc.h>
#include <string.h>

#include "instruction.h"

#define OPCODE_INDIRECT	0xff
#define VECTOR_SYSCALL	0x80
/* With no more than these, no branch is too long. */
#define FEW_PREFIXES	4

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

static bool is_prefix(uint8_t byte, bool is_64bit)
{
	switch (byte) {
	case 0x26: case 0x2e: case 0x36: case 0x3e: case 0x64 ... 0x67: case 0xf2: case 0xf3:
		return true;
	case 0x40 ... 0x4f:
		return is_64bit;
	default:
		return false;
	}
}

static uint32_t kind_of_opcode(const uint8_t *opcode)
{
	switch (opcode[0]) {
	case 0x0f:
		return opcode[1] >> 4 == 8 ? RAWPMU_BRANCH_COND : 0;
	case 0x70 ... 0x7f: case 0xe0 ... 0xe3:
		return RAWPMU_BRANCH_COND;
	case 0xc2: case 0xc3:
		return RAWPMU_BRANCH_RETURN;
	case 0xe8:
		return RAWPMU_BRANCH_CALL;
	case 0xe9: case 0xeb:
		return RAWPMU_BRANCH_JUMP;
	case OPCODE_INDIRECT:
		return (opcode[1] >> 3 & 7) == 2 ? RAWPMU_BRANCH_IND_CALL :
		       (opcode[1] >> 3 & 7) == 4 ? RAWPMU_BRANCH_IND_JUMP : 0;
	default:
		return 0;
	}
}

uint32_t instruction_kind(const uint8_t *code, size_t size, bool is_64bit)
{
	struct rawpmu_instruction instruction;

	/* A lock prefix ends the search too: no branch may have one. */
	for (int i = 0; size >= LONGEST_INSTRUCTION && i <= FEW_PREFIXES; i++) {
		if (!is_prefix(code[i], is_64bit))
			return kind_of_opcode(code + i);
	}
	return rawpmu_decode(code, size, is_64bit, &instruction) ? instruction.kind : 0;
}

bool instruction_decode_power(const uint8_t *code, size_t size, struct rawpmu_instruction *instruction)
{
	uint32_t word;

	if (size < sizeof(word))
		return false;
	memcpy(&word, code, sizeof(word));
	*instruction = (struct rawpmu_instruction){
		.length = powerpc_insn_size(word),
		.kind = powerpc_branch_kind(word),
		.displacement = (int64_t)powerpc_branch_target(word, -sizeof(word)),
		.is_syscall = word >> 26 == POWERPC_OP_SC,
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
