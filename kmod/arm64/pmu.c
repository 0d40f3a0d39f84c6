// SPDX-License-Identifier: GPL-2.0
/* Finds out each CPU's counters and events from its ID registers. It only reads. */
#include <linux/bitfield.h>
#include <linux/percpu.h>
#include <asm/cpufeature.h>
#include <asm/cputype.h>

#include "pmu.h"

/* Only the hotplug callback writes these, and hotplug runs one at a time. */
static struct rawpmu_pmu kinds[RAWPMU_MAX_CORE_KINDS];
static unsigned int nr_kinds;
static DEFINE_PER_CPU(const struct rawpmu_pmu *, cpu_pmus);

/* The common events that perf has a generic name for. */
static const struct rawpmu_arch_event generic_events[] = {
	{ "cache-misses",		0x03 },
	{ "cache-references",		0x04 },
	{ "instructions",		0x08 },
	{ "branch-misses",		0x10 },
	{ "cycles",			0x11 },
	{ "bus-cycles",			0x1d },
	{ "branches",			0x21 },
	{ "stalled-cycles-frontend",	0x23 },
	{ "stalled-cycles-backend",	0x24 },
};

/* Returns the kind of core that equals @pmu, adding it if it is new. */
static const struct rawpmu_pmu *intern(const struct rawpmu_pmu *pmu)
{
	struct rawpmu_pmu *kind;

	for (kind = kinds; kind < kinds + nr_kinds; kind++) {
		if (!memcmp(pmu, kind, sizeof(*pmu)))
			return kind;
	}
	if (nr_kinds == RAWPMU_MAX_CORE_KINDS)
		return NULL;
	*kind = *pmu;
	/* Pairs with rawpmu_arch_pmu(). */
	smp_store_release(&nr_kinds, nr_kinds + 1);
	return kind;
}

void rawpmu_pmu_examine(void)
{
	struct rawpmu_pmu pmu = {
		.version = cpuid_feature_extract_unsigned_field(read_sysreg(id_aa64dfr0_el1),
								ID_AA64DFR0_EL1_PMUVer_SHIFT),
		.part = read_cpuid_id() & MIDR_CPU_MODEL_MASK,
	};
	u64 first, second;

	if (pmu.version < PMU_VERSION_3 || pmu.version == PMU_VERSION_OWN)
		return;
	pmu.counters = BIT_ULL(FIELD_GET(PMCR_NR_COUNTERS, read_sysreg(pmcr_el0))) - 1;

	/* Each register has 32 of the first events, and above them 32 of the extended ones. */
	first = read_sysreg(pmceid0_el0);
	second = read_sysreg(pmceid1_el0);
	pmu.common_events[0] = lower_32_bits(first) | second << 32;
	pmu.common_events[1] = upper_32_bits(first) | (second & GENMASK_ULL(63, 32));

	/* Pairs with rawpmu_pmu_of(). */
	smp_store_release(raw_cpu_ptr(&cpu_pmus), pmu.counters ? intern(&pmu) : NULL);
}

const struct rawpmu_pmu *rawpmu_pmu_of(unsigned int cpu)
{
	/* Pairs with rawpmu_pmu_examine(). */
	return smp_load_acquire(per_cpu_ptr(&cpu_pmus, cpu));
}

bool rawpmu_pmu_may_have(const struct rawpmu_pmu *pmu, u64 event)
{
	u64 number = event & ~ARM_EXTENDED_EVENTS;

	return number >= BITS_PER_TYPE(u64) || pmu->common_events[event != number] & BIT_ULL(number);
}

int rawpmu_arch_core_kind(unsigned int cpu)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(cpu);

	return pmu ? (int)(pmu - kinds) : -1;
}

const struct rawpmu_pmu *rawpmu_arch_pmu(unsigned int kind)
{
	/* Pairs with intern(). */
	return kind < smp_load_acquire(&nr_kinds) ? &kinds[kind] : NULL;
}

const char *rawpmu_arch_counters_absence(void)
{
	return "this CPU has no PMUv3, or a hypervisor hides it";
}

void rawpmu_arch_core_info(const struct rawpmu_pmu *pmu, struct rawpmu_core_info *info)
{
	unsigned int i;

	info->vendor = RAWPMU_VENDOR_ARM;
	info->version = pmu->version;
	info->general = pmu->counters;
	info->general_width = rawpmu_pmu_width(pmu);
	memcpy(info->common_events, pmu->common_events, sizeof(info->common_events));
	info->nr_events = ARRAY_SIZE(generic_events);
	for (i = 0; i < info->nr_events; i++) {
		info->events[i] = generic_events[i];
		info->events[i].bit = generic_events[i].config;
		info->events[i].present = rawpmu_pmu_may_have(pmu, generic_events[i].config);
	}
}

void rawpmu_arch_unit_name(u64 unit, char *name, size_t size)
{
	if (unit & RAWPMU_UNITS_COUNTERS)
		snprintf(name, size, "counter %d", ffs(unit) - 1);
	else if (unit == RAWPMU_UNIT_CYCLES)
		strscpy(name, "the cycle counter", size);
	else
		strscpy(name, "the counters' global control", size);
}
