// SPDX-License-Identifier: GPL-2.0
/* Finding registers that are free and that work, on every CPU where a context counts. */
#include <linux/smp.h>

#include "assign.h"
#include "cpu.h"

/**
 * struct survey - what the CPUs find out about their counters, in parallel
 * @count: for whom
 * @set: its new set
 * @reach: the CPUs whose counters it may affect
 * @shares: it can take turns on its counters with other contexts
 * @candidates: the units that no other context is in the way of
 * @enabled: those of them that are in use, although by no context
 * @stuck: the counters that do not advance
 * @refusing_cpu: 1 more than the first CPU to refuse a value, which fills in the rest
 * @error: from rawpmu_arch_counters_try()
 * @refused: likewise
 */
struct survey {
	struct rawpmu_count *count;
	const struct rawpmu_set *set;
	const struct cpumask *reach;
	bool shares;
	u64 candidates;
	atomic64_t enabled;
	atomic64_t stuck;
	atomic_t refusing_cpu;
	int error;
	struct rawpmu_mismatch refused;
};

static void survey_counters(void *arg)
{
	struct survey *survey = arg;
	u64 enabled;

	if (rawpmu_arch_core_kind(smp_processor_id()) < 0)
		return;
	rawpmu_count_make_way(survey->count);
	enabled = rawpmu_arch_units_enabled(survey->candidates);
	atomic64_or(enabled, &survey->enabled);
	atomic64_or(rawpmu_arch_counters_stuck(survey->candidates & ~enabled), &survey->stuck);
	rawpmu_count_go_on(survey->count);
}

static void try_schedule(void *arg)
{
	struct survey *survey = arg;
	const struct rawpmu_schedule *schedule = rawpmu_schedule_of(survey->set,
								    smp_processor_id());
	struct rawpmu_mismatch refused;
	int err;

	if (!schedule)
		return;
	rawpmu_count_make_way(survey->count);
	err = rawpmu_arch_counters_try(schedule, &refused);
	rawpmu_count_go_on(survey->count);
	if (err && !atomic_cmpxchg(&survey->refusing_cpu, 0, smp_processor_id() + 1)) {
		survey->error = err;
		survey->refused = refused;
	}
}

static int try_schedules(struct rawpmu_request *req, struct survey *survey)
{
	const struct rawpmu_mismatch *refused = &survey->refused;
	int cpu;

	on_each_cpu_mask(survey->count->cpus, try_schedule, survey, true);
	cpu = atomic_read(&survey->refusing_cpu) - 1;
	if (survey->error == -EIO)
		return rawpmu_refuse(req, -EIO,
				     "CPU %d faulted on writing %#llx to MSR %#x: the register is absent or a bit is reserved; nothing was changed",
				     cpu, refused->ours, refused->msr);
	if (survey->error)
		return rawpmu_refuse(req, -EINVAL,
				     "CPU %d does not keep bits %#llx of %#llx in MSR %#x; nothing was changed",
				     cpu, refused->ours ^ refused->found, refused->ours,
				     refused->msr);
	return 0;
}

/* What the schedules use, on all kinds of core together. */
struct usage {
	u64 units;
	u64 controls;
};

static struct usage usage_of(const struct rawpmu_set *set)
{
	struct usage usage = {};
	unsigned int kind;

	for (kind = 0; kind < RAWPMU_MAX_CORE_KINDS; kind++) {
		usage.units |= set->schedules[kind].units;
		usage.controls |= set->schedules[kind].controls;
	}
	return usage;
}

/* On an idle machine the events would fit, and use @wanted. Says what is in their way. */
static int refuse_lack(struct rawpmu_request *req, const struct survey *survey, struct usage wanted)
{
	u64 enabled = atomic64_read(&survey->enabled), stuck = atomic64_read(&survey->stuck);
	size_t length = strlen(req->why);
	int err;

	err = rawpmu_refuse_locked(req, survey->reach, wanted.units, survey->shares) ?:
	      rawpmu_refuse_locked(req, survey->reach, wanted.controls, true);
	if (err)
		return err;

	if (wanted.units & enabled)
		snprintf(req->why + length, sizeof(req->why) - length,
			 ": something outside rawpmu, such as firmware or wrmsr, has enabled counters %#llx; 'rawpmu stat --reset' clears them",
			 enabled & RAWPMU_UNITS_COUNTERS);
	else
		snprintf(req->why + length, sizeof(req->why) - length,
			 ": counters %#llx do not advance, as under a hypervisor that only pretends to have them",
			 stuck);
	return wanted.units & enabled ? -EBUSY : -ENOSPC;
}

