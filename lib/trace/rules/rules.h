/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of a struct rawpmu_rules. */
#ifndef TRACE_RULES_H
#define TRACE_RULES_H

#include "rawpmu-rules.h"
#include "trace/flow/flow.h"
#include "trace/symbols/symbols.h"

struct rawpmu_rules {
	struct rawpmu_source *source;
	unsigned int flags;
	bool (*allows)(const struct rawpmu_place *target, void *arg);
	void *allows_arg;

	struct table branches;	/* what files say of each, by the ids of its places */
	struct table frames;	/* of stack.c, by a place's id */
	struct table suspects;	/* by tid */
	/* The ids of histories in which files show every branch to be proper. */
	uint64_t proper_histories[NR_HISTORIES];
	bool is_out_of_memory;
	struct rawpmu_finding result;
};

/* What a thread has to answer for at its next checked call. */
struct suspect {
	struct rawpmu_finding finding;
	struct rawpmu_snapshot record;
	struct rawpmu_places places;
};

/* NULL unless the place is in an ELF file that is still open. */
static inline struct image *image_of(const struct rawpmu_place *place)
{
	struct image *image = object_of(place)->image;

	return image && image->fd >= 0 ? image : NULL;
}

static inline bool is_unbacked(const struct object *object)
{
	return object->public.type == RAWPMU_OBJECT_ANON || object->is_memory;
}

static inline bool is_allowed(const struct rawpmu_rules *rules, const struct rawpmu_place *target)
{
	return rules->allows && rules->allows(target, rules->allows_arg);
}

static inline struct rawpmu_finding finding_of_branch(enum rawpmu_rule rule,
						      const struct rawpmu_record *record,
						      const struct rawpmu_places *places, size_t index)
{
	return (struct rawpmu_finding){
		.rule = rule,
		.has_branch = true,
		.kind = places->branches[index].from->kind,
		.branch = rawpmu_branches(record)[index],
		.places = places->branches[index],
	};
}

/* files.c. RAWPMU_RULE_UNREADABLE says here that only the process's memory can tell. */
enum rawpmu_rule check_branch_by_files(struct rawpmu_rules *rules,
				       const struct rawpmu_branch_places *branch);

/* Whether that gives RAWPMU_RULE_NONE for the whole history, whose id may be 0. */
bool history_is_proper(struct rawpmu_rules *rules, const struct rawpmu_record *record,
		       const struct rawpmu_places *places, uint64_t id);

/* For one of a record's branches. It is empty if only memory can tell. */
struct rawpmu_finding finding_by_files(struct rawpmu_rules *rules, const struct rawpmu_record *record,
				       const struct rawpmu_places *places, size_t index);

/* Whether such a finding holds only if the code in memory is still the file's. */
bool needs_memory(const struct rawpmu_finding *finding);

/* stack.c. For a thread that waits in an exec. */
struct rawpmu_finding check_stack(struct rawpmu_rules *rules, const struct rawpmu_record *call,
				  const struct rawpmu_inspection *at_call);

#endif /* TRACE_RULES_H */
