// SPDX-License-Identifier: GPL-2.0
/* However writes end, the registers, the watchdog and perf are as they were. */
#include <signal.h>
#include <stdatomic.h>

#include "pmu-state.h"

#define OFFCORE_VALUE	0x10001

static struct pmu_state before;
static atomic_bool *written;

/* The first counter is the watchdog's on AMD, and the second fixed one on Intel. */
static struct rawpmu *dirty_the_pmu(uint32_t flags)
{
	const struct rawpmu_msr_op intel[] = {
		WRITE_OP(0x38d, 0x22), WRITE_OP(0x38f, 0x3), WRITE_OP(0x1a6, OFFCORE_VALUE),
		WRITE_OP(0x1a4, 0xf), { 0x1d9, RAWPMU_MSR_OP_WRITE, 0x1000, ~0x1000ULL },
	};
	/* The second counter overflows at once. */
	const struct rawpmu_msr_op any[] = {
		WRITE_OP(counter_alias(1), 0xfffffffffff0),
		WRITE_OP(selector_msr(0), COUNT_INSTRUCTIONS),
		WRITE_OP(selector_msr(1), COUNT_INSTRUCTIONS),
	};
	const struct rawpmu_msr_op amd_v2 = WRITE_OP(0xc0000301, 0x3);
	struct rawpmu *pmu = open_context();

	succeeds(on_both_cpus(pmu, any, ARRAY_SIZE(any), flags));
	if (!is_amd())
		succeeds(on_both_cpus(pmu, intel, ARRAY_SIZE(intel), flags));
	else if (peek_msr(0, amd_v2.address) != UINT64_MAX)
		succeeds(on_both_cpus(pmu, &amd_v2, 1, flags));
	assert_int_equal(read_number(WATCHDOG_SWITCH), 0);
	return pmu;
}

static void expect_dirty(int cpu)
{
	assert_int_equal(peek_msr(cpu, selector_msr(1)), COUNT_INSTRUCTIONS);
	if (is_amd())
		return;
	assert_int_equal(peek_msr(cpu, 0x1a6), OFFCORE_VALUE);
	assert_int_equal(peek_msr(cpu, 0x1a4), 0xf);
	assert_int_equal(peek_msr(cpu, 0x38f), 0x3);
}

static void begin(void)
{
	hurry_watchdog();
	read_pmu_state(&before);
}

static void expect_all_as_it_was(int cpu)
{
	expect_pmu_state(&before);
	expect_watchdog_nmis(cpu);
	expect_perf_counts();
}

static void write_and_exit(void)
{
	dirty_the_pmu(0);
	expect_dirty(0);
	expect_dirty(1);
}

static void after_an_exit(void)
{
	begin();
	expect_exit(start_child(write_and_exit), 0);
	expect_all_as_it_was(0);
}

static void write_and_wait(void)
{
	dirty_the_pmu(0);
	*written = true;
	pause();
}

static void after_sigkill(void)
{
	pid_t pid;

	begin();
	written = shared_memory(sizeof(*written));
	pid = start_child(write_and_wait);
	wait_until(*written);
	expect_dirty(1);
	must(kill(pid, SIGKILL));
	expect_killed(pid, SIGKILL);
	expect_all_as_it_was(1);
}

/* The reset wipes what perf left in disabled registers, so have that over first. */
static void begin_after_a_reset(void)
{
	set_cpu1_online(false);
	set_cpu1_online(true);
	begin();
}

static void after_hotplug(void)
{
	struct rawpmu *pmu;
	uint64_t count;

	begin_after_a_reset();
	pmu = dirty_the_pmu(0);
	succeeds(rawpmu_msr_write(pmu, 1, counter_alias(2), 0x123456789a));
	set_cpu1_online(false);
	expect_dirty(0);
	refused(rawpmu_msr_read(pmu, 1, counter_msr(2), &count), ENXIO);
	expect_cause("CPU 1 is offline");

	set_cpu1_online(true);
	expect_dirty(1);
	assert_int_equal(peek_msr(1, counter_msr(2)), 0x123456789a);
	rawpmu_close(pmu);
	expect_all_as_it_was(1);
}

static void after_closing_while_offline(void)
{
	struct rawpmu *pmu;

	begin_after_a_reset();
	pmu = dirty_the_pmu(0);
	set_cpu1_online(false);
	rawpmu_close(pmu);
	set_cpu1_online(true);
	expect_all_as_it_was(1);
}

static void after_a_restore(void)
{
	struct rawpmu *pmu;

	begin();
	rawpmu_close(dirty_the_pmu(RAWPMU_MSR_KEEP));
	pmu = open_context();
	succeeds(rawpmu_msr_restore(pmu, 0));
	expect_dirty(0);
	succeeds(rawpmu_msr_restore(pmu, RAWPMU_MSR_KEEP));
	assert_int_equal(count_held_msrs(), 0);
	expect_all_as_it_was(0);
}

static void after_rmmod(void)
{
	begin();
	rawpmu_close(dirty_the_pmu(RAWPMU_MSR_KEEP));
	expect_dirty(1);
	must(syscall(SYS_delete_module, "rawpmu", 0));
	expect_all_as_it_was(0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test_teardown(after_an_exit, calm_watchdog),
		isolated_test_teardown(after_sigkill, calm_watchdog),
		isolated_test_teardown(after_hotplug, calm_watchdog),
		isolated_test_teardown(after_closing_while_offline, calm_watchdog),
		isolated_test_teardown(after_a_restore, calm_watchdog),
		isolated_test_teardown(after_rmmod, calm_watchdog),
	};

	return run_cases(cases, argc, argv);
}
