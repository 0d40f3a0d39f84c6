// SPDX-License-Identifier: GPL-2.0
/*
 * Free-running counters are only read, so they need no claim and no register lock.
 * Each start takes a new first reading, since a suspend resets them.
 */
#include <linux/smp.h>

#include "free_running.h"

static const char *const names[RAWPMU_NR_FREE] = {
	[RAWPMU_FREE_TSC] = "the TSC",
	[RAWPMU_FREE_APERF] = "APERF",
	[RAWPMU_FREE_MPERF] = "MPERF",
	[RAWPMU_FREE_SMI] = "SMIs",
	[RAWPMU_FREE_ENERGY_PKG] = "the package's energy",
	[RAWPMU_FREE_ENERGY_CORES] = "the energy of all cores together",
	[RAWPMU_FREE_ENERGY_GPU] = "the GPU's energy",
	[RAWPMU_FREE_ENERGY_RAM] = "the memory's energy",
	[RAWPMU_FREE_ENERGY_PSYS] = "the platform's energy",
	[RAWPMU_FREE_ENERGY_CORE] = "each core's energy",
};

/* Returns NULL, or why this CPU lacks it. */
static const char *find(struct rawpmu_free_state *state, unsigned int which)
{
	const char *absence;

	if (state->found & BIT(which))
		return NULL;
	absence = rawpmu_arch_free_find(which, &state->registers[which]);
	if (!absence)
		state->found |= BIT(which);
	return absence;
}

void rawpmu_free_find(struct rawpmu_free_state *state, unsigned long wanted)
{
	unsigned int which;

	for_each_set_bit(which, &wanted, RAWPMU_NR_FREE)
		find(state, which);
}

/* What the CPUs find, in parallel. @absences has the reason of any CPU that lacks one. */
struct search {
	struct rawpmu_count *count;
	unsigned long wanted;
	unsigned long found;
	const char *absences[RAWPMU_NR_FREE];
};

static void search_here(void *arg)
{
	struct search *search = arg;
	unsigned int which;

	for_each_set_bit(which, &search->wanted, RAWPMU_NR_FREE) {
		const char *absence = find(&this_cpu_ptr(search->count->cpu_counts)->free, which);

		if (absence)
			WRITE_ONCE(search->absences[which], absence);
		else
			set_bit(which, &search->found);
	}
}

int rawpmu_free_check(struct rawpmu_request *req, struct rawpmu_count *count, unsigned long wanted)
{
	struct search search = { .count = count, .wanted = wanted };
	unsigned int which;

	if (wanted)
		on_each_cpu_mask(count->cpus, search_here, &search, true);
	if (search.found == wanted)
		return 0;
	which = __ffs(wanted & ~search.found);
	return rawpmu_refuse(req, -EOPNOTSUPP, "this CPU does not count %s: %s", names[which],
			     search.absences[which]);
}

/* The lowest CPU that can read this CPU's register, or at least nr_cpu_ids. */
static unsigned int reader_of(const struct rawpmu_count *count, unsigned int which)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, rawpmu_arch_energy_cpus(which, smp_processor_id()), count->cpus) {
		if (per_cpu_ptr(count->cpu_counts, cpu)->free.found & BIT(which))
			break;
	}
	return cpu;
}

void rawpmu_free_choose_reader(struct rawpmu_count *count)
{
	struct rawpmu_free_state *state = &this_cpu_ptr(count->cpu_counts)->free;
	unsigned long energy = count->free & RAWPMU_FREE_ENERGY, before = state->reading;
	unsigned int which;

	state->reading = 0;
	state->unread = 0;
	for_each_set_bit(which, &energy, RAWPMU_NR_FREE) {
		unsigned int reader = reader_of(count, which);

		if (reader == smp_processor_id())
			state->reading |= BIT(which);
		else if (reader >= nr_cpu_ids)
			state->unread |= BIT(which);
	}
	rawpmu_free_start(state, state->reading & ~before);
}

/* Those of @wanted that this CPU is to read. */
static unsigned long ours(const struct rawpmu_free_state *state, unsigned long wanted)
{
	return wanted & (state->reading | ~RAWPMU_FREE_ENERGY);
}

/* Takes a reading, and returns whether that worked. */
static bool advance(struct rawpmu_free_state *state, unsigned int which)
{
	bool valid = state->found & BIT(which) &&
		     !rawpmu_arch_free_read(&state->registers[which], &state->last[which]);

	__assign_bit(which, &state->valid, valid);
	return valid;
}

void rawpmu_free_start(struct rawpmu_free_state *state, unsigned long wanted)
{
	unsigned int which;

	wanted = ours(state, wanted);
	for_each_set_bit(which, &wanted, RAWPMU_NR_FREE)
		advance(state, which);
}

/* False if what it counted since the last reading is unknown. */
static bool read_difference(struct rawpmu_free_state *state, unsigned int which, u64 *difference)
{
	const struct rawpmu_free_register *reg = &state->registers[which];
	bool was_valid = state->valid & BIT(which);
	u64 before = state->last[which];

	if (!advance(state, which) || !was_valid)
		return false;
	*difference = ((state->last[which] - before) & GENMASK_ULL(reg->width - 1, 0)) << reg->shift;

	/* The wide ones can be written, and never wrap. So someone has set this one back. */
	return reg->width < BITS_PER_TYPE(u64) || state->last[which] >= before;
}

u32 rawpmu_free_collect(struct rawpmu_free_state *state, const struct rawpmu_set *set, u64 *totals,
			u64 *more_totals)
{
	unsigned long wanted = ours(state, set->free);
	unsigned int which, i;
	u32 disturbed = 0;

	for_each_set_bit(which, &wanted, RAWPMU_NR_FREE) {
		unsigned long counts = set->free_counts[which];
		u64 difference;

		if (!read_difference(state, which, &difference)) {
			disturbed |= counts;
			continue;
		}
		for_each_set_bit(i, &counts, RAWPMU_MAX_COUNTS) {
			totals[i] += difference;
			if (more_totals)
				more_totals[i] += difference;
		}
	}
	return disturbed;
}

void rawpmu_free_add_time(const struct rawpmu_free_state *state, struct rawpmu_totals *totals,
			  u64 time_ns)
{
	unsigned int which;

	for_each_set_bit(which, &state->reading, RAWPMU_NR_FREE)
		totals->reading_ns[which] += time_ns;
	for_each_set_bit(which, &state->unread, RAWPMU_NR_FREE)
		totals->unread_ns[which] += time_ns;
}
