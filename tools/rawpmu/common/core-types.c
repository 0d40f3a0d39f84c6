// SPDX-License-Identifier: GPL-2.0
/* Sorts the CPUs by type of core. */
#include "common/core-types.h"
#include "common/message.h"

/* Where two kinds of core share a type, it has the counters that both have. */
static void take_info(const struct rawpmu_core_info *info, void *arg)
{
	struct core_type *core = arg;

	if (info->core_type != core->type)
		return;
	if (!core->info.general)
		core->info = *info;
	core->info.general &= info->general;
	core->info.fixed &= info->fixed;
}

unsigned int find_core_types(struct core_type types[MAX_CORE_TYPES])
{
	bool hybrid = cpu_is_hybrid();
	struct cpu_mask allowed;
	unsigned int count = 0;
	__u32 first_atom = 0;

	if (sched_getaffinity(0, sizeof(allowed), allowed.sets))
		die("cannot tell which CPUs to run on: %m");
	for (int cpu = 0; cpu < CPU_LIMIT; cpu++) {
		unsigned int type, i = 0;

		if (!CPU_ISSET_S(cpu, sizeof(allowed), allowed.sets))
			continue;
		type = hybrid ? core_type_of(cpu, &first_atom) : 0;
		while (i < count && types[i].type != type)
			i++;
		if (i == MAX_CORE_TYPES)
			die("this CPU has more than %d types of core", MAX_CORE_TYPES);
		if (i == count)
			types[count++] = (struct core_type){
				.type = type, .first_cpu = cpu, .other_cpu = -1
			};
		else
			types[i].other_cpu = cpu;
		CPU_SET_S(cpu, sizeof(allowed), types[i].cpus.sets);
	}
	run_on(&allowed);

	for (unsigned int i = 0; i < count; i++) {
		if (count > 1)
			types[i].other_cpu = types[(i + 1) % count].first_cpu;
		if (rawpmu_list_cores(take_info, &types[i]))
			die("%s", rawpmu_error());
	}
	return count;
}
