// SPDX-License-Identifier: GPL-2.0
/* A register that two CPUs share, through writes and hotplug in any order. */
#include <stdio.h>
#include <stdlib.h>

#include "pmu-state.h"
#include "stress/seeded.h"

#define MSR_PREFETCH	0x1a4
#define CPUS		4
#define SIBLING(cpu)	((cpu) ^ 1)
#define STEPS		12

static struct rawpmu *pmu;
static bool offline[CPUS], holds[CPUS];
static uint64_t newest[CPUS / 2];

static void toggle(int cpu)
{
	char path[64];

	print_message("%s %d, ", offline[cpu] ? "online" : "offline", cpu);
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	write_text(path, offline[cpu] ? "1" : "0");
	offline[cpu] = !offline[cpu];
}

static void write_on(int cpu, uint64_t value)
{
	print_message("write %#lx on %d, ", value, cpu);
	succeeds(rawpmu_msr_write(pmu, cpu, MSR_PREFETCH, value));
	holds[cpu] = true;
	newest[cpu / 2] = value;
}

/* With every writer online a core has its newest value, and with none its original. */
static void check(void)
{
	for (int cpu = 0; cpu < CPUS; cpu++) {
		if (offline[cpu])
			continue;
		if (!offline[SIBLING(cpu)] || !holds[SIBLING(cpu)])
			assert_int_equal(peek_msr(cpu, MSR_PREFETCH), newest[cpu / 2]);
		else if (!holds[cpu])
			assert_int_equal(peek_msr(cpu, MSR_PREFETCH), 0);
	}
}

static void close_and_check(void)
{
	print_message("close\n");
	rawpmu_close(pmu);
	for (int cpu = 0; cpu < CPUS; cpu++) {
		if (offline[cpu])
			toggle(cpu);
		holds[cpu] = false;
		newest[cpu / 2] = 0;
	}
	check();
}

/* Each step is a CPU, then a hexadecimal value to write there or "~" for hotplug. */
static void play(const char *steps)
{
	pmu = open_context();
	for (; *steps; steps += 2 + (steps[2] == ' ')) {
		if (steps[1] == '~')
			toggle(steps[0] - '0');
		else
			write_on(steps[0] - '0', strtoul(steps + 1, NULL, 16));
		check();
	}
	close_and_check();
}

static void the_original_outlasts_the_first_writer(void)
{
	play("11 02 1~");
	play("1f 00 1~");
	play("21 32 3~ 2~ 3~");
	play("0f 1f 2f 3f 1~ 2~ 2~");
}

static void the_newest_write_outlasts_hotplug(void)
{
	play("2f 3f 23 2~ 2~");
	play("3f 3~ 20 3~");
	play("3f 3~ 21 2~ 2~ 3~");
}

static void any_order_ends_as_it_began(void)
{
	for (unsigned long round = number_from("ROUNDS", 4); round; round--) {
		pmu = open_context();
		for (int step = 0; step < STEPS; step++) {
			int cpu = (int)any_below(CPUS);

			if (offline[cpu] || (cpu && one_in(3)))
				toggle(cpu);
			else
				write_on(cpu, any_below(16));
			check();
		}
		close_and_check();
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(the_original_outlasts_the_first_writer),
		isolated_test(the_newest_write_outlasts_hotplug),
		isolated_test(any_order_ends_as_it_began),
	};

	return run_cases(cases, argc, argv);
}
