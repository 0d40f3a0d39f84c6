// SPDX-License-Identifier: GPL-2.0
/* Writes assembly text and keeps the list of instructions that it will retire. */
#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "program.h"

/* Longer loops list only their last rounds, which fill any history. */
#define LISTED_ROUNDS_MAX	5000
#define LISTED_ROUNDS_TAIL	(2UL * KNOWN_DEPTH_MAX)

struct step {
	enum { STEP_PLAIN, STEP_UNTAKEN, STEP_TAKEN, STEP_SYSCALL, STEP_ELIDED } type;
	enum known_kind kind;
	int from, to;
	struct known_counts counts;
	struct planned_syscall call;
};

static FILE *text;
static int word_bits, nr_labels, text_end;
static struct step *steps;
static size_t nr_steps, max_steps;

static void add_step(struct step step)
{
	if (nr_steps == max_steps) {
		max_steps = 2 * max_steps + 1024;
		steps = reallocarray(steps, max_steps, sizeof(*steps));
		if (!steps)
			err(1, "steps");
	}
	steps[nr_steps++] = step;
}

#define WRITE_LINE(format)				\
	do {						\
		va_list ap;				\
							\
		va_start(ap, format);			\
		fputc('\t', text);			\
		vfprintf(text, format, ap);		\
		fputc('\n', text);			\
		va_end(ap);				\
	} while (0)

int new_label(void)
{
	return ++nr_labels;
}

void place(int label)
{
	fprintf(text, ".L%d:\n", label);
}

void directive(const char *format, ...)
{
	WRITE_LINE(format);
}

void plain(const char *format, ...)
{
	WRITE_LINE(format);
	add_step((struct step){ .type = STEP_PLAIN, .counts = { 1, 0, 0 } });
}

void untaken(const char *format, ...)
{
	WRITE_LINE(format);
	add_step((struct step){ .type = STEP_UNTAKEN, .counts = { 1, 1, 0 } });
}

void taken(enum known_kind kind, int to, const char *format, ...)
{
	int from = new_label();

	place(from);
	WRITE_LINE(format);
	add_step((struct step){ .type = STEP_TAKEN, .kind = kind, .from = from, .to = to,
				.counts = { 1, 1, 1 } });
}

void system_call(const struct planned_syscall *call)
{
	int after = new_label();

	directive("%s", call->compat ? "int $0x80" : "syscall");
	place(after);
	add_step((struct step){ .type = STEP_SYSCALL, .to = after, .call = *call,
				.counts = { 1, 0, 0 } });
}

static void add_counts(struct known_counts *sum, const struct known_counts *c, uint64_t times)
{
	sum->instructions += c->instructions * times;
	sum->branches += c->branches * times;
	sum->taken += c->taken * times;
}

size_t loop_begin(void)
{
	return nr_steps;
}

void loop_end(size_t begin, unsigned long rounds)
{
	size_t end = nr_steps;

	if (rounds > LISTED_ROUNDS_MAX) {
		struct step elided = { .type = STEP_ELIDED };

		for (size_t i = begin; i < end; i++)
			add_counts(&elided.counts, &steps[i].counts, rounds - LISTED_ROUNDS_TAIL);
		add_step(elided);
		rounds = LISTED_ROUNDS_TAIL;
	}
	while (--rounds)
		for (size_t i = begin; i < end; i++)
			add_step(steps[i]);
	steps[nr_steps - 1] = (struct step){ .type = STEP_UNTAKEN, .counts = { 1, 1, 0 } };
}

void program_begin(FILE *assembly, int bits)
{
	text = assembly;
	word_bits = bits;
	directive(".text");
	directive(".globl _start");
	/* Label 1 is the entry point. */
	place(new_label());
	directive("_start:");
}

void program_end(void)
{
	text_end = new_label();
	directive(".text 1000");
	place(text_end);

	/* Not loaded: it is how the linker tells us where each label went. */
	directive(".section .labels,\"\"");
	for (int label = 1; label <= nr_labels; label++)
		directive(word_bits == 64 ? ".quad .L%d" : ".long .L%d, 0", label);
	directive(".section .note.GNU-stack,\"\"");
}

static void write_counts(FILE *out, const struct known_counts *c)
{
	fprintf(out, " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", c->instructions, c->branches,
		c->taken);
}

static void write_syscall(FILE *out, const struct step *step, const uint64_t *address)
{
	const struct planned_syscall *call = &step->call;

	fprintf(out, "syscall %d %s %d 0x%" PRIx64, call->nr, call->name, call->compat ? 32 : 64,
		address[step->to]);
	for (int i = 0; i < KNOWN_ARGS; i++)
		fprintf(out, " 0x%" PRIx64, address[call->args[i].label] + call->args[i].value);
	if (call->ret_known)
		fprintf(out, " %ld", call->ret);
	else
		fputs(" ?", out);
}

void program_write_expectation(FILE *out, FILE *label_table)
{
	uint64_t *address = calloc(nr_labels + 1, sizeof(*address));
	struct known_counts since = {}, total = {};

	if (!address)
		err(1, "labels");
	if (fread(address + 1, sizeof(*address), nr_labels, label_table) != (size_t)nr_labels ||
	    fgetc(label_table) != EOF)
		errx(1, "the label table belongs to another program");

	fprintf(out, "text 0x%" PRIx64 " 0x%" PRIx64 "\n", address[1], address[text_end]);
	for (const struct step *step = steps; step < steps + nr_steps; step++) {
		add_counts(&since, &step->counts, 1);
		add_counts(&total, &step->counts, 1);
		if (step->type == STEP_TAKEN) {
			fprintf(out, "branch %s 0x%" PRIx64 " 0x%" PRIx64 "\n",
				known_kind_names[step->kind], address[step->from],
				address[step->to]);
		} else if (step->type == STEP_ELIDED) {
			fprintf(out, "elided %" PRIu64 "\n", step->counts.taken);
		} else if (step->type == STEP_SYSCALL) {
			write_syscall(out, step, address);
			write_counts(out, &since);
			since = (struct known_counts){};
		}
	}
	fputs("total", out);
	write_counts(out, &total);
	free(address);
}
