// SPDX-License-Identifier: LGPL-2.1-or-later
/* The records of a gate that also traces its command. */
#include <errno.h>

#include "clocks.h"
#include "core/failure.h"
#include "gate.h"
#include "trace/common/config.h"
#include "trace/source/source.h"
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
	ours.flags |= GATE_FLAGS;
	gate->source = rawpmu_source_open_module(&ours, 0);
	if (!gate->source)
		return -1;
	ours.flags &= ~GATE_FLAGS;
	config_to_caller(config, &ours);
	gate->source->info.flags = ours.flags;

	/* What these would wait for may be waiting at the gate. */
	gate->source->symbols->may_wait = false;
	gate->source->symbols->objects.avoids_fuse = true;
	gate->source->symbols->keeps_up = true;
	gate->pmu = gate->source->pmu;
	gate->records_fd = gate->source->fd;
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

/* Other threads could make records for ever, so this stops at the first that is newer. */
static int follow_until(struct rawpmu_gate *gate, uint64_t time_ns, bool needs_all)
{
	struct rawpmu_source *source = gate->source;

	while (gate->records_fd >= 0) {
		const struct rawpmu_record *record;
		const struct rawpmu_places *places;
		int got = rawpmu_source_read(source, &record, &places, 0);

		if (got > 0) {
			gate->follow(record, places, gate->follow_arg);
			if (record->time_ns > time_ns)
				break;
		} else if (!got) {
			gate->records_fd = -1;
		} else if (errno == EAGAIN) {
			if (!needs_all || !source->late.first)
				break;
			late_give_up(&source->late);
		} else if (errno != EINTR) {
			return -1;
		}
	}
	return 0;
}

int gate_follow(struct rawpmu_gate *gate)
{
	return follow_until(gate, now_ns(), false);
}

int gate_catch_up(struct rawpmu_gate *gate)
{
	if (follow_until(gate, gate->call.record.time_ns, true))
		return -1;
	gate->places = symbols_peek(gate->source->symbols, &gate->call.record);
	return gate->places ? 0 : -1;
}
