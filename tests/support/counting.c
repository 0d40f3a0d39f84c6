// SPDX-License-Identifier: GPL-2.0
#include "counting.h"

unsigned int add_event(struct rawpmu_counter_set *set, uint64_t config, unsigned int flags)
{
	succeeds(rawpmu_set_add(set, config, 0, flags));
	return set->nr_counts - 1;
}

struct rawpmu_counts read_counts(struct rawpmu *pmu, int scope)
{
	struct rawpmu_counts counts;

	succeeds(rawpmu_count_read(pmu, scope, &counts));
	assert_int_equal(counts.disturbed, 0);
	assert_false(counts.flags & RAWPMU_COUNTS_PARTIAL);
	return counts;
}

void run_known(struct rawpmu *pmu, const char *name)
{
	pid_t pid = rawpmu_spawn(pmu, (char *[]){ built("tests/fixtures/known/%s", name), NULL }, NULL, NULL);

	succeeds(pid);
	expect_exit(pid, 0);
}

struct rawpmu_counts count_known(const struct rawpmu_counter_set *set, unsigned int flags,
				 const char *name)
{
	struct rawpmu *pmu = open_context();
	struct rawpmu_counts counts;

	succeeds(rawpmu_count_threads(pmu, set, flags));
	run_known(pmu, name);
	counts = read_counts(pmu, RAWPMU_SCOPE_ALL);
	rawpmu_close(pmu);
	return counts;
}

void expect_error_text(const char *words)
{
	require(strstr(rawpmu_error(), words), "\"%s\" lacks \"%s\"", rawpmu_error(), words);
}
