/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the gate's files share. */
#ifndef GATE_H
#define GATE_H

#include <errno.h>
#include <linux/filter.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "core/failure.h"
#include "rawpmu-gate.h"

#define NR_ARGUMENTS	6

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
	int epoll_fd;
	struct gate_choice *choices;
	size_t nr_choices;

	pid_t command;		/* 0 before the spawn */
	int command_fd;		/* a pidfd, until the command is reaped */
	int status;
	int listener;		/* until the filter's last user has ended */
	uint64_t call_id;	/* of the call being judged */
	struct rawpmu_snapshot call;
	struct rawpmu_inspection inspection;	/* of its thread, if there is a source */
	const struct rawpmu_places *places;	/* likewise */
	struct rawpmu_record *with_payloads;	/* NULL until it is first asked for */

	struct rawpmu_source *source;	/* or NULL; it owns @pmu */
	bool has_records;		/* until the source's have ended */
	rawpmu_follower *follow;
	void *follow_arg;
};

enum gate_event { GATE_CALLS, GATE_END, GATE_RECORDS, NR_GATE_EVENTS };

/* Makes rawpmu_gate_serve() wait for the descriptor. Returns 0 or -1. */
static inline int gate_watch(struct rawpmu_gate *gate, int fd, enum gate_event event)
{
	return epoll_ctl(gate->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN, { .u32 = event } }) ?
	       rawpmu_fail(errno, "cannot watch the command: %m") : 0;
}

/* Closing would not do, since our caller may have forked. */
static inline void gate_unwatch(struct rawpmu_gate *gate, int fd)
{
	epoll_ctl(gate->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
}

/* In records.c. These return 0 or -1. */
int gate_open_source(struct rawpmu_gate *gate, struct rawpmu_trace_config *config);

/* Gives the follower the records that there are now. */
int gate_follow(struct rawpmu_gate *gate);

/* Gives it all those before the waiting call, and finds that call's places. */
int gate_catch_up(struct rawpmu_gate *gate);

static inline bool gate_steps(const struct rawpmu_gate *gate)
{
	return gate->flags & RAWPMU_GATE_STEP;
}

/* In stepped.c. This sets the listener, and returns as rawpmu_source_spawn() does. */
pid_t gate_spawn_stepped(struct rawpmu_gate *gate, char *const argv[], int (*prepare)(void *arg), void *arg);
/* Fills in the call and its inspection. Returns 1, 0 once the tracer has ended, or -1. */
int gate_receive_stepped(struct rawpmu_gate *gate);
bool gate_stepped_still_waits(const struct rawpmu_gate *gate);
/* Returns 1 or -1. */
int gate_answer_stepped(struct rawpmu_gate *gate, bool allow);

/* In filter.c. The caller frees program->filter. */
int gate_build_filter(const struct rawpmu_gate *gate, struct sock_fprog *program);

#endif /* GATE_H */
