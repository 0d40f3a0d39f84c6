// SPDX-License-Identifier: GPL-2.0
/* perf.data: one sample for each record that has branches, and what perf needs to name them. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "escape.h"
#include "export.h"
#include "message.h"
#include "output.h"

#define FEATURE_BRANCH_STACK	15
#define RECORD_EVENT_UPDATE	78
#define UPDATE_NAME		2
#define LONGEST_BUILD_ID	20
/* perf's own room for a path. */
#define LONGEST_PATH		4095

struct section {
	uint64_t offset;
	uint64_t size;
};

static struct file_head {
	struct {
		char magic[8];
		uint64_t size;
		uint64_t attr_size;
		struct section attrs;
		struct section data;
		struct section event_types;
		uint64_t features[4];
	} header;
	/* Only as long as it was when branch stacks came, so that any perf takes it. */
	uint8_t attr[PERF_ATTR_SIZE_VER2];
	struct section ids;
} head;

static FILE *file;
static bool has_lost;

static void put(const void *bytes, size_t size)
{
	fwrite_unlocked(bytes, 1, size, file);
	head.header.data.size += size;
}

static void put_event(uint32_t type, uint16_t misc, const void *body, size_t size, const char *name)
{
	static const char zeros[sizeof(uint64_t)];
	char *text = name ? escape_text(name) : NULL;
	size_t length = text ? strnlen(text, LONGEST_PATH) : 0;
	size_t padding = text ? sizeof(zeros) - length % sizeof(zeros) : 0;
	struct perf_event_header header = { type, misc, sizeof(header) + size + length + padding };

	put(&header, sizeof(header));
	put(body, size);
	if (text) {
		put(text, length);
		put(zeros, padding);
	}
	free(text);
}

static uint64_t sample_type_of(uint32_t filter)
{
	uint64_t type = PERF_SAMPLE_BRANCH_TYPE_SAVE;

	if (filter & RAWPMU_BRANCH_USER || !(filter & RAWPMU_BRANCH_KERNEL))
		type |= PERF_SAMPLE_BRANCH_USER;
	if (filter & RAWPMU_BRANCH_KERNEL)
		type |= PERF_SAMPLE_BRANCH_KERNEL;
	/* Whatever the kinds: perf shows a call stack as no branches at all. */
	return type | PERF_SAMPLE_BRANCH_ANY;
}

