/* SPDX-License-Identifier: GPL-2.0 */
/* How each vendor describes its counters. Nothing here touches the hardware. */
#ifndef RAWPMU_X86_PMU_VENDOR_H
#define RAWPMU_X86_PMU_VENDOR_H

#include "pmu.h"

struct rawpmu_leaf {
	u32 eax, ebx, ecx, edx;
};

/* What one core says of itself. A leaf or register that it lacks is zero. */
struct rawpmu_cpu_identity {
	bool intel;				/* Centaur and Zhaoxin have its counters too */
	unsigned int family;
	unsigned int model;
	struct rawpmu_leaf features;		/* 7.0 */
	struct rawpmu_leaf more_features;	/* 7.1 */
	struct rawpmu_leaf perfmon;		/* 0xA */
	struct rawpmu_leaf core;		/* 0x1A */
	struct rawpmu_leaf extension[4];	/* 0x23.0 to 0x23.3 */
	struct rawpmu_leaf amd_features;	/* 0x80000001 */
	struct rawpmu_leaf amd_perfmon;		/* 0x80000022 */
	u64 capabilities;			/* IA32_PERF_CAPABILITIES */
	u32 *first_atom;			/* the machine's, for intel_core_type() */
};

/* An event that the architecture defines. */
struct rawpmu_arch_event_def {
	const char *name;
	u16 code;
};

/**
 * struct rawpmu_pmu_vendor - one vendor's counters
 * @describe: fills in a zeroed struct rawpmu_pmu; no general counter means none
 * @alias: rawpmu_pmu_role() for selectors and counters, present or not
 * @events: indexed as rawpmu_pmu.events_listed is
 */
struct rawpmu_pmu_vendor {
	void (*describe)(const struct rawpmu_cpu_identity *id, struct rawpmu_pmu *pmu);
	enum rawpmu_pmu_role (*alias)(const struct rawpmu_pmu *pmu, u32 msr, unsigned int *counter);
	const struct rawpmu_arch_event_def *events;
};

extern const struct rawpmu_pmu_vendor rawpmu_pmu_intel, rawpmu_pmu_amd;

static inline const struct rawpmu_pmu_vendor *rawpmu_pmu_vendor(const struct rawpmu_pmu *pmu)
{
	return pmu->amd ? &rawpmu_pmu_amd : &rawpmu_pmu_intel;
}

/* Whether @msr is one of @count registers from @first, and which. */
static inline bool rawpmu_msr_in_block(u32 msr, u32 first, u32 count, u32 stride,
				       unsigned int *index)
{
	*index = (msr - first) / stride;
	return *index < count && !((msr - first) % stride);
}

/* pmu_intel_models.c: adds what only the table of cores or a module parameter tells. */
void rawpmu_pmu_intel_model(const struct rawpmu_cpu_identity *id, struct rawpmu_pmu *pmu);

#endif
