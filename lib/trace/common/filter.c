// SPDX-License-Identifier: LGPL-2.1-or-later
/* Branch filters by perf's names. */
#include <errno.h>
#include <stdio.h>
#include <strings.h>

#include "array-size.h"
#include "core/failure.h"
#include "list.h"
#include "rawpmu-filter.h"

/* A name comes before those that it covers. */
static const struct {
	const char *name;
	uint32_t bits;
} names[] = {
	{ "any", RAWPMU_BRANCH_ANY },
	{ "any_call", RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL },
	{ "any_ret", RAWPMU_BRANCH_RETURN },
	{ "ind_call", RAWPMU_BRANCH_IND_CALL },
	{ "ind_jmp", RAWPMU_BRANCH_IND_JUMP },
	{ "call", RAWPMU_BRANCH_CALL },
	{ "cond", RAWPMU_BRANCH_COND },
	{ "jump", RAWPMU_BRANCH_JUMP },	/* perf has no name for it */
	{ "call_stack", RAWPMU_BRANCH_CALL_STACK },
	{ "u", RAWPMU_BRANCH_USER },
	{ "k", RAWPMU_BRANCH_KERNEL },
};

static int add_name(const char *name, void *arg)
{
	uint32_t *filter = arg;

	/* perf's own spelling. */
	if (!strcasecmp(name, "stack"))
		name = "call_stack";
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcasecmp(name, names[i].name)) {
			*filter |= names[i].bits;
			return 0;
		}
	}
	return rawpmu_fail(EINVAL, "unknown branch filter '%s'", name);
}

int rawpmu_filter_parse(uint32_t *filter, const char *list)
{
	uint32_t bits = *filter;

	if (visit_list(list, add_name, &bits))
		return -1;
	if (bits & RAWPMU_BRANCH_CALL_STACK &&
	    bits & ~(RAWPMU_BRANCH_CALL_STACK | RAWPMU_BRANCH_USER))
		return rawpmu_fail(EINVAL, "call_stack goes with no other filter but u");
	*filter = bits;
	return 0;
}

const char *rawpmu_filter_name_at(unsigned int index, uint32_t *bits)
{
	if (index >= ARRAY_SIZE(names))
		return NULL;
	*bits = names[index].bits;
	return names[index].name;
}

const char *rawpmu_filter_take_name(uint32_t *filter)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!(names[i].bits & ~*filter)) {
			*filter &= ~names[i].bits;
			return names[i].name;
		}
	}
	return NULL;
}

size_t rawpmu_filter_format(uint32_t filter, char *text, size_t size)
{
	const char *name;
	size_t length = 0;

	if (size)
		*text = '\0';
	while ((name = rawpmu_filter_take_name(&filter))) {
		size_t room = length < size ? size - length : 0;

		length += snprintf(room ? text + length : NULL, room, "%s%s", length ? "," : "", name);
	}
	return length;
}
