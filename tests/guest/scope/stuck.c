// SPDX-License-Identifier: GPL-2.0
/* An attach does not wait for a process that keeps its mappings locked. That describes itself. */
#include <sys/mman.h>

#include "cgroups.h"
#include "clocks.h"

/* Each page is the zero page, so this takes only page tables. */
#define SIZE	(8UL << 30)
#define TRIES	10

static volatile bool *is_ready;

static void keep_mappings_locked(void)
{
	void *memory = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(memory, MAP_FAILED);
	madvise(memory, SIZE, MADV_NOHUGEPAGE);
	must(madvise(memory, SIZE, MADV_POPULATE_READ));
	*is_ready = true;
	for (;;) {
		must(mprotect(memory, SIZE, PROT_NONE));
		must(mprotect(memory, SIZE, PROT_READ));
	}
}

static bool is_described_after_the_attach(void)
{
	struct tracer tracer = { .config.flags = RAWPMU_TRACE_MAPS };
	const struct rawpmu_record *record;
	uint64_t attached_ns;
	bool after;

	trace_marks_in(&tracer, "stuck");
	attached_ns = now_ns();
	do {
		record = expect_record(&tracer, RAWPMU_RECORD_MAP);
	} while (!(record->map.flags & RAWPMU_MAP_FILE) || (uintptr_t)mark < record->map.start ||
		 (uintptr_t)mark >= record->map.end);
	after = record->time_ns > attached_ns;
	rawpmu_close(tracer.pmu);
	return after;
}

static void the_attach_goes_on(void)
{
	is_ready = shared_memory(sizeof(*is_ready));
	start_child_in("stuck", keep_mappings_locked);
	wait_until(*is_ready);
	/* The lock is free for a moment between two calls. */
	for (int i = 0; !is_described_after_the_attach(); i++)
		require(i < TRIES, "each attach waited for the lock");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test(the_attach_goes_on) };

	return run_cases(cases, argc, argv);
}
