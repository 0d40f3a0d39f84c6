// SPDX-License-Identifier: GPL-2.0
/*
 * What the PMU does when its CPU branches, traps, idles or accesses it.
 *
 * Translated code only keeps tallies. They are settled into the counters when
 * the privilege level changes, at a register access, and at the first taken
 * branch by which an interrupting counter may have overflowed.
 */
#include "pmu.h"

#define RDPMC_METRICS		PMU_BIT(29)
#define RDPMC_FIXED		PMU_BIT(30)
#define METER_MSR_READS		0x1000
#define METER_MSR_WRITES	0x1001
#define METER_INSTRUCTIONS	0x1002
#define METER_LBR_SAVES		0x1003
#define METER_LBR_RESTORES	0x1004

/*
 * A real interrupt takes a while to reach the APIC. Linux relies on that when
 * it restarts the counters a few instructions before it unmasks the LVT.
 */
#define PMI_PATIENCE		500

static void configure(struct pmu *pmu)
{
	pmu_counters_configure(pmu);
	pmu_lbr_configure(pmu);
}

static void set_deadline(struct pmu *pmu)
{
	uint64_t headroom = pmu->pmi_expires ? 0 : pmu_counters_headroom(pmu);

	pmu->overflow_at = pmu->settled[PMU_INSTRUCTIONS] + headroom;
	pmu->tally[PMU_DEADLINE] = pmu->lbr.kinds[pmu->mode] ? 0 : pmu->overflow_at;
}

static void freeze(struct pmu *pmu)
{
	bool lbr = pmu->debugctl & DEBUGCTL_FREEZE_LBR;
	bool counters = pmu->debugctl & DEBUGCTL_FREEZE_COUNTERS;

	if (pmu->core.vendor == PMU_AMD ? pmu->core.lbr_freezes : pmu->core.version >= 4) {
		if (lbr)
			pmu->global_status |= STATUS_LBR_FROZEN;
		if (counters)
			pmu->global_status |= STATUS_COUNTERS_FROZEN;
	} else if (pmu->core.vendor == PMU_INTEL && pmu->core.version >= 2) {
		if (lbr)
			pmu->debugctl &= ~DEBUGCTL_LBR;
		if (counters)
			pmu->global_control = 0;
	}
	configure(pmu);
}

static void settle(struct pmu *pmu)
{
	uint64_t overflowed = pmu_counters_settle(pmu);
	uint64_t now = pmu->tally[PMU_INSTRUCTIONS];

	pmu->global_status |= overflowed;
	if (overflowed & pmu->interrupting) {
		freeze(pmu);
		pmu->pmi_expires = now + PMI_PATIENCE;
	}
	if (!pmu->pmi_expires)
		return;
	if (now > pmu->pmi_expires || !(pmu->global_status & pmu->core.counters) ||
	    pmu_deliver_interrupt(pmu))
		pmu->pmi_expires = 0;
}

void pmu_reset(struct pmu *pmu)
{
	/* The meters are no part of the chip, and run on. */
	*pmu = (struct pmu){
		.core = pmu->core,
		.fault = pmu->fault,
		.sibling = pmu->sibling,
		.core_number = pmu->core_number,
		.mode = PMU_KERNEL,
		.tally = pmu->tally,
		.meters = pmu->meters,
	};
	for (unsigned int i = 0; i < PMU_NR_TALLIES; i++)
		pmu->settled[i] = pmu->tally[i];
	pmu->global_control = pmu->core.counters & PMU_BITS(PMU_FIRST_FIXED - 1, 0);
	pmu->extra[EXTRA_PREFETCH] = pmu->core.prefetch_at_boot;
	pmu->lbr.depth = pmu->core.lbr_depth;
	pmu_free_running_reset(pmu);
	configure(pmu);
	set_deadline(pmu);
}

