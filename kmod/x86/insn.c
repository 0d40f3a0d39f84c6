// SPDX-License-Identifier: GPL-2.0
/* A small x86 decoder. The code has usually run, but may have been overwritten since. */
#include "insn.h"

/*
 * What follows each opcode. A capital letter puts a ModRM byte first.
 *
 *   .  nothing       m  ModRM alone        b  8 bits      w  16 bits
 *   e  24 bits       z  16 or 32 bits      v  16, 32 or 64 bits
 *   a  an address    t  ModRM, and an immediate if that makes it TEST
 *   p  it is a prefix                      x  it is far, or not known
 */
static const char one_byte_map[16][17] = {
	"mmmmbz..mmmmbz.x",	/* 00 */
	"mmmmbz..mmmmbz..",
	"mmmmbzp.mmmmbzp.",
	"mmmmbzp.mmmmbzp.",
	"................",	/* 40 */
	"................",
	"..mmppppzZbB....",
	"bbbbbbbbbbbbbbbb",
	"BZBBmmmmmmmmmmmm",	/* 80 */
	"..........x.....",
	"aaaa....bz......",
	"bbbbbbbbvvvvvvvv",
	"BBw.mmBZe.xxxxxx",	/* c0 */
	"mmmmbb..mmmmmmmm",
	"bbbbbbbbzzxb....",
	"pxpp..tt......mm",
};

static const char two_byte_map[16][17] = {
	"mmmmxx.x..xxxm.B",	/* 0f 00 */
	"mmmmmmmmmmmmmmmm",
	"bbbbxxxxmmmmmmmm",
	"....xxx.xxxxxxxx",
	"mmmmmmmmmmmmmmmm",	/* 0f 40 */
	"mmmmmmmmmmmmmmmm",
	"mmmmmmmmmmmmmmmm",
	"BBBBmmm.mmxxmmmm",
	"zzzzzzzzzzzzzzzz",	/* 0f 80 */
	"mmmmmmmmmmmmmmmm",
	"...mBmxx..xmBmmm",
	"mmmmmmmmmmBmmmmm",
	"mmBmBBBm........",	/* 0f c0 */
	"mmmmmmmmmmmmmmmm",
	"mmmmmmmmmmmmmmmm",
	"mmmmmmmmmmmmmmmm",
};

/* An opcode is numbered by its map and its last byte. */
enum { MAP_0F = 0x100, MAP_0F38 = 0x200, MAP_0F3A = 0x300 };

#define PREFIX_OPERAND_SIZE	0x66
#define PREFIX_ADDRESS_SIZE	0x67
#define PREFIX_EVEX		0x62
#define PREFIX_VEX3		0xc4
#define PREFIX_VEX2		0xc5
#define IS_REX(byte)		(((byte) & 0xf0) == 0x40)
#define REX_W			0x08

#define MODRM_MOD(byte)		((byte) >> 6)
#define MODRM_REG(byte)		((byte) >> 3 & 7)
#define MODRM_RM(byte)		((byte) & 7)

struct decoder {
	const u8 *code;
	unsigned int size, at;
	unsigned int operand_size, address_size;
	bool is_64bit;
};

/* Past the end it reads zeros, and @at shows that it did. */
static u8 peek(const struct decoder *d)
{
	return d->at < d->size ? d->code[d->at] : 0;
}

static u8 take(struct decoder *d)
{
	u8 byte = peek(d);

	d->at++;
	return byte;
}

static char form_of(unsigned int opcode)
{
	unsigned int row = opcode >> 4 & 15, column = opcode & 15;

	if (opcode < MAP_0F)
		return one_byte_map[row][column];
	if (opcode < MAP_0F38)
		return two_byte_map[row][column];
	return (opcode & ~0xff) == MAP_0F3A ? 'B' : 'm';
}

static void take_prefixes(struct decoder *d)
{
	bool wide = false;

	d->operand_size = 4;
	d->address_size = d->is_64bit ? 8 : 4;
	while (form_of(peek(d)) == 'p' || (d->is_64bit && IS_REX(peek(d)))) {
		u8 byte = take(d);

		wide = IS_REX(byte) && byte & REX_W;
		if (byte == PREFIX_OPERAND_SIZE)
			d->operand_size = 2;
		if (byte == PREFIX_ADDRESS_SIZE)
			d->address_size = d->is_64bit ? 4 : 2;
	}
	if (wide)
		d->operand_size = 8;
}

