// SPDX-License-Identifier: GPL-2.0
/* The command answers bad input by exiting. The linker sends those exits here. */
#include <jansson.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz.h"
#include "tools/rawpmu/common/command.h"
#include "tools/rawpmu/common/message.h"

#define MOST_WORDS	16
#define MOST_BLOCKS	8192

_Noreturn void __real_exit(int status);
_Noreturn void __wrap_exit(int status);
void *__real_allocated(void *memory);
void *__wrap_allocated(void *memory);
int __sanitizer_get_ownership(const void *memory);

/* libFuzzer's coverage. */
extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];

#define COVERAGE_SIZE	((uintptr_t)__stop___sancov_cntrs - (uintptr_t)__start___sancov_cntrs)

static struct {
	bool is_running;
	jmp_buf exited;
	int status;
	void *blocks[MOST_BLOCKS];	/* which an exit would have freed */
	size_t nr_blocks;
} parser;

/* Shared with the child. */
static struct outcome {
	bool is_orderly;
	uint8_t coverage[];
} *outcome;

static bool is_child;

/* What the command says on standard error. */
static struct {
	FILE *real;
	char *text;
	size_t size;
} messages;

static void catch_messages(void)
{
	messages.real = stderr;
	stderr = open_memstream(&messages.text, &messages.size);
}

static void check_messages(int status)
{
	fclose(stderr);
	stderr = messages.real;
	require(!status || !strncmp(messages.text, "rawpmu: ", strlen("rawpmu: ")),
		"status %d, and the message '%s'", status, messages.text);
	require_printable(messages.text, messages.size, "\n");
	free(messages.text);
}

void *__wrap_allocated(void *memory)
{
	if (parser.is_running && parser.nr_blocks < MOST_BLOCKS)
		parser.blocks[parser.nr_blocks++] = memory;
	return __real_allocated(memory);
}

void __wrap_exit(int status)
{
	if (parser.is_running) {
		parser.status = status;
		longjmp(parser.exited, 1);
	}
	if (!is_child)
		__real_exit(status);

	check_messages(status);
	memcpy(outcome->coverage, __start___sancov_cntrs, COVERAGE_SIZE);
	outcome->is_orderly = status <= STATUS_USAGE;
	_exit(status);
}

bool is_accepted(void (*parse)(const char *text, void *result), const char *text, void *result)
{
	parser.status = 0;
	parser.nr_blocks = 0;
	catch_messages();
	parser.is_running = true;
	if (!setjmp(parser.exited))
		parse(text, result);
	parser.is_running = false;
	check_messages(parser.status);
	if (!parser.status)
		return true;

	require(parser.status == STATUS_USAGE, "status %d", parser.status);
	for (size_t i = 0; i < parser.nr_blocks; i++) {
		if (__sanitizer_get_ownership(parser.blocks[i]))
			free(parser.blocks[i]);
	}
	return false;
}

static _Noreturn void run_in_child(const struct command *command, const char *const *words,
				   int output)
{
	char *argv[MOST_WORDS] = { (char *)command->name };
	int argc = 1;

	while (*words)
		argv[argc++] = (char *)*words++;
	is_child = true;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(output, STDOUT_FILENO);
	catch_messages();
	set_command(command->name, false);
	finish(command->run(argc, argv));
}

static void check_output(FILE *output, bool json)
{
	char *line = NULL;
	size_t room = 0;
	ssize_t size;

	rewind(output);
	while ((size = getline(&line, &room, output)) > 0) {
		/* JSON leaves DEL as it is (RFC 8259, section 7), and terminals ignore it. */
		require_printable(line, size, json ? "\n\x7f" : "\t\n");
		if (json) {
			json_error_t error;
			json_t *value = json_loads(line, JSON_REJECT_DUPLICATES |
						   JSON_DECODE_INT_AS_REAL, &error);

			require(json_is_object(value), "%s: %s", error.text, line);
			json_decref(value);
		}
	}
	free(line);
}

void run_command(const struct command *command, const char *const *words)
{
	FILE *output = fdopen(memfd_create("output", MFD_CLOEXEC), "r");
	int status = 0;
	pid_t pid;

	if (!outcome)
		outcome = mmap(NULL, sizeof(*outcome) + COVERAGE_SIZE, PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(output && outcome != MAP_FAILED, "%m");
	outcome->is_orderly = false;

	pid = fork();
	require(pid >= 0, "fork: %m");
	if (!pid)
		run_in_child(command, words, fileno(output));
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	require(outcome->is_orderly, "rawpmu %s has the wait status %#x", command->name, status);
	memcpy(__start___sancov_cntrs, outcome->coverage, COVERAGE_SIZE);
	check_output(output, !strcmp(words[0], "--json"));
	fclose(output);
}
