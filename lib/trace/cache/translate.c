// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Copies code into the cache. A stop costs as much as copying hundreds of instructions, so
 * each miss also copies code that may come next.
 *
 * Code is copied in runs, which go straight on past conditional branches and end within one
 * page. Other threads can reach a run only once it is complete.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "emit.h"

#define AHEAD		100	/* instructions, for each miss */
/* Compilers move the code for errors further away than this. */
#define FAR		16384
#define LOWEST_ADDRESS	65536
#define MAX_QUEUED	256
#define MAX_RUN		128	/* instructions */

struct wanted {
	uint64_t ip;
	bool is_target;		/* of indirect branches */
};

struct translation {
	struct cache *cache;
	void *arg;
	ZydisDecoder decoder;
	int budget;
	struct wanted queue[MAX_QUEUED];
	unsigned int nr_queued;

	/* Of the run under way. */
	struct cache_mapping mapping;
	const struct window *window;
	uint64_t checked_until;
	uint64_t fragments[MAX_RUN + 1];
	unsigned int nr_fragments;
	struct exit exits[MAX_RUN];
	unsigned int nr_exits;
	uint64_t return_address;	/* of the call that ended it, or 0 */
};

static void want(struct translation *work, uint64_t ip, bool is_target)
{
	if (ip && work->nr_queued < MAX_QUEUED)
		work->queue[work->nr_queued++] = (struct wanted){ ip, is_target };
}

static bool open_window(struct translation *work, uint64_t ip)
{
	const struct cache_program *program = work->cache->program;
	struct window *window = &work->cache->windows[ip / WINDOW_BYTES % NR_WINDOWS];
	uint64_t start = ip - ip % WINDOW_BYTES;

	if (!program->find_mapping(work->arg, ip, &work->mapping))
		return false;
	if (window->start != start || !window->size || work->mapping.can_change) {
		window->start = start;
		window->size = program->read(work->arg, start, window->bytes,
					     MIN(sizeof(window->bytes), work->mapping.end - start));
	}
	work->window = window;
	return window->size >= WINDOW_BYTES;
}

static bool is_in_window(const struct translation *work, uint64_t ip)
{
	return ip - work->window->start < WINDOW_BYTES;
}

static void decode(const struct translation *work, uint64_t ip, struct instruction *instruction)
{
	size_t offset = ip - work->window->start;

	instruction_decode(&work->decoder, ip, work->window->bytes + offset, work->window->size - offset,
			   instruction);
}

/* The address that an instruction puts in a register or in memory, if it could be a descriptor's. */
static uint64_t address_taken(const struct instruction *instruction)
{
	const ZydisDecodedInstruction *decoded = &instruction->decoded;

	if (instruction->kind != INSTRUCTION_PLAIN)
		return 0;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_LEA && instruction->is_relative)
		return instruction->address;
	/* Only a program at a fixed address has its own addresses as numbers. */
	if (decoded->mnemonic == ZYDIS_MNEMONIC_MOV && fits_32(instruction->ip) &&
	    decoded->raw.imm[0].value.u >= LOWEST_ADDRESS)
		return decoded->raw.imm[0].value.u;
	return 0;
}

static bool can_copy(const struct translation *work, const struct instruction *instruction)
{
	uint64_t address = address_taken(instruction);

	/* A copy would lie outside the section, so the kernel would never abort it. */
	if (address)
		return !work->cache->program->starts_rseq(work->arg, instruction->ip, address);
	/* The tracer watches for loops that wait on the clock. */
	if (instruction->kind == INSTRUCTION_CLOCK)
		return work->mapping.is_vdso;
	return instruction->kind != INSTRUCTION_REFUSED;
}

/* One check covers the instructions up to a branch, or to one that could change the next. */
static void check_ahead(struct translation *work, const struct instruction *first)
{
	struct instruction next = *first;
	uint64_t end = first->end;

	while (next.kind == INSTRUCTION_PLAIN && is_in_window(work, end) &&
	       !instruction_writes_memory(&work->decoder, &next)) {
		decode(work, end, &next);
		if (next.kind == INSTRUCTION_REFUSED || next.end - first->ip > MAX_CHECKED)
			break;
		end = next.end;
	}
	emit_check(work->cache, first->ip, first->bytes, end - first->ip);
	work->checked_until = end;
}

static void start_fragment(struct translation *work, uint64_t ip)
{
	fragment_get(work->cache, ip)->at = work->cache->used;
	work->fragments[work->nr_fragments++] = ip;
	work->checked_until = 0;
}

static void copy_plain(struct translation *work, const struct instruction *instruction)
{
	bool loads_sp = keeps_stacks(work->cache) &&
			instruction_loads_sp(&work->decoder, &instruction->context, &instruction->decoded);

	if (loads_sp)
		emit_sp(work->cache, POINT_SP, instruction->ip);
	emit_plain(work->cache, instruction);
	if (loads_sp)
		emit_sp(work->cache, POINT_LOADED_SP, instruction->end);
}

static void copy_conditional(struct translation *work, const struct instruction *instruction)
{
	int64_t distance = (int64_t)(instruction->address - instruction->end);
	bool is_near = llabs(distance) < FAR;

	if (instruction->decoded.opcode == IF_RCX_ZERO || (is_near && distance < 0)) {
		emit_conditional(work->cache, instruction);
		/* A loop is copied again from its head. That copy can end here. */
		if (distance < 0)
			fragment_get(work->cache, instruction->end);
	} else {
		struct exit exit = emit_exit(work->cache, instruction);

		work->exits[work->nr_exits++] = exit;
		fragment_get(work->cache, exit.to);
	}
	if (is_near)
		want(work, instruction->address, false);
}

