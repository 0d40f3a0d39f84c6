/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the gate's files share. */
#ifndef GATE_H
#define GATE_H

#include <linux/filter.h>

#include "rawpmu-gate.h"

struct gate_choice {
	char name[32];		/* as the caller spelled it */
	int nr;			/* in x86-64 */
	unsigned int argument;
	uint32_t bits;		/* 0 for every such call */
	bool without;		/* the calls that have none of the bits */
};

struct rawpmu_gate {
	struct rawpmu *pmu;
	unsigned int flags;
	struct gate_choice *choices;
	size_t nr_choices;

	pid_t command;		/* 0 before the spawn */
	int command_fd;		/* a pidfd, until the command is reaped */
	int status;
	int listener;		/* until the filter's last user has ended */
	uint64_t call_id;	/* of the call being judged */
};

/* In filter.c. The caller frees program->filter. */
int gate_build_filter(const struct rawpmu_gate *gate, struct sock_fprog *program);

#endif /* GATE_H */
