// SPDX-License-Identifier: LGPL-2.1-or-later
/* Judges branches by their files, and each pair of places only once. */
#include "rules.h"

/* A program chooses its branches, so their table starts again at this many. */
#define MOST_BRANCHES	(1 << 19)

/* Addresses for the table's values to have. */
static char outcomes[RAWPMU_RULE_GAP + 1];

/* Code that the kernel adds, such as [uprobes], has no file to read. */
static bool is_known(const struct rawpmu_place *place)
{
	return place->object->type == RAWPMU_OBJECT_FILE &&
	       (object_of(place)->image || place->object->path[0] != '[');
}

static enum rawpmu_rule ask_files(struct rawpmu_rules *rules, const struct rawpmu_place *from,
				  const struct rawpmu_place *to)
{
	enum flow flow = flow_check(image_of(from), from->offset, image_of(to), to->offset);

	rules->is_out_of_memory |= flow == FLOW_NO_MEMORY;
	if (flow == FLOW_UNREADABLE || flow == FLOW_NO_MEMORY)
		return RAWPMU_RULE_UNREADABLE;
	if (flow == FLOW_PROPER || is_allowed(rules, to))
		return RAWPMU_RULE_NONE;
	if (flow == FLOW_BAD_RETURN)
		return RAWPMU_RULE_RETURN;
	return flow == FLOW_BAD_CALL ? RAWPMU_RULE_CALL : RAWPMU_RULE_JUMP;
}

static __attribute__((noinline)) enum rawpmu_rule
check_new_branch(struct rawpmu_rules *rules, const struct rawpmu_branch_places *branch, uint64_t key)
{
	const struct rawpmu_place *from = branch->from, *to = branch->to;
	enum rawpmu_rule least = is_unbacked(object_of(from)) || is_unbacked(object_of(to)) ?
				 RAWPMU_RULE_UNBACKED : RAWPMU_RULE_NONE;
	enum rawpmu_rule rule;

	if (!is_known(from) || !is_known(to))
		return least;
	if (!image_of(from) || !image_of(to))
		return least ?: RAWPMU_RULE_UNREADABLE;

	rule = ask_files(rules, from, to) ?: least;
	if (rules->branches.count == MOST_BRANCHES)
		table_clear(&rules->branches, NULL);
	if (rule != RAWPMU_RULE_UNREADABLE)
		table_add(&rules->branches, key, &outcomes[rule]);
	return rule;
}

enum rawpmu_rule check_branch_by_files(struct rawpmu_rules *rules,
				       const struct rawpmu_branch_places *branch)
{
	uint64_t key = (uint64_t)branch->from->id << 32 | branch->to->id;
	const char *known = table_get(&rules->branches, key);

	return known ? known - outcomes : check_new_branch(rules, branch, key);
}

bool history_is_proper(struct rawpmu_rules *rules, const struct rawpmu_record *record,
		       const struct rawpmu_places *places, uint64_t id)
{
	uint64_t *slot = &rules->proper_histories[id % NR_HISTORIES];

	if (id && *slot == id)
		return true;
	for (size_t i = 0; i < record->nr_branches; i++) {
		if (check_branch_by_files(rules, &places->branches[i]))
			return false;
	}
	*slot = id;
	return true;
}

struct rawpmu_finding check_history_by_files(struct rawpmu_rules *rules,
					     const struct rawpmu_record *record,
					     const struct rawpmu_places *places, size_t count)
{
	struct rawpmu_finding worst = {};

	for (size_t i = 0; i < count; i++) {
		enum rawpmu_rule rule = check_branch_by_files(rules, &places->branches[i]);

		if (rule > worst.rule && rule != RAWPMU_RULE_UNREADABLE)
			worst = finding_of_branch(rule, record, places, i);
	}
	return worst;
}
