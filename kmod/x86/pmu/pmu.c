// SPDX-License-Identifier: GPL-2.0
/* Finds out each CPU's counters when it is first online. It only reads. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/percpu.h>
#include <linux/rawpmu_count.h>
#include <asm/cpufeature.h>

#include "vendor.h"
#include "x86/msr_io.h"

/* Only the hotplug callback writes these, and hotplug runs one at a time. */
static struct rawpmu_pmu kinds[RAWPMU_MAX_CORE_KINDS];
static unsigned int nr_kinds;
static u32 first_atom;
static DEFINE_PER_CPU(const struct rawpmu_pmu *, cpu_pmus);

static enum cpuhp_state hotplug_state;

static void read_leaf(u32 leaf, u32 subleaf, struct rawpmu_leaf *out)
{
	u32 last = leaf & BIT(31) ? boot_cpu_data.extended_cpuid_level : boot_cpu_data.cpuid_level;

	if (leaf <= last)
		cpuid_count(leaf, subleaf, &out->eax, &out->ebx, &out->ecx, &out->edx);
}

static void identify(struct rawpmu_cpu_identity *id)
{
	unsigned int i;

	id->first_atom = &first_atom;
	id->intel = boot_cpu_data.x86_vendor == X86_VENDOR_INTEL;
	id->family = boot_cpu_data.x86;
	id->model = boot_cpu_data.x86_model;
	read_leaf(0x7, 0, &id->features);
	if (id->features.eax >= 1)
		read_leaf(0x7, 1, &id->more_features);
	read_leaf(0xa, 0, &id->perfmon);
	read_leaf(0x1a, 0, &id->core);
	for (i = 0; i < ARRAY_SIZE(id->extension); i++)
		read_leaf(0x23, i, &id->extension[i]);
	read_leaf(0x80000001, 0, &id->amd_features);
	read_leaf(0x80000022, 0, &id->amd_perfmon);
	if (!boot_cpu_has(X86_FEATURE_PDCM) ||
	    rawpmu_rdmsr_safe(MSR_IA32_PERF_CAPABILITIES, &id->capabilities))
		id->capabilities = 0;
}

static bool readable(u32 msr)
{
	u64 value;

	return !rawpmu_rdmsr_safe(msr, &value);
}

/* Hypervisors and firmware do not always keep CPUID's promises. */
static void drop_absent_registers(struct rawpmu_pmu *pmu)
{
	unsigned long general = pmu->general, fixed = pmu->fixed;
	unsigned int i;

	for_each_set_bit(i, &general, RAWPMU_FIRST_FIXED) {
		if (!readable(rawpmu_pmu_selector_msr(pmu, i)) ||
		    !readable(rawpmu_pmu_counter_msr(pmu, i)))
			pmu->general &= ~BIT(i);
	}
	for_each_set_bit(i, &fixed, RAWPMU_NR_FIXED) {
		if (!readable(pmu->fixed_control_msr) ||
		    !readable(rawpmu_pmu_counter_msr(pmu, RAWPMU_FIRST_FIXED + i)))
			pmu->fixed &= ~BIT(i);
	}
	for (i = 0; i < RAWPMU_NR_EXTRA_REGS; i++) {
		if (pmu->extra_bits[i] && !readable(rawpmu_pmu_extra_msr(i)))
			pmu->extra_bits[i] = 0;
	}
	if (pmu->nr_metrics && (!(rawpmu_pmu_counters(pmu) & BIT_ULL(RAWPMU_SLOTS_COUNTER)) ||
				!readable(RAWPMU_MSR_METRICS)))
		pmu->nr_metrics = 0;
	if (pmu->global_control_msr && !readable(pmu->global_control_msr))
		pmu->general = 0;
}

/* Returns the kind of core that equals @pmu, adding it if it is new. */
static const struct rawpmu_pmu *intern(struct rawpmu_pmu *pmu)
{
	for (pmu->index = 0; pmu->index < nr_kinds; pmu->index++) {
		/* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the padding is zero */
		if (!memcmp(pmu, &kinds[pmu->index], sizeof(*pmu)))
			return &kinds[pmu->index];
	}
	if (nr_kinds == RAWPMU_MAX_CORE_KINDS)
		return NULL;

	memcpy(&kinds[nr_kinds], pmu, sizeof(*pmu));
	/* Pairs with rawpmu_arch_pmu(). */
	smp_store_release(&nr_kinds, nr_kinds + 1);
	return &kinds[pmu->index];
}

