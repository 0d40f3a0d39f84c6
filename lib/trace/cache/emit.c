// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The code that stands for each kind of instruction. It never changes a flag, and writes
 * to the stack only where the original does. locate.c must agree with each sequence.
 */
#include <sys/param.h>

#include "emit.h"

#define PUSH_NUMBER	0x68
#define IF_CONDITION	0x70

static struct point *add_point(struct cache *cache, enum point_kind kind, uint64_t ip)
{
	struct point *point = &cache->points[cache->nr_points++];

	*point = (struct point){ .ip = ip, .at = cache->used, .kind = kind };
	return point;
}

static void mark_done(const struct cache *cache, struct point *point)
{
	point->done = cache->used - point->at;
}

/* The next instruction is the program's at @ip. Most need no point of their own. */
static void continue_copy(struct cache *cache, uint64_t ip)
{
	const struct point *last = &cache->points[cache->nr_points - 1];

	if (cache->nr_points == 1 || last->kind != POINT_COPY || last->ip + (cache->used - last->at) != ip)
		add_point(cache, POINT_COPY, ip);
}

/* With @base for rip, in an instruction of the same length. */
static void emit_rebased(struct cache *cache, const struct instruction *instruction, int base)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;
	uint8_t *copy = cache->memory + cache->used;

	emit_bytes(cache, instruction->bytes, decoded->length);
	copy[decoded->raw.modrm.offset] = MODRM(2, decoded->raw.modrm.reg, base);
	memset(copy + decoded->raw.disp.offset, 0, sizeof(uint32_t));
}

static void emit_relocated(struct cache *cache, const struct instruction *instruction)
{
	struct point *point = add_point(cache, POINT_RELOCATED, instruction->ip);
	int reg = instruction_spare_register(&instruction->decoded);

	point->reg = reg;
	point->size = instruction->decoded.length;
	emit_save(cache, reg);
	emit_number(cache, reg, instruction->address);
	emit_rebased(cache, instruction, reg);
	mark_done(cache, point);
	emit_restore(cache, reg);
}

void emit_plain(struct cache *cache, const struct instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;
	uint64_t distance = instruction->address - (cache->base + cache->used + decoded->length);
	uint8_t *copy = cache->memory + cache->used;

	if (!instruction->is_relative || fits_32(distance)) {
		continue_copy(cache, instruction->ip);
		emit_bytes(cache, instruction->bytes, decoded->length);
		if (instruction->is_relative)
			memcpy(copy + decoded->raw.disp.offset, &distance, sizeof(uint32_t));
	} else if (decoded->mnemonic == ZYDIS_MNEMONIC_LEA && decoded->operand_width == 64) {
		continue_copy(cache, instruction->ip);
		emit_number(cache, decoded->raw.rex.R << 3 | decoded->raw.modrm.reg, instruction->address);
	} else {
		emit_relocated(cache, instruction);
	}
}

void emit_link(struct cache *cache, uint64_t ip)
{
	struct point *point = add_point(cache, POINT_LINK, ip);
	struct fragment *fragment = ip ? fragment_get(cache, ip) : NULL;

	if (fragment && fragment->at)
		emit_jump(cache, fragment->at);
	else
		EMIT(cache, INT3, 0, 0, 0, 0);
	if (!fragment)
		return;
	point->next_link = fragment->links;
	fragment->links = point - cache->points;
}

/* mov %reg, %gs:offset(,%rcx,2) */
static void emit_store_beside_id(struct cache *cache, int reg, uint32_t offset)
{
	EMIT(cache, GS_PREFIX, REX_W, STORE, MODRM(0, reg, RSP), 0x4d);
	emit_32(cache, offset);
}

/* Writes an event beyond the top, and leaves the new top in rcx. */
static void emit_event(struct cache *cache, const struct point *point)
{
	if (keeps_stacks(cache)) {
		emit_field(cache, 0, LOAD, RCX, FRAME(top));
		emit_sum(cache, RCX, -CACHE_STACK_SIZE * (int)sizeof(uint32_t));
		emit_trap_if_zero(cache);
		emit_sum(cache, RCX, CACHE_STACK_SIZE * sizeof(uint32_t));
		emit_store_beside_id(cache, RSP, FRAME(stack.sps));
	} else {
		EMIT(cache, GS_PREFIX, 0x0f, 0xb6, MODRM(0, RCX, RSP), 0x25);	/* movzbl */
		emit_32(cache, FRAME(top));
	}
	EMIT(cache, GS_PREFIX, STORE_NUMBER, MODRM(1, 0, RCX), FRAME(ids));
	emit_32(cache, point - cache->points);
	if (point->kind == POINT_INDIRECT)
		emit_store_beside_id(cache, RDX, keeps_stacks(cache) ? FRAME(stack.targets) : FRAME(targets));
	EMIT(cache, LEA, MODRM(1, RCX, RCX), sizeof(uint32_t));
}

