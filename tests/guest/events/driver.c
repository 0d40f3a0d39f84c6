// SPDX-License-Identifier: GPL-2.0
/* perf's generic and cache names encode as Linux's own driver programs them. */
#include <cpuid.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "chips.h"
#include "rawpmu-events.h"
#include "rawpmu.h"

#define SELECTOR_USER		(1ULL << 16)
#define SELECTOR_KERNEL		(1ULL << 17)
#define SELECTOR_INTERRUPT	(1ULL << 20)
#define SELECTOR_ENABLE		(1ULL << 22)
#define SELECTOR_CONTROL	(SELECTOR_USER | SELECTOR_KERNEL | SELECTOR_INTERRUPT | \
				 SELECTOR_ENABLE)
#define MSR_OFFCORE_0		0x1a6

static struct rawpmu_catalog *catalog;

/* In user mode only, which tells its selector from the watchdog's. */
static int open_on_cpu(uint32_t type, uint64_t config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = config,
		.pinned = 1,
		.exclude_kernel = 1,
	};
	char path[64];

	if (is_hybrid()) {
		snprintf(path, sizeof(path), "/sys/devices/%s/type", chip->pmu);
		attr.config |= (uint64_t)read_number(path) << PERF_PMU_TYPE_SHIFT;
	}
	return syscall(SYS_perf_event_open, &attr, -1, chip->cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* 0 if the driver chose a fixed counter. */
static uint64_t programmed_selector(void)
{
	uint32_t first = is_amd() ? 0xc0010200 : 0x186, step = is_amd() ? 2 : 1;

	for (unsigned int i = 0; i < 8; i++) {
		uint64_t selector = chip->general >> i & 1 ? rdmsr(first + step * i) : 0;

		if (selector & SELECTOR_ENABLE && !(selector & SELECTOR_KERNEL))
			return selector & ~SELECTOR_CONTROL;
	}
	return 0;
}

/* Returns whether the driver has the event. */
static bool compare(const char *name, uint32_t type, uint64_t config)
{
	int fd = open_on_cpu(type, config);
	struct rawpmu_encoding *ours;
	struct rawpmu_event event;
	uint64_t selector;
	char text[64];

	snprintf(text, sizeof(text), "%s/%s/", chip->pmu, name);
	if (rawpmu_event_parse(catalog, text, &event)) {
		require(fd < 0, "Linux has it: %s", rawpmu_error());
		return false;
	}
	require(fd >= 0, "Linux refuses %s: %s", text, strerror(errno));
	ours = &event.encodings[0];
	selector = programmed_selector();
	if (selector)
		expect_equal(text, ours->config, selector);
	else
		require(ours->fixed, "%s: Linux used no general counter", text);
	if (ours->extra == RAWPMU_EVENT_OFFCORE)
		expect_equal(text, ours->config1, rdmsr(MSR_OFFCORE_0));
	close(fd);
	return true;
}

/*
 * From Ice Lake on, which brought perfmon v5, Linux 6.12 has wrong offcore values.
 * tests/host/events/offcore.sh checks ours against Intel's instead.
 */
static bool has_old_responses(void)
{
	unsigned int eax = 0, ebx, ecx, edx;

	__get_cpuid(0xa, &eax, &ebx, &ecx, &edx);
	return !is_amd() && (eax & 0xff) >= 5;
}

static void cache_events(void)
{
	static const char *const caches[PERF_COUNT_HW_CACHE_MAX] = {
		"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
	};
	static const char *const counts[][2] = {
		{ "loads", "load-misses" },
		{ "stores", "store-misses" },
		{ "prefetches", "prefetch-misses" },
	};
	unsigned int compared = 0;

	for (unsigned int i = 0; i < PERF_COUNT_HW_CACHE_MAX * 6; i++) {
		unsigned int cache = i / 6, operation = i / 2 % 3, result = i % 2;
		char name[32];

		snprintf(name, sizeof(name), "%s-%s", caches[cache], counts[operation][result]);
		if (has_old_responses() &&
		    (cache == PERF_COUNT_HW_CACHE_LL || cache == PERF_COUNT_HW_CACHE_NODE))
			continue;
		compared += compare(name, PERF_TYPE_HW_CACHE,
				    cache | operation << 8 | result << 16);
	}
	print_message("%s: %u cache events agree\n", chip->name, compared);
	require(compared >= 10, "too few to show anything");
}

static void generic_events(void)
{
	static const char *const names[] = {
		[PERF_COUNT_HW_CPU_CYCLES] = "cycles",
		[PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
		[PERF_COUNT_HW_CACHE_REFERENCES] = "cache-references",
		[PERF_COUNT_HW_CACHE_MISSES] = "cache-misses",
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branches",
		[PERF_COUNT_HW_BRANCH_MISSES] = "branch-misses",
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++)
		require(compare(names[i], PERF_TYPE_HARDWARE, i), "%s is missing", names[i]);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		core_test(cache_events),
		core_test(generic_events),
	};

	catalog = rawpmu_catalog_open(NULL, NULL);
	if (!catalog) {
		fprintf(stderr, "%s\n", rawpmu_error());
		return 1;
	}
	return run_cases(cases, argc, argv);
}
