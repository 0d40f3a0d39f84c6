// SPDX-License-Identifier: LGPL-2.1-or-later
/* Follows the stack pointer through a straight run of instructions. */
#include <sys/param.h>

#include "stack.h"
#include "decoded.h"

/* Enough to save and restore every general register. */
#define LONGEST_RUN	256
#define SHORTEST_RUN	32
/* How far stack_is_left_after() looks, in instructions and in calls. */
#define MOST_STEPS	400
#define MOST_CALLS	3

/* Sets of registers. */
#define SP		(1U << 4)
#define FP		(1U << 5)
#define PRESERVED_64	0xf028	/* rbx, rbp, r12 to r15 */
#define PRESERVED_32	0x00e8	/* ebx, ebp, esi, edi */

struct run {
	unsigned int copies;	/* the registers that point into the old stack */
	unsigned int restored;	/* those that were read from memory */
	bool has_saved;
	bool has_pushed;
	enum stack_change change;
};

static bool decode(struct flow_file *file, uint64_t address, struct decoded *insn)
{
	const uint8_t *bytes;
	size_t size = flow_file_bytes(file, address, &bytes);

	return size && decode_fully(bytes, size, file->image->is_64bit, insn);
}

/* A function that only aligns or grows its frame keeps the old pointer there, or in the frame pointer. */
static void note_move(struct run *run, const ZydisDecodedOperand *to, const ZydisDecodedOperand *from)
{
	unsigned int source = operand_register(from), target = operand_register(to);
	bool is_old = source & (run->copies | (run->change ? 0 : SP));

	if (target == SP) {
		if (is_old || source == FP)
			run->change = STACK_KEPT;
		else
			run->change = MAX(run->change, run->has_saved ? STACK_SWITCHED : STACK_LOADED);
		return;
	}
	if (operand_is_memory(to))
		run->has_saved |= is_old && !(register_set(to->mem.base) & (SP | FP));
	else
		run->has_saved |= source == SP && target != FP;
	run->copies = is_old ? run->copies | target : run->copies & ~target;
	if (operand_is_memory(from))
		run->restored |= target;
}

static void note_instruction(struct run *run, const struct decoded *insn)
{
	const ZydisDecodedOperand *first = &insn->operands[0], *second = &insn->operands[1];
	unsigned int target = insn->instruction.operand_count_visible ? operand_register(first) : 0;

	if (decoded_written(insn) & SP)
		run->has_pushed = insn->instruction.mnemonic == ZYDIS_MNEMONIC_PUSH;
	switch (insn->instruction.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		note_move(run, first, second);
		break;
	case ZYDIS_MNEMONIC_XCHG:
		/* With a register, this is the commonest of all stack pivots. */
		if (operand_is_memory(first) && operand_register(second) == SP)
			run->change = STACK_SWITCHED;
		else if ((target | operand_register(second)) & SP)
			run->change = MAX(run->change, STACK_LOADED);
		break;
	case ZYDIS_MNEMONIC_LEA:
		run->copies &= ~target;
		if (register_set(second->mem.base) == SP && !run->change)
			run->copies |= target & ~SP;
		else if (target == SP && register_set(second->mem.base) == FP)
			run->change = STACK_KEPT;
		break;
	case ZYDIS_MNEMONIC_LEAVE:
		/* It takes the stack from the frame pointer, which may be a new one. */
		if (!(run->restored & FP))
			run->change = STACK_KEPT;
		break;
	case ZYDIS_MNEMONIC_POP:
		run->copies &= ~target;
		run->restored |= target;
		break;
	default:
		if (target && !(first->actions & ZYDIS_OPERAND_ACTION_READ))
			run->copies &= ~target;
	}
}

/* Whether the next instruction is reached only from elsewhere. */
static bool is_dead_end(const struct decoded *insn)
{
	ZydisMnemonic mnemonic = insn->instruction.mnemonic;

	return mnemonic == ZYDIS_MNEMONIC_RET || mnemonic == ZYDIS_MNEMONIC_JMP ||
	       mnemonic == ZYDIS_MNEMONIC_INT3 || mnemonic == ZYDIS_MNEMONIC_UD2 ||
	       mnemonic == ZYDIS_MNEMONIC_HLT;
}

static enum stack_change change_of(const struct flow_file *file, const struct run *run)
{
	unsigned int preserved = file->image->is_64bit ? PRESERVED_64 : PRESERVED_32;

	if (run->change == STACK_LOADED && (run->restored & preserved) == preserved)
		return STACK_RESTORED;
	return run->change;
}

/* Decoding from any byte soon falls in step with the real instructions. False if it has not by @branch. */
static bool follow(struct flow_file *file, uint64_t address, uint64_t branch, struct run *run)
{
	*run = (struct run){};
	while (address < branch) {
		struct decoded insn;
		bool is_valid = decode(file, address, &insn);

		if (!is_valid || is_dead_end(&insn) || insn.instruction.mnemonic == ZYDIS_MNEMONIC_CALL)
			*run = (struct run){};
		else
			note_instruction(run, &insn);
		address += is_valid ? insn.instruction.length : 1;
	}
	return address == branch;
}

struct stack_effect stack_effect_before(struct flow_file *file, uint64_t branch)
{
	struct stack_effect effect = {};

	/* Data or padding just before a short run can put one start out of step. */
	for (uint64_t back = LONGEST_RUN; back >= SHORTEST_RUN && !effect.change; back /= 2) {
		struct run run;

		if (follow(file, branch - MIN(back, branch), branch, &run))
			effect = (struct stack_effect){ change_of(file, &run), run.has_pushed };
	}
	return effect;
}

/* It goes on past each conditional branch, and comes back to its target if that leads nowhere. */
bool stack_is_left_after(struct flow_file *file, uint64_t address)
{
	struct path {
		uint64_t address;
		unsigned int calls;
	} paths[MOST_STEPS + 1] = { { .address = address } };
	unsigned int steps = 0, count = 1;

	for (unsigned int i = 0; i < count; i++) {
		struct run run = {};
		struct decoded insn;

		for (address = paths[i].address; steps < MOST_STEPS && decode(file, address, &insn);) {
			bool is_call = insn.instruction.mnemonic == ZYDIS_MNEMONIC_CALL;

			steps++;
			address += insn.instruction.length;
			if (insn.instruction.raw.imm[0].is_relative && paths[i].calls + is_call <= MOST_CALLS)
				paths[count++] = (struct path){
					address + insn.instruction.raw.imm[0].value.s, paths[i].calls + is_call,
				};
			if (is_dead_end(&insn)) {
				if (run.change == STACK_SWITCHED)
					return true;
				break;
			}
			if (is_call)
				run = (struct run){};
			else
				note_instruction(&run, &insn);
		}
	}
	return false;
}
