// SPDX-License-Identifier: GPL-2.0
/* Tracing beside the real perf: each leaves the other's data right. */
#include <cpuid.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "tracing.h"

#define DATA	"perf.data"
#define RECORD	"record -q -N -B --no-bpf-event --synth=no -o " DATA " -e instructions:u "

/* With the smallest ring, the target is never more than this far ahead of us. */
#define LEAD_SYSCALLS	(RAWPMU_MIN_RING_SIZE / sizeof(struct rawpmu_record) / 2 + 2)

static long nmis(void)
{
	FILE *file = fopen("/proc/interrupts", "re");
	char line[256], *next;
	long count = 0;

	assert_non_null(file);
	while (fgets(line, sizeof(line), file)) {
		next = strstr(line, "NMI:");
		for (int cpu = 0; next && cpu < GUEST_CPUS; cpu++)
			count += strtol(next + (cpu ? 0 : 4), &next, 10);
	}
	fclose(file);
	return count;
}

static int restore_watchdog(void **state)
{
	write_text("/proc/sys/kernel/watchdog_thresh", "10");
	return 0;
}

static void exact_while_the_watchdog_fires(void)
{
	long before = nmis();

	assert_int_equal(read_number("/proc/sys/kernel/nmi_watchdog"), 1);
	write_text("/proc/sys/kernel/watchdog_thresh", "1");
	do {
		trace_known(&(struct known_trace){}, "spin");
	} while (nmis() == before);
}

static void exact_under_perf_stat_and_sampling(void)
{
	struct perf counting = start_perf("stat -a -o /dev/null -e cycles,instructions,branches");
	struct perf sampling = start_perf(RECORD "-a -c 50021");
	long before = nmis();

	trace_known(&(struct known_trace){}, "known");
	assert_true(nmis() > before);
	stop_perf(sampling);
	stop_perf(counting);
}

struct sample {
	uint64_t ip;
	unsigned int nr_branches;
	struct known_branch branches[KNOWN_DEPTH_MAX];
};

static bool in_text(const struct known_run *run, uint64_t address)
{
	return address >= run->text_start && address < run->text_end;
}

/* The next sample taken in the program, with its user-mode branches. */
static bool read_sample(FILE *script, const struct known_run *run, struct sample *sample)
{
	char line[8192], *at;

	do {
		if (!fgets(line, sizeof(line), script))
			return false;
		sample->ip = strtoull(line, &at, 16);
	} while (!in_text(run, sample->ip));

	sample->nr_branches = 0;
	while ((at = strstr(at, " 0x"))) {
		struct known_branch *branch = &sample->branches[sample->nr_branches];

		branch->from = strtoull(at, &at, 16);
		branch->to = strtoull(at + 1, &at, 16);
		/* perf keeps the returns from the kernel, with or without their source. */
		if (!branch->from || branch->from >> 63)
			continue;
		require(in_text(run, branch->from), "perf got a foreign branch: %#lx>%#lx",
			branch->from, branch->to);
		sample->nr_branches++;
	}
	return true;
}

static bool has_arch_lbr(void)
{
	unsigned int eax, ebx, ecx, edx = 0;

	__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
	return edx & 1U << 19;
}

/* perf empties a plain stack at each switch, but keeps a call stack. */
static bool agrees(const struct sample *sample, const struct known_verifier *replay)
{
	unsigned int matched = 0;

	for (unsigned int i = 0; i < sample->nr_branches; i++) {
		const struct known_branch *got = &sample->branches[i];
		const struct known_branch *wanted = &replay->history[matched];

		/* Without XSAVES, Linux restores stale frames below an Architectural LBR's. */
		if (matched == replay->length)
			return replay->call_stack && has_arch_lbr();
		if (got->from == wanted->from && got->to == wanted->to)
			matched++;
		/* perf keeps AMD's wrong-path entries, and may move their source. */
		else if (!is_amd() || got->to != (wanted->to ^ 2))
			return false;
	}
	return !replay->call_stack || matched == replay->length;
}

