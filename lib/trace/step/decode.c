// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * What an instruction does to the flow of control. Code is read afresh at every
 * stop, so there is no cache to go stale.
 */
#include <Zydis/Zydis.h>

#include "decode.h"
#include "thread/stack.h"
#include "trace/cache/instruction.h"

#define EFLAGS_CF	(1UL << 0)
#define EFLAGS_PF	(1UL << 2)
#define EFLAGS_ZF	(1UL << 6)
#define EFLAGS_SF	(1UL << 7)
#define EFLAGS_OF	(1UL << 11)

#define OPCODE_POP_SS		0x17
#define OPCODE_MOV_TO_SEGMENT	0x8e
#define OPCODE_INDIRECT		0xff
#define SEGMENT_SS		2
#define VECTOR_SYSCALL		0x80

static uint64_t low_bits(uint64_t value, unsigned int width)
{
	return width < 64 ? value & ((1ULL << width) - 1) : value;
}

/* The opcode's low four bits pick a test, and the lowest of them inverts it. */
static bool condition_holds(uint8_t opcode, uint64_t flags)
{
	bool carry = flags & EFLAGS_CF, zero = flags & EFLAGS_ZF;
	bool sign = flags & EFLAGS_SF, overflow = flags & EFLAGS_OF;
	const bool tests[] = {
		overflow, carry, zero, carry || zero,
		sign, flags & EFLAGS_PF, sign != overflow, zero || sign != overflow,
	};

	return tests[opcode >> 1 & 7] != (opcode & 1);
}

static bool is_taken(const ZydisDecodedInstruction *decoded, const struct user_regs_struct *regs)
{
	uint64_t count = low_bits(regs->rcx, decoded->address_width);

	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_JCXZ:
	case ZYDIS_MNEMONIC_JECXZ:
	case ZYDIS_MNEMONIC_JRCXZ:
		return !count;
	case ZYDIS_MNEMONIC_LOOP:
		return count != 1;
	case ZYDIS_MNEMONIC_LOOPE:
		return count != 1 && regs->eflags & EFLAGS_ZF;
	case ZYDIS_MNEMONIC_LOOPNE:
		return count != 1 && !(regs->eflags & EFLAGS_ZF);
	default:
		return condition_holds(decoded->opcode, regs->eflags);
	}
}

static void take_relative(const ZydisDecodedInstruction *decoded, uint32_t kind,
			  struct step_instruction *out)
{
	out->branch = kind;
	out->next = low_bits(out->next + decoded->raw.imm[0].value.s, decoded->operand_width);
}

/* Returns false if the stack cannot be read, and the instruction will fault. */
static bool take_from_stack(const struct step_code *code, const ZydisDecodedInstruction *decoded,
			    const struct user_regs_struct *regs, struct step_instruction *out)
{
	size_t size = decoded->operand_width / 8;

	out->next = 0;
	return step_read_memory(code->tid, low_bits(regs->rsp, decoded->stack_width),
				&out->next, size) == size;
}

static enum step_class classify_branch(const struct step_code *code,
				       const ZydisDecodedInstruction *decoded,
				       const struct user_regs_struct *regs,
				       struct step_instruction *out)
{
	bool call = decoded->mnemonic == ZYDIS_MNEMONIC_CALL;

