// SPDX-License-Identifier: LGPL-2.1-or-later
/* Sorts instructions by how they are copied. */
#include "encode.h"
#include "instruction.h"

#define OPCODE_MOV_TO_SEGMENT	0x8e
#define OPCODE_POP_GS		0xa9
#define OPCODE_INDIRECT		0xff

bool instruction_has_prefix(const ZydisDecodedInstruction *decoded, uint8_t prefix)
{
	for (int i = 0; i < decoded->raw.prefix_count; i++) {
		if (decoded->raw.prefixes[i].value == prefix)
			return true;
	}
	return false;
}

/* The cache has the GS base, and loading SS holds off traps. */
static bool needs_own_segments(const ZydisDecodedInstruction *decoded)
{
	if (decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && decoded->opcode == OPCODE_MOV_TO_SEGMENT)
		return true;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_POP && decoded->opcode == OPCODE_POP_GS)
		return true;
	return instruction_has_prefix(decoded, GS_PREFIX);
}

static enum instruction_kind sort_branch(struct instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;
	bool is_call = decoded->mnemonic == ZYDIS_MNEMONIC_CALL;

	/* Intel and AMD differ on a branch of 16 bits. */
	if (decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
	    (instruction_has_prefix(decoded, SIZE_PREFIX) && !decoded->raw.rex.W))
		return INSTRUCTION_REFUSED;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_RET) {
		instruction->branch = RAWPMU_BRANCH_RETURN;
		return INSTRUCTION_INDIRECT;
	}
	if (decoded->opcode == OPCODE_INDIRECT) {
		instruction->branch = is_call ? RAWPMU_BRANCH_IND_CALL : RAWPMU_BRANCH_IND_JUMP;
		return INSTRUCTION_INDIRECT;
	}
	instruction->address = instruction->end + decoded->raw.imm[0].value.s;
	if (decoded->meta.category == ZYDIS_CATEGORY_COND_BR) {
		instruction->branch = RAWPMU_BRANCH_COND;
		return INSTRUCTION_CONDITIONAL;
	}
	instruction->branch = is_call ? RAWPMU_BRANCH_CALL : RAWPMU_BRANCH_JUMP;
	return INSTRUCTION_DIRECT;
}

static enum instruction_kind sort(struct instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;

	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_SYSCALL:
		return decoded->length == SYSCALL_SIZE ? INSTRUCTION_SYSCALL : INSTRUCTION_REFUSED;
	case ZYDIS_MNEMONIC_RDTSC:
	case ZYDIS_MNEMONIC_RDTSCP:
		return INSTRUCTION_CLOCK;
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_UD2:
		return INSTRUCTION_FAULT;
	case ZYDIS_MNEMONIC_ENCLU:
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_LGS:
	case ZYDIS_MNEMONIC_LOOP:
	case ZYDIS_MNEMONIC_LOOPE:
	case ZYDIS_MNEMONIC_LOOPNE:
	case ZYDIS_MNEMONIC_POPF:
	case ZYDIS_MNEMONIC_POPFQ:
	case ZYDIS_MNEMONIC_RDGSBASE:
	case ZYDIS_MNEMONIC_SYSENTER:
	case ZYDIS_MNEMONIC_UIRET:
	case ZYDIS_MNEMONIC_WRGSBASE:
	case ZYDIS_MNEMONIC_XABORT:
	case ZYDIS_MNEMONIC_XBEGIN:
	case ZYDIS_MNEMONIC_XEND:
		return INSTRUCTION_REFUSED;
	default:
		return decoded->meta.branch_type ? sort_branch(instruction) : INSTRUCTION_PLAIN;
	}
}

/* The bit that would turn a base register into r8 to r15, and the third operand. */
static bool read_extensions(const ZydisDecodedInstruction *decoded, int *third)
{
	switch (decoded->encoding) {
	case ZYDIS_INSTRUCTION_ENCODING_VEX:
		*third = ~decoded->raw.vex.vvvv & 7;
		return !decoded->raw.vex.B;
	case ZYDIS_INSTRUCTION_ENCODING_EVEX:
		*third = ~decoded->raw.evex.vvvv & 7;
		return !decoded->raw.evex.B;
	case ZYDIS_INSTRUCTION_ENCODING_XOP:
		*third = ~decoded->raw.xop.vvvv & 7;
		return !decoded->raw.xop.B;
	default:
		*third = RAX;
		return decoded->raw.rex.B;
	}
}

/* No such instruction uses one of these three without naming it. */
int instruction_spare_register(const ZydisDecodedInstruction *decoded)
{
	int reg = RDI, third;

	read_extensions(decoded, &third);
	while (reg == decoded->raw.modrm.reg || reg == third)
		reg--;
	return reg;
}

void instruction_decode(const ZydisDecoder *decoder, uint64_t ip, const uint8_t *bytes, size_t size,
			struct instruction *instruction)
{
	ZydisDecodedInstruction *decoded = &instruction->decoded;
	int third;

	instruction->kind = INSTRUCTION_REFUSED;
	instruction->ip = ip;
	instruction->bytes = bytes;
	instruction->branch = 0;
	/* What Zydis does not know either faults or is newer than it. */
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, &instruction->context, bytes, size, decoded)))
		return;
	instruction->end = ip + decoded->length;
	instruction->address = instruction->end + decoded->raw.disp.value;
	instruction->is_relative = decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM && decoded->raw.disp.size &&
				   !decoded->raw.modrm.mod && decoded->raw.modrm.rm == RBP;
	if (needs_own_segments(decoded) ||
	    (instruction->is_relative && (decoded->address_width != 64 || read_extensions(decoded, &third))))
		return;
	instruction->kind = sort(instruction);
}

bool instruction_writes_memory(const ZydisDecoder *decoder, const struct instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

	if (!ZYAN_SUCCESS(ZydisDecoderDecodeOperands(decoder, &instruction->context, decoded, operands,
						     decoded->operand_count)))
		return true;
	for (int i = 0; i < decoded->operand_count; i++) {
		if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			return true;
	}
	return false;
}

static bool is_sp(ZydisRegister reg)
{
	return reg == ZYDIS_REGISTER_RSP || reg == ZYDIS_REGISTER_ESP;
}

bool instruction_loads_sp(const ZydisDecoder *decoder, const ZydisDecoderContext *context,
			  const ZydisDecodedInstruction *decoded)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	bool writes_sp = false;

	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_SUB:
		return false;
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_LEAVE:
		return true;
	default:
		break;
	}

	if (!ZYAN_SUCCESS(ZydisDecoderDecodeOperands(decoder, context, decoded, operands,
						     decoded->operand_count_visible)))
		return false;
	for (int i = 0; i < decoded->operand_count_visible; i++)
		writes_sp |= operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
			     is_sp(operands[i].reg.value) &&
			     operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
	return writes_sp && !(decoded->mnemonic == ZYDIS_MNEMONIC_LEA && is_sp(operands[1].mem.base));
}
