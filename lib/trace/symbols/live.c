// SPDX-License-Identifier: LGPL-2.1-or-later
/* A live process's mappings, where records do not give them. */
#include <errno.h>
#include <stdio.h>

#include "clocks.h"
#include "core/failure.h"
#include "proc-maps.h"
#include "proc.h"
#include "symbols.h"

struct reading {
	struct rawpmu_symbols *symbols;
	struct space *space;
	struct rawpmu_record record;
	char name[RAWPMU_MAP_NAME_SIZE];	/* it follows the record */
};

static bool add_read_mapping(const struct rawpmu_map *map, const char *name, void *arg)
{
	struct reading *reading = arg;

	reading->record.map = *map;
	snprintf(reading->name, sizeof(reading->name), "%s", name);
	return add_mapping(reading->symbols, NULL, reading->space, &reading->record);
}

/* Fills an empty space, or leaves it empty. */
static int read_space(struct rawpmu_symbols *symbols, struct space *space, pid_t tid)
{
	struct reading reading = {
		symbols, space,
		.record = { .type = RAWPMU_RECORD_MAP, .time_ns = now_ns(), .tid = tid },
	};
	int error;

	if (!proc_is_ours())
		return rawpmu_fail(ESRCH, "/proc is missing, or is another PID namespace's");
	if (!proc_visit_code(tid, PROC_MAPS_MODIFIED, add_read_mapping, &reading))
		return 0;
	error = errno;
	space_empty(space);
	return rawpmu_fail(error, "cannot read the mappings in /proc/%d: %m", tid);
}

static void move_space(struct space *to, struct space *from)
{
	space_empty(to);
	to->live = from->live;
	from->live = (struct mappings){};
	space_empty(from);
}

int rawpmu_symbols_load(struct rawpmu_symbols *symbols, pid_t pid, pid_t tid)
{
	struct process *process = get_process(symbols, pid);
	struct space loaded = {};

	if (!process)
		return rawpmu_fail(ENOMEM, "out of memory for symbols");
	note_change(symbols, process);
	if (read_space(symbols, &loaded, tid)) {
		space_empty(&process->space);
		return -1;
	}
	move_space(&process->space, &loaded);
	return 0;
}

/* /proc is ahead of the records, so what it says must wait for them. */
void recover_from_loss(struct rawpmu_symbols *symbols, struct process *process,
		       const struct rawpmu_record *record)
{
	struct space *space = &process->space;

	if (process->needs_reading) {
		process->needs_reading = false;
		process->read_from_ns = now_ns();
		read_space(symbols, &process->read, (pid_t)record->tid);
		process->read_until_ns = now_ns();
	}
	if (!process->read.live.count || record->time_ns < process->read_until_ns)
		return;
	move_space(space, &process->read);
	note_change(symbols, process);
	mappings_set_time(&space->live, symbols->now);
	space->forgotten = (struct mapping){ .end = INT64_MAX, .time = symbols->now };
}

/* /proc may or may not have shown a change that was made while it was being read. */
bool update_reading(struct process *process, const struct rawpmu_record *record)
{
	const struct mapping *added = space_find(&process->space, record->map.start);
	struct mapping mapping = { .start = record->map.start, .end = record->map.end };

	if (!process->read.live.count || record->time_ns < process->read_from_ns ||
	    mapping.start >= mapping.end)
		return true;
	if (added) {
		mapping = *added;
		mapping.object->users++;
	}
	return space_replace(&process->read, &mapping);
}
