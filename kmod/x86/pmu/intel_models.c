// SPDX-License-Identifier: GPL-2.0
/* Adds to what CPUID says of an Intel core: its row in the table, and module parameters. */
#include <linux/moduleparam.h>

#include "intel/table.h"
#include "vendor.h"

#define LEAF7_EDX_HYBRID	BIT(15)
#define CAPABILITY_METRICS	BIT(15)

static unsigned short offcore_events[2];
module_param_array(offcore_events, ushort, NULL, 0444);
MODULE_PARM_DESC(offcore_events,
		 "Unit mask and event code that read MSRs 0x1a6 and 0x1a7 on an unlisted Intel model, such as 0x01b7,0x01bb");

static unsigned long long offcore_mask;
module_param(offcore_mask, ullong, 0444);
MODULE_PARM_DESC(offcore_mask, "Valid bits of those two MSRs, such as 0x3fffff8fff");

static unsigned long long frontend_mask;
module_param(frontend_mask, ullong, 0444);
MODULE_PARM_DESC(frontend_mask,
		 "Valid bits of MSR 0x3f7 on an unlisted Intel model, such as 0x7fff17");

static void apply_parameters(struct rawpmu_pmu *pmu)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(offcore_events); i++) {
		pmu->offcore_code[i] = offcore_events[i] ?: pmu->offcore_code[i];
		if (pmu->offcore_code[i])
			pmu->extra_bits[i] = offcore_mask ?: pmu->extra_bits[i];
	}
	if (frontend_mask) {
		pmu->extra_bits[RAWPMU_REG_FRONTEND] = frontend_mask;
		pmu->frontend_codes = pmu->frontend_codes ?: skylake_frontend;
	}
}

static void take_extra_registers(const struct intel_core *core, struct rawpmu_pmu *pmu)
{
	/* One thread's value would change what the other counts, so we leave them alone. */
	if (core->flags & INTEL_SMT_SHARES_REGISTERS)
		return;
	pmu->offcore_code[0] = core->offcore_code[0];
	pmu->offcore_code[1] = core->offcore_code[1];
	pmu->extra_bits[RAWPMU_REG_OFFCORE_0] = core->offcore_bits[0];
	pmu->extra_bits[RAWPMU_REG_OFFCORE_1] = core->offcore_bits[1];
	pmu->frontend_codes = core->frontend_codes;
	pmu->extra_bits[RAWPMU_REG_FRONTEND] = core->frontend_bits;
}

/*
 * An unlisted core with perfmon v6 is taken to have kept the extra registers of
 * the first such cores. Each register, and each value, is tried before it is used.
 */
static void assume_recent_core(const struct rawpmu_cpu_identity *id, struct rawpmu_pmu *pmu)
{
	static const u16 any_frontend[] = { 0x01c6, 0x02c6, 0x03c6, 0x40ad, 0x04c2, 0 };
	bool atom = id->core.eax >> 24 == RAWPMU_CORE_ATOM;

	take_extra_registers(&intel_cores[atom ? INTEL_CORE_SKYMONT : INTEL_CORE_LION_COVE], pmu);
	if (!atom)
		pmu->frontend_codes = any_frontend;
	pmu->fixed_on_general = GENMASK(INTEL_NR_KNOWN_FIXED - 1, 0);
}

/* One that turns out to be absent, as it may be in a guest, is dropped again. */
static void add_hidden_counters(const struct intel_core *core, struct rawpmu_pmu *pmu)
{
	/* Alder Lake has no leaf 0x23 to tell of its big cores' three more counters. */
	if (core->id == INTEL_CORE_GOLDEN_COVE && pmu->core_type == RAWPMU_CORE_BIG) {
		pmu->general |= GENMASK(7, 0);
		pmu->fixed |= GENMASK(3, 0);
	}
	/* These have three fixed counters, though CPUID may show none or one. */
	if ((core->id == INTEL_CORE_MEROM || core->id == INTEL_CORE_BONNELL) && pmu->version >= 2) {
		pmu->fixed |= GENMASK(2, 0);
		pmu->fixed_width = pmu->fixed_width ?: pmu->general_width;
	}
}

void rawpmu_pmu_intel_model(const struct rawpmu_cpu_identity *id, struct rawpmu_pmu *pmu)
{
	const struct intel_core *core = &intel_cores[INTEL_CORE_UNLISTED];

	if (id->intel)
		core = intel_core_of(id->family, id->model, id->core.eax);
	if (id->features.edx & LEAF7_EDX_HYBRID)
		pmu->core_type = intel_core_type(id->family, id->model, id->core.eax,
						 id->first_atom);

	pmu->unlisted = core->id == INTEL_CORE_UNLISTED;
	pmu->smt_miscounts = core->flags & INTEL_SMT_LEAKS_COUNTS;
	pmu->shares_l2 = core->flags & INTEL_SHARES_L2;
	pmu->prefetchers = core->prefetchers;
	pmu->fixed_on_general = core->fixed_on_general;
	pmu->constraints = core->constraints;
	add_hidden_counters(core, pmu);
	/* A hybrid may leave the bit clear, for the sake of its Atom cores. */
	if (pmu->core_type ? pmu->core_type == RAWPMU_CORE_BIG : id->capabilities & CAPABILITY_METRICS)
		pmu->nr_metrics = core->id == INTEL_CORE_SUNNY_COVE ? 4 : RAWPMU_NR_METRICS;
	if (id->intel && pmu->unlisted && pmu->version >= 6)
		assume_recent_core(id, pmu);
	else
		take_extra_registers(core, pmu);
	apply_parameters(pmu);
}
