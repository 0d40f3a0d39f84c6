// SPDX-License-Identifier: GPL-2.0
/*
 * The code of a guarded process. It comes from the process itself and not from
 * its files, so a verdict opens no file that the process chose.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/user.h>
#include <unistd.h>

#include "array-size.h"
#include "common/message.h"
#include "guard/guard.h"
#include "proc-maps.h"
#include "proc.h"

#define PAGEMAP_PRESENT	(1ULL << 63)
#define PAGEMAP_SWAPPED	(1ULL << 62)
#define PAGEMAP_FILE	(1ULL << 61)

struct code_range {
	uint64_t start, end;
	enum code_origin origin;
};

static enum code_origin origin_of(const char *name)
{
	/* Memory that only looks like a file. */
	static const char *const prefixes[] = { "/memfd:", "/SYSV", "/anon_hugepage " };

	if (!strcmp(name, "[vdso]"))
		return CODE_FILE;
	if (!strcmp(name, "[uprobes]") || !strcmp(name, "[vsyscall]"))
		return CODE_KERNEL;
	if (!strcmp(name, "/dev/zero") || !strcmp(name, "/dev/zero (deleted)"))
		return CODE_UNBACKED;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return CODE_UNBACKED;
	}
	return name[0] == '/' ? CODE_FILE : CODE_UNBACKED;
}

static bool add_range(const struct rawpmu_map *map, const char *name, void *arg)
{
	struct guard_memory *memory = arg;

	memory->ranges = allocated(reallocarray(memory->ranges, memory->nr_ranges + 1,
						sizeof(*memory->ranges)));
	memory->ranges[memory->nr_ranges++] =
		(struct code_range){ map->start, map->end, origin_of(name) };
	return true;
}

bool memory_open(struct guard_memory *memory, pid_t tid)
{
	*memory = (struct guard_memory){ .bytes_fd = proc_open(tid, "mem"), .pagemap_fd = -1 };
	if (memory->bytes_fd >= 0)
		memory->pagemap_fd = proc_open(tid, "pagemap");
	return memory->pagemap_fd >= 0 && !proc_visit_code(tid, PROC_MAPS_VSYSCALL, add_range, memory);
}

void memory_close(struct guard_memory *memory)
{
	if (memory->bytes_fd >= 0)
		close(memory->bytes_fd);
	if (memory->pagemap_fd >= 0)
		close(memory->pagemap_fd);
	free(memory->ranges);
}

/* A write to a private mapping of a file leaves a copy, which the file no longer backs. */
static bool is_private_copy(const struct guard_memory *memory, uint64_t address)
{
	uint64_t page = 0;

	if (pread(memory->pagemap_fd, &page, sizeof(page),
		  (off_t)(address / PAGE_SIZE * sizeof(page))) < 0)
		return true;
	return (page & (PAGEMAP_PRESENT | PAGEMAP_SWAPPED)) && !(page & PAGEMAP_FILE);
}

static enum code_origin mapping_origin(const struct guard_memory *memory, uint64_t address)
{
	for (size_t i = 0; i < memory->nr_ranges; i++) {
		const struct code_range *range = &memory->ranges[i];

		if (address >= range->start && address < range->end)
			return range->origin;
	}
	return CODE_NONE;
}

enum code_origin memory_origin(const struct guard_memory *memory, uint64_t address)
{
	enum code_origin origin = mapping_origin(memory, address);

	return origin == CODE_FILE && is_private_copy(memory, address) ? CODE_UNBACKED : origin;
}

bool memory_is_patched(const struct guard_memory *memory, uint64_t address)
{
	return mapping_origin(memory, address) == CODE_FILE && is_private_copy(memory, address);
}

bool memory_read_code(const struct guard_memory *memory, uint64_t address, struct code *code)
{
	size_t before = CODE_BEFORE;
	ssize_t got;

	got = pread(memory->bytes_fd, code->bytes, sizeof(code->bytes), (off_t)(address - before));
	/* The page before may be a hole. */
	if (got < 0 && address % PAGE_SIZE < before) {
		before = address % PAGE_SIZE;
		got = pread(memory->bytes_fd, code->bytes + CODE_BEFORE - before,
			    before + CODE_AFTER, (off_t)(address - before));
	}
	code->before = got < (ssize_t)before ? 0 : before;
	code->after = got < (ssize_t)before ? 0 : got - before;
	return code->after;
}
