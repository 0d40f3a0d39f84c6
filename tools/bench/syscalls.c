// SPDX-License-Identifier: GPL-2.0
/* What tracing adds to one syscall, and to one context switch. */
#include <cpuid.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "monitor.h"

#define CALLS		2000
#define PEER_CALLS	100
#define SLEEPS		31
#define FEW		4
#define XSS_LBR		(1 << 15)

static struct call_cost untraced(struct call call, size_t count)
{
	return cost_in_job(&(struct job){}, call, count);
}

static struct call getppid_after(unsigned int hops)
{
	return (struct call){ .nr = SYS_getppid, .hops = hops };
}

static struct call_cost added_by(const struct monitor *monitor, uint32_t flags, unsigned int hops)
{
	struct job job = { .monitor = monitor, .config.flags = flags };
	size_t count = monitor == &rawpmu_monitor ? CALLS : PEER_CALLS;
	struct call_cost base = untraced(getppid_after(hops), CALLS);
	struct call_cost cost = cost_in_job(&job, getppid_after(hops), count);

	if (job.entries < 2 * count)
		errx(1, "a monitor delivered %lu of %zu entries", job.entries, 2 * count);
	return (struct call_cost){
		cost_above(cost.median, base.median), cost.mean_work - base.mean_work
	};
}

struct contest {
	struct call_cost entry, both, bpf, ptrace;
};

static struct contest hold_contest(unsigned int hops)
{
	return (struct contest){
		added_by(&rawpmu_monitor, RAWPMU_TRACE_NO_EXIT, hops),
		added_by(&rawpmu_monitor, 0, hops),
		added_by(&bpf_monitor, 0, hops),
		added_by(&ptrace_monitor, 0, hops),
	};
}

static bool xsaves_reads_recorder(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid_count(0xd, 1, &eax, &ebx, &ecx, &edx) && ecx & XSS_LBR;
}

/* @entries is how many must be read singly. */
static void print_msrs(const char *work, const struct contest *contest, unsigned int entries)
{
	unsigned int most = 2 * entries + 6;
	char target[40];

	snprintf(target, sizeof(target), "at most %u%s", most, entries ? "" : ", beside XSAVES");
	print_row(work, target, judge_counts(contest->both.median.msrs <= most),
		  "%s; BPF %s, ptrace %s", number(contest->both.median.msrs),
		  number(contest->bpf.median.msrs), number(contest->ptrace.median.msrs));
}

static void print_entry(const char *work, const struct contest *contest, int most, int share)
{
	double ours = contest->entry.median.work, bpf = contest->bpf.median.work;
	char target[48];

	snprintf(target, sizeof(target), "at most %s, and 1/%d of BPF's", number(most), share);
	print_row(work, target, judge_counts(ours <= most && ours * share <= bpf),
		  "%s %s, 1/%.1f of BPF's %s; ptrace %s", number(ours), work_unit(), bpf / ours,
		  number(bpf), number(contest->ptrace.median.work));
}

void bench_syscalls(void)
{
	struct contest few = hold_contest(FEW), full = hold_contest(MAX_HOPS);
	double leaving = full.both.median.work - full.entry.median.work;

	if (counting) {
		print_msrs("MSR accesses, entry and exit, 4 new branches", &few, FEW);
		print_msrs("The same, full stack", &full,
			   xsaves_reads_recorder() ? 0 : recorder_depth());
	}
	print_entry("An entry record, 4 new branches", &few, 900, 15);
	print_entry("The same, full stack", &full, 1700, 8);
	print_row("Those two as means, with interrupts and the reader's wake-ups", "-", NO_TARGET,
		  "%s and %s %s", number(few.entry.mean_work), number(full.entry.mean_work),
		  work_unit());
	print_row("An exit record", "at most 500 more", judge_counts(leaving <= 500), "%s %s",
		  number(leaving), work_unit());
}

static double work_with(uint32_t flags, struct call call)
{
	struct job job = { .monitor = &rawpmu_monitor, .config.flags = flags };

	return cost_in_job(&job, call, CALLS).median.work;
}

static void print_capture(const char *work, struct call call, int most)
{
	double added = work_with(RAWPMU_TRACE_ARGS | RAWPMU_TRACE_IDENTITY, call) - work_with(0, call);
	char target[24];

	snprintf(target, sizeof(target), "at most %d", most);
	print_row(work, most ? target : "-", most ? judge_counts(added <= most) : NO_TARGET, "%s %s",
		  number(added), work_unit());
}

