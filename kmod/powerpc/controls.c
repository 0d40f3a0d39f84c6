// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing MMCR0 and MMCRA among the recorder, the counters and perf.
 *
 * Nothing keeps perf away. After reserve_pmc_hardware(), its sampling stays dead for good,
 * and an event that waits behind an exclusive one still makes it rewrite these registers.
 * So we take them only while perf has no event on the CPU, and check them at each use.
 * perf always leaves a trace: it sets FCECE while it counts, and afterwards it leaves the
 * counters frozen and alerts off.
 */
#include <linux/percpu.h>
#include <asm/synch.h>

#include "controls.h"
#include "hypervisor.h"

#define IDLE_MMCR0	(MMCR0_FC | MMCR0_PMCCEXT)
#define IDLE_MMCRA	MMCRA_BHRB_DISABLE

/* The CPU itself changes other bits of MMCRA. */
#define CHECKED_MMCR0	(MMCR0_FC | MMCR0_FCECE | MMCR0_SET_BY_PERF)
#define CHECKED_MMCRA	(MMCRA_BHRB_DISABLE | MMCRA_IFM)

/**
 * struct cpu_controls - one CPU's
 * @users: a bit for each enum rawpmu_controls_user that holds them
 * @ours: what the registers should hold, while there is a user
 * @found: what they held before the first
 * @changes: each user's part of @ours. No two change the same bit.
 * @changed: what showed the latest takeover
 */
struct cpu_controls {
	unsigned int users;
	struct rawpmu_controls ours;
	struct rawpmu_controls found;
	struct rawpmu_controls changes[RAWPMU_NR_CONTROLS_USERS];
	struct rawpmu_mismatch changed;
};

static DEFINE_PER_CPU(struct cpu_controls, cpu_controls);

static void write_mmcr0(u64 value)
{
	mtspr(SPRN_MMCR0, value);
	isync();
}

/* After a takeover, every user has lost them. */
static bool still_ours(struct cpu_controls *cpu)
{
	u64 mmcr0, mmcra;

	if (!cpu->users)
		return false;
	/*
	 * perf clears the flag whenever it finds that it has no event here. KVM's copy does not
	 * matter to the recorder, which is paused before a guest runs.
	 */
	if (rawpmu_hypervisor_drops_pmu() ||
	    (cpu->users & BIT(RAWPMU_FOR_COUNTERS) && rawpmu_kvm_ignores_pmu())) {
		write_mmcr0(cpu->found.mmcr0);
		mtspr(SPRN_MMCRA, cpu->found.mmcra);
		cpu->changed = (struct rawpmu_mismatch){ SPRN_MMCR0, cpu->ours.mmcr0, cpu->found.mmcr0 };
		cpu->users = 0;
		return false;
	}
	mmcr0 = mfspr(SPRN_MMCR0);
	mmcra = mfspr(SPRN_MMCRA);
	if ((mmcr0 ^ cpu->ours.mmcr0) & CHECKED_MMCR0)
		cpu->changed = (struct rawpmu_mismatch){ SPRN_MMCR0, cpu->ours.mmcr0, mmcr0 };
	else if ((mmcra ^ cpu->ours.mmcra) & CHECKED_MMCRA)
		cpu->changed = (struct rawpmu_mismatch){ SPRN_MMCRA, cpu->ours.mmcra, mmcra };
	else
		return true;
	cpu->users = 0;
	return false;
}

bool rawpmu_controls_busy(void)
{
	struct cpu_controls *cpu = this_cpu_ptr(&cpu_controls);
	u64 mmcr0;

	if (still_ours(cpu) || rawpmu_hypervisor_drops_pmu())
		return false;
	mmcr0 = mfspr(SPRN_MMCR0);
	if ((mmcr0 & (MMCR0_FC | MMCR0_SET_BY_PERF)) == MMCR0_FC)
		return false;
	cpu->changed = (struct rawpmu_mismatch){ SPRN_MMCR0, IDLE_MMCR0, mmcr0 };
	return true;
}

static void toggle(struct cpu_controls *cpu, enum rawpmu_controls_user user)
{
	cpu->users ^= BIT(user);
	cpu->ours.mmcr0 ^= cpu->changes[user].mmcr0;
	cpu->ours.mmcra ^= cpu->changes[user].mmcra;
}

bool rawpmu_controls_begin(void)
{
	struct cpu_controls *cpu = this_cpu_ptr(&cpu_controls);
	bool are_stale;

	if (rawpmu_controls_busy())
		return false;
	if (cpu->users)
		return true;

	are_stale = rawpmu_hypervisor_drops_pmu();
	/* This also sets the hypervisor's flag. */
	ppc_enable_pmcs();
	cpu->ours = (struct rawpmu_controls){ IDLE_MMCR0, IDLE_MMCRA };
	cpu->found = are_stale ? cpu->ours :
				 (struct rawpmu_controls){ mfspr(SPRN_MMCR0), mfspr(SPRN_MMCRA) };
	if (are_stale)
		write_mmcr0(IDLE_MMCR0);
	return true;
}

void rawpmu_controls_take(enum rawpmu_controls_user user, struct rawpmu_controls changes)
{
	struct cpu_controls *cpu = this_cpu_ptr(&cpu_controls);

	cpu->changes[user] = changes;
	toggle(cpu, user);
	mtspr(SPRN_MMCRA, cpu->ours.mmcra);
	write_mmcr0(cpu->ours.mmcr0);
}

bool rawpmu_controls_held(enum rawpmu_controls_user user)
{
	struct cpu_controls *cpu = this_cpu_ptr(&cpu_controls);

	return cpu->users & BIT(user) && still_ours(cpu);
}

struct rawpmu_mismatch rawpmu_controls_mismatch(void)
{
	return this_cpu_ptr(&cpu_controls)->changed;
}

/* Linux calls the bit PMXE, and the ISA PMAE. The buffer reads as zero while it is set. */
void rawpmu_controls_pause_recorder(void)
{
	write_mmcr0(__this_cpu_read(cpu_controls.ours.mmcr0) & ~MMCR0_PMXE);
}

void rawpmu_controls_resume_recorder(void)
{
	/* The return to user mode synchronizes. */
	mtspr(SPRN_MMCR0, __this_cpu_read(cpu_controls.ours.mmcr0));
}

void rawpmu_controls_give_back(enum rawpmu_controls_user user)
{
	struct cpu_controls *cpu = this_cpu_ptr(&cpu_controls);

	toggle(cpu, user);
	if (!cpu->users)
		cpu->ours = cpu->found;
	write_mmcr0(cpu->ours.mmcr0);
	mtspr(SPRN_MMCRA, cpu->ours.mmcra);
}

void rawpmu_controls_end(void)
{
	if (__this_cpu_read(cpu_controls.users))
		return;

	/* They may hold kernel addresses, and without PMCCEXT user mode can read them. */
	mtspr(SPRN_SIAR, 0);
	mtspr(SPRN_SDAR, 0);
	ppc_set_pmu_inuse(0);
}
