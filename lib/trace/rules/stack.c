// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Finds out whether the library function that makes a syscall was called. One that
 * was returned into has no return address of its own, but the next word of a chain.
 *
 * Only the library's frames are walked. A program's own can end in any way, as a fiber's do.
 */
#include <errno.h>

#include "memory.h"
#include "rules.h"
#include "trace/source/source.h"

#define MOST_FRAMES	8

/* What a file says of a place that a function is at, or is to return to. */
struct frame {
	bool is_return_target;
	bool has_rule;
	struct frame_rule rule;
};

/* NULL if that cannot be told. */
static const struct frame *frame_at(struct rawpmu_rules *rules, const struct rawpmu_place *place)
{
	struct frame *frame = table_get(&rules->frames, place->id);
	struct image *image = image_of(place);
	struct code code;

	if (frame || !image || !place->offset || !code_read(image, place->offset, &code))
		return frame;
	frame = table_add_zeroed(&rules->frames, place->id, sizeof(*frame));
	rules->is_out_of_memory |= !frame;
	if (!frame)
		return NULL;
	frame->is_return_target = code_is_return_target(&code);
	/* A call can be its function's last instruction. */
	frame->has_rule = flow_find_frame(image, place->offset - 1, &frame->rule);
	return frame;
}

static bool is_library(struct image *image)
{
	GElf_Shdr header;
	Elf_Scn *section = next_section(image_elf(image), NULL, SHT_DYNAMIC, &header);
	Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;
	GElf_Dyn entry;

	for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
		if (entry.d_tag == DT_SONAME)
			return true;
	}
	return false;
}

/* Moves the registers to the function's caller. */
static bool unwind(pid_t tid, const struct frame_rule *rule, size_t word_size,
		   struct rawpmu_inspection *registers)
{
	uint64_t address = (rule->is_from_fp ? registers->fp : registers->sp) + rule->offset;
	uint64_t ip = 0, fp = rule->fp_at ? 0 : registers->fp;

	if (!memory_read(tid, address + rule->return_at, &ip, word_size) ||
	    (rule->fp_at && !memory_read(tid, address + rule->fp_at, &fp, word_size)))
		return false;
	*registers = (struct rawpmu_inspection){ .ip = ip, .sp = address, .fp = fp };
	return true;
}

/* Generated code, and the kernel's trampoline for return probes, get the benefit of the doubt. */
static bool may_return_to(struct rawpmu_rules *rules, const struct rawpmu_place *place, uint32_t map_flags)
{
	const struct frame *frame;

	if (map_flags & RAWPMU_MAP_GONE)
		return false;
	if (map_flags & (RAWPMU_MAP_WRITABLE | RAWPMU_MAP_MODIFIED))
		return true;
	frame = frame_at(rules, place);
	return !frame || frame->is_return_target || is_allowed(rules, place);
}

struct rawpmu_finding check_stack(struct rawpmu_rules *rules, const struct rawpmu_record *call,
				  const struct rawpmu_inspection *at_call)
{
	struct rawpmu_symbols *symbols = rules->source->symbols;
	const struct rawpmu_place *place = rawpmu_symbols_find(symbols, (pid_t)call->pid, call->ip, NULL);
	const struct rawpmu_object *library = place->object;
	struct rawpmu_inspection registers = *at_call;
	struct image *image = image_of(place);

	registers.ip = call->ip;
	for (int i = 0; image && i < MOST_FRAMES && place->object == library; i++) {
		const struct frame *frame = frame_at(rules, place);
		const struct rawpmu_place *caller;
		uint64_t ip = registers.ip;
		uint32_t map_flags;

		if (!frame || !frame->has_rule)
			break;
		if (!unwind((pid_t)call->tid, &frame->rule, image->is_64bit ? 8 : 4, &registers)) {
			if (errno == EFAULT)
				break;
			return (struct rawpmu_finding){ .rule = RAWPMU_RULE_UNREADABLE, .error = errno };
		}
		caller = rawpmu_symbols_find(symbols, (pid_t)call->pid, registers.ip, &map_flags);
		if (!may_return_to(rules, caller, map_flags) && is_library(image))
			return (struct rawpmu_finding){
				.rule = RAWPMU_RULE_RETURN,
				.has_branch = true,
				.is_on_stack = true,
				.kind = RAWPMU_BRANCH_RETURN,
				.branch = { ip, registers.ip },
				.places = { place, caller },
			};
		place = caller;
	}
	rules->is_out_of_memory |= symbols->is_out_of_memory;
	return (struct rawpmu_finding){};
}
