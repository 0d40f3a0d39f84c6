// SPDX-License-Identifier: GPL-2.0
/* Finding and clearing the counters that are enabled, but neither perf's nor a context's. */
#include <linux/cpu.h>
#include <linux/rawpmu_netlink.h>
#include <linux/smp.h>

#include "arch.h"
#include "claim/claim.h"
#include "claim/perf.h"
#include "claim/reg_lock.h"
#include "requests.h"
#include "task/sched.h"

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
	struct visit *visit = arg;

	if (rawpmu_arch_core_kind(smp_processor_id()) < 0)
		return;
	/* The counters of the thread that we interrupted go off, and later on again. */
	rawpmu_sched_unload();
	visit->stray = rawpmu_arch_units_enabled(visit->candidates);

	/* Only the kernel's own perf events can be running, and they all raise interrupts. */
	if (visit->beside_perf)
		visit->stray &= ~rawpmu_arch_counters_interrupting(visit->stray);
	if (visit->clear) {
		rawpmu_arch_counters_disable(visit->stray);
		visit->staying = rawpmu_arch_units_enabled(visit->stray);
	}
	rawpmu_sched_load();
}

static u64 candidates_on(unsigned int cpu)
{
	u64 owned = rawpmu_units_locked(cpumask_of(cpu), true);

	return RAWPMU_UNITS_COUNTERS & ~(owned | rawpmu_arch_units_controlled_by(owned));
}

static int visit_cpus(struct rawpmu_request *req, struct rawpmu_count_reset *args)
{
	unsigned int cpu;
	int err = 0;

	for_each_online_cpu(cpu) {
		struct visit visit = {
			.candidates = candidates_on(cpu),
			.beside_perf = rawpmu_claim_state() & RAWPMU_CLAIM_STATE_ADVISORY,
			.clear = !(args->flags & RAWPMU_COUNT_TRY),
		};

		smp_call_function_single(cpu, visit_this_cpu, &visit, true);
		args->counters |= visit.stray;
		if (visit.stray && !args->nr_cpus++)
			args->first_cpu = cpu;
		if (visit.staying && !err)
			err = rawpmu_refuse(req, -EIO,
					    "counters %#llx of CPU %u stay enabled: firmware or a hypervisor keeps them",
					    visit.staying, cpu);
	}
	return err;
}

/* Under the claim, perf has no counter and the watchdog is paused. */
static int reset_under_claim(struct rawpmu_request *req, void *args)
{
	bool had_claim = req->ctx->claims;
	int err = rawpmu_claim_take(req);

	if (err)
		return err;
	/* Where perf ignores the claim, it may have started since this context first took it. */
	if (had_claim && rawpmu_claim_state() & RAWPMU_CLAIM_STATE_ADVISORY)
		err = rawpmu_perf_refuse_owners(req);
	if (!err) {
		cpus_read_lock();
		err = visit_cpus(req, args);
		cpus_read_unlock();
	}
	rawpmu_claim_drop(req->ctx);
	return err;
}

int rawpmu_count_reset(struct rawpmu_request *req, struct rawpmu_count_reset *args)
{
	int err = 0;

	if (args->flags & ~RAWPMU_COUNT_TRY)
		return rawpmu_refuse(req, -EINVAL, "unknown reset flags %#x",
				     args->flags & ~RAWPMU_COUNT_TRY);
	if (!rawpmu_arch_pmu(0))
		return rawpmu_refuse(req, -ENODEV, "%s", rawpmu_arch_counters_absence());
	/* Whoever enabled them had that capability, and may still be using them. */
	if (!(args->flags & RAWPMU_COUNT_TRY))
		err = rawpmu_require(req, CAP_SYS_RAWIO, "clearing another program's counters");

	memset_startat(args, 0, counters);
	return err ?: rawpmu_may_count(req) ?: rawpmu_control(req, reset_under_claim, args);
}
