// SPDX-License-Identifier: GPL-2.0
/* Who may claim, read, write and monitor: each rule refuses one caller and allows another. */
#include <linux/capability.h>
#include <sched.h>

#include "pmu-state.h"

#define ALL_NEEDED	(CAP(PERFMON) | CAP(SYS_RAWIO) | CAP(SYS_ADMIN))
#define MSR_APIC_BASE	0x1b

static uint64_t value;

/* Opened with the capabilities that are effective now, whatever the node's mode. */
static struct rawpmu *open_with(uint64_t caps)
{
	struct rawpmu *pmu;

	set_effective_caps(caps | CAP(DAC_OVERRIDE));
	pmu = open_context();
	set_effective_caps(caps);
	return pmu;
}

static void begin(void)
{
	become_user(ALL_NEEDED | CAP(DAC_OVERRIDE));
}

static void the_claim_needs_perfmon(void)
{
	write_text(WATCHDOG_SWITCH, "0");
	begin();
	refused(rawpmu_claim(open_with(CAP(SYS_RAWIO))), EPERM);
	expect_cause("CAP_PERFMON");
	refused(rawpmu_msr_write(open_with(CAP(SYS_RAWIO)), 0, selector_msr(1), 0), EPERM);
	expect_cause("CAP_PERFMON");
	succeeds(rawpmu_claim(open_with(CAP(PERFMON))));
	succeeds(rawpmu_msr_write(open_with(CAP(SYS_RAWIO) | CAP(PERFMON)), 0, selector_msr(1), 0));
}

static void pausing_the_watchdog_needs_admin(void)
{
	begin();
	refused(rawpmu_claim(open_with(CAP(PERFMON))), EPERM);
	expect_cause("pausing it needs CAP_SYS_ADMIN");
	assert_int_equal(read_number(WATCHDOG_SWITCH), 1);
	succeeds(rawpmu_claim(open_with(CAP(PERFMON) | CAP(SYS_ADMIN))));
	assert_int_equal(read_number(WATCHDOG_SWITCH), 0);
	succeeds(rawpmu_claim(open_with(CAP(PERFMON))));
}

static void resuming_it_needs_nothing(void)
{
	struct rawpmu *pmu = open_context();

	succeeds(rawpmu_claim(pmu));
	become_user(0);
	rawpmu_close(pmu);
	assert_int_equal(read_number(WATCHDOG_SWITCH), 1);
}

static void raw_access_needs_rawio(void)
{
	struct rawpmu_msr_rule *rules;
	struct rawpmu *pmu;

	begin();
	pmu = open_with(CAP(PERFMON) | CAP(SYS_ADMIN));
	refused(rawpmu_msr_read(pmu, 0, MSR_APIC_BASE, &value), EPERM);
	expect_cause("CAP_SYS_RAWIO");
	refused(rawpmu_msr_write(pmu, 0, selector_msr(1), 0), EPERM);
	refused(rawpmu_msr_restore(pmu, RAWPMU_MSR_KEEP), EPERM);
	refused(rawpmu_msr_allowed(pmu, 0, &rules), EPERM);
	refused(rawpmu_msr_list_held(NULL, NULL), EPERM);

	pmu = open_with(CAP(SYS_RAWIO));
	succeeds(rawpmu_msr_read(pmu, 0, MSR_APIC_BASE, &value));
	succeeds(rawpmu_msr_restore(pmu, RAWPMU_MSR_KEEP));
	succeeds(rawpmu_msr_allowed(pmu, 0, &rules));
	assert_int_equal(count_held_msrs(), 0);
}

static void opener_and_caller_both_need_it(void)
{
	struct rawpmu *weak, *strong;

	begin();
	strong = open_with(ALL_NEEDED);
	weak = open_with(0);
	refused(rawpmu_msr_read(strong, 0, MSR_APIC_BASE, &value), EPERM);
	refused(rawpmu_claim(strong), EPERM);
	set_effective_caps(ALL_NEEDED);
	refused(rawpmu_msr_read(weak, 0, MSR_APIC_BASE, &value), EPERM);
	refused(rawpmu_claim(weak), EPERM);
	succeeds(rawpmu_msr_read(strong, 0, MSR_APIC_BASE, &value));
}

