// SPDX-License-Identifier: GPL-2.0
/* The claim against the real perf and the real NMI watchdog. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "pmu-state.h"

static struct rawpmu *claimed_context(void)
{
	struct rawpmu *pmu = open_context();

	succeeds(rawpmu_claim(pmu));
	return pmu;
}

static void expect_perf_kept_out(void)
{
	if (perf_ignores_claim()) {
		assert_true(claim_state() & RAWPMU_CLAIM_STATE_ADVISORY);
		expect_perf_counts();
	} else {
		assert_false(claim_state() & RAWPMU_CLAIM_STATE_ADVISORY);
		refused(open_instructions_event(), EBUSY);
	}
}

static void the_last_of_its_holders_gives_it_back(void)
{
	struct rawpmu *first, *second;

	hurry_watchdog();
	first = claimed_context();
	second = claimed_context();
	succeeds(rawpmu_claim(second));
	assert_true(rawpmu_claim_state(first) & RAWPMU_CLAIM_STATE_WATCHDOG_PAUSED);
	assert_false(rawpmu_claim_state(second) & RAWPMU_CLAIM_STATE_WATCHDOG_PAUSED);

	rawpmu_close(first);
	assert_int_equal(read_number(WATCHDOG_SWITCH), 0);
	expect_perf_kept_out();

	rawpmu_close(second);
	assert_int_equal(claim_state(), 0);
	expect_watchdog_nmis(0);
	expect_perf_counts();
}

static void a_watchdog_that_was_off_stays_off(void)
{
	write_text(WATCHDOG_SWITCH, "0");
	rawpmu_close(claimed_context());
	assert_int_equal(read_number(WATCHDOG_SWITCH), 0);
}

static void a_watchdog_turned_on_meanwhile_runs_afterwards(void)
{
	struct rawpmu *pmu;

	hurry_watchdog();
	write_text(WATCHDOG_SWITCH, "0");
	pmu = claimed_context();
	write_text(WATCHDOG_SWITCH, "1");
	rawpmu_close(pmu);
	expect_watchdog_nmis(1);
}

static _Atomic int *event_fd;

static void own_an_event(void)
{
	int fd = open_instructions_event();

	must(fd);
	must(prctl(PR_SET_NAME, "event owner"));
	*event_fd = fd;
	pause();
}

static pid_t start_owner(void)
{
	pid_t pid;

	event_fd = shared_memory(sizeof(*event_fd));
	pid = start_child(own_an_event);
	wait_until(*event_fd);
	return pid;
}

static void stop_owner(pid_t pid)
{
	must(kill(pid, SIGKILL));
	expect_killed(pid, SIGKILL);
}

static void a_refusal_names_the_owners_of_events(void)
{
	pid_t first = start_owner(), second = start_owner();
	struct rawpmu *pmu = open_context();
	char owners[128];

	snprintf(owners, sizeof(owners), "by process %d (event owner), process %d (event owner):",
		 first, second);
	refused(rawpmu_claim(pmu), EBUSY);
	expect_cause(owners);
	refused(rawpmu_msr_write(pmu, 0, selector_msr(1), 0), EBUSY);
	expect_cause(owners);
	assert_int_equal(read_number(WATCHDOG_SWITCH), 1);

	stop_owner(first);
	stop_owner(second);
	succeeds(rawpmu_claim(pmu));
}

static void an_event_without_an_owner_is_the_kernels(void)
{
	pid_t pid = start_owner();
	int event = (int)syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, pid, 0), *event_fd, 0);
	struct rawpmu *pmu = open_context();

	must(event);
	stop_owner(pid);
	hurry_watchdog();
	if (perf_ignores_claim()) {
		succeeds(rawpmu_claim(pmu));
		rawpmu_close(pmu);
	} else {
		refused(rawpmu_claim(pmu), EBUSY);
		expect_cause("the kernel holds the PMU");
	}
	assert_int_equal(claim_state(), 0);
	expect_watchdog_nmis(0);
}

static void software_events_are_not_in_the_way(void)
{
	struct perf perf = start_perf("stat -o /dev/null -e task-clock,cpu-clock,page-faults");

	rawpmu_close(claimed_context());
	stop_perf(perf);
}

static void expect_claiming_trace(uint32_t flags, uint32_t filter)
{
	struct rawpmu_trace_config config = {
		.size = sizeof(config), .flags = flags, .filter = filter
	};
	struct rawpmu *pmu = open_context();
	int result = rawpmu_trace(pmu, &config);

	if (is_amd() && result && (errno == ENODEV || filter)) {
		assert_int_equal(claim_state(), 0);
	} else if (perf_ignores_claim()) {
		refused(result, EOPNOTSUPP);
		expect_cause("cannot promise");
		assert_int_equal(claim_state(), 0);
	} else {
		succeeds(result);
		refused(open_instructions_event(), EBUSY);
	}
	rawpmu_close(pmu);
	assert_int_equal(read_number(WATCHDOG_SWITCH), 1);
	expect_perf_counts();
}

static void exclusive_tracing_takes_it(void)
{
	expect_claiming_trace(RAWPMU_TRACE_EXCLUSIVE, 0);
}

static void call_stack_tracing_takes_it(void)
{
	expect_claiming_trace(0, RAWPMU_BRANCH_CALL_STACK);
}

/* On such a machine perf may move in. Closing must not then stop its counters. */
static void an_advisory_claim_leaves_perf_what_it_took(void)
{
	struct rawpmu *pmu = open_context();
	uint64_t before, after;
	int event;

	succeeds(rawpmu_msr_write(pmu, 0, selector_msr(0), 0));
	if (!is_amd())
		succeeds(rawpmu_msr_write(pmu, 0, 0x38d, 0));
	if (!perf_ignores_claim()) {
		refused(open_instructions_event(), EBUSY);
		return;
	}
	event = open_instructions_event();
	must(event);
	rawpmu_close(pmu);
	must(read(event, &before, sizeof(before)));
	must(read(event, &after, sizeof(after)));
	assert_true(after > before);
}

