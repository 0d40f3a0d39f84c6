// SPDX-License-Identifier: GPL-2.0
/* rawpmu encode: what an event writes to which register. */
#include <stdlib.h>

#include "common/command.h"
#include "common/escape.h"
#include "common/message.h"
#include "events/encoding.h"
#include "events/event-options.h"
#include "rawpmu.h"

enum { OPTION_JSON = OPTION_LONG_ONLY };

static void print_event_text(const struct rawpmu_event *event)
{
	for (unsigned int i = 0; i < event->nr_encodings; i++) {
		const struct rawpmu_encoding *encoding = &event->encodings[i];

		print_text(stdout, event->name);
		if (encoding->core_type)
			printf(" on %s", rawpmu_core_type_name(encoding->core_type));
		if (*event->formula)
			printf(": N%u of the postfix formula %s", encoding->operand,
			       event->formula);
		putchar('\n');
		print_encoding(encoding);
	}
}

static void print_event_json(const struct rawpmu_event *event)
{
	for (unsigned int i = 0; i < event->nr_encodings; i++) {
		const struct rawpmu_encoding *encoding = &event->encodings[i];
		json_t *line = allocated(json_pack("{so}", "event", json_text(event->name)));

		add_encoding(line, encoding);
		json_object_set_new(line, "user", json_boolean(encoding->user));
		json_object_set_new(line, "kernel", json_boolean(encoding->kernel));
		if (!encoding->source)
			json_object_set_new(line, "fields",
					    json_fields(encoding->core_type, RAWPMU_EVENT_NO_EXTRA,
							encoding->config));
		if (encoding->extra)
			json_object_set_new(line, "extra_fields",
					    json_fields(encoding->core_type, encoding->extra,
							encoding->config1));
		if (*event->formula) {
			json_object_set_new(line, "operand", json_integer(encoding->operand));
			json_object_set_new(line, "formula", json_text(event->formula));
		}
		print_json_line(stdout, line);
	}
}

static int run_encode(int argc, char **argv)
{
	struct rawpmu_event *events = NULL;
	int key, status = 0;
	bool json = false;

	while ((key = next_option(&encode_command, argc, argv)) != -1)
		if (!take_event_option(key))
			json = true;
	if (optind == argc)
		usage_error("no event given");

	for (; optind < argc; optind++) {
		size_t nr_events = 0;

		if (rawpmu_event_parse_list(event_catalog(), argv[optind], &events, &nr_events)) {
			note("%s", rawpmu_error());
			status = STATUS_FAILURE;
		}
		for (size_t i = 0; i < nr_events; i++)
			(json ? print_event_json : print_event_text)(&events[i]);
	}
	free(events);
	return status;
}

const struct command encode_command = {
	.name = "encode",
	.synopsis = "[--cpu ID] [--events-file PATH] [--json] EVENT...",
	.summary = "Show what an event writes to which register",
	.options = (const struct option_spec[]){
		CPU_ID_OPTION,
		EVENTS_FILE_OPTION,
		{ OPTION_JSON, "json", NULL, "write one JSON object for each counter needed" },
		{}
	},
	.notes = "An EVENT is a name that perf, libpfm4 or PAPI knows, rNNNN, or\n"
		 "cpu/event=N,umask=N,.../. Add :u or :k for one mode.",
	.run = run_encode,
};