static void perf_open(const char *path, const struct rawpmu_file_info *info)
{
	struct perf_event_attr attr = {
		/* As "branches" with this period, perf would take it for Intel's BTS. */
		.type = PERF_TYPE_RAW,
		.size = sizeof(head.attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
			       PERF_SAMPLE_BRANCH_STACK,
		.exclude_kernel = !(info->filter & RAWPMU_BRANCH_KERNEL),
		.exclude_hv = 1,
		.branch_sample_type = sample_type_of(info->filter),
	};
	const uint64_t kind_and_id[] = { UPDATE_NAME, 0 };

	file = output_open(path, -1);
	if (!output_can_seek())
		die("perf.data must go to a file, not to a pipe or a standard stream");
	output_begin();
	memcpy(head.header.magic, "PERFILE2", sizeof(head.header.magic));
	head.header.size = sizeof(head.header);
	head.header.attr_size = sizeof(head.attr) + sizeof(head.ids);
	head.header.attrs = (struct section){ sizeof(head.header), head.header.attr_size };
	head.header.data.offset = sizeof(head);
	head.header.features[0] = 1 << FEATURE_BRANCH_STACK;
	memcpy(head.attr, &attr, sizeof(head.attr));
	fwrite(&head, sizeof(head), 1, file);
	put_event(RECORD_EVENT_UPDATE, 0, kind_and_id, sizeof(kind_and_id), "rawpmu");
}

/* perf checks a build id itself. Without one, a changed file must not be found. */
static void put_mapping(const struct rawpmu_record *record, const struct rawpmu_map *map,
			const struct rawpmu_object *object)
{
	bool has_id = object->build_id_size && object->build_id_size <= LONGEST_BUILD_ID;
	struct {
		uint32_t pid, tid;
		uint64_t start, size, offset;
		uint8_t build_id_size, reserved[3], build_id[LONGEST_BUILD_ID];
		uint32_t protection, flags;
	} body = {
		record->pid, record->tid, map->start, map->end - map->start, map->offset,
		.protection = PROT_READ | PROT_EXEC | (map->flags & RAWPMU_MAP_WRITABLE ? PROT_WRITE : 0),
		.flags = map->flags & RAWPMU_MAP_SHARED ? MAP_SHARED : MAP_PRIVATE,
	};
	bool is_unsure = object->type == RAWPMU_OBJECT_FILE && !has_id &&
			 (object->changed || !object->size);
	char name[LONGEST_PATH + 1];

	if (has_id) {
		body.build_id_size = object->build_id_size;
		memcpy(body.build_id, object->build_id, object->build_id_size);
	}
	snprintf(name, sizeof(name), "%s%s",
		 object->type == RAWPMU_OBJECT_ANON ? "//anon" : object->path,
		 is_unsure ? " (changed)" : "");
	put_event(PERF_RECORD_MMAP2,
		  PERF_RECORD_MISC_USER | (has_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0),
		  &body, sizeof(body), name);
}

/* perf would go on using mappings that lost records may have replaced. */
static void hide_if_unknown(const struct rawpmu_record *record, const struct rawpmu_place *place,
			    uint64_t address)
{
	if (has_lost && place->object->type == RAWPMU_OBJECT_UNKNOWN)
		put_mapping(record, &(struct rawpmu_map){ .start = address, .end = address + 1 },
			    place->object);
}

static unsigned int type_of(uint32_t kind)
{
	switch (kind) {
	case RAWPMU_BRANCH_COND:
		return PERF_BR_COND;
	case RAWPMU_BRANCH_JUMP:
		return PERF_BR_UNCOND;
	case RAWPMU_BRANCH_IND_JUMP:
		return PERF_BR_IND;
	case RAWPMU_BRANCH_CALL:
		return PERF_BR_CALL;
	case RAWPMU_BRANCH_IND_CALL:
		return PERF_BR_IND_CALL;
	case RAWPMU_BRANCH_RETURN:
		return PERF_BR_RET;
	default:
		return PERF_BR_UNKNOWN;
	}
}

static void put_sample(const struct rawpmu_record *record, const struct rawpmu_places *places)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	const struct rawpmu_timing *timings = rawpmu_timings(record);
	struct sample {
		uint64_t ip;
		uint32_t pid, tid;
		uint64_t time;
		uint32_t cpu, reserved;
		uint64_t nr_branches;
		struct perf_branch_entry branches[RAWPMU_MAX_DEPTH];
	} body = {
		record->ip, record->pid, record->tid, record->time_ns, record->cpu,
		.nr_branches = record->nr_branches,
	};

	for (int i = 0; i < record->nr_branches; i++) {
		struct rawpmu_timing timing = timings ? timings[i] : (struct rawpmu_timing){};

		hide_if_unknown(record, places->branches[i].from, branches[i].from);
		hide_if_unknown(record, places->branches[i].to, branches[i].to);
		body.branches[i] = (struct perf_branch_entry){
			.from = branches[i].from,
			.to = branches[i].to,
			.mispred = !!(timing.flags & RAWPMU_TIMING_MISPREDICTED),
			.predicted = !!(timing.flags & RAWPMU_TIMING_PREDICTED),
			.in_tx = !!(timing.flags & RAWPMU_TIMING_IN_TX),
			.abort = !!(timing.flags & RAWPMU_TIMING_ABORT),
			.cycles = timing.cycles,
			.type = type_of(places->branches[i].from->kind),
		};
	}
	put_event(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, &body,
		  offsetof(struct sample, branches) + record->nr_branches * sizeof(body.branches[0]),
		  NULL);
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

	put_event(PERF_RECORD_FORK, 0, &body, sizeof(body), NULL);
}

static void put_exec(const struct rawpmu_record *record)
{
	char comm[sizeof(record->exec.comm) + 1] = {};
	uint32_t ids[] = { record->pid, record->tid };

	memcpy(comm, record->exec.comm, sizeof(record->exec.comm));
	put_event(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, ids, sizeof(ids), comm);
}

static bool perf_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
		     bool is_chosen)
{
	if (is_chosen && record->nr_branches)
		put_sample(record, places);
	if (record->type == RAWPMU_RECORD_MAP && !(record->map.flags & RAWPMU_MAP_GONE)) {
		put_mapping(record, &record->map, places->mapped);
	} else if (record->type == RAWPMU_RECORD_FORK) {
		put_fork(record);
	} else if (record->type == RAWPMU_RECORD_EXEC) {
		put_exec(record);
	} else if (record->type == RAWPMU_RECORD_LOST) {
		uint64_t id_and_count[] = { 0, record->lost.count };

		put_event(PERF_RECORD_LOST, 0, id_and_count, sizeof(id_and_count), NULL);
		has_lost = true;
	}
	return output_end_record();
}

static bool perf_close(void)
{
	struct section feature = { sizeof(head) + head.header.data.size + sizeof(feature), 0 };

	fwrite(&feature, sizeof(feature), 1, file);
	output_overwrite(0, &head, sizeof(head));
	return output_close();
}

const struct exporter perf_exporter = { "perf", perf_open, perf_add, perf_close };
