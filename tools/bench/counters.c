// SPDX-License-Identifier: GPL-2.0
/* A thread reads four of its own counters. */
#include <linux/perf_event.h>
#include <rawpmu-count.h>
#include <sys/mman.h>

#include "bench.h"

#define COUNTERS	4

/* Instructions, cycles, branches and mispredicts. */
static const uint64_t intel_events[COUNTERS] = { 0xc0, 0x3c, 0xc4, 0xc5 };
static const uint64_t amd_events[COUNTERS] = { 0xc0, 0x76, 0xc2, 0xc3 };

static uint64_t values[COUNTERS];
static int events[COUNTERS];
static const volatile struct perf_event_mmap_page *pages[COUNTERS];
static struct rawpmu_reader reader;

static void read_each(void)
{
#pragma GCC unroll 4
	for (int i = 0; i < COUNTERS; i++)
		if (read(events[i], &values[i], sizeof(*values)) < 0)
			err(1, "read");
}

/* The least that perf's protocol allows: no times, and no scaling. */
static inline __attribute__((always_inline)) uint64_t
read_page(const volatile struct perf_event_mmap_page *page)
{
	uint32_t sequence, index;
	uint64_t count;

	do {
		sequence = page->lock;
		index = page->index;
		count = page->offset;
		if (index) {
			unsigned int unused_bits = 64 - page->pmc_width;
			uint64_t value = raw_meter(true, index - 1);

			count += (int64_t)(value << unused_bits) >> unused_bits;
		}
	} while (page->lock != sequence);
	return count;
}

static void read_pages(void)
{
#pragma GCC unroll 4
	for (int i = 0; i < COUNTERS; i++)
		values[i] = read_page(pages[i]);
}

static void read_ours(void)
{
	rawpmu_rdpmc_all(&reader, COUNTERS, values);
}

static double cost_of_reading(void (*read_all)(void))
{
	uint64_t instructions;
	double cost;

	read_all();
	instructions = values[0];
	cost = cost_of_function(read_all);
	if (values[0] == instructions)
		errx(1, "a counter stood still");
	return cost;
}

static void open_events(const uint64_t *configs)
{
	for (int i = 0; i < COUNTERS; i++) {
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = PERF_TYPE_RAW,
			.config = configs[i],
			.exclude_kernel = 1,
			.pinned = 1,
		};

		events[i] = MUST(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0));
		pages[i] = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, events[i], 0);
		if (pages[i] == MAP_FAILED || !pages[i]->cap_user_rdpmc || !pages[i]->index)
			errx(1, "perf does not offer RDPMC for four counters");
	}
}

static void close_events(void)
{
	for (int i = 0; i < COUNTERS; i++) {
		munmap((void *)pages[i], getpagesize());
		close(events[i]);
	}
}

void bench_counters(void)
{
	const uint64_t *configs = __builtin_cpu_is("amd") ? amd_events : intel_events;
	struct rawpmu_counter_set set = {};
	double ours, mapped, syscalls;
	struct rawpmu *pmu;

	open_events(configs);
	mapped = cost_of_reading(read_pages);
	syscalls = cost_of_reading(read_each);
	close_events();

	pmu = open_context();
	for (int i = 0; i < COUNTERS; i++)
		MUST_PMU(rawpmu_set_add(&set, configs[i], 0, RAWPMU_COUNTER_USER));
	MUST_PMU(rawpmu_count_self(pmu, &set, 0, &reader));
	ours = cost_of_reading(read_ours);
	rawpmu_close(pmu);

	print_row("Reading 4 counters", "1/2 of perf's `rdpmc` loop, 1/40 of `read()` on each",
		  judge_counts(ours * 2 <= mapped && ours * 40 <= syscalls),
		  "%s %s, 1/%.1f of the loop's %s and 1/%.0f of `read()`'s %s", number(ours),
		  work_unit(), mapped / ours, number(mapped), syscalls / ours, number(syscalls));
}
