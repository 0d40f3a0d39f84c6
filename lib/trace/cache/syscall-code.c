// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A syscall with no stop. The thread writes it into its frame, makes it, and moves to the
 * next frame. If the syscall's rule forbids that, it traps first.
 *
 * It starts with rcx saved and call.ip set. The thread returns through the table, so it may
 * sleep here while the rest of the cache is flushed.
 */
#include <errno.h>

#include "array-size.h"
#include "encode.h"
#include "syscall-code.h"

#define ARGUMENT(index)	(FRAME(call.args) + (index) * sizeof(uint64_t))
#define PROC_PREFIX	0x6f72702f	/* "/pro" */

static const int argument_registers[] = { RDI, RSI, RDX, R10, R8, R9 };

static void start_rule(struct cache *cache, enum cache_rule rule)
{
	cache->syscall.by_rule[rule] = cache->used - cache->syscall.rules;
}

/* mov %from, %to, where @to is below r8 */
static void emit_move(struct cache *cache, int to, int from)
{
	EMIT(cache, REX_W | from >> 3, LOAD, MODRM(3, to, from));
}

/* A fault while SIGSEGV is blocked would cost the program its handler. */
static void emit_fault_guard(struct cache *cache)
{
	emit_field(cache, 0, LOAD, RCX, FRAME(may_fault));
	emit_trap_if_zero(cache);
}

/* Copies the path at rdx into the frame, and falls through if the call may go ahead. */
static void emit_path_copy(struct cache *cache)
{
	uint32_t next_byte, ended;

	emit_fault_guard(cache);
	emit_move(cache, RCX, RDX);
	emit_trap_if_zero(cache);
	EMIT(cache, LOAD_NUMBER | RAX, 0, 0, 0, 0);

	next_byte = cache->used;
	EMIT(cache, 0x0f, 0xb6, MODRM(0, RCX, RSP), 0x02);	/* movzbl (%rdx,%rax), %ecx */
	EMIT(cache, GS_PREFIX, STORE_BYTE, MODRM(2, RCX, RAX));
	emit_32(cache, FRAME(call.path));
	ended = emit_forward(cache, IF_RCX_ZERO);
	EMIT(cache, LEA, MODRM(1, RAX, RAX), 1);
	emit_sum(cache, RAX, -CACHE_PATH_SIZE);
	EMIT(cache, IF_RCX_ZERO, LINK_SIZE);
	emit_jump(cache, next_byte);
	EMIT(cache, INT3);
	emit_label(cache, ended);

	emit_field(cache, 0, LOAD, RCX, FRAME(call.path));
	emit_sum(cache, RCX, -PROC_PREFIX);
	emit_trap_if_zero(cache);
}

/* Leaves the lowest two bits of rdx in cl, and the next eight in ch: O_ACCMODE, or PROT_EXEC and up. */
static void emit_split_flags(struct cache *cache)
{
	EMIT(cache, LEA, MODRM(0, RCX, RSP), 0xd5, 0, 0, 0, 0);	/* lea (,%rdx,8), %ecx */
	EMIT(cache, LEA, MODRM(0, RCX, RSP), 0xcd, 0, 0, 0, 0);	/* lea (,%rcx,8), %ecx */
}

/* Each rule traps, or falls through at the end. All start within 256 bytes. */
static void emit_rules(struct cache *cache)
{
	uint32_t to_test[ARRAY_SIZE(argument_registers)], tested, to_copy;

	cache->syscall.rules = cache->used;
	start_rule(cache, CACHE_NEVER);
	EMIT(cache, INT3);

	start_rule(cache, CACHE_IF_NEW_DATA);
	emit_split_flags(cache);
	EMIT(cache, 0x0f, 0xb6, MODRM(3, RCX, 5));	/* movzbl %ch, %ecx */
	emit_trap_unless_zero(cache);
	for (size_t i = 0; i < ARRAY_SIZE(to_test); i++) {
		start_rule(cache, CACHE_IF_NULL + i);
		emit_move(cache, RCX, argument_registers[i]);
		to_test[i] = emit_forward(cache, SHORT_JUMP);
	}
	start_rule(cache, CACHE_IF_NO_ADDRESS);
	emit_fault_guard(cache);
	EMIT(cache, REX_W, LOAD, MODRM(0, RCX, RSI));
	for (size_t i = 0; i < ARRAY_SIZE(to_test); i++)
		emit_label(cache, to_test[i]);
	emit_trap_unless_zero(cache);
	start_rule(cache, CACHE_ALWAYS);
	tested = emit_forward(cache, SHORT_JUMP);

	start_rule(cache, CACHE_WITH_PATH);
	emit_move(cache, RDX, RDI);
	to_copy = emit_forward(cache, SHORT_JUMP);
	start_rule(cache, CACHE_IF_READ_ONLY);
	emit_split_flags(cache);
	EMIT(cache, 0x0f, 0xb6, MODRM(3, RCX, RCX));	/* movzbl %cl, %ecx */
	emit_trap_unless_zero(cache);
	start_rule(cache, CACHE_WITH_PATH + 1);
	emit_move(cache, RDX, RSI);
	emit_label(cache, to_copy);
	emit_path_copy(cache);
	emit_label(cache, tested);
}

