// SPDX-License-Identifier: GPL-2.0
/* Finds the open calls in a history, and writes their functions. */
#include <string.h>

#include "report/export-stack.h"

#define CALLS		(RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL)
#define CALLS_AND_RETURNS (CALLS | RAWPMU_BRANCH_RETURN)
#define DIRECT_CALL_SIZE 5
#define LONGEST_INSTRUCTION 15

char *escape_semicolons(char *start, char *end)
{
	static const char escape[] = { '\\', 'x', '3', 'b' };
	char *new_end = end, *to;

	for (char *at = start; (at = memchr(at, ';', end - at)); at++)
		new_end += sizeof(escape) - 1;
	for (to = new_end; to != end;) {
		if (*--end == ';') {
			to -= sizeof(escape);
			memcpy(to, escape, sizeof(escape));
		} else {
			*--to = *end;
		}
	}
	return new_end;
}

char *put_frame_name(char *text, const char *name)
{
	char start[LONGEST_FRAME_NAME + 1];
	size_t length = strnlen(name, LONGEST_FRAME_NAME);

	*(char *)mempcpy(start, name, length) = '\0';
	text = escape_semicolons(text, put_escaped(text, start));
	return name[length] ? stpcpy(text, "...") : text;
}

/* Without a function's name, the place itself keeps callers apart. */
static char *put_frame(char *text, const struct rawpmu_place *place)
{
	const char *slash = strrchr(place->object->path, '/');

	if (place->symbol && *place->symbol)
		return put_frame_name(text, place->symbol);
	text = put_frame_name(text, slash ? slash + 1 : place->object->path);
	if (place->object->type == RAWPMU_OBJECT_FILE)
		text = put_hex(stpcpy(text, "+"), place->offset);
	return text;
}

/* As longjmp() and exceptions do. A tail call goes to a function's start. */
static bool jumps_out(const struct rawpmu_branch_places *places)
{
	const struct rawpmu_place *from = places->from, *to = places->to;

	return from->kind == RAWPMU_BRANCH_IND_JUMP && to->symbol && to->symbol_offset &&
	       (from->object != to->object ||
		from->offset - from->symbol_offset != to->offset - to->symbol_offset);
}

/*
 * Goes back in time, and passes over each call that has returned. It stops where it can
 * no longer be sure: at a branch of unknown kind, or where calls and returns do not match.
 */
static int find_open_calls(const struct rawpmu_record *record, const struct rawpmu_places *places,
			   const struct rawpmu_place **calls)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	uint64_t returned_to[RAWPMU_MAX_DEPTH];
	int count = 0, nr_returns = 0;

	for (int i = 0; i < record->nr_branches; i++) {
		const struct rawpmu_place *from = places->branches[i].from;

		if (from->object->type == RAWPMU_OBJECT_KERNEL)
			continue;
		if (!from->kind || jumps_out(&places->branches[i]))
			break;
		if (from->kind == RAWPMU_BRANCH_RETURN)
			returned_to[nr_returns++] = branches[i].to;
		/* 32-bit code calls the next instruction to learn its own address. */
		if (!(from->kind & CALLS) || branches[i].to == branches[i].from + DIRECT_CALL_SIZE)
			continue;
		if (!nr_returns)
			calls[count++] = from;
		else if (returned_to[--nr_returns] - branches[i].from > LONGEST_INSTRUCTION)
			break;
	}
	return count;
}

char *put_stack(char *text, const struct rawpmu_record *record, const struct rawpmu_places *places,
		const struct rawpmu_file_info *info)
{
	const uint32_t filter = info->filter;
	const struct rawpmu_place *calls[RAWPMU_MAX_DEPTH];
	bool is_whole = false;
	int count = 0;

	if (filter & RAWPMU_BRANCH_CALL_STACK) {
		for (; count < record->nr_branches; count++)
			calls[count] = places->branches[count].from;
		is_whole = !(info->flags & RAWPMU_TRACE_NO_BRANCHES) &&
			   !(record->flags & (RAWPMU_FLAG_OVERRUN | RAWPMU_FLAG_GAP));
	} else if ((filter & CALLS_AND_RETURNS) == CALLS_AND_RETURNS) {
		count = find_open_calls(record, places, calls);
	}
	if (!is_whole)
		text = stpcpy(text, "[...];");
	while (count--)
		text = stpcpy(put_frame(text, calls[count]), ";");
	return put_frame(text, places->ip);
}
