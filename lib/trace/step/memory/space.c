// SPDX-License-Identifier: LGPL-2.1-or-later
/* An address space: where its code is, and when that changes. */
#include <dirent.h>
#include <errno.h>
#include <linux/kcmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/shm.h>
#include <unistd.h>

#include "proc-maps.h"
#include "space.h"
#include "trace/step/thread/sections.h"
#include "trace/syscalls/abi.h"

#define MEMFD	"/memfd:"

static const struct step_range everything = { 0, UINT64_MAX };

void step_free_cache(struct step_space *space)
{
	if (space->cache)
		cache_free(space->cache);
	if (space->memory) {
		/* If the program's mapping has to stay behind, it then holds no pages. */
		madvise(space->memory, CACHE_SIZE, MADV_REMOVE);
		munmap(space->memory, CACHE_SIZE);
	}
	space->cache = NULL;
	space->memory = NULL;
}

void step_reopen_cache(struct step_thread *thread)
{
	if (thread->has_closed_cache)
		thread->space->nr_closers--;
	thread->has_closed_cache = false;
}

void step_leave_space(struct step_thread *thread)
{
	struct step_space *space = thread->space;

	step_reopen_cache(thread);
	thread->space = NULL;
	if (!space || --space->users)
		return;
	step_free_cache(space);
	free(space->sections);
	free(space->mappings);
	free(space);
}

void step_join_space(struct step_thread *thread, struct step_space *space)
{
	/* Without memory the tracer lets go, and until then the threads share this one. */
	static struct step_space spare = { .users = 1, .has_no_cache = true };

	step_leave_space(thread);
	space = space ?: calloc(1, sizeof(*space));
	if (!space) {
		step_tracer.error = ENOMEM;
		space = &spare;
	}
	space->users++;
	thread->space = space;
}

bool step_is_cache(const struct step_space *space, uint64_t address)
{
	return space->cache && address - space->base < CACHE_SIZE;
}

struct listing {
	const struct step_space *space;
	struct step_mapping *mappings;
	size_t count;
};

static bool add_mapping(const struct rawpmu_map *map, const char *name, void *arg)
{
	struct listing *listing = arg;
	struct step_mapping *grown;

	if (step_is_cache(listing->space, map->start))
		return true;
	grown = reallocarray(listing->mappings, listing->count + 1, sizeof(*grown));
	if (!grown)
		return false;
	listing->mappings = grown;
	grown[listing->count++] = (struct step_mapping){
		.range = { map->start, map->end },
		.inode = map->inode,
		/* A shared mapping can be written through another one, and a memfd through its descriptor. */
		.can_change = map->flags & (RAWPMU_MAP_WRITABLE | RAWPMU_MAP_SHARED) ||
			      !strncmp(name, MEMFD, strlen(MEMFD)) || listing->space->is_distrusted,
		.is_vdso = !strcmp(name, "[vdso]"),
	};
	return true;
}

void step_refresh_mappings(struct step_thread *thread)
{
	struct step_space *space = thread->space;
	struct listing listing = { .space = space };

	if (space->is_listed)
		return;
	/* If a process hides them, the old list still tells which copies a syscall spoils. */
	if (proc_visit_code(thread->tid, 0, add_mapping, &listing) || !listing.count) {
		free(listing.mappings);
		return;
	}
	free(space->mappings);
	space->mappings = listing.mappings;
	space->nr_mappings = listing.count;
	space->is_listed = true;
}

static const struct step_mapping *first_in(const struct step_space *space, struct step_range range)
{
	size_t low = 0, high = space->nr_mappings;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (space->mappings[middle].range.end <= range.start)
			low = middle + 1;
		else
			high = middle;
	}
	return low < space->nr_mappings && step_overlap(space->mappings[low].range, range) ?
	       &space->mappings[low] : NULL;
}

const struct step_mapping *step_find_mapping(const struct step_space *space, uint64_t address)
{
	return first_in(space, (struct step_range){ address, address + 1 });
}

