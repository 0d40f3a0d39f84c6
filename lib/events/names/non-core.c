// SPDX-License-Identifier: LGPL-2.1-or-later
/* The events that no core counter counts, under perf's names. */
#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <linux/rawpmu_count.h>
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "events/names/non-core.h"
#include "rawpmu.h"

#define INTEL	(1U << VENDOR_INTEL | 1U << VENDOR_OTHER)
#define AMD	(1U << VENDOR_AMD | 1U << VENDOR_OTHER)
#define ALL	(~0U)

struct non_core {
	const char *pmu, *name, *alias, *summary;
	enum rawpmu_event_source source;
	unsigned int config;
	unsigned int code;	/* in perf's PMU */
	unsigned int vendors;	/* a bit for each enum vendor that has it */
};

#define FREE(pmu, name, id, code, vendors, summary) \
	{ pmu, name, NULL, summary, RAWPMU_EVENT_FREE_RUNNING, RAWPMU_FREE_##id, code, vendors }
#define SOFTWARE(name, alias, id, summary)						\
	{ "software", name, alias, summary, RAWPMU_EVENT_SOFTWARE, PERF_COUNT_SW_##id,	\
	  PERF_COUNT_SW_##id, ALL }
#define TOOL(name, id, code, summary) \
	{ "tool", name, NULL, summary, RAWPMU_EVENT_TOOL, RAWPMU_EVENT_##id, code, ALL }

static const struct non_core events[] = {
	FREE("msr", "tsc", TSC, 0, INTEL | AMD, "Ticks of the time stamp counter"),
	FREE("msr", "aperf", APERF, 1, INTEL | AMD, "Active cycles at the actual frequency"),
	FREE("msr", "mperf", MPERF, 2, INTEL | AMD, "Active cycles at the base frequency"),
	FREE("msr", "smi", SMI, 4, INTEL, "System management interrupts"),
	FREE("power", "energy-pkg", ENERGY_PKG, 2, INTEL | AMD, "Energy of the package"),
	FREE("power", "energy-cores", ENERGY_CORES, 1, INTEL, "Energy of all cores of the package"),
	FREE("power", "energy-gpu", ENERGY_GPU, 4, INTEL, "Energy of the integrated graphics"),
	FREE("power", "energy-ram", ENERGY_RAM, 3, INTEL, "Energy of the package's memory"),
	FREE("power", "energy-psys", ENERGY_PSYS, 5, INTEL, "Energy of the whole platform"),
	FREE("power_core", "energy-core", ENERGY_CORE, 1, AMD, "Energy of each core"),
	SOFTWARE("task-clock", NULL, TASK_CLOCK, "Time that the task ran"),
	SOFTWARE("cpu-clock", NULL, CPU_CLOCK, "Time by the CPU's clock"),
	SOFTWARE("context-switches", "cs", CONTEXT_SWITCHES, "Context switches"),
	SOFTWARE("cpu-migrations", "migrations", CPU_MIGRATIONS, "Moves to another CPU"),
	SOFTWARE("page-faults", "faults", PAGE_FAULTS, "Page faults"),
	SOFTWARE("minor-faults", NULL, PAGE_FAULTS_MIN, "Page faults that needed no I/O"),
	SOFTWARE("major-faults", NULL, PAGE_FAULTS_MAJ, "Page faults that needed I/O"),
	SOFTWARE("alignment-faults", NULL, ALIGNMENT_FAULTS, "Unaligned accesses that trapped"),
	SOFTWARE("emulation-faults", NULL, EMULATION_FAULTS, "Instructions that Linux emulated"),
	SOFTWARE("cgroup-switches", NULL, CGROUP_SWITCHES, "Context switches to another cgroup"),
	TOOL("duration_time", DURATION_TIME, 1, "Elapsed time"),
	TOOL("user_time", USER_TIME, 2, "CPU time in user mode"),
	TOOL("system_time", SYSTEM_TIME, 3, "CPU time in kernel mode"),
};

static const struct {
	const char *name, *perf;
} likwid_names[] = {
	{ "actual_cpu_clock", "aperf" },
	{ "max_cpu_clock", "mperf" },
	{ "pwr_pkg_energy", "energy-pkg" },
	{ "pwr_pp0_energy", "energy-cores" },
	{ "pwr_pp1_energy", "energy-gpu" },
	{ "pwr_dram_energy", "energy-ram" },
	{ "pwr_platform_energy", "energy-psys" },
	{ "rapl_pkg_energy", "energy-pkg" },
	{ "rapl_core_energy", "energy-core" },
};

#define for_each_event(event) \
	for ((event) = events; (event) < events + ARRAY_SIZE(events); (event)++)

static bool exists(const struct rawpmu_catalog *catalog, const struct non_core *row)
{
	return row->vendors >> catalog->cpu.vendor & 1;
}

static struct rawpmu_encoding encoding_of(const struct non_core *row)
{
	return (struct rawpmu_encoding){
		.config = row->config,
		.user = true,
		.kernel = true,
		.source = row->source,
	};
}

static int encode(const struct rawpmu_catalog *catalog, const struct non_core *row,
		  struct rawpmu_event *event)
{
	if (!exists(catalog, row))
		return rawpmu_fail(ENOENT, "%s has no counter for %s/%s/", catalog->cpu.id,
				   row->pmu, row->name);
	event->nr_encodings = 1;
	event->encodings[0] = encoding_of(row);
	return 1;
}

/* Appends the PMU's names to the error. */
static int add_choices(const struct rawpmu_catalog *catalog, const char *pmu)
{
	const char *separator = ": it has ";
	const struct non_core *row;

	for_each_event(row) {
		if (strcmp(pmu, row->pmu) != 0 || !exists(catalog, row))
			continue;
		rawpmu_fail(ENOENT, "%s%s%s", rawpmu_error(), separator, row->name);
		separator = ", ";
	}
	return -1;
}

bool non_core_is_pmu(const char *pmu)
{
	const struct non_core *row;

	for_each_event(row)
		if (!strcasecmp(pmu, row->pmu))
			return true;
	return false;
}

int non_core_find(const struct rawpmu_catalog *catalog, const char *pmu, const char *name,
		  struct rawpmu_event *event)
{
	const struct non_core *row;

	for (size_t i = 0; !pmu && i < ARRAY_SIZE(likwid_names); i++)
		if (!strcmp(name, likwid_names[i].name))
			name = likwid_names[i].perf;
	for_each_event(row)
		if ((!pmu || !strcmp(pmu, row->pmu)) &&
		    (!strcmp(name, row->name) || (row->alias && !strcmp(name, row->alias))))
			return encode(catalog, row, event);
	if (!pmu)
		return 0;
	rawpmu_fail(ENOENT, "rawpmu knows no '%s' in %s", name, pmu);
	return add_choices(catalog, pmu);
}

int non_core_find_code(const struct rawpmu_catalog *catalog, const char *pmu, uint64_t code,
		       struct rawpmu_event *event)
{
	const struct non_core *row;

	for_each_event(row)
		if (!strcmp(pmu, row->pmu) && code == row->code)
			return encode(catalog, row, event);
	rawpmu_fail(ENOENT, "rawpmu knows no event %#" PRIx64 " in %s", code, pmu);
	return add_choices(catalog, pmu);
}

int non_core_walk(const struct rawpmu_catalog *catalog, rawpmu_event_visitor *visit, void *arg)
{
	const struct non_core *row;
	int stop = 0;

	for_each_event(row) {
		bool is_free = row->source == RAWPMU_EVENT_FREE_RUNNING;
		char path[64];
		struct rawpmu_event_info info = {
			.name = is_free ? path : row->name,
			.summary = row->summary,
			.details = "",
			.source = is_free ? "free-running" : row->pmu,
			.encoding = encoding_of(row),
		};

		snprintf(path, sizeof(path), "%s/%s/", row->pmu, row->name);
		if (!stop && exists(catalog, row))
			stop = visit(&info, arg);
	}
	return stop;
}
