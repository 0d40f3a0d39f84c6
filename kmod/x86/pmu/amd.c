// SPDX-License-Identifier: GPL-2.0
/* AMD's core counters: legacy, PerfCtrCore and PerfMonV2. */
#include <linux/bitfield.h>
#include <linux/kernel.h>

#include "vendor.h"

#define FEATURES_ECX_PERFCTR_CORE	BIT(23)
#define PERFMON_EAX_V2			BIT(0)
#define PERFMON_EBX_COUNT		GENMASK(3, 0)

#define LEGACY_SELECTOR_0	0xc0010000
#define LEGACY_COUNTER_0	0xc0010004
#define LEGACY_COUNT		4
#define CORE_SELECTOR_0		0xc0010200
#define CORE_COUNTER_0		0xc0010201
#define CORE_COUNT		6
#define CORE_STRIDE		2
#define GLOBAL_STATUS		0xc0000300
#define GLOBAL_CONTROL		0xc0000301
#define GLOBAL_CLEAR		0xc0000302

/* Bits 35:32 extend the event code, and 41:40 choose guest or host. */
#define SELECT_BITS	((GENMASK_ULL(35, 0) | GENMASK_ULL(41, 40)) & ~(BIT_ULL(19) | BIT_ULL(21)))

#define FAMILY_BULLDOZER	0x15
#define FAMILY_ZEN		0x17

/* CPUID lists none, but these have kept their codes since the K8. */
static const struct rawpmu_arch_event_def events[] = {
	{ "cycles",		0x76 },
	{ "instructions",	0xc0 },
	{ "branches",		0xc2 },
	{ "branch-misses",	0xc3 },
	{ "taken-branches",	0xc4 },
};

/* Each unit of that family feeds only some of the counters. */
static const struct rawpmu_constraint bulldozer[] = {
	{ 0x000, 0x000, 0, 0x08 }, { 0x003, 0x004, 0, 0x08 }, { 0x00b, 0x00b, 0, 0x08 },
	{ 0x00d, 0x00d, 0, 0x08 }, { 0x001, 0x01f, 0, 0x38 }, { 0x023, 0x023, 0, 0x07 },
	{ 0x02d, 0x02d, 0, 0x08 }, { 0x02e, 0x02e, 0, 0x09 }, { 0x031, 0x031, 0, 0x07 },
	{ 0x043, 0x043, 0, 0x07 }, { 0x045, 0x046, 0, 0x07 }, { 0x054, 0x055, 0, 0x07 },
	{ 0x08f, 0x08f, 0, 0x01 }, { 0x060, 0x09f, 0, 0x07 }, { 0x0d0, 0x0da, 0, 0x07 },
	{ 0x187, 0x188, 0, 0x01 }, { 0x160, 0x19f, 0, 0x07 }, { 0x1c0, 0x1c0, 0, 0x38 },
	{ 0x1d0, 0x1d5, 0, 0x07 }, { 0x1d7, 0x1d7, 0, 0x07 }, { 0x1d9, 0x1df, 0, 0x07 },
	{}
};

static void describe(const struct rawpmu_cpu_identity *id, struct rawpmu_pmu *pmu)
{
	unsigned int count = LEGACY_COUNT;

	pmu->amd = true;
	pmu->full_writes = true;
	pmu->general_width = 48;
	pmu->selector_bits = SELECT_BITS;
	pmu->events_listed = BIT(ARRAY_SIZE(events)) - 1;
	pmu->events_present = pmu->events_listed;
	pmu->selector_msr = LEGACY_SELECTOR_0;
	pmu->counter_msr = LEGACY_COUNTER_0;
	pmu->stride = 1;

	if (id->amd_features.ecx & FEATURES_ECX_PERFCTR_CORE) {
		pmu->version = RAWPMU_AMD_PERFCTR_CORE;
		pmu->selector_msr = CORE_SELECTOR_0;
		pmu->counter_msr = CORE_COUNTER_0;
		pmu->stride = CORE_STRIDE;
		pmu->merges = id->family >= FAMILY_ZEN;
		count = CORE_COUNT;
		if (id->family == FAMILY_BULLDOZER)
			pmu->constraints = bulldozer;
	}
	if (pmu->version && id->amd_perfmon.eax & PERFMON_EAX_V2) {
		pmu->version = RAWPMU_AMD_PERFMON_V2;
		pmu->global_control_msr = GLOBAL_CONTROL;
		pmu->global_status_msr = GLOBAL_STATUS;
		pmu->global_clear_msr = GLOBAL_CLEAR;
		count = FIELD_GET(PERFMON_EBX_COUNT, id->amd_perfmon.ebx);
	}
	pmu->general = BIT(count) - 1;
}

static enum rawpmu_pmu_role alias(const struct rawpmu_pmu *pmu, u32 msr, unsigned int *counter)
{
	unsigned int pairs = pmu->version ? fls(pmu->general) : 0;

	if (rawpmu_msr_in_block(msr, LEGACY_SELECTOR_0, LEGACY_COUNT, 1, counter) ||
	    rawpmu_msr_in_block(msr, CORE_SELECTOR_0, pairs, CORE_STRIDE, counter))
		return RAWPMU_ROLE_SELECTOR;
	if (rawpmu_msr_in_block(msr, LEGACY_COUNTER_0, LEGACY_COUNT, 1, counter) ||
	    rawpmu_msr_in_block(msr, CORE_COUNTER_0, pairs, CORE_STRIDE, counter))
		return RAWPMU_ROLE_COUNTER;
	return RAWPMU_ROLE_NONE;
}

const struct rawpmu_pmu_vendor rawpmu_pmu_amd = {
	.describe = describe,
	.alias = alias,
	.events = events,
};
