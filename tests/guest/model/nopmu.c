// SPDX-License-Identifier: GPL-2.0
/* The nopmu model looks like a cloud machine: no driver, and no registers. */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "chips.h"

static void perf_has_no_hardware_events(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = PERF_TYPE_HARDWARE };

	require(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0 && errno == ENOENT,
		"cycles did not fail with ENOENT");
	expect_equal("nmi_watchdog", read_number("/proc/sys/kernel/nmi_watchdog"), 0);
}

static void registers_fault(void)
{
	static const uint32_t absent[] = {
		0xc1, 0x186, 0x1a6, 0x1c8, 0x1c9, 0x309, 0x345, 0x38d, 0x38f, 0x680, 0x14ce,
		0xc0010000, 0xc0010200,
	};
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(absent); i++)
		require(!try_rdmsr(absent[i], &value) && !try_wrmsr(absent[i], 0),
			"MSR %#x exists", absent[i]);
	wrmsr(0x1d9, 1);
	expect_equal("DEBUGCTL", rdmsr(0x1d9), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		core_test(perf_has_no_hardware_events),
		core_test(registers_fault),
	};

	return run_cases(cases, argc, argv);
}
