// SPDX-License-Identifier: GPL-2.0
/* Who may count what: each rule refuses one caller and allows another. */
#include <linux/capability.h>
#include <rawpmu-msr.h>
#include <signal.h>

#include "counting.h"

static struct rawpmu_counter_set set;
static struct rawpmu_counts counts;

/* Opens a context as a user who could open the node, and has just these capabilities. */
static struct rawpmu *open_with(uint64_t caps)
{
	struct rawpmu *pmu;

	set_effective_caps(caps | CAP(DAC_OVERRIDE));
	pmu = open_context();
	set_effective_caps(caps);
	return pmu;
}

/* Root's claim has paused the watchdog. */
static void become(uint64_t caps)
{
	succeeds(rawpmu_claim(open_context()));
	set = instructions_and_fast();
	become_user(caps | CAP(DAC_OVERRIDE));
}

static void counting_needs_cap_perfmon(void)
{
	struct rawpmu *pmu;

	become(CAP(PERFMON));
	pmu = open_with(0);
	refused(rawpmu_count_threads(pmu, &set, 0), EPERM);
	expect_error_text("CAP_PERFMON");
	refused(rawpmu_count_cpus(pmu, &set, 0, NULL, 0), EPERM);

	set.counters[0].flags |= KERNEL;
	pmu = open_with(CAP(PERFMON));
	succeeds(rawpmu_count_cpus(pmu, &set, 0, NULL, 0));
	/* Power's counters serve one context at a time. */
	if (IS_POWER)
		rawpmu_close(pmu);
	pmu = open_with(CAP(PERFMON));
	succeeds(rawpmu_count_threads(pmu, &set, 0));
	succeeds(rawpmu_attach(pmu, 0, 0));
	assert_true(read_counts(pmu, RAWPMU_SCOPE_SELF).values[0] > 0);
}

static void both_opener_and_caller_need_it(void)
{
	struct rawpmu *pmu;

	become(CAP(PERFMON));
	pmu = open_with(0);
	set_effective_caps(CAP(PERFMON));
	refused(rawpmu_count_threads(pmu, &set, 0), EPERM);

	pmu = open_with(CAP(PERFMON));
	succeeds(rawpmu_count_threads(pmu, &set, RAWPMU_COUNT_RDPMC));
	set_effective_caps(0);
	refused(rawpmu_attach(pmu, 0, 0), EPERM);
	refused(rawpmu_count_read(pmu, RAWPMU_SCOPE_ALL, &counts), EPERM);
}

static void pausing_the_watchdog_needs_cap_sys_admin(void)
{
	set = instructions_and_fast();
	assert_int_equal(read_number("/proc/sys/kernel/nmi_watchdog"), 1);
	become_user(CAP(PERFMON) | CAP(SYS_ADMIN) | CAP(DAC_OVERRIDE));
	refused(rawpmu_count_threads(open_with(CAP(PERFMON)), &set, 0), EPERM);
	expect_error_text("CAP_SYS_ADMIN");
	succeeds(rawpmu_count_threads(open_with(CAP(SYS_ADMIN)), &set, 0));
}

static void unchecked_needs_cap_sys_rawio(void)
{
	become(CAP(PERFMON) | CAP(SYS_RAWIO));
	refused(rawpmu_count_threads(open_with(CAP(PERFMON)), &set, RAWPMU_COUNT_UNCHECKED), EPERM);
	expect_error_text("CAP_SYS_RAWIO");
	refused(rawpmu_count_threads(open_with(CAP(SYS_RAWIO)), &set, RAWPMU_COUNT_UNCHECKED),
		EPERM);
	succeeds(rawpmu_count_threads(open_with(CAP(PERFMON) | CAP(SYS_RAWIO)), &set,
				      RAWPMU_COUNT_UNCHECKED));
}

static void spin_for_ever(void)
{
	for (;;)
		spin(1000);
}

static void another_process_needs_cap_sys_ptrace(void)
{
	pid_t other = start_child(spin_for_ever);
	struct rawpmu *pmu;

	become(CAP(PERFMON) | CAP(SYS_PTRACE));
	pmu = open_with(CAP(PERFMON));
	succeeds(rawpmu_count_threads(pmu, &set, 0));
	refused(rawpmu_attach(pmu, other, 0), EPERM);

	pmu = open_with(CAP(PERFMON) | CAP(SYS_PTRACE));
	succeeds(rawpmu_count_threads(pmu, &set, 0));
	succeeds(rawpmu_attach(pmu, other, 0));
	wait_until(read_counts(pmu, RAWPMU_SCOPE_ALL).values[0] > 0);
}

/* With unequal real and effective users, every exec is a secure one. */
static int split_users(void *unused)
{
	return setreuid(TEST_UID, -1);
}

static uint64_t count_a_secure_exec(uint64_t caps)
{
	struct rawpmu *pmu = open_with(caps | CAP(PERFMON) | CAP(SETUID));
	pid_t pid;

	succeeds(rawpmu_count_threads(pmu, &set, 0));
	pid = rawpmu_spawn(pmu, (char *[]){ built("tests/fixtures/known/small"), NULL }, split_users, NULL);
	succeeds(pid);
	expect_exit(pid, 0);
	succeeds(rawpmu_count_read(pmu, RAWPMU_SCOPE_ALL, &counts));
	return counts.values[0];
}

static void a_secure_exec_needs_it_too(void)
{
	uint64_t instructions = known_expectation("small")->total.instructions;

	succeeds(rawpmu_claim(open_context()));
	set = instructions_and_fast();
	assert_int_equal(count_a_secure_exec(0), 0);
	assert_true(counts.flags & RAWPMU_COUNTS_PARTIAL);
	/* QEMU's Power counts the kernel's instructions too. */
	assert_in_range(count_a_secure_exec(CAP(SYS_PTRACE)), instructions, IS_POWER ? UINT32_MAX : instructions);
	assert_false(counts.flags & RAWPMU_COUNTS_PARTIAL);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(counting_needs_cap_perfmon),
		isolated_test(both_opener_and_caller_need_it),
		isolated_test_if(IS_X86, pausing_the_watchdog_needs_cap_sys_admin),
		isolated_test(unchecked_needs_cap_sys_rawio),
		isolated_test(a_secure_exec_needs_it_too),
		isolated_test(another_process_needs_cap_sys_ptrace),
	};

	return run_cases(cases, argc, argv);
}
