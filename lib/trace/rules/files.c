// SPDX-License-Identifier: LGPL-2.1-or-later
/* Judges branches by their files, and each pair of places only once. */
#include "rules.h"
#include "trace/source/source.h"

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

/*
 * While another thread changes the mappings, a record's addresses get no places. That must not
 * hide its branches, so take the mapping that is there, if no other ever was.
 */
static const struct rawpmu_place *place_anyway(struct rawpmu_rules *rules, uint32_t pid, uint64_t address)
{
	struct rawpmu_symbols *symbols = rules->source->symbols;
	const struct process *process = table_get(&symbols->processes, pid);
	const struct mapping *mapping = NULL;
	const struct rawpmu_place *place;
	bool is_ambiguous = false;

	if (process)
		mapping = space_find_since(&process->space, address, 0, &is_ambiguous);
	place = place_in(symbols, is_ambiguous ? NULL : mapping, address);
	rules->is_out_of_memory |= symbols->is_out_of_memory;
	return place;
}

struct rawpmu_finding finding_by_files(struct rawpmu_rules *rules, const struct rawpmu_record *record,
				       const struct rawpmu_places *places, size_t index)
{
	struct rawpmu_finding finding = finding_of_branch(RAWPMU_RULE_NONE, record, places, index);

	if (record->flags & RAWPMU_FLAG_MAP_PENDING && index < record->fresh) {
		finding.places.from = place_anyway(rules, record->pid, finding.branch.from);
		finding.places.to = place_anyway(rules, record->pid, finding.branch.to);
		finding.kind = finding.places.from->kind;
	}
	finding.rule = check_branch_by_files(rules, &finding.places);
	return finding.rule && finding.rule != RAWPMU_RULE_UNREADABLE ? finding : (struct rawpmu_finding){};
}

/* A place in a mapping that may have been rewritten is kept apart from the others. */
static bool is_rewritable(const struct rawpmu_place *place)
{
	return table_get(&object_of(place)->places[false], place->offset) == place;
}

bool needs_memory(const struct rawpmu_finding *finding)
{
	return finding->rule > RAWPMU_RULE_UNREADABLE &&
	       (is_rewritable(finding->places.from) || is_rewritable(finding->places.to));
}
