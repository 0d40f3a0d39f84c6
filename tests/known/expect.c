// SPDX-License-Identifier: GPL-2.0
/* Reads an .expect file. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "expect.h"

#define FIELDS_MAX	16
#define GROWTH		4096

const char *const known_kind_names[KNOWN_KINDS] = {
	[KNOWN_COND] = "cond",
	[KNOWN_JUMP] = "jump",
	[KNOWN_IND_JUMP] = "ind_jump",
	[KNOWN_CALL] = "call",
	[KNOWN_IND_CALL] = "ind_call",
	[KNOWN_RET] = "ret",
};

static uint64_t number(const char *field)
{
	char *end;
	uint64_t value = strtoull(field, &end, 0);

	if (*end)
		errx(2, "expectation: %s is not numeric", field);
	return value;
}

static struct known_counts counts(char **field)
{
	return (struct known_counts){ number(field[0]), number(field[1]), number(field[2]) };
}

static void *make_room(void *array, size_t used, size_t size)
{
	if (used % GROWTH)
		return array;
	array = reallocarray(array, used + GROWTH, size);
	if (!array)
		err(2, "expectation");
	return array;
}

static void add_branch(struct known_run *run, char **field)
{
	struct known_branch branch = { number(field[1]), number(field[2]), KNOWN_COND };

	while (strcmp(field[0], known_kind_names[branch.kind]) != 0)
		if (++branch.kind == KNOWN_KINDS)
			errx(2, "expectation: %s is no kind of branch", field[0]);
	run->branches = make_room(run->branches, run->nr_branches, sizeof(branch));
	run->branches[run->nr_branches++] = branch;
}

static void add_syscall(struct known_run *run, char **field)
{
	struct known_syscall call = {
		.nr = (int)number(field[0]),
		.abi = (int)number(field[2]),
		.ip = number(field[3]),
		.ret_known = field[10][0] != '?',
		.counts = counts(field + 11),
		.branches_before = run->nr_branches,
	};

	snprintf(call.name, sizeof(call.name), "%s", field[1]);
	for (int i = 0; i < KNOWN_ARGS; i++)
		call.args[i] = number(field[4 + i]);
	if (call.ret_known)
		call.ret = (long)number(field[10]);
	run->syscalls = make_room(run->syscalls, run->nr_syscalls, sizeof(call));
	run->syscalls[run->nr_syscalls++] = call;
}

void known_load(struct known_run *run, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[512];

	if (!file)
		err(2, "%s", path);
	*run = (struct known_run){};
	while (fgets(line, sizeof(line), file)) {
		char *field[FIELDS_MAX], *rest = line;
		int n = 0;

		line[strcspn(line, "\n")] = '\0';
		while (rest && n < FIELDS_MAX)
			field[n++] = strsep(&rest, " ");
		if (n == 4 && !strcmp(line, "branch")) {
			add_branch(run, field + 1);
		} else if (n == 15 && !strcmp(line, "syscall")) {
			add_syscall(run, field + 1);
		} else if (n == 3 && !strcmp(line, "text")) {
			run->text_start = number(field[1]);
			run->text_end = number(field[2]);
		} else if (n == 4 && !strcmp(line, "total")) {
			run->total = counts(field + 1);
		} else if (n != 2 || strcmp(line, "elided") != 0) {
			errx(2, "%s: malformed \"%s\" line", path, line);
		}
	}
	fclose(file);
	if (!run->nr_syscalls || !run->total.instructions)
		errx(2, "%s is incomplete", path);
}
