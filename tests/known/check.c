// SPDX-License-Identifier: GPL-2.0
/* Compares the output of "rawpmu trace --json" with a known program's .expect file. */
#include <err.h>
#include <getopt.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "verify.h"

#define COUNTED_MAX 8

static const char usage[] =
	"usage: check [-j FILTER,...] [-e SYSCALL,...] [--stack N] [--depth N] [--gaps]\n"
	"             [--wrong-path] [--count EVENT=WHAT]... PROGRAM.expect TRACE.json";

static struct known_verifier verifier;
static struct { const char *event, *what; } counted[COUNTED_MAX];
static int nr_counted;
static size_t line_number;

#define fail(format, ...) errx(1, "line %zu: " format, line_number, ##__VA_ARGS__)

static json_t *member(json_t *object, const char *key, json_type type)
{
	json_t *value = json_object_get(object, key);

	if (!value || json_typeof(value) != type)
		fail("\"%s\" is missing or of the wrong type", key);
	return value;
}

static long integer(json_t *object, const char *key)
{
	return json_integer_value(member(object, key, JSON_INTEGER));
}

static const char *string(json_t *object, const char *key)
{
	return json_string_value(member(object, key, JSON_STRING));
}

static uint64_t parse_address(const char *text)
{
	uint64_t value;
	char *end;

	if (!text || strncmp(text, "0x", 2) != 0)
		fail("an address is not a 0x string");
	value = strtoull(text, &end, 16);
	if (*end)
		fail("%s is not an address", text);
	return value;
}

static void read_history(json_t *object, struct known_record *record)
{
	json_t *item;
	size_t i;

	record->fresh = integer(object, "fresh");
	json_array_foreach(member(object, "flags", JSON_ARRAY), i, item) {
		const char *flag = json_is_string(item) ? json_string_value(item) : "";

		record->gap |= !strcmp(flag, "gap");
		record->overrun |= !strcmp(flag, "overrun");
	}
	json_array_foreach(member(object, "branches", JSON_ARRAY), i, item) {
		if (i == KNOWN_DEPTH_MAX)
			fail("too many branches");
		record->branches[i].from = parse_address(string(item, "from"));
		record->branches[i].to = parse_address(string(item, "to"));
		record->nr_branches++;
	}
}

static void read_syscall(json_t *object, struct known_record *record)
{
	record->nr = integer(object, "nr");
	record->name = string(object, "name");
	record->ip = parse_address(string(object, "ip"));
	if (record->type == KNOWN_EXIT) {
		record->ret = integer(object, "ret");
		return;
	}
	for (int i = 0; i < KNOWN_ARGS; i++) {
		json_t *argument = json_array_get(member(object, "args", JSON_ARRAY), i);

		record->args[i] = parse_address(json_string_value(argument));
	}
}

static uint64_t expected_count(const char *what)
{
	if (!strcmp(what, "instructions"))
		return verifier.counts.instructions;
	if (!strcmp(what, "branches"))
		return verifier.counts.branches;
	if (!strcmp(what, "branches+syscalls"))
		return verifier.counts.branches + verifier.counted_syscalls;
	if (!strcmp(what, "taken"))
		return verifier.counts.taken;
	if (!strcmp(what, "taken+syscalls"))
		return verifier.counts.taken + verifier.counted_syscalls;
	errx(2, "the expectation has no count of %s", what);
}

static void check_counts(json_t *object)
{
	for (int i = 0; i < nr_counted; i++) {
		uint64_t got = integer(member(object, "counts", JSON_OBJECT), counted[i].event);
		uint64_t want = expected_count(counted[i].what);

		if (got != want)
			fail("%s is %lu, expected %lu", counted[i].event, got, want);
	}
}

static void check_identity(json_t *object)
{
	static long next_seq, tid, time_ns;

	if (integer(object, "seq") != next_seq++)
		fail("seq is %ld, expected %ld", integer(object, "seq"), next_seq - 1);
	if (!tid)
		tid = integer(object, "tid");
	if (integer(object, "tid") != tid || integer(object, "pid") != tid)
		fail("a record of another thread");
	if (integer(object, "time_ns") < time_ns)
		fail("time runs backwards");
	time_ns = integer(object, "time_ns");
}

static void check_record(json_t *object)
{
	const char *type = string(object, "type");
	struct known_record record = {};
	bool is_syscall;

	check_identity(object);
	if (!strcmp(type, "map"))
		return;
	if (!strcmp(type, "exec"))
		record.type = KNOWN_EXEC;
	else if (!strcmp(type, "enter"))
		record.type = KNOWN_ENTER;
	else if (!strcmp(type, "exit"))
		record.type = KNOWN_EXIT;
	else if (!strcmp(type, "end"))
		record.type = KNOWN_END;
	else
		fail("unexpected %s record", type);

	is_syscall = record.type == KNOWN_ENTER || record.type == KNOWN_EXIT;
	if (is_syscall)
		read_syscall(object, &record);
	if (is_syscall || json_object_get(object, "branches"))
		read_history(object, &record);
	if (!known_verify(&verifier, &record))
		fail("%s", verifier.error);
	if (is_syscall)
		check_counts(object);
	if (record.type == KNOWN_END &&
	    (strcmp(string(object, "reason"), "exit") != 0 || integer(object, "status")))
		fail("the program did not exit with 0");
}

static void check_file(const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	char *line = NULL;
	size_t size = 0;

	if (!file)
		err(2, "%s", path);
	while (getline(&line, &size, file) > 0) {
		json_error_t error;
		json_t *object = json_loads(line, JSON_REJECT_DUPLICATES, &error);

		line_number++;
		if (!object)
			fail("%s", error.text);
		check_record(object);
		json_decref(object);
	}
	free(line);
	if (!known_finish(&verifier))
		fail("%s", verifier.error);
}

static void add_counted(char *argument)
{
	char *equals = strrchr(argument, '=');

	if (!equals || nr_counted == COUNTED_MAX)
		errx(2, "%s", usage);
	*equals = '\0';
	counted[nr_counted].event = argument;
	counted[nr_counted++].what = equals + 1;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "stack", required_argument, NULL, 's' },
		{ "depth", required_argument, NULL, 'd' },
		{ "gaps", no_argument, NULL, 'g' },
		{ "wrong-path", no_argument, NULL, 'w' },
		{ "count", required_argument, NULL, 'c' },
		{}
	};
	struct known_rules rules = { .stack = 32 };
	static struct known_run run;
	int option;

	while ((option = getopt_long(argc, argv, "j:e:", options, NULL)) != -1) {
		switch (option) {
		case 'j':
			rules.filter = optarg;
			break;
		case 'e':
			rules.syscalls = optarg;
			break;
		case 's':
			rules.stack = strtoul(optarg, NULL, 10);
			break;
		case 'd':
			rules.depth = strtoul(optarg, NULL, 10);
			break;
		case 'g':
			rules.gaps = true;
			break;
		case 'w':
			rules.wrong_path = true;
			break;
		case 'c':
			add_counted(optarg);
			break;
		default:
			errx(2, "%s", usage);
		}
	}
	if (argc - optind != 2)
		errx(2, "%s", usage);

	known_load(&run, argv[optind]);
	if (!known_start(&verifier, &run, &rules))
		errx(2, "%s", verifier.error);
	check_file(argv[optind + 1]);
	printf("%zu syscalls match; %zu records flagged gap, %zu shorter\n", verifier.entries,
	       verifier.gaps, verifier.shorter);
	return 0;
}
