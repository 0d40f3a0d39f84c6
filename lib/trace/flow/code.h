/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the instructions around an address are, whether they came from a file or from memory. */
#ifndef TRACE_FLOW_CODE_H
#define TRACE_FLOW_CODE_H

#include "trace/symbols/image.h"

#define CODE_BEFORE	64
#define CODE_AFTER	16

/* The bytes around an address, which is at bytes[CODE_BEFORE]. */
struct code {
	uint8_t bytes[CODE_BEFORE + CODE_AFTER];
	size_t before, after;	/* how many could be read */
	bool is_64bit;
};

/* False unless at least the byte at @offset could be read. */
bool code_read(struct image *image, uint64_t offset, struct code *code);

/* The RAWPMU_BRANCH_* of the instruction, or 0. */
uint32_t code_branch_kind(const struct code *code);

/* Whether a function may return there: after a call, or where the kernel or the C library has it return. */
bool code_is_return_target(const struct code *code);

/* Whether a return from one to the other is what programs do by design. */
bool code_return_is_proper(const struct code *from, const struct code *to);

/* Whether it is marked as a target of indirect branches, or is a stub of a PLT. */
bool code_is_entry(const struct code *code);

/* Whether it follows a call and a return. With -fsplit-stack, __morestack calls a function's body there. */
bool code_follows_morestack(const struct code *code);

/* Whether those bytes are whole instructions that do nothing. */
bool code_is_padding(const uint8_t *bytes, size_t size, bool is_64bit);

/* For an indirect jump: the address of the table that it indexes, or 0. */
uint64_t code_jump_table(const struct code *code);

/* For an indirect jump: whether its target was just summed, as for a switch in position-independent code. */
bool code_jumps_by_offset(const struct code *code);

#endif /* TRACE_FLOW_CODE_H */
