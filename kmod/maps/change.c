// SPDX-License-Identifier: GPL-2.0
/* What a syscall may do to mappings, as far as its arguments and result say. */
#include <linux/ipc.h>
#include <linux/mman.h>
#include <linux/personality.h>
#include <linux/uaccess.h>
#include <uapi/linux/shm.h>

#include "arch.h"
#include "change.h"

/* A failed syscall can have done part of its work, so its arguments may be anything. */
static struct rawpmu_range pages_of(unsigned long start, unsigned long length)
{
	start = untagged_addr(start) & PAGE_MASK;
	return (struct rawpmu_range){
		start, start + PAGE_ALIGN(min(length, RAWPMU_ALL_ADDRESSES.end - start))
	};
}

static bool makes_code(unsigned long protection)
{
	return protection & PROT_EXEC ||
	       (protection & PROT_READ && current->personality & READ_IMPLIES_EXEC);
}

static void read_mmap(struct rawpmu_map_change *change, const u64 *args, unsigned long result)
{
	bool may_be_huge = (args[3] & MAP_HUGETLB || !(args[3] & MAP_ANONYMOUS)) &&
			   IS_ALIGNED(args[0], PMD_SIZE);

	change->makes_code = makes_code(args[2]);
	change->replaces = args[3] & MAP_FIXED;
	/* The kernel rounds the length up to whole huge pages, also for a file of hugetlbfs. */
	change->unbounded = change->replaces && may_be_huge;
	if (change->replaces)
		change->range = pages_of(args[0], args[1]);
	else if (change->makes_code && !IS_ERR_VALUE(result))
		change->range = pages_of(result, args[1]);
}

static void read_mprotect(struct rawpmu_map_change *change, const u64 *args)
{
	change->makes_code = makes_code(args[2]);
	change->range = pages_of(args[0], args[1]);
	/* The change then reaches down to the stack's start. New code is reported whole anyway. */
	change->unbounded = args[2] & PROT_GROWSDOWN && !change->makes_code;
}

static void read_mremap(struct rawpmu_map_change *change, const u64 *args, unsigned long result)
{
	change->replaces = true;
	/* With no old length it copies a shared mapping. */
	change->source = pages_of(args[0], args[1] ?: PAGE_SIZE);
	if (args[3] & MREMAP_FIXED)
		change->range = pages_of(args[4], args[2]);
	else if (!IS_ERR_VALUE(result))
		change->range = pages_of(result, args[2]);
}

/* Only the entry knows where the heap ended. */
static void read_brk(struct rawpmu_map_change *change, unsigned long wanted)
{
	unsigned long old = PAGE_ALIGN(READ_ONCE(current->mm->brk)), new = PAGE_ALIGN(wanted);

	if (new > old && makes_code(PROT_READ)) {
		change->makes_code = true;
		change->range = (struct rawpmu_range){ old, new };
	} else if (new < old && wanted >= READ_ONCE(current->mm->start_brk)) {
		change->replaces = true;
		change->range = (struct rawpmu_range){ new, old };
	}
}

/* For a syscall that does not say how much it maps. One page finds the whole mapping. */
static void read_unsized(struct rawpmu_map_change *change, bool code, bool replaces,
			 unsigned long start)
{
	change->makes_code = code;
	change->replaces = replaces;
	change->unbounded = replaces || (code && IS_ERR_VALUE(start));
	if ((code || replaces) && !IS_ERR_VALUE(start))
		change->range = pages_of(start, PAGE_SIZE);
}

static void read_shmat(struct rawpmu_map_change *change, unsigned long address, unsigned int flags,
		       unsigned long result)
{
	read_unsized(change, flags & SHM_EXEC || makes_code(PROT_READ), flags & SHM_REMAP,
		     address ?: result);
}

/* It only unmaps, and mostly data, so the code above it need not count as replaced. */
static void read_shmdt(struct rawpmu_map_change *change, unsigned long address)
{
	change->range = pages_of(address, PAGE_SIZE);
	change->unbounded = true;
}

bool rawpmu_map_change_read(struct rawpmu_map_change *change, struct pt_regs *regs, bool leaving)
{
	unsigned long result = leaving ? rawpmu_arch_syscall_result(regs) : -EINPROGRESS;
	enum rawpmu_syscall_kind kind;
	struct rawpmu_syscall syscall;
	const u64 *args = syscall.args;

	rawpmu_arch_syscall_identify(regs, &syscall);
	kind = rawpmu_arch_syscall_kind(&syscall);
	if (!rawpmu_syscall_kind_maps(kind))
		return false;
	rawpmu_arch_syscall_read_args(regs, &syscall, !leaving);
	*change = (struct rawpmu_map_change){};

	switch (kind) {
	case RAWPMU_SYSCALL_MMAP:
		read_mmap(change, args, result);
		break;
	case RAWPMU_SYSCALL_MPROTECT:
		read_mprotect(change, args);
		break;
	case RAWPMU_SYSCALL_MUNMAP:
	case RAWPMU_SYSCALL_REMAP_PAGES:
		change->makes_code = kind == RAWPMU_SYSCALL_REMAP_PAGES;
		change->replaces = true;
		change->range = pages_of(args[0], args[1]);
		break;
	case RAWPMU_SYSCALL_MREMAP:
		read_mremap(change, args, result);
		break;
	case RAWPMU_SYSCALL_BRK:
		if (!leaving)
			read_brk(change, args[0]);
		break;
	case RAWPMU_SYSCALL_SHMAT:
		read_shmat(change, args[1], args[2], result);
		break;
	case RAWPMU_SYSCALL_SHMDT:
		read_shmdt(change, args[0]);
		break;
	case RAWPMU_SYSCALL_IPC:
		/* The upper half of the operation is a version, and the result goes to memory. */
		if ((u16)args[0] == SHMAT)
			read_shmat(change, args[4], args[2], -EINPROGRESS);
		else if ((u16)args[0] == SHMDT)
			read_shmdt(change, args[4]);
		break;
	case RAWPMU_SYSCALL_OLD_MMAP:
		read_unsized(change, true, true, result);
		break;
	case RAWPMU_SYSCALL_MAP_VDSO:
		read_unsized(change, rawpmu_arch_syscall_maps_vdso(&syscall), false, -EINPROGRESS);
		break;
	default:
		change->makes_code = true;
		change->replaces = true;
		change->range = RAWPMU_ALL_ADDRESSES;
	}
	return true;
}

static void widen(struct rawpmu_range *range, struct rawpmu_range other)
{
	if (rawpmu_range_is_empty(*range)) {
		*range = other;
	} else if (!rawpmu_range_is_empty(other)) {
		range->start = min(range->start, other.start);
		range->end = max(range->end, other.end);
	}
}

void rawpmu_map_change_merge(struct rawpmu_map_change *change,
			     const struct rawpmu_map_change *other)
{
	widen(&change->range, other->range);
	widen(&change->source, other->source);
	change->makes_code |= other->makes_code;
	change->replaces |= other->replaces;
	change->unbounded |= other->unbounded;
	change->missed |= other->missed;
}
