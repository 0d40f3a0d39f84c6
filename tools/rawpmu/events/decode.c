// SPDX-License-Identifier: GPL-2.0
/* rawpmu decode: from a register's value back to its fields and names. */
#include <inttypes.h>
#include <string.h>

#include "common/command.h"
#include "common/escape.h"
#include "common/message.h"
#include "events/data-source.h"
#include "events/encoding.h"
#include "events/event-options.h"
#include "number.h"

enum { OPTION_JSON = OPTION_LONG_ONLY, OPTION_OFFCORE, OPTION_FRONTEND, OPTION_DATA_SOURCE };

#define MAX_SIMILAR	8

struct query {
	unsigned int core_type;
	bool has_selector;
	uint64_t selector;
	enum rawpmu_event_extra extra;
	uint64_t config1;
	json_t *names;		/* of the events that match exactly */
	json_t *similar;	/* of those that match in part */
};

/* Always hexadecimal, as rdmsr and perf print these. Returns the text after it. */
static const char *read_value(const char *operand, const char *text, uint64_t *value)
{
	const char *end;

	if (number_parse(text, NUMBER_HEX, value, &end))
		usage_error("'%s' is not a hexadecimal value of at most 64 bits", operand);
	return end;
}

static void parse_operand(const char *operand, struct query *query)
{
	const char *rest = operand;

	if (query->has_selector)
		rest = read_value(operand, rest + (*rest == 'r' || *rest == 'R'), &query->selector);
	if (!query->has_selector || *rest == ':')
		rest = read_value(operand, rest + query->has_selector, &query->config1);
	if (*rest)
		usage_error("'%s' is not a hexadecimal value of at most 64 bits", operand);
}

static uint64_t config_of(const struct query *query)
{
	if (!rawpmu_catalog_is_x86(event_catalog()))
		return query->selector;
	return query->selector & ~RAWPMU_EVENT_X86_CONTROL_BITS;
}

static int match_selector(const struct rawpmu_event_info *info, void *arg)
{
	const struct rawpmu_encoding *encoding = &info->encoding;
	struct query *query = arg;
	uint64_t config = config_of(query);
	bool same = (encoding->config == config ||
		     (encoding->second_config && encoding->second_config == config)) &&
		    encoding->config1 == query->config1;

	json_array_append_new(same ? query->names : query->similar, json_text(info->name));
	query->extra = query->extra ?: encoding->extra;
	return 0;
}

/* An offcore value is a set of bits, so events that have a subset of them count as similar. */
static int match_extra(const struct rawpmu_event_info *info, void *arg)
{
	const struct rawpmu_encoding *encoding = &info->encoding;
	struct query *query = arg;

	if (encoding->core_type != query->core_type || encoding->extra != query->extra ||
	    !encoding->config1)
		return 0;
	if (encoding->config1 == query->config1)
		json_array_append_new(query->names, json_text(info->name));
	else if (query->extra == RAWPMU_EVENT_OFFCORE && !(encoding->config1 & ~query->config1))
		json_array_append_new(query->similar, json_text(info->name));
	return 0;
}

static void print_names(const char *label, json_t *names, size_t limit)
{
	size_t count = json_array_size(names);

	for (size_t i = 0; i < count && i <= limit; i++) {
		print_label(i ? "" : label);
		if (i < limit)
			print_text(stdout, json_string_value(json_array_get(names, i)));
		else
			printf("and %zu more, which --json lists", count - i);
		putchar('\n');
	}
}

static void print_answer_text(const char *operand, const struct query *query)
{
	printf("%s on %s%s%s\n", operand, rawpmu_catalog_cpu(event_catalog()),
	       query->core_type ? ", " : "",
	       query->core_type ? rawpmu_core_type_name(query->core_type) : "");
	if (query->has_selector) {
		print_label("selector");
		print_register(query->core_type, RAWPMU_EVENT_NO_EXTRA, query->selector);
	}
	if (query->extra) {
		print_label(extra_name(query->extra));
		print_register(query->core_type, query->extra, query->config1);
	} else if (query->config1) {
		print_label("extra");
		printf("%#" PRIx64 ", which no listed event with this code reads\n",
		       query->config1);
	}
	print_names("names", query->names, SIZE_MAX);
	if (json_array_size(query->names))
		return;
	print_label("names");
	puts("none");
	print_names(query->has_selector ? "same code" : "includes", query->similar, MAX_SIMILAR);
}

