// SPDX-License-Identifier: GPL-2.0
/* The actions allow and allowed of rawpmu msr. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/msr.h"

int msr_load_allowlist(const struct msr_request *request)
{
	struct rawpmu_msr_rule *rules;
	const char *path;
	struct rawpmu *pmu;
	int count;

	if (!request->nr_operands)
		usage_error("give an allowlist file, or /dev/null to unload the present one");
	path = strcmp(request->operands[0], "-") ? request->operands[0] : "/dev/stdin";
	count = rawpmu_msr_read_allowlist(path, &rules);
	if (count < 0)
		die("%s", rawpmu_error());

	pmu = msr_open();
	if (rawpmu_msr_allow(pmu, rules, count))
		die("%s", rawpmu_error());
	rawpmu_close(pmu);
	free(rules);
	return 0;
}

int msr_print_allowlist(const struct msr_request *request)
{
	char name[RAWPMU_MSR_NAME_SIZE];
	struct cpus cpus = msr_chosen_cpus(request);
	struct rawpmu_msr_rule *rules;
	struct rawpmu *pmu;
	int count;

	if (cpus.count > 1)
		usage_error("the allowlist is shown for one CPU at a time");
	pmu = msr_open();
	count = rawpmu_msr_allowed(pmu, cpus.ids[0], &rules);
	if (count < 0)
		die("%s", rawpmu_error());
	rawpmu_close(pmu);

	for (int i = 0; i < count; i++) {
		printf("0x%08X 0x%016llX", rules[i].address, rules[i].mask);
		if (rawpmu_msr_name(rules[i].address, name))
			printf(" # %s", name);
		putchar('\n');
	}
	free(rules);
	free(cpus.ids);
	return 0;
}