static void a_user_namespace_grants_nothing(void)
{
	struct rawpmu *pmu = open_context();

	must(unshare(CLONE_NEWUSER));
	refused(rawpmu_msr_read(pmu, 0, MSR_APIC_BASE, &value), EPERM);
	refused(rawpmu_claim(pmu), EPERM);
	assert_null(rawpmu_monitor_open());
}

static void loading_an_allowlist_needs_admin_too(void)
{
	begin();
	refused(rawpmu_msr_allow(open_with(CAP(SYS_RAWIO)), NULL, 0), EPERM);
	expect_cause("CAP_SYS_ADMIN");
	refused(rawpmu_msr_allow(open_with(CAP(SYS_ADMIN)), NULL, 0), EPERM);
	succeeds(rawpmu_msr_allow(open_with(CAP(SYS_RAWIO) | CAP(SYS_ADMIN)), NULL, 0));
}

static void other_users_contexts_need_admin(void)
{
	struct rawpmu *pmu;

	succeeds(rawpmu_msr_write(open_context(), 0, selector_msr(1), 0));
	begin();
	pmu = open_with(CAP(SYS_RAWIO) | CAP(PERFMON));
	assert_int_equal(count_held_msrs(), 0);
	refused(rawpmu_msr_write(pmu, 0, selector_msr(1), 0), EBUSY);
	expect_cause("by another user");

	pmu = open_with(ALL_NEEDED);
	assert_int_equal(count_held_msrs(), 1);
	refused(rawpmu_msr_write(pmu, 0, selector_msr(1), 0), EBUSY);
	expect_cause("(permissions)");
}

static void kept_writes_need_room_for_a_context(void)
{
	const struct rawpmu_msr_op op = WRITE_OP(selector_msr(1), 0);
	struct rawpmu *pmu, *last = NULL;

	begin();
	pmu = open_context();
	for (int i = 1; i < RAWPMU_MAX_USER_CONTEXTS; i++)
		last = open_context();
	refused(on_both_cpus(pmu, &op, 1, RAWPMU_MSR_KEEP), EUSERS);
	expect_cause("too many open contexts");
	rawpmu_close(last);
	succeeds(on_both_cpus(pmu, &op, 1, RAWPMU_MSR_KEEP));
	succeeds(rawpmu_msr_restore(pmu, RAWPMU_MSR_KEEP));
}

static void monitoring_needs_admin(void)
{
	begin();
	set_effective_caps(CAP(PERFMON) | CAP(SYS_RAWIO));
	assert_null(rawpmu_monitor_open());
	expect_cause("CAP_SYS_ADMIN");
	set_effective_caps(CAP(SYS_ADMIN));
	assert_non_null(rawpmu_monitor_open());
}

/* Its owner may join the group there, but hears nothing. */
static void notices_stay_out_of_users_network_namespaces(void)
{
	struct rawpmu_monitor *outside = rawpmu_monitor_open(), *inside;
	const struct rawpmu_notice *notice;
	struct rawpmu *pmu = open_context();

	assert_non_null(outside);
	succeeds(rawpmu_claim(pmu));
	must(unshare(CLONE_NEWUSER | CLONE_NEWNET));
	inside = rawpmu_monitor_open();
	assert_non_null(inside);
	rawpmu_close(pmu);
	wait_until(rawpmu_monitor_read(outside, &notice) == 1 &&
		   notice->kind == RAWPMU_NOTICE_KIND_WATCHDOG_RESUMED);
	refused(rawpmu_monitor_read(inside, &notice), EAGAIN);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test_teardown(the_claim_needs_perfmon, calm_watchdog),
		isolated_test(pausing_the_watchdog_needs_admin),
		isolated_test(resuming_it_needs_nothing),
		isolated_test(raw_access_needs_rawio),
		isolated_test(opener_and_caller_both_need_it),
		isolated_test(a_user_namespace_grants_nothing),
		isolated_test(loading_an_allowlist_needs_admin_too),
		isolated_test(other_users_contexts_need_admin),
		isolated_test(kept_writes_need_room_for_a_context),
		isolated_test(monitoring_needs_admin),
		isolated_test(notices_stay_out_of_users_network_namespaces),
	};

	return run_cases(cases, argc, argv);
}
