// SPDX-License-Identifier: GPL-2.0
/* perf may take the recorder at any instruction. A record is then exact or flagged. */
#include <linux/perf_event.h>
#include <stdatomic.h>

#include "tracing.h"

static struct {
	atomic_int takeovers, done;
} *shared;

static uint64_t perf_filter;

static void take_and_give_back(void)
{
	for (int round = 0; !shared->done; round++) {
		int fd = open_branch_event(perf_filter, -1, round % GUEST_CPUS);

		/* A mode in which a takeover would not show keeps perf out instead. */
		require(fd >= 0 || errno == EBUSY, "perf_event_open: %s", strerror(errno));
		usleep(round % 3 * 2000);
		close(fd);
		shared->takeovers++;
		usleep(3000);
	}
}

static void flicker(uint64_t perfs, unsigned int ours, const char *name)
{
	size_t gaps = 0, exact = 0;
	pid_t rival;

	shared = shared_memory(sizeof(*shared));
	perf_filter = perfs;
	known_expectation("spin");
	rival = start_child(take_and_give_back);
	while (shared->takeovers < 20 || !gaps || !exact) {
		struct known_trace trace = {
			.tracer.config.filter = ours, .rules.filter = name, .rules.gaps = true
		};

		trace_known(&trace, "spin");
		gaps += trace.verifier.gaps;
		exact += trace.tracer.next_seq - trace.verifier.gaps;
	}
	shared->done = 1;
	expect_exit(rival, 0);
}

static void by_another_filter(void)
{
	flicker(PERF_SAMPLE_BRANCH_ANY, RAWPMU_BRANCH_ANY, "any");
}

/* Only the freeze bit tells the two apart. */
static void by_the_same_filter(void)
{
	flicker(PERF_SAMPLE_BRANCH_COND, RAWPMU_BRANCH_COND, "cond");
}

static void by_an_event_on_the_target_itself(void)
{
	struct known_trace trace = {
		.tracer.config.ring_size = RAWPMU_MIN_RING_SIZE, .rules.gaps = true
	};
	int fd;

	perf_filter = PERF_SAMPLE_BRANCH_ANY;
	start_known(&trace, "small");
	fd = open_branch_event(perf_filter, trace.pid, -1);
	must(fd);
	while (trace.verifier.entries < 60)
		step_known(&trace);
	close(fd);
	finish_known(&trace);
	assert_in_range(trace.verifier.gaps, 1, 200);
}

static void is_refused_while_we_are_exclusive(void)
{
	struct known_trace trace = {
		.tracer.config.flags = RAWPMU_TRACE_EXCLUSIVE,
		.tracer.config.ring_size = RAWPMU_MIN_RING_SIZE,
	};
	struct rawpmu_trace_config config = trace.tracer.config;

	perf_filter = PERF_SAMPLE_BRANCH_ANY;
	config.size = sizeof(config);
	if (!claim_binds_perf()) {
		refused(rawpmu_trace(open_context(), &config), EOPNOTSUPP);
		return;
	}
	start_known(&trace, "small");
	refused(open_branch_event(perf_filter, -1, 0), EBUSY);
	finish_known(&trace);
	must(open_branch_event(perf_filter, -1, 0));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(by_another_filter),
		isolated_test(by_the_same_filter),
		isolated_test(by_an_event_on_the_target_itself),
		isolated_test(is_refused_while_we_are_exclusive),
	};

	return run_cases(cases, argc, argv);
}
