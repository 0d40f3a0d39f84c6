// SPDX-License-Identifier: GPL-2.0
/* Finding registers that are free and that work, on every CPU where a context counts. */
#include <linux/smp.h>

#include "count.h"
#include "task/sched.h"

/* What the CPUs report, in parallel. */
struct survey {
	const struct rawpmu_count *count;
	const struct cpumask *reach;	/* the CPUs whose counters it may change */
	bool shares;			/* it can take turns on them with other contexts */
	u64 candidates;
	atomic64_t enabled;		/* counters, and the extra registers that they read */
	atomic64_t stuck;
	atomic_t refusing_cpu;		/* the first, plus one; it fills in the rest */
	int error;
	struct rawpmu_mismatch refused;
};

static void survey_counters(void *arg)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(smp_processor_id());
	struct survey *survey = arg;
	u64 enabled;

	if (!pmu)
		return;
	rawpmu_sched_unload();
	enabled = rawpmu_counters_enabled(pmu, survey->candidates);
	enabled |= (u64)rawpmu_extras_in_use(pmu) << RAWPMU_FIRST_EXTRA;
	atomic64_or(enabled, &survey->enabled);
	atomic64_or(rawpmu_counters_stuck(pmu, survey->candidates & ~enabled), &survey->stuck);
	rawpmu_sched_load();
}

static void try_plan(void *arg)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(smp_processor_id());
	struct survey *survey = arg;
	struct rawpmu_mismatch refused;
	int err;

	if (!pmu)
		return;
	rawpmu_sched_unload();
	err = rawpmu_counters_try(&survey->count->plans[pmu->index], &refused);
	rawpmu_sched_load();
	if (err && !atomic_cmpxchg(&survey->refusing_cpu, 0, smp_processor_id() + 1)) {
		survey->error = err;
		survey->refused = refused;
	}
}

static int try_plans(struct rawpmu_call *call, struct survey *survey)
{
	const struct rawpmu_mismatch *refused = &survey->refused;
	int cpu;

	on_each_cpu_mask(survey->count->cpus, try_plan, survey, true);
	cpu = atomic_read(&survey->refusing_cpu) - 1;
	if (survey->error == -EIO)
		return rawpmu_refuse(call, -EIO,
				     "CPU %d faulted on writing %#llx to MSR %#x: the register is absent or a bit is reserved; nothing was changed",
				     cpu, refused->ours, refused->msr);
	if (survey->error)
		return rawpmu_refuse(call, -EINVAL,
				     "CPU %d does not keep bits %#llx of %#llx in MSR %#x; nothing was changed",
				     cpu, refused->ours ^ refused->found, refused->ours,
				     refused->msr);
	return 0;
}

static u64 union_of(const struct rawpmu_count *count, u64 (*units)(const struct rawpmu_plan *plan))
{
	unsigned int kind;
	u64 all = 0;

	for (kind = 0; kind < RAWPMU_MAX_PMUS; kind++)
		all |= units(&count->plans[kind]);
	return all;
}

/* The events would fit on an idle machine, on @wanted. Says what is in their way. */
static int refuse_lack(struct rawpmu_call *call, const struct survey *survey, u64 wanted)
{
	u64 enabled = atomic64_read(&survey->enabled), stuck = atomic64_read(&survey->stuck);
	size_t length = strlen(call->why);
	int err;

	err = rawpmu_refuse_taken(call, survey->reach, wanted, survey->shares);
	if (!err && wanted & ~survey->candidates)
		err = rawpmu_refuse_taken(call, survey->reach, RAWPMU_UNIT_FIXED_CONTROL, true);
	if (err)
		return err;

	if (wanted & enabled)
		snprintf(call->why + length, sizeof(call->why) - length,
			 ": something outside rawpmu, such as firmware or wrmsr, has enabled counters %#llx; 'rawpmu stat --reset' clears them",
			 enabled & (BIT_ULL(RAWPMU_FIRST_EXTRA) - 1));
	else
		snprintf(call->why + length, sizeof(call->why) - length,
			 ": counters %#llx do not advance, as under a hypervisor that only pretends to have them",
			 stuck);
	return wanted & enabled ? -EBUSY : -ENOSPC;
}

static int take_hold(struct rawpmu_call *call, struct rawpmu_count *count,
		     const struct survey *survey)
{
	u64 units = union_of(count, rawpmu_plan_units);

	count->hold.cpus = survey->reach;
	count->hold.purpose = "counting";
	count->hold.shared = union_of(count, rawpmu_plan_controls);
	if (survey->shares)
		count->hold.shared |= units;
	else
		count->hold.owned = units;
	return rawpmu_hold_take(call, &count->hold);
}

/*
 * An event that SMT spoils on one of the CPUs, or 0. An @unchecked one goes on when
 * the core's other thread comes online, so for it that thread's state does not matter.
 */
static u16 leaking_event(const struct rawpmu_count *count, bool unchecked)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, count->cpus, cpu_online_mask) {
		const struct rawpmu_pmu *pmu = rawpmu_pmu_of(cpu);
		const struct rawpmu_plan *plan = pmu ? &count->plans[pmu->index] : NULL;

		if (plan && (unchecked ? plan->leaking : rawpmu_plan_leaks(plan, cpu)))
			return plan->leaking;
	}
	return 0;
}

int rawpmu_count_place(struct rawpmu_call *call, struct rawpmu_count *count,
		       const struct rawpmu_wishes *wishes)
{
	u16 leaking = leaking_event(count, wishes->unchecked);
	/* A context that insists on such an event must at least spoil no other's count. */
	struct survey survey = {
		.count = count,
		.reach = leaking ? cpu_possible_mask : count->cpus,
		.shares = !leaking && rawpmu_counts_threads(count),
	};
	u64 wanted = union_of(count, rawpmu_plan_units), unusable;
	int err;

	if (leaking && !wishes->unchecked)
		return rawpmu_refuse(call, -EOPNOTSUPP,
				     "with SMT, this CPU miscounts event %#x and spoils the other thread's counts: write off to /sys/devices/system/cpu/smt/control, or accept that with stat --unchecked",
				     leaking);
	survey.candidates = ~rawpmu_units_taken(survey.reach, survey.shares);

	/* Not even a test may change a shared control that someone owns. */
	if (rawpmu_units_taken(count->cpus, true) & RAWPMU_UNIT_GLOBAL_CONTROL)
		return rawpmu_refuse_taken(call, count->cpus, RAWPMU_UNIT_GLOBAL_CONTROL, true);
	if (rawpmu_units_taken(count->cpus, true) & RAWPMU_UNIT_FIXED_CONTROL)
		survey.candidates &= ~(RAWPMU_UNIT_FIXED(RAWPMU_NR_FIXED) - RAWPMU_UNIT_FIXED(0));

	on_each_cpu_mask(count->cpus, survey_counters, &survey, true);
	unusable = ~survey.candidates | atomic64_read(&survey.enabled) |
		   atomic64_read(&survey.stuck);

	/* On registers of their own, two contexts can count the same thread. */
	err = rawpmu_plan(call, wishes, unusable | rawpmu_units_taken(count->cpus, false),
			  count->plans);
	if (err == -ENOSPC)
		err = rawpmu_plan(call, wishes, unusable, count->plans);
	if (err == -ENOSPC)
		return refuse_lack(call, &survey, wanted);
	if (err)
		return err;

	call->why[0] = '\0';
	return try_plans(call, &survey) ?: take_hold(call, count, &survey);
}
