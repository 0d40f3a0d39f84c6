// SPDX-License-Identifier: GPL-2.0
/* Events that depend on caches, so their answers are wide ranges. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "array-size.h"
#include "selftest/meter.h"
#include "selftest/programs.h"

#define LINE		64
#define PAGE		4096
#define LEAF_LEVEL_2	0x80000006	/* its size in KiB is ECX's upper half */

/* Offcore requests with any response. Every core that has the registers takes these. */
#define READS			"0x10001"
#define READS_AND_WRITES	"0x10003"

/* Misses in 100 loads. Prefetches and page walks can add several to each. */
#define FEW		0, 10
#define ONE_EACH	50, 600

struct range {
	int low, high;
};

/* A ring of lines, linked in random order so that no prefetcher can follow it. */
static struct {
	char *base;
	unsigned int lines, stride;
} ring;

static uint32_t *link_of(unsigned int line)
{
	return (uint32_t *)(ring.base + (size_t)line * ring.stride);
}

static void make_ring(unsigned int lines, unsigned int stride)
{
	ring.lines = lines;
	ring.stride = stride;
	ring.base = mmap(NULL, (size_t)lines * stride, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (ring.base == MAP_FAILED)
		conclude(FAILED, "cannot map memory: %m");

	/* Each line goes in after a random earlier one. */
	for (unsigned int line = 1; line < lines; line++) {
		uint32_t *before = link_of(random() % line);

		*link_of(line) = *before;
		*before = line * stride;
	}
}

static void go_round(unsigned long loads)
{
	chase(ring.base, loads);
}

static void flush_ring(void)
{
	for (unsigned int line = 0; line < ring.lines; line++)
		__asm__ __volatile__("clflush %0" : : "m"(*link_of(line)));
	__asm__ __volatile__("mfence" : : : "memory");
}

static void expect_misses(struct meter *meter, unsigned int loads, struct range level_1,
			  struct range last_level)
{
	/* On Intel, LLC-load-misses needs an offcore register. On AMD, cache-misses is level 2. */
	static const char *const names[] = {
		"L1-dcache-load-misses", "cache-misses", "LLC-load-misses"
	};
	unsigned int added[ARRAY_SIZE(names)], count = 0;
	const struct rawpmu_core_info *info = &meter->env->core->info;

	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++) {
		if (count < (unsigned int)__builtin_popcount(info->general) &&
		    meter_add_named(meter, names[i]))
			added[count++] = i;
	}
	if (!count)
		conclude(NOT_VERIFIED, "no cache event of this core has a name");
	meter_start(meter);
	meter_least(meter, go_round, loads);

	add_detail("in 100 loads");
	for (unsigned int i = 0; i < count; i++) {
		struct range range = added[i] ? last_level : level_1;

		expect_between(names[added[i]], meter->counts[i] * 100 / loads, range.low,
			       range.high);
	}
}

static void check_level_1(const struct check_env *env)
{
	make_ring(8 * 1024 / LINE, LINE);
	expect_misses(&(struct meter){ .env = env }, 100 * ring.lines,
		      (struct range){ FEW }, (struct range){ FEW });
}

/* Well inside the second level, and well beyond the first, which on Lion Cove has 192 KiB. */
static void check_level_2(const struct check_env *env)
{
	unsigned int quarter = (read_cpuid(LEAF_LEVEL_2).ecx >> 16) / 4;

	make_ring(MAX(quarter, 128) * 1024 / LINE, LINE);
	expect_misses(&(struct meter){ .env = env }, 10 * ring.lines,
		      (struct range){ ONE_EACH }, (struct range){ FEW });
}

/* Flushed lines miss whatever the caches' size. One to a page, none is another's neighbour. */
static void make_sparse_ring(void)
{
	make_ring(512, PAGE + LINE);
}

static void check_memory(const struct check_env *env)
{
	make_sparse_ring();
	expect_misses(&(struct meter){ .env = env, .before_run = flush_ring }, ring.lines,
		      (struct range){ ONE_EACH }, (struct range){ ONE_EACH });
}

/* Two values at once need both registers, and the event code that reads each. */
static void check_offcore(const struct check_env *env)
{
	const struct rawpmu_core_info *info = &env->core->info;
	struct meter meter = { .env = env, .before_run = flush_ring };

	if (!info->offcore_bits[0] || !info->offcore_bits[1])
		conclude(NOT_APPLICABLE, "the module knows no offcore registers here");
	if (!meter_add_named(&meter, "LLC-loads,offcore_rsp=" READS) ||
	    !meter_add_named(&meter, "LLC-loads,offcore_rsp=" READS_AND_WRITES))
		conclude(NOT_VERIFIED, "this core's offcore event has no name");
	make_sparse_ring();
	meter_start(&meter);
	meter_least(&meter, go_round, ring.lines);

	add_detail("in 100 loads");
	expect_between("reads", meter.counts[0] * 100 / ring.lines, ONE_EACH);
	expect_between("reads and writes", meter.counts[1] * 100 / ring.lines, ONE_EACH);
}

const struct check cache_checks[] = {
	{ "cache-level-1", NEEDS_COUNTERS | NEEDS_SILICON, check_level_1 },
	{ "cache-level-2", NEEDS_COUNTERS | NEEDS_SILICON, check_level_2 },
	{ "cache-memory", NEEDS_COUNTERS | NEEDS_SILICON, check_memory },
	{ "offcore", NEEDS_COUNTERS | NEEDS_SILICON, check_offcore },
	{}
};
