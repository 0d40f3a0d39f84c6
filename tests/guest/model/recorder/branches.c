// SPDX-License-Identifier: GPL-2.0
/*
 * Linux's perf returns the known program's real branches. It samples returns,
 * and their count gives the place of each sample in the program.
 */
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>

#include "perf-event.h"
#include "tracing.h"

#define PERIOD		33	/* Haswell's least is 32 */
#define RING_PAGES	256
#define KIND(name)	(1U << KNOWN_##name)
#define ANY_KIND	((1U << KNOWN_KINDS) - 1)
#define CALLS		(KIND(CALL) | KIND(IND_CALL))

struct walk {
	const struct known_run *run;
	unsigned int kinds;
	bool call_stack;
	size_t done, returns;	/* executed so far */
	/* Oldest first: the branches of those kinds so far, or the open calls. */
	struct known_branch *seen;
	size_t nr_seen;
	size_t held;		/* of the open calls, those still in the hardware */
	size_t samples, entries, deepest, wrong_paths;
};

static struct walk start_walk(const char *program, unsigned int kinds, bool call_stack)
{
	struct walk walk = {
		.run = known_expectation(program), .kinds = kinds, .call_stack = call_stack,
	};

	walk.seen = calloc(walk.run->nr_branches, sizeof(*walk.seen));
	require(walk.seen, "out of memory");
	return walk;
}

static void walk_to(struct walk *walk, size_t returns)
{
	for (; walk->returns < returns; walk->done++) {
		const struct known_branch *branch = &walk->run->branches[walk->done];

		require(walk->done < walk->run->nr_branches, "%s: too many returns", chip->name);
		walk->returns += branch->kind == KNOWN_RET;
		if (walk->call_stack && branch->kind == KNOWN_RET) {
			walk->nr_seen--;
			walk->held -= walk->held > 0;
		} else if (walk->kinds & 1U << branch->kind) {
			walk->seen[walk->nr_seen++] = *branch;
			walk->held += walk->held < chip->depth;
		}
	}
}

static void check_info(const struct perf_branch_entry *entry, const struct known_branch *branch)
{
	bool timed = chip->recorder == FORMAT_5 || chip->recorder == ARCH_LBR;

	expect_equal("the mispredict flag", entry->mispred, is_mispredicted(branch));
	expect_equal("cycles", entry->cycles, timed ? 1 + (branch->from ^ branch->to) % 4096 : 0);
}

/* perf restores only call stacks after a switch, so other samples may be short. */
static void check_sample(struct walk *walk, const struct perf_branch_entry *entries, size_t count)
{
	const struct known_branch *branch;
	size_t depth = 0;

	/* Without XSAVES, Linux restores stale entries below an Architectural LBR's calls. */
	if (walk->call_stack && chip->recorder == ARCH_LBR && !has_xsaves() && count > walk->held)
		count = walk->held;
	for (const struct perf_branch_entry *entry = entries; entry < entries + count; entry++) {
		if (entry->spec == PERF_BR_SPEC_WRONG_PATH) {
			walk->wrong_paths++;
			continue;
		}
		/* Returns from the kernel, and the way into the program. */
		if ((int64_t)entry->from <= 0 || entry->to < walk->run->text_start ||
		    entry->to >= walk->run->text_end)
			continue;
		require(depth < walk->nr_seen, "%s: extra branch %#llx", chip->name, entry->from);
		branch = &walk->seen[walk->nr_seen - ++depth];
		expect_equal("FROM", entry->from, branch->from);
		expect_equal("TO", entry->to, branch->to);
		if (!walk->call_stack)
			check_info(entry, branch);
	}
	if (walk->call_stack)
		expect_equal("the number of open calls", depth, walk->held);
	walk->samples++;
	walk->entries += depth;
	if (count > walk->deepest)
		walk->deepest = count;
}

static void finish_walk(struct walk *walk)
{
	size_t returns = 0;

	for (size_t i = 0; i < walk->run->nr_branches; i++)
		returns += walk->run->branches[i].kind == KNOWN_RET;
	require(walk->samples >= returns / PERIOD / 2 && walk->entries > walk->samples / 2,
		"%s: %zu branches of kinds %#x in %zu samples", chip->name, walk->entries,
		walk->kinds, walk->samples);
	free(walk->seen);
}

static void sample(struct walk *walk, const char *program, uint64_t filter)
{
	struct perf_event_attr attr = raw_event(chip->events->returns);
	size_t size = (RING_PAGES + 1) * (size_t)getpagesize();
	pid_t pid = start_waiting(program);
	struct perf_event_mmap_page *ring;
	const struct branch_sample *record;
	int fd;

	attr.sample_period = PERIOD;
	attr.sample_type = BRANCH_SAMPLE_TYPE;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | filter;
	fd = open_event(&attr, pid);
	ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	require(ring != MAP_FAILED, "mmap: %s", strerror(errno));
	finish_waiting(pid);

	for (uint64_t at = 0; at < ring->data_head; at += record->header.size) {
		record = (void *)ring + ring->data_offset + at;
		expect_equal("a record's type", record->header.type, PERF_RECORD_SAMPLE);
		walk_to(walk, record->total);
		check_sample(walk, record->entries, record->count);
	}
	munmap(ring, size);
	close(fd);
	finish_walk(walk);
}

