/* SPDX-License-Identifier: GPL-2.0 */
/* What the three kinds of last-branch record have in common. */
#ifndef RAWPMU_X86_LBR_LBR_H
#define RAWPMU_X86_LBR_LBR_H

#include <linux/bitops.h>
#include <asm/cpufeature.h>

#include "arch.h"
#include "x86/msr_io.h"

#define RAWPMU_LBR_BASIC_FILTERS (RAWPMU_BRANCH_USER | RAWPMU_BRANCH_KERNEL | RAWPMU_BRANCH_ANY)

/*
 * A marker is an entry that we have overwritten to show where the last drain ended.
 * This is its FROM. Zero would not do: a KVM host that saves its guest's entries stops
 * at the first zero FROM, and erases the rest.
 */
#define RAWPMU_LBR_MARKER	1

/* One entry as its registers hold it. */
struct rawpmu_lbr_entry {
	u64 from;
	u64 to;
	u64 info;
};

/**
 * struct rawpmu_lbr - the recorder of one CPU
 * @ops: its kind
 * @depth: its entries
 * @address_bits: those of FROM and TO below any flags
 * @format: of a legacy recorder's entries
 * @has_info: entries have a third register
 * @perf_freezes: perf sets FREEZE_LBRS_ON_PMI when it takes the recorder
 * @perf_expects_wipes: perf checks whether idle has cleared it
 * @filters: RAWPMU_BRANCH_*
 * @timing: RAWPMU_TIMING_CAP_*
 * @area: where XSAVES puts the entries; NULL if they must be read singly
 */
struct rawpmu_lbr {
	const struct rawpmu_lbr_ops *ops;
	u8 depth;
	u8 address_bits;
	u8 format;
	bool has_info;
	bool perf_freezes;
	bool perf_expects_wipes;
	u32 filters;
	u32 timing;
	struct rawpmu_lbr_area *area;
};

/**
 * struct rawpmu_lbr_ops - one kind of recorder
 * @kind: its name to user space
 * @enable_msr: holds @enable_bit
 * @enable_bit: turns it on
 * @busy_bits: any of these in @enable_msr means that someone is using it
 * @filter_msr: may be @enable_msr
 * @call_stack_bit: in @filter_msr
 * @top_msr: indexes the newest entry; 0 where that is always entry 0
 * @from_msr: of entry 0
 * @to_msr: of entry 0
 * @info_msr: of entry 0
 * @step: from one entry's register to the next older one's
 * @valid_mask: an entry is a retired branch if these bits of TO...
 * @valid_value: ...are these
 * @fuses: FROM can lie before the branch
 * @describe: fills in a struct rawpmu_lbr for this CPU without changing a
 *	register, or returns why it cannot
 * @encode_filter: from RAWPMU_BRANCH_*
 * @decode_timing: of one entry
 * @wipe: empties the stack; only where there is a call-stack mode
 * @hand_back: leaves the stack so that perf restores its own user's entries
 *	rather than adopt ours; optional
 *
 * Registers are data rather than methods, to keep calls out of the drain.
 */
struct rawpmu_lbr_ops {
	enum rawpmu_recorder kind;
	u32 enable_msr;
	u64 enable_bit;
	u64 busy_bits;
	u32 filter_msr;
	u64 call_stack_bit;
	u32 top_msr;
	u32 from_msr;
	u32 to_msr;
	u32 info_msr;
	int step;
	u64 valid_mask;
	u64 valid_value;
	bool fuses;
	const char *(*describe)(struct rawpmu_lbr *lbr);
	u64 (*encode_filter)(u32 filter);
	struct rawpmu_timing (*decode_timing)(const struct rawpmu_lbr *lbr,
					      const struct rawpmu_lbr_entry *entry);
	void (*wipe)(const struct rawpmu_lbr *lbr);
	void (*hand_back)(const struct rawpmu_lbr *lbr, unsigned int found_top, u64 found_filter);
};

extern const struct rawpmu_lbr_ops rawpmu_lbr_legacy, rawpmu_lbr_arch, rawpmu_lbr_amd;

/* The registers that say who is using the recorder. They may be one and the same. */
struct rawpmu_lbr_controls {
	u64 enable;
	u64 filter;		/* without the enable bit */
	u64 debugctl;
};

static __always_inline void rawpmu_lbr_read_controls(const struct rawpmu_lbr_ops *ops,
						     struct rawpmu_lbr_controls *controls)
{
	controls->enable = rawpmu_rdmsr(ops->enable_msr);
	controls->filter = ops->filter_msr == ops->enable_msr ?
			   controls->enable & ~ops->enable_bit : rawpmu_rdmsr(ops->filter_msr);
	controls->debugctl = ops->enable_msr == MSR_IA32_DEBUGCTLMSR ?
			     controls->enable : rawpmu_rdmsr(MSR_IA32_DEBUGCTLMSR);
}

/* What to add to entry 0's registers for the newest entry. */
static inline unsigned int rawpmu_lbr_top(const struct rawpmu_lbr *lbr)
{
	return lbr->ops->top_msr ? rawpmu_rdmsr(lbr->ops->top_msr) & (lbr->depth - 1) : 0;
}

/* Where there is a top, the entries form a ring. */
static inline u32 rawpmu_lbr_offset_mask(const struct rawpmu_lbr *lbr)
{
	return lbr->ops->top_msr ? lbr->depth - 1 : U32_MAX;
}

