// SPDX-License-Identifier: GPL-2.0
/* rawpmu msr: raw registers. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "array-size.h"
#include "child/child.h"
#include "common/claim-note.h"
#include "common/command.h"
#include "common/cpus.h"
#include "common/escape.h"
#include "common/message.h"
#include "msr/msr-text.h"

enum { OPTION_JSON = OPTION_LONG_ONLY, OPTION_USER, OPTION_NO_READ_BACK };

static const struct option_spec options[] = {
	{ 'p', "processor", "CPUS", "use these CPUs, such as 1 or 0,2-5 (default: 0; with CMD, all)" },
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
	{ OPTION_JSON, "json", NULL, "write one JSON object a line" },
	{ OPTION_USER, "user", "NAME", "run CMD as this user" },
	{ OPTION_NO_READ_BACK, "no-read-back", NULL, "accept a write that REG does not then hold" },
	{}
};

/* What an action can be given. */
enum {
	TAKES_CPUS = 1, TAKES_BITS = 2, TAKES_FORMAT = 4, TAKES_JSON = 8, TAKES_CMD = 16,
	TAKES_NO_READ_BACK = 32,
};

struct request {
	unsigned int given;	/* TAKES_* */
	const char *cpu_list;	/* NULL for all */
	const char *bitfield;
	const char *user;
	struct number_format format;
	char **operands;
	int nr_operands;
	char **cmd;
};

static struct rawpmu *open_context(void)
{
	struct rawpmu *pmu = rawpmu_open();

	if (!pmu)
		die("%s", rawpmu_error());
	return pmu;
}

static struct cpus chosen_cpus(const struct request *request)
{
	return request->cpu_list ? parse_cpus("-p", request->cpu_list) : online_cpus();
}

static struct msr_bits chosen_bits(const struct request *request, const char *text)
{
	struct msr_bits bits = parse_register(text);

	if (request->bitfield)
		parse_bitfield(request->bitfield, &bits);
	return bits;
}

static void check_batch_size(int nr_ops)
{
	if (nr_ops > RAWPMU_MSR_MAX_OPS)
		usage_error("give at most %d registers, not %d", RAWPMU_MSR_MAX_OPS, nr_ops);
}

static void print_value(const struct request *request, struct msr_bits bits, uint32_t cpu,
			uint64_t value)
{
	if (request->given & TAKES_JSON)
		print_msr_json(bits, cpu, value);
	else if (request->given & TAKES_FORMAT || bits.narrowed)
		print_msr_number(bits, value, request->format);
	else
		print_msr_fields(bits, cpu, value);
}

static int read_registers(const struct request *request)
{
	struct rawpmu_msr_op ops[RAWPMU_MSR_MAX_OPS] = {};
	struct msr_bits bits[RAWPMU_MSR_MAX_OPS];
	int count = request->nr_operands;
	struct rawpmu *pmu;
	struct cpus cpus;
	uint64_t *values;

	if (!count)
		usage_error("give a register to read");
	check_batch_size(count);
	for (int i = 0; i < count; i++) {
		bits[i] = chosen_bits(request, request->operands[i]);
		ops[i].address = bits[i].address;
	}
	cpus = chosen_cpus(request);

	values = allocated(calloc(cpus.count, count * sizeof(*values)));
	pmu = open_context();
	if (rawpmu_msr_batch(pmu, cpus.ids, cpus.count, ops, count, values, 0))
		die("%s", rawpmu_error());
	rawpmu_close(pmu);

	for (uint32_t row = 0; row < cpus.count; row++) {
		for (int i = 0; i < count; i++)
			print_value(request, bits[i], cpus.ids[row], values[row * count + i]);
	}
	free(values);
	free(cpus.ids);
	return 0;
}

static bool watchdog_is_paused(void)
{
	struct rawpmu_caps *caps = rawpmu_get_caps();
	bool paused = caps && caps->claim & RAWPMU_CLAIM_STATE_WATCHDOG_PAUSED;

	free(caps);
	return paused;
}

struct writes {
	struct rawpmu_msr_op ops[RAWPMU_MSR_MAX_OPS];
	int count;
	struct cpus cpus;
	bool noted;
};

/* No two contexts hold one register on one CPU. */
static bool is_ours(const struct writes *writes, const struct rawpmu_held_msr *held)
{
	bool cpu = false, address = false;

	for (uint32_t i = 0; i < writes->cpus.count; i++)
		cpu |= writes->cpus.ids[i] == held->cpu;
	for (int i = 0; i < writes->count; i++)
		address |= writes->ops[i].address == held->address;
	return cpu && address;
}

static void note_overwritten(const struct rawpmu_held_msr *held, void *arg)
{
	struct writes *writes = arg;

	if (!held->overwritten || writes->noted || !is_ours(writes, held))
		return;
	note("the write did not last while the command ran: %s of CPU %u went from %#" PRIx64
	     " to %#" PRIx64, register_label(held->address), held->cpu, held->written, held->value);
	writes->noted = true;
}

static int run_with_writes(const struct request *request, struct rawpmu *pmu, struct writes *writes)
{
	int status;

	note_claim(pmu);
	/* A CPU that comes online later has not been written. */
	if (!request->cpu_list)
		stay_on_cpus(writes->cpus);
	child_start(NULL, request->cmd);
	status = child_wait();
	if (rawpmu_msr_list_held(note_overwritten, writes) || rawpmu_msr_restore(pmu, 0))
		die("%s", rawpmu_error());
	return status;
}

