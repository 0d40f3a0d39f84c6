/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * The table of Intel's cores, and how to find a CPU's row. The facts are those
 * of Intel's event tables and manuals, and of Linux's driver.
 */
#ifndef RAWPMU_INTEL_TABLE_H
#define RAWPMU_INTEL_TABLE_H

#include <linux/rawpmu_count.h>

#include "core.h"

#define CODE(code, counters)		{ code, code, 0, counters }
#define CODES(first, last, counters)	{ first, last, 0, counters }
#define UMASK(code, umask, counters)	{ code, code, umask, counters }

static const struct rawpmu_constraint merom_limits[] = {
	CODE(0x10, 0x1), CODES(0x11, 0x13, 0x2), CODE(0x14, 0x1), CODE(0x18, 0x1),
	CODE(0x19, 0x2), CODE(0xa1, 0x1), CODE(0xc9, 0x1), CODE(0xcb, 0x1), {}
};

static const struct rawpmu_constraint nehalem_limits[] = {
	CODES(0x40, 0x43, 0x3), CODE(0x48, 0x3), CODE(0x4c, 0x3), CODE(0x4e, 0x3),
	CODES(0x51, 0x53, 0x3), CODE(0x63, 0x3), {}
};

static const struct rawpmu_constraint westmere_limits[] = {
	CODE(0x4c, 0x3), CODE(0x4e, 0x3), CODES(0x51, 0x52, 0x3), CODE(0x60, 0x1),
	CODE(0x63, 0x3), CODE(0xb3, 0x1), {}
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

static const struct rawpmu_constraint sunny_cove_limits[] = {
	CODES(0x03, 0x0a, 0xf), CODES(0x1f, 0x28, 0xf), CODE(0x32, 0xf), CODES(0x48, 0x56, 0xf),
	CODES(0x60, 0x8b, 0xf), UMASK(0xa3, 0x04, 0xff), UMASK(0xa3, 0x10, 0xff),
	UMASK(0xa3, 0x14, 0xff), CODE(0xa3, 0xf), CODES(0xa8, 0xb0, 0xf), CODES(0xb7, 0xbd, 0xf),
	CODES(0xd0, 0xe6, 0xf), CODES(0xef, 0xf4, 0xf), {}
};

static const struct rawpmu_constraint golden_cove_limits[] = {
	CODE(0x2e, 0xff), CODE(0x3c, 0xff), CODES(0x01, 0x8f, 0xf), UMASK(0xa3, 0x04, 0xff),
	UMASK(0xa3, 0x10, 0xff), CODE(0xa3, 0xf), UMASK(0xa4, 0x04, 0x1), UMASK(0xa4, 0x08, 0x1),
	UMASK(0xcd, 0x01, 0xfe), UMASK(0xcd, 0x02, 0x1), CODE(0xce, 0x1), CODES(0xd0, 0xdf, 0xf), {}
};

static const struct rawpmu_constraint lion_cove_limits[] = {
	CODE(0x20, 0xf), CODE(0x48, 0x4), CODE(0x75, 0x4),
	UMASK(0xa3, 0x08, 0x4), UMASK(0xa3, 0x0c, 0x4), UMASK(0xa4, 0x04, 0x1),
	UMASK(0xa4, 0x08, 0x1), UMASK(0xa4, 0x10, 0x8), UMASK(0xb1, 0x01, 0x8),
	UMASK(0xcd, 0x01, 0x3fc), UMASK(0xcd, 0x02, 0x3), UMASK(0xd0, 0x87, 0x3ff),
	CODES(0xd0, 0xdf, 0xf), {}
};

static const struct rawpmu_constraint panther_cove_limits[] = {
	CODE(0x20, 0xf), CODES(0x46, 0x48, 0xf), CODES(0x75, 0x76, 0xf), CODE(0x79, 0xf),
	UMASK(0xa4, 0x04, 0x1), UMASK(0xa4, 0x08, 0x1), UMASK(0xa4, 0x10, 0x8),
	UMASK(0xb1, 0x01, 0x8), UMASK(0xb2, 0x01, 0xf), UMASK(0xb2, 0x02, 0xf),
	UMASK(0xcd, 0x01, 0xfc), UMASK(0xcd, 0x02, 0x3), CODE(0xce, 0x1), CODES(0xd0, 0xdf, 0xf), {}
};

/* Gracemont to Darkmont */
static const struct rawpmu_constraint gracemont_limits[] = { UMASK(0xd0, 0x05, 0x3), {} };

static const struct rawpmu_constraint arctic_wolf_limits[] = {
	UMASK(0x75, 0x01, 0x1), UMASK(0x75, 0x02, 0x2), UMASK(0xb7, 0x01, 0x1),
	UMASK(0xb7, 0x02, 0x2), UMASK(0xb7, 0x04, 0x4), UMASK(0xb7, 0x08, 0x8),
	UMASK(0xd0, 0x05, 0x3), UMASK(0xd3, 0x21, 0x1), UMASK(0xd3, 0x22, 0x1), {}
};

/*
 * New cores keep limiting new events to the first four counters, so on an
 * unlisted one only cycles and retired branches go beyond those. An event that a
 * big core since Sandy Bridge ties to one counter stays on that one.
 */
static const struct rawpmu_constraint unlisted_limits[] = {
	CODE(0x3c, 0xffff), CODES(0xc4, 0xc5, 0xffff), CODE(0x48, 0x4), CODE(0x75, 0x4),
	UMASK(0xa3, 0x02, 0x4), UMASK(0xa3, 0x06, 0x4), UMASK(0xa3, 0x08, 0x4),
	UMASK(0xa3, 0x0c, 0x4), UMASK(0xa4, 0x04, 0x1), UMASK(0xa4, 0x08, 0x1),
	UMASK(0xa4, 0x10, 0x8), UMASK(0xb1, 0x01, 0x8), UMASK(0xc0, 0x01, 0x2),
	UMASK(0xcd, 0x02, 0x1), CODE(0xcd, 0x8), CODE(0xce, 0x1), CODES(0x00, 0xff, 0xf), {}
};

#undef CODE
#undef CODES
#undef UMASK

static const __u16 skylake_frontend[] = { 0x01c6, 0 };
static const __u16 golden_cove_frontend[] = { 0x01c6, 0x40ad, 0x04c2, 0 };
static const __u16 redwood_cove_frontend[] = { 0x02c6, 0x03c6, 0x40ad, 0x04c2, 0 };

#define CORE(name, limits, on_general, ...)						\
	[INTEL_CORE_##name] = {								\
		.id = INTEL_CORE_##name, .constraints = (limits),			\
		.fixed_on_general = (on_general), __VA_ARGS__				\
	}
#define OFFCORE(code_0, code_1, bits_0, bits_1) \
	.offcore_code = { code_0, code_1 }, .offcore_bits = { bits_0, bits_1 }
#define OLD_OFFCORE(bits)		OFFCORE(0x01b7, 0x01bb, bits, bits)
#define COVE_OFFCORE(bits)		OFFCORE(0x012a, 0x012b, bits, bits)
#define ATOM_OFFCORE(first, second)	OFFCORE(0x01b7, 0x02b7, first, second)
#define FRONTEND(codes, bits)		.frontend_codes = (codes), .frontend_bits = (bits)
#define ATOM_PREFETCHERS(bits)		.prefetchers = (bits), .flags = INTEL_SHARES_L2

/* Panther Cove and Arctic Wolf have other registers instead of the offcore ones. */
static const struct intel_core intel_cores[NR_INTEL_CORES] = {
	CORE(UNLISTED, unlisted_limits, 0x3),
	CORE(MEROM, merom_limits, 0x3),
	CORE(NEHALEM, nehalem_limits, 0x3, OFFCORE(0x01b7, 0, 0xffff, 0),
	     .prefetchers = 0xf, .flags = INTEL_SMT_SHARES_REGISTERS),
	CORE(WESTMERE, westmere_limits, 0x3, OLD_OFFCORE(0xffff),
	     .prefetchers = 0xf, .flags = INTEL_SMT_SHARES_REGISTERS),
	CORE(SANDY_BRIDGE, sandy_bridge_limits, 0x3, OLD_OFFCORE(0x3f807f8fff),
	     .prefetchers = 0xf, .lbr_depth = 16, .flags = INTEL_SMT_LEAKS_COUNTS),
	CORE(SANDY_BRIDGE_EP, sandy_bridge_limits, 0x3, OLD_OFFCORE(0x3fffff8fff),
	     .prefetchers = 0xf, .lbr_depth = 16, .flags = INTEL_SMT_LEAKS_COUNTS),
	CORE(IVY_BRIDGE, haswell_limits, 0x3, OLD_OFFCORE(0x3f807f8fff),
	     .prefetchers = 0xf, .lbr_depth = 16, .flags = INTEL_SMT_LEAKS_COUNTS),
	CORE(IVY_BRIDGE_EP, haswell_limits, 0x3, OLD_OFFCORE(0x3fffff8fff),
	     .prefetchers = 0xf, .lbr_depth = 16, .flags = INTEL_SMT_LEAKS_COUNTS),
	CORE(HASWELL, haswell_limits, 0x3, OLD_OFFCORE(0x3fffff8fff),
	     .prefetchers = 0xf, .lbr_depth = 16, .flags = INTEL_SMT_LEAKS_COUNTS),
	CORE(BROADWELL, haswell_limits, 0x3, OLD_OFFCORE(0x3fffff8fff),
	     .prefetchers = 0xf, .lbr_depth = 16),
	CORE(SKYLAKE, skylake_limits, 0x3, OLD_OFFCORE(0x3fffff8fff),
	     FRONTEND(skylake_frontend, 0x7fff17), .prefetchers = 0xf, .lbr_depth = 32),
	CORE(PALM_COVE, skylake_limits, 0x3, OLD_OFFCORE(0x3fffff8fff),
	     FRONTEND(skylake_frontend, 0x7fff17), .prefetchers = 0xf, .lbr_depth = 32),
	CORE(SUNNY_COVE, sunny_cove_limits, 0xb, OLD_OFFCORE(0x3fffffbfff),
	     FRONTEND(skylake_frontend, 0x7fff17), .prefetchers = 0xf, .lbr_depth = 32),
	CORE(GOLDEN_COVE, golden_cove_limits, 0xf, COVE_OFFCORE(0x3fffffffff),
	     FRONTEND(golden_cove_frontend, 0x7fff1f), .prefetchers = 0x2f,
	     .native_id = 0x40000001),
	CORE(REDWOOD_COVE, golden_cove_limits, 0xf, COVE_OFFCORE(0x3fffffffff),
	     FRONTEND(redwood_cove_frontend, 0x7fff1f), .prefetchers = 0xef,
	     .native_id = 0x40000002),
	CORE(LION_COVE, lion_cove_limits, 0xf, COVE_OFFCORE(0xfffffffffff),
	     FRONTEND(redwood_cove_frontend, 0x7fff1f), .prefetchers = 0xef,
	     .native_id = 0x40000003),
	CORE(COUGAR_COVE, lion_cove_limits, 0xf, COVE_OFFCORE(0xfffffffffff),
	     FRONTEND(redwood_cove_frontend, 0x7fff1f), .prefetchers = 0xef,
	     .native_id = 0x40000004),
	CORE(PANTHER_COVE, panther_cove_limits, 0xf, FRONTEND(redwood_cove_frontend, 0x7fff1f),
	     .prefetchers = 0xef, .native_id = 0x40000005),

	CORE(BONNELL, NULL, 0x3),
	CORE(SILVERMONT, NULL, 0x3, ATOM_OFFCORE(0x768005ffff, 0x368005ffff),
	     ATOM_PREFETCHERS(0x5)),
	CORE(KNIGHTS, NULL, 0x3, ATOM_OFFCORE(0x799ffbb6f7, 0x399ffbffff), ATOM_PREFETCHERS(0x3)),
	CORE(GOLDMONT, NULL, 0x3, ATOM_OFFCORE(0x760005ffbf, 0x360005ffbf),
	     ATOM_PREFETCHERS(0x5), .lbr_depth = 32),
	CORE(GOLDMONT_PLUS, NULL, 0x3, ATOM_OFFCORE(0x760005ffbf, 0x360005ffbf),
	     ATOM_PREFETCHERS(0x5), .lbr_depth = 32),
	CORE(TREMONT, NULL, 0x7, ATOM_OFFCORE(0x800ff0ffffff9fff, 0xff0ffffff9fff),
	     ATOM_PREFETCHERS(0x5), .lbr_depth = 32),
	CORE(GRACEMONT, gracemont_limits, 0x7, ATOM_OFFCORE(0xc03fffffffff, 0xc03fffffffff),
	     ATOM_PREFETCHERS(0x3f), .native_id = 0x20000001),
	CORE(CRESTMONT, gracemont_limits, 0x7, ATOM_OFFCORE(0x800ff3ffffffffff, 0xff3ffffffffff),
	     ATOM_PREFETCHERS(0x1ff), .native_id = 0x20000002),
	CORE(SKYMONT, gracemont_limits, 0x77, ATOM_OFFCORE(0x800ff3ffffffffff, 0xff3ffffffffff),
	     ATOM_PREFETCHERS(0x1ff), .native_id = 0x20000003),
	CORE(DARKMONT, gracemont_limits, 0x77, ATOM_OFFCORE(0x800ff3ffffffffff, 0xff3ffffffffff),
	     ATOM_PREFETCHERS(0x1ff), .native_id = 0x20000004),
	CORE(ARCTIC_WOLF, arctic_wolf_limits, 0x77, ATOM_PREFETCHERS(0), .native_id = 0x20000005),
};

#undef CORE
#undef OFFCORE
#undef OLD_OFFCORE
#undef COVE_OFFCORE
#undef ATOM_OFFCORE
#undef FRONTEND
#undef ATOM_PREFETCHERS

#define INTEL_MAX_MODEL_NUMBERS	6

struct intel_model {
	const char *name;
	__u8 family;
	__u8 core, atom, low_power;
	__u8 numbers[INTEL_MAX_MODEL_NUMBERS];
};

/* The last row stands for every unlisted model. */
static const struct intel_model intel_models[] = {
#define INTEL_MODEL(name, family, core, atom, low_power, numbers, ...) {		\
	name, family, INTEL_CORE_##core, INTEL_CORE_##atom, INTEL_CORE_##low_power,	\
	{ INTEL_LIST numbers }								\
},
#include "models.h"
	{}
};

