/* SPDX-License-Identifier: GPL-2.0 */
/* Decoding Power's branches. */
#ifndef RAWPMU_POWERPC_INSN_H
#define RAWPMU_POWERPC_INSN_H

#include "generic/family.h"
#include "insn/powerpc.h"

/* With a prefix. No branch has one. */
#define RAWPMU_INSN_MAX_SIZE	8

static inline void rawpmu_insn_decode(u32 word, u64 address, struct rawpmu_insn *insn)
{
	insn->next = address + powerpc_insn_size(word);
	insn->kind = powerpc_branch_kind(word);
	insn->target = powerpc_branch_target(word, address);
}

#endif
