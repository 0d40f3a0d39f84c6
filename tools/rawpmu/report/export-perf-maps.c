// SPDX-License-Identifier: GPL-2.0
/*
 * The records that perf needs to name addresses. perf uses the latest mapping of
 * an address, and never unmaps. Where that may not be the file that a branch ran
 * in, we add a correction: a mapping of that one address.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "rawpmu-args.h"
#include "report/export-perf.h"
#include "report/tally.h"

#define NR_RECENT	4096

/* A correction is valid until another mapping is written, which starts a new generation. */
struct correction {
	uint64_t address, generation;
	const struct rawpmu_place *place;
	uint32_t pid;
};

static struct {
	struct tally corrected;	/* addresses, in any process */
	bool corrects_all;
	uint64_t generation;
	struct correction recent[NR_RECENT];
} maps;

/* perf checks a build id itself. Without one, a changed file must not be found. */
static void put_mapping(const struct rawpmu_record *record, const struct rawpmu_map *map,
			const struct rawpmu_object *object)
{
	bool has_id = perf_file_add_build_id(object);
	struct {
		uint32_t pid, tid;
		uint64_t start, size, offset;
		uint8_t build_id_size, reserved[3], build_id[PERF_LONGEST_BUILD_ID];
		uint32_t protection, flags;
	} body = {
		record->pid, record->tid, map->start, map->end - map->start, map->offset,
		.protection = PROT_READ | PROT_EXEC | (map->flags & RAWPMU_MAP_WRITABLE ? PROT_WRITE : 0),
		.flags = map->flags & RAWPMU_MAP_SHARED ? MAP_SHARED : MAP_PRIVATE,
	};
	bool is_unsure = object->type == RAWPMU_OBJECT_FILE && object->path[0] == '/' &&
			 !has_id && (object->changed || !object->size);
	char name[PERF_LONGEST_PATH + 1];

	if (has_id) {
		body.build_id_size = object->build_id_size;
		memcpy(body.build_id, object->build_id, object->build_id_size);
	}
	snprintf(name, sizeof(name), "%s%s",
		 object->type == RAWPMU_OBJECT_ANON ? "//anon" : object->path,
		 is_unsure ? " (changed)" : "");
	perf_file_put(PERF_RECORD_MMAP2,
		      PERF_RECORD_MISC_USER | (has_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0),
		      &body, sizeof(body), name);
}

static bool needs_correction(uint64_t address, const struct rawpmu_place *place)
{
	if (place->object->type == RAWPMU_OBJECT_KERNEL)
		return false;
	if (place->object->type == RAWPMU_OBJECT_UNKNOWN && !maps.corrects_all)
		maps.corrects_all = !tally_add(&maps.corrected, &address, sizeof(address), false);
	return maps.corrects_all ||
	       (maps.corrected.count && tally_find(&maps.corrected, &address, sizeof(address)));
}

static __attribute__((noinline)) bool correct(const struct rawpmu_record *record, uint64_t address,
					      const struct rawpmu_place *place)
{
	struct rawpmu_map map = { .start = address, .end = address + 1, .offset = place->offset };
	struct correction *last = &maps.recent[address % NR_RECENT];

	if (!needs_correction(address, place))
		return false;
	if (last->address == address && last->generation == maps.generation &&
	    last->place == place && last->pid == record->pid)
		return true;
	/* perf takes any mapping of the vDSO to begin at its start. */
	if (!strcmp(place->object->path, "[vdso]")) {
		map.start -= map.offset;
		map.offset = 0;
		maps.generation++;
	}
	put_mapping(record, &map, place->object);
	*last = (struct correction){ address, maps.generation, place, record->pid };
	return true;
}

bool perf_maps_correct(const struct rawpmu_record *record, uint64_t address,
		       const struct rawpmu_place *place)
{
	/* Most traces have no address to correct. */
	if (!perf_maps_version() && place->object->type != RAWPMU_OBJECT_UNKNOWN)
		return false;
	return correct(record, address, place);
}

uint64_t perf_maps_version(void)
{
	return maps.corrected.count + maps.corrects_all;
}

static void put_fork(const struct rawpmu_record *record)
{
	struct {
		uint32_t pid, creator_pid, tid, creator_tid;
		uint64_t time;
	} body = {
		record->fork.flags & RAWPMU_FORK_THREAD ? record->pid : record->fork.child,
		record->pid, record->fork.child, record->tid, record->time_ns,
	};

	perf_file_put(PERF_RECORD_FORK, 0, &body, sizeof(body), NULL);
}

static void put_exec(const struct rawpmu_record *record)
{
	char comm[sizeof(record->exec.comm) + 1] = {};
	uint32_t ids[] = { record->pid, record->tid };

	memcpy(comm, record->exec.comm, sizeof(record->exec.comm));
	perf_file_put(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, ids, sizeof(ids), comm);
}

void perf_maps_name_thread(const struct rawpmu_record *record)
{
	const struct rawpmu_identity *identity = rawpmu_record_identity(record);
	uint32_t ids[] = { record->pid, record->tid };

	if (identity)
		perf_file_put(PERF_RECORD_COMM, 0, ids, sizeof(ids), identity->comm);
}

void perf_maps_follow(const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	if (record->type == RAWPMU_RECORD_MAP && !(record->map.flags & RAWPMU_MAP_GONE)) {
		put_mapping(record, &record->map, places->mapped);
		maps.generation++;
	} else if (record->type == RAWPMU_RECORD_FORK) {
		put_fork(record);
		maps.generation++;
	} else if (record->type == RAWPMU_RECORD_EXEC) {
		put_exec(record);
	} else if (record->type == RAWPMU_RECORD_LOST) {
		/* Map records may have been among them. */
		maps.corrects_all = true;
	}
}

void perf_maps_free(void)
{
	tally_free(&maps.corrected);
	memset(&maps, 0, sizeof(maps));
}
