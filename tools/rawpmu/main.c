// SPDX-License-Identifier: GPL-2.0
/* Picks the subcommand. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array-size.h"
#include "common/command.h"
#include "common/message.h"
#include "lazy/lazy.h"
#include "msr/drop-in.h"
#include "rawpmu.h"

static const struct command *const commands[] = {
	&trace_command,
	&record_command,
	&report_command,
	&export_command,
	&snapshot_command,
	&stat_command,
	&measure_command,
	&guard_command,
	&learn_command,
	&scan_command,
	&events_command,
	&encode_command,
	&decode_command,
	&msr_command,
	&doctor_command,
	&selftest_command,
	&status_command,
	&monitor_command,
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(name, commands[i]->name))
			return commands[i];
	}
	usage_error("unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

static void print_overview(void)
{
	puts("Usage: rawpmu COMMAND [OPTION...]\n\n"
	     "Direct, exact access to performance hardware.\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-10s %s\n", commands[i]->name, commands[i]->summary);
	puts("\n'rawpmu help COMMAND' lists a command's options, and 'rawpmu --version' the version.");
}

/* Otherwise the next file opened would take a closed stream's place, and get its text. */
static void reserve_closed_streams(void)
{
	int fd;

	do {
		fd = open("/", O_PATH | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static int dispatch(int argc, char **argv)
{
	const struct command *command;

	if (!argc)
		usage_error("no command given");
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V")) {
		puts("rawpmu " RAWPMU_VERSION);
		return 0;
	}
	if (!strcmp(argv[0], "help") || !strcmp(argv[0], "--help") || !strcmp(argv[0], "-h")) {
		if (argc > 1)
			print_help(find_command(argv[1]));
		else
			print_overview();
		return 0;
	}

	command = find_command(argv[0]);
	set_command(command->name, command->runs_cmd);
	return command->run(argc, argv);
}

int main(int argc, char **argv)
{
	reserve_closed_streams();
	lazy_reserve_descriptor();
	finish(argc && is_msr_tools_name(argv[0]) ? run_as_msr_tools(argc, argv) :
						    dispatch(argc - 1, argv + 1));
}