/* It comes right at the point's @done, so the tracer can make up for this one instruction. */
static void emit_new_top(struct cache *cache)
{
	emit_field(cache, 0, keeps_stacks(cache) ? STORE : STORE_BYTE, RCX, FRAME(top));
}

void emit_sp(struct cache *cache, enum point_kind kind, uint64_t ip)
{
	struct point *point = add_point(cache, kind, ip);

	emit_save(cache, RCX);
	emit_event(cache, point);
	mark_done(cache, point);
	emit_new_top(cache);
	emit_restore(cache, RCX);
}

/* Returns 0, or what emit_literal() needs: no instruction pushes a number of 64 bits. */
static uint32_t emit_push(struct cache *cache, uint64_t value)
{
	if (fits_32(value)) {
		EMIT(cache, PUSH_NUMBER);
		emit_32(cache, value);
		return 0;
	}
	EMIT(cache, 0xff, MODRM(0, 6, RBP), 0, 0, 0, 0);	/* push literal(%rip) */
	return cache->used;
}

/* Makes the four bytes before @from lead to the next code. */
static void patch_distance(struct cache *cache, uint32_t from)
{
	uint32_t distance = cache->used - from;

	memcpy(cache->memory + from - sizeof(distance), &distance, sizeof(distance));
}

static void emit_literal(struct cache *cache, uint32_t push, uint64_t value)
{
	if (!push)
		return;
	patch_distance(cache, push);
	emit_bytes(cache, &value, sizeof(value));
}

static struct point *add_branch(struct cache *cache, enum point_kind kind, uint32_t branch, uint64_t ip,
				unsigned int size)
{
	struct point *point = add_point(cache, kind, ip);

	point->branch = branch;
	point->size = size;
	emit_save(cache, RCX);
	return point;
}

/* A direct branch that is taken. Only a call needs its @size. */
static void emit_transfer(struct cache *cache, uint32_t branch, uint64_t from, uint64_t to, unsigned int size)
{
	bool is_call = branch == RAWPMU_BRANCH_CALL;
	uint32_t push = 0;

	if (is_recorded(cache, branch)) {
		struct point *point = add_branch(cache, POINT_DIRECT, branch, from, size);

		emit_event(cache, point);
		if (is_call)
			push = emit_push(cache, from + size);
		mark_done(cache, point);
		emit_new_top(cache);
		emit_restore(cache, RCX);
	} else if (is_call) {
		continue_copy(cache, from);
		push = emit_push(cache, from + size);
	}
	emit_link(cache, to);
	emit_literal(cache, push, from + size);
}

void emit_direct(struct cache *cache, const struct instruction *instruction)
{
	emit_transfer(cache, instruction->branch, instruction->ip, instruction->address,
		      instruction->decoded.length);
}

/* The opposite condition jumps over the code for the taken branch. */
void emit_conditional(struct cache *cache, const struct instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;
	uint32_t not_taken;

	if (decoded->opcode == IF_RCX_ZERO) {
		add_point(cache, POINT_AT, instruction->ip);
		if (decoded->address_width == 32)
			EMIT(cache, ADDRESS_PREFIX);
		EMIT(cache, IF_RCX_ZERO, 2);
		not_taken = emit_forward(cache, SHORT_JUMP);
	} else {
		continue_copy(cache, instruction->ip);
		not_taken = emit_forward(cache, IF_CONDITION | ((decoded->opcode & 0xf) ^ 1));
	}
	emit_direct(cache, instruction);
	emit_label(cache, not_taken);
}

struct exit emit_exit(struct cache *cache, const struct instruction *instruction)
{
	continue_copy(cache, instruction->ip);
	EMIT(cache, 0x0f, 0x80 | (instruction->decoded.opcode & 0xf), 0, 0, 0, 0);
	return (struct exit){ instruction->ip, instruction->address, cache->used };
}

void emit_taken(struct cache *cache, const struct exit *exit)
{
	patch_distance(cache, exit->jump);
	emit_transfer(cache, RAWPMU_BRANCH_COND, exit->from, exit->to, 0);
}