/* One lock has the registers of the new set and of those before it. */
static int lock_registers(struct rawpmu_request *req, struct rawpmu_count *count,
			  const struct survey *survey)
{
	struct usage usage = usage_of(survey->set);
	unsigned int kind;
	int err;

	for (kind = 0; kind < RAWPMU_MAX_CORE_KINDS; kind++)
		usage.units |= count->units[kind];
	usage.controls |= count->controls;
	count->reg_lock = (struct rawpmu_reg_lock){
		.cpus = survey->reach,
		.owned = survey->shares ? 0 : usage.units,
		.shared = usage.controls | (survey->shares ? usage.units : 0),
		.purpose = "counting",
	};
	err = rawpmu_reg_lock(req, &count->reg_lock);
	if (err)
		return err;

	for (kind = 0; kind < RAWPMU_MAX_CORE_KINDS; kind++)
		count->units[kind] |= survey->set->schedules[kind].units;
	count->controls = usage.controls;
	return 0;
}

/*
 * An event that miscounts with SMT on one of the CPUs, or 0. An @unchecked one goes on
 * counting when a sibling comes online, so it is returned even while that is offline.
 */
static u16 find_smt_event(const struct rawpmu_count *count, const struct rawpmu_set *set,
			  bool unchecked)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, count->cpus, cpu_online_mask) {
		const struct rawpmu_schedule *schedule = rawpmu_schedule_of(set, cpu);

		if (schedule && schedule->smt_event &&
		    (unchecked || rawpmu_smt_miscounts(schedule, cpu)))
			return schedule->smt_event;
	}
	return 0;
}

static int assign(struct rawpmu_request *req, struct rawpmu_count *count, struct rawpmu_set *set,
		  const struct rawpmu_events *events, bool smt_event)
{
	/* A context that insists on such an event must at least disturb no other's count. */
	struct survey survey = {
		.count = count,
		.set = set,
		.reach = smt_event ? cpu_possible_mask : count->cpus,
		.shares = !smt_event && !(count->flags & RAWPMU_COUNT_PER_CPU),
	};
	u64 owned = rawpmu_units_locked(count->cpus, true), unusable;
	struct usage wanted = usage_of(set);
	int err;

	survey.candidates = ~rawpmu_units_locked(survey.reach, survey.shares);

	/* Not even a test may change a control that someone owns. */
	err = rawpmu_refuse_locked(req, count->cpus, RAWPMU_UNITS_GLOBAL, true);
	if (err)
		return err;
	survey.candidates &= ~rawpmu_arch_units_controlled_by(owned);

	on_each_cpu_mask(count->cpus, survey_counters, &survey, true);
	unusable = ~survey.candidates | atomic64_read(&survey.enabled) |
		   atomic64_read(&survey.stuck);

	/* First try registers that nobody shares: only then can two contexts count one thread. */
	err = rawpmu_arch_schedule(req, events, unusable | rawpmu_units_locked(count->cpus, false),
				   set->schedules);
	if (err == -ENOSPC)
		err = rawpmu_arch_schedule(req, events, unusable, set->schedules);
	if (err == -ENOSPC)
		return refuse_lack(req, &survey, wanted);
	if (err)
		return err;

	req->why[0] = '\0';
	return try_schedules(req, &survey) ?: lock_registers(req, count, &survey);
}

int rawpmu_count_assign(struct rawpmu_request *req, struct rawpmu_count *count,
			struct rawpmu_set *set, const struct rawpmu_events *events)
{
	u16 smt_event = find_smt_event(count, set, events->unchecked);
	struct rawpmu_reg_lock before = count->reg_lock;
	int err;

	if (smt_event && !events->unchecked)
		return rawpmu_refuse(req, -EOPNOTSUPP,
				     "with SMT, this CPU miscounts event %#x and spoils the other thread's counts: write off to /sys/devices/system/cpu/smt/control, or accept that with stat --unchecked",
				     smt_event);

	/* Its own sets are not in the way. rawpmu_control_lock keeps others off their registers. */
	rawpmu_reg_unlock(&count->reg_lock);
	err = assign(req, count, set, events, smt_event || count->smt_event);
	if (!err) {
		count->smt_event |= !!smt_event;
	} else if (before.ctx) {
		count->reg_lock = before;
		WARN_ON_ONCE(rawpmu_reg_lock(req, &count->reg_lock));
	}
	return err;
}
