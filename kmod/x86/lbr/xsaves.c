// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a whole Architectural LBR with one XSAVES, and choosing when that pays.
 *
 * XSAVES is asked for the recorder alone, so it touches no FPU state, and XFD has no
 * say. Nothing is ever restored from our area: after that, XSAVES could skip the writing.
 */
#include <linux/moduleparam.h>
#include <linux/percpu.h>
#include <asm/asm.h>

#include "lbr.h"

#define LEAF_XSAVE	0xd
#define COMPONENT_LBR	15

/*
 * Up to this many new branches are read singly, which then takes at most a quarter
 * of the reads of a full stack. It is an estimate of where XSAVES starts to win.
 */
#define FEW		7

/* The compacted format, with the recorder as its only component. */
struct rawpmu_lbr_area {
	u8 legacy[512];
	u64 xstate_bv;
	u64 rest_of_header[7];
	u64 control;
	u64 depth;
	struct rawpmu_lbr_entry last_event;
	struct rawpmu_lbr_entry entries[RAWPMU_MAX_DEPTH];
} __aligned(64);

#define COMPONENT_SIZE \
	(offsetofend(struct rawpmu_lbr_area, entries) - offsetof(struct rawpmu_lbr_area, control))

static bool xsaves = true;
module_param(xsaves, bool, 0444);
MODULE_PARM_DESC(xsaves, "Read an Architectural LBR with XSAVES where that is cheaper");

/* Not static data, since all modules together have only a few pages of that for each CPU. */
static struct rawpmu_lbr_area __percpu *areas __ro_after_init;

/* The kernel turns a component on in XSS if CPUID lists it, unless it was told noxsaves. */
static bool __init is_enabled(void)
{
	u64 xss;

	return boot_cpu_has(X86_FEATURE_XSAVES) && !rawpmu_rdmsr_safe(MSR_IA32_XSS, &xss) &&
	       xss & BIT(COMPONENT_LBR);
}

int __init rawpmu_lbr_xsaves_init(void)
{
	if (!xsaves || !is_enabled())
		return 0;
	areas = alloc_percpu(struct rawpmu_lbr_area);
	return areas ? 0 : -ENOMEM;
}

void rawpmu_lbr_xsaves_exit(void)
{
	free_percpu(areas);
}

struct rawpmu_lbr_area *rawpmu_lbr_xsaves_area(const struct rawpmu_lbr *lbr)
{
	u32 size, ebx, ecx, edx;

	if (!areas || lbr->depth <= FEW || lbr->depth > RAWPMU_MAX_DEPTH)
		return NULL;
	cpuid_count(LEAF_XSAVE, COMPONENT_LBR, &size, &ebx, &ecx, &edx);
	return size && size <= COMPONENT_SIZE ? this_cpu_ptr(areas) : NULL;
}

/*
 * The area still holds what an earlier thread saved. That stays there if XSAVES faults, if
 * XSS has lost the bit, or if the recorder is all zeros, and XSTATE_BV is then clear.
 */
const struct rawpmu_lbr_entry *rawpmu_lbr_save(const struct rawpmu_lbr *lbr)
{
	struct rawpmu_lbr_area *area = lbr->area;

	area->xstate_bv = 0;
	asm volatile("1: xsaves64 %0\n"
		     "2:\n"
		     _ASM_EXTABLE(1b, 2b)
		     : "+m" (*area) : "a" (1 << COMPONENT_LBR), "d" (0));
	return area->xstate_bv & BIT(COMPONENT_LBR) && area->depth == lbr->depth ?
	       area->entries : NULL;
}

static u64 read_from(unsigned int age)
{
	return rawpmu_rdmsr(MSR_ARCH_LBR_FROM_0 + age);
}

/* Whether the entry at age FEW would have @from after @count new branches. */
static bool fits(const struct rawpmu_history *history, unsigned int count, u64 from)
{
	return history->branches[rawpmu_history_at(history, FEW - count)].from == from;
}

/*
 * After a few new branches, the entry at age FEW is an old one that the history has too,
 * and its age there says how many. Returns that guess, or 0. A loop can make several
 * counts fit, and then the last drain's is the likeliest.
 */
static unsigned int guess_count(const struct rawpmu_history *history, u64 from)
{
	unsigned int count = history->last_added[0];

	if (count && count < FEW && fits(history, count, from))
		return count;
	for (count = 1; count < FEW; count++) {
		if (fits(history, count, from))
			return count;
	}
	return 0;
}

/*
 * Looks, with at most two reads, for a marker or an empty entry among the FEW after the
 * newest. Returns its age and sets *@from, or returns 0. A miss only costs an XSAVES.
 */
static unsigned int find_end(const struct rawpmu_history *history, u64 *from)
{
	unsigned int count;

	*from = read_from(FEW);
	if (*from <= RAWPMU_LBR_MARKER)
		return FEW;
	count = guess_count(history, *from);
	if (count)
		*from = read_from(count);
	return *from <= RAWPMU_LBR_MARKER ? count : 0;
}

/* Reads singly as far as the first marker or empty entry. False if that may be far. */
static bool read_few(struct rawpmu_lbr_entry *entries, const struct rawpmu_history *history,
		     bool timed)
{
	struct rawpmu_lbr_entry *entry = entries;
	u64 from = read_from(0), end_from;
	unsigned int age = 0, end;

	if (from > RAWPMU_LBR_MARKER) {
		end = find_end(history, &end_from);
		if (!end)
			return false;
		do {
			entry->from = from;
			entry->to = rawpmu_rdmsr(MSR_ARCH_LBR_TO_0 + age);
			if (unlikely(timed))
				entry->info = rawpmu_rdmsr(MSR_ARCH_LBR_INFO_0 + age);
			entry++;
			from = ++age == end ? end_from : read_from(age);
		} while (from > RAWPMU_LBR_MARKER);
	}
	entry->from = from;
	entry->to = rawpmu_rdmsr(MSR_ARCH_LBR_TO_0 + age);
	return true;
}

const struct rawpmu_lbr_entry *rawpmu_lbr_fetch(const struct rawpmu_lbr *lbr,
						const struct rawpmu_recorder_mode *mode,
						const struct rawpmu_history *history, bool stopping)
{
	/* A call stack is read to its bottom, and is about as deep as it was. */
	if (mode->shape.call_stack)
		return history->calls.len > FEW ? rawpmu_lbr_save(lbr) : NULL;
	if (mode->shape.depth <= FEW)
		return NULL;

	/*
	 * After two drains with many branches the next is likely to have many, so save
	 * without looking. But a thread that blocks in a traced syscall has nothing new.
	 */
	if ((stopping || history->last_added[0] <= FEW || history->last_added[1] <= FEW) &&
	    read_few(lbr->area->entries, history, mode->shape.timed))
		return lbr->area->entries;
	return rawpmu_lbr_save(lbr);
}
