// SPDX-License-Identifier: GPL-2.0
/* A Graphviz graph of the branches that led to each syscall, with how many calls each led to. */
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "common/output.h"
#include "print/history-cache.h"
#include "print/places.h"
#include "print/read-loop.h"
#include "rawpmu-syscalls.h"
#include "report/export-args.h"
#include "report/export.h"
#include "report/tally.h"

/* Graphviz does not come near laying out this many. */
#define MOST_EDGES	100000
/* Above this it is told to settle for a rougher layout. */
#define MANY_EDGES	400
/* For all of a line but a name of code. */
#define LINE_ROOM	128
/* A note beside a syscall lists its commonest arguments. */
#define NOTE_LINES	5
#define NOTE_WIDTH	100

/* A syscall's node has no place, and its ABI and number for an address. */
struct edge {
	struct endpoint from;
	struct endpoint to;
	uint64_t is_branch;	/* otherwise it is the code that ran between two branches */
};

static struct tally edges;
/* A key is a syscall as a number, and then a text with its NUL. */
static struct tally arguments;
/* By an edge's number, the last call that counted it. */
static uint64_t *last_call;
static uint64_t nr_calls;
static FILE *file;

/* The edges that one history counts for. */
struct history {
	size_t count;
	struct tallied *edges[2 * RAWPMU_MAX_DEPTH];
};

static void dot_open(const char *path, const struct rawpmu_file_info *info,
		     const struct export_options *options)
{
	file = output_open(path, -1);
	last_call = allocated(calloc(MOST_EDGES, sizeof(*last_call)));
}

static void add_edge(struct history *history, struct endpoint from, struct endpoint to,
		     bool is_branch)
{
	struct tallied *edge;

	if (!is_branch && from.place == to.place && from.address == to.address)
		return;
	edge = tally_add(&edges, &(struct edge){ from, to, is_branch }, sizeof(struct edge), true);
	if (edges.count > MOST_EDGES)
		die("a graph can have %d edges: choose fewer syscalls with -e", MOST_EDGES);
	/* A loop repeats an edge within one history, which counts once. */
	if (last_call[edge->number] == nr_calls)
		edge->count--;
	else
		history->edges[history->count++] = edge;
	last_call[edge->number] = nr_calls;
}

static void add_history(const struct rawpmu_record *record, const struct rawpmu_places *places,
			struct history_key key)
{
	struct endpoint next = { NULL, call_as_number(&record->syscall) };
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	struct history history;

	nr_calls++;
	history.count = 0;
	for (int i = 0; i < record->nr_branches; i++) {
		struct endpoint to = endpoint_at(places->branches[i].to, branches[i].to);

		add_edge(&history, to, next, false);
		next = endpoint_at(places->branches[i].from, branches[i].from);
		add_edge(&history, next, to, true);
	}
	history_cache_add(key, history.edges, history.count * sizeof(void *));
}

static void add_arguments(const struct rawpmu_record *record)
{
	static struct {
		uint64_t call;
		char text[ARGUMENTS_TEXT_SIZE];
	} key;
	struct record_args args;
	char *end;

	find_record_args(&args, record);
	if (!args.present)
		return;
	key.call = call_as_number(&record->syscall);
	end = put_named_arguments(key.text, &args);
	*end = '\0';
	/* Without room for it, it counts among the syscall's other arguments. */
	if (!tally_add(&arguments, &key, end + 1 - (char *)&key, false)) {
		*key.text = '\0';
		tally_add(&arguments, &key, sizeof(key.call) + 1, true);
	}
}

static bool dot_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
		    bool is_chosen)
{
	struct tallied *const *cached;
	struct history_key key;
	size_t size;

	if (!is_chosen || record->type != RAWPMU_RECORD_ENTER)
		return true;
	add_arguments(record);
	key = (struct history_key){ read_history_id(record), call_as_number(&record->syscall) };
	cached = history_cache_find(key, &size);
	if (!cached) {
		add_history(record, places, key);
		return true;
	}
	for (size_t i = size / sizeof(void *); i; i--)
		cached[i - 1]->count++;
	return true;
}

/* Graphviz expands both backslashes and HTML entities in a label. */
static char *put_label(char *text, const char *label)
{
	for (;;) {
		size_t plain = strcspn(label, "\\\"&");

		text = mempcpy(text, label, plain);
		label += plain;
		if (!*label)
			return text;
		if (*label == '&') {
			text = stpcpy(text, "&amp;");
		} else {
			*text++ = '\\';
			*text++ = *label;
		}
		label++;
	}
}

