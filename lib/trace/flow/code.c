// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The idioms at either end of a branch. They are known by their instructions,
 * not by name, so that static and stripped programs pass too.
 */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "array-size.h"
#include "code.h"
#include "decoded.h"

/* Without its prefixes, a call is still a call. */
#define SHORTEST_CALL	2
#define LONGEST_CALL	7

#define IS_REX(byte)	(((byte) & 0xf0) == 0x40)
#define REX_W		0x08
#define REX_R		0x04
#define OPCODE_XOR	0x31
#define OPCODE_PUSH	0x50	/* plus a register */
#define OPCODE_STORE	0x89
#define OPCODE_LOAD	0x8b
#define OPCODE_RETURN	0xc3
#define OPCODE_CALL	0xe8
#define REGISTER_SP	4

/* How far before a switch's jump its sum may be. A compiler may put a few other instructions between. */
#define FURTHEST_SUM	40

#define BYTES(text)	{ text, sizeof(text) - 1 }

struct pattern {
	char bytes[15];
	uint8_t size;
};

/* The code that a function returns to if the kernel or the C library started it without a call. */
static const struct pattern landings[] = {
	/* Signal restorers: rt_sigreturn's number into rax, and the syscall. */
	BYTES("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"),
	BYTES("\xb8\x0f\0\0\0\x0f\x05"),
	BYTES("\xb8\x01\x02\0\x40\x0f\x05"),		/* x32 */
	BYTES("\xb8\xad\0\0\0\xcd\x80"),		/* i386 */
	BYTES("\x58\xb8\x77\0\0\0\xcd\x80"),		/* i386's sigreturn, after a pop */
	/* The end of a function given to glibc's makecontext(), which looks for uc_link. */
	BYTES("\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff"),
	BYTES("\x8d\x24\x9c\x83\x3c\x24\0"),		/* i386 */
};

/* A stub only jumps on, and that jump is judged in its turn. */
static const struct pattern entries[] = {
	BYTES("\xf3\x0f\x1e\xfa"),	/* endbr64 */
	BYTES("\xf3\x0f\x1e\xfb"),	/* endbr32 */
	BYTES("\xff\x25"),		/* jmp *slot */
	BYTES("\xf2\xff\x25"),		/* bnd jmp *slot */
};

static const struct pattern i386_stub = BYTES("\xff\xa3");	/* jmp *slot(%ebx) */

bool code_read(struct image *image, uint64_t offset, struct code *code)
{
	size_t before = MIN(offset, CODE_BEFORE);
	ssize_t got = pread(image->fd, code->bytes + CODE_BEFORE - before, before + CODE_AFTER,
			    (off_t)(offset - before));

	code->before = before;
	code->after = got > (ssize_t)before && image_is_intact(image) ? got - before : 0;
	code->is_64bit = image->is_64bit;
	return code->after;
}

uint32_t code_branch_kind(const struct code *code)
{
	struct rawpmu_instruction instruction;

	if (!rawpmu_decode(code->bytes + CODE_BEFORE, code->after, code->is_64bit, &instruction))
		return 0;
	return instruction.kind;
}

static bool is_call(const uint8_t *bytes, size_t size, bool is_64bit)
{
	struct rawpmu_instruction call;

	return rawpmu_decode(bytes, size, is_64bit, &call) && call.length == size &&
	       (call.kind & (RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL));
}

static bool follows_call(const struct code *code)
{
	for (size_t size = SHORTEST_CALL; size <= LONGEST_CALL && size <= code->before; size++) {
		if (is_call(code->bytes + CODE_BEFORE - size, size, code->is_64bit))
			return true;
	}
	return false;
}

static bool starts_with(const struct code *code, const struct pattern *patterns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (patterns[i].size <= code->after &&
		    !memcmp(code->bytes + CODE_BEFORE, patterns[i].bytes, patterns[i].size))
			return true;
	}
	return false;
}

/* A goroutine returns one byte into runtime.goexit, which is a call between two nops. */
static bool is_goexit(const struct code *code)
{
	const uint8_t *at = code->bytes + CODE_BEFORE;

	return code->before && code->after >= 7 && !memcmp(at - 1, "\x90\xe8", 2) &&
	       !memcmp(at + 5, "\x90\xcc", 2);
}

/*
 * Go's signal handler makes it look as if the interrupted instruction had called
 * runtime.asyncPreempt. That ends by freeing its frame and popping the flags.
 */
static bool ends_preemption(const struct code *code)
{
	const uint8_t *at = code->bytes + CODE_BEFORE;

	if (code->before < 9)
		return false;
	if (!code->is_64bit)
		return at[-1] == 0x9d && !memcmp(at - 7, "\x81\xc4", 2) && !memcmp(at - 3, "\0", 2);
	return !memcmp(at - 2, "\x9d\x5d", 2) &&
	       (!memcmp(at - 9, "\x48\x81\xc4", 3) || !memcmp(at - 6, "\x48\x83", 2));
}