	if (decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
		return STEP_OPEN;

	if (decoded->mnemonic == ZYDIS_MNEMONIC_RET) {
		out->branch = RAWPMU_BRANCH_RETURN;
		return regs && take_from_stack(code, decoded, regs, out) ? STEP_DECIDED : STEP_OPEN;
	}
	if (decoded->meta.category == ZYDIS_CATEGORY_COND_BR) {
		if (regs && is_taken(decoded, regs))
			take_relative(decoded, RAWPMU_BRANCH_COND, out);
		return STEP_DECIDED;
	}
	/* Another thread could change a target in memory, so do not read ahead. */
	if (decoded->opcode == OPCODE_INDIRECT) {
		out->branch = call ? RAWPMU_BRANCH_IND_CALL : RAWPMU_BRANCH_IND_JUMP;
		return STEP_OPEN;
	}
	take_relative(decoded, call ? RAWPMU_BRANCH_CALL : RAWPMU_BRANCH_JUMP, out);
	return STEP_DIRECT;
}

static bool loads_ss(const ZydisDecodedInstruction *decoded)
{
	if (decoded->opcode_map != ZYDIS_OPCODE_MAP_DEFAULT)
		return false;
	return decoded->opcode == OPCODE_POP_SS ||
	       (decoded->opcode == OPCODE_MOV_TO_SEGMENT && decoded->raw.modrm.reg == SEGMENT_SS);
}

static enum step_class classify(const struct step_code *code,
				const ZydisDecodedInstruction *decoded,
				const struct user_regs_struct *regs, struct step_instruction *out)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_SYSCALL:
		return code->is_64bit ? STEP_SYSCALL : STEP_FAST_SYSCALL;
	case ZYDIS_MNEMONIC_SYSENTER:
		return STEP_FAST_SYSCALL;
	case ZYDIS_MNEMONIC_INT:
		return decoded->raw.imm[0].value.u == VECTOR_SYSCALL ? STEP_SYSCALL : STEP_TRAP;
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
		return STEP_TRAP;
	case ZYDIS_MNEMONIC_RDTSC:
	case ZYDIS_MNEMONIC_RDTSCP:
		return STEP_CLOCK;
	case ZYDIS_MNEMONIC_PUSHF:
	case ZYDIS_MNEMONIC_PUSHFD:
	case ZYDIS_MNEMONIC_PUSHFQ:
	case ZYDIS_MNEMONIC_POPF:
	case ZYDIS_MNEMONIC_POPFD:
	case ZYDIS_MNEMONIC_POPFQ:
		return STEP_UNSTEPPABLE;
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
		return regs && take_from_stack(code, decoded, regs, out) ? STEP_IRET : STEP_OPEN;
	case ZYDIS_MNEMONIC_XBEGIN:	/* the trap aborts the transaction */
	case ZYDIS_MNEMONIC_XABORT:
	case ZYDIS_MNEMONIC_XEND:
	case ZYDIS_MNEMONIC_ENCLU:
	case ZYDIS_MNEMONIC_UIRET:
		return STEP_OPEN;
	default:
		break;
	}

	if (decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
		return classify_branch(code, decoded, regs, out);
	if (decoded->attributes &
	    (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
		return STEP_UNSTEPPABLE;
	return loads_ss(decoded) ? STEP_SHADOW : STEP_PLAIN;
}

/* Returns false if there is no code to read at @ip. */
bool step_decode(struct step_code *code, uint64_t ip, const struct user_regs_struct *regs,
		 struct step_instruction *instruction)
{
	ZydisDecodedInstruction decoded;
	uint64_t offset = ip - code->start;
	ZydisDecoderContext context;
	ZydisDecoder decoder;

	if (offset >= code->size || code->size - offset < ZYDIS_MAX_INSTRUCTION_LENGTH) {
		code->start = ip;
		code->size = step_read_memory(code->tid, ip, code->bytes, sizeof(code->bytes));
		offset = 0;
	}
	if (!code->size)
		return false;

	if (code->is_64bit)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);

	/* What Zydis does not know either faults or is newer than it. */
	*instruction = (struct step_instruction){ .ip = ip, .class = STEP_OPEN };
	if (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, &context, code->bytes + offset,
						       code->size - offset, &decoded))) {
		instruction->end = ip + decoded.length;
		instruction->next = instruction->end;
		instruction->class = classify(code, &decoded, regs, instruction);
		instruction->loads_sp = step_keeps_stacks() && instruction_loads_sp(&decoder, &context, &decoded);
	}
	return true;
}
