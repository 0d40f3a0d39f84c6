// SPDX-License-Identifier: GPL-2.0
/* rawpmu msr: parses the command line, and picks the action. */
#include <limits.h>
#include <string.h>

#include "array-size.h"
#include "common/command.h"
#include "msr/msr.h"

enum {
	OPTION_JSON = OPTION_LONG_ONLY, OPTION_CPU, OPTION_USER, OPTION_NO_READ_BACK, OPTION_NO_UNDO,
	OPTION_GROUP,
};

static const struct option_spec options[] = {
	{ 'p', "processor", "CPUS", "use these CPUs, such as 1 or 0,2-5 (default: 0; with CMD, all)" },
	{ OPTION_CPU, "cpu", "CPUS", "the same" },
	{ 'a', "all", NULL, "use every online CPU" },
	{ 'f', "bitfield", "H:L", "read or write only bits H down to L" },
	{ 'x', "hexadecimal", NULL, "print just the value, in hexadecimal" },
	{ 'X', "capital-hex", NULL, "the same in capitals" },
	{ 'd', "decimal", NULL, "the same in signed decimal" },
	{ 'u', "unsigned", NULL, "the same in unsigned decimal" },
	{ 'o', "octal", NULL, "the same in octal" },
	{ 'r', "raw", NULL, "the same as eight bytes, lowest first" },
	{ 'c', "c-language", NULL, "print it as a C constant" },
	{ '0', "zero-pad", NULL, "print it with leading zeros" },
	JSON_OPTION(OPTION_JSON),
	{ OPTION_USER, "user", "NAME", "run CMD as this user" },
	{ OPTION_NO_READ_BACK, "no-read-back", NULL, "accept a write that REG does not then hold" },
	{ OPTION_NO_UNDO, "no-undo", NULL, "REG takes commands: never read or write it back" },
	{ OPTION_GROUP, "group", "GROUP", "with allow, give the file's registers to this group" },
	{}
};

static int list_names(const struct msr_request *request)
{
	print_msr_names(request->nr_operands ? request->operands[0] : "");
	return 0;
}

static const struct action {
	const char *name;
	int (*run)(const struct msr_request *request);
	int max_operands;
	unsigned int takes;
} actions[] = {
	{ "read", msr_read, INT_MAX, TAKES_CPUS | TAKES_BITS | TAKES_FORMAT | TAKES_JSON },
	{ "write", msr_write, INT_MAX,
	  TAKES_CPUS | TAKES_BITS | TAKES_CMD | TAKES_NO_READ_BACK | TAKES_NO_UNDO },
	{ "restore", msr_restore, 0, 0 },
	{ "allow", msr_load_allowlist, 1, TAKES_GROUP },
	{ "allowed", msr_print_allowlist, 0, TAKES_CPUS },
	{ "list", list_names, 1, 0 },
};

static const struct action *find_action(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (!strcmp(name, actions[i].name))
			return &actions[i];
	}
	usage_error("unknown action '%s'", name);
}

static void check_given(const struct action *action, const struct msr_request *request)
{
	static const char *const names[] = {
		"-p or -a", "-f", "a number format", "--json", "a command", "--no-read-back",
		"--no-undo", "--group",
	};
	unsigned int unwanted = request->given & ~action->takes;

	if (unwanted)
		usage_error("'%s' does not take %s", action->name, names[__builtin_ctz(unwanted)]);
	if (request->given & TAKES_JSON && request->given & TAKES_FORMAT)
		usage_error("give --json or a number format, not both");
	if (request->user && !request->cmd)
		usage_error("--user goes with a command");
	if (request->cmd && !request->cmd[0])
		usage_error("no command follows --");
	if (request->nr_operands > action->max_operands)
		usage_error("unexpected argument '%s'", request->operands[action->max_operands]);
}

/* Returns its TAKES_*. */
static unsigned int take_option(struct msr_request *request, int key)
{
	switch (key) {
	case 'a':
	case 'p':
	case OPTION_CPU:
		request->cpu_list = key == 'a' ? NULL : optarg;
		return TAKES_CPUS;
	case 'f':
		request->bitfield = optarg;
		return TAKES_BITS;
	case 'c':
		request->format.c_constant = true;
		return TAKES_FORMAT;
	case '0':
		request->format.zero_pad = true;
		return TAKES_FORMAT;
	case OPTION_JSON:
		return TAKES_JSON;
	case OPTION_NO_READ_BACK:
		return TAKES_NO_READ_BACK;
	case OPTION_NO_UNDO:
		return TAKES_NO_UNDO;
	case OPTION_GROUP:
		request->group = optarg;
		return TAKES_GROUP;
	case OPTION_USER:
		request->user = optarg;
		return 0;
	default:
		request->format.radix = (char)key;
		return TAKES_FORMAT;
	}
}

static int run_msr(int argc, char **argv)
{
	struct msr_request request = { .cpu_list = "0", .format.radix = 'x' };
	const struct action *action;
	int ours = 1, key;

	/* Options may stand anywhere before the command, as with rdmsr. */
	while (ours < argc && strcmp(argv[ours], "--") != 0)
		ours++;
	if (ours < argc) {
		request.cmd = argv + ours + 1;
		request.given = TAKES_CMD;
		request.cpu_list = NULL;
		set_command(msr_command.name, request.cmd[0] != NULL);
	}
	while ((key = next_option(&msr_command, ours, argv)) != -1)
		request.given |= take_option(&request, key);

	if (optind == ours)
		usage_error("give an action, such as read, write or restore");
	action = find_action(argv[optind]);
	request.operands = argv + optind + 1;
	request.nr_operands = ours - optind - 1;
	check_given(action, &request);
	return action->run(&request);
}

const struct command msr_command = {
	.name = "msr",
	.synopsis = "[OPTION...] ACTION",
	.summary = "Read and write model-specific registers, and undo the writes",
	.options = options,
	.notes = "Actions:\n"
		 "  read REG...                     show registers, known ones field by field\n"
		 "  write REG VALUE... [-- CMD...]  write while CMD runs, or else until restore\n"
		 "  restore                         undo the writes that had no CMD\n"
		 "  allow FILE                      widen the allowlist; FILE has msr-safe's format\n"
		 "  allowed                         show the allowlist in force\n"
		 "  list [TEXT]                     show the names of registers and their fields\n"
		 "\n"
		 "REG is a name or a number, and REG.FIELD is one field of it.\n"
		 "VALUE is a number, or 'ones' for every bit that the built-in allowlist has.\n"
		 "Several writes are made together, or not at all, and each is read back.\n"
		 "Called as rdmsr or wrmsr, the command takes the place of msr-tools'.",
	.run = run_msr,
};
