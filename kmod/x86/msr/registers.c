// SPDX-License-Identifier: GPL-2.0
/* The built-in allowlist, and which registers belong together. */
#include <linux/smp.h>
#include <linux/topology.h>
#include <asm/processor.h>

#include "one_way.h"
#include "x86/msr_io.h"
#include "x86/pmu/pmu.h"

#define INTEL_STATUS_RESET	0x390
#define INTEL_STATUS_SET	0x391
#define AMD_STATUS_CLEAR	0xc0000302
#define AMD_STATUS_SET		0xc0000303

#define DEBUGCTL_FREEZES	(DEBUGCTLMSR_FREEZE_LBRS_ON_PMI | DEBUGCTLMSR_FREEZE_PERFMON_ON_PMI)
#define DEBUGCTL_TRACE_STORE	(DEBUGCTLMSR_TR | DEBUGCTLMSR_BTS | DEBUGCTLMSR_BTINT)

#define INTEL_PREFETCH		0x1a4
#define INTEL_PREFETCHERS	0xf	/* on a core that is not listed */
#define INTEL_AMP_PREFETCHER	BIT(5)	/* as new as the Architectural LBR */
#define AMD_PREFETCH		0xc0000108
#define AMD_PREFETCHERS		0x2f
#define AMD_PREFETCH_FAMILY	0x19

/* Every address of a PMU or prefetcher register on any CPU, rising. */
static const struct block {
	u32 first;
	u32 last;
	u64 unit;	/* where the PMU's description does not give one */
} blocks[] = {
	{ 0xc1, 0xca },						/* counters */
	{ 0x186, 0x18f },					/* selectors */
	{ INTEL_PREFETCH, INTEL_PREFETCH },
	{ RAWPMU_MSR_OFFCORE_0, RAWPMU_MSR_OFFCORE_0, RAWPMU_UNIT_EXTRA(RAWPMU_REG_OFFCORE_0) },
	{ RAWPMU_MSR_OFFCORE_1, RAWPMU_MSR_OFFCORE_1, RAWPMU_UNIT_EXTRA(RAWPMU_REG_OFFCORE_1) },
	{ MSR_LBR_SELECT, MSR_LBR_TOS, RAWPMU_UNIT_RECORDER },
	{ MSR_IA32_DEBUGCTLMSR, MSR_IA32_DEBUGCTLMSR, RAWPMU_UNIT_RECORDER },
	{ 0x309, 0x30f },					/* fixed counters */
	{ 0x329, 0x329, RAWPMU_UNIT_COUNTER(RAWPMU_FIRST_FIXED + 3) },	/* metrics */
	{ 0x38d, 0x391, RAWPMU_UNITS_GLOBAL },
	{ 0x3f1, 0x3f2, RAWPMU_UNITS_GLOBAL },			/* PEBS */
	{ 0x3f6, 0x3f6 },					/* load latency */
	{ RAWPMU_MSR_FRONTEND, RAWPMU_MSR_FRONTEND, RAWPMU_UNIT_EXTRA(RAWPMU_REG_FRONTEND) },
	{ 0x4c1, 0x4ca },					/* full-width counters */
	{ MSR_IA32_DS_AREA, MSR_IA32_DS_AREA },
	{ 0x680, 0x69f, RAWPMU_UNIT_RECORDER },			/* legacy entries */
	{ 0x6c0, 0x6df, RAWPMU_UNIT_RECORDER },
	{ 0xdc0, 0xddf, RAWPMU_UNIT_RECORDER },
	{ 0x1200, 0x123f, RAWPMU_UNIT_RECORDER },		/* Architectural LBR */
	{ MSR_ARCH_LBR_CTL, MSR_ARCH_LBR_DEPTH, RAWPMU_UNIT_RECORDER },
	{ 0x1500, 0x153f, RAWPMU_UNIT_RECORDER },
	{ 0x1600, 0x163f, RAWPMU_UNIT_RECORDER },
	{ 0x1900, 0x19bf },					/* perfmon v6 */
	{ AMD_PREFETCH, AMD_PREFETCH },
	{ MSR_AMD64_LBR_SELECT, MSR_AMD_DBG_EXTN_CFG, RAWPMU_UNIT_RECORDER },
	{ 0xc0000300, 0xc0000303, RAWPMU_UNITS_GLOBAL },	/* PerfMonV2 */
	{ 0xc0010000, 0xc0010007 },				/* legacy counters */
	{ 0xc0010200, 0xc001021f },				/* PerfCtrCore */
	{ 0xc0010300, 0xc001033f, RAWPMU_UNIT_RECORDER },	/* LbrExtV2 */
};