static unsigned int take_opcode(struct decoder *d)
{
	unsigned int map, byte = take(d);

	if (byte == 0x0f) {
		byte = take(d);
		if (byte == 0x38 || byte == 0x3a)
			return (byte == 0x38 ? MAP_0F38 : MAP_0F3A) | take(d);
		return MAP_0F | byte;
	}

	/* In 32-bit code these three are instructions if a memory operand follows. */
	if ((byte != PREFIX_VEX2 && byte != PREFIX_VEX3 && byte != PREFIX_EVEX) ||
	    (!d->is_64bit && MODRM_MOD(peek(d)) != 3))
		return byte;
	map = byte == PREFIX_VEX2 ? MAP_0F : (peek(d) & 7) << 8;
	d->at += byte == PREFIX_VEX2 ? 1 : byte == PREFIX_VEX3 ? 2 : 3;
	return map | take(d);
}

/* Passes the ModRM byte, and the SIB byte and displacement that it calls for. */
static void skip_modrm(struct decoder *d)
{
	u8 modrm = take(d), mod = MODRM_MOD(modrm), base = MODRM_RM(modrm);
	bool is_16bit = d->address_size == 2;

	if (mod == 3)
		return;
	if (!is_16bit && base == 4)
		base = take(d) & 7;
	if (mod == 1)
		d->at++;
	else if (mod == 2 || base == (is_16bit ? 6 : 5))
		d->at += is_16bit ? 2 : 4;
}

static unsigned int immediate_size(const struct decoder *d, char form)
{
	switch (form) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'z':
	case 'Z':
		return d->operand_size == 2 ? 2 : 4;
	case 'v':
		return d->operand_size;
	case 'a':
		return d->address_size;
	default:
		return 0;
	}
}

static u32 kind_of(unsigned int opcode, unsigned int reg)
{
	switch (opcode) {
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
	case MAP_0F + 0x80 ... MAP_0F + 0x8f:
		return RAWPMU_BRANCH_COND;
	case 0xe8:
		return RAWPMU_BRANCH_CALL;
	case 0xe9:
	case 0xeb:
		return RAWPMU_BRANCH_JUMP;
	case 0xc2:
	case 0xc3:
		return RAWPMU_BRANCH_RETURN;
	case 0xff:
		return reg == 2 ? RAWPMU_BRANCH_IND_CALL : reg == 4 ? RAWPMU_BRANCH_IND_JUMP : 0;
	default:
		return 0;
	}
}

/* The signed number in the last @bytes of the instruction. */
static u64 displacement(const struct decoder *d, unsigned int bytes)
{
	u64 value = d->code[d->at - 1] & 0x80 ? ~0ULL : 0;
	unsigned int i;

	for (i = 1; i <= bytes; i++)
		value = value << 8 | d->code[d->at - i];
	return value;
}

bool rawpmu_insn_decode(const u8 *code, unsigned int size, u64 address, bool is_64bit,
			struct rawpmu_insn *insn)
{
	struct decoder d = { .code = code, .size = size, .is_64bit = is_64bit };
	unsigned int opcode, reg, immediate;
	char form;

	take_prefixes(&d);
	opcode = take_opcode(&d);
	form = form_of(opcode);
	reg = MODRM_REG(peek(&d));
	if (form == 'x' || (opcode == 0xff && (reg == 3 || reg == 5)))
		return false;
	if (form == 't' && reg < 2)
		form = opcode & 1 ? 'Z' : 'B';
	if (form == 'm' || form == 't' || form == 'B' || form == 'Z')
		skip_modrm(&d);
	immediate = immediate_size(&d, form);
	d.at += immediate;
	if (d.at > size || d.at > RAWPMU_INSN_MAX_SIZE)
		return false;

	insn->kind = kind_of(opcode, reg);
	insn->next = address + d.at;
	insn->target = insn->kind & RAWPMU_BRANCH_DIRECT ? insn->next + displacement(&d, immediate) : 0;
	if (!is_64bit)
		insn->target = (u32)insn->target;
	return true;
}