static void print_answer_json(const struct query *query)
{
	json_t *line = allocated(json_pack("{ss}", "pmu", rawpmu_core_type_name(query->core_type)));

	if (query->has_selector) {
		json_object_set_new(line, "config", json_hex(config_of(query)));
		json_object_set_new(line, "fields",
				    json_fields(query->core_type, RAWPMU_EVENT_NO_EXTRA,
						query->selector));
	}
	json_object_set_new(line, "config1", json_hex(query->config1));
	if (query->extra) {
		json_object_set_new(line, "extra", json_string(extra_name(query->extra)));
		json_object_set_new(line, "extra_fields",
				    json_fields(query->core_type, query->extra, query->config1));
	}
	json_object_set(line, "names", query->names);
	json_object_set(line, "similar", query->similar);
	print_json_line(stdout, line);
}

static void answer(const char *operand, struct query query, unsigned int core_type, bool json)
{
	query.core_type = core_type;
	query.names = allocated(json_array());
	query.similar = allocated(json_array());
	if (query.has_selector)
		rawpmu_catalog_find_code(event_catalog(), core_type, query.selector,
					 match_selector, &query);
	else
		rawpmu_catalog_walk(event_catalog(), match_extra, &query);
	if (json)
		print_answer_json(&query);
	else
		print_answer_text(operand, &query);
	json_decref(query.names);
	json_decref(query.similar);
}

static void print_data_source(uint64_t word, bool json)
{
	json_t *fields = explain_data_source(word), *words;
	const char *name;

	if (json) {
		print_json_line(stdout, json_pack("{so so}", "data_src", json_hex(word),
						  "fields", fields));
		return;
	}
	printf("data source 0x%" PRIx64 "%s\n", word, word ? "" : ": nothing was recorded");
	json_object_foreach(fields, name, words) {
		print_label(name);
		for (size_t i = 0; i < json_array_size(words); i++)
			printf("%s%s", i ? ", " : "", json_string_value(json_array_get(words, i)));
		putchar('\n');
	}
	json_decref(fields);
}

/* kind is the option that says what the operand is, or 0 for a selector. */
static void decode(const char *operand, int kind, bool json)
{
	struct query query = { .has_selector = !kind };
	struct rawpmu_event cycles;

	parse_operand(operand, &query);
	if (kind == OPTION_DATA_SOURCE) {
		print_data_source(query.config1, json);
		return;
	}
	if (kind)
		query.extra = kind == OPTION_OFFCORE ? RAWPMU_EVENT_OFFCORE : RAWPMU_EVENT_FRONTEND;
	/* Every type of core has this event, so its encodings list the types. */
	if (!rawpmu_catalog_is_hybrid(event_catalog()) ||
	    rawpmu_event_parse(event_catalog(), "cycles", &cycles)) {
		answer(operand, query, RAWPMU_EVENT_ANY_CORE, json);
		return;
	}
	for (unsigned int i = 0; i < cycles.nr_encodings; i++)
		answer(operand, query, cycles.encodings[i].core_type, json);
}

static int run_decode(int argc, char **argv)
{
	bool json = false;
	int key, kind = 0;

	while ((key = next_option(&decode_command, argc, argv)) != -1) {
		if (key == OPTION_JSON) {
			json = true;
		} else if (!take_event_option(key)) {
			if (kind && kind != key)
				usage_error("give only one of --offcore, --frontend and --data-src");
			kind = key;
		}
	}
	if (optind == argc)
		usage_error("no value given");
	for (; optind < argc; optind++)
		decode(argv[optind], kind, json);
	return 0;
}

const struct command decode_command = {
	.name = "decode",
	.synopsis = "[--cpu ID] [--events-file PATH] [--json] [OPTION] VALUE...",
	.summary = "Show the fields and event names of a register's value",
	.options = (const struct option_spec[]){
		CPU_ID_OPTION,
		EVENTS_FILE_OPTION,
		JSON_OPTION(OPTION_JSON),
		{ OPTION_OFFCORE, "offcore", NULL, "the values are offcore responses" },
		{ OPTION_FRONTEND, "frontend", NULL, "the values are front-end filters" },
		{ OPTION_DATA_SOURCE, "data-src", NULL, "the values are perf mem's data sources" },
		{}
	},
	.notes = "Values are hexadecimal, with or without 0x. Without an option, a VALUE is an\n"
		 "event selector, or SELECTOR:EXTRA with the value of its extra register.",
	.run = run_decode,
};
