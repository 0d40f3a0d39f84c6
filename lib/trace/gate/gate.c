// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opening and closing a gate, and choosing its syscalls. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/failure.h"
#include "core/no-module.h"
#include "gate.h"
#include "rawpmu-syscalls.h"

static struct rawpmu_gate *new_gate(unsigned int flags, unsigned int known)
{
	struct rawpmu_gate *gate;

	if (flags & ~known) {
		rawpmu_fail(EINVAL, "unknown gate flags %#x", flags & ~known);
		return NULL;
	}
	gate = malloc(sizeof(*gate));
	if (!gate) {
		rawpmu_fail(ENOMEM, "%m");
		return NULL;
	}
	*gate = (struct rawpmu_gate){
		.flags = flags,
		.command_fd = -1,
		.status = -1,
		.listener = -1,
		.epoll_fd = epoll_create1(EPOLL_CLOEXEC),
	};
	if (gate->epoll_fd >= 0)
		return gate;
	rawpmu_fail(errno, "cannot make a gate: %m");
	free(gate);
	return NULL;
}

struct rawpmu_gate *rawpmu_gate_open(const struct rawpmu_trace_config *config,
				     unsigned int flags)
{
	struct rawpmu_trace_config ringless = {
		.size = sizeof(ringless),
		.flags = RAWPMU_TRACE_NO_RING | RAWPMU_TRACE_RESTART | (config ? config->flags : 0),
		.filter = config ? config->filter : 0,
		.depth = config ? config->depth : 0,
	};
	struct rawpmu_gate *gate = new_gate(flags, RAWPMU_GATE_ALLOW_GAPS);

	if (!gate)
		return NULL;
	gate->pmu = rawpmu_open_to_trace();
	if (gate->pmu && !rawpmu_trace(gate->pmu, &ringless))
		return gate;
	rawpmu_gate_close(gate);
	return NULL;
}

struct rawpmu_gate *rawpmu_gate_open_traced(struct rawpmu_trace_config *config, unsigned int flags,
					    rawpmu_follower *follow, void *arg)
{
	struct rawpmu_gate *gate = new_gate(flags, RAWPMU_GATE_ALLOW_GAPS | RAWPMU_GATE_STEP);

	if (!gate)
		return NULL;
	gate->follow = follow;
	gate->follow_arg = arg;
	if (!gate_open_source(gate, config))
		return gate;
	rawpmu_gate_close(gate);
	return NULL;
}

void rawpmu_gate_close(struct rawpmu_gate *gate)
{
	if (!gate)
		return;
	if (gate->listener >= 0)
		close(gate->listener);
	if (gate->command_fd >= 0)
		close(gate->command_fd);
	close(gate->epoll_fd);
	if (gate->source)
		rawpmu_source_close(gate->source);
	else
		rawpmu_close(gate->pmu);
	free(gate->with_payloads);
	free(gate->choices);
	free(gate);
}

struct rawpmu *rawpmu_gate_context(struct rawpmu_gate *gate)
{
	return gate->pmu;
}

int rawpmu_gate_status(const struct rawpmu_gate *gate)
{
	return gate->status;
}

static int add_choice(struct rawpmu_gate *gate, const char *name, unsigned int argument,
		      uint32_t bits, bool without)
{
	struct gate_choice *choice;
	int nr;

	if (gate->command)
		return rawpmu_fail(EINVAL, "syscalls must be chosen before the command starts");
	nr = rawpmu_syscall_parse_native(name);
	if (nr < 0)
		return -1;

	choice = reallocarray(gate->choices, gate->nr_choices + 1, sizeof(*choice));
	if (!choice)
		return rawpmu_fail(ENOMEM, "%m");
	gate->choices = choice;
	choice += gate->nr_choices++;
	*choice = (struct gate_choice){ .nr = nr, .argument = argument, .bits = bits, .without = without };
	snprintf(choice->name, sizeof(choice->name), "%s", name);
	return 0;
}

int rawpmu_gate_choose(struct rawpmu_gate *gate, const char *name)
{
	return add_choice(gate, name, 0, 0, false);
}

static int choose_by_bits(struct rawpmu_gate *gate, const char *name, unsigned int argument,
			  uint32_t bits, bool without)
{
	if (argument >= NR_ARGUMENTS)
		return rawpmu_fail(EINVAL, "argument %u is not between 0 and %d", argument,
				   NR_ARGUMENTS - 1);
	if (!bits)
		return rawpmu_fail(EINVAL, "no bits were given, so there is nothing to choose by");
	return add_choice(gate, name, argument, bits, without);
}

int rawpmu_gate_choose_bits(struct rawpmu_gate *gate, const char *name,
			    unsigned int argument, uint32_t bits)
{
	return choose_by_bits(gate, name, argument, bits, false);
}

int rawpmu_gate_choose_without_bits(struct rawpmu_gate *gate, const char *name,
				    unsigned int argument, uint32_t bits)
{
	return choose_by_bits(gate, name, argument, bits, true);
}
