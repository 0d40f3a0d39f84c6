// SPDX-License-Identifier: GPL-2.0
/* What CPUID does not say of Intel's cores: extra registers and placement. */
#include <linux/moduleparam.h>

#include "pmu_family.h"

#define CORE_TYPE_ATOM	0x20
#define CORE_TYPE_CORE	0x40

static unsigned short offcore_events[2];
module_param_array(offcore_events, ushort, NULL, 0444);
MODULE_PARM_DESC(offcore_events,
		 "Unit mask and event code that read MSRs 0x1a6 and 0x1a7 on an unlisted Intel model, such as 0x01b7,0x01bb");

static unsigned long long offcore_mask;
module_param(offcore_mask, ullong, 0444);
MODULE_PARM_DESC(offcore_mask, "Valid bits of those two MSRs, such as 0x3fffff8fff");

static unsigned long long frontend_mask;
module_param(frontend_mask, ullong, 0444);
MODULE_PARM_DESC(frontend_mask, "Valid bits of MSR 0x3f7 on an unlisted Intel model, such as 0x7fff17");

#define CODE(code, counters)		{ code, code, 0, counters }
#define CODES(first, last, counters)	{ first, last, 0, counters }
#define UMASK(code, umask, counters)	{ code, code, umask, counters }

static const struct rawpmu_constraint core2_limits[] = {
	CODE(0x10, 0x1), CODES(0x11, 0x13, 0x2), CODE(0x14, 0x1), CODE(0x18, 0x1),
	CODE(0x19, 0x2), CODE(0xa1, 0x1), CODE(0xc9, 0x1), CODE(0xcb, 0x1), {}
};

static const struct rawpmu_constraint nehalem_limits[] = {
	CODES(0x40, 0x43, 0x3), CODE(0x48, 0x3), CODE(0x4e, 0x3), CODE(0x51, 0x3),
	CODE(0x63, 0x3), {}
};

static const struct rawpmu_constraint westmere_limits[] = {
	CODE(0x51, 0x3), CODE(0x60, 0x1), CODE(0x63, 0x3), CODE(0xb3, 0x1), {}
};

static const struct rawpmu_constraint sandy_bridge_limits[] = {
	CODE(0x48, 0x4), UMASK(0xa3, 0x02, 0x4), UMASK(0xa3, 0x06, 0x4), CODE(0xa3, 0xf),
	UMASK(0xc0, 0x01, 0x2), CODE(0xcd, 0x8), CODES(0xd0, 0xd3, 0xf), {}
};

/* Ivy Bridge to Broadwell */
static const struct rawpmu_constraint haswell_limits[] = {
	UMASK(0x48, 0x01, 0x4), UMASK(0x79, 0x02, 0xf), UMASK(0x9c, 0x01, 0xf),
	UMASK(0xa3, 0x08, 0x4), UMASK(0xa3, 0x0c, 0x4), CODE(0xa3, 0xf),
	UMASK(0xc0, 0x01, 0x2), CODE(0xcd, 0x8), CODES(0xd0, 0xd3, 0xf), {}
};

static const struct rawpmu_constraint skylake_limits[] = {
	UMASK(0xc0, 0x01, 0x2), CODE(0xc6, 0xf), CODE(0xcd, 0xf), CODES(0xd0, 0xd2, 0xf), {}
};

static const struct rawpmu_constraint ice_lake_limits[] = {
	CODES(0x03, 0x0a, 0xf), CODES(0x1f, 0x28, 0xf), CODE(0x32, 0xf), CODES(0x48, 0x56, 0xf),
	CODES(0x60, 0x8b, 0xf), UMASK(0xa3, 0x04, 0xff), UMASK(0xa3, 0x10, 0xff),
	UMASK(0xa3, 0x14, 0xff), CODE(0xa3, 0xf), CODES(0xa8, 0xb0, 0xf), CODES(0xb7, 0xbd, 0xf),
	CODES(0xd0, 0xe6, 0xf), CODES(0xef, 0xf4, 0xf), {}
};

