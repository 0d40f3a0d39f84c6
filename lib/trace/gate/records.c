// SPDX-License-Identifier: LGPL-2.1-or-later
/* The records of a gate that also traces its command. */
#include <errno.h>

#include "clocks.h"
#include "core/failure.h"
#include "gate.h"
#include "trace/common/config.h"
#include "trace/source/source.h"
#include "trace/source/spooler.h"
#include "trace/symbols/symbols.h"

/* Each verdict reads the MAP records before it, so they need not wake us. */
#define GATE_FLAGS	(RAWPMU_TRACE_RESTART | RAWPMU_TRACE_LAZY_MAPS)

int gate_open_source(struct rawpmu_gate *gate, struct rawpmu_trace_config *config)
{
	struct rawpmu_trace_config ours;

	if (config_from_caller(&ours, config))
		return -1;
	if (ours.flags & RAWPMU_TRACE_DROP || !gate->follow)
		return rawpmu_fail(EINVAL, "a gate's records need a follower, and cannot be dropped");
	ours.flags |= gate_steps(gate) ? 0 : GATE_FLAGS;
	gate->source = gate_steps(gate) ? rawpmu_source_open_step(&ours, 0) : rawpmu_source_open_module(&ours, 0);
	if (!gate->source)
		return -1;
	ours.flags &= ~GATE_FLAGS;
	config_to_caller(config, &ours);
	gate->source->info.flags = ours.flags;

	/* What these would wait for may be waiting at the gate. */
	gate->source->symbols->may_wait = false;
	gate->source->symbols->keeps_up = true;
	gate->pmu = gate->source->pmu;
	if (!objects_avoid_new_fuse(&gate->source->symbols->objects))
		return rawpmu_fail(ENOMEM, "out of memory for the list of mounts");
	gate->has_records = true;
	return 0;
}

struct rawpmu_source *rawpmu_gate_source(struct rawpmu_gate *gate)
{
	return gate->source;
}

const struct rawpmu_places *rawpmu_gate_places(const struct rawpmu_gate *gate)
{
	return gate->places;
}

/* Returns 1 and sets *@time_ns, 0 if there is no record now, or -1. */
static int follow_one(struct rawpmu_gate *gate, uint64_t *time_ns)
{
	const struct rawpmu_record *record;
	const struct rawpmu_places *places;
	int got;

	if (!gate->has_records)
		return 0;
	got = TEMP_FAILURE_RETRY(rawpmu_source_read(gate->source, &record, &places, 0));
	if (got < 0)
		return errno == EAGAIN ? 0 : -1;
	if (!got) {
		gate->has_records = false;
		gate_unwatch(gate, gate->source->fd);
		return 0;
	}
	*time_ns = record->time_ns;
	gate->follow(record, places, gate->follow_arg);
	return 1;
}

/* Threads could make records for ever, so this and the next stop at the first that is too new. */
int gate_follow(struct rawpmu_gate *gate)
{
	uint64_t start_ns = now_ns(), time_ns = 0;
	int got = 1;

	while (got > 0 && time_ns <= start_ns)
		got = follow_one(gate, &time_ns);
	return got < 0 ? -1 : 0;
}

int gate_catch_up(struct rawpmu_gate *gate)
{
	bool needs_poll = gate_steps(gate) || gate->inspection.flags & RAWPMU_INSPECTION_BACKLOG;
	struct rawpmu_source *source = gate->source;
	uint64_t time_ns = 0;

	while (time_ns <= gate->call.record.time_ns &&
	       (needs_poll || source->late.first || !spooler_is_empty(source->spooler))) {
		int got = follow_one(gate, &time_ns);

		if (got < 0)
			return -1;
		if (!got && !source->late.first)
			break;
		if (!got)
			late_give_up(&source->late);
	}
	gate->places = symbols_peek(source->symbols, &gate->call.record);
	return gate->places ? 0 : -1;
}
