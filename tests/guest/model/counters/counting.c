// SPDX-License-Identifier: GPL-2.0
/* Linux's perf counts the known programs exactly, and each event as documented. */
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "perf-event.h"
#include "tracing.h"

#define UMASK(n)	((uint64_t)(n) << 8)
#define EDGE		(1ULL << 18)
#define INVERT		(1ULL << 23)
#define CMASK(n)	((uint64_t)(n) << 24)

/* Beside the watchdog, every model has room for three events. */
#define AT_ONCE		3

struct check {
	const char *what;
	uint64_t config, expected;
};

static void count_together(const char *program, const struct check *checks, size_t count)
{
	pid_t pid = start_waiting(program);
	int fds[16];

	for (size_t i = 0; i < count; i++) {
		struct perf_event_attr attr = raw_event(checks[i].config);

		fds[i] = checks[i].config ? open_event(&attr, pid) : -1;
	}
	finish_waiting(pid);
	for (size_t i = 0; i < count; i++) {
		if (fds[i] < 0)
			continue;
		expect_equal(checks[i].what, read_event(fds[i]), checks[i].expected);
		close(fds[i]);
	}
}

/* Checks of events that the chip lacks have a config of zero. */
static void count(const char *program, const struct check *checks, size_t left)
{
	for (; left > AT_ONCE; left -= AT_ONCE, checks += AT_ONCE)
		count_together(program, checks, AT_ONCE);
	count_together(program, checks, left);
}

static void perf_stat_is_exact(void)
{
	const struct known_run *run = known_expectation("known");
	char line[256];
	FILE *output;

	stay_on_core_type();
	output = run_perf("stat -x, -e %s/instructions/u %s", chip->pmu,
			  built("tests/fixtures/known/known"));
	require(fgets(line, sizeof(line), output), "perf stat printed nothing");
	expect_equal(line, strtoull(line, NULL, 10), run->total.instructions);
	finish_perf(output);
}

/* Their page faults restart instructions, and spin is preempted inside REP. */
static void programs_are_exact(void)
{
	static const char *const names[] = { "known", "i386", "int80", "spin" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct known_run *run = known_expectation(names[i]);
		const struct check checks[] = {
			{ "instructions", chip->events->instructions, run->total.instructions },
			{ "branches", chip->events->branches,
			  run->total.branches + run->nr_syscalls },
			{ "taken branches", chip->events->taken,
			  run->total.taken + (is_amd() ? run->nr_syscalls : 0) },
		};

		count(names[i], checks, ARRAY_SIZE(checks));
	}
}

static void branch_kinds_are_exact(void)
{
	const struct known_run *run = known_expectation("small");
	uint64_t kinds[KNOWN_KINDS] = {}, mispredicts = 0;

	for (size_t i = 0; i < run->nr_branches; i++) {
		kinds[run->branches[i].kind]++;
		mispredicts += is_mispredicted(&run->branches[i]);
	}

	const struct check checks[] = {
		{ "conditional branches", chip->events->conditional,
		  kinds[KNOWN_COND] + run->total.branches - run->total.taken },
		{ "calls", chip->events->calls, kinds[KNOWN_CALL] + kinds[KNOWN_IND_CALL] },
		{ "returns", chip->events->returns, kinds[KNOWN_RET] },
		{ "far branches", chip->events->far, run->nr_syscalls },
		{ "mispredicts", chip->events->mispredicts, mispredicts },
	};

	count("small", checks, ARRAY_SIZE(checks));
}

static void other_events_follow_their_functions(void)
{
	const struct known_counts *total = &known_expectation("small")->total;
	const struct chip_events *events = chip->events;
	const uint64_t n = total->instructions, unlisted = events->unlisted;
	const struct check checks[] = {
		{ "cycles", events->cycles, 8 * n },
		{ "the unlisted event", unlisted, 13 * n },
		{ "another umask", unlisted | UMASK(0x80), 0 },
		{ "cmask reached", unlisted | CMASK(13), n },
		{ "cmask not reached", unlisted | CMASK(14), 0 },
		{ "inverted, reached", unlisted | CMASK(13) | INVERT, 0 },
		{ "inverted, not reached", unlisted | CMASK(14) | INVERT, n },
		{ "offcore with no value", events->offcore, 0 },
		{ "edge", unlisted | CMASK(1) | EDGE, total->taken },
	};

	count("small", checks, ARRAY_SIZE(checks));
}

