// SPDX-License-Identifier: GPL-2.0
/* What stands in for the commands that are x86-64's alone. */
#include "common/command.h"
#include "common/message.h"

static int refuse(int argc, char **argv)
{
	die("%s is for x86-64 only", argv[0]);
}

#define X86_ONLY(command, has_cmd) {				\
	.name = (command),					\
	.synopsis = "...",					\
	.summary = "For x86-64 only",				\
	.options = (const struct option_spec[]){ {} },		\
	.runs_cmd = (has_cmd),					\
	.run = refuse,						\
}

const struct command guard_command = X86_ONLY("guard", true);
const struct command learn_command = X86_ONLY("learn", true);
const struct command measure_command = X86_ONLY("measure", false);
const struct command scan_command = X86_ONLY("scan", false);