static const struct rawpmu_constraint golden_cove_limits[] = {
	CODE(0x2e, 0xff), CODE(0x3c, 0xff), CODES(0x01, 0x8f, 0xf), UMASK(0xa3, 0x01, 0xf),
	UMASK(0xa3, 0x02, 0xf), UMASK(0xa3, 0x08, 0xf), UMASK(0xa4, 0x04, 0x1),
	UMASK(0xa4, 0x08, 0x1), UMASK(0xcd, 0x02, 0x1), CODE(0xce, 0x1), CODES(0xd0, 0xdf, 0xf), {}
};

static const struct rawpmu_constraint lion_cove_limits[] = {
	CODE(0x20, 0xf), CODES(0x2a, 0x2b, 0xf), UMASK(0x48, 0x01, 0x4), UMASK(0x75, 0x01, 0x4),
	UMASK(0xa3, 0x08, 0x4), UMASK(0xa3, 0x0c, 0x4), UMASK(0xa4, 0x04, 0x1),
	UMASK(0xa4, 0x08, 0x1), UMASK(0xa4, 0x10, 0x8), UMASK(0xb1, 0x01, 0x8),
	UMASK(0xcd, 0x01, 0x3fc), UMASK(0xcd, 0x02, 0x3), UMASK(0xd0, 0x87, 0x3ff),
	CODES(0xd0, 0xdf, 0xf), CODE(0xe0, 0xf), {}
};

static const u16 skylake_frontend[] = { 0x01c6, 0 };
static const u16 golden_cove_frontend[] = { 0x01c6, 0x40ad, 0x04c2, 0 };
static const u16 redwood_cove_frontend[] = { 0x02c6, 0x03c6, 0x40ad, 0x04c2, 0 };

struct offcore {
	u16 code[2];
	u64 bits[2];
};

struct core {
	const struct rawpmu_constraint *limits;
	struct offcore offcore;
	const u16 *frontend_codes;
	u64 frontend_bits;
};

#define OLD_OFFCORE(bits)		{ { 0x01b7, 0x01bb }, { bits, bits } }
#define COVE_OFFCORE(bits)		{ { 0x012a, 0x012b }, { bits, bits } }
#define ATOM_OFFCORE(first, second)	{ { 0x01b7, 0x02b7 }, { first, second } }

/* Siblings share the offcore registers before Sandy Bridge, so we leave those alone. */
static const struct core unlisted;
static const struct core core2 = { core2_limits };
static const struct core nehalem = { nehalem_limits };
static const struct core westmere = { westmere_limits };
static const struct core sandy_bridge = { sandy_bridge_limits, OLD_OFFCORE(0x3f807f8fff) };
static const struct core sandy_bridge_x = { sandy_bridge_limits, OLD_OFFCORE(0x3fffff8fff) };
static const struct core ivy_bridge = { haswell_limits, OLD_OFFCORE(0x3f807f8fff) };
static const struct core haswell = { haswell_limits, OLD_OFFCORE(0x3fffff8fff) };
static const struct core skylake = {
	skylake_limits, OLD_OFFCORE(0x3fffff8fff), skylake_frontend, 0x7fff17
};

static const struct core ice_lake = {
	ice_lake_limits, OLD_OFFCORE(0x3fffffbfff), skylake_frontend, 0x7fff17
};

static const struct core golden_cove = {
	golden_cove_limits, COVE_OFFCORE(0x3fffffffff), golden_cove_frontend, 0x7fff1f
};

static const struct core redwood_cove = {
	golden_cove_limits, COVE_OFFCORE(0x3fffffffff), redwood_cove_frontend, 0x7fff1f
};

static const struct core lion_cove = {
	lion_cove_limits, COVE_OFFCORE(0xfffffffffff), redwood_cove_frontend, 0x7fff1f
};

/* A later big core may have any of its forebears' front-end events. */
static const u16 any_frontend[] = { 0x01c6, 0x02c6, 0x03c6, 0x40ad, 0x04c2, 0 };
static const struct core later_cove = {
	lion_cove_limits, COVE_OFFCORE(0xfffffffffff), any_frontend, 0x7fff1f
};

