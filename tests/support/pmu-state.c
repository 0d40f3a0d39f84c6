// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "pmu-state.h"

#define WATCHDOG_PERIOD	"/proc/sys/kernel/watchdog_thresh"

static const uint32_t watched[WATCHED_MSRS] = {
	0x186, 0x187, 0x188, 0x189, 0x1a4, 0x1a6, 0x1a7, 0x1c8, 0x1d9, 0x38d, 0x38f, 0x3f7, 0x14ce,
	0xc0000108, 0xc000010e, 0xc000010f, 0xc0000300, 0xc0000301,
	0xc0010000, 0xc0010001, 0xc0010002, 0xc0010003, MSR_SPARE, MSR_SPARE_2,
};

uint32_t selector_msr(unsigned int n)
{
	return (is_amd() ? 0xc0010000 : 0x186) + n;
}

uint32_t counter_msr(unsigned int n)
{
	return (is_amd() ? 0xc0010004 : 0xc1) + n;
}

uint32_t counter_alias(unsigned int n)
{
	return is_amd() ? 0xc0010201 + 2 * n : 0x4c1 + n;
}

void read_pmu_state(struct pmu_state *state)
{
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		for (int i = 0; i < WATCHED_MSRS; i++)
			state->value[cpu][i] = peek_msr(cpu, watched[i]);
}

void expect_pmu_state(const struct pmu_state *before)
{
	struct pmu_state now;

	read_pmu_state(&now);
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		for (int i = 0; i < WATCHED_MSRS; i++)
			require(now.value[cpu][i] == before->value[cpu][i],
				"MSR %#x of CPU %d is %#lx, and was %#lx", watched[i], cpu,
				now.value[cpu][i], before->value[cpu][i]);
}

bool perf_has_driver(void)
{
	return !access("/sys/devices/cpu", F_OK) || !access("/sys/devices/cpu_core", F_OK);
}

static bool variable_is(const char *name, const char *value)
{
	const char *text = getenv(name);

	require(text, "%s is not set", name);
	return !strcmp(text, value);
}

bool perf_ignores_claim(void)
{
	return perf_has_driver() && variable_is("RAWPMU_VM_CPU", "future") &&
	       !variable_is("RAWPMU_VM_KERNEL", "6.1");
}

int open_instructions_event(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_kernel = 1,
	};

	/* On a hybrid, a generic event counts on the first type of core. */
	pin_to_cpu(0);
	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

void expect_perf_counts(void)
{
	const uint64_t rounds = 100000;
	uint64_t count, left = rounds;
	int fd = open_instructions_event();

	must(fd);
	__asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(left));
	must(read(fd, &count, sizeof(count)));
	assert_in_range(count, 2 * rounds, 2 * rounds + 5000);
	close(fd);
}

static long nmis_of(int cpu)
{
	FILE *file = fopen("/proc/interrupts", "re");
	char line[256], *next = NULL;
	long count = 0;

	assert_non_null(file);
	while (!next && fgets(line, sizeof(line), file))
		next = strstr(line, "NMI:");
	fclose(file);
	require(next, "/proc/interrupts has no NMIs");
	next += strlen("NMI:");
	for (int column = 0; column <= cpu; column++)
		count = strtol(next, &next, 10);
	return count;
}

void hurry_watchdog(void)
{
	assert_int_equal(read_number(WATCHDOG_SWITCH), 1);
	write_text(WATCHDOG_PERIOD, "1");
}

/* The watchdog counts cycles, so only a busy CPU gets its NMIs. */
void expect_watchdog_nmis(int cpu)
{
	time_t deadline = time(NULL) + PATIENCE_SECONDS;
	long before = nmis_of(cpu);

	assert_int_equal(read_number(WATCHDOG_SWITCH), 1);
	pin_to_cpu(cpu);
	while (nmis_of(cpu) == before) {
		uint64_t left = 1000000;

		require(time(NULL) < deadline, "CPU %d gets no NMI from the watchdog", cpu);
		__asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(left));
	}
}

int calm_watchdog(void **state)
{
	set_cpu1_online(true);
	write_text(WATCHDOG_PERIOD, "10");
	write_text(WATCHDOG_SWITCH, "1");
	return 0;
}

uint32_t claim_state(void)
{
	struct rawpmu_caps *caps = rawpmu_get_caps();
	uint32_t state;

	require(caps, "%s", rawpmu_error());
	state = caps->claim;
	free(caps);
	return state;
}

static void count_one(const struct rawpmu_held_msr *held, void *count)
{
	++*(unsigned int *)count;
}

unsigned int count_held_msrs(void)
{
	unsigned int count = 0;

	succeeds(rawpmu_msr_list_held(count_one, &count));
	return count;
}

int on_both_cpus(struct rawpmu *pmu, const struct rawpmu_msr_op *ops, uint32_t nr_ops,
		 uint32_t flags)
{
	static const uint32_t cpus[GUEST_CPUS] = { 0, 1 };

	return rawpmu_msr_batch(pmu, cpus, GUEST_CPUS, ops, nr_ops, NULL, flags);
}
