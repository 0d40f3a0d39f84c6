// SPDX-License-Identifier: GPL-2.0
/* The constants of the memory calls. */
#include <linux/memfd.h>
#include <linux/mman.h>

#include "constants/decoders.h"

/* The unit of mmap2()'s offset. */
#define I386_PAGE_SIZE	4096

static const struct constant map_types[] = {
	CONSTANT(MAP_PRIVATE), CONSTANT(MAP_SHARED), CONSTANT(MAP_SHARED_VALIDATE),
	CONSTANT(MAP_FILE), {}
};

static const struct constant map_bits[] = {
	CONSTANT(MAP_FIXED), CONSTANT(MAP_ANONYMOUS), ONLY(ON_X86, MAP_32BIT, 0x40),
	POWER_DIFFERS(MAP_NORESERVE, 0x4000, 0x40), CONSTANT(MAP_POPULATE), CONSTANT(MAP_NONBLOCK),
	CONSTANT(MAP_GROWSDOWN), CONSTANT(MAP_DENYWRITE), CONSTANT(MAP_EXECUTABLE),
	POWER_DIFFERS(MAP_LOCKED, 0x2000, 0x80), CONSTANT(MAP_STACK), CONSTANT(MAP_HUGETLB),
	CONSTANT(MAP_SYNC), CONSTANT(MAP_FIXED_NOREPLACE), {}
};

LONG_FLAGS(protection, CONSTANT(PROT_NONE), CONSTANT(PROT_READ), CONSTANT(PROT_WRITE),
	   CONSTANT(PROT_EXEC), CONSTANT(PROT_SEM), CONSTANT(PROT_GROWSDOWN),
	   CONSTANT(PROT_GROWSUP))
LONG_FLAGS(remap_flags, CONSTANT(MREMAP_MAYMOVE), CONSTANT(MREMAP_FIXED),
	   CONSTANT(MREMAP_DONTUNMAP))
FLAGS(sync_flags, CONSTANT(MS_ASYNC), CONSTANT(MS_INVALIDATE), CONSTANT(MS_SYNC))
FLAGS(lock_flags, CONSTANT(MLOCK_ONFAULT))
FLAGS(lock_all_flags, POWER_DIFFERS(MCL_CURRENT, 1, 0x2000), POWER_DIFFERS(MCL_FUTURE, 2, 0x4000),
	POWER_DIFFERS(MCL_ONFAULT, 4, 0x8000))
FLAGS(memfd_flags, CONSTANT(MFD_CLOEXEC), CONSTANT(MFD_ALLOW_SEALING), CONSTANT(MFD_HUGETLB))
CHOICE(advice, CONSTANT(MADV_NORMAL), CONSTANT(MADV_RANDOM), CONSTANT(MADV_SEQUENTIAL),
	CONSTANT(MADV_WILLNEED), CONSTANT(MADV_DONTNEED), CONSTANT(MADV_FREE),
	CONSTANT(MADV_REMOVE), CONSTANT(MADV_DONTFORK), CONSTANT(MADV_DOFORK),
	CONSTANT(MADV_MERGEABLE), CONSTANT(MADV_UNMERGEABLE), CONSTANT(MADV_HUGEPAGE),
	CONSTANT(MADV_NOHUGEPAGE), CONSTANT(MADV_DONTDUMP), CONSTANT(MADV_DODUMP),
	CONSTANT(MADV_WIPEONFORK), CONSTANT(MADV_KEEPONFORK), CONSTANT(MADV_COLD),
	CONSTANT(MADV_PAGEOUT), CONSTANT(MADV_POPULATE_READ), CONSTANT(MADV_POPULATE_WRITE),
	CONSTANT(MADV_DONTNEED_LOCKED), CONSTANT(MADV_COLLAPSE), CONSTANT(MADV_HWPOISON),
	CONSTANT(MADV_SOFT_OFFLINE))

static char *map_flags(char *text, const __u64 *args, int index)
{
	uint32_t flags = args[index];

	return put_more_flags(put_hex_choice(text, map_types, flags & MAP_TYPE), map_bits,
			      flags & ~MAP_TYPE);
}

static char *page_offset(char *text, const __u64 *args, int index)
{
	return put_hex_or_zero(text, (uint64_t)(uint32_t)args[index] * I386_PAGE_SIZE);
}

static char *remap_target(char *text, const __u64 *args, int index)
{
	return args[index - 1] & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? pointer(text, args, index) : NULL;
}

const struct decoded_call memory_calls[] = {
	DECODE(brk, [0] = pointer),
	DECODE(madvise, [0] = pointer, [2] = advice),
	DECODE(memfd_create, [1] = memfd_flags),
	DECODE(mlock2, [2] = lock_flags),
	DECODE(mlockall, [0] = lock_all_flags),
	DECODE(mmap, [0] = pointer, [2] = protection, [3] = map_flags),
	DECODE(mmap2, [0] = pointer, [2] = protection, [3] = map_flags, [5] = page_offset),
	DECODE(mprotect, [0] = pointer, [2] = protection),
	DECODE(mremap, [0] = pointer, [3] = remap_flags, [4] = remap_target),
	DECODE(msync, [0] = pointer, [2] = sync_flags),
	DECODE(pkey_mprotect, [0] = pointer, [2] = protection),
	DECODE(process_madvise, [3] = advice),
	DECODE(remap_file_pages, [2] = protection, [4] = map_flags),
	{}
};
