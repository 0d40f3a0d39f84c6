// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The memory of a code cache. The program makes a memfd, which the tracer opens through /proc.
 *
 * It lies just below 2 GiB, where it moves none of the program's own mappings and an
 * instruction can hold its addresses. Neither a child nor a core file gets it.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "inject.h"
#include "proc.h"
#include "shared.h"
#include "space.h"
#include "trace/step/thread/sections.h"
#include "trace/syscalls/abi.h"

#define HIGHEST_BASE	(0x7f000000U - CACHE_SIZE)
#define NR_BASES	16

static bool find_mapping(void *arg, uint64_t address, struct cache_mapping *found)
{
	const struct step_thread *thread = arg;
	const struct step_mapping *mapping = step_find_mapping(thread->space, address);
	const struct step_range reach = { address, address + 2 * PAGE_SIZE };

	if (!mapping || !thread->space->is_listed ||
	    (step_tracer.nr_changing_code && step_is_remapping(thread->space, reach)))
		return false;
	*found = (struct cache_mapping){ mapping->range.end, mapping->can_change, mapping->is_vdso };
	return true;
}

static size_t read_code(void *arg, uint64_t address, void *buffer, size_t size)
{
	const struct step_thread *thread = arg;

	return step_read_memory(thread->tid, address, buffer, size);
}

static bool starts_rseq(void *arg, uint64_t ip, uint64_t address)
{
	return step_note_section(arg, ip, address);
}

static const struct cache_program program = { find_mapping, read_code, starts_rseq };

#define CALL(injection, name, ...) ({ \
	const uint64_t args[6] = { __VA_ARGS__ }; \
	step_inject(injection, SYS_##name, -1, args); \
})

/* The seal keeps the program from making our own accesses fault. */
static void *map_here(pid_t tid, int their_fd)
{
	void *memory = MAP_FAILED;
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", tid, their_fd);
	fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return NULL;
	if (!fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) && !ftruncate(fd, CACHE_SIZE))
		memory = mmap(NULL, CACHE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	return memory == MAP_FAILED ? NULL : memory;
}

/* Returns the address, or 0. It varies, since the code there would help an exploit. */
static uint32_t map_there(struct step_injection *injection, int fd)
{
	long result = -EEXIST;
	uint16_t shift = 0;
	uint32_t base;

	if (getrandom(&shift, sizeof(shift), GRND_NONBLOCK) < 0)
		shift = 0;
	base = HIGHEST_BASE - shift * PAGE_SIZE;
	for (int i = 0; i < NR_BASES && result == -EEXIST; i++, base -= CACHE_SIZE)
		result = CALL(injection, mmap, base, CACHE_SIZE, PROT_READ | PROT_EXEC,
			      MAP_SHARED | MAP_FIXED_NOREPLACE, fd);
	if (result < 0)
		return 0;
	if (!CALL(injection, mprotect, result + CACHE_FRAMES, CACHE_SIZE - CACHE_FRAMES, PROT_READ | PROT_WRITE) &&
	    !CALL(injection, madvise, result, CACHE_SIZE, MADV_DONTFORK) &&
	    !CALL(injection, madvise, result, CACHE_SIZE, MADV_DONTDUMP))
		return result;
	CALL(injection, munmap, result, CACHE_SIZE);
	return 0;
}

static void share_memory(struct step_injection *injection, struct step_space *space)
{
	static const char name[] = "rawpmu-step";
	const struct step_thread *thread = injection->thread;
	uint64_t name_at = step_scratch_memory(thread);
	int fd;

	if (!step_write_memory(thread->tid, name_at, name, sizeof(name)))
		return;
	fd = (int)CALL(injection, memfd_create, name_at, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0)
		return;
	space->memory = map_here(thread->tid, fd);
	space->base = space->memory ? map_there(injection, fd) : 0;
	if (space->base)
		space->cache = cache_new(&program, space->memory, space->base, step_tracer.config->filter,
					 step_logs_calls());
	if (space->base && !space->cache)
		CALL(injection, munmap, space->base, CACHE_SIZE);
	CALL(injection, close, fd);
}

void step_map_cache(struct step_thread *thread)
{
	struct step_space *space = thread->space;
	struct step_injection injection;

	if (proc_is_ours() && step_inject_begin(&injection, thread, false)) {
		space->is_filtered |= injection.is_filtered;
		share_memory(&injection, space);
		step_inject_end(&injection);
	}
	if (!space->cache) {
		step_free_cache(space);
		space->has_no_cache = true;
	}
}

void step_unmap_cache(struct step_thread *thread, bool at_entry)
{
	struct step_space *space = thread->space;
	struct step_injection injection;

	if (step_inject_begin(&injection, thread, at_entry)) {
		const uint64_t args[6] = { space->base, CACHE_SIZE };

		step_inject(&injection, SYS_munmap, I386_MUNMAP, args);
		step_inject_end(&injection);
	}
	step_free_cache(space);
}
