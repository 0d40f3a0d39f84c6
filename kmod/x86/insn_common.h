/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A short cut through the decoder, for the instructions that compilers commonly emit.
 * Where it has an answer, rawpmu_insn_decode() has the same one.
 */
#ifndef RAWPMU_X86_INSN_COMMON_H
#define RAWPMU_X86_INSN_COMMON_H

#include <linux/kernel.h>

#include "insn.h"

/* What an opcode byte starts. Zero leaves it to the decoder. */
enum rawpmu_form {
	RAWPMU_FORM_PREFIX = 1,
	RAWPMU_FORM_REX,
	RAWPMU_FORM_GROUP3,		/* TEST has an immediate, and the rest have none */
	RAWPMU_FORM_GROUP5,		/* has the indirect branches */
	RAWPMU_FORM_ESCAPE,
	RAWPMU_FORM_RETURN,
	RAWPMU_FORM_REL32,
	RAWPMU_FORM_REL8,

	/* No branch. Add the size of the opcode byte and the immediate. */
	RAWPMU_FORM_BARE = 0x10,
	RAWPMU_FORM_MODRM = 0x20,
};

struct rawpmu_forms {
	u8 one_byte[256];
	u8 two_byte[256];
	u8 modrm_size[256];		/* with SIB and displacement; 0 if the SIB byte decides */
};

extern const struct rawpmu_forms rawpmu_forms;

enum rawpmu_skip {
	RAWPMU_SKIPPED,
	RAWPMU_AT_BRANCH,
	RAWPMU_UNCOMMON,
};

/*
 * Below, @code holds up to eight bytes of code, the first in its low bits. Nothing
 * makes a call, so it can all run while user memory is open.
 */

/* @code starts with the opcode's last byte. */
static __always_inline u64 rawpmu_modrm_size(u64 code)
{
	u64 size = rawpmu_forms.modrm_size[(u8)(code >> 8)];

	/* A SIB byte with no base register has a displacement instead. */
	return likely(size) ? size : (code >> 16 & 7) == 5 ? 6 : 2;
}

static __always_inline enum rawpmu_skip rawpmu_skip_plain(u64 code, u64 form, u64 *at)
{
	if (form >= RAWPMU_FORM_MODRM)
		*at += form - RAWPMU_FORM_MODRM + rawpmu_modrm_size(code);
	else
		*at += form - RAWPMU_FORM_BARE;
	return RAWPMU_SKIPPED;
}

/* @code starts at the opcode, after so many @prefixes. @full is the size of a full immediate. */
static __always_inline enum rawpmu_skip rawpmu_skip_opcode(u64 code, u64 *at, u64 prefixes, u64 full)
{
	u64 form = rawpmu_forms.one_byte[(u8)code];
	u8 reg = code >> 11 & 7;

	if (form >= RAWPMU_FORM_BARE) {
		if (full != 4 && form % RAWPMU_FORM_BARE == 1 + 4)
			form += full - 4;
	} else if (form == RAWPMU_FORM_GROUP5) {
		/* Only what is in @code is known to be readable. */
		if (reg == 2 || reg == 4)
			return prefixes + 1 + rawpmu_modrm_size(code) <= sizeof(code) ?
			       RAWPMU_AT_BRANCH : RAWPMU_UNCOMMON;
		if (reg == 3 || reg == 5)
			return RAWPMU_UNCOMMON;
		form = RAWPMU_FORM_MODRM + 1;
	} else if (form == RAWPMU_FORM_GROUP3) {
		form = RAWPMU_FORM_MODRM + 1 + (reg >= 2 ? 0 : code & 1 ? full : 1);
	} else if (form == RAWPMU_FORM_ESCAPE && rawpmu_forms.two_byte[(u8)(code >> 8)]) {
		code >>= 8;
		form = rawpmu_forms.two_byte[(u8)code] + 1;
	} else {
		return RAWPMU_UNCOMMON;
	}
	*at += prefixes;
	return rawpmu_skip_plain(code, form, at);
}

/* The same where a REX prefix may come first. In 32-bit code that is INC or DEC. */
static __always_inline enum rawpmu_skip rawpmu_skip_rex(u64 code, u64 *at, u64 prefixes, u64 full,
							bool is_64bit)
{
	if (rawpmu_forms.one_byte[(u8)code] != RAWPMU_FORM_REX)
		return rawpmu_skip_opcode(code, at, prefixes, full);
	if (!is_64bit)
		return rawpmu_skip_plain(code, RAWPMU_FORM_BARE + prefixes + 1, at);
	/* REX.W overrides 0x66, and gives MOV an immediate of 64 bits. */
	if (unlikely((full != 4 && code & 0x08) || (code & 0xf808) == 0xb808))
		return RAWPMU_UNCOMMON;
	return rawpmu_skip_opcode(code >> 8, at, prefixes + 1, full);
}

static __always_inline enum rawpmu_skip rawpmu_check_target(u64 target, u64 to, bool is_64bit)
{
	return likely((is_64bit ? target : (u32)target) == to) ? RAWPMU_AT_BRANCH : RAWPMU_UNCOMMON;
}

/*
 * Moves *@at past the instruction there, unless that is uncommon or is a near branch
 * that can lead to @to. A branch with another target counts as uncommon.
 */
static __always_inline enum rawpmu_skip rawpmu_skip_insn(u64 code, u64 *at, u64 to, bool is_64bit)
{
	u64 form = rawpmu_forms.one_byte[(u8)code];

	if (form >= RAWPMU_FORM_BARE)
		return rawpmu_skip_plain(code, form, at);
	if (form == RAWPMU_FORM_REL8)
		return rawpmu_check_target(*at + 2 + (s8)(code >> 8), to, is_64bit);
	if (form == RAWPMU_FORM_REX)
		return rawpmu_skip_rex(code, at, 0, 4, is_64bit);
	if (form == RAWPMU_FORM_REL32)
		return rawpmu_check_target(*at + 5 + (s32)(code >> 8), to, is_64bit);
	if (form == RAWPMU_FORM_RETURN)
		return RAWPMU_AT_BRANCH;
	if ((code & 0xf0ff) == 0x800f)
		return rawpmu_check_target(*at + 6 + (s32)(code >> 16), to, is_64bit);
	if (form == RAWPMU_FORM_PREFIX)
		return rawpmu_skip_rex(code >> 8, at, 1, (u8)code == 0x66 ? 2 : 4, is_64bit);
	return rawpmu_skip_opcode(code, at, 0, 4);
}

#endif
