// SPDX-License-Identifier: GPL-2.0
/* Bad requests for counters are refused with their cause, and change nothing. */
#include <rawpmu-msr.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "counting.h"

static struct rawpmu *pmu;

static void expect_bad(struct rawpmu_counter counter, int error, const char *words)
{
	struct rawpmu_counter_set set = { 1, 1, { counter } };

	refused(rawpmu_count_threads(pmu, &set, 0), error);
	expect_error_text(words);
	assert_int_equal(rawpmu_claim_state(pmu), 0);
}

static void bad_events(void)
{
	struct rawpmu_counter_set set = {};

	pmu = open_context();
	expect_bad((struct rawpmu_counter){ .config = 0xc0 }, EINVAL, "neither user nor kernel");
	expect_bad((struct rawpmu_counter){ 0xc0, .flags = USER | 1 << 9 }, EINVAL, "unknown flags");
	expect_bad((struct rawpmu_counter){ 0xc0, .flags = USER, .count = 1 }, EINVAL, "count 0 has");
	expect_bad((struct rawpmu_counter){ 0xc0, .flags = USER, .count = 32 }, EINVAL, "at most 32");
	expect_bad((struct rawpmu_counter){ 1ULL << 63, .flags = USER }, EINVAL, "bit 63");
	expect_bad((struct rawpmu_counter){ 0xc0, .flags = USER, .general = 1U << 31 }, EOPNOTSUPP,
		   "no counter");
	refused(rawpmu_count_threads(pmu, &set, 0), EINVAL);

	/* No counter may ever interrupt. */
	add_event(&set, 1 << 20 | INSTRUCTIONS, USER);
	refused(rawpmu_count_threads(pmu, &set, RAWPMU_COUNT_UNCHECKED), EINVAL);
	expect_error_text("interrupt");

	set = instructions_and_fast();
	set.counters[1].count = 0;
	refused(rawpmu_count_threads(pmu, &set, 0), EINVAL);
	expect_error_text("two events");
}

static void bad_cpus(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	cpu_set_t cpus;

	pmu = open_context();
	CPU_ZERO(&cpus);
	refused(rawpmu_count_cpus(pmu, &set, 0, &cpus, sizeof(cpus)), EINVAL);
	CPU_SET(1, &cpus);
	set_cpu1_online(false);
	refused(rawpmu_count_cpus(pmu, &set, 0, &cpus, sizeof(cpus)), ENXIO);
	expect_error_text("CPU 1 is offline");
	CPU_SET(1000, &cpus);
	refused(rawpmu_count_cpus(pmu, &set, 0, &cpus, sizeof(cpus)), ENXIO);
	expect_error_text("no CPU 1000");
	refused(rawpmu_count_cpus(pmu, &set, 0, &cpus, 1 << 20), EINVAL);
	refused(rawpmu_count_cpus(pmu, &set, 0, (void *)1, 8), EFAULT);
	refused(rawpmu_count_cpus(pmu, &set, RAWPMU_COUNT_RDPMC, NULL, 0), EINVAL);
	assert_int_equal(rawpmu_claim_state(pmu), 0);
}

static void bad_structures(void)
{
	struct rawpmu_count_config config = { .size = sizeof(config), .nr_counters = 1 };

	pmu = open_context();
	refused(ioctl(pmu->fd, RAWPMU_IOC_COUNT, &config), EFAULT);
	config.nr_counters = UINT32_MAX;
	refused(ioctl(pmu->fd, RAWPMU_IOC_COUNT, &config), EINVAL);
	config = (struct rawpmu_count_config){ .size = sizeof(config), .flags = 1 << 9 };
	refused(ioctl(pmu->fd, RAWPMU_IOC_COUNT, &config), EINVAL);
	config = (struct rawpmu_count_config){ .size = sizeof(config), .reserved = 1 };
	refused(ioctl(pmu->fd, RAWPMU_IOC_COUNT, &config), EINVAL);
}

static void requests_out_of_order(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu_counts counts;

	pmu = open_context();
	refused(rawpmu_count_read(pmu, RAWPMU_SCOPE_ALL, &counts), ENODATA);
	succeeds(rawpmu_count_threads(pmu, &set, RAWPMU_COUNT_TRY));
	assert_int_equal(rawpmu_claim_state(pmu), 0);
	refused(rawpmu_attach(pmu, 0, 0), EINVAL);

	succeeds(rawpmu_count_cpus(pmu, &set, 0, NULL, 0));
	refused(rawpmu_count_threads(pmu, &set, 0), EINVAL);
	refused(rawpmu_attach(pmu, 0, 0), EINVAL);
	refused(rawpmu_count_read(pmu, RAWPMU_SCOPE_SELF, &counts), ENODATA);
	refused(rawpmu_count_read(pmu, -3, &counts), ENXIO);
	refused(rawpmu_count_read(pmu, INT32_MAX, &counts), ENXIO);
	succeeds(rawpmu_count_end(pmu));
	assert_int_equal(rawpmu_claim_state(pmu), 0);

	succeeds(rawpmu_count_threads(pmu, &set, 0));
	succeeds(rawpmu_attach(pmu, 0, 0));
	refused(rawpmu_count_end(pmu), EINVAL);

	/* Detaching stops the counts, and leaves them readable. */
	succeeds(rawpmu_detach(pmu));
	counts = read_counts(pmu, RAWPMU_SCOPE_ALL);
	expect_in_step(&counts);
	assert_int_equal(read_counts(pmu, RAWPMU_SCOPE_ALL).values[0], counts.values[0]);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(bad_events),
		isolated_test_teardown(bad_cpus, bring_cpu1_back),
		isolated_test(bad_structures),
		isolated_test(requests_out_of_order),
	};

	return run_cases(cases, argc, argv);
}
