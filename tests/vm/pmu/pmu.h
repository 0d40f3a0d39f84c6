/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The emulated PMU of one CPU. Only that CPU's thread touches it, so nothing
 * is locked, and the little that SMT siblings both change is atomic. Only qemu.c,
 * xsaves.c and translate.c.inc know about QEMU.
 */
#ifndef PMU_PMU_H
#define PMU_PMU_H

#include <stddef.h>

#include "tally.h"

#define PMU_BIT(n)		(1ULL << (n))
#define PMU_BITS(high, low)	((~0ULL >> (63 - (high))) & (~0ULL << (low)))
#define PMU_ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

/* Counters are numbered by their bit in the global control register. */
#define PMU_FIRST_FIXED		32
#define PMU_MAX_GENERAL		16
#define PMU_MAX_FIXED		8
#define PMU_MAX_COUNTERS	(PMU_FIRST_FIXED + PMU_MAX_FIXED)
#define PMU_COUNTER_MASK	PMU_BITS(47, 0)
#define PMU_SLOTS		(PMU_FIRST_FIXED + 3)
#define PMU_MAX_METRICS		8
#define PMU_MAX_LBR		32

/* Per instruction. Eight cycles keep the NMI watchdog close to real time. */
#define PMU_CYCLES		8ULL
#define PMU_REFERENCE_CYCLES	5ULL

#define SELECTOR_USER		PMU_BIT(16)
#define SELECTOR_KERNEL		PMU_BIT(17)
#define SELECTOR_EDGE		PMU_BIT(18)
#define SELECTOR_INTERRUPT	PMU_BIT(20)
#define SELECTOR_ENABLE		PMU_BIT(22)
#define SELECTOR_INVERT		PMU_BIT(23)
#define SELECTOR_EQUAL		PMU_BIT(36)
#define SELECTOR_UMASK_2	PMU_BITS(47, 40)

#define FIXED_KERNEL		PMU_BIT(0)
#define FIXED_USER		PMU_BIT(1)
#define FIXED_INTERRUPT		PMU_BIT(3)

#define DEBUGCTL_LBR		PMU_BIT(0)
#define DEBUGCTL_FREEZE_LBR	PMU_BIT(11)
#define DEBUGCTL_FREEZE_COUNTERS PMU_BIT(12)

#define GLOBAL_METRICS		PMU_BIT(48)
#define STATUS_LBR_FROZEN	PMU_BIT(58)
#define STATUS_COUNTERS_FROZEN	PMU_BIT(59)

#define ARCH_LBR_ENABLE		PMU_BIT(0)
#define ARCH_LBR_CONTROL_BITS	(PMU_BITS(22, 16) | PMU_BITS(3, 0))
#define AMD_LBR_ENABLE		PMU_BIT(6)
#define PT_ENABLE		PMU_BIT(0)

#define XSS_LBR			PMU_BIT(15)

enum pmu_vendor { PMU_NONE, PMU_INTEL, PMU_AMD };

/* AMD's generations, in the place of Intel's perfmon version. */
enum { AMD_LEGACY, AMD_PERFCTR_CORE, AMD_PERFMON_V2 };

enum pmu_lbr_kind { LBR_NONE, LBR_FORMAT_4, LBR_FORMAT_5, LBR_ARCH, LBR_AMD };

enum pmu_mode { PMU_KERNEL, PMU_USER, PMU_NR_MODES };

enum pmu_extra {
	EXTRA_NONE,
	EXTRA_OFFCORE_0,
	EXTRA_OFFCORE_1,
	EXTRA_FRONTEND,
	EXTRA_LOAD_LATENCY,
	EXTRA_PREFETCH,
	PMU_NR_EXTRAS,
};

enum pmu_fault {
	FAULT_NONE,
	FAULT_LBR_READS_ZERO,
	FAULT_LBR_DROPS_BRANCHES,
	FAULT_LBR_IGNORES_WRITES,
	FAULT_LBR_IGNORES_FILTER,
	FAULT_LBR_HOST_PREEMPTS,
	FAULT_XSAVES_EMPTY,
	FAULT_XSAVES_WRONG,
	FAULT_COUNTER_STUCK,
	FAULT_COUNTER_MISCOUNTS,
	PMU_NR_FAULTS,
};

/* A counter advances by weight for each of the chosen tallies. */
struct pmu_rate {
	uint64_t weight;
	unsigned int tallies;
	bool complement;	/* count the other instructions instead */
	bool leaks;		/* the erratum of events 0xD0 to 0xD3 */
};

