// SPDX-License-Identifier: GPL-2.0
/* Gives a sensitive call its verdict, by the rules and the profile. */
#include "common/message.h"
#include "guard/guard.h"
#include "profile/sensitive.h"

static bool is_in_profile(const struct rawpmu_place *target, void *profile)
{
	return profile_allows(profile, target);
}

void judge_begin(struct guard *guard, struct rawpmu_source *source)
{
	guard->source = source;
	guard->rules = rawpmu_rules_open(source, guard->no_jit ? RAWPMU_RULES_NO_JIT : 0);
	if (!guard->rules)
		die("%s", rawpmu_error());
	if (!guard->profile)
		return;
	rawpmu_rules_allow(guard->rules, is_in_profile, guard->profile);
	guard->departures = departures_open(guard->profile, rawpmu_source_get_info(source));
}

void judge_end(struct guard *guard)
{
	if (guard->departures)
		departures_close(guard->departures);
	rawpmu_rules_close(guard->rules);
}

void judge_follow(const struct rawpmu_record *record, const struct rawpmu_places *places, void *arg)
{
	bool was_checked = record->type == RAWPMU_RECORD_ENTER && sensitive_number(&record->syscall) >= 0;
	struct guard *guard = arg;

	if (rawpmu_rules_follow(guard->rules, record, places, was_checked))
		die("%s", rawpmu_error());
	if (guard->departures)
		departures_follow(guard->departures, record, places);
	if (guard->record_path)
		recording_add(record, places);
}

/* A call is only denied if we cannot tell. */
static enum rawpmu_verdict action_for(const struct guard *guard, const struct verdict *verdict)
{
	enum rawpmu_rule rule = verdict->finding.rule;

	if (guard->audit)
		return RAWPMU_ALLOW;
	if (verdict->departure)
		return verdict->departure->type == DEPARTURE_CHANGED ? RAWPMU_DENY : RAWPMU_KILL;
	if (rule == RAWPMU_RULE_UNBACKED)
		return guard->no_jit ? RAWPMU_KILL : RAWPMU_ALLOW;
	return rule == RAWPMU_RULE_GAP || rule == RAWPMU_RULE_UNREADABLE ? RAWPMU_DENY : RAWPMU_KILL;
}

bool judge_call(struct guard *guard, struct verdict *verdict, const struct rawpmu_finding *finding)
{
	const struct departure *departure = NULL;
	bool is_tolerated;

	if (!finding)
		die("%s", rawpmu_error());
	is_tolerated = !finding->rule || (finding->rule == RAWPMU_RULE_UNBACKED && !guard->no_jit);
	if (is_tolerated && guard->departures)
		departure = departures_check(guard->departures, verdict->call, verdict->places, verdict->nr);
	if (is_tolerated && !departure &&
	    (!finding->rule || (guard->profile && profile_allows_unbacked(guard->profile))))
		return false;

	verdict->departure = departure;
	verdict->finding = !departure ? *finding : (struct rawpmu_finding){
		.has_branch = departure->has_branch,
		.kind = departure->has_branch ? departure->places.from->kind : 0,
		.branch = departure->branch,
		.places = departure->places,
	};
	verdict->action = action_for(guard, verdict);
	return true;
}
