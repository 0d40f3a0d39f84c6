// SPDX-License-Identifier: GPL-2.0
/* rawpmu doctor: what this machine can do, why not, and what to do about it. */
#include "array-size.h"
#include "common/command.h"
#include "common/escape.h"
#include "doctor/intel-pt.h"
#include "doctor/verdict.h"

enum { OPTION_JSON = OPTION_LONG_ONLY, OPTION_FACTS, OPTION_FROM };

static bool can_have_module(const json_t *facts, struct verdict *verdict)
{
	return confirm(verdict, "loaded, and this user may open it");
}

static bool module_is_of_use(const json_t *facts, struct verdict *verdict)
{
	struct verdict unused;

	if (!fact_is(facts, "module_loaded") && !has_counters(facts, &unused) &&
	    !has_recorder(facts, &unused))
		return refuse(verdict, NULL, "the module is not loaded, and would give only raw MSRs");
	return may_use_module(facts, verdict);
}

/* Missing hardware comes first, since nothing else would help then. */
static const struct feature {
	const char *name;
	bool (*exists)(const json_t *facts, struct verdict *verdict);
	bool (*allowed)(const json_t *facts, struct verdict *verdict);
} features[] = {
	{ "module", can_have_module, module_is_of_use },
	{ "lbr", has_recorder, may_record },
	{ "counters", has_counters, may_count },
	{ "offcore", has_offcore, may_count },
	{ "rdpmc", has_counters, may_count },
	{ "msr", has_msrs, may_use_msrs },
	{ "perf", has_counters, may_use_perf },
	{ "mem", has_memory_sampling, may_sample_memory },
};

static void print_verdict_json(const char *name, const struct verdict *verdict)
{
	print_json_line(stdout, json_pack("{s:s, s:b, s:b, s:o, s:o}", "feature", name,
					  "available", verdict->available,
					  "hardware", verdict->hardware,
					  "reason", json_text(verdict->reason),
					  "fix", json_text(verdict->fix)));
}

static void print_verdict_text(const char *name, const struct verdict *verdict)
{
	printf("%-9s %-4s", name, verdict->available ? "yes" : "no");
	print_text(stdout, verdict->reason);
	if (verdict->fix[0]) {
		printf("\n%14sfix: ", "");
		print_text(stdout, verdict->fix);
	}
	putchar('\n');
}

static void judge(const json_t *facts, bool json)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		struct verdict verdict = {};

		verdict.hardware = features[i].exists(facts, &verdict);
		verdict.available = verdict.hardware && features[i].allowed(facts, &verdict);
		(json ? print_verdict_json : print_verdict_text)(features[i].name, &verdict);
	}
}

static int run_doctor(int argc, char **argv)
{
	bool json = false, only_facts = false;
	const char *from = NULL;
	json_t *facts;
	int key;

	while ((key = next_option(&doctor_command, argc, argv)) != -1) {
		json |= key == OPTION_JSON;
		only_facts |= key == OPTION_FACTS;
		if (key == OPTION_FROM)
			from = optarg;
	}
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);

	facts = from ? load_facts(from) : gather_facts();
	if (only_facts) {
		print_json_line(stdout, facts);
	} else {
		judge(facts, json);
		json_decref(facts);
	}
	return 0;
}

const struct command doctor_command = {
	.name = "doctor",
	.synopsis = "[--json] [--facts] [--from FILE]",
	.summary = "Say what this machine can do, why not, and what to do",
	.options = (const struct option_spec[]){
		{ OPTION_JSON, "json", NULL, "write one JSON object a line" },
		{ OPTION_FACTS, "facts", NULL, "write what was found, to be judged elsewhere" },
		{ OPTION_FROM, "from", "FILE", "judge the facts in FILE, not this machine" },
		{}
	},
	.notes = "It needs neither the module nor root. 'mem' is what perf mem and perf c2c need.",
	.run = run_doctor,
};
