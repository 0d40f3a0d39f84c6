// SPDX-License-Identifier: GPL-2.0
/* The tables of the short cut through the decoder. They hold for 32-bit and 64-bit code. */
#include "insn_common.h"

/* An opcode with that many bytes of immediate, without and with a ModRM byte. */
#define BARE(immediate)		(RAWPMU_FORM_BARE + 1 + (immediate))
#define MODRM(immediate)	(RAWPMU_FORM_MODRM + 1 + (immediate))

/* The six encodings that ADD, CMP and their like each have. */
#define ARITHMETIC(first) \
	[first] = MODRM(0), MODRM(0), MODRM(0), MODRM(0), BARE(1), BARE(4)

/* The ModRM bytes with one mod field. The list, by r/m field, holds for each reg field. */
#define MOD(mod, ...) \
	[(mod) << 6] = __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, \
		       __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__

const struct rawpmu_forms rawpmu_forms = {
	.one_byte = {
		ARITHMETIC(0x00),
		ARITHMETIC(0x08),
		[0x0f]		= RAWPMU_FORM_ESCAPE,
		ARITHMETIC(0x10),
		ARITHMETIC(0x18),
		ARITHMETIC(0x20),
		ARITHMETIC(0x28),
		[0x2e]		= RAWPMU_FORM_PREFIX,
		ARITHMETIC(0x30),
		ARITHMETIC(0x38),
		[0x3e]		= RAWPMU_FORM_PREFIX,
		[0x40 ... 0x4f]	= RAWPMU_FORM_REX,
		[0x50 ... 0x5f]	= BARE(0),		/* PUSH, POP */
		[0x63]		= MODRM(0),		/* MOVSXD */
		[0x64 ... 0x66]	= RAWPMU_FORM_PREFIX,
		[0x68]		= BARE(4), MODRM(4), BARE(1), MODRM(1),	/* PUSH, IMUL */
		[0x70 ... 0x7f]	= RAWPMU_FORM_REL8,
		[0x80]		= MODRM(1), MODRM(4),	/* arithmetic */
		[0x83]		= MODRM(1),
		[0x84 ... 0x8d]	= MODRM(0),		/* TEST, XCHG, MOV, LEA */
		[0x90 ... 0x99]	= BARE(0),		/* NOP, XCHG, sign extension */
		[0xa8]		= BARE(1), BARE(4),	/* TEST */
		[0xb0 ... 0xb7]	= BARE(1),		/* MOV */
		[0xb8 ... 0xbf]	= BARE(4),
		[0xc0 ... 0xc1]	= MODRM(1),		/* shifts */
		[0xc2 ... 0xc3]	= RAWPMU_FORM_RETURN,
		[0xc6]		= MODRM(1), MODRM(4),	/* MOV */
		[0xc9]		= BARE(0),		/* LEAVE */
		[0xd0 ... 0xd3]	= MODRM(0),		/* shifts */
		[0xe8 ... 0xe9]	= RAWPMU_FORM_REL32,
		[0xeb]		= RAWPMU_FORM_REL8,
		[0xf0]		= RAWPMU_FORM_PREFIX,
		[0xf2 ... 0xf3]	= RAWPMU_FORM_PREFIX,
		[0xf6 ... 0xf7]	= RAWPMU_FORM_GROUP3,
		[0xfe]		= MODRM(0),		/* INC, DEC */
		[0xff]		= RAWPMU_FORM_GROUP5,
	},
	.two_byte = {
		[0x10 ... 0x1f]	= MODRM(0),		/* SSE, NOP, ENDBR */
		[0x28 ... 0x2f]	= MODRM(0),		/* SSE */
		[0x40 ... 0x6f]	= MODRM(0),		/* CMOV, SSE */
		[0x70 ... 0x73]	= MODRM(1),
		[0x74 ... 0x76]	= MODRM(0),
		[0x7e ... 0x7f]	= MODRM(0),
		[0x90 ... 0x9f]	= MODRM(0),		/* SET */
		[0xa3]		= MODRM(0),		/* BT */
		[0xaf ... 0xb1]	= MODRM(0),		/* IMUL, CMPXCHG */
		[0xb6 ... 0xb8]	= MODRM(0),		/* MOVZX, POPCNT */
		[0xba]		= MODRM(1),		/* BT */
		[0xbb ... 0xc1]	= MODRM(0),		/* bit scans, MOVSX, XADD */
		[0xd0 ... 0xfe]	= MODRM(0),		/* SSE */
	},
	.modrm_size = {
		MOD(0,	1, 1, 1, 1, 0, 5, 1, 1),
		MOD(1,	2, 2, 2, 2, 3, 2, 2, 2),
		MOD(2,	5, 5, 5, 5, 6, 5, 5, 5),
		MOD(3,	1, 1, 1, 1, 1, 1, 1, 1),
	},
};