static const struct block *block_of(u32 address)
{
	const struct block *block;

	for (block = blocks; block < blocks + ARRAY_SIZE(blocks); block++) {
		if (address <= block->last)
			return address >= block->first ? block : NULL;
	}
	return NULL;
}

static u64 prefetcher_bits(const struct rawpmu_pmu *pmu, u32 address)
{
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;

	if (address == AMD_PREFETCH)
		return cpu->x86_vendor == X86_VENDOR_AMD && cpu->x86 >= AMD_PREFETCH_FAMILY ?
		       AMD_PREFETCHERS : 0;
	if (cpu->x86_vendor != X86_VENDOR_INTEL)
		return 0;
	if (pmu && pmu->prefetchers)
		return pmu->prefetchers;
	return INTEL_PREFETCHERS |
	       (rawpmu_arch_recorder_caps()->kind == RAWPMU_RECORDER_INTEL_ARCH ?
		INTEL_AMP_PREFETCHER : 0);
}

/* Only the controls: not every entry that was read can be written back. */
static u64 recorder_bits(u32 address)
{
	const struct rawpmu_recorder_caps *caps = rawpmu_arch_recorder_caps();
	bool legacy = caps->kind == RAWPMU_RECORDER_INTEL_LEGACY;
	bool arch = caps->kind == RAWPMU_RECORDER_INTEL_ARCH;
	bool amd = caps->kind == RAWPMU_RECORDER_AMD_V2;

	switch (address) {
	case MSR_IA32_DEBUGCTLMSR:
		return (legacy || amd ? DEBUGCTLMSR_LBR : 0) |
		       (legacy || arch ? DEBUGCTLMSR_FREEZE_IN_SMM : 0) |
		       (legacy || arch || amd ? DEBUGCTL_FREEZES : 0);
	case MSR_LBR_SELECT:
		return legacy ? GENMASK(9, 0) : 0;
	case MSR_LBR_TOS:
		return legacy ? caps->depth - 1 : 0;
	case MSR_ARCH_LBR_CTL:
		return arch ? GENMASK(22, 16) | GENMASK(3, 0) : 0;
	case MSR_AMD64_LBR_SELECT:
		return amd ? GENMASK(8, 0) : 0;
	case MSR_AMD_DBG_EXTN_CFG:
		return amd ? DBG_EXTN_CFG_LBRV2EN : 0;
	default:
		return 0;
	}
}

static void describe_recorder(struct rawpmu_register *reg)
{
	reg->writable = recorder_bits(reg->canonical);
	switch (reg->canonical) {
	case MSR_LBR_TOS:
	case 0x680 ... 0xddf:
		reg->control = MSR_IA32_DEBUGCTLMSR;
		reg->enables = DEBUGCTLMSR_LBR;
		break;
	case 0x1200 ... 0x123f:
	case 0x1500 ... 0x163f:
		reg->control = MSR_ARCH_LBR_CTL;
		reg->enables = ARCH_LBR_CTL_LBREN;
		break;
	case 0xc0010300 ... 0xc001033f:
		reg->control = MSR_AMD_DBG_EXTN_CFG;
		reg->enables = DBG_EXTN_CFG_LBRV2EN;
		break;
	default:
		break;
	}
}

static u64 in_each_fixed(const struct rawpmu_pmu *pmu, u64 nibble)
{
	unsigned long fixed = pmu->fixed;
	unsigned int i;
	u64 bits = 0;

	for_each_set_bit(i, &fixed, RAWPMU_NR_FIXED)
		bits |= nibble << (4 * i);
	return bits;
}

static void describe_counter(const struct rawpmu_pmu *pmu, unsigned int n,
			     struct rawpmu_register *reg)
{
	reg->unit = RAWPMU_UNIT_COUNTER(n);
	reg->narrow = reg->canonical - MSR_IA32_PERFCTR0 < RAWPMU_FIRST_FIXED;
	if (reg->narrow && reg->canonical != rawpmu_pmu_counter_msr(pmu, n))
		reg->canonical_name = "the counter's full-width alias, IA32_A_PMCn";
	reg->canonical = rawpmu_pmu_counter_msr(pmu, n);
	reg->writable = rawpmu_pmu_counter_mask(pmu, n);
	if (n < RAWPMU_FIRST_FIXED) {
		reg->control = rawpmu_pmu_selector_msr(pmu, n);
		reg->enables = RAWPMU_SELECT_ENABLE;
	} else {
		reg->control = pmu->fixed_control_msr;
		reg->enables = rawpmu_fixed_field(n, RAWPMU_FIXED_MODES);
	}
}

