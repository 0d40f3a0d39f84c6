// SPDX-License-Identifier: GPL-2.0
/* Each allocation and user copy of counters, MSRs, the allowlist and the claim fails in turn. */
#include <poll.h>
#include <sys/ioctl.h>

#include "counting.h"
#include "stress/faults.h"
#include "stress/raw-netlink.h"
#include "untouched.h"

static const uint64_t selector = COUNT_INSTRUCTIONS;
static struct rawpmu *pmu;
static int netlink;
static struct message message;

/* Of the register that the batches write, on each CPU. */
static uint64_t original[GUEST_CPUS];

static void open_device(void)
{
	pmu = open_context();
}

static void close_device(void)
{
	rawpmu_close(pmu);
}

static void open_socket(void)
{
	netlink = open_netlink();
}

static void close_socket(void)
{
	close(netlink);
}

static int ask(void)
{
	return ask_netlink(netlink, &message, NULL, NULL);
}

static int count_cpus(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	const unsigned long both = 3;

	return rawpmu_count_cpus(pmu, &set, 0, &both, sizeof(both));
}

static void open_counting(void)
{
	open_device();
	succeeds(count_cpus());
}

static void expect_counting(void)
{
	struct rawpmu_counts counts = read_counts(pmu, RAWPMU_SCOPE_ALL);

	assert_true(counts.values[0] > 0);
	expect_in_step(&counts);
	close_device();
}

static int count_threads(void)
{
	struct rawpmu_counter_set set = instructions_and_fast();

	return rawpmu_count_threads(pmu, &set, RAWPMU_COUNT_RDPMC);
}

static void open_for_threads(void)
{
	open_device();
	succeeds(count_threads());
}

static int attach_self(void)
{
	return rawpmu_attach(pmu, 0, 0);
}

static int read_totals(void)
{
	struct rawpmu_counts counts;

	return rawpmu_count_read(pmu, RAWPMU_SCOPE_ALL, &counts);
}

static int end_counting(void)
{
	return rawpmu_count_end(pmu);
}

static int describe_core(void)
{
	struct rawpmu_core_info info = { .size = sizeof(info) };

	return ioctl(pmu->fd, RAWPMU_IOC_CORE_INFO, &info);
}

static int netlink_count(void)
{
	begin_message(&message, RAWPMU_CMD_COUNT_START, 0);
	put_u32(&message, RAWPMU_A_COUNT_CPU, 1);
	put_event(&message, INSTRUCTIONS);
	return ask();
}

static void open_counting_socket(void)
{
	open_socket();
	must(netlink_count());
}

static int netlink_read_totals(void)
{
	begin_message(&message, RAWPMU_CMD_COUNT_GET, 0);
	return ask();
}

static int netlink_caps(void)
{
	begin_message(&message, RAWPMU_CMD_CAPS_GET, 0);
	return ask();
}

static void counters(void)
{
	static const struct operation operations[] = {
		{ "count CPUs", open_device, count_cpus, expect_counting,
		  .failures = { 5, 0, 3 } },
		{ "count threads", open_device, count_threads, close_device,
		  .failures = { 4, 0, 2 } },
		{ "attach to count", open_for_threads, attach_self, expect_counting,
		  .failures = { 3, 0, 1 } },
		{ "read counts", open_counting, read_totals, close_device,
		  .failures = { 0, 0, 2 } },
		{ "end counting", open_counting, end_counting, close_device,
		  .failures = { 0, 0, 1 } },
		{ "core info", open_device, describe_core, close_device, .failures = { 0, 0, 2 } },
		{ "netlink count-start", open_socket, netlink_count, close_socket,
		  .failures = { 5 } },
		{ "netlink count-get", open_counting_socket, netlink_read_totals, close_socket,
		  .failures = { 1 } },
		{ "netlink caps-get", open_socket, netlink_caps, close_socket, .failures = { 1 } },
	};

	fail_each_step_of_all(operations, ARRAY_SIZE(operations), true);
}

static void expect_selectors(bool written)
{
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		assert_int_equal(peek_msr(cpu, selector_msr(1)),
				 written ? selector : original[cpu]);
}

/* A batch that fails has written to neither CPU. */
static int checked(int result)
{
	int error = errno;

	expect_selectors(result >= 0);
	errno = error;
	return result;
}

static int batch(uint32_t flags)
{
	const struct rawpmu_msr_op op = WRITE_OP(selector_msr(1), selector);
	static const uint32_t cpus[GUEST_CPUS] = { 0, 1 };
	uint64_t found[GUEST_CPUS];

	return checked(rawpmu_msr_batch(pmu, cpus, GUEST_CPUS, &op, 1, found, flags));
}

static int write_msrs(void)
{
	return batch(0);
}

static int keep_msrs(void)
{
	return batch(RAWPMU_MSR_KEEP);
}

static void restore_kept(void)
{
	succeeds(rawpmu_msr_restore(pmu, RAWPMU_MSR_KEEP));
	close_device();
}