/* Declares the node when it is first seen. */
static uint32_t number_node(struct tally *nodes, struct endpoint end)
{
	const struct tallied *node = tally_add(nodes, &end, sizeof(end), true);
	char label[PLACE_TEXT_SIZE], *text;
	uint32_t abi = end.address >> 32;

	if (node->count > 1)
		return node->number;
	if (!end.place) {
		output_printf(file, "\tn%u [label=\"%s%s%s\", shape=ellipse, fillcolor=gold];\n",
			      node->number, abi ? rawpmu_abi_name(abi) : "", abi ? " " : "",
			      rawpmu_syscall_name(abi, (int)end.address));
		return node->number;
	}
	*put_place(label, end.place, end.address) = '\0';
	text = output_reserve(file, LINE_ROOM + sizeof(label) * strlen("&amp;"));
	text = stpcpy(put_unsigned(stpcpy(text, "\tn"), node->number), " [label=\"");
	output_commit(file, stpcpy(put_label(text, label), "\"];\n"));
	return node->number;
}

static void print_edge(struct tally *nodes, const struct tallied *tallied)
{
	const struct edge *edge = (const struct edge *)tallied->key;
	uint32_t from = number_node(nodes, edge->from), to = number_node(nodes, edge->to);
	char *text = output_reserve(file, LINE_ROOM);

	text = put_unsigned(stpcpy(text, "\tn"), from);
	text = put_unsigned(stpcpy(text, " -> n"), to);
	if (edge->is_branch) {
		text = stpcpy(stpcpy(text, " [label=\" "), rawpmu_kind_name(edge->from.place->kind));
		text = stpcpy(put_unsigned(stpcpy(text, " "), tallied->count), "\"];\n");
	} else {
		text = stpcpy(text, " [style=dashed, color=gray50];\n");
	}
	output_commit(file, text);
}

/* By syscall, and then the commonest first. */
static int compare_arguments(const void *a, const void *b)
{
	const struct tallied *first = *(struct tallied *const *)a, *second = *(struct tallied *const *)b;

	if (first->key[0] != second->key[0])
		return first->key[0] < second->key[0] ? -1 : 1;
	if (first->count != second->count)
		return first->count > second->count ? -1 : 1;
	return first->number < second->number ? -1 : 1;
}

static void print_note_line(uint64_t count, const char *line)
{
	char shown[NOTE_WIDTH + sizeof("...")], *text;
	size_t length = strnlen(line, NOTE_WIDTH);

	/* Not within a character. */
	while ((line[length] & 0xc0) == 0x80)
		length--;
	stpcpy(mempcpy(shown, line, length), line[length] ? "..." : "");
	text = output_reserve(file, LINE_ROOM + sizeof(shown) * strlen("&amp;"));
	output_commit(file, stpcpy(put_label(stpcpy(put_unsigned(text, count), " "), shown), "\\l"));
}

/* Prints the note of the syscall whose arguments start there. Returns where the next one's do. */
static size_t print_note(struct tally *nodes, size_t at)
{
	const uint64_t call = arguments.all[at]->key[0];
	uint32_t node = number_node(nodes, (struct endpoint){ NULL, call });
	uint64_t others = 0;

	output_printf(file, "\tnote%u [shape=note, label=\"", node);
	for (int lines = 0; at < arguments.count && arguments.all[at]->key[0] == call; at++) {
		const char *line = (const char *)&arguments.all[at]->key[1];

		if (*line && lines++ < NOTE_LINES)
			print_note_line(arguments.all[at]->count, line);
		else
			others += arguments.all[at]->count;
	}
	if (others)
		print_note_line(others, "with others");
	output_printf(file, "\"];\n\tn%u -> note%u [style=dashed, color=gray50, dir=none];\n", node, node);
	return at;
}

static bool dot_close(void)
{
	struct tally nodes = {};

	output_begin();
	fputs("digraph rawpmu {\n"
	      "\tgraph [ranksep=0.2];\n"
	      "\tnode [shape=box, style=filled, fillcolor=white, height=0.25,\n"
	      "\t      fontname=monospace, fontsize=10];\n"
	      "\tedge [fontname=monospace, fontsize=9];\n", file);
	if (edges.count > MANY_EDGES)
		fputs("\tgraph [nslimit=0.2, nslimit1=1, mclimit=0.1, splines=line];\n", file);
	for (size_t i = 0; i < edges.count; i++) {
		print_edge(&nodes, edges.all[i]);
		output_end_record();
	}
	if (arguments.count)
		qsort(arguments.all, arguments.count, sizeof(void *), compare_arguments);
	for (size_t at = 0; at < arguments.count; output_end_record())
		at = print_note(&nodes, at);
	fputs("}\n", file);
	tally_free(&arguments);
	tally_free(&nodes);
	tally_free(&edges);
	free(last_call);
	return output_close();
}

const struct exporter dot_exporter = { "dot", dot_open, dot_add, dot_close };
