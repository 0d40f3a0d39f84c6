// SPDX-License-Identifier: GPL-2.0
/* Reads the user's text, and runs the assembler on it. Its files exist only in memory. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/message.h"
#include "measure/code.h"
#include "measure/process.h"

#define BYTE_ORDER_MARK		"\xef\xbb\xbf"
#define MAX_MESSAGES		20
#define MAX_QUOTED		100
#define ASSEMBLER_MEMORY	((rlim_t)2 << 30)

struct memory_file {
	FILE *stream;
	char path[sizeof("/proc/self/fd/2147483647")];
};

void code_from_file(struct code *code, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	FILE *file = is_stdin ? stdin : fopen(path, "re");
	size_t size, mark = strlen(BYTE_ORDER_MARK);

	if (!file)
		die("cannot open '%s': %m", path);
	code->name = is_stdin ? "standard input" : path;
	/* A pipe has no size. Untouched pages cost nothing. */
	code->text = allocated(malloc(MAX_CODE_SIZE + 1));
	size = fread(code->text, 1, MAX_CODE_SIZE + 1, file);
	if (ferror(file))
		die("cannot read '%s': %m", path);
	if (!is_stdin)
		fclose(file);

	if (memchr(code->text, '\0', size))
		die("%s: binary or UTF-16: give assembly as UTF-8 text", code->name);
	if (size > MAX_CODE_SIZE)
		die("%s: larger than %d MiB", code->name, MAX_CODE_MIB);
	code->text[size] = '\0';
	if (!strncmp(code->text, BYTE_ORDER_MARK, mark))
		memmove(code->text, code->text + mark, size - mark + 1);
}

/* The assembler inherits it, and opens it by its path. */
static struct memory_file create_memory_file(void)
{
	int fd = memfd_create("rawpmu-measure", 0);
	struct memory_file file;

	if (fd < 0)
		die("cannot create a file for the assembler: %m");
	file.stream = allocated(fdopen(fd, "w+"));
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", fd);
	if (access(file.path, R_OK))
		die("the assembler needs /proc for its files: %s: %m", file.path);
	return file;
}

static _Noreturn void run_assembler(const char *source, const char *object, int messages)
{
	/* The object file also has symbols. A limit that is already lower stays. */
	const rlim_t largest_file = 2 * MAX_CODE_SIZE;

	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ largest_file, largest_file });
	setrlimit(RLIMIT_AS, &(struct rlimit){ ASSEMBLER_MEMORY, ASSEMBLER_MEMORY });
	dup2(messages, STDOUT_FILENO);
	dup2(messages, STDERR_FILENO);
	execlp("as", "as", assembler_option, "-o", object, source, NULL);
	if (errno == ENOENT)
		_exit(STATUS_NOT_FOUND);
	dprintf(messages, "cannot run the assembler 'as': %m\n");
	_exit(STATUS_CANNOT_RUN);
}

/* Returns the length of that line of the text, without the blanks around it. */
static size_t find_line(const char *text, unsigned long number, const char **line)
{
	size_t length;

	while (--number && *text) {
		text = strchrnul(text, '\n');
		text += *text == '\n';
	}
	*line = text + strspn(text, " \t");
	length = strcspn(*line, "\n");
	while (length && isspace((unsigned char)(*line)[length - 1]))
		length--;
	return length;
}

/* The message is what follows the source's path, as in ":3: Error: ...". */
static void pass_on_message(const struct code *code, const char *message)
{
	unsigned long number = strtoul(message + 1, NULL, 10);
	const char *line = NULL;
	size_t length = number ? find_line(code->text, number, &line) : 0;

	if (length)
		note("%s%s, in '%.*s%s'", code->name, message, (int)MIN(length, MAX_QUOTED), line,
		     length > MAX_QUOTED ? "..." : "");
	else
		note("%s%s", code->name, message);
}

/* Returns whether there were any. */
static bool pass_on_messages(const struct code *code, FILE *messages, const char *source)
{
	size_t room = 0, skip = strlen(source);
	unsigned int count = 0;
	char *line = NULL;

	rewind(messages);
	while (getline(&line, &room, messages) > 0) {
		size_t length = strcspn(line, "\n");

		/* The heading, in any language, ends with a colon. */
		if (!length || line[length - 1] == ':')
			continue;
		if (count++ == MAX_MESSAGES) {
			note("%s: the assembler's other messages are left out", code->name);
			break;
		}
		line[length] = '\0';
		if (!strncmp(line, source, skip) && line[skip] == ':')
			pass_on_message(code, line + skip);
		else
			note("%s: %s", code->name, line);
	}
	free(line);
	return count;
}

static void check_ending(const struct code *code, int status, bool explained)
{
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ)
		die("%s: the code is larger than %d MiB", code->name, MAX_CODE_MIB);
	if (WIFSIGNALED(status))
		die("%s: the assembler was killed: %s", code->name, strsignal(WTERMSIG(status)));
	if (status && explained)
		exit(failure_status());
	if (WEXITSTATUS(status) == STATUS_NOT_FOUND)
		die("the assembler 'as' is not in PATH: install binutils");
	if (status)
		die("%s: the assembler failed with status %d", code->name, WEXITSTATUS(status));
}

void code_assemble(struct code *code, unsigned int seconds)
{
	struct memory_file source, object, messages;
	pid_t assembler;
	int status;

	if (!code->text)
		return;
	source = create_memory_file();
	object = create_memory_file();
	messages = create_memory_file();
	/* On the text's first line, so that its lines keep their numbers. */
	fprintf(source.stream, "%s%s\n", syntax_directive(code), code->text);
	if (fflush(source.stream) || ferror(source.stream))
		die("cannot write the assembler's input: %m");

	assembler = process_fork();
	if (!assembler)
		run_assembler(source.path, object.path, fileno(messages.stream));
	if (!process_wait(assembler, NULL, seconds, &status))
		die("%s: the assembler did not end within %u s: --timeout allows more", code->name,
		    seconds);
	check_ending(code, status, pass_on_messages(code, messages.stream, source.path));
	code_from_object(code, fileno(object.stream));

	fclose(source.stream);
	fclose(object.stream);
	fclose(messages.stream);
}

void code_free(struct code *code)
{
	free(code->text);
	free(code->bytes);
}
