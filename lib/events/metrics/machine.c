// SPDX-License-Identifier: LGPL-2.1-or-later
/* The literals of perf's formulas, from sysfs and CPUID. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "events/cpu/host.h"
#include "events/metrics/machine.h"
#include "rawpmu-metrics.h"

#define CPU_FOLDER	"/sys/devices/system/cpu"

enum literal {
	SMT_ON, CORE_WIDE, TARGET_CPU, CPUS, CPUS_ONLINE, CORES, DIES, PACKAGES, HAS_PMEM, TSC_FREQ,
	SLOTS,
};

static const char *const names[NR_LITERALS] = {
	"smt_on", "core_wide", "target_cpu", "num_cpus", "num_cpus_online", "num_cores",
	"num_dies", "num_packages", "has_pmem", "system_tsc_freq", "slots",
};

/* The number that the file starts with, or -1. */
static long first_number(const char *path)
{
	FILE *file = fopen(path, "re");
	long number = -1;
	char text[16];

	if (!file)
		return -1;
	if (fgets(text, sizeof(text), file))
		number = strtol(text, NULL, 0);
	fclose(file);
	return number;
}

/* Each core, die or package has one CPU that comes first in its list. */
static int64_t count_units(const char *unit)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF), count = 0;
	char path[128];

	for (long cpu = 0; cpu < nr_cpus; cpu++) {
		snprintf(path, sizeof(path), CPU_FOLDER "/cpu%ld/topology/%s_cpus_list", cpu, unit);
		count += first_number(path) == cpu;
	}
	return count ?: -1;
}

/* An Arm core's width, which the kernel has read from PMMIR_EL1. Older cores have 0 there. */
static int64_t count_slots(void)
{
	long slots = -1;
	glob_t found;

	if (!glob("/sys/bus/event_source/devices/*/caps/slots", 0, NULL, &found))
		slots = first_number(found.gl_pathv[0]);
	globfree(&found);
	return slots ?: -1;
}

static int64_t ask(struct machine *machine, enum literal literal)
{
	switch (literal) {
	case SMT_ON:
		return first_number(CPU_FOLDER "/smt/active") > 0;
	case CORE_WIDE:
		/* Without SMT a thread has its core to itself, and fewer events give the same. */
		return machine->flags & RAWPMU_METRIC_WHOLE_CORES ||
		       first_number(CPU_FOLDER "/smt/active") <= 0;
	case TARGET_CPU:
		return !!(machine->flags & RAWPMU_METRIC_CPUS);
	case CPUS:
		return sysconf(_SC_NPROCESSORS_CONF);
	case CPUS_ONLINE:
		return sysconf(_SC_NPROCESSORS_ONLN);
	case CORES:
		return count_units("core");
	case DIES:
		return count_units("die");
	case PACKAGES:
		return count_units("package");
	case HAS_PMEM:
		return !access("/sys/firmware/acpi/tables/NFIT", F_OK);
	case SLOTS:
		return count_slots();
	default:
		return host_tsc_hz() ?: -1;
	}
}

int64_t machine_literal(struct machine *machine, const char *name)
{
	for (int i = 0; i < NR_LITERALS; i++) {
		if (strcasecmp(name, names[i]) != 0)
			continue;
		if (!machine->asked[i])
			machine->values[i] = ask(machine, i);
		machine->asked[i] = true;
		return machine->values[i];
	}
	return -1;
}
