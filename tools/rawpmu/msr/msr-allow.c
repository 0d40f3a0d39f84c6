// SPDX-License-Identifier: GPL-2.0
/* The actions allow and allowed of rawpmu msr, and the lines that a refused batch needs. */
#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "msr/msr.h"

int msr_load_allowlist(const struct msr_request *request)
{
	struct rawpmu_msr_grant *rules;
	const char *path;
	struct rawpmu *pmu;
	int count;

	if (!request->nr_operands)
		usage_error("give an allowlist file, or /dev/null to unload the present one");
	path = strcmp(request->operands[0], "-") ? request->operands[0] : "/dev/stdin";
	count = rawpmu_msr_read_grants(path, request->group, &rules);
	if (count < 0)
		die("%s", rawpmu_error());

	pmu = msr_open();
	if (rawpmu_msr_grant(pmu, rules, count))
		die("%s", rawpmu_error());
	rawpmu_close(pmu);
	free(rules);
	return 0;
}

static void print_line(FILE *file, uint32_t address, uint64_t mask, uint32_t gid)
{
	const struct group *group = gid == RAWPMU_MSR_NO_GROUP ? NULL : getgrgid(gid);
	char name[RAWPMU_MSR_NAME_SIZE];

	fprintf(file, "0x%08X 0x%016" PRIX64, address, mask);
	/* A name with a blank in it could not be read back. */
	if (group && !group->gr_name[strcspn(group->gr_name, " \t#")])
		fprintf(file, " @%s", group->gr_name);
	else if (gid != RAWPMU_MSR_NO_GROUP)
		fprintf(file, " @%u", gid);
	if (rawpmu_msr_name(address, name))
		fprintf(file, " # %s", name);
	putc('\n', file);
}

int msr_print_allowlist(const struct msr_request *request)
{
	struct cpus cpus = msr_chosen_cpus(request);
	struct rawpmu_msr_grant *grants;
	struct rawpmu_msr_rule *rules;
	int nr_rules, nr_grants;
	struct rawpmu *pmu;

	if (cpus.count > 1)
		usage_error("the allowlist is shown for one CPU at a time");
	pmu = msr_open();
	nr_rules = rawpmu_msr_allowed(pmu, cpus.ids[0], &rules);
	nr_grants = nr_rules < 0 ? -1 : rawpmu_msr_granted(pmu, &grants);
	if (nr_grants < 0)
		die("%s", rawpmu_error());
	rawpmu_close(pmu);

	for (int i = 0; i < nr_rules; i++)
		print_line(stdout, rules[i].address, rules[i].mask, RAWPMU_MSR_NO_GROUP);
	for (int i = 0; i < nr_grants; i++)
		print_line(stdout, grants[i].address, grants[i].mask, grants[i].gid);
	free(grants);
	free(rules);
	free(cpus.ids);
	return 0;
}

/* The module's message has room for only a few lines, so several are given again as a file. */
void msr_explain_refusal(struct rawpmu *pmu, struct cpus cpus, const struct rawpmu_msr_op *ops,
			 int nr_ops)
{
	struct rawpmu_msr_rule rules[RAWPMU_MSR_MAX_OPS];
	bool forbidden = errno == EACCES;
	char *cause = allocated(strdup(rawpmu_error()));
	char *lines = strstr(cause, "the batch: ");
	int count = forbidden && lines ?
		    rawpmu_msr_needs(pmu, cpus.ids, cpus.count, ops, nr_ops, rules) : 0;

	if (count > 0)
		lines[strlen("the batch:")] = '\0';
	note("%s", cause);
	for (int i = 0; i < count; i++)
		print_line(stderr, rules[i].address, rules[i].mask, RAWPMU_MSR_NO_GROUP);
	free(cause);
}
