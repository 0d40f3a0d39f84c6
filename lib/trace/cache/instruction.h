/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What copying needs to know of an instruction. */
#ifndef CACHE_INSTRUCTION_H
#define CACHE_INSTRUCTION_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

enum instruction_kind {
	INSTRUCTION_REFUSED,	/* it cannot be copied */
	INSTRUCTION_PLAIN,
	INSTRUCTION_CLOCK,
	INSTRUCTION_FAULT,	/* what follows it is seldom code */
	INSTRUCTION_CONDITIONAL,
	INSTRUCTION_DIRECT,
	INSTRUCTION_INDIRECT,
	INSTRUCTION_SYSCALL,
};

struct instruction {
	enum instruction_kind kind;
	uint64_t ip, end;
	uint32_t branch;	/* RAWPMU_BRANCH_*, or 0 */
	bool is_relative;	/* it has a memory operand that is relative to rip */
	uint64_t address;	/* of that operand, or of a direct branch's target */
	const uint8_t *bytes;
	ZydisDecodedInstruction decoded;
	ZydisDecoderContext context;
};

/* Decodes 64-bit code. */
void instruction_decode(const ZydisDecoder *decoder, uint64_t ip, const uint8_t *bytes, size_t size,
			struct instruction *instruction);

bool instruction_has_prefix(const ZydisDecodedInstruction *decoded, uint8_t prefix);
/* A register that an instruction with a memory operand does not use. */
int instruction_spare_register(const ZydisDecodedInstruction *decoded);
bool instruction_writes_memory(const ZydisDecoder *decoder, const struct instruction *instruction);
/* Could it go to another stack or frame, rather than make or free room in this one? */
bool instruction_loads_sp(const ZydisDecoder *decoder, const ZydisDecoderContext *context,
			  const ZydisDecodedInstruction *decoded);

#endif /* CACHE_INSTRUCTION_H */