/* mov OPERAND, %rdx */
static void emit_load_target(struct cache *cache, const struct instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;
	unsigned int rest = decoded->raw.modrm.offset + 1;

	if (instruction->is_relative)
		emit_number(cache, RDX, instruction->address);
	if (instruction_has_prefix(decoded, FS_PREFIX))
		EMIT(cache, FS_PREFIX);
	if (instruction->is_relative) {
		EMIT(cache, REX_W, LOAD, MODRM(0, RDX, RDX));
		return;
	}
	if (decoded->address_width == 32)
		EMIT(cache, ADDRESS_PREFIX);
	EMIT(cache, REX_W | decoded->raw.rex.X << 1 | decoded->raw.rex.B, LOAD,
	     MODRM(decoded->raw.modrm.mod, RDX, decoded->raw.modrm.rm));
	emit_bytes(cache, instruction->bytes + rest, decoded->length - rest);
}

/* lea size(%rsp), %rsp */
static void emit_drop(struct cache *cache, uint32_t size)
{
	EMIT(cache, REX_W, LEA, MODRM(size <= INT8_MAX ? 1 : 2, RSP, RSP), 0x24);
	emit_bytes(cache, &size, size <= INT8_MAX ? 1 : sizeof(size));
}

void emit_indirect(struct cache *cache, const struct instruction *instruction)
{
	struct point *point = add_branch(cache, POINT_INDIRECT, instruction->branch, instruction->ip,
					 instruction->decoded.length);
	bool is_return = instruction->branch == RAWPMU_BRANCH_RETURN;
	uint32_t push = 0;

	emit_save(cache, RDX);
	if (is_return)
		EMIT(cache, REX_W, LOAD, MODRM(0, RDX, RSP), 0x24);	/* mov (%rsp), %rdx */
	else
		emit_load_target(cache, instruction);
	if (is_recorded(cache, instruction->branch)) {
		emit_event(cache, point);
	} else {
		emit_field(cache, 0, STORE_NUMBER, 0, FRAME(unrecorded));
		emit_32(cache, point - cache->points);
	}

	if (is_return) {
		point->size = instruction->decoded.raw.imm[0].value.u;
		emit_drop(cache, sizeof(uint64_t) + point->size);
	} else if (instruction->branch == RAWPMU_BRANCH_IND_CALL) {
		push = emit_push(cache, instruction->end);
	}
	mark_done(cache, point);
	if (is_recorded(cache, instruction->branch))
		emit_new_top(cache);
	emit_lookup(cache);
	emit_literal(cache, push, instruction->end);
}

/* Makes rcx zero if rdx is @value. */
static void emit_compare(struct cache *cache, uint64_t value)
{
	if (fits_32(-value)) {
		EMIT(cache, REX_W);
		emit_sum(cache, RDX, -value);
	} else {
		emit_number(cache, RCX, -value);
		EMIT(cache, REX_W, LEA, MODRM(0, RCX, RSP), 0x11);	/* lea (%rcx,%rdx), %rcx */
	}
}

uint32_t emit_entry(struct cache *cache, uint64_t ip)
{
	uint32_t at = add_point(cache, POINT_ENTRY, ip)->at;

	emit_compare(cache, ip);
	EMIT(cache, IF_RCX_ZERO, LINK_SIZE);
	emit_jump(cache, CACHE_CODE + *table_slot(cache, ip));
	emit_restore(cache, RCX);
	emit_restore(cache, RDX);
	return at - CACHE_CODE;
}

/* It reads no byte beyond the code, since data may lie there. */
void emit_check(struct cache *cache, uint64_t ip, const uint8_t *bytes, unsigned int size)
{
	unsigned int width = size >= 8 ? 8 : size >= 4 ? 4 : 1;

	add_point(cache, POINT_CHECK, ip);
	emit_save(cache, RCX);
	emit_save(cache, RDX);
	for (unsigned int done = 0; done < size; done += width) {
		unsigned int offset = MIN(done, size - width);
		uint64_t expected = 0;

		memcpy(&expected, bytes + offset, width);
		emit_number(cache, RDX, ip + offset);
		if (width == 1)
			EMIT(cache, 0x0f, 0xb6, MODRM(0, RDX, RDX));	/* movzbl (%rdx), %edx */
		else
			EMIT(cache, width == 8 ? REX_W : REX, LOAD, MODRM(0, RDX, RDX));
		emit_compare(cache, expected);
		emit_trap_unless_zero(cache);
	}
	emit_restore(cache, RCX);
	emit_restore(cache, RDX);
}

void emit_syscall(struct cache *cache, const struct instruction *instruction)
{
	if (!cache->logs_calls) {
		emit_plain(cache, instruction);
		emit_link(cache, instruction->end);
		return;
	}
	add_point(cache, POINT_SYSCALL, instruction->ip);
	emit_save(cache, RCX);
	emit_number(cache, RCX, instruction->end);
	emit_field(cache, REX_W, STORE, RCX, FRAME(call.ip));
	emit_jump(cache, cache->syscall.start);
}
