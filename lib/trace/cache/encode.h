/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Appending single instructions to the cache. None of them changes a flag. */
#ifndef CACHE_ENCODE_H
#define CACHE_ENCODE_H

#include <string.h>

#include "internal.h"

#define FS_PREFIX	0x64
#define GS_PREFIX	0x65
#define SIZE_PREFIX	0x66
#define ADDRESS_PREFIX	0x67
#define REX		0x40
#define REX_W		0x48
#define STORE_BYTE	0x88
#define STORE		0x89
#define LOAD		0x8b
#define LEA		0x8d
#define LOAD_NUMBER	0xb8
#define STORE_NUMBER	0xc7
#define INT3		0xcc
#define IF_RCX_ZERO	0xe3
#define JUMP		0xe9
#define SHORT_JUMP	0xeb

#define LINK_SIZE	5
#define SAVE_SIZE	9
#define SYSCALL_SIZE	2

#define MODRM(mod, reg, rm)	((mod) << 6 | ((reg) & 7) << 3 | ((rm) & 7))
#define FRAME(field)		offsetof(struct cache_frame, field)
#define SAVED(reg)		(FRAME(saved) + (reg) * sizeof(uint64_t))

#define EMIT(cache, ...) \
	emit_bytes(cache, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

static inline void emit_bytes(struct cache *cache, const void *bytes, size_t size)
{
	memcpy(cache->memory + cache->used, bytes, size);
	cache->used += size;
}

static inline void emit_32(struct cache *cache, uint32_t value)
{
	emit_bytes(cache, &value, sizeof(value));
}

static inline bool fits_32(uint64_t value)
{
	return (int64_t)value == (int32_t)value;
}

/* OPCODE between @reg and the frame's field at @offset. @rex is REX_W, or 0 for 32 bits. */
static inline void emit_field(struct cache *cache, uint8_t rex, uint8_t opcode, int reg, uint32_t offset)
{
	EMIT(cache, GS_PREFIX);
	if (rex)
		EMIT(cache, rex | (reg >> 3) << 2);
	EMIT(cache, opcode, MODRM(0, reg, RSP), 0x25);
	emit_32(cache, offset);
}

static inline void emit_save(struct cache *cache, int reg)
{
	emit_field(cache, REX_W, STORE, reg, SAVED(reg));
}

static inline void emit_restore(struct cache *cache, int reg)
{
	emit_field(cache, REX_W, LOAD, reg, SAVED(reg));
}

/* movabs $value, %reg */
static inline void emit_number(struct cache *cache, int reg, uint64_t value)
{
	EMIT(cache, REX_W | reg >> 3, LOAD_NUMBER | (reg & 7));
	emit_bytes(cache, &value, sizeof(value));
}

/* lea addend(%from), %ecx */
static inline void emit_sum(struct cache *cache, int from, uint32_t addend)
{
	EMIT(cache, LEA, MODRM(2, RCX, from));
	emit_32(cache, addend);
}

static inline void emit_jump(struct cache *cache, uint32_t to)
{
	EMIT(cache, JUMP);
	emit_32(cache, to - (cache->used + sizeof(uint32_t)));
}

/* A short jump forward. Give what it returns to emit_label(), within 127 bytes. */
static inline uint32_t emit_forward(struct cache *cache, uint8_t opcode)
{
	EMIT(cache, opcode, 0);
	return cache->used;
}

static inline void emit_label(struct cache *cache, uint32_t jump)
{
	cache->memory[jump - 1] = cache->used - jump;
}

static inline void emit_trap_unless_zero(struct cache *cache)
{
	EMIT(cache, IF_RCX_ZERO, 1, INT3);
}

static inline void emit_trap_if_zero(struct cache *cache)
{
	EMIT(cache, IF_RCX_ZERO, 2, SHORT_JUMP, 1, INT3);
}

/* Goes to the first entry for the target in rdx. */
static inline void emit_lookup(struct cache *cache)
{
	EMIT(cache, 0x0f, 0xb7, MODRM(3, RCX, RDX));	/* movzwl %dx, %ecx */
	EMIT(cache, LOAD, MODRM(0, RCX, RSP), 0x8d);	/* mov table(,%rcx,4), %ecx */
	emit_32(cache, cache->base + CACHE_TABLE);
	emit_sum(cache, RCX, cache->base + CACHE_CODE);
	EMIT(cache, 0xff, MODRM(3, 4, RCX));		/* jmp *%rcx */
}

#endif /* CACHE_ENCODE_H */
