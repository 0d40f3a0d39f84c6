/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The code that stands for each kind of instruction, with its points. */
#ifndef CACHE_EMIT_H
#define CACHE_EMIT_H

#include "encode.h"
#include "instruction.h"

/* No instruction needs more, with its check and its entry. */
#define MAX_CODE_EACH		640
#define MAX_POINTS_EACH		8
#define MAX_CHECKED		64

/* A conditional branch whose taken side has yet to be emitted. */
struct exit {
	uint64_t from, to;
	uint32_t jump;		/* the offset after it */
};

void emit_plain(struct cache *cache, const struct instruction *instruction);
void emit_conditional(struct cache *cache, const struct instruction *instruction);
/* For a branch that is seldom taken. Returns what emit_taken() needs, later in the run. */
struct exit emit_exit(struct cache *cache, const struct instruction *instruction);
void emit_taken(struct cache *cache, const struct exit *exit);
void emit_direct(struct cache *cache, const struct instruction *instruction);
void emit_indirect(struct cache *cache, const struct instruction *instruction);
void emit_syscall(struct cache *cache, const struct instruction *instruction);
/* POINT_SP or POINT_LOADED_SP, for a thread at @ip. */
void emit_sp(struct cache *cache, enum point_kind kind, uint64_t ip);

void emit_link(struct cache *cache, uint64_t ip);
/* Falls through if an indirect branch's target is @ip. Returns the value for @ip's table slot. */
uint32_t emit_entry(struct cache *cache, uint64_t ip);
/* Traps unless the program still has these @size bytes at @ip. */
void emit_check(struct cache *cache, uint64_t ip, const uint8_t *bytes, unsigned int size);

#endif /* CACHE_EMIT_H */