static struct step_range pages(uint64_t start, uint64_t size)
{
	return (struct step_range){ start, start + roundup(size, PAGE_SIZE) };
}

/* The memory that a syscall maps over, unmaps or alters. mremap() has a second range, at @index 1. */
static struct step_range range_at_stake(int nr, const struct rawpmu_syscall *call, unsigned int index)
{
	const __u64 *args = call->args;

	/* Their arguments lie elsewhere. */
	if (call->abi == RAWPMU_ABI_I386 && (call->nr == I386_OLD_MMAP || nr == SYS_shmat))
		return everything;
	switch (nr) {
	case SYS_mmap:
		return pages(args[0], args[0] ? args[1] : 0);
	case SYS_mremap:
		if (index && args[3] & MREMAP_FIXED)
			return pages(args[4], args[2]);
		return pages(args[0], args[1]);
	case SYS_madvise:
	case SYS_mprotect:
	case SYS_munmap:
	case SYS_pkey_mprotect:
	case SYS_remap_file_pages:
		return pages(args[0], args[1]);
	case SYS_shmat:
		return args[2] & SHM_REMAP ? everything : (struct step_range){};
	default:
		return (struct step_range){};
	}
}

bool step_touches_cache(const struct step_space *space, int nr, const struct rawpmu_syscall *call)
{
	const struct step_range cache = { space->base, space->base + CACHE_SIZE };

	/* Locking the cache would use up the program's limit. */
	return nr == SYS_mlockall || step_overlap(range_at_stake(nr, call, 0), cache) ||
	       step_overlap(range_at_stake(nr, call, 1), cache);
}

bool step_is_remapping(const struct step_space *space, struct step_range range)
{
	for (const struct step_thread *thread = step_tracer.threads; thread; thread = thread->next) {
		if (thread->space == space && thread->in_syscall &&
		    (step_overlap(range_at_stake(thread->native_nr, &thread->call, 0), range) ||
		     step_overlap(range_at_stake(thread->native_nr, &thread->call, 1), range)))
			return true;
	}
	return false;
}

bool step_may_change_code(struct step_thread *thread, int nr, const struct rawpmu_syscall *call)
{
	switch (nr) {
	case SYS_execve:
	case SYS_execveat:
	case SYS_shmat:
	case SYS_shmdt:
		return true;
	case SYS_mmap:
	case SYS_mprotect:
	case SYS_pkey_mprotect:
		/* To an old 32-bit program, all that it can read is executable. */
		if (call->args[2] & PROT_EXEC || call->abi != RAWPMU_ABI_X86_64)
			return true;
		break;
	case SYS_madvise:
	case SYS_mremap:
	case SYS_munmap:
		break;
	default:
		return false;
	}
	step_refresh_mappings(thread);
	return first_in(thread->space, range_at_stake(nr, call, 0)) || first_in(thread->space, range_at_stake(nr, call, 1));
}

static void spoil(struct step_space *space, struct step_range range)
{
	if (space->cache && range.start < range.end) {
		cache_invalidate(space->cache, range.start, range.end);
		step_forget_sections(space, range);
	}
}

void step_code_will_change(struct step_thread *thread)
{
	spoil(thread->space, range_at_stake(thread->native_nr, &thread->call, 0));
	if (thread->native_nr == SYS_mremap)
		spoil(thread->space, range_at_stake(thread->native_nr, &thread->call, 1));
}

void step_forget_code(struct step_space *space)
{
	spoil(space, everything);
	space->is_listed = false;
}

void step_distrust_code(struct step_space *space)
{
	if (!space->is_distrusted)
		step_forget_code(space);
	space->is_distrusted = true;
}

void step_find_sharers(struct step_thread *thread)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;

	if (!processes)
		return;
	while ((entry = readdir(processes))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid && pid != thread->pid && !syscall(SYS_kcmp, thread->tid, pid, KCMP_VM, 0, 0))
			step_distrust_code(thread->space);
	}
	closedir(processes);
}