static int read_msrs(void)
{
	uint64_t value;

	return rawpmu_msr_read(pmu, 1, selector_msr(1), &value);
}

static void open_and_write(void)
{
	open_device();
	succeeds(write_msrs());
}

static int restore_msrs(void)
{
	return rawpmu_msr_restore(pmu, 0);
}

static int netlink_write(void)
{
	begin_message(&message, RAWPMU_CMD_MSR_BATCH, 0);
	put_u32(&message, RAWPMU_A_MSR_CPU, 0);
	put_u32(&message, RAWPMU_A_MSR_CPU, 1);
	put_msr_op(&message, selector_msr(1), &selector);
	return checked(ask());
}

static int load_allowlist(void)
{
	return rawpmu_msr_allow(pmu, &(struct rawpmu_msr_rule){ MSR_SPARE, 0, 0xf000 }, 1);
}

static void unload_allowlist(void)
{
	succeeds(rawpmu_msr_allow(pmu, NULL, 0));
	close_device();
}

static int list_allowlist(void)
{
	struct rawpmu_msr_rule rule;
	struct rawpmu_msr_rules request = { sizeof(request), 1, (uintptr_t)&rule };

	return ioctl(pmu->fd, RAWPMU_IOC_MSR_ALLOWED, &request);
}

static void msrs(void)
{
	static const struct operation operations[] = {
		{ "write", open_device, write_msrs, close_device, .failures = { 4, 0, 3 } },
		{ "write and keep", open_device, keep_msrs, restore_kept, .failures = { 5, 0, 3 } },
		{ "read", open_device, read_msrs, close_device, .failures = { 1, 0, 4 } },
		{ "restore", open_and_write, restore_msrs, close_device, .failures = { 0, 0, 1 } },
		{ "netlink msr-batch", open_socket, netlink_write, close_socket,
		  .failures = { 6 } },
		{ "allow", open_device, load_allowlist, unload_allowlist, .failures = { 1, 0, 2 } },
		{ "allowed", open_device, list_allowlist, close_device, .failures = { 1, 0, 3 } },
	};

	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		original[cpu] = peek_msr(cpu, selector_msr(1));
	fail_each_step_of_all(operations, ARRAY_SIZE(operations), true);
}

static struct rawpmu_monitor *monitor;
static unsigned int notices_missed;

static int claim(void)
{
	return rawpmu_claim(pmu);
}

/* The notice arrives, or the listener is told that it missed one. */
static void await_notice(enum rawpmu_notice_kind kind)
{
	const struct rawpmu_notice *notice;

	must(poll(&(struct pollfd){ monitor->fd, POLLIN }, 1, -1));
	if (rawpmu_monitor_read(monitor, &notice) > 0) {
		assert_int_equal(notice->kind, kind);
		return;
	}
	require(errno == ENOBUFS, "%s", rawpmu_error());
	notices_missed++;
}

static void start_listening(void)
{
	monitor = rawpmu_monitor_open();
	require(monitor, "%s", rawpmu_error());
	open_device();
}

static int claim_and_hear(void)
{
	if (claim())
		return -1;
	await_notice(RAWPMU_NOTICE_KIND_CLAIMED);
	return 0;
}

static void stop_listening(void)
{
	close_device();
	await_notice(RAWPMU_NOTICE_KIND_RELEASED);
	rawpmu_monitor_close(monitor);
}

static bool missed_a_notice(void)
{
	return notices_missed;
}

static void notices(void)
{
	fail_each_step_of_all(&(struct operation){
		"claim, with a listener", start_listening, claim_and_hear, stop_listening,
		.failures = { 1, 0, 1 }, .has_met_all = missed_a_notice,
	}, 1, true);
}

static void open_and_claim(void)
{
	open_device();
	succeeds(claim());
	assert_int_equal(read_number(WATCHDOG_SWITCH), 0);
}

static int release(void)
{
	close_device();
	assert_int_equal(read_number(WATCHDOG_SWITCH), 1);
	return 0;
}

static int claim_or_leave_watchdog(void)
{
	int error = claim() ? errno : 0;

	assert_int_equal(read_number(WATCHDOG_SWITCH), !!error);
	errno = error;
	return error ? -1 : 0;
}

static void claiming(void)
{
	static const struct operation operations[] = {
		{ "first claim", open_device, claim_or_leave_watchdog, close_device,
		  .failures = { 2, 0, 1 }, .is_slow = true },
		{ "last release", open_and_claim, release, .is_slow = true },
	};

	hurry_watchdog();
	fail_each_step_of_all(operations, ARRAY_SIZE(operations), false);
	expect_watchdog_nmis(1);
	expect_perf_counts();
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(counters),
		isolated_test(msrs),
		isolated_test(notices),
		isolated_test_teardown(claiming, calm_watchdog),
	};

	return run_cases(cases, argc, argv);
}