enum effect {
	OTHER,
	PUSHES_REGISTER,
	REPLACES_TOP,		/* of the stack, with a register */
	SETS_REGISTER,		/* other than the stack pointer */
};

/* Classifies the instruction at *at and moves past it. It must end by CODE_BEFORE. */
static enum effect take_instruction(const struct code *code, size_t *at)
{
	const uint8_t *byte = code->bytes + *at;
	struct rawpmu_instruction instruction;
	uint8_t rex = 0;

	if (!rawpmu_decode(byte, CODE_BEFORE - *at, code->is_64bit, &instruction))
		return OTHER;
	*at += instruction.length;
	if (code->is_64bit && IS_REX(*byte))
		rex = *byte++;

	if ((byte[0] & ~7) == OPCODE_PUSH)
		return PUSHES_REGISTER;
	/* The operand (%rsp), at the stack's full width. */
	if (byte[0] == OPCODE_STORE && (byte[1] & 0xc7) == 0x04 && byte[2] == 0x24 &&
	    (!code->is_64bit || (rex & ~REX_R) == (0x40 | REX_W)))
		return REPLACES_TOP;
	if (byte[0] == OPCODE_LOAD && ((rex & REX_R) || (byte[1] >> 3 & 7) != REGISTER_SP))
		return SETS_REGISTER;
	/* xor %eax, %eax */
	return byte[0] == OPCODE_XOR && byte[1] == 0xc0 ? SETS_REGISTER : OTHER;
}

/*
 * A return whose target has just come from a register is an indirect jump in
 * all but name: a retpoline, setcontext() or i386's lazy binding. Any byte can
 * look like a push, so that counts only if registers are then restored.
 */
static bool is_jump_from(const struct code *code, size_t at)
{
	enum effect first = take_instruction(code, &at);
	unsigned int restored = 0;

	if (first != PUSHES_REGISTER && first != REPLACES_TOP)
		return false;
	for (; at < CODE_BEFORE; restored++) {
		if (take_instruction(code, &at) != SETS_REGISTER)
			return false;
	}
	return first == REPLACES_TOP || restored >= 2;
}

static bool is_jump(const struct code *code)
{
	for (size_t back = 1; back <= code->before; back++) {
		if (is_jump_from(code, CODE_BEFORE - back))
			return true;
	}
	return false;
}

bool code_is_return_target(const struct code *code)
{
	return follows_call(code) || starts_with(code, landings, ARRAY_SIZE(landings)) || is_goexit(code);
}

bool code_return_is_proper(const struct code *from, const struct code *to)
{
	return code_is_return_target(to) || ends_preemption(from) || is_jump(from);
}

bool code_is_entry(const struct code *code)
{
	return starts_with(code, entries, ARRAY_SIZE(entries)) ||
	       (!code->is_64bit && starts_with(code, &i386_stub, 1));
}

bool code_follows_morestack(const struct code *code)
{
	const uint8_t *at = code->bytes + CODE_BEFORE;

	return code->before >= 6 && at[-6] == OPCODE_CALL && at[-1] == OPCODE_RETURN;
}

bool code_is_padding(const uint8_t *bytes, size_t size, bool is_64bit)
{
	struct decoded insn;

	for (size_t at = 0; at < size; at += insn.instruction.length) {
		if (!decode_fully(bytes + at, size - at, is_64bit, &insn) || !decoded_does_nothing(&insn))
			return false;
	}
	return true;
}

uint64_t code_jump_table(const struct code *code)
{
	struct decoded jump;
	const ZydisDecodedOperand *target = jump.operands;

	if (!decode_fully(code->bytes + CODE_BEFORE, code->after, code->is_64bit, &jump) ||
	    !operand_is_memory(target) || target->mem.base || !target->mem.index)
		return 0;
	return (uint32_t)target->mem.disp.value;
}

/* Whether the instructions from @at on add to that register, and then leave it alone. */
static bool is_summed_at(const struct code *code, size_t at, unsigned int target)
{
	struct decoded insn;

	if (!decode_fully(code->bytes + at, CODE_BEFORE - at, code->is_64bit, &insn) ||
	    !decoded_sums(&insn) || operand_register(insn.operands) != target)
		return false;
	for (at += insn.instruction.length; at < CODE_BEFORE; at += insn.instruction.length) {
		if (!decode_fully(code->bytes + at, CODE_BEFORE - at, code->is_64bit, &insn) ||
		    decoded_written(&insn) & target || insn.instruction.meta.branch_type)
			return false;
	}
	return true;
}

bool code_jumps_by_offset(const struct code *code)
{
	struct decoded jump;

	if (!decode_fully(code->bytes + CODE_BEFORE, code->after, code->is_64bit, &jump) ||
	    !operand_register(jump.operands))
		return false;
	for (size_t back = 2; back <= MIN(code->before, FURTHEST_SUM); back++) {
		if (is_summed_at(code, CODE_BEFORE - back, operand_register(jump.operands)))
			return true;
	}
	return false;
}