static const struct core silvermont = { NULL, ATOM_OFFCORE(0x768005ffff, 0x368005ffff) };
static const struct core knights = { NULL, ATOM_OFFCORE(0x799ffbb6e7, 0x399ffbffe7) };
static const struct core goldmont = { NULL, ATOM_OFFCORE(0x760005ffbf, 0x360005ffbf) };
static const struct core tremont = { NULL, ATOM_OFFCORE(0x800ff0ffffff9fff, 0xff0ffffff9fff) };
static const struct core gracemont = { NULL, ATOM_OFFCORE(0x3fffffffff, 0x3fffffffff) };
static const struct core crestmont = { NULL, ATOM_OFFCORE(0x800ff3ffffffffff, 0xff3ffffffffff) };

static const struct core *core_of_model(unsigned int model, bool atom)
{
	switch (model) {
	case 0x0f: case 0x16: case 0x17: case 0x1d:
		return &core2;
	case 0x1a: case 0x1e: case 0x1f: case 0x2e:
		return &nehalem;
	case 0x25: case 0x2c: case 0x2f:
		return &westmere;
	case 0x2a:
		return &sandy_bridge;
	case 0x2d:
		return &sandy_bridge_x;
	case 0x3a:
		return &ivy_bridge;
	case 0x3e:						/* Ivy Bridge server */
	case 0x3c: case 0x3f: case 0x45: case 0x46:
	case 0x3d: case 0x47: case 0x4f: case 0x56:		/* Broadwell */
		return &haswell;
	case 0x4e: case 0x5e: case 0x55:
	case 0x8e: case 0x9e: case 0xa5: case 0xa6:		/* Kaby to Comet Lake */
		return &skylake;
	case 0x6a: case 0x6c: case 0x7d: case 0x7e:
	case 0x8c: case 0x8d: case 0xa7:			/* Tiger, Rocket Lake */
		return &ice_lake;
	case 0x8f: case 0xcf:					/* Sapphire, Emerald Rapids */
		return &golden_cove;
	case 0xad: case 0xae:					/* Granite Rapids */
		return &redwood_cove;
	case 0x97: case 0x9a: case 0xb7: case 0xba: case 0xbf:	/* Alder, Raptor Lake */
		return atom ? &gracemont : &golden_cove;
	case 0xaa: case 0xac: case 0xb5:			/* Meteor Lake */
		return atom ? &crestmont : &redwood_cove;
	case 0xbd: case 0xc5: case 0xc6:			/* Lunar, Arrow Lake */
		return atom ? &crestmont : &lion_cove;
	case 0x37: case 0x4a: case 0x4c: case 0x4d: case 0x5a:
		return &silvermont;
	case 0x57: case 0x85:
		return &knights;
	case 0x5c: case 0x5f: case 0x7a:
		return &goldmont;
	case 0x86: case 0x96: case 0x9c:
		return &tremont;
	case 0xbe:
		return &gracemont;
	case 0xaf: case 0xb6:
		return &crestmont;
	default:
		return &unlisted;
	}
}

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

void rawpmu_pmu_intel_model(const struct rawpmu_identity *id, struct rawpmu_pmu *pmu)
{
	bool atom = id->core.eax >> 24 == CORE_TYPE_ATOM;
	const struct core *core = core_of_model(id->family == 6 ? id->model : 0, atom);

	/* Later than all that we list. Each value is tried on the CPU before it is used. */
	if (core == &unlisted && pmu->version >= 6)
		core = atom ? &crestmont : &later_cove;

	/* Alder Lake has no leaf 0x23 to tell of its big cores' three more counters. */
	if (core == &golden_cove && pmu->core_type == CORE_TYPE_CORE) {
		pmu->general |= GENMASK(7, 0);
		pmu->fixed |= GENMASK(3, 0);
	}

	pmu->constraints = core->limits;
	pmu->offcore_code[0] = core->offcore.code[0];
	pmu->offcore_code[1] = core->offcore.code[1];
	pmu->extra_bits[RAWPMU_REG_OFFCORE_0] = core->offcore.bits[0];
	pmu->extra_bits[RAWPMU_REG_OFFCORE_1] = core->offcore.bits[1];
	pmu->frontend_codes = core->frontend_codes;
	pmu->extra_bits[RAWPMU_REG_FRONTEND] = core->frontend_bits;
	apply_parameters(pmu);
}