void pmu_near_branch(struct pmu *pmu, enum pmu_tally kind, uint64_t from, uint64_t to)
{
	pmu_lbr_record(pmu, kind, from, to);
	if (pmu->tally[PMU_INSTRUCTIONS] >= pmu->overflow_at) {
		settle(pmu);
		set_deadline(pmu);
	}
}

/* Counted in the mode that it leaves, but filtered by the one that it enters. */
void pmu_far_branch(struct pmu *pmu, uint64_t from, uint64_t to, enum pmu_mode mode)
{
	settle(pmu);
	if (pmu->core.lbr == LBR_ARCH && !pmu->lbr.kinds[pmu->mode])
		from = ~0ULL;
	pmu->mode = mode;
	pmu_lbr_record(pmu, PMU_FAR, from, to);
	if (pmu->fault == FAULT_LBR_HOST_PREEMPTS && mode == PMU_USER)
		pmu_lbr_host_preempts(&pmu->lbr);
	set_deadline(pmu);
}

/* The far branch to the handler follows, and sets the deadline. */
void pmu_debug_exception(struct pmu *pmu)
{
	if (pmu->core.vendor != PMU_INTEL)
		return;
	pmu->debugctl &= ~DEBUGCTL_LBR;
	pmu->lbr.control &= ~ARCH_LBR_ENABLE;
	pmu_lbr_configure(pmu);
}

/* Every halt is taken for a deep C-state. */
void pmu_idle(struct pmu *pmu)
{
	if (pmu->core.vendor == PMU_INTEL)
		pmu_lbr_clear(&pmu->lbr);
	settle(pmu);
	set_deadline(pmu);
}

bool pmu_msr(struct pmu *pmu, struct pmu_access *access)
{
	bool done;

	settle(pmu);
	done = pmu_access_msr(pmu, access);
	if (access->write) {
		pmu->meters.msr_writes++;
		configure(pmu);
	} else {
		pmu->meters.msr_reads++;
	}
	set_deadline(pmu);
	return done;
}

unsigned int pmu_save_lbr(struct pmu *pmu, struct pmu_lbr_state *state)
{
	pmu->meters.lbr_saves++;
	return pmu_lbr_save(pmu, state);
}

bool pmu_restore_lbr(struct pmu *pmu, const struct pmu_lbr_state *state)
{
	pmu->meters.lbr_restores++;
	if (state->control & ~ARCH_LBR_CONTROL_BITS)
		return false;
	settle(pmu);
	pmu_lbr_restore(pmu, state);
	configure(pmu);
	set_deadline(pmu);
	return true;
}

bool pmu_read_meter(const struct pmu *pmu, uint32_t index, uint64_t *value)
{
	switch (index) {
	case METER_MSR_READS:
		*value = pmu->meters.msr_reads;
		return true;
	case METER_MSR_WRITES:
		*value = pmu->meters.msr_writes;
		return true;
	case METER_INSTRUCTIONS:
		*value = pmu->tally[PMU_INSTRUCTIONS];
		return true;
	case METER_LBR_SAVES:
		*value = pmu->meters.lbr_saves;
		return true;
	case METER_LBR_RESTORES:
		*value = pmu->meters.lbr_restores;
		return true;
	default:
		return false;
	}
}

bool pmu_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value)
{
	unsigned int counter = index;

	switch (index) {
	case RDPMC_METRICS:
		settle(pmu);
		set_deadline(pmu);
		*value = pmu_metrics_read(pmu);
		return pmu->core.metrics;
	case RDPMC_FIXED ... RDPMC_FIXED + PMU_MAX_FIXED - 1:
		counter = index - RDPMC_FIXED + PMU_FIRST_FIXED;
		break;
	case 0 ... PMU_MAX_GENERAL - 1:
		break;
	default:
		return false;
	}
	if (!pmu_has_counter(pmu, counter))
		return false;
	settle(pmu);
	set_deadline(pmu);
	*value = pmu->counters[counter].value;
	return true;
}
