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

#define CACHE_SLOTS	1021
#define STUB_SIZE	16
#define NEW_BRANCH	"a branch that the profile lacks"

/* A branch that the profile has for a syscall. */
struct known_branch {
	struct rawpmu_branch_places places;
	int nr;
};

struct departures {
	const struct profile *profile;
	struct paths *paths;
	struct locator locator;
	bool covers_all;	/* a learnt run had every syscall, so one that it lacks was never made */
	/* The learnt runs would have shown any step among this many of a history's newest branches. */
	unsigned int sight;
	unsigned int unsure_sight;	/* likewise for a step that may have returned */
	bool has_changed_file;	/* one has been mapped */
	bool has_site[RAWPMU_MAX_SYSCALLS];
	struct known_branch known[CACHE_SLOTS];
	struct departure departure;
	char cause[RAWPMU_MAP_NAME_SIZE + 128];
};

static void require_learnt_syscalls(const struct profile *profile)
{
	for (int nr = 0; nr < RAWPMU_MAX_SYSCALLS; nr++) {
		struct line key = { .type = LINE_SYSCALL, .number = nr };

		if (sensitive_was_added(nr) && !lines_find(profile, &key))
			die("the profile was not learnt with -e %s, so it cannot judge those calls: learn it again",
			    rawpmu_syscall_name(RAWPMU_ABI_X86_64, nr));
	}
}

/* The run that showed least decides. A path is not always as long, so a quarter of the depth is a margin. */
static void take_view(struct departures *departures, struct trace_view learnt, struct trace_view ours)
{
	unsigned int sight = learnt.is_chosen || learnt.kinds & ~ours.kinds ? 0 : learnt.depth * 3 / 4;

	departures->covers_all |= !learnt.is_chosen;
	departures->sight = MIN(departures->sight, sight);
	if (ours.is_chosen || ours.kinds != learnt.kinds)
		sight = 0;
	departures->unsure_sight = MIN(departures->unsure_sight, sight);
}

struct departures *departures_open(const struct profile *profile, const struct rawpmu_file_info *info)
{
	struct departures *departures = allocated(calloc(1, sizeof(*departures)));
	struct trace_view view;
	const char *fault = paths_view(info, &view);
	bool has_runs = false, has_learnt = false;