static int examine_this_cpu(unsigned int cpu)
{
	struct rawpmu_cpu_identity id = {};
	struct rawpmu_pmu pmu;

	/* Padding too, for intern(). */
	memset(&pmu, 0, sizeof(pmu));
	identify(&id);
	if (boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
	    boot_cpu_data.x86_vendor == X86_VENDOR_HYGON)
		rawpmu_pmu_amd.describe(&id, &pmu);
	else
		rawpmu_pmu_intel.describe(&id, &pmu);
	drop_absent_registers(&pmu);

	/* Pairs with rawpmu_pmu_of(). */
	smp_store_release(per_cpu_ptr(&cpu_pmus, cpu), pmu.general ? intern(&pmu) : NULL);
	return 0;
}

int __init rawpmu_arch_counters_init(void)
{
	int state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "rawpmu/pmu:online",
				      examine_this_cpu, NULL);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void rawpmu_arch_counters_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}

const struct rawpmu_pmu *rawpmu_pmu_of(unsigned int cpu)
{
	/* Pairs with examine_this_cpu(). */
	return smp_load_acquire(per_cpu_ptr(&cpu_pmus, cpu));
}

int rawpmu_arch_core_kind(unsigned int cpu)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(cpu);

	return pmu ? pmu->index : -1;
}

const struct rawpmu_pmu *rawpmu_arch_pmu(unsigned int kind)
{
	/* Pairs with intern(). */
	return kind < smp_load_acquire(&nr_kinds) ? &kinds[kind] : NULL;
}

const char *rawpmu_arch_counters_absence(void)
{
	return boot_cpu_has(X86_FEATURE_HYPERVISOR) ?
	       "this virtual machine has no performance counters" :
	       "this CPU has no performance counters that rawpmu can drive";
}

void rawpmu_arch_core_info(const struct rawpmu_pmu *pmu, struct rawpmu_core_info *info)
{
	unsigned long listed = pmu->events_listed;
	unsigned int bit;

	info->vendor = pmu->amd ? RAWPMU_VENDOR_AMD : RAWPMU_VENDOR_INTEL;
	info->version = pmu->version;
	info->core_type = pmu->core_type;
	info->general = pmu->general;
	info->general_width = pmu->general_width;
	info->fixed = pmu->fixed;
	info->fixed_width = pmu->fixed ? pmu->fixed_width : 0;
	info->offcore_bits[0] = pmu->extra_bits[RAWPMU_REG_OFFCORE_0];
	info->offcore_bits[1] = pmu->extra_bits[RAWPMU_REG_OFFCORE_1];
	info->frontend_bits = pmu->extra_bits[RAWPMU_REG_FRONTEND];

	for_each_set_bit(bit, &listed, RAWPMU_MAX_ARCH_EVENTS) {
		const struct rawpmu_arch_event_def *def = &rawpmu_pmu_vendor(pmu)->events[bit];
		struct rawpmu_arch_event *event = &info->events[info->nr_events++];

		strscpy(event->name, def->name, sizeof(event->name));
		event->config = def->code;
		event->fixed = intel_fixed_for_code(pmu->fixed_on_general, def->code) & pmu->fixed;
		event->bit = bit;
		event->present = !!(pmu->events_present & BIT(bit));
	}
}

enum rawpmu_pmu_role rawpmu_pmu_role(const struct rawpmu_pmu *pmu, u32 msr, unsigned int *number)
{
	enum rawpmu_pmu_role role = rawpmu_pmu_vendor(pmu)->alias(pmu, msr, number);
	unsigned int i;

	if (role)
		return rawpmu_pmu_counters(pmu) & BIT_ULL(*number) ? role : RAWPMU_ROLE_NONE;

	for (i = 0; i < RAWPMU_NR_EXTRA_REGS; i++) {
		*number = i;
		if (pmu->extra_bits[i] && msr == rawpmu_pmu_extra_msr(i))
			return RAWPMU_ROLE_EXTRA;
	}

	*number = 0;
	if (!msr)
		return RAWPMU_ROLE_NONE;
	if (msr == pmu->fixed_control_msr)
		return RAWPMU_ROLE_FIXED_CONTROL;
	if (msr == pmu->global_control_msr)
		return RAWPMU_ROLE_GLOBAL_CONTROL;
	if (msr == pmu->global_status_msr)
		return RAWPMU_ROLE_GLOBAL_STATUS;
	return msr == pmu->global_clear_msr ? RAWPMU_ROLE_GLOBAL_CLEAR : RAWPMU_ROLE_NONE;
}