/* perf has to move the second offcore event to the other register. */
static void extra_registers_set_the_rate(void)
{
	const uint64_t configs[] = {
		chip->events->offcore, chip->events->offcore, chip->events->frontend,
	};
	const uint64_t values[] = { 0x10001, 0x3fffc00002, 0x11 };
	uint64_t n = known_expectation("small")->total.instructions;
	pid_t pid = start_waiting("small");
	int fds[ARRAY_SIZE(configs)];
	size_t used;

	for (used = 0; used < ARRAY_SIZE(configs) && configs[used]; used++) {
		struct perf_event_attr attr = raw_event(configs[used]);

		attr.config1 = values[used];
		fds[used] = open_event(&attr, pid);
	}
	finish_waiting(pid);
	for (size_t i = 0; i < used; i++)
		expect_equal("the count", read_event(fds[i]), (1 + values[i] % 251) * n);
}

static void every_counter_counts(void)
{
	uint64_t n = known_expectation("small")->total.instructions;
	/* Without its own table, perf uses leaf 0xA: at most eight, before the first hole. */
	size_t counters = __builtin_ctz(~(chip->general & 0xff));
	struct check checks[16];

	for (size_t i = 0; i < counters; i++)
		checks[i] = (struct check){ "a counter", chip->events->unlisted, 13 * n };
	write_text("/proc/sys/kernel/nmi_watchdog", "0");
	count_together("small", checks, counters);
	write_text("/proc/sys/kernel/nmi_watchdog", "1");
}

static void totals_survive_wraps(void)
{
	uint64_t n = known_expectation("spin")->total.instructions;
	const struct check check = { "the fastest event", chip->events->unlisted + UMASK(3),
				     n << 28 };

	require(check.expected >> 48, "too short a program to wrap a counter");
	count("spin", &check, 1);
}

static void modes_add_up(void)
{
	struct perf_event_attr attr = raw_event(chip->events->unlisted);
	pid_t pid = start_waiting("small");
	int user, kernel, both;
	int64_t difference;

	user = open_event(&attr, pid);
	attr.exclude_kernel = 0;
	both = open_event(&attr, pid);
	attr.exclude_user = 1;
	kernel = open_event(&attr, pid);
	finish_waiting(pid);

	require(read_event(kernel) > read_event(user), "too few kernel instructions");
	difference = read_event(user) + read_event(kernel) - read_event(both);
	/* Without a global control, the kernel starts and stops counters one by one. */
	require(llabs(difference) <= (is_amd() ? (int64_t)read_event(both) / 20 : 0),
		"%s: user + kernel - both = %ld", chip->name, difference);
}

static void read_counter_0(void)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	signal(SIGSEGV, SIG_DFL);
	rdpmc(0);
}

static void rdpmc_needs_pce(void)
{
	struct perf_event_attr attr = raw_event(chip->events->instructions);
	const volatile struct perf_event_mmap_page *page;
	uint32_t before, after, lock;

	expect_killed(start_child(read_counter_0), SIGSEGV);

	attr.disabled = 0;
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, open_event(&attr, 0), 0);
	require(page != MAP_FAILED && page->cap_user_rdpmc, "perf does not offer RDPMC");
	do {
		lock = page->lock;
		asm volatile("rdpmc; mov %%eax, %0; .rept 100; nop; .endr; rdpmc"
			     : "=&r"(before), "=&a"(after) : "c"(page->index - 1) : "rdx");
	} while (page->lock != lock);
	expect_equal("RDPMC, MOV and 100 NOPs", after - before, 102);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		core_test(perf_stat_is_exact),
		core_test(programs_are_exact),
		core_test(branch_kinds_are_exact),
		core_test(other_events_follow_their_functions),
		core_test(extra_registers_set_the_rate),
		core_test(every_counter_counts),
		core_test(totals_survive_wraps),
		core_test(modes_add_up),
		core_test(rdpmc_needs_pce),
	};

	prevent_throttling();
	return run_cases(cases, argc, argv);
}
