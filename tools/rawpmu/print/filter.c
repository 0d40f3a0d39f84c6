// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "common/message.h"
#include "common/options.h"
#include "print/filter.h"
#include "rawpmu.h"

const struct filter_name filter_names[] = {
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
	{}
};

static void add_name(const char *name, void *arg)
{
	struct filter *filter = arg;

	/* perf's own spelling. */
	if (!strcasecmp(name, "stack"))
		name = "call_stack";
	for (int i = 0; filter_names[i].name; i++) {
		if (!strcasecmp(name, filter_names[i].name)) {
			filter->bits |= filter_names[i].bits;
			filter->named |= 1U << i;
			return;
		}
	}
	usage_error("-j: unknown branch filter '%s'", name);
}

void filter_parse(struct filter *filter, const char *list)
{
	parse_list("-j", list, add_name, filter);
	if ((filter->bits & RAWPMU_BRANCH_CALL_STACK) &&
	    (filter->bits & ~(RAWPMU_BRANCH_CALL_STACK | RAWPMU_BRANCH_USER)))
		usage_error("-j: call_stack goes with no other filter but u");
}

const char *filter_lacking(const struct filter *filter, uint32_t supported)
{
	for (int i = 0; filter_names[i].name; i++) {
		if ((filter->named & 1U << i) && (filter_names[i].bits & ~supported))
			return filter_names[i].name;
	}
	return NULL;
}

const char *filter_take_name(uint32_t *bits)
{
	for (const struct filter_name *entry = filter_names; entry->name; entry++) {
		if (!(entry->bits & ~*bits)) {
			*bits &= ~entry->bits;
			return entry->name;
		}
	}
	return NULL;
}