static struct call access_of(size_t length)
{
	char *path = memset(allocate(length + 1), '/', length);

	return (struct call){ .nr = SYS_access, .arg = path, .hops = FEW };
}

void bench_arguments(void)
{
	print_capture("Capturing a path of 32 bytes", access_of(32), 500);
	print_capture("The same, 128 bytes", access_of(128), 500);
	print_capture("The same, 4,000 bytes", access_of(4000), 0);
	print_capture("Capture, in a call without such arguments", getppid_after(FEW), 20);
}

/* It records a syscall that the work never makes. */
static struct job choosy_job(void)
{
	struct job job = { .monitor = &rawpmu_monitor };

	MUST_PMU(rawpmu_choose_syscall(&job.config, RAWPMU_ABI_X86_64, SYS_execve));
	return job;
}

static void print_unrecorded(const char *work, struct cost cost)
{
	const char *target = "no MSR access; at most 150 above an empty probe";

	if (counting)
		print_row(work, target, judge_counts(!cost.msrs && cost.work <= 150),
			  "%s accesses; %s instructions", number(cost.msrs), number(cost.work));
	else
		print_row(work, target, NO_TARGET, "%s ns", number(cost.work));
}

void bench_unchosen(void)
{
	struct cost bare = untraced(getppid_after(FEW), CALLS).median, probed, unchosen, bystander;
	struct job job = choosy_job();
	struct rawpmu *pmu;

	run_shell("insmod \"$EMPTY_PROBE_KO\"");
	probed = untraced(getppid_after(FEW), CALLS).median;
	run_shell("rmmod rawpmu_empty_probe");
	unchosen = cost_in_job(&job, getppid_after(FEW), CALLS).median;
	pmu = trace_this_thread();
	bystander = untraced(getppid_after(FEW), CALLS).median;
	rawpmu_close(pmu);

	print_unrecorded("A syscall that is not chosen", cost_above(unchosen, probed));
	print_unrecorded("A syscall of an untraced process", cost_above(bystander, probed));
	print_row("Empty probes on entry and exit", "-", NO_TARGET, "%s %s",
		  number(probed.work - bare.work), work_unit());
}

/* Long enough that the emulator, too, switches before the timer runs out. */
static const struct timespec nap = { .tv_nsec = 20000000 };
static const struct call sleep_call = { .nr = SYS_nanosleep, .arg = &nap };

void bench_switch(void)
{
	struct job ours = choosy_job(), bpf = { .monitor = &bpf_monitor };
	double base, msrs, bpf_msrs;

	if (!counting)
		return;
	base = untraced(sleep_call, SLEEPS).median.msrs;
	msrs = cost_in_job(&ours, sleep_call, SLEEPS).median.msrs - base;
	/* Less the snapshot of the call that sleeps. */
	bpf_msrs = cost_in_job(&bpf, sleep_call, SLEEPS).median.msrs - base -
		   added_by(&bpf_monitor, 0, 0).median.msrs;
	print_row("A context switch, out and in, no new branches", "at most 18 MSR accesses",
		  judge_counts(msrs <= 18), "%s; BPF %s", number(msrs), number(bpf_msrs));
}

/* Only in the guest: it unloads the module, and no clock can show that a cost is nothing. */
void bench_idle(void)
{
	struct cost loaded, unloaded, added;

	if (!counting)
		return;
	rawpmu_close(trace_this_thread());
	loaded = untraced(getppid_after(FEW), CALLS).median;
	loaded.msrs += untraced(sleep_call, SLEEPS).median.msrs;
	run_shell("rmmod rawpmu");
	unloaded = untraced(getppid_after(FEW), CALLS).median;
	unloaded.msrs += untraced(sleep_call, SLEEPS).median.msrs;
	run_shell("insmod \"$RAWPMU_KO\"");

	added = cost_above(loaded, unloaded);
	print_row("Module loaded, no context open", "nothing",
		  judge_counts(!added.work && !added.msrs),
		  "%s instructions in a syscall; %s MSR accesses in that and a switch",
		  number(added.work), number(added.msrs));
}
