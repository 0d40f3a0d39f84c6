// SPDX-License-Identifier: GPL-2.0
/* A library call whose second step fails leaves the context as it was. */
#include <rawpmu-msr.h>
#include <sys/ioctl.h>

#include "counting.h"
#include "untouched.h"

static void expect_unchanged(const struct module_state *before)
{
	const char *change = module_change(before);

	require(!change, "the failure changed %s", change);
}

static void a_ring_that_cannot_be_mapped(void)
{
	struct rawpmu_trace_end end = { .size = sizeof(end) };
	struct tracer tracer = {
		.pmu = open_context(),
		.config = {
			.size = sizeof(tracer.config), .flags = RAWPMU_TRACE_EXCLUSIVE,
			.ring_size = RAWPMU_MAX_RING_SIZE,
		},
	};
	struct module_state before = read_module_state();

	/* It is mapped twice. */
	must(setrlimit(RLIMIT_AS, &(struct rlimit){ 2 * RAWPMU_MAX_RING_SIZE, RLIM_INFINITY }));
	refused(rawpmu_trace(tracer.pmu, &tracer.config), ENOMEM);
	expect_error_text("cannot map the ring");
	expect_unchanged(&before);
	assert_int_equal(tracer.config.depth, 0);

	tracer.config.ring_size = 0;
	choose_entries(&tracer, SYS_getppid);
	succeeds(rawpmu_trace(tracer.pmu, &tracer.config));
	refused(ioctl(tracer.pmu->fd, RAWPMU_IOC_TRACE_END, &end), EINVAL);
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	hop_syscall(SYS_getppid, 0, 0, 0);
	expect_syscall_hops(expect_record(&tracer, RAWPMU_RECORD_ENTER));
}

static void a_thread_that_cannot_be_attached(void)
{
	struct tracer rival = { .config.flags = RAWPMU_TRACE_NO_RING }, ours = {};
	struct rawpmu_counter_set set = {};
	struct rawpmu_reader reader;
	struct module_state before;
	uint64_t start;

	start_tracer(&rival);
	succeeds(rawpmu_attach(rival.pmu, 0, 0));
	choose_entries(&ours, SYS_getppid);
	start_tracer(&ours);
	add_event(&set, INSTRUCTIONS, USER);

	before = read_module_state();
	refused(rawpmu_count_self(ours.pmu, &set, 0, &reader), EBUSY);
	expect_error_text("already traced");
	expect_unchanged(&before);

	rawpmu_close(rival.pmu);
	succeeds(rawpmu_count_self(ours.pmu, &set, 0, &reader));
	start = rawpmu_rdpmc(&reader, 0);
	spin(1000);
	assert_in_range(rawpmu_delta(&reader, start, rawpmu_rdpmc(&reader, 0)), 2000, 2100);
	hop_syscall(SYS_getppid, 0, 0, 0);
	assert_int_equal(expect_record(&ours, RAWPMU_RECORD_ENTER)->nr_counts, 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_ring_that_cannot_be_mapped),
		isolated_test(a_thread_that_cannot_be_attached),
	};

	return run_cases(cases, argc, argv);
}
