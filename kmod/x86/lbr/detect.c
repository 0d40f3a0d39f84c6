// SPDX-License-Identifier: GPL-2.0
/* Finding out which recorder each CPU has. */
#include <linux/cpu.h>
#include <linux/percpu.h>
#include <linux/smp.h>
#include <asm/cpufeature.h>

#include "lbr.h"

#define LEAF7_EDX_ARCH_LBR	BIT(19)

struct cpu_recorder {
	struct rawpmu_lbr lbr;
	const char *absence;
	bool described;
	bool works;
};

static DEFINE_PER_CPU(struct cpu_recorder, recorders);

static const struct rawpmu_lbr_ops *machine_ops __ro_after_init;
static struct rawpmu_recorder_caps caps __ro_after_init;
static bool perf_freezes __ro_after_init;
static bool has_xsaves __ro_after_init;
/* On some CPU, which reads singly instead. A trial can come long after the load. */
static bool xsaves_failed;

static const char *describe(struct rawpmu_lbr *lbr)
{
	const char *absence;

	lbr->ops = machine_ops;
	lbr->address_bits = boot_cpu_data.x86_virt_bits;
	absence = lbr->ops->describe(lbr);
	if (!absence && !rawpmu_lbr_exists(lbr))
		return "this CPU lacks registers that its branch recorder (LBR) should have";
	lbr->area = rawpmu_lbr_xsaves_area(lbr);
	return absence;
}

/*
 * At load, or at first use for a CPU that was offline then or whose recorder
 * perf or Intel PT was using.
 */
static void examine_this_cpu(void *unused)
{
	struct cpu_recorder *cpu = this_cpu_ptr(&recorders);
	bool offers_xsaves;

	if (!cpu->described) {
		cpu->described = true;
		cpu->absence = describe(&cpu->lbr);
		if (!cpu->absence &&
		    (cpu->lbr.depth < caps.depth || caps.filters & ~cpu->lbr.filters))
			cpu->absence = "a CPU that came online late has a lesser branch recorder";
	}
	if (cpu->absence || rawpmu_rdmsr(machine_ops->enable_msr) & machine_ops->busy_bits ||
	    rawpmu_lbr_taken_by_pt(&cpu->lbr))
		return;

	offers_xsaves = cpu->lbr.area;
	cpu->works = rawpmu_lbr_works(&cpu->lbr);
	if (offers_xsaves && !cpu->lbr.area)
		WRITE_ONCE(xsaves_failed, true);
	if (!cpu->works)
		cpu->absence = "the branch recorder (LBR) failed to record known branches, as under a hypervisor that only pretends to have one";
}

const struct rawpmu_lbr *rawpmu_lbr_this_cpu(void)
{
	struct cpu_recorder *cpu = this_cpu_ptr(&recorders);

	if (unlikely(!cpu->works))
		examine_this_cpu(NULL);
	return cpu->works ? &cpu->lbr : NULL;
}

static const struct rawpmu_lbr_ops *__init ops_of_vendor(void)
{
	u32 eax, ebx, ecx, edx = 0;

	switch (boot_cpu_data.x86_vendor) {
	case X86_VENDOR_INTEL:
		/* The kernel's own feature bit also depends on perf's driver. */
		if (boot_cpu_data.cpuid_level >= 7)
			cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
		return edx & LEAF7_EDX_ARCH_LBR ? &rawpmu_lbr_arch : &rawpmu_lbr_legacy;
	case X86_VENDOR_AMD:
	case X86_VENDOR_HYGON:
		return &rawpmu_lbr_amd;
	default:
		return NULL;
	}
}

/* Threads migrate, so a context gets only what every core type has. */
static struct rawpmu_recorder_caps __init common_caps(void)
{
	struct rawpmu_recorder_caps common = {
		.kind = machine_ops->kind,
		.depth = RAWPMU_MAX_DEPTH,
		.filters = ~0U,
		.timing = ~0U,
	};
	int i;

	perf_freezes = true;
	for_each_online_cpu(i) {
		const struct cpu_recorder *cpu = per_cpu_ptr(&recorders, i);

		if (cpu->absence)
			return (struct rawpmu_recorder_caps){ .absence = cpu->absence };
		common.depth = min_t(u32, common.depth, cpu->lbr.depth);
		common.filters &= cpu->lbr.filters;
		common.timing &= cpu->lbr.timing;
		perf_freezes &= cpu->lbr.perf_freezes;
		has_xsaves |= !!cpu->lbr.area;
	}
	return common;
}

enum rawpmu_readout rawpmu_arch_recorder_readout(void)
{
	if (READ_ONCE(xsaves_failed))
		return RAWPMU_READOUT_XSAVES_FAILED;
	return has_xsaves ? RAWPMU_READOUT_XSAVES : RAWPMU_READOUT_MSR;
}

int __init rawpmu_arch_recorder_init(void)
{
	static const char *const readouts[] = {
		[RAWPMU_READOUT_MSR] = "",
		[RAWPMU_READOUT_XSAVES] = ", read with XSAVES",
		[RAWPMU_READOUT_XSAVES_FAILED] = ", read singly: XSAVES failed its trial",
	};
	int err;

	machine_ops = ops_of_vendor();
	err = machine_ops == &rawpmu_lbr_arch ? rawpmu_lbr_xsaves_init() : 0;
	if (err)
		return err;
	if (machine_ops) {
		cpus_read_lock();
		on_each_cpu(examine_this_cpu, NULL, true);
		caps = common_caps();
		cpus_read_unlock();
	} else {
		caps.absence = rawpmu_lbr_absent();
	}

	if (caps.absence)
		pr_info("%s\n", caps.absence);
	else
		pr_info("%u-deep branch recorder%s\n", caps.depth,
			readouts[rawpmu_arch_recorder_readout()]);
	return 0;
}

void rawpmu_arch_recorder_exit(void)
{
	rawpmu_lbr_xsaves_exit();
}

const struct rawpmu_recorder_caps *rawpmu_arch_recorder_caps(void)
{
	return &caps;
}

/*
 * When perf takes the recorder, it usually sets the freeze bit, but not for a call
 * stack. Without that bit, only a filter that perf never uses shows the change: it
 * records returns and direct jumps only together with far branches, and we never do.
 */
static bool takeover_shows(u32 filter)
{
	if (filter & RAWPMU_BRANCH_CALL_STACK)
		return false;
	return perf_freezes || filter & (RAWPMU_BRANCH_RETURN | RAWPMU_BRANCH_JUMP);
}

void rawpmu_arch_recorder_prepare(struct rawpmu_recorder_mode *mode, u32 filter)
{
	mode->filter = machine_ops->encode_filter(filter);
	mode->units = RAWPMU_UNIT_RECORDER;
	mode->reads_memory = machine_ops->fuses || filter & RAWPMU_BRANCH_CALL_STACK;
	mode->needs_claim = !takeover_shows(filter);
}
