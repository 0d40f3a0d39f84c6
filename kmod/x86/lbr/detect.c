// SPDX-License-Identifier: GPL-2.0
/* Which recorder this machine has, and what a context may ask of it. */
#include <linux/cpu.h>
#include <linux/percpu.h>
#include <linux/smp.h>
#include <asm/cpufeature.h>

#include "lbr.h"

#define LEAF7_EDX_ARCH_LBR	BIT(19)
#define PRIVILEGE_FILTERS	(RAWPMU_BRANCH_USER | RAWPMU_BRANCH_KERNEL)
#define ALL_FILTERS		(RAWPMU_LBR_BASIC_FILTERS | RAWPMU_BRANCH_CALL_STACK)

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

static const char *describe(struct rawpmu_lbr *lbr)
{
	const char *absence;

	lbr->ops = machine_ops;
	lbr->address_bits = boot_cpu_data.x86_virt_bits;
	absence = lbr->ops->describe(lbr);
	if (!absence && !rawpmu_lbr_exists(lbr))
		return "this CPU lacks registers that its branch recorder (LBR) should have";
	return absence;
}

/*
 * At load, or at first use for a CPU that was offline then or whose recorder
 * perf or Intel PT was using.
 */
static void examine_this_cpu(void *unused)
{
	struct cpu_recorder *cpu = this_cpu_ptr(&recorders);

	if (!cpu->described) {
		cpu->described = true;
		cpu->absence = describe(&cpu->lbr);
		if (!cpu->absence && (cpu->lbr.depth < caps.depth || caps.filters & ~cpu->lbr.filters))
			cpu->absence = "a CPU that came online late has a lesser branch recorder";
	}
	if (cpu->absence || rawpmu_rdmsr(machine_ops->enable_msr) & machine_ops->busy_bits ||
	    rawpmu_lbr_taken_by_pt(&cpu->lbr))
		return;

	cpu->works = rawpmu_lbr_works(&cpu->lbr);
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
	}
	return common;
}

void __init rawpmu_recorder_detect(void)
{
	machine_ops = ops_of_vendor();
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
		pr_info("%u-deep branch recorder\n", caps.depth);
}

const struct rawpmu_recorder_caps *rawpmu_recorder_caps(void)
{
	return &caps;
}

/*
 * perf's taking the recorder shows in the freeze bit or in the filter. It never
 * freezes a call stack, and it records returns and direct jumps only together
 * with far branches, which we never do.
 */
static bool takeover_shows(u32 filter)
{
	if (filter & RAWPMU_BRANCH_CALL_STACK)
		return false;
	return perf_freezes || filter & (RAWPMU_BRANCH_RETURN | RAWPMU_BRANCH_JUMP);
}

static int check_choices(struct rawpmu_call *call, const struct rawpmu_trace_config *config)
{
	bool timed = config->flags & RAWPMU_TRACE_TIMING;

	if (config->filter & ~ALL_FILTERS)
		return rawpmu_refuse(call, -EINVAL, "unknown filter bits %#x",
				     config->filter & ~ALL_FILTERS);
	if (config->filter & RAWPMU_BRANCH_CALL_STACK &&
	    (config->filter & (RAWPMU_BRANCH_KERNEL | RAWPMU_BRANCH_ANY) || timed))
		return rawpmu_refuse(call, -EINVAL,
				     "the call_stack filter goes with user mode only, and with no other filter or timing");
	if (caps.absence)
		return rawpmu_refuse(call, -ENODEV, "%s", caps.absence);
	if (config->filter & ~caps.filters)
		return rawpmu_refuse(call, -EOPNOTSUPP,
				     "this CPU's branch recorder has no call_stack filter");
	if (timed && !caps.timing)
		return rawpmu_refuse(call, -EOPNOTSUPP,
				     "this CPU's branch recorder has no mispredict or cycle data");
	if (config->depth > caps.depth)
		return rawpmu_refuse(call, -EOPNOTSUPP,
				     "a depth of %u is more than this CPU's %u branches",
				     config->depth, caps.depth);
	return 0;
}

int rawpmu_recorder_choose(struct rawpmu_call *call, struct rawpmu_trace_config *config,
			   struct rawpmu_recorder_mode *mode)
{
	int err = check_choices(call, config);

	if (err)
		return err;
	if (!(config->filter & PRIVILEGE_FILTERS))
		config->filter |= RAWPMU_BRANCH_USER;
	if (!(config->filter & ~PRIVILEGE_FILTERS))
		config->filter |= RAWPMU_BRANCH_ANY;
	config->depth = config->depth ?: caps.depth;

	*mode = (struct rawpmu_recorder_mode){
		.filter = machine_ops->encode_filter(config->filter),
		.shape.depth = config->depth,
		.shape.timed = config->flags & RAWPMU_TRACE_TIMING,
		.shape.call_stack = config->filter & RAWPMU_BRANCH_CALL_STACK,
		.kernel = config->filter & RAWPMU_BRANCH_KERNEL,
		.reads_memory = machine_ops->fuses || config->filter & RAWPMU_BRANCH_CALL_STACK,
		.needs_claim = !takeover_shows(config->filter),
	};
	return 0;
}
