// SPDX-License-Identifier: LGPL-2.1-or-later
/* Remembers what each thread has done since its last checked call. */
#include <errno.h>
#include <string.h>

#include "core/failure.h"
#include "rules.h"
#include "trace/source/source.h"

struct rawpmu_rules *rawpmu_rules_open(struct rawpmu_source *source, unsigned int flags)
{
	struct rawpmu_rules *rules;

	if (!source || !source->symbols || flags & ~RAWPMU_RULES_NO_JIT) {
		rawpmu_fail(EINVAL, "rules need a live source that gives places, and take no unknown flag");
		return NULL;
	}
	rules = calloc(1, sizeof(*rules));
	if (!rules) {
		rawpmu_fail(ENOMEM, "%m");
		return NULL;
	}
	rules->source = source;
	rules->flags = flags;
	source->late.pins_files = true;
	return rules;
}

void rawpmu_rules_close(struct rawpmu_rules *rules)
{
	if (!rules)
		return;
	table_clear(&rules->branches, NULL);
	table_clear(&rules->frames, free);
	table_clear(&rules->suspects, free);
	free(rules);
}

void rawpmu_rules_allow(struct rawpmu_rules *rules,
			bool (*allows)(const struct rawpmu_place *target, void *arg), void *arg)
{
	rules->allows = allows;
	rules->allows_arg = arg;
}

/* One that may yet be excused must not hide one that is certain. */
static unsigned int rank(const struct rawpmu_finding *finding)
{
	return needs_memory(finding) ? 1 : 2 * finding->rule;
}

/* Keeps the first of the thread's worst findings, with a copy of its record. */
static void suspect(struct rawpmu_rules *rules, uint32_t tid, const struct rawpmu_finding *finding,
		    const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	size_t size = sizeof(*record) + record->nr_branches * sizeof(struct rawpmu_branch);
	struct suspect *kept = table_get(&rules->suspects, tid) ?:
			       table_add_zeroed(&rules->suspects, tid, sizeof(*kept));

	rules->is_out_of_memory |= !kept;
	if (!kept || rank(&kept->finding) >= rank(finding))
		return;
	kept->finding = *finding;
	kept->finding.earlier = memcpy(&kept->record, record, size);
	kept->finding.earlier_places = memcpy(&kept->places, places, sizeof(*places));
	kept->record.record.size = size;
	kept->record.record.flags &= ~(RAWPMU_FLAG_PAYLOAD | RAWPMU_FLAG_TIMING);
	kept->record.record.nr_counts = 0;
}

static void follow_branches(struct rawpmu_rules *rules, const struct rawpmu_record *record,
			    const struct rawpmu_places *places)
{
	if (!record->fresh ||
	    (!(record->flags & RAWPMU_FLAG_MAP_PENDING) &&
	     history_is_proper(rules, record, places, rawpmu_source_history_id(rules->source))))
		return;
	for (size_t i = 0; i < record->fresh; i++) {
		struct rawpmu_finding finding = finding_by_files(rules, record, places, i);

		if (finding.rule > RAWPMU_RULE_UNBACKED || (finding.rule && rules->flags & RAWPMU_RULES_NO_JIT))
			suspect(rules, record->tid, &finding, record, places);
	}
}

static void follow_suspects(struct rawpmu_rules *rules, const struct rawpmu_record *record,
			    bool was_checked)
{
	const struct suspect *creator;

	if (was_checked || record->type == RAWPMU_RECORD_EXEC || record->type == RAWPMU_RECORD_END)
		free(table_take(&rules->suspects, record->tid));
	if (record->type == RAWPMU_RECORD_EXEC)
		free(table_take(&rules->suspects, record->exec.old_tid));
	if (record->type != RAWPMU_RECORD_FORK || record->fork.flags & RAWPMU_FORK_UNTRACED)
		return;

	/* If records were lost, the id may still have its previous owner's. */
	free(table_take(&rules->suspects, record->fork.child));
	creator = table_get(&rules->suspects, record->tid);
	if (creator)
		suspect(rules, record->fork.child, &creator->finding, &creator->record.record,
			&creator->places);
}

int rawpmu_rules_follow(struct rawpmu_rules *rules, const struct rawpmu_record *record,
			const struct rawpmu_places *places, bool was_checked)
{
	rules->is_out_of_memory = false;
	if (!was_checked && record->type != RAWPMU_RECORD_END)
		follow_branches(rules, record, places);
	if (rules->suspects.count)
		follow_suspects(rules, record, was_checked);
	return rules->is_out_of_memory ? rawpmu_fail(ENOMEM, "out of memory for the rules") : 0;
}
