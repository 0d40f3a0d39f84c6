// SPDX-License-Identifier: GPL-2.0
/* Code in a private mapping of hugetlbfs counts as modified once it is written to. */
#include <sys/mman.h>

#include "tracing.h"

#define HUGE_PAGE	(2UL << 20)
#define UNTOUCHED	((char *)0x40000000)
#define PATCHED		((char *)0x50000000)

static void map_privately(char *address, int fd)
{
	assert_ptr_equal(mmap(address, HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0),
			 address);
}

static void map_and_patch(void)
{
	int fd = memfd_create("code", MFD_HUGETLB | MFD_CLOEXEC);

	must(ftruncate(fd, HUGE_PAGE));
	map_privately(UNTOUCHED, fd);
	map_privately(PATCHED, fd);
	*PATCHED = 1;
	must(mprotect(UNTOUCHED, HUGE_PAGE, PROT_READ | PROT_EXEC));
	must(mprotect(PATCHED, HUGE_PAGE, PROT_READ | PROT_EXEC));
}

static bool is_modified(struct tracer *tracer, const char *address)
{
	const struct rawpmu_map *map;

	do {
		map = &skip_to_record(tracer, RAWPMU_RECORD_MAP)->map;
	} while (map->start != (uintptr_t)address);
	return map->flags & RAWPMU_MAP_MODIFIED;
}

static void only_the_patched_copy_is_modified(void)
{
	struct tracer tracer = { .config.flags = RAWPMU_TRACE_MAPS };

	start_tracer(&tracer);
	expect_exit(start_traced_child(&tracer, map_and_patch, 0), 0);
	assert_false(is_modified(&tracer, UNTOUCHED));
	assert_true(is_modified(&tracer, PATCHED));
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		isolated_test(only_the_patched_copy_is_modified),
	};

	return run_cases(cases, argc, argv);
}
