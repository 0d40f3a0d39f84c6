// SPDX-License-Identifier: GPL-2.0
/* The module's instruction decoder and its short cut agree with Zydis, on every opcode. */
#include "harness.h"
#include "rawpmu-symbols.h"

typedef int8_t s8;
typedef int32_t s32;
typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

#define likely(condition)	(condition)
#define unlikely(condition)	(condition)

#include "../../../kmod/x86/insn.c"		/* NOLINT(bugprone-suspicious-include) */
#include "../../../kmod/x86/insn_common.c"	/* NOLINT(bugprone-suspicious-include) */

#define ADDRESS		0x401000
#define DECLINED	(-1)

static const char *const prefixes[] = { "", "\x66", "\x67", "\xf2", "\xf3", "\x48", "\x66\x48" };
static const char *const maps[] = {
	"", "\x0f", "\x0f\x38", "\x0f\x3a",
	"\xc5\xf9", "\xc4\xe1\x79", "\xc4\xe2\x79", "\xc4\xe3\x79",
	"\x62\xf1\x7d\x08", "\x62\xf2\x7d\x08", "\x62\xf3\x7d\x08",
};

/* Every form of memory operand and every group member. The SIB that follows has no base. */
static const u8 modrms[] = { 0x00, 0x0c, 0x15, 0x1e, 0x64, 0x6d, 0xb4, 0xbe, 0xc0, 0xd1, 0xe2, 0xf8 };

static size_t compared, declined;

/* Zydis decodes these as Intel does, or knows them from CPUs that have no such recorder. */
static bool differs_on_amd(const u8 *code, const u8 *opcode, u32 kind, bool is_64bit)
{
	bool narrowed = memchr(code, 0x66, opcode - code + 1);

	return (kind & RAWPMU_BRANCH_DIRECT && narrowed && is_64bit) ||
	       (opcode[0] == 0x8f && opcode[1] >> 3 & 7) ||
	       (opcode[0] == 0x0f && opcode[1] == 0x78 && opcode != code);
}

/* How far the short cut moves: 0 at a branch. */
static int common_size(const void *code, u64 to, bool is_64bit)
{
	u64 word, at = ADDRESS;
	enum rawpmu_skip found;

	memcpy(&word, code, sizeof(word));
	found = rawpmu_skip_insn(word, &at, to, is_64bit);
	assert_int_equal(found == RAWPMU_SKIPPED, at != ADDRESS);
	return found == RAWPMU_UNCOMMON ? DECLINED : (int)(at - ADDRESS);
}

/* It may decline anything, but must not answer otherwise than @insn. */
static void check_short_cut(const u8 *code, bool decoded, const struct rawpmu_insn *insn,
			    bool is_64bit)
{
	int size = common_size(code, insn->target, is_64bit);

	if (size == DECLINED)
		return;
	require(decoded && size == (insn->kind ? 0 : (int)(insn->next - ADDRESS)),
		"%02x %02x %02x %02x %02x, %d bits: the short cut says %d", code[0], code[1], code[2],
		code[3], code[4], is_64bit ? 64 : 32, size);
	if (insn->kind)
		assert_in_range(insn->next - ADDRESS, 1, sizeof(u64));
	if (insn->kind & RAWPMU_BRANCH_DIRECT)
		assert_int_equal(common_size(code, insn->target + 1, is_64bit), DECLINED);
}

