// SPDX-License-Identifier: LGPL-2.1-or-later
/* Executable mappings: which of them can change, and their MAP records. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "proc-maps.h"
#include "step.h"

/* The mappings that the reader knows a process to have. */
struct told {
	struct told *next;
	pid_t pid;
	struct rawpmu_map *maps;
	size_t count;
};

typedef void code_visitor(struct step_thread *thread, const struct rawpmu_map *map,
			  const char *name, void *arg);

static struct told *all_told;

static void visit_code(struct step_thread *thread, void *arg, code_visitor *visit)
{
	FILE *file = step_open_proc(thread->tid, "maps");
	char *line = NULL;
	size_t room = 0;

	if (!file)
		return;
	while (getline(&line, &room, file) > 0) {
		struct rawpmu_map map;
		const char *name = parse_code_mapping(line, &map);

		if (name)
			visit(thread, &map, name, arg);
	}
	free(line);
	fclose(file);
}

static void note_fixed(struct step_thread *thread, const struct rawpmu_map *map,
		       const char *name, void *unused)
{
	struct step_range range = { map->start, map->end }, *grown;
	struct step_maps *maps = &thread->maps;

	/* A shared mapping can be written through another one. */
	if (map->flags & (RAWPMU_MAP_WRITABLE | RAWPMU_MAP_SHARED))
		return;
	if (!strcmp(name, "[vdso]"))
		maps->vdso = range;

	/* Code that is left out is stepped: slower, and as right. */
	grown = reallocarray(maps->fixed, maps->nr_fixed + 1, sizeof(range));
	if (grown) {
		maps->fixed = grown;
		maps->fixed[maps->nr_fixed++] = range;
	}
}

void step_refresh_maps(struct step_thread *thread)
{
	if (thread->maps.generation == step_tracer.maps_generation)
		return;
	thread->maps = (struct step_maps){
		.fixed = thread->maps.fixed,
		.generation = step_tracer.maps_generation,
	};
	visit_code(thread, NULL, note_fixed);
}

static struct told **link_to(pid_t pid)
{
	struct told **link = &all_told;

	while (*link && (*link)->pid != pid)
		link = &(*link)->next;
	return link;
}

/* NULL if there are no MAP records to make. */
static struct told *told_of(pid_t pid)
{
	struct told **link = link_to(pid);

	if (*link || !(step_tracer.config->flags & RAWPMU_TRACE_MAPS))
		return *link;
	*link = calloc(1, sizeof(**link));
	if (*link)
		(*link)->pid = pid;
	else
		step_tracer.error = ENOMEM;
	return *link;
}

static void append(struct told *told, const struct rawpmu_map *map)
{
	struct rawpmu_map *grown = reallocarray(told->maps, told->count + 1, sizeof(*map));

	if (grown) {
		told->maps = grown;
		told->maps[told->count++] = *map;
	} else {
		step_tracer.error = ENOMEM;
	}
}

/* Both lists are in order of address, so one pass finds the differences. */
struct comparison {
	struct told now;
	const struct told *before;
	size_t passed;
};

static void tell_gone_below(struct step_thread *thread, struct comparison *comparison,
			    uint64_t address, const struct rawpmu_map *survivor)
{
	for (; comparison->passed < comparison->before->count; comparison->passed++) {
		const struct rawpmu_map *old = &comparison->before->maps[comparison->passed];

		if (old->start >= address || (survivor && !memcmp(old, survivor, sizeof(*old))))
			break;
		step_emit_map(thread, &(struct rawpmu_map){
			.start = old->start,
			.end = old->end,
			.flags = RAWPMU_MAP_GONE,
		}, "");
	}
}

static void tell_if_new(struct step_thread *thread, const struct rawpmu_map *map,
			const char *name, void *arg)
{
	struct comparison *comparison = arg;
	const struct told *before = comparison->before;

	tell_gone_below(thread, comparison, map->end, map);
	if (comparison->passed < before->count &&
	    before->maps[comparison->passed].start == map->start)
		comparison->passed++;
	else
		step_emit_map(thread, map, name);
	append(&comparison->now, map);
}

void step_tell_maps(struct step_thread *thread)
{
	struct told *told = told_of(thread->pid);
	struct comparison comparison = { .before = told };

	if (!told)
		return;
	visit_code(thread, &comparison, tell_if_new);
	/* A process with no code at all is dying, or has hidden its mappings. */
	if (!comparison.now.count)
		return;
	tell_gone_below(thread, &comparison, UINT64_MAX, NULL);
	free(told->maps);
	told->maps = comparison.now.maps;
	told->count = comparison.now.count;
}

void step_inherit_maps(pid_t child, pid_t parent)
{
	const struct told *from = told_of(parent);
	struct told *to = told_of(child);

	for (size_t i = 0; from && to && from != to && i < from->count; i++)
		append(to, &from->maps[i]);
}

void step_forget_maps(pid_t pid)
{
	struct told **link = link_to(pid), *told = *link;

	if (!told)
		return;
	*link = told->next;
	free(told->maps);
	free(told);
}