static void describe_counting(const struct rawpmu_pmu *pmu, struct rawpmu_register *reg)
{
	bool any_thread = pmu->selector_bits & RAWPMU_SELECT_ANY_THREAD;
	unsigned int n;

	switch (rawpmu_pmu_role(pmu, reg->canonical, &n)) {
	case RAWPMU_ROLE_SELECTOR:
		reg->canonical = rawpmu_pmu_selector_msr(pmu, n);
		reg->unit = RAWPMU_UNIT_COUNTER(n);
		reg->unsafe = RAWPMU_SELECT_INTERRUPT;
		reg->writable = pmu->selector_bits & ~reg->unsafe;
		reg->clearable = true;
		break;
	case RAWPMU_ROLE_COUNTER:
		describe_counter(pmu, n, reg);
		break;
	case RAWPMU_ROLE_EXTRA:
		reg->writable = pmu->extra_bits[n];
		break;
	case RAWPMU_ROLE_FIXED_CONTROL:
		reg->unit = RAWPMU_UNIT_FIXED_CONTROL;
		reg->unsafe = in_each_fixed(pmu, RAWPMU_FIXED_INTERRUPT);
		reg->writable = in_each_fixed(pmu, RAWPMU_FIXED_MODES |
						   (any_thread ? RAWPMU_FIXED_ANY_THREAD : 0));
		reg->clearable = true;
		break;
	case RAWPMU_ROLE_GLOBAL_CONTROL:
	case RAWPMU_ROLE_GLOBAL_CLEAR:
		reg->writable = rawpmu_pmu_counters(pmu);
		reg->clearable = true;
		break;
	default:
		break;
	}
}

struct rawpmu_register rawpmu_arch_msr_describe(unsigned int cpu, u32 address)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(cpu);
	const struct block *block = block_of(address);
	struct rawpmu_register reg = { .canonical = address };

	if (!block) {
		rawpmu_describe_one_way(&reg);
		return reg;
	}
	if (address == INTEL_PREFETCH || address == AMD_PREFETCH) {
		reg.writable = prefetcher_bits(pmu, address);
		return reg;
	}

	reg.claims = true;
	reg.unit = block->unit;
	reg.is_command = address == INTEL_STATUS_RESET || address == INTEL_STATUS_SET ||
			 address == AMD_STATUS_CLEAR || address == AMD_STATUS_SET;
	if (address == MSR_IA32_DEBUGCTLMSR)
		reg.unsafe = DEBUGCTL_TRACE_STORE;
	if (reg.unit == RAWPMU_UNIT_RECORDER)
		describe_recorder(&reg);
	else if (pmu)
		describe_counting(pmu, &reg);
	return reg;
}

static bool shares_l2(unsigned int cpu)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(cpu);

	return pmu && pmu->shares_l2;
}

/*
 * Nothing tells the scope of an unknown register, and not every kernel tells a
 * module which cores have one L2. For both, assume the whole package.
 */
bool rawpmu_arch_msr_may_share(const struct rawpmu_register *reg, unsigned int cpu,
			       unsigned int other)
{
	bool wide = !block_of(reg->canonical) ||
		    (reg->canonical == INTEL_PREFETCH && shares_l2(cpu) && shares_l2(other));

	return cpumask_test_cpu(other, wide ? topology_core_cpumask(cpu) :
					      topology_sibling_cpumask(cpu));
}

u32 rawpmu_arch_msr_next_writable(unsigned int cpu, u32 address)
{
	const struct block *block;
	u32 next;

	for (block = blocks; block < blocks + ARRAY_SIZE(blocks); block++) {
		for (next = block->first; next <= block->last; next++) {
			if (next > address && rawpmu_arch_msr_describe(cpu, next).writable)
				return next;
		}
	}
	return 0;
}

int rawpmu_arch_msr_write(u32 address, u64 value)
{
	return rawpmu_wrmsr_safe(address, value);
}

void rawpmu_arch_msr_clear_overflow(const struct rawpmu_register *reg)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(smp_processor_id());
	u64 counters;

	if (!pmu || !pmu->global_clear_msr)
		return;
	counters = reg->unit == RAWPMU_UNIT_FIXED_CONTROL ? (u64)pmu->fixed << RAWPMU_FIRST_FIXED :
							    reg->unit & rawpmu_pmu_counters(pmu);
	if (counters)
		rawpmu_arch_msr_write(pmu->global_clear_msr, counters);
}
