/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the gate's files share. */
#ifndef GATE_H
#define GATE_H

#include <linux/filter.h>

#include "rawpmu-gate.h"

#define GATE_NAME_SIZE	32
#define GATE_X32_BIT	0x40000000

/* The kernel takes the rest of ipc's first argument for a version. */
#define GATE_SUBCALL_MASK	0xffff
#define GATE_LAST_SUBCALL	24

struct gate_choice {
	char name[GATE_NAME_SIZE];
	unsigned int argument;
	uint32_t bits;		/* 0 for every such call */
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

/* gate-names.c */
bool gate_has_subcalls(enum rawpmu_abi abi, int nr);
int gate_name(enum rawpmu_abi abi, int nr, uint32_t subcall, char name[GATE_NAME_SIZE]);
bool gate_knows(const char *name);

/* gate-filter.c. The caller frees program->filter. */
int gate_build_filter(const struct rawpmu_gate *gate, struct sock_fprog *program);

#endif /* GATE_H */
