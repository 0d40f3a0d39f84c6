// SPDX-License-Identifier: GPL-2.0
/* Chooses the exit status of a failure, and exits when memory runs out. */
#include <stdio.h>
#include <stdlib.h>

#include "common/exit-status.h"

static const char *command_name;
static bool command_runs_cmd;
static int chosen_status;

void set_command(const char *name, bool runs_cmd)
{
	command_name = name;
	command_runs_cmd = runs_cmd;
}

const char *running_command(void)
{
	return command_name;
}

void set_failure_status(int status)
{
	chosen_status = status;
}

int failure_status(void)
{
	return chosen_status ?: command_runs_cmd ? STATUS_OWN_FAILURE : STATUS_FAILURE;
}

int usage_status(void)
{
	return command_runs_cmd ? STATUS_OWN_FAILURE : STATUS_USAGE;
}

/* Not die(), which allocates. */
void *allocated(void *memory)
{
	if (!memory) {
		fputs("rawpmu: out of memory\n", stderr);
		exit(failure_status());
	}
	return memory;
}