/* Returns whether the run goes on. */
static bool copy(struct translation *work, const struct instruction *instruction)
{
	struct cache *cache = work->cache;

	if (work->mapping.can_change && instruction->ip >= work->checked_until)
		check_ahead(work, instruction);
	if (instruction->branch & (RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL) ||
	    (instruction->kind == INSTRUCTION_SYSCALL && cache->logs_calls))
		work->return_address = instruction->end;

	switch (instruction->kind) {
	case INSTRUCTION_CONDITIONAL:
		copy_conditional(work, instruction);
		return true;
	case INSTRUCTION_DIRECT:
		emit_direct(cache, instruction);
		want(work, instruction->address, false);
		return false;
	case INSTRUCTION_INDIRECT:
		emit_indirect(cache, instruction);
		return false;
	case INSTRUCTION_SYSCALL:
		emit_syscall(cache, instruction);
		return false;
	case INSTRUCTION_FAULT:
		emit_plain(cache, instruction);
		emit_link(cache, instruction->end);
		return false;
	default:
		copy_plain(work, instruction);
		return true;
	}
}

static void refuse(struct cache *cache, uint64_t ip)
{
	struct fragment *fragment = fragment_get(cache, ip);

	fragment->is_refused = true;
	fragment->size = 1;
}

/* Returns the end of what it has copied. */
static uint64_t copy_run(struct translation *work, struct instruction *instruction)
{
	struct cache *cache = work->cache;

	start_fragment(work, instruction->ip);
	for (int count = 1; work->budget--, copy(work, instruction); count++) {
		uint64_t ip = instruction->end;
		const struct fragment *known = fragment_slot(cache, ip);
		bool goes_on = count < MAX_RUN && !known->at && is_in_window(work, ip);

		if (goes_on)
			decode(work, ip, instruction);
		if (!goes_on || !can_copy(work, instruction)) {
			emit_link(cache, ip);
			want(work, ip, false);
			return ip;
		}
		if (known->ip)
			start_fragment(work, ip);
	}
	return instruction->end;
}

static void publish_entry(struct cache *cache, uint64_t ip, uint32_t entry)
{
	fragment_slot(cache, ip)->has_entry = true;
	__atomic_store_n(table_slot(cache, ip), entry, __ATOMIC_RELEASE);
}

static void translate_run(struct translation *work, struct wanted wanted)
{
	struct cache *cache = work->cache;
	struct instruction instruction;
	uint32_t entry = 0;
	uint64_t end;

	/* That may be for now only, so it is not remembered. */
	if (!open_window(work, wanted.ip))
		return;
	decode(work, wanted.ip, &instruction);
	if (!can_copy(work, &instruction)) {
		if (!work->mapping.can_change)
			refuse(cache, wanted.ip);
		return;
	}

	if (wanted.is_target)
		entry = emit_entry(cache, wanted.ip);
	work->nr_fragments = 0;
	work->nr_exits = 0;
	end = copy_run(work, &instruction);
	for (unsigned int i = 0; i < work->nr_exits; i++)
		emit_taken(cache, &work->exits[i]);
	for (unsigned int i = 0; i < work->nr_fragments; i++) {
		struct fragment *fragment = fragment_slot(cache, work->fragments[i]);

		fragment->size = end - fragment->ip;
		fragment_connect(cache, fragment);
	}
	if (entry)
		publish_entry(cache, wanted.ip, entry);
}

static void provide(struct translation *work, struct wanted wanted, bool has_missed)
{
	struct cache *cache = work->cache;
	const struct fragment *fragment;

	work->return_address = 0;
	if (!cache_reserve(cache, MAX_RUN * MAX_CODE_EACH, MAX_RUN * MAX_POINTS_EACH, 2 * MAX_RUN + 2))
		return;
	fragment = fragment_slot(cache, wanted.ip);
	if (!fragment->at && !fragment->is_refused) {
		translate_run(work, wanted);
	} else if (fragment->at && wanted.is_target && (has_missed || !fragment->has_entry)) {
		uint32_t entry = emit_entry(cache, wanted.ip);

		emit_link(cache, wanted.ip);
		publish_entry(cache, wanted.ip, entry);
	}
}

static void translate(struct cache *cache, struct wanted first, void *arg)
{
	struct translation work;

	work.cache = cache;
	work.arg = arg;
	work.budget = AHEAD;
	work.nr_queued = 0;
	ZydisDecoderInit(&work.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);

	want(&work, first.ip, first.is_target);
	for (unsigned int i = 0; i < work.nr_queued && work.budget > 0; i++) {
		provide(&work, work.queue[i], !i);
		while (work.return_address && work.budget > 0)
			provide(&work, (struct wanted){ work.return_address, true }, false);
	}
}

uint64_t cache_find_copy(struct cache *cache, uint64_t ip, bool is_target, void *arg)
{
	const struct fragment *fragment = fragment_slot(cache, ip);

	if (!fragment->is_refused && (!fragment->at || is_target)) {
		translate(cache, (struct wanted){ ip, is_target }, arg);
		fragment = fragment_slot(cache, ip);
	}
	return fragment->at ? cache->base + fragment->at : 0;
}