/*
 * Samples come in order of time, so replay goes on from the previous one, to
 * where the sample's ip lies between two branches and the histories agree.
 * Returns how many branches were compared.
 */
static unsigned int verify_samples(const struct known_run *run, const char *filter)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	FILE *script = popen("perf script -G -F ip,brstack -i " DATA, "re");
	struct known_rules rules = { .filter = filter, .stack = hardware_depth() };
	struct known_verifier replay;
	unsigned int compared = 0;
	struct sample sample;
	size_t next = 0;

	assert_non_null(script);
	assert_true(known_start(&replay, run, &rules));
	while (read_sample(script, run, &sample)) {
		for (;; known_replay(&replay, &run->branches[next++])) {
			uint64_t first = next ? run->branches[next - 1].to : run->text_start;
			bool last = next == run->nr_branches;

			if (sample.ip >= first && (last || sample.ip <= run->branches[next].from) &&
			    agrees(&sample, &replay))
				break;
			require(!last, "perf's sample at %#lx has a wrong stack of %u", sample.ip,
				sample.nr_branches);
		}
		compared += sample.nr_branches < replay.length ? sample.nr_branches : replay.length;
	}
	assert_int_equal(pclose(script), 0);
	return compared;
}

static void run_to_syscall(struct known_trace *trace, size_t number)
{
	while (trace->verifier.entries < number)
		assert_non_null(step_known(trace));
}

static void perf_takes_the_recorder_and_gives_it_back(void)
{
	struct known_trace trace = { .tracer.config.ring_size = RAWPMU_MIN_RING_SIZE };
	struct perf perf;

	start_known(&trace, "other");
	run_to_syscall(&trace, 200);

	trace.verifier.rules.gaps = true;
	perf = start_perf(RECORD "-b -a -c 2003");
	run_to_syscall(&trace, 500);
	stop_perf(perf);
	require(trace.verifier.gaps, "perf never had the recorder");

	/* The history has refilled after as many branches as it holds. */
	run_to_syscall(&trace, 500 + LEAD_SYSCALLS);
	for (size_t from = trace.verifier.next_branch;
	     trace.verifier.next_branch < from + hardware_depth();)
		assert_non_null(step_known(&trace));
	trace.verifier.rules.gaps = false;
	finish_known(&trace);

	assert_true(verify_samples(trace.run, "any") > 50);
}

static void record_call_graph(void)
{
	must(execl("/bin/sh", "sh", "-c", "exec perf " RECORD "--call-graph lbr -c 499 -- \"$0\"",
		   built("tests/fixtures/known/other"), NULL));
}

static void perf_keeps_its_call_stacks_on_our_cpu(void)
{
	int status;
	pid_t perf;

	if (is_amd())
		skip_because("AMD has no call-stack mode");
	set_cpu1_online(false);
	perf = start_child(record_call_graph);
	do {
		trace_known(&(struct known_trace){ .rules.gaps = true }, "small");
	} while (!waitpid(perf, &status, WNOHANG));
	assert_int_equal(status, 0);
	assert_true(verify_samples(known_expectation("other"), "call_stack") > 500);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test_teardown(exact_while_the_watchdog_fires, restore_watchdog),
		isolated_test(exact_under_perf_stat_and_sampling),
		isolated_test(perf_takes_the_recorder_and_gives_it_back),
		isolated_test_teardown(perf_keeps_its_call_stacks_on_our_cpu, bring_cpu1_back),
	};
	int status;

	/* Emulated interrupts are so slow that perf would all but stop sampling. */
	write_text("/proc/sys/kernel/perf_event_max_sample_rate", "100000");
	write_text("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
	status = run_cases(cases, argc, argv);
	write_text("/proc/sys/kernel/perf_cpu_time_max_percent", "25");
	return status;
}
