// SPDX-License-Identifier: LGPL-2.1-or-later
/* The rules for one branch. Each asks the cheap questions first. docs/guard-rules.md lists them. */
#include "flow.h"
#include "fragments.h"
#include "stack.h"

/* Code that no table covers may start anywhere, but nothing starts before it has chosen its syscall. */
static bool may_be_entry(struct site *to)
{
	struct rawpmu_instruction first;

	site_add_symbol(to);
	if (site_is_named_entry(to))
		return true;
	return !site_function(to)->end && !(flow_file_decode(to->file, to->address, &first) && first.is_syscall);
}

static bool call_is_proper(struct site *to)
{
	site_locate(to);
	return site_is_entry(to) || to->is_in_builtins || code_follows_morestack(&to->code) ||
	       may_be_entry(to);
}

static bool is_landing_pad(const struct site *to)
{
	return to->has_fde && unwind_lists_landing_pad(to->file, &to->fde, to->address);
}

/* Where only a branch that has loaded the stack pointer may land. */
static bool is_resume_point(const struct site *to)
{
	return (to->has_fde && unwind_hides_landing_pads(to->file, &to->fde)) || site_is_taken_label(to);
}

static bool share_function(const struct site *a, const struct site *b)
{
	return a->file == b->file &&
	       (extent_has(&a->function, b->address) || extent_has(&b->function, a->address) ||
		extent_has(&a->symbol, b->address) || extent_has(&b->symbol, a->address));
}

static bool jump_is_proper(struct site *from, struct site *to)
{
	enum stack_change change;

	site_locate(to);
	if (site_is_entry(to) || to->is_in_builtins || share_function(from, to) ||
	    code_is_return_target(&to->code) || is_landing_pad(to) || site_calls_deferreturn(to) ||
	    may_be_entry(to))
		return true;

	site_locate(from);
	site_add_symbol(from);
	if (share_function(from, to) || fragments_are_joined(from, to))
		return true;
	change = stack_effect_before(from->file, from->address).change;
	return change == STACK_SWITCHED || (change && is_resume_point(to));
}

/* For one that follows no call. */
static bool return_is_proper(struct site *from, struct site *to)
{
	struct stack_effect effect;
	bool is_entry;

	site_locate(to);
	if (to->is_in_builtins && from->file == to->file && extent_has(&to->fde.code, from->address))
		return true;
	effect = stack_effect_before(from->file, from->address);
	if (effect.change == STACK_SWITCHED || (effect.change && is_landing_pad(to)))
		return true;
	if (effect.has_pushed)
		return jump_is_proper(from, to);

	/* A fiber is started by a return, and its function returns into one that leaves it for good. */
	is_entry = site_is_entry(to) || may_be_entry(to);
	if (is_entry && (effect.change == STACK_RESTORED ||
			 (from->file == to->file && stack_is_left_after(to->file, to->address))))
		return true;
	return effect.change && is_resume_point(to);
}

static enum flow judge(uint32_t kind, struct site *from, struct site *to)
{
	switch (kind) {
	case RAWPMU_BRANCH_IND_CALL:
		return call_is_proper(to) ? FLOW_PROPER : FLOW_BAD_CALL;
	case RAWPMU_BRANCH_IND_JUMP:
		return jump_is_proper(from, to) ? FLOW_PROPER : FLOW_BAD_JUMP;
	default:
		return return_is_proper(from, to) ? FLOW_PROPER : FLOW_BAD_RETURN;
	}
}

static bool needs_tables(uint32_t kind, const struct site *from, const struct site *to)
{
	if (kind == RAWPMU_BRANCH_RETURN)
		return !code_return_is_proper(&from->code, &to->code);
	return kind == RAWPMU_BRANCH_IND_CALL || kind == RAWPMU_BRANCH_IND_JUMP;
}

enum flow flow_check(struct image *from, uint64_t from_offset, struct image *to, uint64_t to_offset)
{
	struct site source = {}, target = {};
	enum flow flow;
	uint32_t kind;

	if (!code_read(from, from_offset, &source.code) || !code_read(to, to_offset, &target.code))
		return FLOW_UNREADABLE;
	kind = code_branch_kind(&source.code);
	if (!needs_tables(kind, &source, &target))
		return FLOW_PROPER;

	source.file = flow_file_of(from);
	target.file = flow_file_of(to);
	if (!source.file || !target.file)
		return FLOW_NO_MEMORY;
	/* The program itself has mapped a part of the file that its headers leave out. */
	if (!image_address_of(from, from_offset, &source.address) ||
	    !image_address_of(to, to_offset, &target.address))
		return kind == RAWPMU_BRANCH_RETURN ? FLOW_BAD_RETURN : FLOW_PROPER;

	flow = judge(kind, &source, &target);
	if (source.file->is_out_of_memory || target.file->is_out_of_memory) {
		flow_file_forget(from);
		flow_file_forget(to);
		return FLOW_NO_MEMORY;
	}
	/* A table that was cut off meanwhile would have looked like none. */
	return image_is_intact(to) && (from == to || image_is_intact(from)) ? flow : FLOW_UNREADABLE;
}

bool flow_find_frame(struct image *image, uint64_t offset, struct frame_rule *rule)
{
	struct flow_file *file = flow_file_of(image);
	uint64_t address;

	return file && image_address_of(image, offset, &address) && frame_find(file, address, rule) &&
	       image_is_intact(image);
}
