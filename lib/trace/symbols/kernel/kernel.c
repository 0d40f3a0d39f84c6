// SPDX-License-Identifier: LGPL-2.1-or-later
/* The kernel itself checks who may read /proc/kallsyms and /proc/kcore. */
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clocks.h"
#include "kernel.h"
#include "trace/common/table.h"

#define CHECK_NS	(10 * NS_PER_MS)

void kernel_free(struct kernel *kernel)
{
	kallsyms_empty(&kernel->symbols);
	if (kernel->core)
		elf_end(kernel->core);
	if (kernel->is_loaded && kernel->core_fd >= 0)
		close(kernel->core_fd);
}

/* A line is "NAME SIZE USES USERS STATE ADDRESS". Uses and users say nothing of the code. */
static uint64_t hash_modules(void)
{
	enum { USES = 2, USERS };
	FILE *file = fopen("/proc/modules", "re");
	uint64_t hash = 0;
	int field = 0, byte;

	if (!file)
		return 0;
	while ((byte = getc_unlocked(file)) != EOF) {
		field = byte == '\n' ? 0 : field + (byte == ' ');
		if (field != USES && field != USERS)
			hash = ((hash << 5 | hash >> 59) + byte) * HASH_MULTIPLIER;
	}
	fclose(file);
	return hash;
}

/* The hash is taken first, so the next check notices a change that comes meanwhile. */
static void read_symbols(struct kernel *kernel, uint64_t modules_hash)
{
	FILE *file = fopen("/proc/kallsyms", "re");

	kernel->modules_hash = modules_hash;
	kallsyms_empty(&kernel->symbols);
	if (!file)
		return;
	kallsyms_read(&kernel->symbols, file);
	fclose(file);
}

bool kernel_check_modules(struct kernel *kernel)
{
	uint64_t hash = hash_modules();
	int64_t now = now_ns();

	kernel->next_check_ns = now + CHECK_NS;
	if (hash == kernel->modules_hash)
		return false;
	kernel->modules_since_ns = now;
	read_symbols(kernel, hash);
	return true;
}

static void load(struct kernel *kernel)
{
	kernel->is_loaded = true;
	read_symbols(kernel, hash_modules());
	kernel->core_fd = kernel->symbols.count ? open("/proc/kcore", O_RDONLY | O_CLOEXEC) : -1;
	if (kernel->core_fd < 0)
		return;
	elf_version(EV_CURRENT);
	kernel->core = elf_begin(kernel->core_fd, ELF_C_READ, NULL);
}

struct kernel_answer kernel_find(struct kernel *kernel, uint64_t address, int64_t time_ns)
{
	const struct kernel_function *function;

	if (!kernel->is_loaded)
		load(kernel);
	function = kallsyms_find(&kernel->symbols, address);
	if (!function)
		return (struct kernel_answer){};
	if (function->is_in_module && time_ns < kernel->modules_since_ns)
		return (struct kernel_answer){ .depends_on_time = true };
	return (struct kernel_answer){ kernel->symbols.names + function->name, function->start, false };
}

size_t kernel_read_code(const struct kernel *kernel, uint64_t address, uint8_t *code, size_t size)
{
	GElf_Phdr segment;

	for (int i = 0; kernel->core && gelf_getphdr(kernel->core, i, &segment); i++) {
		uint64_t within = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && within < segment.p_filesz) {
			ssize_t got = pread(kernel->core_fd, code, size, (off_t)(segment.p_offset + within));

			return got > 0 ? got : 0;
		}
	}
	return 0;
}
