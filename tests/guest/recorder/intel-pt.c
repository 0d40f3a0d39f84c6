// SPDX-License-Identifier: GPL-2.0
/* While Intel PT has Skylake's recorder, histories are flagged. Afterwards they are exact again. */
#include <stdlib.h>

#include "msr-device.h"
#include "tracing.h"

#define RTIT_CTL	0x570
#define DEBUGCTL	0x1d9

static void set_pt(bool on)
{
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		poke_msr(cpu, RTIT_CTL, on);
}

static int turn_pt_off(void **state)
{
	set_pt(false);
	return 0;
}

static void expect_recovery(void)
{
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		assert_int_equal(peek_msr(cpu, DEBUGCTL) & 1, 0);
	trace_known(&(struct known_trace){}, "small");
}

static void on_before_the_trace(void)
{
	struct known_trace trace = { .rules.gaps = true };

	set_pt(true);
	trace_known(&trace, "small");
	assert_in_range(trace.verifier.gaps, 200, 250);
	set_pt(false);
	expect_recovery();
}

static void on_and_off_under_a_running_thread(void)
{
	struct tracer tracer = {};

	pin_to_cpu(0);
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	succeeds(rawpmu_attach(tracer.pmu, 0, RAWPMU_ATTACH_NO_FOLLOW));
	poke_msr(0, RTIT_CTL, 1);
	hop_syscall(SYS_getppid, 0, 0, 0);
	assert_true(expect_record(&tracer, RAWPMU_RECORD_ENTER)->flags & RAWPMU_FLAG_GAP);

	/* The first check afterwards takes the recorder back. */
	poke_msr(0, RTIT_CTL, 0);
	hop_syscall(SYS_getppid, 0, 0, 0);
	hop_syscall(SYS_getppid, 0, 0, 0);
	expect_record(&tracer, RAWPMU_RECORD_ENTER);
	expect_syscall_hops(expect_record(&tracer, RAWPMU_RECORD_ENTER));
	rawpmu_close(tracer.pmu);
	expect_recovery();
}

static void on_while_the_module_loads(void)
{
	set_pt(true);
	/* NOLINTNEXTLINE(cert-env33-c) */
	assert_int_equal(system("rmmod rawpmu && insmod \"$RAWPMU_KO\""), 0);
	set_pt(false);
	expect_recovery();
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test_teardown(on_before_the_trace, turn_pt_off),
		isolated_test_teardown(on_and_off_under_a_running_thread, turn_pt_off),
		isolated_test_teardown(on_while_the_module_loads, turn_pt_off),
	};

	return run_cases(cases, argc, argv);
}