/* That it has counted does not mean that perf has taken it. */
static void a_running_counter_stays_its_writers(void)
{
	const struct rawpmu_msr_op ops[] = {
		WRITE_OP(counter_msr(1), 1000), WRITE_OP(selector_msr(1), COUNT_INSTRUCTIONS),
		WRITE_OP(is_amd() ? 0xc0000301 : 0x38f, 2),
	};
	uint64_t original = peek_msr(1, counter_msr(1)), left = 10000000;
	bool has_global_control = peek_msr(1, ops[2].address) != UINT64_MAX;
	struct rawpmu *pmu = open_context();

	succeeds(on_both_cpus(pmu, ops, 2 + has_global_control, 0));
	pin_to_cpu(1);
	__asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(left));
	pin_to_cpu(0);
	set_cpu1_online(false);
	set_cpu1_online(true);
	assert_true(peek_msr(1, counter_msr(1)) > 20000000);
	rawpmu_close(pmu);
	assert_int_equal(peek_msr(1, counter_msr(1)), original);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test_teardown(the_last_of_its_holders_gives_it_back, calm_watchdog),
		isolated_test_teardown(a_watchdog_that_was_off_stays_off, calm_watchdog),
		isolated_test_teardown(a_watchdog_turned_on_meanwhile_runs_afterwards,
				       calm_watchdog),
		isolated_test(a_refusal_names_the_owners_of_events),
		isolated_test_teardown(an_event_without_an_owner_is_the_kernels, calm_watchdog),
		isolated_test(software_events_are_not_in_the_way),
		isolated_test(exclusive_tracing_takes_it),
		isolated_test(call_stack_tracing_takes_it),
		isolated_test(an_advisory_claim_leaves_perf_what_it_took),
		isolated_test_teardown(a_running_counter_stays_its_writers, bring_cpu1_back),
	};

	return run_cases(cases, argc, argv);
}
