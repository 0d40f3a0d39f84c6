/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Power's branch instructions, for the module and the libraries alike. It is not installed. */
#ifndef RAWPMU_INSN_POWERPC_H
#define RAWPMU_INSN_POWERPC_H

#include <linux/rawpmu.h>

/* Primary opcodes, and the forms that have them. */
#define POWERPC_OP_PREFIX	1
#define POWERPC_OP_BC		16	/* B-form */
#define POWERPC_OP_SC		17	/* and scv */
#define POWERPC_OP_B		18	/* I-form */
#define POWERPC_OP_XL		19

/* The XL-form's extended opcodes. */
#define POWERPC_XO_BCLR		16
#define POWERPC_XO_BCCTR	528
#define POWERPC_XO_BCTAR	560

#define POWERPC_LINK		0x1U
#define POWERPC_ABSOLUTE	0x2U
/* The bits of BO that turn off the tests of the condition and of the count. */
#define POWERPC_ALWAYS		(0x14U << 21)

static inline unsigned int powerpc_insn_size(__u32 word)
{
	return word >> 26 == POWERPC_OP_PREFIX ? 8 : 4;
}

/* Its RAWPMU_BRANCH_* kind, or 0. A conditional call or return has RAWPMU_BRANCH_COND too. */
static inline __u32 powerpc_branch_kind(__u32 word)
{
	__u32 cond = (word & POWERPC_ALWAYS) == POWERPC_ALWAYS ? 0 : RAWPMU_BRANCH_COND;
	__u32 extended = word >> 1 & 0x3ff, link = word & POWERPC_LINK;

	switch (word >> 26) {
	case POWERPC_OP_B:
		return link ? RAWPMU_BRANCH_CALL : RAWPMU_BRANCH_JUMP;
	case POWERPC_OP_BC:
		return link ? RAWPMU_BRANCH_CALL | cond : cond ?: RAWPMU_BRANCH_JUMP;
	case POWERPC_OP_XL:
		if (extended == POWERPC_XO_BCLR)
			return (link ? RAWPMU_BRANCH_IND_CALL : RAWPMU_BRANCH_RETURN) | cond;
		if (extended == POWERPC_XO_BCCTR || extended == POWERPC_XO_BCTAR)
			return (link ? RAWPMU_BRANCH_IND_CALL : RAWPMU_BRANCH_IND_JUMP) | cond;
		return 0;
	default:
		return 0;
	}
}

/* Where the direct branch at @address goes. 0 for any other instruction. */
static inline __u64 powerpc_branch_target(__u32 word, __u64 address)
{
	__s64 offset;

	if (word >> 26 == POWERPC_OP_B)
		offset = (__s32)((word & ~3U) << 6) / 64;
	else if (word >> 26 == POWERPC_OP_BC)
		offset = (__s16)(word & ~3U);
	else
		return 0;
	return (word & POWERPC_ABSOLUTE ? 0 : address) + offset;
}

#endif /* RAWPMU_INSN_POWERPC_H */