/* Each design has its own events. */
enum pmu_design {
	HASWELL = 1 << 0,
	SKYLAKE = 1 << 1,
	GOLDEN_COVE = 1 << 2,
	FUTURE_COVE = 1 << 3,
	GRACEMONT = 1 << 4,
	ZEN = 1 << 5,
	SUNNY_COVE = 1 << 6,
	LION_COVE = 1 << 7,
	CRESTMONT = 1 << 8,
	SKYMONT = 1 << 9,
};

enum pmu_domain {
	RAPL_PACKAGE,
	RAPL_RAM,
	RAPL_CORES,
	RAPL_GPU,
	RAPL_PLATFORM,
	RAPL_AMD_CORE,
	RAPL_AMD_PACKAGE,
	PMU_NR_DOMAINS,
};

/* The register of a domain that is in neither set faults. */
struct pmu_rapl {
	unsigned int counting;
	unsigned int zero;
	unsigned int unit;		/* a count is 2^-unit joules */
	bool fixed_ram_unit;
	bool platform_in_joules;
};

/* One type of core. */
struct pmu_core {
	enum pmu_vendor vendor;
	unsigned int version;
	uint64_t counters;
	uint64_t selector_bits;
	uint64_t extra_bits[PMU_NR_EXTRAS];	/* 0: no such register */
	uint64_t extra_ignored[PMU_NR_EXTRAS];	/* dropped from a write, with no fault */
	uint64_t prefetch_at_boot;
	enum pmu_design design;
	enum pmu_lbr_kind lbr;
	unsigned int lbr_depth;
	bool lbr_freezes;			/* AMD only */
	bool xsaves;				/* with the recorder as a component */
	bool pt_excludes_lbr;
	bool tsx_selectors;
	unsigned int metrics;			/* bytes in the metrics register */
	const struct pmu_rapl *rapl;
	uint64_t capabilities;
	uint32_t leaf_0a[4];
	uint32_t leaf_1a_eax;			/* 0: not hybrid */
	uint32_t leaf_1c_eax;
	uint32_t leaf_23_events;		/* 0: no leaf 0x23 */
};

struct pmu_counter {
	uint64_t value;
	uint64_t selector;
	struct pmu_rate rate;
};

struct pmu_lbr_entry {
	uint64_t from;
	uint64_t to;
	uint64_t info;
};

/* An Architectural LBR as XSAVES lays it out, newest entry first. */
struct pmu_lbr_state {
	union {
		struct {
			uint64_t control;
			uint64_t depth;
			struct pmu_lbr_entry last_event;
			struct pmu_lbr_entry entries[PMU_MAX_LBR];
		};
		uint64_t words[2 + 3 * (1 + PMU_MAX_LBR)];
	};
};

/* Every kind is a ring here, whatever order its registers show. */
struct pmu_lbr {
	struct pmu_lbr_entry entries[PMU_MAX_LBR];
	unsigned int top;
	unsigned int depth;
	uint64_t select;
	uint64_t control;	/* LBR_CTL, or AMD's DBG_EXTN_CFG */
	uint64_t pt_control;	/* RTIT_CTL */
	/* Worked out from the registers by pmu_lbr_configure(). */
	unsigned int kinds[PMU_NR_MODES];
	bool call_stack;
};

struct pmu {
	struct pmu_core core;
	enum pmu_fault fault;
	struct pmu *sibling;	/* the core's first thread, if this is its second */
	unsigned int core_number;
	enum pmu_mode mode;

	uint64_t *tally;			/* PMU_NR_INLINE_WORDS */
	uint64_t settled[PMU_NR_TALLIES];	/* already in the counters */
	uint64_t overflow_at;	/* no interrupt is due before this instruction */
	uint64_t pmi_expires;	/* 0 unless an interrupt waits for the LVT */

	struct pmu_counter counters[PMU_MAX_COUNTERS];
	uint64_t fixed_control;
	uint64_t global_control;
	uint64_t global_status;
	uint64_t debugctl;
	uint64_t extra[PMU_NR_EXTRAS];
	uint64_t metric_slots[PMU_MAX_METRICS];
	/* Worked out from the registers by pmu_counters_configure(). */
	uint64_t counting[PMU_NR_MODES];
	uint64_t interrupting;
	/* In a core's first thread, for each of its two. Both write here. */
	struct pmu_thread {
		uint64_t enabled;
		uint64_t leaked[PMU_MAX_GENERAL];	/* by the other, and yet to be added */
	} threads[2];

	struct pmu_lbr lbr;
	uint64_t xss;

	uint64_t aperf_offset;
	uint64_t mperf_offset;

	struct pmu_meters {
		uint64_t msr_reads;
		uint64_t msr_writes;
		uint64_t lbr_saves;
		uint64_t lbr_restores;
	} meters;
};