static inline const struct intel_model *intel_model_of(unsigned int family, unsigned int number)
{
	const struct intel_model *model;
	unsigned int i;

	for (model = intel_models; model->family; model++) {
		for (i = 0; i < INTEL_MAX_MODEL_NUMBERS && model->numbers[i]; i++) {
			if (model->family == family && model->numbers[i] == number)
				return model;
		}
	}
	return model;
}

/*
 * Finds a core's row. Call it only if the vendor is Intel, since other vendors use
 * the same model numbers. @native_id is EAX of the core's CPUID 0x1A, or 0.
 */
static inline const struct intel_core *intel_core_of(unsigned int family, unsigned int number,
						     __u32 native_id)
{
	const struct intel_model *model = intel_model_of(family, number);
	unsigned int id;

	for (id = 0; native_id && id < NR_INTEL_CORES; id++) {
		if (intel_cores[id].native_id == native_id)
			return &intel_cores[id];
	}
	if (model->atom && native_id >> 24 == RAWPMU_CORE_ATOM)
		return &intel_cores[model->atom];
	return &intel_cores[model->core];
}

/*
 * The RAWPMU_CORE_* of a hybrid's core. CPUID gives two designs of Atom the same
 * type. On an unlisted model, the design that Linux numbers first is taken for
 * the main one: *@first_atom starts as 0, and remembers it from call to call.
 */
static inline __u8 intel_core_type(unsigned int family, unsigned int number, __u32 native_id,
				   __u32 *first_atom)
{
	const struct intel_model *model = intel_model_of(family, number);

	if (native_id >> 24 != RAWPMU_CORE_ATOM)
		return native_id >> 24;
	if (!*first_atom)
		*first_atom = model->low_power ? intel_cores[model->atom].native_id : native_id;
	return native_id == *first_atom ? RAWPMU_CORE_ATOM : RAWPMU_CORE_LOW_POWER;
}

#endif
