// SPDX-License-Identifier: GPL-2.0
/*
 * The code of a guarded process. It comes from the process itself and not from
 * its files, so a verdict opens no file that the process chose.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/user.h>
#include <unistd.h>

#include "array-size.h"
#include "common/message.h"
#include "guard/guard.h"

#define PAGEMAP_PRESENT	(1ULL << 63)
#define PAGEMAP_SWAPPED	(1ULL << 62)
#define PAGEMAP_FILE	(1ULL << 61)

struct code_range {
	uint64_t start, end;
	enum code_origin origin;
};

static int open_proc(pid_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	return open(path, O_RDONLY | O_CLOEXEC);
}

bool memory_is_reachable(void)
{
	char self[16] = {};

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

/* By the rest of its line in "maps". */
static enum code_origin origin_of(const char *name)
{
	/* Memory that only looks like a file. */
	static const char *const unbacked[] = {
		"/memfd:", "/dev/zero\n", "/dev/zero (deleted)\n", "/SYSV", "/anon_hugepage ",
	};

	if (!strcmp(name, "[vdso]\n"))
		return CODE_FILE;
	if (!strcmp(name, "[uprobes]\n") || !strcmp(name, "[vsyscall]\n"))
		return CODE_KERNELS;
	for (size_t i = 0; i < ARRAY_SIZE(unbacked); i++) {
		if (!strncmp(name, unbacked[i], strlen(unbacked[i])))
			return CODE_UNBACKED;
	}
	return name[0] == '/' ? CODE_FILE : CODE_UNBACKED;
}

static void add_range(struct guard_memory *memory, const char *line)
{
	struct code_range range;
	char access[5];
	int name_at;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %*s %*s %*s %n", &range.start, &range.end,
		   access, &name_at) != 3 || access[2] != 'x')
		return;
	range.origin = origin_of(line + name_at);
	memory->ranges = allocated(reallocarray(memory->ranges, memory->nr_ranges + 1,
						sizeof(range)));
	memory->ranges[memory->nr_ranges++] = range;
}

static bool read_ranges(struct guard_memory *memory, pid_t tid)
{
	int fd = open_proc(tid, "maps");
	char *line = NULL;
	size_t size = 0;
	FILE *maps;
	bool whole;

	if (fd < 0)
		return false;
	maps = allocated(fdopen(fd, "r"));
	while (getline(&line, &size, maps) > 0)
		add_range(memory, line);
	whole = feof(maps);
	free(line);
	fclose(maps);
	return whole;
}

bool memory_open(struct guard_memory *memory, pid_t tid)
{
	*memory = (struct guard_memory){ .bytes_fd = open_proc(tid, "mem"), .pagemap_fd = -1 };
	if (memory->bytes_fd >= 0)
		memory->pagemap_fd = open_proc(tid, "pagemap");
	return memory->pagemap_fd >= 0 && read_ranges(memory, tid);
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
