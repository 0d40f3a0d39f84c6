/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decoding a thread's instructions. */
#ifndef STEP_DECODE_H
#define STEP_DECODE_H

#include "thread/thread.h"

/* A cache of the bytes that were last read. */
struct step_code {
	pid_t tid;
	bool is_64bit;
	uint64_t start;
	size_t size;
	uint8_t bytes[128];
};

/* @regs may be NULL unless the instruction is the next to run. */
bool step_decode(struct step_code *code, uint64_t ip, const struct user_regs_struct *regs,
		 struct step_instruction *instruction);

#endif /* STEP_DECODE_H */
