/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of rawpmu msr, and the actions that carry it out. */
#ifndef MSR_H
#define MSR_H

#include "common/cpus.h"
#include "common/message.h"
#include "msr/msr-text.h"

/* What an action can be given. */
enum {
	TAKES_CPUS = 1, TAKES_BITS = 2, TAKES_FORMAT = 4, TAKES_JSON = 8, TAKES_CMD = 16,
	TAKES_NO_READ_BACK = 32, TAKES_NO_UNDO = 64, TAKES_GROUP = 128,
};

struct msr_request {
	unsigned int given;	/* TAKES_* */
	const char *cpu_list;	/* NULL for all */
	const char *bitfield;
	const char *user;
	const char *group;
	struct number_format format;
	char **operands;	/* those after the action's name */
	int nr_operands;
	char **cmd;		/* what follows --, or NULL */
};

/* The actions return our exit status. These are in msr-access.c. */
int msr_read(const struct msr_request *request);
int msr_write(const struct msr_request *request);
int msr_restore(const struct msr_request *request);

/* msr-allow.c */
int msr_load_allowlist(const struct msr_request *request);
int msr_print_allowlist(const struct msr_request *request);

/* After a batch has failed: says why, with every line of an allowlist that it needs. */
void msr_explain_refusal(struct rawpmu *pmu, struct cpus cpus, const struct rawpmu_msr_op *ops,
			 int nr_ops);

static inline struct rawpmu *msr_open(void)
{
	struct rawpmu *pmu = rawpmu_msr_open();

	if (!pmu)
		die("%s", rawpmu_error());
	return pmu;
}

static inline struct cpus msr_chosen_cpus(const struct msr_request *request)
{
	return request->cpu_list ? parse_cpus("-p", request->cpu_list) : online_cpus();
}

#endif /* MSR_H */