static void all_branches(void)
{
	struct walk walk = start_walk("known", ANY_KIND, false);

	sample(&walk, "known", PERF_SAMPLE_BRANCH_ANY);
	expect_equal("the deepest sample", walk.deepest, chip->depth);
	expect_equal("having wrong paths", walk.wrong_paths > 0, is_amd());
}

static void filters(void)
{
	static const struct {
		uint64_t filter;
		unsigned int kinds;
	} cases[] = {
		{ PERF_SAMPLE_BRANCH_ANY_CALL, CALLS },
		{ PERF_SAMPLE_BRANCH_ANY_RETURN, KIND(RET) },
		{ PERF_SAMPLE_BRANCH_IND_CALL, KIND(IND_CALL) },
		{ PERF_SAMPLE_BRANCH_IND_JUMP, KIND(IND_JUMP) },
		{ PERF_SAMPLE_BRANCH_CALL, KIND(CALL) },
		{ PERF_SAMPLE_BRANCH_COND, KIND(COND) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct walk walk = start_walk("small", cases[i].kinds, false);

		sample(&walk, "small", cases[i].filter);
	}
}

static bool is_real_branch(const struct known_run *run, const struct perf_branch_entry *entry)
{
	for (size_t i = 0; i < run->nr_branches; i++) {
		if (run->branches[i].from == entry->from && run->branches[i].to == entry->to)
			return true;
	}
	return false;
}

/* Reading them is most of the time that perf takes in the guest. */
static void hide_kernel_symbols(void)
{
	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/proc", NULL, MS_PRIVATE, NULL));
	must(mount("/dev/null", "/proc/kallsyms", NULL, MS_BIND, NULL));
}

/* perf script prints the returns since the last sample, then FROM/TO/M/-/-/CYCLES/ each. */
static void record_with_perf(struct walk *walk, const char *options)
{
	const char *data = "$TMPDIR/model-branches.data";
	char line[8192];
	FILE *output;

	stay_on_core_type();
	hide_kernel_symbols();
	output = run_perf("record -qNB --no-bpf-event --per-thread -o %s -e %s/r%lx/uS -c %d %s %s",
			  data, chip->pmu, chip->events->returns, PERIOD, options,
			  built("tests/fixtures/known/small"));
	finish_perf(output);
	output = run_perf("script -i %s -F period,brstack", data);
	while (fgets(line, sizeof(line), output)) {
		struct perf_branch_entry entries[KNOWN_DEPTH_MAX] = {};
		size_t count = 0;
		char *rest;

		walk_to(walk, walk->returns + strtoul(line, &rest, 10));
		for (char *at = strtok(rest, "\n "); at; at = strtok(NULL, "\n "), count++) {
			entries[count].from = strtoull(at, &at, 16);
			entries[count].to = strtoull(at + 1, &at, 16);
			entries[count].mispred = at[1] == 'M';
			entries[count].cycles = strtoul(at + strlen("/P/-/-/"), NULL, 10);
			/* Debian 12's perf does not print which entries are wrong paths. */
			if (is_amd() && !is_real_branch(walk->run, &entries[count]))
				entries[count].spec = PERF_BR_SPEC_WRONG_PATH;
		}
		check_sample(walk, entries, count);
	}
	finish_perf(output);
	finish_walk(walk);
}

static void perf_record_branches(void)
{
	struct walk walk = start_walk("small", ANY_KIND, false);

	record_with_perf(&walk, "-b");
}

static void perf_record_call_graph(void)
{
	struct walk walk = start_walk("small", CALLS, true);

	record_with_perf(&walk, "--call-graph lbr");
}

/* Calls nest deeper than the stack, and sleeps lose it unless perf restores it. */
static void deep_call_stacks(void)
{
	struct walk walk = start_walk("known", CALLS, true);

	sample(&walk, "known", PERF_SAMPLE_BRANCH_CALL_STACK);
	require(walk.deepest >= chip->depth - 1, "no stack was deeper than %zu", walk.deepest);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		core_test(all_branches),
		core_test(filters),
		core_test(perf_record_branches),
	};
	const struct CMUnitTest intel_cases[] = {
		core_test(perf_record_call_graph),
		core_test(deep_call_stacks),
	};

	prevent_throttling();
	return run_cases(cases, argc, argv) | (!is_amd() && run_cases(intel_cases, argc, argv));
}
