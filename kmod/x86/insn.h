/* SPDX-License-Identifier: GPL-2.0 */
/* The length and kind of an instruction. The kernel does not export its own decoder. */
#ifndef RAWPMU_X86_INSN_H
#define RAWPMU_X86_INSN_H

#include <linux/rawpmu.h>

#define RAWPMU_INSN_MAX_SIZE	15

struct rawpmu_insn {
	u32 kind;	/* RAWPMU_BRANCH_* of a near branch, or 0 */
	u64 next;	/* the address after it */
	u64 target;	/* of a direct branch */
};

/* @code came from @address. False if it is cut short, is unknown, or is a far branch. */
bool rawpmu_insn_decode(const u8 *code, unsigned int size, u64 address, bool is_64bit,
			struct rawpmu_insn *insn);

#endif