/* What to add to entry 0's registers for the entry that is @age branches old. */
static inline u32 rawpmu_lbr_offset(const struct rawpmu_lbr *lbr, unsigned int top,
				    unsigned int age)
{
	return (top + age * lbr->ops->step) & rawpmu_lbr_offset_mask(lbr);
}

/* False for an entry that is no retired branch. */
static inline bool rawpmu_lbr_decode(const struct rawpmu_lbr *lbr,
				     const struct rawpmu_lbr_entry *entry,
				     struct rawpmu_branch *branch)
{
	branch->from = sign_extend64(entry->from, lbr->address_bits - 1);
	branch->to = sign_extend64(entry->to, lbr->address_bits - 1);
	return (entry->to & lbr->ops->valid_mask) == lbr->ops->valid_value;
}

/* Intel's three flags, where it keeps them in FROM or INFO. */
#define RAWPMU_LBR_MISPREDICT	BIT_ULL(63)
#define RAWPMU_LBR_IN_TX	BIT_ULL(62)
#define RAWPMU_LBR_ABORT	BIT_ULL(61)

static inline u16 rawpmu_lbr_prediction(u64 word)
{
	return word & RAWPMU_LBR_MISPREDICT ? RAWPMU_TIMING_MISPREDICTED : RAWPMU_TIMING_PREDICTED;
}

static inline u16 rawpmu_lbr_transaction(u64 word)
{
	return (word & RAWPMU_LBR_IN_TX ? RAWPMU_TIMING_IN_TX : 0) |
	       (word & RAWPMU_LBR_ABORT ? RAWPMU_TIMING_ABORT : 0);
}

/* The LBR_SELECT layout, which AMD shares. */
u64 rawpmu_lbr_encode_select(u32 filter);

static inline const char *rawpmu_lbr_absent(void)
{
	return boot_cpu_has(X86_FEATURE_HYPERVISOR) ?
	       "this virtual machine has no branch recorder (LBR)" :
	       "this CPU has no branch recorder (LBR) that rawpmu can drive";
}

/* stack.c. Makes the entry at @top a marker, and returns its TO. */
u64 rawpmu_lbr_mark(const struct rawpmu_lbr *lbr, unsigned int top);

/*
 * Reads the entries newer than the marker whose TO is *@marker. The newest becomes the next.
 * They come from @fetched, or from the registers if that is NULL.
 */
void rawpmu_lbr_read_new(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
			 const struct rawpmu_lbr_entry *fetched, u64 *marker,
			 struct rawpmu_batch *batch);

/* The INFO of the entry at @offset, or 0 where @mode has no use for it. */
static inline u64 rawpmu_lbr_info(const struct rawpmu_lbr *lbr,
				  const struct rawpmu_recorder_mode *mode, u32 offset)
{
	return mode->shape.timed && lbr->has_info ? rawpmu_rdmsr(lbr->ops->info_msr + offset) : 0;
}

/* Decodes @entry into @batch, unless it is no retired branch or shows the kernel. */
bool rawpmu_lbr_keep(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
		     const struct rawpmu_lbr_entry *entry, struct rawpmu_batch *batch,
		     unsigned int index);

/* xsaves.c, for Architectural LBR only. */
int rawpmu_lbr_xsaves_init(void);
void rawpmu_lbr_xsaves_exit(void);

/* This CPU's area, or NULL if XSAVES is not on offer. It is used with interrupts off. */
struct rawpmu_lbr_area *rawpmu_lbr_xsaves_area(const struct rawpmu_lbr *lbr);

/* All the entries, newest first, or NULL if XSAVES gave none. @lbr must have an area. */
const struct rawpmu_lbr_entry *rawpmu_lbr_save(const struct rawpmu_lbr *lbr);

/*
 * The same by the cheapest means, and only as far as a drain will look. NULL leaves it
 * to the drain to read the registers. @stopping says that the drain is the last for now.
 */
const struct rawpmu_lbr_entry *rawpmu_lbr_fetch(const struct rawpmu_lbr *lbr,
						const struct rawpmu_recorder_mode *mode,
						const struct rawpmu_history *history, bool stopping);

/* fused.c. Moves each FROM to its branch. One whose code has gone stays, and is inexact. */
void rawpmu_lbr_unfuse(const struct rawpmu_recorder_mode *mode, struct rawpmu_batch *batch);

/* calls.c. A call stack is read and written whole. */
void rawpmu_lbr_read_calls(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
			   const struct rawpmu_lbr_entry *fetched, struct rawpmu_batch *batch);
void rawpmu_lbr_write_calls(const struct rawpmu_lbr *lbr, unsigned int top,
			    const struct rawpmu_history *history);

/* check.c. All act on this CPU with interrupts off, and all but the first need the recorder free. */
bool rawpmu_lbr_exists(const struct rawpmu_lbr *lbr);
bool rawpmu_lbr_taken_by_pt(const struct rawpmu_lbr *lbr);
/* Takes the area away if only XSAVES fails. */
bool rawpmu_lbr_works(struct rawpmu_lbr *lbr);

/* detect.c. This CPU's recorder, or NULL if it has none that is known to work. */
const struct rawpmu_lbr *rawpmu_lbr_this_cpu(void);

/* recorder.c. Turns it back on after a debug trap, if we had started it. */
void rawpmu_lbr_resume(void);

#endif
