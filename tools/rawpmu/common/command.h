/* SPDX-License-Identifier: GPL-2.0 */
/* A subcommand is one file that defines a struct command, which main.c lists. */
#ifndef COMMAND_H
#define COMMAND_H

#include <stdbool.h>

#include "common/options.h"

struct command {
	const char *name;
	const char *synopsis;		/* what follows the name */
	const char *summary;
	const struct option_spec *options;
	const char *notes;		/* the end of its help, or NULL */
	bool runs_cmd;			/* so its own failures exit with 125 */
	/* argv[0] is the name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

extern const struct command decode_command;
extern const struct command doctor_command;
extern const struct command encode_command;
extern const struct command events_command;
extern const struct command export_command;
extern const struct command guard_command;
extern const struct command learn_command;
extern const struct command measure_command;
extern const struct command monitor_command;
extern const struct command msr_command;
extern const struct command record_command;
extern const struct command report_command;
extern const struct command scan_command;
extern const struct command selftest_command;
extern const struct command snapshot_command;
extern const struct command stat_command;
extern const struct command status_command;
extern const struct command trace_command;

#endif /* COMMAND_H */
