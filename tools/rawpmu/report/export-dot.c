// SPDX-License-Identifier: GPL-2.0
/* A Graphviz graph of the branches that led to each syscall, with how many calls each led to. */
#include <inttypes.h>
#include <string.h>

#include "common/message.h"
#include "common/output.h"
#include "print/places.h"
#include "rawpmu-syscalls.h"
#include "report/export.h"
#include "report/tally.h"

/* Graphviz does not come near laying out this many. */
#define MOST_EDGES	100000
/* Above this it is told to settle for a rougher layout. */
#define MANY_EDGES	400

/* A syscall's node has no place, and its ABI and number for an address. */
struct edge {
	struct endpoint from;
	struct endpoint to;
	uint64_t is_branch;	/* otherwise it is the code that ran between two branches */
};

static struct tally edges;
static FILE *file;

static void dot_open(const char *path, const struct rawpmu_file_info *info)
{
	file = output_open(path, -1);
}

/* A loop repeats an edge within one history, which counts once. */
static void add_edge(struct edge *history, size_t *count, struct endpoint from,
		     struct endpoint to, bool is_branch)
{
	struct edge edge = { from, to, is_branch };

	if (!is_branch && !memcmp(&from, &to, sizeof(from)))
		return;
	for (size_t i = 0; i < *count; i++) {
		if (!memcmp(&history[i], &edge, sizeof(edge)))
			return;
	}
	history[(*count)++] = edge;
	tally_add(&edges, &edge, sizeof(edge), true);
}

static bool dot_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
		    bool is_chosen)
{
	const struct rawpmu_syscall *call = &record->syscall;
	struct endpoint next = { NULL, (uint64_t)call->abi << 32 | (uint32_t)call->nr };
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	struct edge history[2 * RAWPMU_MAX_DEPTH];
	size_t count = 0;

	if (!is_chosen || record->type != RAWPMU_RECORD_ENTER)
		return true;
	for (int i = 0; i < record->nr_branches; i++) {
		struct endpoint to = endpoint_at(places->branches[i].to, branches[i].to);

		add_edge(history, &count, to, next, false);
		next = endpoint_at(places->branches[i].from, branches[i].from);
		add_edge(history, &count, next, to, true);
	}
	if (edges.count > MOST_EDGES)
		die("a graph can have %d edges: choose fewer syscalls with -e", MOST_EDGES);
	return true;
}

/* Graphviz expands both backslashes and HTML entities in a label. */
static void print_label(const char *text)
{
	for (; *text; text++) {
		if (*text == '\\' || *text == '"')
			putc('\\', file);
		putc(*text, file);
		if (*text == '&')
			fputs("amp;", file);
	}
}

/* Declares the node when it is first seen. */
static uint32_t number_node(struct tally *nodes, struct endpoint end)
{
	const struct tallied *node = tally_add(nodes, &end, sizeof(end), true);
	char text[PLACE_TEXT_SIZE];
	uint32_t abi = end.address >> 32;

	if (node->count > 1)
		return node->number;
	fprintf(file, "\tn%u [label=\"", node->number);
	if (end.place) {
		*put_place(text, end.place, end.address) = '\0';
		print_label(text);
		fputs("\"];\n", file);
	} else {
		fprintf(file, "%s%s%s\", shape=ellipse, fillcolor=gold];\n",
			abi ? rawpmu_abi_name(abi) : "", abi ? " " : "",
			rawpmu_syscall_name(abi, (int)end.address));
	}
	return node->number;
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
		const struct edge *edge = (const struct edge *)edges.all[i]->key;
		uint32_t from = number_node(&nodes, edge->from), to = number_node(&nodes, edge->to);

		fprintf(file, "\tn%u -> n%u ", from, to);
		if (edge->is_branch)
			fprintf(file, "[label=\" %s %" PRIu64 "\"];\n",
				rawpmu_kind_name(edge->from.place->kind), edges.all[i]->count);
		else
			fputs("[style=dashed, color=gray50];\n", file);
	}
	fputs("}\n", file);
	tally_free(&nodes);
	tally_free(&edges);
	return output_close();
}

const struct exporter dot_exporter = { "dot", dot_open, dot_add, dot_close };
