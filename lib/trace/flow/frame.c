// SPDX-License-Identifier: LGPL-2.1-or-later
/* Has libdw run an unwind entry's instructions, and takes the result if it is of the usual form. */
#include <dwarf.h>
#include <stdlib.h>

#include "frame.h"

/* DWARF's numbers. */
#define X86_64_FP	6
#define X86_64_SP	7
#define I386_SP		4
#define I386_FP		5

/* Gives 0 for a register that was not saved. False if it is anywhere but in the frame. */
static bool find_saved(Dwarf_Frame *frame, int number, int64_t *at)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	*at = 0;
	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return false;
	if (!count)
		return true;
	if (count != 2 || ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_plus_uconst)
		return false;
	*at = (int64_t)ops[1].number;
	return true;
}

static bool make_rule(Dwarf_Frame *frame, bool is_64bit, struct frame_rule *rule)
{
	const unsigned int fp = is_64bit ? X86_64_FP : I386_FP, sp = is_64bit ? X86_64_SP : I386_SP;
	bool is_signal;
	int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	Dwarf_Op *cfa;
	size_t count;

	if (return_register < 0 || is_signal || dwarf_frame_cfa(frame, &cfa, &count) || count != 1 ||
	    cfa->atom != DW_OP_bregx || (cfa->number != fp && cfa->number != sp))
		return false;
	rule->is_from_fp = cfa->number == fp;
	rule->offset = (int64_t)cfa->number2;
	return find_saved(frame, return_register, &rule->return_at) && rule->return_at < 0 &&
	       rule->return_at > INT32_MIN && find_saved(frame, (int)fp, &rule->fp_at);
}

bool frame_find(struct flow_file *file, uint64_t address, struct frame_rule *rule)
{
	Dwarf_Frame *frame;
	bool found;

	if (!file->has_cfi)
		file->cfi = dwarf_getcfi_elf(image_elf(file->image));
	file->has_cfi = true;
	if (!file->cfi || dwarf_cfi_addrframe(file->cfi, address, &frame))
		return false;
	found = make_rule(frame, file->image->is_64bit, rule);
	free(frame);
	return found;
}
