// SPDX-License-Identifier: GPL-2.0
/* Whole programs: untraced, under "rawpmu record" and under the BPF peer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "monitor.h"

#define RUNS			3
#define CALIBRATION_SPINS	20000000

/*
 * Timer interrupts follow the host's clock, so the slower the emulator runs, the
 * more of them a program would be charged for. They are counted and taken off.
 */
static double tick_work;

static double ticks_so_far(int cpu)
{
	FILE *file = fopen("/proc/interrupts", "re");
	char line[256], *at = NULL;
	double ticks = 0;

	while (!at && file && fgets(line, sizeof(line), file))
		at = strstr(line, "LOC:");
	if (!at)
		errx(1, "/proc/interrupts does not count timer interrupts");
	at += strlen("LOC:");
	for (int i = 0; i <= cpu; i++)
		ticks = strtod(at, &at);
	fclose(file);
	return ticks;
}

static void calibrate_tick(void)
{
	double ticks, start;
	long spins = CALIBRATION_SPINS;

	pin_to_cpu(WORK_CPU);
	ticks = ticks_so_far(WORK_CPU);
	start = read_meters().work;
	__asm__ __volatile__("1: .rept 18; nop; .endr; dec %0; jnz 1b" : "+r"(spins));
	tick_work = read_meters().work - start - 20.0 * CALIBRATION_SPINS;
	tick_work /= ticks_so_far(WORK_CPU) - ticks;
	pin_to_cpu(READER_CPU);
}

static struct cost read_meters_less_ticks(int cpu)
{
	struct cost cost = read_meters();

	if (counting)
		cost.work -= ticks_so_far(cpu) * tick_work;
	return cost;
}

struct run {
	char command[64];
	struct cost cost;
	double reader_work;
};

static void run_program(void *arg)
{
	struct cost start = read_meters_less_ticks(WORK_CPU);
	struct run *run = arg;

	run_shell(run->command);
	run->cost = cost_above(read_meters_less_ticks(WORK_CPU), start);
}

/* Returns the cheapest run, and in @spread how much more the dearest took. */
static struct run run_under(const struct monitor *monitor, const char *name, double *spread)
{
	struct run *run = allocate_shared(sizeof(*run)), best = {};
	double most = 0;

	snprintf(run->command, sizeof(run->command), "exec tools/bench/workload %s", name);
	for (int i = 0; i < RUNS; i++) {
		double start = read_meters_less_ticks(READER_CPU).work;

		run_job(&(struct job){ .monitor = monitor, .work = run_program, .arg = run });
		run->reader_work = read_meters_less_ticks(READER_CPU).work - start;
		if (!i || run->cost.work < best.cost.work)
			best = *run;
		if (run->cost.work > most)
			most = run->cost.work;
	}
	if (most - best.cost.work > *spread)
		*spread = most - best.cost.work;
	return best;
}

static void compare(const char *work, const char *name)
{
	double spread = 0;
	struct run base = run_under(NULL, name, &spread);
	struct run ours = run_under(&record_monitor, name, &spread);
	struct run bpf = run_under(&bpf_monitor, name, &spread);
	struct cost added = cost_above(ours.cost, base.cost);
	struct cost bpf_added = cost_above(bpf.cost, base.cost);
	double percent = base.cost.work / 100;
	char counts[128] = "";

	if (counting)
		snprintf(counts, sizeof(counts),
			 "; %s MSR accesses, BPF %s; %s million to write the file",
			 number(added.msrs), number(bpf_added.msrs),
			 number((ours.reader_work - base.reader_work) / 1e6));
	print_row(work, "-", NO_TARGET,
		  "%+.1f%% on %s million %s, BPF %+.1f%% (runs differ by %.1f%%)%s",
		  added.work / percent, number(base.cost.work / 1e6), work_unit(),
		  bpf_added.work / percent, spread / percent, counts);
}

void bench_programs(void)
{
	run_shell("tools/bench/workload prepare");
	if (counting)
		calibrate_tick();
	compare("A compile", "compile");
	compare("`find`", "find");
	compare("A loopback server and its client", "serve");
}
