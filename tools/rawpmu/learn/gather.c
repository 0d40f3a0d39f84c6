// SPDX-License-Identifier: GPL-2.0
/* Gathers the files of a run, and the sites and paths of its sensitive calls. */
#include <stdlib.h>

#include "common/escape.h"
#include "common/message.h"
#include "learn/gather.h"
#include "profile/sensitive.h"

void gather_begin(struct gatherer *gatherer, const struct rawpmu_file_info *info, const char *name)
{
	struct line line = { .type = LINE_RECORDED };
	const char *fault = paths_view(info, &line.view);

	if (fault)
		die("cannot learn from %s: %s", name, fault);
	if (line.view.is_chosen)
		note("%s has only chosen syscalls, so it says nothing about the others", name);
	if (line.view.is_chosen || line.view.kinds != PATH_KINDS)
		note("%s shows only part of each path, so guard will catch less: record with -j any_ret,ind_call,ind_jmp and without -e",
		     name);
	lines_add(gatherer->learnt, &line);
	gatherer->paths = paths_open(true);
}

void gather_end(struct gatherer *gatherer)
{
	paths_close(gatherer->paths);
	locator_clear(&gatherer->locator);
}

static void gather_file(struct gatherer *gatherer, const struct rawpmu_object *object)
{
	struct located_file *file = locate_file(&gatherer->locator, object);
	char *path;

	if (file->is_seen || file->id[0] == '[')
		return;
	file->is_seen = true;
	path = escape_text(object->path);
	lines_add(gatherer->learnt, &(struct line){ .type = LINE_FILE, .to.id = file->id, .path = path });
	free(path);
}

static void gather_line(struct gatherer *gatherer, const struct line *key, const struct rawpmu_place *from,
			const struct rawpmu_place *to)
{
	if (lines_find(gatherer->learnt, key))
		return;
	lines_add(gatherer->learnt, key)->comment = name_places(from, to);
	if (!lines_find(gatherer->known, key))
		gatherer->last_new_call = gatherer->nr_calls;
}

static void gather_call(struct gatherer *gatherer, const struct rawpmu_record *call,
			const struct rawpmu_places *places, int nr)
{
	const struct path *path = paths_find(gatherer->paths, call, places);
	struct line key = { .type = LINE_SITE, .number = nr, .to = locate(&gatherer->locator, places->ip) };

	gatherer->nr_calls++;
	if (places->ip->object->type != RAWPMU_OBJECT_UNKNOWN)
		gather_line(gatherer, &key, NULL, places->ip);
	key.type = LINE_BRANCH;
	for (unsigned int i = 0; i < path->nr_steps; i++) {
		const struct rawpmu_branch_places *step = &path->steps[i]->places;

		if (locate_branch(&gatherer->locator, step, &key))
			gather_line(gatherer, &key, step->from, step->to);
	}
}

static bool runs_unbacked(const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	for (unsigned int i = 0; i < record->fresh; i++) {
		if (places->branches[i].from->object->type == RAWPMU_OBJECT_ANON ||
		    places->branches[i].to->object->type == RAWPMU_OBJECT_ANON)
			return true;
	}
	return record->type == RAWPMU_RECORD_ENTER && places->ip->object->type == RAWPMU_OBJECT_ANON;
}

void gather_record(struct gatherer *gatherer, const struct rawpmu_record *record,
		   const struct rawpmu_places *places)
{
	int nr = record->type == RAWPMU_RECORD_ENTER ? sensitive_number(&record->syscall) : -1;

	if (record->type == RAWPMU_RECORD_MAP) {
		gather_file(gatherer, places->mapped);
		return;
	}
	if (nr >= 0)
		gather_call(gatherer, record, places, nr);
	if (!gatherer->has_unbacked && runs_unbacked(record, places)) {
		gatherer->has_unbacked = true;
		lines_add(gatherer->learnt, &(struct line){ .type = LINE_UNBACKED });
	}
	paths_follow(gatherer->paths, record, places);
}
