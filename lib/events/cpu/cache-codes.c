// SPDX-License-Identifier: LGPL-2.1-or-later
/* The codes of perf's cache events, as Linux's drivers program them. */
#include "array-size.h"
#include "events/cpu/cache-codes.h"

/* Each row is in the order of enum cache_count. */
static const uint64_t codes[][NR_CACHE_UNITS][NR_CACHE_COUNTS] = {
	[CACHE_CORE2] = {
		[L1D] = { 0xf40, 0x140, 0xf41, 0x141, 0x104e },
		[L1I] = { 0x80, 0x81 },
		[LLC] = { 0x4f29, 0x4129, 0x4f2a, 0x412a },
		[DTLB] = { 0xf40, 0x208, 0xf41, 0x808 },
		[ITLB] = { 0xc0, 0x1282 },
		[BPU] = { 0xc4, 0xc5 },
	},
	[CACHE_NEHALEM] = {
		[L1D] = { 0x10b, 0x151, 0x20b, 0x251, 0x14e, 0x24e },
		[L1I] = { 0x380, 0x280 },
		[LLC] = { 0xf701, 0xf001, 0xf70a, 0xf00a, 0xf730, 0xf030 },
		[DTLB] = { 0xf40, 0x108, 0xf41, 0x10c },
		[ITLB] = { 0x1c0, 0x20c8 },
		[BPU] = { 0xc4, 0x3e8 },
		[NODE] = { 0x7001, 0x2001, 0x700a, 0x200a, 0x7030, 0x2030 },
	},
	[CACHE_WESTMERE] = {
		[DTLB] = { 0x10b, 0x108, 0x20b, 0x10c },
		[ITLB] = { 0x1c0, 0x185 },
	},
	[CACHE_SANDY_BRIDGE] = {
		[L1D] = { 0xf1d0, 0x151, 0xf2d0, 0x851, 0, 0x24e },
		[L1I] = { 0, 0x280 },
		[LLC] = { 0x10081, 0x3fffc00081, 0x10102, 0x3fffc00102, 0x10030, 0x3fffc00030 },
		[DTLB] = { 0x81d0, 0x108, 0x82d0, 0x149 },
		[ITLB] = { 0x1085, 0x185 },
		[BPU] = { 0xc4, 0xc5 },
		[NODE] = { 0x1fffc00081, 0x1fff800081, 0x1fffc00102, 0x1fff800102,
			   0x1fffc00030, 0x1fff800030 },
	},
	[CACHE_IVY_BRIDGE] = {
		[DTLB] = { 0x81d0, 0x8108, 0x82d0, 0x149 },
	},
	[CACHE_HASWELL] = {
		[L1D] = { 0x81d0, 0x151, 0x82d0 },
		[L1I] = { 0, 0x280 },
		[LLC] = { 0x10001, 0x3fb8400001, 0x10002, 0x3fb8400002 },
		[DTLB] = { 0x81d0, 0x108, 0x82d0, 0x149 },
		[ITLB] = { 0x6085, 0x185 },
		[BPU] = { 0xc4, 0xc5 },
		[NODE] = { 0x1f80400001, 0x1fb8000001, 0x1f80400002, 0x1fb8000002 },
	},
	[CACHE_BROADWELL] = {
		[LLC] = { 0x10001, 0x1fbc000001, 0x10002, 0x1fbc000002 },
		[NODE] = { 0x1f84000001, 0x1fb8000001, 0x1f84000002, 0x1fb8000002 },
	},
	[CACHE_SKYLAKE] = {
		[L1D] = { 0x81d0, 0x151, 0x82d0 },
		[L1I] = { 0, 0x283 },
		[LLC] = { 0x3fc0010001, 0x3ffc020001, 0x3fc0010002, 0x3ffc020002 },
		[DTLB] = { 0x81d0, 0xe08, 0x82d0, 0xe49 },
		[ITLB] = { 0x2085, 0xe85 },
		[BPU] = { 0xc4, 0xc5 },
		[NODE] = { 0x1fc4000001, 0x1ff8000001, 0x1fc4000002, 0x1ff8000002 },
	},
	[CACHE_ICE_LAKE] = {
		[ITLB] = { 0, 0xe85 },
	},
	[CACHE_GOLDEN_COVE] = {
		[L1D] = { 0x81d0, 0xe124, 0x82d0 },
		[L1I] = { 0, 0xe424 },
		[DTLB] = { 0x81d0, 0xe12, 0x82d0, 0xe13 },
		[ITLB] = { 0, 0xe11 },
		[BPU] = { 0x4c4, 0x4c5 },
	},
	[CACHE_BONNELL] = {
		[L1D] = { 0x2140, 0, 0x2240 },
		[L1I] = { 0x380, 0x280 },
		[LLC] = { 0x4f29, 0x4129, 0x4f2a, 0x412a },
		[DTLB] = { 0x2140, 0x508, 0x2240, 0x608 },
		[ITLB] = { 0xc0, 0x282 },
		[BPU] = { 0xc4, 0xc5 },
	},
	[CACHE_SILVERMONT] = {
		[L1D] = { 0, 0x104 },
		[L1I] = { 0x380, 0x280 },
		[LLC] = { 0x10001, 0, 0x10002, 0x3680000002, 0x10030, 0x3680000030 },
		[DTLB] = { 0, 0x804 },
		[ITLB] = { 0xc0, 0x40205 },
		[BPU] = { 0xc4, 0xc5 },
	},
	[CACHE_KNIGHTS] = {
		[LLC] = { 0x10001, 0, 0x10002, 0x3f81f80002, 0x10030, 0x3f81f80030 },
	},
	[CACHE_GOLDMONT] = {
		[L1D] = { 0x81d0, 0, 0x82d0 },
		[L1I] = { 0x380, 0x280 },
		[LLC] = { 0x10001, 0x3600000001, 0x10002, 0x3600000002, 0x10030, 0x3600000030 },
		[DTLB] = { 0x81d0, 0, 0x82d0 },
		[ITLB] = { 0xc0, 0x481 },
		[BPU] = { 0xc4, 0xc5 },
	},
	[CACHE_GOLDMONT_PLUS] = {
		[LLC] = { 0x10001, 0x3600000001, 0x10002, 0x3600000002 },
		[DTLB] = { 0x81d0, 0xe08, 0x82d0, 0xe49 },
	},
	[CACHE_TREMONT] = {
		[ITLB] = { 0, 0x481 },
	},
	[CACHE_K7] = {
		[L1D] = { 0x40, 0x141, 0, 0, 0x267, 0x167 },
		[L1I] = { 0x80, 0x81, 0, 0, 0x14b },
		[LLC] = { 0x37d, 0x37e, 0x17f },
		[DTLB] = { 0x40, 0x746 },
		[ITLB] = { 0x80, 0x385 },
		[BPU] = { 0xc2, 0xc3 },
		[NODE] = { 0xb8e9, 0x98e9 },
	},
	[CACHE_ZEN] = {
		[L1D] = { 0x40, 0xc860, 0, 0, 0xff5a },
		[L1I] = { 0x80, 0x81 },
		[DTLB] = { 0xff45, 0xf045 },
		[ITLB] = { 0x84, 0xff85 },
		[BPU] = { 0xc2, 0xc3 },
	},
};

/* These families list above only the rows in which they differ from an earlier one. */
static const enum cache_family inherits_from[ARRAY_SIZE(codes)] = {
	[CACHE_WESTMERE] = CACHE_NEHALEM,
	[CACHE_IVY_BRIDGE] = CACHE_SANDY_BRIDGE,
	[CACHE_BROADWELL] = CACHE_HASWELL,
	[CACHE_ICE_LAKE] = CACHE_SKYLAKE,
	[CACHE_KNIGHTS] = CACHE_SILVERMONT,
	[CACHE_GOLDMONT_PLUS] = CACHE_GOLDMONT,
	[CACHE_TREMONT] = CACHE_GOLDMONT_PLUS,
};

uint64_t cache_code(enum cache_family family, enum cache_unit unit, enum cache_count count)
{
	while (inherits_from[family] && !codes[family][unit][LOADS] &&
	       !codes[family][unit][LOAD_MISSES])
		family = inherits_from[family];
	return codes[family][unit][count];
}