static void compare(const char *prefix, const char *map, u8 opcode, u8 modrm, bool is_64bit)
{
	struct rawpmu_instruction expected;
	struct rawpmu_insn insn;
	u8 code[32];
	u8 *at;

	memset(code, 0x95, sizeof(code));
	at = (u8 *)stpcpy(stpcpy((char *)code, prefix), map);
	at[0] = opcode;
	at[1] = modrm;
	/* A prefix or an escape here makes an instruction that is tried by itself. */
	if ((!*map && (form_of(opcode) == 'p' || (is_64bit && IS_REX(opcode)))) ||
	    !rawpmu_decode(code, sizeof(code), is_64bit, &expected) ||
	    differs_on_amd(code, code + strlen(prefix), expected.kind, is_64bit))
		return;
	if (!rawpmu_insn_decode(code, expected.length, ADDRESS, is_64bit, &insn) &&
	    !rawpmu_insn_decode(code, sizeof(code), ADDRESS, is_64bit, &insn)) {
		require(!expected.kind, "the branch %#x was declined", opcode);
		declined++;
		return;
	}
	require(insn.next == ADDRESS + expected.length && insn.kind == expected.kind,
		"%02x %02x %02x %02x %02x, %d bits: %lu bytes of kind %#x, not %u of %#x", code[0],
		code[1], code[2], code[3], code[4], is_64bit ? 64 : 32, insn.next - ADDRESS,
		insn.kind, expected.length, expected.kind);
	if (insn.kind & RAWPMU_BRANCH_DIRECT)
		assert_int_equal(insn.target, (insn.next + expected.displacement) &
					      (is_64bit ? UINT64_MAX : UINT32_MAX));
	check_short_cut(code, true, &insn, is_64bit);
	require(!rawpmu_insn_decode(code, expected.length - 1, ADDRESS, is_64bit, &insn),
		"%#x was decoded without its last byte", opcode);
	compared++;
}

static void every_opcode(bool is_64bit)
{
	for (size_t prefix = 0; prefix < ARRAY_SIZE(prefixes); prefix++) {
		for (size_t map = 0; map < ARRAY_SIZE(maps); map++) {
			for (size_t i = 0; i < 256 * ARRAY_SIZE(modrms); i++)
				compare(prefixes[prefix], maps[map], i % 256, modrms[i / 256], is_64bit);
		}
	}
	require(compared > 20000 && declined < compared / 20, "%zu compared, %zu declined",
		compared, declined);
}

static void in_64_bit_code(void)
{
	every_opcode(true);
}

static void in_32_bit_code(void)
{
	every_opcode(false);
}

/* Overwritten code need not be valid, so this takes what Zydis refuses too. */
static void short_cut_on_any_bytes(void)
{
	static const char *const starts[] = {
		"", "\x0f", "\x41", "\x48", "\x66", "\x64", "\xf3", "\x41\x0f", "\x66\x0f",
		"\x66\x41", "\x66\x48", "\x3e\x41", "\xf0\x48\x0f",
	};
	u8 code[32];

	for (size_t start = 0; start < ARRAY_SIZE(starts); start++) {
		for (unsigned int i = 0; i < 1 << 18; i++) {
			struct rawpmu_insn insn = {};
			bool is_64bit = i >> 17;
			u8 *at;

			/* As a SIB byte, only the first has no base. */
			memset(code, i >> 16 & 1 ? 0x95 : 0x24, sizeof(code));
			at = (u8 *)stpcpy((char *)code, starts[start]);
			at[0] = i;
			at[1] = i >> 8;
			check_short_cut(code, rawpmu_insn_decode(code, sizeof(code), ADDRESS, is_64bit,
								 &insn), &insn, is_64bit);
		}
	}
}

static void short_cut_takes_compiled_code(void)
{
	static const struct {
		char code[16];
		int size;
		int distance;
	} cases[] = {
		{ "\x85\xc0", 2, 0 },			/* test %eax, %eax */
		{ "\x48\x83\x7c\x24\x08\x01", 6, 0 },	/* cmpq $1, 8(%rsp) */
		{ "\x66\x81\xfa\x34\x12", 5, 0 },	/* cmp $0x1234, %dx */
		{ "\x41\xf6\xc4\x01", 4, 0 },		/* test $1, %r12b */
		{ "\x64\x48\x2b\x14\x25\x28", 9, 0 },	/* sub %fs:0x28, %rdx */
		{ "\xf3\x0f\x1e\xfa", 4, 0 },		/* endbr64 */
		{ "\x75\xf0", 0, -14 },			/* jne */
		{ "\x0f\x84\x10", 0, 22 },		/* je */
		{ "\xe8\x10", 0, 21 },			/* call */
		{ "\xf2\xff\x25", 0, 0 },		/* bnd jmp *0(%rip) */
		{ "\x41\xff\xd4", 0, 0 },		/* call *%r12 */
		{ "\xc3", 0, 0 },			/* ret */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(common_size(cases[i].code, ADDRESS + cases[i].distance, true),
				 cases[i].size);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(in_64_bit_code),
		isolated_test(in_32_bit_code),
		isolated_test(short_cut_on_any_bytes),
		isolated_test(short_cut_takes_compiled_code),
	};

	return run_cases(cases, argc, argv);
}