static int write_registers(const struct request *request)
{
	struct writes writes = { .count = request->nr_operands / 2 };
	char **operand = request->operands;
	struct rawpmu *pmu;
	bool was_paused;
	int status = 0;

	if (!writes.count || request->nr_operands % 2)
		usage_error("give a value after each register to write, and -- before a command");
	check_batch_size(writes.count);
	for (int i = 0; i < writes.count; i++, operand += 2) {
		writes.ops[i] = parse_write(chosen_bits(request, operand[0]), operand[1]);
		if (request->given & TAKES_NO_READ_BACK)
			writes.ops[i].flags |= RAWPMU_MSR_OP_NO_READ_BACK;
	}
	writes.cpus = chosen_cpus(request);
	if (request->user)
		child_set_user(request->user);

	pmu = open_context();
	was_paused = request->cmd || watchdog_is_paused();
	if (rawpmu_msr_batch(pmu, writes.cpus.ids, writes.cpus.count, writes.ops, writes.count, NULL,
			     request->cmd ? 0 : RAWPMU_MSR_KEEP))
		die("%s", rawpmu_error());

	if (request->cmd)
		status = run_with_writes(request, pmu, &writes);
	else if (!was_paused && watchdog_is_paused())
		note("the NMI watchdog is paused until 'rawpmu msr restore'");
	rawpmu_close(pmu);
	free(writes.cpus.ids);
	return status;
}

static void check_operands(const struct request *request, int most)
{
	if (request->nr_operands > most)
		usage_error("unexpected argument '%s'", request->operands[most]);
}

static int restore_registers(const struct request *request)
{
	struct rawpmu *pmu;

	check_operands(request, 0);
	pmu = open_context();
	if (rawpmu_msr_restore(pmu, RAWPMU_MSR_KEEP))
		die("%s", rawpmu_error());
	rawpmu_close(pmu);
	return 0;
}

static int load_allowlist(const struct request *request)
{
	struct rawpmu_msr_rule *rules;
	const char *path;
	struct rawpmu *pmu;
	int count;

	if (!request->nr_operands)
		usage_error("give an allowlist file, or /dev/null to unload the present one");
	check_operands(request, 1);
	path = strcmp(request->operands[0], "-") ? request->operands[0] : "/dev/stdin";
	count = rawpmu_msr_read_allowlist(path, &rules);
	if (count < 0)
		die("%s", rawpmu_error());

	pmu = open_context();
	if (rawpmu_msr_allow(pmu, rules, count))
		die("%s", rawpmu_error());
	rawpmu_close(pmu);
	free(rules);
	return 0;
}

static int print_allowlist(const struct request *request)
{
	char name[RAWPMU_MSR_NAME_SIZE];
	struct cpus cpus = chosen_cpus(request);
	struct rawpmu_msr_rule *rules;
	struct rawpmu *pmu;
	int count;

	check_operands(request, 0);
	if (cpus.count > 1)
		usage_error("the allowlist is shown for one CPU at a time");
	pmu = open_context();
	count = rawpmu_msr_allowed(pmu, cpus.ids[0], &rules);
	if (count < 0)
		die("%s", rawpmu_error());
	rawpmu_close(pmu);

	for (int i = 0; i < count; i++) {
		printf("0x%08X 0x%016llX", rules[i].address, rules[i].mask);
		if (rawpmu_msr_name(rules[i].address, name))
			printf(" # %s", name);
		putchar('\n');
	}
	free(rules);
	free(cpus.ids);
	return 0;
}

static int list_names(const struct request *request)
{
	const char *pattern = request->nr_operands ? request->operands[0] : "";
	char name[RAWPMU_MSR_NAME_SIZE];
	uint32_t address = 0;
	bool found = false;

	check_operands(request, 1);
	while ((address = rawpmu_msr_next_named(address))) {
		const struct rawpmu_msr_field *field = rawpmu_msr_fields(address);

		if (!strcasestr(rawpmu_msr_name(address, name), pattern))
			continue;
		found = true;
		printf("0x%-8x  %-*s", address, field->name ? 30 : 0, name);
		for (; field->name; field++)
			printf(" %s", field->name);
		putchar('\n');
	}
	if (!found)
		die("no register's name has '%s' in it", pattern);
	return 0;
}

static const struct action {
	const char *name;
	int (*run)(const struct request *request);
	unsigned int takes;
} actions[] = {
	{ "read", read_registers, TAKES_CPUS | TAKES_BITS | TAKES_FORMAT | TAKES_JSON },
	{ "write", write_registers, TAKES_CPUS | TAKES_BITS | TAKES_CMD | TAKES_NO_READ_BACK },
	{ "restore", restore_registers, 0 },
	{ "allow", load_allowlist, 0 },
	{ "allowed", print_allowlist, TAKES_CPUS },
	{ "list", list_names, 0 },
};

static const struct action *find_action(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (!strcmp(name, actions[i].name))
			return &actions[i];
	}
	usage_error("unknown action '%s'", name);
}

static void check_given(const struct action *action, const struct request *request)
{
	static const char *const names[] = {
		"-p or -a", "-f", "a number format", "--json", "a command", "--no-read-back",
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
}

/* Returns its TAKES_*. */
static unsigned int take_option(struct request *request, int key)
{
	switch (key) {
	case 'a':
	case 'p':
		request->cpu_list = key == 'p' ? optarg : NULL;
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
	struct request request = { .cpu_list = "0", .format.radix = 'x' };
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
		 "Several writes are made together, or not at all, and each is read back.",
	.run = run_msr,
};
