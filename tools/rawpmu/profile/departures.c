// SPDX-License-Identifier: GPL-2.0
/* Compares the site of a sensitive call, and the path to it, with a profile. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/escape.h"
#include "common/message.h"
#include "profile/locate.h"
#include "profile/paths.h"
#include "profile/profile.h"
#include "profile/sensitive.h"
#include "rawpmu-syscalls.h"

struct departures {
	const struct profile *profile;
	struct paths *paths;
	struct locator locator;
	bool covers_all;	/* a learnt run had every syscall, so one that it lacks was never made */
	bool saw_as_much;	/* each learnt run showed as much of a path as this source does */
	bool has_site[RAWPMU_MAX_SYSCALLS];
	struct departure departure;
};

static void require_learnt_syscalls(const struct profile *profile)
{
	for (int nr = 0; nr < RAWPMU_MAX_SYSCALLS; nr++) {
		if (sensitive_was_added(nr) && !lines_find(profile, &(struct line){ .type = LINE_SYSCALL, .number = nr }))
			die("the profile was not learnt with -e %s, so it cannot judge those calls: learn it again",
			    rawpmu_syscall_name(RAWPMU_ABI_X86_64, nr));
	}
}

struct departures *departures_open(const struct profile *profile, const struct rawpmu_file_info *info)
{
	struct departures *departures = allocated(calloc(1, sizeof(*departures)));
	struct trace_view view;
	const char *fault = paths_view(info, &view);
	bool has_runs = false;

	if (fault)
		die("cannot compare the trace with a profile: %s", fault);
	departures->profile = profile;
	departures->saw_as_much = true;
	for (size_t i = 0; i < profile->nr_lines; i++) {
		const struct line *line = profile->lines[i];

		if (line->type == LINE_SITE)
			departures->has_site[line->number] = true;
		if (line->type != LINE_RECORDED)
			continue;
		has_runs = true;
		departures->covers_all |= !line->view.is_chosen;
		departures->saw_as_much &= !line->view.is_chosen && !(line->view.kinds & ~view.kinds);
		view.depth = MIN(view.depth, line->view.depth);
	}
	if (has_runs)
		require_learnt_syscalls(profile);
	departures->paths = paths_open(view.depth, false);
	return departures;
}

void departures_close(struct departures *departures)
{
	if (!departures)
		return;
	paths_close(departures->paths);
	locator_clear(&departures->locator);
	free(departures);
}

void departures_follow(struct departures *departures, const struct rawpmu_record *record,
		       const struct rawpmu_places *places)
{
	paths_follow(departures->paths, record, places);
}

bool departures_lacks_entry(struct departures *departures, const struct rawpmu_record *record)
{
	return paths_lacks_entry(departures->paths, record);
}

static const struct located_file *compare_file(struct departures *departures, const struct rawpmu_object *object)
{
	struct located_file *file = locate_file(&departures->locator, object);
	const struct profile *profile = departures->profile;
	bool has_namesake = false;
	char *path;

	if (file->is_seen)
		return file;
	path = escape_text(object->path);
	file->is_seen = true;
	file->is_listed = file->id[0] == '[';
	for (size_t i = 0; i < profile->nr_lines; i++) {
		const struct line *line = profile->lines[i];

		if (line->type == LINE_FILE) {
			file->is_listed |= !strcmp(line->to.id, file->id);
			has_namesake |= is_same_name(line->path, path);
		}
	}
	file->has_changed = has_namesake && !file->is_listed;
	free(path);
	return file;
}

/* The length without the suffix of large files, since open64 and open are one function. */
static size_t without_64(const char *name, size_t length)
{
	return length > 2 && !strncmp(name + length - 2, "64", 2) ? length - 2 : length;
}

/* Whether a stub is named after the function, which may go by an alias such as __libc_fork. */
static bool is_stub_of(const struct rawpmu_place *stub, const struct rawpmu_place *function)
{
	const char *wanted, *end;
	size_t length;

	if (!is_stub(stub))
		return false;
	/* An ifunc chose it. */
	if (!function->symbol)
		return true;
	wanted = stub->symbol + strspn(stub->symbol, "_");
	length = without_64(wanted, strlen(wanted) - strlen("@plt"));
	end = function->symbol + without_64(function->symbol, strlen(function->symbol));
	if ((size_t)(end - function->symbol) < length || strncmp(end - length, wanted, length) != 0)
		return false;
	return end - length == function->symbol || *(end - length - 1) == '_';
}

