// SPDX-License-Identifier: GPL-2.0
/*
 * Using Power10's branch recorder while a traced thread runs. Its slots cannot be written,
 * so each drain clears it where x86 leaves a marker.
 */
#include <linux/bitfield.h>
#include <linux/percpu.h>

#include "bhrb.h"
#include "controls.h"
#include "core/notice.h"
#include "hypervisor.h"

/* The values of MMCRA_IFM. The ISA and Linux's driver disagree on what 2 records. */
enum { IFM_ALL, IFM_CALLS, IFM_CONDITIONAL = 3 };

/**
 * struct cpu_state - this CPU's recorder
 * @taken: a notice has said that someone else has it, and it has not been ours since
 * @yields: rawpmu_hypervisor_yields() before it was last cleared
 * @batch: too large for the stack of a probe
 */
struct cpu_state {
	bool taken;
	u32 yields;
	struct rawpmu_batch batch;
};

static DEFINE_PER_CPU(struct cpu_state, cpu_states);

static const u32 choices[] = {
	RAWPMU_BRANCH_ANY, RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL, RAWPMU_BRANCH_COND, 0
};

static struct rawpmu_recorder_caps caps __ro_after_init = {
	.kind = RAWPMU_RECORDER_POWER_BHRB,
	.depth = RAWPMU_BHRB_SLOTS,
	.filters = RAWPMU_BRANCH_USER | RAWPMU_BRANCH_ANY,
	.choices = choices,
	.timing = RAWPMU_TIMING_CAP_MISPREDICT,
};

/* It records only user mode, so the kernel cannot try it. 'rawpmu selftest' does. */
int __init rawpmu_arch_recorder_init(void)
{
	if (!rawpmu_has_isa31())
		caps = (struct rawpmu_recorder_caps){
			.absence = "the branch recorder (BHRB) needs a Power10 or later, and no compatibility mode",
		};
	if (caps.absence)
		pr_info("%s\n", caps.absence);
	else
		pr_info("%u-slot branch recorder\n", caps.depth);
	return 0;
}

const struct rawpmu_recorder_caps *rawpmu_arch_recorder_caps(void)
{
	return &caps;
}

void rawpmu_arch_recorder_prepare(struct rawpmu_recorder_mode *mode, u32 filter)
{
	u32 kinds = filter & RAWPMU_BRANCH_ANY;

	mode->filter = FIELD_PREP(MMCRA_IFM, kinds == RAWPMU_BRANCH_ANY ? IFM_ALL :
				  kinds == RAWPMU_BRANCH_COND ? IFM_CONDITIONAL : IFM_CALLS);
	mode->units = RAWPMU_UNIT_RECORDER;
	mode->reads_memory = true;
}

static void report_taken(const struct rawpmu_recorder_mode *mode, struct rawpmu_history *history)
{
	if (!__this_cpu_read(cpu_states.taken))
		rawpmu_notice(RAWPMU_NOTICE_KIND_RECORDER_TAKEN, mode->ctx, smp_processor_id());
	__this_cpu_write(cpu_states.taken, true);
	rawpmu_history_restart(history, true);
}

static void clear(void)
{
	__this_cpu_write(cpu_states.yields, rawpmu_hypervisor_yields());
	rawpmu_bhrb_clear();
}

void rawpmu_arch_recorder_start(const struct rawpmu_recorder_mode *mode,
				struct rawpmu_history *history)
{
	const struct rawpmu_controls recording = { MMCR0_PMXE, MMCRA_BHRB_DISABLE | mode->filter };

	if (!rawpmu_controls_begin()) {
		report_taken(mode, history);
		return;
	}
	clear();
	rawpmu_controls_take(RAWPMU_FOR_RECORDER, recording);
}

/* Leaves the recorder paused and empty. If it is not ours, flags a gap and returns false. */
static bool collect(const struct rawpmu_recorder_mode *mode, struct rawpmu_history *history)
{
	struct cpu_state *cpu = this_cpu_ptr(&cpu_states);

	if (!rawpmu_controls_held(RAWPMU_FOR_RECORDER)) {
		report_taken(mode, history);
		return false;
	}
	cpu->taken = false;
	rawpmu_controls_pause_recorder();
	rawpmu_bhrb_read(&mode->shape, &cpu->batch);
	/* No hypervisor can restore the slots. They may be gone, or another processor's. */
	if (rawpmu_hypervisor_yields() != cpu->yields) {
		cpu->batch.len = 0;
		cpu->batch.end = RAWPMU_BATCH_WIPED;
	}
	clear();
	rawpmu_history_add(history, &mode->shape, &cpu->batch);
	return true;
}

void rawpmu_arch_recorder_drain(const struct rawpmu_recorder_mode *mode,
				struct rawpmu_history *history)
{
	if (collect(mode, history))
		rawpmu_controls_resume_recorder();
	else
		rawpmu_arch_recorder_start(mode, history);
}

void rawpmu_arch_recorder_stop(const struct rawpmu_recorder_mode *mode,
			       struct rawpmu_history *history)
{
	if (!collect(mode, history))
		return;
	rawpmu_controls_give_back(RAWPMU_FOR_RECORDER);
	rawpmu_controls_end();
}