	if (fault)
		die("cannot compare the trace with a profile: %s", fault);
	departures->profile = profile;
	departures->sight = RAWPMU_MAX_DEPTH;
	departures->unsure_sight = RAWPMU_MAX_DEPTH;
	for (size_t i = 0; i < profile->nr_lines; i++) {
		const struct line *line = profile->lines[i];

		has_learnt |= line->type == LINE_BRANCH || line->type == LINE_FILE || line->type == LINE_SITE;
		if (line->type == LINE_SITE)
			departures->has_site[line->number] = true;
		if (line->type == LINE_RECORDED) {
			has_runs = true;
			take_view(departures, line->view, view);
		}
	}
	/* Otherwise one that was cut short would let everything pass. */
	if (has_learnt && !has_runs)
		die("the profile is incomplete: it has learnt lines, but no line 'recorded'");
	if (has_runs)
		require_learnt_syscalls(profile);
	departures->paths = paths_open(false);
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

bool departures_lacks_entry(struct departures *departures, const struct rawpmu_record *record)
{
	return paths_lacks_entry(departures->paths, record);
}

/* Whether the profile lacks the file, but has another of its name. */
static bool has_changed(struct departures *departures, const struct rawpmu_object *object)
{
	struct located_file *file = locate_file(&departures->locator, object);
	const struct profile *profile = departures->profile;
	bool is_listed = false, has_namesake = false;
	char *path;

	if (file->is_seen || file->id[0] == '[')
		return file->has_changed;
	path = escape_text(object->path);
	for (size_t i = 0; i < profile->nr_lines && !is_listed; i++) {
		const struct line *line = profile->lines[i];

		if (line->type == LINE_FILE) {
			is_listed = !strcmp(line->to.id, file->id);
			has_namesake |= is_same_name(line->path, path);
		}
	}
	free(path);
	file->is_seen = true;
	file->has_changed = has_namesake && !is_listed;
	return file->has_changed;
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

/* The stubs of i386 have no names, nor do those of a file without section headers. */
static bool may_be_stub(const struct rawpmu_branch_places *branch)
{
	return branch->from->kind == RAWPMU_BRANCH_IND_JUMP && !branch->from->symbol &&
	       branch->from->offset % STUB_SIZE == 0;
}

/* With lazy binding, a function's first call comes from the loader, and the rest from its stub. */
static bool has_other_binding(const struct profile *profile, struct line key)
{
	if (!strcmp(key.from.id, ID_LOADER))
		return lines_find_target(profile, key.number, key.to);
	key.from = (struct location){ .id = ID_LOADER };
	return lines_find(profile, &key);
}

static struct known_branch *known_slot(struct departures *departures, const struct rawpmu_branch_places *branch, int nr)
{
	return &departures->known[(branch->from->id * 31 + branch->to->id + nr) % CACHE_SLOTS];
}

/* NULL if the profile has the step, or may have had no way to see it. Otherwise the cause. */
static const char *compare_step(struct departures *departures, const struct path *path, unsigned int index, int nr)
{
	const struct rawpmu_branch_places *branch = &path->steps[index]->places;
	const struct profile *profile = departures->profile;
	struct line key = { .type = LINE_BRANCH, .number = nr };
	bool is_sure = index >= path->nr_unsure;
	bool was_in_sight = step_depth(path, path->steps[index]) <=
			    (is_sure ? departures->sight : departures->unsure_sight);

	if (!locate_branch(&departures->locator, branch, &key) || lines_find(profile, &key) ||
	    profile_allows(profile, branch->to)) {
		*known_slot(departures, branch, nr) = (struct known_branch){ *branch, nr };
		return NULL;
	}
	/* A call by name has not been diverted, so only a certain one counts. */
	if (!strcmp(key.from.id, ID_LOADER) || is_stub_of(branch->from, branch->to)) {
		bool is_certain = is_sure && was_in_sight && !is_inner_jump(branch);

		return is_certain && !has_other_binding(profile, key) ? NEW_BRANCH : NULL;
	}
	if (may_be_stub(branch)) {
		if (has_other_binding(profile, key))
			return NULL;
		was_in_sight &= is_sure;
	}
	/*
	 * The learnt runs saw the way on from a known target, so they would have seen this way to it.
	 * That does not hold for a jump whose return may have gone unnoticed.
	 */
	if ((was_in_sight || !is_inner_jump(branch)) && lines_find_target(profile, nr, key.to))
		return "a branch to a target that the profile has only from elsewhere";
	return was_in_sight ? NEW_BRANCH : NULL;
}

/* The oldest step that departs is the one that was diverted, and the rest follow from it. */
static bool path_departs(struct departures *departures, const struct path *path, int nr)
{
	for (unsigned int i = 0; i < path->nr_steps; i++) {
		const struct step *step = path->steps[i];
		const struct known_branch *known = known_slot(departures, &step->places, nr);
		const char *cause;

		if (known->places.from == step->places.from && known->places.to == step->places.to && known->nr == nr)
			continue;
		cause = compare_step(departures, path, i, nr);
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
	return true;
}

static bool is_library(const struct rawpmu_object *object)
{
	return strstr(basename(object->path), ".so");
}

/*
 * New code may well take a new way through files that have stayed the same. A library that has
 * changed matters only then, but a program's own calls cannot be judged at all.
 */
static const struct rawpmu_object *find_changed_file(struct departures *departures, const struct path *path,
						     const struct rawpmu_place *site, bool departs)
{
	const struct rawpmu_object *last = site->object;

	if (has_changed(departures, last))
		return last;
	for (uint64_t at = path->end; at-- > path->start;) {
		const struct rawpmu_object *object = path->ring[at % PATH_ROOM].places.from->object;

		if (object != last && has_changed(departures, object) && (departs || !is_library(object)))
			return object;
		last = object;
	}
	if (departs && departures->departure.has_branch &&
	    has_changed(departures, departures->departure.places.to->object))
		return departures->departure.places.to->object;
	return NULL;
}

static void blame(struct departures *departures, const struct rawpmu_object *object)
{
	snprintf(departures->cause, sizeof(departures->cause), "%.*s has changed since the profile was learnt: %s",
		 RAWPMU_MAP_NAME_SIZE, object->path,
		 object->build_id_size ? "it has another build id" : "it has no build id, and another size or date");
	departures->departure = (struct departure){
		.type = DEPARTURE_CHANGED, .cause = departures->cause, .object = object,
	};
}

const struct departure *departures_check(struct departures *departures, const struct rawpmu_record *call,
					 const struct rawpmu_places *places, int nr)
{
	const struct rawpmu_object *changed = NULL;
	const struct path *path;
	bool departs;

	if (!departures->covers_all && !departures->has_site[nr])
		return NULL;
	path = paths_find(departures->paths, call, places);
	departs = path_departs(departures, path, nr) || site_departs(departures, places->ip, nr);
	if (departs || departures->has_changed_file)
		changed = find_changed_file(departures, path, places->ip, departs);
	if (changed)
		blame(departures, changed);
	return departs || changed ? &departures->departure : NULL;
}

void departures_follow(struct departures *departures, const struct rawpmu_record *record,
		       const struct rawpmu_places *places)
{
	if (record->type == RAWPMU_RECORD_MAP)
		departures->has_changed_file |= has_changed(departures, places->mapped);
	else
		paths_follow(departures->paths, record, places);
}