/* It overwrites rax, rcx and rdx. */
static void emit_time(struct cache *cache, uint32_t field)
{
	EMIT(cache, 0x0f, 0x01, 0xf9);	/* rdtscp */
	emit_field(cache, 0, STORE, RAX, field + offsetof(struct cache_time, low));
	emit_field(cache, 0, STORE, RDX, field + offsetof(struct cache_time, high));
	emit_field(cache, 0, STORE, RCX, field + offsetof(struct cache_time, processor));
}

static void emit_state(struct cache *cache, enum cache_call_state state)
{
	emit_field(cache, 0, STORE_NUMBER, 0, FRAME(call.state));
	emit_32(cache, state);
}

/* Copies a field to the frame at rcx, through rdx. */
static void emit_hand_over(struct cache *cache, uint8_t rex, uint32_t from, uint8_t to)
{
	emit_field(cache, rex, LOAD, RDX, from);
	EMIT(cache, rex, STORE, MODRM(1, RDX, RCX), to);
}

/* The next frame is set up as for an indirect branch to call.ip. The kernel leaves that in rcx too. */
static void emit_return(struct cache *cache)
{
	struct syscall_code *code = &cache->syscall;

	emit_field(cache, REX_W, STORE, RAX, FRAME(call.ret));
	code->has_result = cache->used;
	/* A handler would have stopped the thread. So only ptrace has interrupted this call. */
	emit_sum(cache, RAX, EINTR);
	emit_trap_if_zero(cache);
	emit_time(cache, FRAME(call.left));
	EMIT(cache, 0xf3, 0x0f, 0xae, MODRM(3, 1, RCX));	/* rdgsbase %ecx */
	emit_sum(cache, RCX, CACHE_FRAME_SIZE);
	emit_hand_over(cache, REX, FRAME(may_fault), FRAME(may_fault));
	emit_hand_over(cache, REX_W, ARGUMENT(2), SAVED(RDX));
	emit_hand_over(cache, REX_W, FRAME(call.ip), SAVED(RCX));
	emit_field(cache, REX_W, LOAD, RAX, FRAME(call.ret));
	emit_state(cache, CACHE_LEFT);
	code->has_left = cache->used;
	EMIT(cache, 0xf3, 0x0f, 0xae, MODRM(3, 3, RCX));	/* wrgsbase %ecx */
	code->has_moved = cache->used;
	emit_lookup(cache);
}

void emit_syscall_code(struct cache *cache)
{
	struct syscall_code *code = &cache->syscall;
	uint32_t sum;

	code->start = cache->used;
	emit_field(cache, REX_W, STORE, RAX, FRAME(call.nr));
	for (size_t i = 0; i < ARRAY_SIZE(argument_registers); i++)
		emit_field(cache, REX_W, STORE, argument_registers[i], ARGUMENT(i));
	code->has_saved = cache->used;
	emit_field(cache, 0, LOAD, RCX, FRAME(is_last));
	emit_trap_unless_zero(cache);

	EMIT(cache, 0x0f, 0xb7, MODRM(3, RCX, RAX));	/* movzwl %ax, %ecx */
	EMIT(cache, 0x0f, 0xb6, MODRM(2, RCX, RCX));	/* movzbl rules(%rcx), %ecx */
	emit_32(cache, cache->base + CACHE_RULES);
	emit_sum(cache, RCX, 0);
	sum = cache->used - sizeof(uint32_t);
	EMIT(cache, 0xff, MODRM(3, 4, RCX));		/* jmp *%rcx */
	memcpy(cache->memory + sum, &(uint32_t){ cache->base + cache->used }, sizeof(uint32_t));
	emit_rules(cache);

	emit_time(cache, FRAME(call.entered));
	emit_field(cache, REX_W, LOAD, RAX, FRAME(call.nr));
	emit_field(cache, REX_W, LOAD, RDX, ARGUMENT(2));
	emit_state(cache, CACHE_ENTERED);
	code->at_syscall = cache->used;
	EMIT(cache, 0x0f, 0x05);
	emit_return(cache);
}
