// SPDX-License-Identifier: GPL-2.0
/* Ratios go by the events' names, so that a plain run need not read any table of metrics. */
#include <string.h>

#include "array-size.h"
#include "stat/ratio.h"

#define CYCLES		"|cycles|cpu-cycles|cpu_clk_unhalted.thread|cpu_clk_unhalted.core|"
#define BRANCHES	"|branches|branch-instructions|br_inst_retired.all_branches|"

static const struct {
	const char *event, *per;	/* the spellings of each */
	const char *name, *text;
	double factor;
} ratios[] = {
	{ "|instructions|inst_retired.any|", CYCLES, "ipc", "insn per cycle", 1 },
	{ "|branch-misses|br_misp_retired.all_branches|", BRANCHES, "branch_miss_rate",
	  "% of all branches", 100 },
	{ "|cache-misses|", "|cache-references|", "cache_miss_rate", "% of all cache refs", 100 },
	{ "|l1-dcache-load-misses|", "|l1-dcache-loads|", "l1d_miss_rate", "% of all L1D loads", 100 },
	{ "|l1-icache-load-misses|", "|l1-icache-loads|", "l1i_miss_rate", "% of all L1I loads", 100 },
	{ "|llc-load-misses|", "|llc-loads|", "llc_miss_rate", "% of all LLC loads", 100 },
	{ "|dtlb-load-misses|", "|dtlb-loads|", "dtlb_miss_rate", "% of all dTLB loads", 100 },
	{ "|itlb-load-misses|", "|itlb-loads|", "itlb_miss_rate", "% of all iTLB loads", 100 },
};

/* Whether the name is one of the spellings, with no more than a PMU and modes around it. */
static bool is_spelt(const char *name, const char *spellings)
{
	const char *slash = strchr(name, '/');
	size_t length;

	name = slash ? slash + 1 : name;
	length = strcspn(name, ":/");
	if (name[length + strspn(name + length, ":/uk")])
		return false;
	for (; spellings[1]; spellings = strchr(spellings + 1, '|')) {
		if (!strncasecmp(spellings + 1, name, length) && spellings[1 + length] == '|')
			return true;
	}
	return false;
}

static bool count_alike(const struct stat_count *a, const struct stat_count *b)
{
	const struct rawpmu_encoding *left = a->event.encodings, *right = b->event.encodings;

	return a->event.nr_encodings == b->event.nr_encodings && left->user == right->user &&
	       left->kernel == right->kernel && left->core_type == right->core_type;
}

static bool is_usable(const struct stat_result *result)
{
	return result->runs && !result->disturbed;
}

static struct stat_ratio ratio_of_counts(const struct stat_schedule *schedule,
					 const struct stat_result *results, size_t count)
{
	const struct stat_count *ours = &schedule->counts[count];

	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++) {
		if (!is_spelt(ours->event.name, ratios[i].event))
			continue;
		for (size_t per = 0; per < schedule->request->nr_events; per++) {
			const struct stat_count *other = &schedule->counts[per];

			if (other->pass == ours->pass && count_alike(ours, other) &&
			    is_usable(&results[per]) && results[per].mean &&
			    is_spelt(other->event.name, ratios[i].per))
				return (struct stat_ratio){
					ratios[i].name, ratios[i].text,
					ratios[i].factor *
					(double)(results[count].mean / results[per].mean),
				};
		}
	}
	return (struct stat_ratio){};
}

struct stat_ratio ratio_of(const struct stat_schedule *schedule, const struct stat_result *results,
			   size_t count)
{
	const struct stat_result *result = &results[count];
	double per_ns;

	if (!is_usable(result) || !result->elapsed_ns)
		return (struct stat_ratio){};
	per_ns = (double)(result->mean * result->reads / result->elapsed_ns);
	if (schedule->counts[count].source == SOURCE_ENERGY)
		return (struct stat_ratio){ "watts", "watts", per_ns * 1e9 * JOULES_PER_COUNT };
	if (is_clock(&schedule->counts[count].event))
		return (struct stat_ratio){ "CPUs_utilized", "CPUs utilized", per_ns };
	return ratio_of_counts(schedule, results, count);
}
