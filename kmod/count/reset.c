// SPDX-License-Identifier: GPL-2.0
/* Finding and clearing the counters that are enabled, but neither perf's nor a context's. */
#include <linux/cpu.h>
#include <linux/rawpmu_netlink.h>
#include <linux/smp.h>

#include "claim/perf.h"
#include "core/control.h"
#include "count.h"
#include "reset.h"
#include "task/sched.h"
#include "x86/pmu/stray.h"

/**
 * struct visit - what one CPU is to do, and what it found
 * @candidates: the counters that no context has set up there
 * @beside_perf: perf may be counting, as it ignores the claim
 * @clear: do more than look
 * @stray: those that it found
 * @staying: those of them that it could not clear
 */
struct visit {
	u64 candidates;
	bool beside_perf;
	bool clear;
	u64 stray;
	u64 staying;
};

static void visit_this_cpu(void *arg)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(smp_processor_id());
	struct visit *visit = arg;

	if (!pmu)
		return;
	/* The counters of the thread that we interrupted go off, and later on again. */
	rawpmu_sched_unload();
	visit->stray = rawpmu_counters_enabled(pmu, visit->candidates);

	/* The claim has ruled out every event but the kernel's own, and those interrupt. */
	if (visit->beside_perf)
		visit->stray &= ~rawpmu_counters_interrupting(pmu, visit->stray);
	if (visit->clear) {
		rawpmu_counters_clear(pmu, visit->stray);
		visit->staying = rawpmu_counters_enabled(pmu, visit->stray);
	}
	rawpmu_sched_load();
}

static u64 candidates_on(unsigned int cpu)
{
	u64 owned = rawpmu_units_taken(cpumask_of(cpu), true);

	if (owned & RAWPMU_UNIT_FIXED_CONTROL)
		owned |= RAWPMU_UNIT_FIXED(RAWPMU_NR_FIXED) - RAWPMU_UNIT_FIXED(0);
	return ~owned;
}

static int visit_cpus(struct rawpmu_call *call, struct rawpmu_count_reset *request)
{
	unsigned int cpu;
	int err = 0;

	for_each_online_cpu(cpu) {
		struct visit visit = {
			.candidates = candidates_on(cpu),
			.beside_perf = rawpmu_claim_state() & RAWPMU_CLAIM_STATE_ADVISORY,
			.clear = !(request->flags & RAWPMU_COUNT_TRY),
		};

		smp_call_function_single(cpu, visit_this_cpu, &visit, true);
		request->counters |= visit.stray;
		if (visit.stray && !request->nr_cpus++)
			request->first_cpu = cpu;
		if (visit.staying && !err)
			err = rawpmu_refuse(call, -EIO,
					    "counters %#llx of CPU %u stay enabled: firmware or a hypervisor keeps them",
					    visit.staying, cpu);
	}
	return err;
}

/* Under the claim, perf has no counter and the watchdog is paused. */
static int reset_under_claim(struct rawpmu_call *call, void *request)
{
	int err = rawpmu_claim_take(call);

	if (err)
		return err;
	/* Where perf ignores the claim, it may have started since this context first took it. */
	if (rawpmu_claim_state() & RAWPMU_CLAIM_STATE_ADVISORY)
		err = rawpmu_perf_refuse_owners(call);
	if (!err) {
		cpus_read_lock();
		err = visit_cpus(call, request);
		cpus_read_unlock();
	}
	rawpmu_claim_drop(call->ctx);
	return err;
}

int rawpmu_count_reset(struct rawpmu_call *call, struct rawpmu_count_reset *request)
{
	int err = 0;

	if (request->flags & ~RAWPMU_COUNT_TRY)
		return rawpmu_refuse(call, -EINVAL, "unknown reset flags %#x",
				     request->flags & ~RAWPMU_COUNT_TRY);
	if (!rawpmu_pmu_kind(0))
		return rawpmu_refuse(call, -ENODEV, "%s", rawpmu_pmu_absence());
	/* Whoever enabled them had that capability, and may still be using them. */
	if (!(request->flags & RAWPMU_COUNT_TRY))
		err = rawpmu_require(call, CAP_SYS_RAWIO, "clearing another program's counters");

	memset_startat(request, 0, counters);
	return err ?: rawpmu_may_count(call) ?: rawpmu_control(call, reset_under_claim, request);
}
