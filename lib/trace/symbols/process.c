// SPDX-License-Identifier: LGPL-2.1-or-later
/* Adds processes and their mappings to a handle, whether records or /proc gave them. */
#include "symbols.h"

struct process *get_process(struct rawpmu_symbols *symbols, uint32_t pid)
{
	struct process *process = table_get(&symbols->processes, pid);

	if (process)
		return process;
	process = table_add_zeroed(&symbols->processes, pid, sizeof(*process));
	if (process) {
		process->needs_reading = symbols->has_lost;
		process->jit.owner.pid = pid;
	}
	return process;
}

bool add_mapping(struct rawpmu_symbols *symbols, struct rawpmu *pmu, struct space *space,
		 const struct rawpmu_record *record)
{
	const struct rawpmu_map *map = &record->map;
	struct mapping mapping = {
		map->start, map->end, map->offset, .flags = map->flags, .time = symbols->now,
	};

	if (map->start >= map->end)
		return true;
	if (!(map->flags & RAWPMU_MAP_GONE)) {
		mapping.object = objects_get(&symbols->objects, pmu, record);
		if (!mapping.object)
			return false;
		symbols->places.mapped = &mapping.object->public;
	}
	return space_replace(space, &mapping) &&
	       (!(map->flags & RAWPMU_MAP_MISSED) ||
		space_mark_unknown(space, &mapping,
				   &symbols->objects.fileless[RAWPMU_OBJECT_UNKNOWN]));
}
