/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * The facts about an Intel core that CPUID does not give. table.h has them for each
 * core. The module and the libraries share this folder. It is neither installed nor ABI.
 */
#ifndef RAWPMU_INTEL_CORE_H
#define RAWPMU_INTEL_CORE_H

#include <linux/types.h>

/* Cores that differ in nothing that rawpmu uses share an id. */
enum intel_core_id {
	INTEL_CORE_UNLISTED,
	INTEL_CORE_MEROM,
	INTEL_CORE_NEHALEM,
	INTEL_CORE_WESTMERE,
	INTEL_CORE_SANDY_BRIDGE,
	INTEL_CORE_SANDY_BRIDGE_EP,
	INTEL_CORE_IVY_BRIDGE,
	INTEL_CORE_IVY_BRIDGE_EP,
	INTEL_CORE_HASWELL,
	INTEL_CORE_BROADWELL,
	INTEL_CORE_SKYLAKE,
	INTEL_CORE_PALM_COVE,
	INTEL_CORE_SUNNY_COVE,		/* also Willow and Cypress Cove */
	INTEL_CORE_GOLDEN_COVE,		/* also Raptor Cove */
	INTEL_CORE_REDWOOD_COVE,
	INTEL_CORE_LION_COVE,
	INTEL_CORE_COUGAR_COVE,
	INTEL_CORE_PANTHER_COVE,	/* also Coyote Cove */
	INTEL_CORE_BONNELL,
	INTEL_CORE_SILVERMONT,
	INTEL_CORE_KNIGHTS,
	INTEL_CORE_GOLDMONT,
	INTEL_CORE_GOLDMONT_PLUS,
	INTEL_CORE_TREMONT,
	INTEL_CORE_GRACEMONT,
	INTEL_CORE_CRESTMONT,
	INTEL_CORE_SKYMONT,
	INTEL_CORE_DARKMONT,
	INTEL_CORE_ARCTIC_WOLF,
	NR_INTEL_CORES
};

/* The unit mask and event code of each architectural event, in the order of CPUID 0xA's bits. */
#define INTEL_CODE_CYCLES		0x003c
#define INTEL_CODE_INSTRUCTIONS		0x00c0
#define INTEL_CODE_BUS_CYCLES		0x013c
#define INTEL_CODE_CACHE_REFERENCES	0x4f2e
#define INTEL_CODE_CACHE_MISSES		0x412e
#define INTEL_CODE_BRANCHES		0x00c4
#define INTEL_CODE_BRANCH_MISSES	0x00c5
#define INTEL_CODE_SLOTS		0x01a4
#define INTEL_CODE_BACKEND_BOUND	0x02a4
#define INTEL_CODE_BAD_SPECULATION	0x0073
#define INTEL_CODE_FRONTEND_BOUND	0x019c
#define INTEL_CODE_RETIRING		0x02c2
#define INTEL_CODE_LBR_INSERTS		0x01e4

/* Event codes @first to @last count only on @counters. A @umask of 0 means any. */
struct rawpmu_constraint {
	__u16 first;
	__u16 last;
	__u8 umask;
	__u16 counters;
};

/* The two threads of a core share the offcore registers and the LBR's filter. */
#define INTEL_SMT_SHARES_REGISTERS	(1U << 0)
/* With SMT, events 0xD0 to 0xD3 can be lost, or be counted by the other thread. */
#define INTEL_SMT_LEAKS_COUNTS		(1U << 1)
/* Several cores share a level 2 cache, and so its prefetchers. */
#define INTEL_SHARES_L2			(1U << 2)

/**
 * struct intel_core - one microarchitecture
 * @id: its index in intel_cores[]
 * @flags: INTEL_SMT_* and INTEL_SHARES_L2
 * @native_id: EAX of CPUID 0x1A, the core type and native model id; 0 if the
 *	core has none, or none that tells it from others
 * @constraints: which events count only on some counters. The first match
 *	applies, and an entry without counters ends the list
 * @offcore_code: the unit mask and event code that read each offcore register
 * @offcore_bits: the valid bits of each offcore register
 * @frontend_codes: the codes that read the front-end register, ended by 0
 * @frontend_bits: the valid bits of the front-end register
 * @prefetchers: the bits of MSR 0x1A4 that each turn a prefetcher off; 0 if unknown
 * @fixed_on_general: bit N if a general counter can stand in for fixed counter
 *	N, with intel_general_code(N)
 * @lbr_depth: the entries in its legacy LBR; 0 if rawpmu can use none
 */
struct intel_core {
	enum intel_core_id id;
	unsigned int flags;
	__u32 native_id;
	const struct rawpmu_constraint *constraints;
	__u16 offcore_code[2];
	__u64 offcore_bits[2];
	const __u16 *frontend_codes;
	__u64 frontend_bits;
	__u16 prefetchers;
	__u8 fixed_on_general;
	__u8 lbr_depth;
};

/* The mask of general counters that may count an event. @limit may be NULL. */
static inline __u32 rawpmu_constrain(const struct rawpmu_constraint *limit, unsigned int event,
				     unsigned int umask)
{
	for (; limit && limit->counters; limit++) {
		if (event >= limit->first && event <= limit->last &&
		    (!limit->umask || limit->umask == umask))
			return limit->counters;
	}
	return ~0U;
}

#define INTEL_NR_KNOWN_FIXED	7

/* The architectural event for what a fixed counter below INTEL_NR_KNOWN_FIXED counts. */
static inline __u16 intel_general_code(unsigned int fixed)
{
	static const __u16 codes[INTEL_NR_KNOWN_FIXED] = {
		INTEL_CODE_INSTRUCTIONS,
		INTEL_CODE_CYCLES,
		INTEL_CODE_BUS_CYCLES,	/* reference cycles, but at another rate on older cores */
		INTEL_CODE_SLOTS,
		INTEL_CODE_BAD_SPECULATION,
		INTEL_CODE_FRONTEND_BOUND,
		INTEL_CODE_RETIRING,
	};

	return codes[fixed];
}

/* The fixed counter, as a mask, that counts the same as a general counter's @code. */
static inline __u32 intel_fixed_for_code(unsigned int fixed_on_general, __u64 code)
{
	unsigned int fixed;

	for (fixed = 0; fixed < INTEL_NR_KNOWN_FIXED; fixed++) {
		if (code == intel_general_code(fixed))
			return fixed_on_general & 1U << fixed;
	}
	return 0;
}

#endif