/* One RDMSR or WRMSR. A handler returns false for #GP. */
struct pmu_access {
	uint32_t msr;
	bool write;
	uint64_t value;
};

/* pmu.c: what the CPU does */
void pmu_reset(struct pmu *pmu);
void pmu_near_branch(struct pmu *pmu, enum pmu_tally kind, uint64_t from, uint64_t to);
void pmu_far_branch(struct pmu *pmu, uint64_t from, uint64_t to, enum pmu_mode mode);
void pmu_debug_exception(struct pmu *pmu);
void pmu_idle(struct pmu *pmu);
bool pmu_msr(struct pmu *pmu, struct pmu_access *access);
/* Returns how many words XSAVES writes: none in the initial state. */
unsigned int pmu_save_lbr(struct pmu *pmu, struct pmu_lbr_state *state);
/* False for #GP. A state of all zeros is the initial one. */
bool pmu_restore_lbr(struct pmu *pmu, const struct pmu_lbr_state *state);
bool pmu_read_meter(const struct pmu *pmu, uint32_t index, uint64_t *value);
bool pmu_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value);

/* qemu.c */
/* False if the LVT is masked. */
bool pmu_deliver_interrupt(struct pmu *pmu);
uint64_t pmu_milliseconds(void);

/* cores.c */
const struct pmu_core *pmu_find_core(const char *model, unsigned int cpu);
bool pmu_lower_version(struct pmu_core *core, unsigned int version);

/* cpuid.c */
void pmu_cpuid(const struct pmu_core *core, uint32_t leaf, uint32_t subleaf, uint32_t regs[4]);

/* events.c */
struct pmu_rate pmu_general_rate(const struct pmu *pmu, unsigned int counter);
struct pmu_rate pmu_fixed_rate(unsigned int fixed);
unsigned int pmu_metric_weight(unsigned int field);

/* metrics.c */
void pmu_metrics_settle(struct pmu *pmu, uint64_t instructions);
uint64_t pmu_metrics_read(const struct pmu *pmu);
bool pmu_metrics_msr(struct pmu *pmu, struct pmu_access *access);

/* counters.c */
bool pmu_has_counter(const struct pmu *pmu, unsigned int counter);
void pmu_counters_configure(struct pmu *pmu);
uint64_t pmu_counters_settle(struct pmu *pmu);
uint64_t pmu_counters_headroom(const struct pmu *pmu);

/* free-running.c */
void pmu_free_running_reset(struct pmu *pmu);
bool pmu_is_free_running(const struct pmu_core *core, uint32_t msr);
bool pmu_free_running_msr(struct pmu *pmu, struct pmu_access *access);
/* False if this index of RDPMC is none of the controls. */
bool pmu_control_energy(uint32_t index);

/* lbr.c */
void pmu_lbr_configure(struct pmu *pmu);
void pmu_lbr_record(struct pmu *pmu, enum pmu_tally kind, uint64_t from, uint64_t to);
void pmu_lbr_clear(struct pmu_lbr *lbr);
void pmu_lbr_host_preempts(struct pmu_lbr *lbr);
struct pmu_lbr_entry *pmu_lbr_nth_newest(struct pmu_lbr *lbr, unsigned int n);
unsigned int pmu_lbr_save(struct pmu *pmu, struct pmu_lbr_state *state);
void pmu_lbr_restore(struct pmu *pmu, const struct pmu_lbr_state *state);

/* msr.c, and the three register files that it chooses among */
bool pmu_owns_msr(uint32_t msr);
bool pmu_access_msr(struct pmu *pmu, struct pmu_access *access);
bool pmu_register(struct pmu_access *access, uint64_t *reg, uint64_t valid_bits);
bool pmu_read_only(struct pmu_access *access, uint64_t value);
bool pmu_extra_register(struct pmu *pmu, struct pmu_access *access, enum pmu_extra extra);
bool pmu_intel_msr(struct pmu *pmu, struct pmu_access *access);
bool pmu_amd_msr(struct pmu *pmu, struct pmu_access *access);
bool pmu_lbr_msr(struct pmu *pmu, struct pmu_access *access);

static inline uint64_t pmu_sign_extend(uint64_t value, unsigned int top_bit)
{
	return (int64_t)(value << (63 - top_bit)) >> (63 - top_bit);
}

static inline bool pmu_canonical(uint64_t address)
{
	return pmu_sign_extend(address, 47) == address;
}

/* Removes the lowest set bit of a nonzero set and returns its number. */
static inline unsigned int pmu_take_bit(uint64_t *set)
{
	unsigned int bit = __builtin_ctzll(*set);

	*set &= *set - 1;
	return bit;
}

#endif