/* NULL if the profile has the step, or could not have seen it. Otherwise the cause. */
static const char *compare_step(struct departures *departures, const struct rawpmu_branch_places *step,
				int nr, bool is_sure)
{
	const struct profile *profile = departures->profile;
	struct line key = { .type = LINE_BRANCH, .number = nr };

	if (!locate_branch(&departures->locator, step, &key) || lines_find(profile, &key) ||
	    profile_allows(profile, step->to))
		return NULL;
	/* With lazy binding, a function's first call comes from the loader and the rest from its stub. */
	if (is_stub_of(step->from, step->to)) {
		key.from = (struct location){ .id = ID_LOADER };
		if (!is_sure || !departures->saw_as_much || lines_find(profile, &key))
			return NULL;
	}
	if (!lines_find_target(profile, nr, key.to))
		return departures->saw_as_much ? "a branch that the profile lacks" : NULL;
	if (!strcmp(key.from.id, ID_LOADER) && !is_stub(step->from))
		return NULL;
	/* The learnt runs saw the way on from this target, so they would have seen this way to it. */
	return "a branch to a target that the profile has only from elsewhere";
}

/* The oldest step that departs is the one that was diverted, and the rest follow from it. */
static bool path_departs(struct departures *departures, const struct path *path, int nr)
{
	for (unsigned int i = 0; i < path->nr_steps; i++) {
		const struct step *step = path->steps[i];
		const char *cause = compare_step(departures, &step->places, nr, i >= path->nr_unsure);

		if (cause) {
			departures->departure = (struct departure){
				.cause = cause, .has_branch = true, .branch = step->branch, .places = step->places,
			};
			return true;
		}
	}
	return false;
}

static bool site_departs(struct departures *departures, const struct rawpmu_place *site, int nr)
{
	struct line key = { .type = LINE_SITE, .number = nr, .to = locate(&departures->locator, site) };

	if (!departures->has_site[nr])
		departures->departure = (struct departure){ .cause = "a syscall that the profile lacks" };
	else if (site->object->type != RAWPMU_OBJECT_UNKNOWN && !lines_find(departures->profile, &key))
		departures->departure = (struct departure){ .cause = "a site of this syscall that the profile lacks" };
	else
		return false;
	return !profile_allows(departures->profile, site);
}

static void blame_if_changed(struct departures *departures, const struct rawpmu_place *place)
{
	struct departure *departure = &departures->departure;

	if (departure->object || !compare_file(departures, place->object)->has_changed)
		return;
	departure->type = DEPARTURE_CHANGED;
	departure->object = place->object;
	departure->cause = place->object->build_id_size ?
			   "the profile is of another build of this file" :
			   "this file has no build id, and its size or date is not the profile's";
}

/* New code may well take a new way through files that have stayed the same. */
static void find_changed_file(struct departures *departures, const struct path *path,
			      const struct rawpmu_record *call, const struct rawpmu_places *places)
{
	for (unsigned int i = 0; i < path->nr_steps; i++) {
		blame_if_changed(departures, path->steps[i]->places.from);
		blame_if_changed(departures, path->steps[i]->places.to);
	}
	blame_if_changed(departures, places->ip);
	for (unsigned int i = 0; i < call->nr_branches; i++)
		blame_if_changed(departures, places->branches[i].from);
}

const struct departure *departures_check(struct departures *departures, const struct rawpmu_record *call,
					 const struct rawpmu_places *places, int nr)
{
	const struct path *path;

	if (!departures->covers_all && !departures->has_site[nr])
		return NULL;
	path = paths_find(departures->paths, call, places);
	if (!path_departs(departures, path, nr) && !site_departs(departures, places->ip, nr))
		return NULL;
	find_changed_file(departures, path, call, places);
	return &departures->departure;
}
